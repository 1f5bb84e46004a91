"""Segments one page in the second pass: it turns the page's phrases into block candidates in reading order."""

import re

import numpy as np

from corpus.config import LayoutSettings
from corpus.model.document import Kind, Place
from corpus.model.glyphs import StructArray
from corpus.stages.layout.bidi import clean_line, is_clean
from corpus.stages.layout.candidate import BlockCandidate
from corpus.stages.layout.figures import extract_figures
from corpus.stages.layout.furniture import mark_furniture
from corpus.stages.layout.letters import ASCENT, DESCENT, to_upright
from corpus.stages.layout.lines import BODY, FOOTER, HEADER, find_lines
from corpus.stages.layout.model.prediction import Prediction, predict
from corpus.stages.layout.model.statistics import DocumentStatistics
from corpus.stages.layout.page_layout import PageLayout, decode_text
from corpus.stages.layout.paragraphs import PARAGRAPH, find_paragraphs
from corpus.stages.layout.reading_order import find_reading_order
from corpus.stages.layout.tables.detection import extract_tables
from corpus.util.jit import kernel

FLOAT_FONT_SIZE = 20.0  # points; this nominal font size sets how far a table or figure may overlap text
_FILLER_DASHES = re.compile(r"^-{3,} ?| ?(?<!-)-{3,}$")
_KIND_BY_ROLE: dict[int, Kind] = {BODY: "paragraph", HEADER: "page_header", FOOTER: "page_footer"}
# These fields of PARAGRAPH are in the order of BlockCandidate's parameters.
_CANDIDATE_FIELDS = [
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
    "reaches_margin",
    "label",
]


def segment_page(layout: PageLayout, statistics: DocumentStatistics, settings: LayoutSettings) -> list[BlockCandidate]:
    """Return the paragraphs, tables and figures of a page in reading order."""
    prediction = predict(layout, statistics)
    mark_furniture(layout, prediction, statistics)
    floats = _extract_floats(layout, prediction)
    lines, codes, votes = find_lines(layout.phrases, layout.words, layout.codes, layout.roles, *prediction)
    paragraphs, line_order = find_paragraphs(lines, votes, settings.line_gap or 0.0)
    lines, text = lines[line_order], decode_text(codes)
    texts = [text[start:end] for start, end in zip(lines["start"].tolist(), lines["end"].tolist(), strict=True)]
    if not is_clean(text):
        texts = list(map(clean_line, texts))
    if "---" in text:
        texts = [_FILLER_DASHES.sub("", line) or line for line in texts]
    places = [
        (layout.number, left, top, right, bottom)
        for left, top, right, bottom in _displayed_boxes(lines, layout.width, layout.height).tolist()
    ]
    candidates = [
        BlockCandidate(_KIND_BY_ROLE[role], texts[first:end], places[first:end], *rest)
        for role, first, end, *rest in paragraphs[["role", "first", "end", *_CANDIDATE_FIELDS]].tolist()
    ]
    if floats:
        candidates += floats
        paragraphs = np.concatenate([paragraphs, _to_paragraph_records(floats, layout)], dtype=PARAGRAPH)
    if layout.scale != 1:
        for candidate in candidates:
            candidate.places = [_unscale(place, layout.scale) for place in candidate.places]
    right_to_left = 2 * int(np.count_nonzero(lines["right_to_left"])) > len(lines)
    return [candidates[index] for index in find_reading_order(paragraphs, layout.rotation, right_to_left).tolist()]


def _extract_floats(layout: PageLayout, prediction: Prediction) -> list[BlockCandidate]:
    tables = list(extract_tables(layout, prediction))
    sideways_tables = [table for view in layout.turned_views for table in extract_tables(view, prediction)]
    return [*tables, *sideways_tables, *extract_figures(layout, prediction, tables)]


def _unscale(place: Place, scale: float) -> Place:
    page, left, top, right, bottom = place
    return page, left / scale, top / scale, right / scale, bottom / scale


def _to_paragraph_records(floats: list[BlockCandidate], layout: PageLayout) -> StructArray:
    """Return a PARAGRAPH record for each float, so that floats and paragraphs can be ordered together."""
    records = np.zeros(len(floats), PARAGRAPH)
    records[["left", "top", "right", "bottom", "size", "rotation", "first_drawn", "last_drawn"]] = [
        (item.left, item.top, item.right, item.bottom, FLOAT_FONT_SIZE, item.rotation, position, position)
        for item in floats
        for position in [layout.phrases["first_drawn"][item.phrases[-1]] if item.phrases else -1]
    ]
    return records


@kernel
def _displayed_boxes(lines: StructArray, width: float, height: float) -> StructArray:
    """Return the box of each line on the displayed page, as an array of shape [lines, 4]."""
    boxes = np.empty((len(lines), 4), np.float32)
    for k, line in enumerate(lines):
        inverse_rotation = (4 - line.rotation) % 4
        upright_width, upright_height = (height, width) if line.rotation & 1 else (width, height)
        x0, y0 = to_upright(
            line.left, line.baseline - ASCENT * line.size, inverse_rotation, upright_width, upright_height
        )
        x1, y1 = to_upright(
            line.right, line.baseline + DESCENT * line.size, inverse_rotation, upright_width, upright_height
        )
        boxes[k] = (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
    return boxes
