"""Finds the glyphs that a drawn line strikes out."""

import numpy as np

from corpus.model.glyphs import FILLED, IMAGE, STROKED, StructArray
from corpus.stages.read.pdf.shapes import find_shapes
from corpus.util.jit import kernel

MAX_THICKNESS = 0.2  # em
MIN_HEIGHT, MAX_HEIGHT = 0.15, 0.5  # em above the baseline; an underline is lower, and an overline is higher
# Share of a line's length that must cross glyphs. The rest is spaces. A line of a chart or a table crosses far less.
MIN_CROSSED_SHARE = 0.65
_WHITE = 0xFFFFFF
_IS_ALPHANUMERIC = np.array([chr(code).isalnum() for code in range(0x3100)])


@kernel
def find_struck_glyphs(glyphs: StructArray, points: StructArray) -> StructArray:
    """Return a mask of the upright glyphs that are struck out."""
    shapes = find_shapes(points)
    is_painted = (shapes.paint & STROKED != 0) | ((shapes.paint & FILLED != 0) & (shapes.colour != _WHITE))
    lines = shapes[
        is_painted & (shapes.paint & IMAGE == 0) & (shapes.right - shapes.left > 3 * (shapes.bottom - shapes.top))
    ]
    heights = (lines.top + lines.bottom) / 2
    order = np.argsort(heights)
    lines, heights = lines[order], heights[order]
    crossing, crossed, has_word = np.full(len(glyphs), -1), np.zeros(len(lines)), np.zeros(len(lines), np.bool_)
    first = end = 0
    for i, glyph in enumerate(glyphs):
        if not i or glyph.y != glyphs[i - 1].y or glyph.size != glyphs[i - 1].size:
            first = np.searchsorted(heights, glyph.y - MAX_HEIGHT * glyph.size)
            end = np.searchsorted(heights, glyph.y - MIN_HEIGHT * glyph.size)
        for k in range(first, end):
            line = lines[k]
            is_over = line.left < (glyph.left + glyph.right) / 2 < line.right and not glyph.rotation
            if is_over and line.bottom - line.top < MAX_THICKNESS * glyph.size:
                crossing[i] = k
                crossed[k] += glyph.right - glyph.left
                has_word[k] |= glyph.code >= len(_IS_ALPHANUMERIC) or _IS_ALPHANUMERIC[glyph.code]
    is_strike = np.append(has_word & (crossed > MIN_CROSSED_SHARE * (lines.right - lines.left)), False)
    return is_strike[crossing]
