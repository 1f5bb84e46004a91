"""The interface of a PDF engine, and the conventions that both engines share."""

import functools
import math
import re
import zlib
from collections.abc import Sequence
from typing import Protocol

from corpus.model.glyphs import BOLD, ITALIC, MATH, MONOSPACE, OBLIQUE, Bookmark, Page
from corpus.util.jit import kernel

Matrix = tuple[float, float, float, float, float, float]

MAX_POINTS = 60_000  # points drawn on one page; a map has more, but a table has far fewer
MAX_LINE_THICKNESS = 3.5  # points; a thicker line is a bar or a background, and counts as a filled rectangle
MAX_BOOKMARKS = 20_000
MAX_PLACEHOLDER_PAGES = 2  # A dynamic XFA form has this many pages or fewer, and no field on them.
MAX_SKEW = 0.1  # quarter turns; the text layer of a skewed scan is tilted less than this
_ITALIC_FLAG, _FORCE_BOLD_FLAG = 1 << 6, 1 << 18  # flags of a font descriptor
_BOLD_NAME = re.compile(r"bold|black|heavy|demi|semib|[-,.](bd|b|bi|medi)(it(al)?)?\b|^(cm|sf|ec)(ss)?bx?(ti)?\d")
_ITALIC_NAME = re.compile(r"ital|oblique|[-,.](bold|bd|semibold)?(it|i|bi)\b|^(cm|sf|ec)(bx)?(ti|sl)\d")
_MONOSPACE_NAME = re.compile(r"courier|mono(?!type)|consol|menlo|typewriter|nimbusmon|^(cm|sf|ec|tx)tt")
_MATH_NAME = re.compile(r"math|symbol|^(cm|r?[tp]x|nt?x|new[tp]x|r?mt|mt2)b?(mi|sy|ex)|^(ms[ab]m|euf|rsfs|euclid)")


class PdfEngineError(Exception):
    """The engine cannot read this file or page. The message is a sentence that names the engine."""


class PdfFile(Protocol):
    """An open PDF. The constructor takes the file's bytes and a password.

    It raises PermissionError for a wrong password, and PdfEngineError for any other failure.
    """

    def __len__(self) -> int: ...

    def info(self) -> dict[str, str]:
        """Return the document information dictionary."""

    def outline(self) -> list[Bookmark]: ...

    def dynamic_form(self) -> bytes | None:
        """Return the XML of an XFA form whose pages are only placeholders, or None for any other PDF."""

    def page(self, number: int) -> Page: ...

    def close(self) -> None: ...


def compute_page_transform(box: Sequence[float], quarter_turns: int) -> tuple[Matrix, float, float]:
    """Return the matrix from PDF user space to points from the displayed page's top left, and its width and height."""
    (x0, x1), (y0, y1) = sorted(box[0::2]), sorted(box[1::2])
    matrix = [
        (1.0, 0.0, 0.0, -1.0, -x0, y1),
        (0.0, 1.0, 1.0, 0.0, -y0, -x0),
        (-1.0, 0.0, 0.0, 1.0, x1, -y0),
        (0.0, -1.0, -1.0, 0.0, y1, x1),
    ][quarter_turns % 4]
    return (matrix, y1 - y0, x1 - x0) if quarter_turns % 2 else (matrix, x1 - x0, y1 - y0)


@kernel
def direction_to_rotation(dx: float, dy: float) -> int:
    """Return the `rotation` of text that advances in this direction on the displayed page."""
    quarters = math.atan2(dy, dx) / (math.pi / 2)
    return round(quarters) % 4 if abs(quarters - round(quarters)) < MAX_SKEW else OBLIQUE


@kernel
def outline_thick_line(x0: float, y0: float, x1: float, y1: float, thickness: float) -> list[tuple[float, float]]:
    """Return the corners of the rectangle that a line fills, with the first one again at the end."""
    scale = thickness / 2 / max(math.hypot(x1 - x0, y1 - y0), 1e-9)
    dx, dy = (y0 - y1) * scale, (x1 - x0) * scale
    return [(x0 + dx, y0 + dy), (x1 + dx, y1 + dy), (x1 - dx, y1 - dy), (x0 - dx, y0 - dy), (x0 + dx, y0 + dy)]


@functools.lru_cache(maxsize=1024)
def detect_font_style(name: str, flags: int) -> int:
    """Return the `style` bits for a font's name and flags. The weight that a PDF declares is too often wrong to use."""
    name = name.rpartition("+")[2].lower()
    style = 0
    if flags & _FORCE_BOLD_FLAG or _BOLD_NAME.search(name):
        style |= BOLD
    if flags & _ITALIC_FLAG or _ITALIC_NAME.search(name):
        style |= ITALIC
    if _MONOSPACE_NAME.search(name):
        style |= MONOSPACE
    if _MATH_NAME.search(name):
        style |= MATH
    return style


@functools.lru_cache(maxsize=1024)
def hash_font_name(name: str) -> int:
    """Return the font's contribution to a glyph's `font_hash`. All subsets of one font have the same hash."""
    return zlib.crc32(name.rpartition("+")[2].encode(errors="replace"))
