"""Turns labelled PDFs into training examples, one for each page, and varies them as real inputs vary."""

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
from training.layout.targets import UNKNOWN_BLOCK, LabelledBoxes, find_labelled_boxes, match_boxes

# Each is the share of examples that are varied in one way.
LONE_PAGE_SHARE = 0.4  # The page is all of its document.
NO_FONT_SHARE = 0.06  # The text comes from OCR.
NO_MATH_FONT_SHARE = 0.2  # The names of the fonts say nothing.
SHUFFLED_SHARE = 0.12  # The blocks were not drawn in reading order.
BY_ROWS_SHARE = 0.1  # The page was drawn from top to bottom, across its columns.
SHORT_PAGE_SHARE = 0.12  # Only a band of the page has text.
MAX_PAGES = 120  # of a document


class Example(NamedTuple):
    """Each array has a row for each phrase. `links` has the targets of STARTS_BLOCK and JOINS_RIGHT, or -1."""

    features: Any
    graph: Any
    labels: Any
    links: Any


def read_examples(file: Path, copies: int = 1, variety: float = 1.0) -> Iterator[Example]:
    """Yield one example for each generated page, or `copies` for each real one. `variety` scales the shares above."""
    pages, boxes, random = [], find_labelled_boxes(file), Random(file.name)
    with closing(PdfiumFile(file.read_bytes(), "")) as pdf:
        for number in range(1, min(len(pdf), MAX_PAGES) + 1):
            with suppress(PdfEngineError):
                pages.append(pdf.page(number))
    for _ in range(1 if boxes is None else copies):
        yield from _make_examples(pages, boxes, random, variety)


def _make_examples(pages: list[Page], boxes: LabelledBoxes | None, random: Random, variety: float) -> Iterator[Example]:
    def happens(share: float) -> bool:
        return random.random() < share * variety

    has_fonts, style_mask = not happens(NO_FONT_SHARE), 0xFF ^ MATH * happens(NO_MATH_FONT_SHARE)
    layouts, targets = [], []
    for page in pages:
        page = _keep_band(page, random) if happens(SHORT_PAGE_SHARE) else page._replace(glyphs=page.glyphs.copy())
        page.glyphs["font_hash"] = (page.glyphs["font_hash"] ^ page.glyphs["colour"] & COLOUR_BITS) * has_fonts
        page.glyphs["style"] &= style_mask * has_fonts
        if len((layout := PageLayout(page, LayoutSettings())).phrases):
            labels, counters = decode_colours(layout.phrases["colour"])
            layouts.append(layout)
            targets.append((labels, counters + 1) if boxes is None else match_boxes(layout, boxes.get(page.number, [])))
            layout.phrases["colour"] &= (0xFFFFFF ^ COLOUR_BITS) * has_fonts
    statistics = measure_document(layouts) if layouts else None
    for layout, (labels, blocks) in zip(layouts, targets, strict=True):
        if happens(SHUFFLED_SHARE):
            _shuffle_blocks(layout.phrases, blocks, random)
        elif happens(BY_ROWS_SHARE):
            _redraw(layout.phrases, np.lexsort((layout.phrases["left"], layout.phrases["baseline"] // 3)))
        if statistics and labels.any():
            features, graph = compute_features(
                layout, measure_document([layout]) if happens(LONE_PAGE_SHARE) else statistics
            )
            yield Example(
                features.astype(np.float16), graph, labels.astype(np.int8), _find_links(graph, labels, blocks)
            )


def _keep_band(page: Page, random: Random) -> Page:
    top = random.choice([0, 0, random.uniform(0, 0.6)]) * page.height
    bottom = top + random.uniform(0.1, 0.5) * page.height
    points = page.points.copy()
    points["paint"] *= (top < points["y"]) & (points["y"] < bottom)
    return page._replace(glyphs=page.glyphs[(top < page.glyphs["y"]) & (page.glyphs["y"] < bottom)], points=points)


def _shuffle_blocks(phrases: Any, blocks: Any, random: Random) -> None:
    """Cut the drawing order into a few parts, and shuffle them, as if each were a separate text frame."""
    order = np.argsort(phrases["first_drawn"])
    changes = (np.flatnonzero(np.diff(blocks[order])) + 1).tolist()
    parts = np.split(order, sorted(random.sample(changes, min(len(changes), 6))))
    random.shuffle(parts)
    _redraw(phrases, np.concatenate(parts))


def _redraw(phrases: Any, order: Any) -> None:
    lengths = (phrases["end"] - phrases["start"])[order]
    phrases["first_drawn"][order], phrases["last_drawn"][order] = lengths.cumsum() - lengths, lengths.cumsum() - 1


def _find_links(graph: Any, labels: Any, blocks: Any) -> Any:
    links = np.full((len(labels), 2), -1, np.int8)
    has_no_blocks = (blocks == UNKNOWN_BLOCK) | np.isin(labels, (Label.FIGURE_TEXT, Label.FURNITURE))
    for column, direction in enumerate((ABOVE, RIGHT)):
        other = graph[:, direction]
        is_same = (labels == labels[other]) & (blocks == blocks[other])
        is_known = (other >= 0) & (labels > 0) & (labels[other] > 0)
        is_known &= (labels != labels[other]) | ~(has_no_blocks | has_no_blocks[other])
        links[is_known, column] = (is_same if direction == RIGHT else ~is_same)[is_known]
    links[graph[:, ABOVE] < 0, 0] = 1
    return links
