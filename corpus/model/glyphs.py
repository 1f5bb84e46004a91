"""A printed page as arrays: what every PDF engine gives, and all that layout sees."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

# Kernels read the fields of a structured array, and of one of its records, as attributes. No stub can say so.
StructArray: TypeAlias = Any
StructRow: TypeAlias = Any

BOLD, ITALIC, MONOSPACE = 1, 2, 4  # bits of `style`
STROKED, FILLED, CURVED, IMAGE = 1, 2, 4, 8  # bits of `paint`
OBLIQUE = 4  # the `turn` of text that runs along neither edge of the page
GUESSED_SPACE, PRINTED_SPACE = 1, 2  # values of `space`

# Lengths are in points from the top left of the page as it is shown. Glyphs are in drawing order.
GLYPH = np.dtype(
    [
        ("code", "u4"),  # Unicode; a ligature is several glyphs with one box
        ("left", "f4"),  # the box spans the glyph's advance
        ("top", "f4"),
        ("right", "f4"),
        ("bottom", "f4"),
        ("x", "f4"),  # the origin, on the baseline
        ("y", "f4"),
        ("size", "f4"),
        ("font_hash", "u4"),  # a hash of the font's name and the colour
        ("font", "u2"),  # numbered within the page
        ("style", "u1"),
        ("rotation", "u1"),  # quarter turns clockwise
        ("space", "u1"),  # what the engine saw before this glyph
        ("rank", "u1"),  # the level of the heading that the file's tags put it in, or 0
        ("unmapped", "?"),  # the font does not say what it is, and `code` is the font's own number
    ],
    align=True,
)
# The corners of what is drawn. Of an image or a curved path there are two: those of its box.
POINT = np.dtype([("x", "f4"), ("y", "f4"), ("colour", "u4"), ("paint", "u1"), ("starts", "?")], align=True)


def text_of(glyphs: StructArray) -> str:
    """In drawing order, for a look at what language they are in."""
    return "".join(" " * bool(space) + chr(code) for code, space in glyphs[["code", "space"]].tolist())


class Bookmark(NamedTuple):
    page: int
    level: int
    title: str


class Page(NamedTuple):
    number: int
    width: float
    height: float
    glyphs: StructArray
    points: StructArray
    bookmarks: Sequence[Bookmark] = ()  # those of the outline that lead here
    problem: str | None = None  # why some or all of its text is missing: the kind of a warning
    is_scanned: bool = False  # its text is a scanner's OCR
    needs_ocr: bool = False
