"""Converts the values of form fields to glyphs, so that layout analysis reads each value at its position."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import GLYPH, PRINTED_SPACE, StructArray
from corpus.stages.read.pdf.engine import Matrix

FONT_SIZE = 10.0  # points; a field that is less high than this gets a smaller size
GLYPH_WIDTH = 0.5  # em
LINE_HEIGHT = 1.2  # em
_CHECK_BOXES = {True: "☒", False: "☐"}
_HIDDEN_FLAG = 2  # a flag of a PDF annotation


class FormField(NamedTuple):
    box: Sequence[float]  # in PDF user space
    value: str | bool  # the field's text, or whether it is checked
    flags: int


def add_form_fields(glyphs: StructArray, fields: Iterable[FormField], matrix: Matrix) -> StructArray:
    """Return the glyphs followed by new glyphs for the values of the visible fields."""
    a, b, c, d, e, f = matrix
    records = []
    for (x0, y0, x1, y1), value, flags in fields:
        left, right = sorted((a * x0 + c * y0 + e, a * x1 + c * y1 + e))
        top, bottom = sorted((b * x0 + d * y0 + f, b * x1 + d * y1 + f))
        text = value if isinstance(value, str) else _CHECK_BOXES[value]
        size = min(FONT_SIZE, bottom - top)
        if flags & _HIDDEN_FLAG or size < 1:
            continue
        rows = max(1, int((bottom - top) / (LINE_HEIGHT * size)))
        lines = textwrap.wrap(text, max(int((right - left) / (GLYPH_WIDTH * size)), len(text) // rows + 1))
        for row, line in enumerate(lines):
            step = min(GLYPH_WIDTH * size, (right - left) / len(line))
            y = top + (row + 0.9) * LINE_HEIGHT * size if rows > 1 else (top + bottom) / 2 + 0.3 * size
            for k, character in enumerate(line):
                x, space = left + k * step, PRINTED_SPACE if k == 0 or line[k - 1] == " " else 0
                if character != " ":
                    geometry = x, y - size, x + step, y, x, y, size
                    records.append((ord(character), *geometry, 0, 0, 0, 0, 0, space, 0, False))
    if not records:
        return glyphs
    added = np.array(records, GLYPH)
    added["font"] = glyphs["font"].max(initial=0) + 1
    return np.concatenate([glyphs, added], dtype=GLYPH)
