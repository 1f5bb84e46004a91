"""Gives a glyph to each bullet that is drawn as a small disc or square, as browsers print them."""

import numpy as np

from corpus.model.glyphs import FILLED, GLYPH, PRINTED_SPACE, STROKED, StructArray
from corpus.util.jit import kernel

SMALLEST, LARGEST = 0.2, 0.55  # em across
FURTHEST = 2.0  # em from the text
MAX_MARKS = 200  # more are the points of a chart
_BULLET = ord("•")


@kernel
def with_drawn_bullets(glyphs: StructArray, points: StructArray) -> StructArray:
    marks = _small_marks(points)
    if not 0 < len(marks) <= MAX_MARKS:
        return glyphs
    result, count = np.empty(len(glyphs) + MAX_MARKS, GLYPH), 0
    for i in range(len(glyphs)):
        glyph = glyphs[i]
        result[count] = glyph
        count += 1
        if glyph.rotation or (i and abs(glyphs[i - 1].y - glyph.y) < glyph.size):
            continue
        for k, (left, middle, width) in enumerate(marks):
            beside = (
                0.2 < (glyph.x - left - width) / glyph.size < FURTHEST and 0 < (glyph.y - middle) / glyph.size < 0.6
            )
            if beside and SMALLEST < width / glyph.size < LARGEST:
                result[count] = glyph
                bullet, result[count].space = result[count - 1], PRINTED_SPACE
                bullet.code, bullet.x, bullet.left, bullet.right = _BULLET, left, left, left + width
                count += 1
                marks.pop(k)
                break
    return result[:count]


@kernel
def _small_marks(points: StructArray) -> list[tuple[float, float, float]]:
    """Left, middle height and width of each shape that is about as high as it is wide."""
    marks, starts = [(0.0, 0.0, 0.0) for _ in range(0)], np.append(np.flatnonzero(points.starts), len(points))
    for k in range(len(starts) - 1):
        left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
        for point in points[starts[k] : starts[k + 1]]:
            left, top, right, bottom = min(left, point.x), min(top, point.y), max(right, point.x), max(bottom, point.y)
        width = right - left
        if 1.8 < width < 9 and abs(bottom - top - width) < 0.2 * width and points[starts[k]].paint & (FILLED | STROKED):
            marks.append((left, (top + bottom) / 2, width))
    return marks
