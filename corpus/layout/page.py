"""The second pass over a page: from its phrases to passages in reading order."""

import re
from bisect import bisect

import numpy as np

from corpus.config import LayoutSettings
from corpus.document import Kind
from corpus.glyphs import Records
from corpus.jit import kernel
from corpus.layout.bidi import clean_line
from corpus.layout.floats import take_floats
from corpus.layout.letters import ASCENT, DESCENT, upright
from corpus.layout.lines import BODY, FOOTER, HEADER, find_lines
from corpus.layout.order import reading_order
from corpus.layout.paragraphs import PARAGRAPH, find_paragraphs
from corpus.layout.passage import Passage
from corpus.layout.sheet import Sheet, decode

FLOAT_SIZE = 20.0  # points; what a table or figure has for a font size, which sets how far it may overlap text
_FILLER = re.compile(r"^-{3,} ?| ?(?<!-)-{3,}$")
_KINDS: dict[int, Kind] = {BODY: "paragraph", HEADER: "page_header", FOOTER: "page_footer"}
_FIELDS = ["left", "top", "right", "bottom", "size", "style", "look", "rank", "turn", "marker", "indented", "full"]


def passages_of(sheet: Sheet, settings: LayoutSettings) -> list[Passage]:
    floats = take_floats(sheet)
    lines, codes = find_lines(sheet.phrases, sheet.words, sheet.codes, sheet.roles)
    paragraphs, members = find_paragraphs(lines, settings.line_gap or 0.0)
    lines, text = lines[members], decode(codes)
    texts = [clean_line(text[start:end]) for start, end in lines[["start", "end"]].tolist()]
    if "---" in text:
        texts = [_FILLER.sub("", line) or line for line in texts]
    places = [
        (sheet.number, left, top, right, bottom)
        for left, top, right, bottom in _boxes(lines, sheet.width, sheet.height).tolist()
    ]
    passages = [
        Passage(_KINDS[role], texts[first:end], places[first:end], *rest)
        for role, first, end, *rest in paragraphs[["role", "first", "end", *_FIELDS]].tolist()
    ]
    for passage in passages if len(sheet.drawing.horizontals) else ():
        passage.underlined = len(passage.lines) == 1 and _is_underlined(passage, sheet)
    if floats:
        passages += [passage for passage, _ in floats]
        paragraphs = np.concatenate([paragraphs, _as_paragraphs(floats)], dtype=PARAGRAPH)
    right_to_left = 2 * int(np.count_nonzero(lines["right_to_left"])) > len(lines)
    return [passages[number] for number in reading_order(paragraphs, sheet.turn, right_to_left).tolist()]


def _is_underlined(passage: Passage, sheet: Sheet) -> bool:
    first = bisect(sheet.horizontals, (passage.bottom - 0.4 * passage.size,))
    return any(
        y < passage.bottom + 0.2 * passage.size and abs(left - passage.left) + abs(right - passage.right) < passage.size
        for y, left, right in sheet.horizontals[first : first + 4]
    )


def _as_paragraphs(floats: list[tuple[Passage, int]]) -> Records:
    records = np.zeros(len(floats), PARAGRAPH)
    records[["left", "top", "right", "bottom", "size", "turn", "first_drawn", "last_drawn"]] = [
        (own.left, own.top, own.right, own.bottom, FLOAT_SIZE, own.turn, drawn, drawn) for own, drawn in floats
    ]
    return records


@kernel
def _boxes(lines: Records, width: float, height: float) -> Records:
    """[lines, 4], on the page as shown."""
    boxes = np.empty((len(lines), 4), np.float32)
    for k, line in enumerate(lines):
        back, (across, down) = (4 - line.turn) % 4, (height, width) if line.turn & 1 else (width, height)
        x0, y0 = upright(line.left, line.base - ASCENT * line.size, back, across, down)
        x1, y1 = upright(line.right, line.base + DESCENT * line.size, back, across, down)
        boxes[k] = (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
    return boxes
