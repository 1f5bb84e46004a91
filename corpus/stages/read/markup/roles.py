"""The roles that an element can have. A role tells `BlockBuilder` what to do with the element."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from corpus.model.document import Kind
from corpus.stages.read.markup.inline_text import GAP
from corpus.stages.read.markup.inline_xbrl import TaggedNumber
from corpus.stages.read.omissions import OmissionKind
from corpus.stages.read.xml import Element

Action = Literal[
    "skip",  # Ignore the element and everything in it.
    "text",  # Write `label` instead of the element's content. With a `kind`, the label is a block of its own.
    "omit",  # Leave the content out, with a warning of the kind `omission`. `label` describes it, or else it is quoted.
    "superscript", "subscript", "bold",
    "inline",  # Continue the current block, with the role's `gaps`, `is_bold`, `font` and `content`.
    "line",  # The element is a printed line, or a part of one. With a `kind`, it starts a block.
    "block",  # Start a block with `label`. Its kind is `kind`, or else that of the enclosing block.
    "section",  # Headings inside the element are one level deeper.
    "list",  # If `label` is a pattern such as "1." or "(a)", the items are numbered that way, starting at `level`.
    "item",
    "table", "row", "cell",
    "layout",  # The element is a table that may only serve to arrange the page.
    "note",  # Leave `label` in the text, and put the content after the current paragraph.
    "furniture",  # The content is a page header, a page footer or other boilerplate.
]  # fmt: skip


class ElementRole(NamedTuple):
    action: Action
    kind: Kind | None = None
    level: int | None = None
    label: str = ""
    spans: tuple[int, int] = (1, 1)  # a cell's row span and column span
    is_header: bool = False  # applies to a row or a cell
    is_bold: bool = False  # applies to a block, a line or an inline element
    content: Element | None = None  # the body of a note that is stored elsewhere in the file
    omission: OmissionKind = "unread_content"
    gaps: tuple[bool, bool] = (False, False)  # whether an inline element is set apart on its left and on its right
    font: str | None = None  # the symbol font of the text inside; empty for an ordinary font
    step: int = 1  # from one number of a list to the next
    is_replaced: bool = False  # The element keeps its place, but its own content is not read, as in a struck-out cell.
    tagged: TaggedNumber | None = None  # applies to a cell


# A mapper returns None for an inline element whose text simply continues the current block.
RoleMapper = Callable[[Element], ElementRole | None]

SKIP, SPACE, BREAK = ElementRole("skip"), ElementRole("text", label=" "), ElementRole("text", label="\n")
SUPERSCRIPT, SUBSCRIPT, BOLD = ElementRole("superscript"), ElementRole("subscript"), ElementRole("bold")
STRUCK, HIDDEN = ElementRole("omit", omission="struck_text"), ElementRole("omit", omission="hidden_content")
APART = ElementRole("inline", gaps=(True, True))
BLOCK, SECTION = ElementRole("block"), ElementRole("section")
ITEM, TABLE, ROW, FURNITURE = ElementRole("item"), ElementRole("table"), ElementRole("row"), ElementRole("furniture")
_ROMAN_VALUES = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9}
_ROMAN_VALUES |= {"v": 5, "iv": 4, "i": 1}


def block_role(kind: Kind, level: int | None = None) -> ElementRole:
    return ElementRole("block", kind, level)


def text_role(text: str) -> ElementRole:
    return ElementRole("text", label=text)


def apart_text_role(text: str) -> ElementRole:
    """Return the role of an element that displays `text` apart from its neighbours, as a formula or a field does."""
    return text_role(f"{GAP}{text}{GAP}")


def touches_previous(element: Element) -> bool:
    """Return whether an element directly follows another, as the fields of a record do in XML."""
    previous = element.getprevious()
    return previous is not None and not previous.tail


def unread_role(description: str) -> ElementRole:
    """Return the role of an element that is displayed but cannot be read, such as "an embedded object"."""
    return ElementRole("omit", label=description)


def assign_role(role: ElementRole, tags: str) -> dict[str, ElementRole]:
    """Map each of the space-separated `tags` to `role`."""
    return dict.fromkeys(tags.split(), role)


def parse_int(text: str | None, default: int = 1, minimum: int = 1) -> int:
    """Parse an attribute as an integer of at least `minimum`. Return `default` if it is missing or malformed."""
    text = (text or "").strip()
    return max(int(text), minimum) if text.isdecimal() and len(text) < 10 else default


def format_numeral(number: int, style: str) -> str:
    """Format a list number. `style` is "1" (decimal), "a" or "A" (letters), or "i" or "I" (Roman)."""
    if style in ("a", "A") and 0 < number < 1000:
        return chr(ord(style) + (number - 1) % 26) * ((number + 25) // 26)
    if style not in ("i", "I") or not 0 < number < 4000:
        return str(number)
    text = ""
    for letters, value in _ROMAN_VALUES.items():
        count, number = divmod(number, value)
        text += letters * count
    return text.upper() if style == "I" else text
