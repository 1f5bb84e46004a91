"""Sets the values of a form's fields as glyphs, so that layout reads each where it stands."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import GLYPH, PRINTED_SPACE, StructArray
from corpus.stages.read.pdf.engine import Matrix

SIZE = 10.0  # points; smaller in a lower field
ADVANCE = 0.5  # em
_HIDDEN = 2  # among the flags of an annotation


class Field(NamedTuple):
    box: Sequence[float]  # in the page's own space
    value: str | bool  # its text, or whether it is ticked
    flags: int


def with_fields(glyphs: StructArray, fields: Iterable[Field], matrix: Matrix) -> StructArray:
    a, b, c, d, e, f = matrix
    made = []
    for (x0, y0, x1, y1), value, flags in fields:
        left, right = sorted((a * x0 + c * y0 + e, a * x1 + c * y1 + e))
        top, bottom = sorted((b * x0 + d * y0 + f, b * x1 + d * y1 + f))
        text, size = value if isinstance(value, str) else "☒" if value else "☐", min(SIZE, bottom - top)
        if flags & _HIDDEN or size < 1:
            continue
        rows = max(1, int((bottom - top) / (1.2 * size)))
        lines = textwrap.wrap(text, max(int((right - left) / (ADVANCE * size)), len(text) // rows + 1))
        for row, line in enumerate(lines):
            step = min(ADVANCE * size, (right - left) / len(line))
            y = top + (row + 0.9) * 1.2 * size if rows > 1 else (top + bottom) / 2 + 0.3 * size
            for k, sign in enumerate(line):
                x, space = left + k * step, PRINTED_SPACE * (k == 0 or line[k - 1] == " ")
                if sign != " ":
                    made.append((ord(sign), x, y - size, x + step, y, x, y, size, 0, 0, 0, 0, space, 0, False))
    if not made:
        return glyphs
    added = np.array(made, GLYPH)
    added["font"] = glyphs["font"].max(initial=0) + 1
    return np.concatenate([glyphs, added], dtype=GLYPH)
