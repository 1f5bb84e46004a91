"""What the readers of word processors and presentations share: character formats, note marks and final checks."""

import re
from typing import NamedTuple

from corpus.model.document import Block
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.roles import ElementRole, parse_int
from corpus.stages.read.omissions import quote
from corpus.stages.read.pictures import Picture, only_pictures_error
from corpus.stages.read.source import Source
from corpus.stages.read.symbol_fonts import UNKNOWN_SIGN, decode_symbols

PAGE_AREA = 595 * 842  # square points; A4
MIN_LARGE_PICTURE = 0.2  # share of the page; logos and icons are smaller
MIN_PAGE_PICTURE = 0.55  # share of the page; a scan that fills the space between wide margins is larger
MIN_TEXT_PER_PICTURE = 100  # characters; a document with less has only titles or captions beside its large pictures
MIN_SHIFT = 4  # half points; text that is moved less seems to stand on the line
CONTEXT_LENGTH = 30  # characters that a warning quotes on each side of an unknown sign
FLOATING = ElementRole("note", "paragraph")  # A text box or a drawing follows the paragraph that holds it.
_POINTS = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pc": 12, "px": 0.75}
_LENGTH = re.compile(rf"(-?\d*\.?\d+)({'|'.join(_POINTS)})")
_HAS_CAPITAL = re.compile("[^µμß]+")  # In capitals, 5 µg would look like 5 MG.


class TextFormat(NamedTuple):
    font: str = ""  # the name of a symbol font, or "" for any other font
    is_hidden: bool = False
    is_struck: bool = False
    is_capitals: bool = False
    is_bold: bool = False
    script: ElementRole | None = None  # SUPERSCRIPT or SUBSCRIPT
    shift: ElementRole | None = None  # the same, for text that is only moved up or down; see `find_shift`

    @property
    def role(self) -> ElementRole | None:
        if self.is_hidden or self.is_struck:
            return roles.HIDDEN if self.is_hidden else roles.STRUCK
        return self.script or (roles.BOLD if self.is_bold else None)

    def display(self, text: str) -> str:
        """Return the characters that are shown for a text in this format."""
        if self.font:
            return decode_symbols(text, self.font)
        return _HAS_CAPITAL.sub(lambda match: match[0].upper(), text) if self.is_capitals else text


def find_shift(half_points: int) -> ElementRole | None:
    """Return the role that text moved up by this distance has after a digit. Elsewhere, such a move only aligns it."""
    if abs(half_points) < MIN_SHIFT:
        return None
    return roles.SUPERSCRIPT if half_points > 0 else roles.SUBSCRIPT


def parse_signed(text: str | None) -> int:
    """Return an integer that may be negative, or 0 if it is missing or malformed."""
    return -parse_int(text[1:], 0, 0) if text and text[0] == "-" else parse_int(text, 0, 0)


def parse_length(text: str | None) -> float:
    """Return a length such as "2.5cm" in points, or 0 if it is missing or malformed."""
    match = _LENGTH.match(text or "")
    return float(match[1]) * _POINTS[match[2]] if match else 0.0


def note_label(mark: str) -> str:
    """Return the label of a note. A mark that is a letter gets brackets, so that it does not join the word before."""
    return f"[{mark}]" if mark[:1].isalpha() else mark


def object_role(program: str) -> ElementRole:
    """Return the role of an embedded object, which only the program that made it can draw."""
    name = "an equation object" if program.startswith("Equation") else "an embedded object"
    return roles.unread_role(f"{name} ({program})" if program else name)


class Pictures:
    """Collects the pictures of a document, to tell whether they are its content."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._pictures: list[tuple[float, int | None, Picture | None]] = []

    def add(self, page_share: float, page: int | None = None, picture: Picture | None = None) -> None:
        """Add a picture. With `picture`, OCR can find it in the file."""
        is_for_ocr = (
            page_share >= MIN_LARGE_PICTURE and self._source.config.ocr.enabled and self._source.config.ocr.pictures
        )
        self._pictures.append((page_share, page, picture if is_for_ocr else None))

    def report(self, blocks: list[Block]) -> None:
        """Leave large pictures to OCR, and warn of others that hold the content. Raise if there is nothing else."""
        if self._pictures and not blocks and not any(picture for _, _, picture in self._pictures):
            raise only_pictures_error()
        length = sum(len(block.text) for block in blocks if block.zone != "furniture")
        large_count = sum(share >= MIN_LARGE_PICTURE for share, _, _ in self._pictures)
        is_mostly_pictures = length < MIN_TEXT_PER_PICTURE * large_count
        for number, (share, page, picture) in enumerate(self._pictures, 1):
            is_pasted_page = page is None and share >= MIN_PAGE_PICTURE
            is_content = not length or is_pasted_page or (is_mostly_pictures and share >= MIN_LARGE_PICTURE)
            description = f"picture {number} of {len(self._pictures)}, which may hold text"
            if picture:
                self._source.pictures.append(picture._replace(description=description if is_content else None))
            elif is_content:
                self._source.omissions.add("unread_content", description, page)


def pad_equation(text: str, before: str, after: str) -> str:
    """Put a space on each side of an equation where it would otherwise join a word or a number."""
    return f"{' ' if before[-1:].isalnum() else ''}{text}{' ' if after[:1].isalnum() else ''}"


def finish_blocks(builder: BlockBuilder, pictures: Pictures, source: Source, title: str | None = None) -> list[Block]:
    """Return the blocks of a document, and warn of the pictures and signs that could not be read."""
    blocks = builder.finish(title)
    pictures.report(blocks)
    for block in blocks:
        if (index := block.text.find(UNKNOWN_SIGN)) >= 0:
            context = block.text[max(index - CONTEXT_LENGTH, 0) : index + CONTEXT_LENGTH]
            source.omissions.add("unread_content", f"an unknown sign in {quote(context)}", block.page)
    return blocks
