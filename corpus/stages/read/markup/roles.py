"""What an element can mean to the flow of text."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from corpus.model.document import Kind
from corpus.stages.read.xml import Element

Act = Literal[
    "skip",  # with all that is in it
    "text",  # stands for `label`, and its content is skipped
    "raised", "bold",
    "block",  # of `kind`, or of the kind around it, after `label`
    "section",  # headings in it are one level deeper
    "list",  # numbered from `level` in the manner of `label`, such as "1." or "(a)", if that is given
    "item",
    "table", "row", "cell",
    "layout",  # a table that may be there only to arrange the page
    "note",  # leaves `label` in the text, and goes after its paragraph
    "furniture",
]  # fmt: skip


class Role(NamedTuple):
    act: Act
    kind: Kind | None = None
    level: int | None = None
    label: str = ""
    spans: tuple[int, int] = (1, 1)  # of a cell, down and across
    is_header: bool = False  # of a row or a cell
    is_bold: bool = False  # of a block
    content: Element | None = None  # of a note that is kept elsewhere


Dialect = Callable[[Element], Role | None]  # None for an element that is only part of its text

SKIP, SPACE, BREAK = Role("skip"), Role("text", label=" "), Role("text", label="\n")
RAISED, BOLD, BLOCK, SECTION = Role("raised"), Role("bold"), Role("block"), Role("section")
ITEM, TABLE, ROW, FURNITURE = Role("item"), Role("table"), Role("row"), Role("furniture")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9}
_ROMAN |= {"v": 5, "iv": 4, "i": 1}


def block(kind: Kind, level: int | None = None) -> Role:
    return Role("block", kind, level)


def each(role: Role, tags: str) -> dict[str, Role]:
    return dict.fromkeys(tags.split(), role)


def whole_number(text: str | None, default: int = 1, least: int = 1) -> int:
    """Of an attribute, which may hold anything."""
    text = (text or "").strip()
    return max(int(text), least) if text.isdecimal() and len(text) < 10 else default


def numeral(number: int, style: str) -> str:
    """`style` is 1, a, A, i or I."""
    if style in ("a", "A") and 0 < number < 1000:
        return chr(ord(style) + (number - 1) % 26) * ((number + 25) // 26)
    if style not in ("i", "I") or not 0 < number < 4000:
        return str(number)
    text = ""
    for letters, value in _ROMAN.items():
        count, number = divmod(number, value)
        text += letters * count
    return text.upper() if style == "I" else text
