"""A printed page as NumPy arrays. Every PDF engine returns this form, and it is the only input of layout analysis."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

# Numba kernels read the fields of a structured array or record as attributes, which no type stub can express.
StructArray: TypeAlias = Any
StructRow: TypeAlias = Any

BOLD, ITALIC, MONOSPACE, MATH = 1, 2, 4, 8  # bits of `style`
STROKED, FILLED, CURVED, IMAGE = 1, 2, 4, 8  # bits of `paint`
OBLIQUE = 4  # the `rotation` of text that is parallel to neither edge of the page
GUESSED_SPACE, PRINTED_SPACE = 1, 2  # values of `space`

# Lengths are in points from the top left of the page as it is shown. Glyphs are in drawing order.
GLYPH = np.dtype(
    [
        ("code", "u4"),  # Unicode code point; a ligature is several glyphs that share one box
        ("left", "f4"),  # The box spans the glyph's advance width.
        ("top", "f4"),
        ("right", "f4"),
        ("bottom", "f4"),
        ("x", "f4"),  # the origin, on the baseline
        ("y", "f4"),
        ("size", "f4"),
        ("font_hash", "u4"),  # a hash of the font's name and the colour
        ("colour", "u4"),  # 0xRRGGBB
        ("font", "u2"),  # the index of the font within the page
        ("style", "u1"),
        ("rotation", "u1"),  # quarter turns clockwise
        ("space", "u1"),  # the kind of space that the engine found before this glyph, or 0
        ("rank", "u1"),  # the heading level according to the PDF's structure tags, or 0
        ("unmapped", "?"),  # The font has no Unicode for the glyph, so `code` is the font's internal code.
    ],
    align=True,
)
# A point is a corner of a drawn path. An image or a curved path has only two points: opposite corners of its bounding
# box. `starts` marks the first point of a subpath.
POINT = np.dtype([("x", "f4"), ("y", "f4"), ("colour", "u4"), ("paint", "u1"), ("starts", "?")], align=True)


def glyphs_to_text(glyphs: StructArray) -> str:
    """Return the text of the glyphs in drawing order, without any layout analysis."""
    starts_word = glyphs["space"] > 0
    starts_word[1:] |= np.hypot(np.diff(glyphs["x"]), np.diff(glyphs["y"])) > 2 * glyphs["size"][1:]
    codes = glyphs["code"].tolist()
    return "".join(
        " " + chr(code) if space else chr(code) for code, space in zip(codes, starts_word.tolist(), strict=True)
    )


def drop_glyphs(glyphs: StructArray, is_dropped: StructArray) -> StructArray:
    """Return the other glyphs. A space before a dropped glyph moves to the next one, so that no two words fuse."""
    if not is_dropped.any():
        return glyphs
    kept = np.flatnonzero(~is_dropped)
    remaining = glyphs[kept]
    if len(kept):
        remaining["space"] = np.maximum.reduceat(glyphs["space"][: kept[-1] + 1], np.append(0, kept[:-1] + 1))
    return remaining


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
    bookmarks: Sequence[Bookmark] = ()  # the entries of the PDF's outline that point to this page
    problem: str | None = None  # the kind of warning that explains why some or all of the text is missing
    is_scanned: bool = False  # The text comes from a scanner's OCR.
    needs_ocr: bool = False
    hidden_count: int = 0  # glyphs that were left out because the page does not show them
    attachment_count: int = 0  # files that are attached to this page
