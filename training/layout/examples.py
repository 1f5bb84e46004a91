"""Turns labelled PDFs into training examples, one for each page.

A PDF's labels are in NAME.json beside it, if that exists, and otherwise in its colours. The JSON file has a list of
`elements`. Each has a `kind`, a `tag`, and `lines` of [page, left, top, right, bottom, text]; a table's cell also has
its `table` and `row`.
"""

import json
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from corpus.config import LayoutSettings
from corpus.model.glyphs import MATH, Page
from corpus.stages.layout.model.neighbours import ABOVE, RIGHT
from corpus.stages.layout.model.prediction import compute_features
from corpus.stages.layout.model.statistics import measure_document
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.read.pdf.engine import PdfEngineError
from corpus.stages.read.pdf.pdfium import PdfiumFile
from training.layout.labels import COLOUR_BITS, Label, decode_colours

# Each is the share of examples that lack some evidence, as real inputs often do.
LONE_PAGE_SHARE = 0.4  # The page is all of its document.
NO_FONT_SHARE = 0.06  # The text comes from OCR.
NO_MATH_FONT_SHARE = 0.2  # The names of the fonts say nothing.
SHUFFLED_SHARE = 0.15  # The blocks were not drawn in reading order.
MARGIN_SHARE = 0.13  # of the page's height; further inside, text that is tagged as an artifact may be anything
_LABEL_BY_KIND = {
    "paragraph": Label.PARAGRAPH, "heading": Label.HEADING, "title": Label.TITLE, "list_item": Label.LIST_ITEM,
    "table_cell": Label.TABLE_BODY, "caption": Label.CAPTION, "footnote": Label.FOOTNOTE, "toc": Label.CONTENTS_ENTRY,
    "figure_text": Label.FIGURE_TEXT, "artifact": Label.FURNITURE,
}  # fmt: skip


class Example(NamedTuple):
    """Each array has a row for each phrase. `links` has the targets of STARTS_BLOCK and JOINS_RIGHT, or -1."""

    features: Any
    graph: Any
    labels: Any
    links: Any


def read_examples(file: Path, random: Random) -> Iterator[Example]:
    tags = file.with_suffix(".json")
    elements = json.loads(tags.read_text())["elements"] if tags.exists() else None
    pages = []
    with closing(PdfiumFile(file.read_bytes(), "")) as pdf:
        for number in range(1, len(pdf) + 1):
            with suppress(PdfEngineError):
                pages.append(pdf.page(number))
    has_fonts, has_math_fonts = random.random() > NO_FONT_SHARE, random.random() > NO_MATH_FONT_SHARE
    layouts, targets = [], []
    for page in filter(lambda page: len(page.glyphs), pages):
        if elements is None and random.random() < SHUFFLED_SHARE:
            page = _shuffle_blocks(page, random)
        glyphs = page.glyphs
        glyphs["font_hash"] = (glyphs["font_hash"] ^ glyphs["colour"] & COLOUR_BITS) * has_fonts
        glyphs["style"] &= 0xFF * has_fonts & ~(0 if has_math_fonts else MATH)
        layout = PageLayout(page, LayoutSettings())
        if len(layout.phrases):
            layouts.append(layout)
            targets.append(decode_colours(layout.phrases["colour"]) if elements is None else _read_tags(layout, elements))
            layout.phrases["colour"] &= (0xFFFFFF ^ COLOUR_BITS) * has_fonts
    statistics = measure_document(layouts) if layouts else None
    for layout, (labels, blocks) in zip(layouts, targets, strict=True):
        is_alone = not statistics or random.random() < LONE_PAGE_SHARE
        features, graph = compute_features(layout, statistics if statistics and not is_alone else measure_document([layout]))
        yield Example(features.astype(np.float16), graph, labels.astype(np.int8), _find_links(graph, labels, blocks))


def _shuffle_blocks(page: Page, random: Random) -> Page:
    """Cut the drawing order into a few parts, and shuffle them, as if each were a separate text frame."""
    changes = np.flatnonzero(np.diff(page.glyphs["colour"]) * (np.abs(np.diff(page.glyphs["y"])) > 12)) + 1
    parts = np.split(np.arange(len(page.glyphs)), sorted(random.sample(changes.tolist(), min(len(changes), 6))))
    random.shuffle(parts)
    return page._replace(glyphs=page.glyphs[np.concatenate(parts)])


def _read_tags(layout: PageLayout, elements: list[dict[str, Any]]) -> tuple[Any, Any]:
    """Return the label and the block number of each phrase."""
    labels, blocks = np.zeros((2, len(layout.phrases)), np.int64)
    xs, ys = layout.centres
    for number, element in enumerate(elements):
        label = _LABEL_BY_KIND.get(element["kind"], Label.UNKNOWN)
        if "row" in element:
            number = -1000 * element["table"] - element["row"]
            label = Label.TABLE_HEADER if element["tag"] == "TH" and not element["row"] else label
        for page, left, top, right, bottom, _ in element["lines"]:
            is_in_margin = not MARGIN_SHARE < top / layout.height < 1 - MARGIN_SHARE
            if page == layout.number and not layout.rotation and (label != Label.FURNITURE or is_in_margin):
                is_inside = (left - 1 < xs) & (xs < right + 1) & (top - 1 < ys) & (ys < bottom + 1)
                labels[is_inside], blocks[is_inside] = label, number
    return labels, blocks


def _find_links(graph: Any, labels: Any, blocks: Any) -> Any:
    links = np.full((len(labels), 2), -1, np.int8)
    for column, direction in enumerate((ABOVE, RIGHT)):
        other = graph[:, direction]
        is_same = (labels == labels[other]) & (blocks == blocks[other])
        is_known = (other >= 0) & (labels > 0) & (labels[other] > 0)
        is_known &= (labels != labels[other]) | ~np.isin(labels, (Label.FIGURE_TEXT, Label.FURNITURE))
        links[is_known, column] = (is_same if direction == RIGHT else ~is_same)[is_known]
    links[graph[:, ABOVE] < 0, 0] = 1
    return links
