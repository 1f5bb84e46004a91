"""Adds a glyph for each bullet that is drawn as a small disc or square, which is how browsers print bullets."""

import numpy as np

from corpus.model.glyphs import FILLED, GLYPH, PRINTED_SPACE, STROKED, StructArray
from corpus.util.jit import kernel

MIN_BULLET_WIDTH, MAX_BULLET_WIDTH = 0.2, 0.55  # em
MAX_BULLET_GAP = 2.0  # em between a bullet and its text
MAX_MARKS = 200  # per page; more marks than this are the points of a chart
_BULLET = ord("•")


@kernel
def add_drawn_bullets(glyphs: StructArray, points: StructArray) -> StructArray:
    """Return the glyphs, with a bullet glyph inserted before each line that has a drawn bullet on its left."""
    marks = _find_small_marks(points)
    if not 0 < len(marks) <= MAX_MARKS:
        return glyphs
    result, count = np.empty(len(glyphs) + MAX_MARKS, GLYPH), 0
    for i in range(len(glyphs)):
        glyph = glyphs[i]
        result[count] = glyph
        count += 1
        if glyph.rotation or (i and abs(glyphs[i - 1].y - glyph.y) < glyph.size):
            continue
        for k, (left, centre_y, width) in enumerate(marks):
            is_beside = (
                0.2 < (glyph.x - left - width) / glyph.size < MAX_BULLET_GAP
                and 0 < (glyph.y - centre_y) / glyph.size < 0.6
            )
            if is_beside and MIN_BULLET_WIDTH < width / glyph.size < MAX_BULLET_WIDTH:
                result[count] = glyph
                bullet, result[count].space = result[count - 1], PRINTED_SPACE
                bullet.code, bullet.x, bullet.left, bullet.right = _BULLET, left, left, left + width
                count += 1
                marks.pop(k)
                break
    return result[:count]


@kernel
def _find_small_marks(points: StructArray) -> list[tuple[float, float, float]]:
    """Return the left edge, vertical centre and width of each small shape that is about as high as it is wide."""
    marks, starts = [(0.0, 0.0, 0.0) for _ in range(0)], np.append(np.flatnonzero(points.starts), len(points))
    for k in range(len(starts) - 1):
        left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
        for point in points[starts[k] : starts[k + 1]]:
            left, top, right, bottom = min(left, point.x), min(top, point.y), max(right, point.x), max(bottom, point.y)
        width = right - left
        if 1.8 < width < 9 and abs(bottom - top - width) < 0.2 * width and points[starts[k]].paint & (FILLED | STROKED):
            marks.append((left, (top + bottom) / 2, width))
    return marks
