"""What a PDF engine must do, and the conventions that both engines share."""

import functools
import math
import re
import zlib
from collections.abc import Sequence
from typing import Protocol

from corpus.model.glyphs import BOLD, ITALIC, MONOSPACE, OBLIQUE, Bookmark, Page
from corpus.util.jit import kernel

Matrix = tuple[float, float, float, float, float, float]

MAX_POINTS = 60_000  # of a page's drawing; a map has more, and no table comes near
MAX_BOOKMARKS = 20_000
MAX_SKEW = 0.1  # quarter turns; the text layer of a crooked scan stays under it
_ITALIC_FLAG, _FORCE_BOLD_FLAG = 1 << 6, 1 << 18  # of a font descriptor
_BOLD_NAME = re.compile(r"bold|black|heavy|demi|semib|[-,.](bd|b|bi|medi)(it(al)?)?\b|^(cm|sf|ec)(ss)?bx?(ti)?\d")
_ITALIC_NAME = re.compile(r"ital|oblique|[-,.](bold|bd|semibold)?(it|i|bi)\b|^(cm|sf|ec)(bx)?(ti|sl)\d")
_MONOSPACE_NAME = re.compile(r"courier|mono(?!type)|consol|menlo|typewriter|nimbusmon|^(cm|sf|ec|tx)tt")


class Refusal(Exception):  # noqa: N818
    """The engine cannot read this file or page. The message is a sentence that names the engine."""


class PdfFile(Protocol):
    """Made from bytes and a password. Raises PermissionError for a wrong password, or else Refusal."""

    def __len__(self) -> int: ...

    def info(self) -> dict[str, str]:
        """The document information dictionary."""

    def outline(self) -> list[Bookmark]: ...

    def page(self, number: int) -> Page: ...

    def close(self) -> None: ...


def shown(box: Sequence[float], quarter_turns: int) -> tuple[Matrix, float, float]:
    """The matrix from a page's own space to points from its top left as shown, and its width and height."""
    (x0, x1), (y0, y1) = sorted(box[0::2]), sorted(box[1::2])
    matrix = [
        (1.0, 0.0, 0.0, -1.0, -x0, y1),
        (0.0, 1.0, 1.0, 0.0, -y0, -x0),
        (-1.0, 0.0, 0.0, 1.0, x1, -y0),
        (0.0, -1.0, -1.0, 0.0, y1, x1),
    ][quarter_turns % 4]
    return (matrix, y1 - y0, x1 - x0) if quarter_turns % 2 else (matrix, x1 - x0, y1 - y0)


@kernel
def turn_of(dx: float, dy: float) -> int:
    """The `turn` of text that advances in this direction on the page as shown."""
    quarters = math.atan2(dy, dx) / (math.pi / 2)
    return round(quarters) % 4 if abs(quarters - round(quarters)) < MAX_SKEW else OBLIQUE


@functools.lru_cache(maxsize=1024)
def font_style(name: str, flags: int) -> int:
    """From the font's name and flags; the weight that a PDF states is too often made up."""
    name = name.rpartition("+")[2].lower()
    return (
        BOLD * bool(flags & _FORCE_BOLD_FLAG or _BOLD_NAME.search(name))
        | ITALIC * bool(flags & _ITALIC_FLAG or _ITALIC_NAME.search(name))
        | MONOSPACE * bool(_MONOSPACE_NAME.search(name))
    )


@functools.lru_cache(maxsize=1024)
def font_look(name: str) -> int:
    """The font's share of a glyph's `look`. Subsets of one font have the same."""
    return zlib.crc32(name.rpartition("+")[2].encode(errors="replace"))
