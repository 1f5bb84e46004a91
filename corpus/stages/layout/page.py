"""The second pass over a page: from its phrases to passages in reading order."""

import re
from bisect import bisect

import numpy as np

from corpus.config import LayoutSettings
from corpus.model.document import Kind
from corpus.model.glyphs import StructArray
from corpus.stages.layout.bidi import clean_line
from corpus.stages.layout.floats import take_floats
from corpus.stages.layout.letters import ASCENT, DESCENT, upright
from corpus.stages.layout.lines import BODY, FOOTER, HEADER, find_lines
from corpus.stages.layout.order import reading_order
from corpus.stages.layout.page_layout import PageLayout, decode
from corpus.stages.layout.paragraphs import PARAGRAPH, find_paragraphs
from corpus.stages.layout.passage import Passage
from corpus.util.jit import kernel

FLOAT_SIZE = 20.0  # points; what a table or figure has for a font size, which sets how far it may overlap text
_FILLER = re.compile(r"^-{3,} ?| ?(?<!-)-{3,}$")
_KINDS: dict[int, Kind] = {BODY: "paragraph", HEADER: "page_header", FOOTER: "page_footer"}
_FIELDS = [
    "left",
    "top",
    "right",
    "bottom",
    "size",
    "style",
    "font_hash",
    "rank",
    "rotation",
    "marker",
    "indented",
    "full",
]


def passages_of(sheet: PageLayout, settings: LayoutSettings) -> list[Passage]:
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
    return [passages[number] for number in reading_order(paragraphs, sheet.rotation, right_to_left).tolist()]


def _is_underlined(passage: Passage, sheet: PageLayout) -> bool:
    first = bisect(sheet.horizontals, (passage.bottom - 0.4 * passage.size,))
    return any(
        y < passage.bottom + 0.2 * passage.size and abs(left - passage.left) + abs(right - passage.right) < passage.size
        for y, left, right in sheet.horizontals[first : first + 4]
    )


def _as_paragraphs(floats: list[tuple[Passage, int]]) -> StructArray:
    records = np.zeros(len(floats), PARAGRAPH)
    records[["left", "top", "right", "bottom", "size", "rotation", "first_drawn", "last_drawn"]] = [
        (own.left, own.top, own.right, own.bottom, FLOAT_SIZE, own.rotation, drawn, drawn) for own, drawn in floats
    ]
    return records


@kernel
def _boxes(lines: StructArray, width: float, height: float) -> StructArray:
    """[lines, 4], on the page as shown."""
    boxes = np.empty((len(lines), 4), np.float32)
    for k, line in enumerate(lines):
        back, (across, down) = (4 - line.rotation) % 4, (height, width) if line.rotation & 1 else (width, height)
        x0, y0 = upright(line.left, line.base - ASCENT * line.size, back, across, down)
        x1, y1 = upright(line.right, line.base + DESCENT * line.size, back, across, down)
        boxes[k] = (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
    return boxes
