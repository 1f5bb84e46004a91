"""The second pass over a page: from its phrases to passages in reading order."""

from dataclasses import dataclass

import numpy as np

from corpus.document import Kind
from corpus.glyphs import Records
from corpus.jit import kernel
from corpus.layout.bidi import logical_order
from corpus.layout.letters import ASCENT, DESCENT, upright
from corpus.layout.lines import BODY, FOOTER, HEADER, find_lines, main_turn
from corpus.layout.order import reading_order
from corpus.layout.paragraphs import find_paragraphs
from corpus.layout.sheet import Sheet, decode
from corpus.text import normalise

Place = tuple[int, float, float, float, float]  # page, left, top, right, bottom
_KINDS: dict[int, Kind] = {BODY: "paragraph", HEADER: "page_header", FOOTER: "page_footer"}


@dataclass(slots=True)
class Passage:
    """A paragraph as it stands in one column of one page, its lines not yet joined."""

    kind: Kind
    lines: list[str]
    places: list[Place]
    size: float
    style: int
    turn: int
    marker: int
    indented: bool
    full: bool


def passages_of(sheet: Sheet) -> list[Passage]:
    paragraphs, spans, boxes, codes = _arrange(
        sheet.phrases, sheet.words, sheet.codes, sheet.roles, sheet.width, sheet.height
    )
    text = decode(codes)
    lines = [text[start:end] for start, end in spans.tolist()]
    if not text.isascii():
        lines = [line if line.isascii() else _clean(line) for line in lines]
    places = [(sheet.number, left, top, right, bottom) for left, top, right, bottom in boxes.tolist()]
    fields = ["role", "first", "end", "size", "style", "turn", "marker", "indented", "full"]
    return [
        Passage(_KINDS[role], lines[first:end], places[first:end], *rest)
        for role, first, end, *rest in paragraphs[fields].tolist()
    ]


def _clean(line: str) -> str:
    """In normal form, but for a final soft hyphen, which says how the next line joins."""
    return normalise(logical_order(line)) + "\xad" * line.endswith("\xad")


@kernel
def _arrange(
    phrases: Records, words: Records, codes: Records, roles: Records, width: float, height: float
) -> tuple[Records, Records, Records, Records]:
    """The paragraphs in order; for their lines, spans [lines, 2] in the text and boxes [lines, 4]; the text."""
    lines, text = find_lines(phrases, words, codes, roles)
    paragraphs, members = find_paragraphs(lines)
    right_to_left = 2 * lines.right_to_left.sum() > len(lines)
    spans, boxes = np.empty((len(lines), 2), np.int32), np.empty((len(lines), 4), np.float32)
    for k, line in enumerate(lines[members]):
        back, (across, down) = (4 - line.turn) % 4, (height, width) if line.turn & 1 else (width, height)
        x0, y0 = upright(line.left, line.base - ASCENT * line.size, back, across, down)
        x1, y1 = upright(line.right, line.base + DESCENT * line.size, back, across, down)
        spans[k], boxes[k] = (line.start, line.end), (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
    return paragraphs[reading_order(paragraphs, main_turn(phrases), right_to_left)], spans, boxes, text
