"""Runs the two passes of layout analysis: first on each page as it is read, and then on all pages together."""

from collections.abc import Iterable
from itertools import chain

from corpus.config import LayoutSettings
from corpus.model.document import Block, Problem
from corpus.model.glyphs import Page, glyphs_to_text
from corpus.model.text import normalise
from corpus.stages.layout.blocks import build_blocks
from corpus.stages.layout.candidate import BlockCandidate
from corpus.stages.layout.classification import classify_blocks, mark_list_items
from corpus.stages.layout.continuation import join_continuations
from corpus.stages.layout.headings import assign_title_and_levels, mark_declared_headings
from corpus.stages.layout.isolation import RuleGuard
from corpus.stages.layout.model.statistics import DocumentStatistics, measure_document
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.segmentation import segment_page
from corpus.stages.layout.word_edges import PrintedText, add_word_edges
from corpus.util.timing import StageTimer


class LayoutAnalysis:
    """Turns the pages of one document into blocks. A page on which a rule fails becomes one paragraph."""

    def __init__(self, settings: LayoutSettings, timer: StageTimer, warnings: list[Problem]) -> None:
        self._settings, self._timer, self._guard = settings, timer, RuleGuard(warnings)
        self._layouts: list[PageLayout] = []
        self._candidates: dict[int, list[BlockCandidate]] = {}  # by page
        self._printed: dict[int, PrintedText] = {}

    def add_pages(self, pages: Iterable[Page]) -> None:
        """Run the first pass, which looks at one page at a time."""
        for page in filter(lambda page: page.width, pages):
            with self._guard.page(page.number):
                self._layouts.append(layout := PageLayout(page, self._settings))
                size = float(layout.width), float(layout.height), float(layout.scale)
                self._printed[page.number] = PrintedText(layout.phrases, layout.codes, layout.lefts, *size)
                continue
            self._candidates[page.number] = [_whole_page(glyphs_to_text(page.glyphs), page)]

    def find_blocks(self) -> list[Block]:
        """Run the second pass. If layout is disabled, each page becomes one paragraph."""
        layouts, guard = self._layouts, self._guard
        if not self._settings.enabled or not layouts:
            self._candidates |= {layout.number: [_unstructured(layout)] for layout in layouts}
            return build_blocks(list(chain.from_iterable(self._in_page_order())), self._timer, guard)
        layouts.sort(key=lambda layout: layout.number)
        outline = {layout.number: layout.bookmarks for layout in layouts}
        statistics = measure_document(layouts)
        while layouts:  # Each page is freed as soon as it is done.
            layout = layouts.pop()
            self._candidates[layout.number] = self._segment(layout, statistics)
            self._timer.heartbeat()
        candidates = list(chain.from_iterable(self._in_page_order()))
        with guard.page(None):
            mark_declared_headings(candidates, outline)
        candidates = join_continuations(candidates, not self._settings.line_gap, guard)
        with guard.page(None):
            assign_title_and_levels(candidates, statistics.body_size)
            mark_list_items(candidates)
        return build_blocks(candidates, self._timer, guard)

    def _segment(self, layout: PageLayout, statistics: DocumentStatistics) -> list[BlockCandidate]:
        with self._guard.page(layout.number):
            candidates = segment_page(layout, statistics, self._settings)
            classify_blocks(candidates, statistics.body_size)
            return candidates
        return [_unstructured(layout)]

    def _in_page_order(self) -> list[list[BlockCandidate]]:
        return [self._candidates[number] for number in sorted(self._candidates)]

    def place_words(self, blocks: list[Block]) -> None:
        """Give the boxes of the blocks from `find_blocks` the edges of their words."""
        with self._guard.page(None):
            add_word_edges(blocks, self._printed, self._timer)


def _unstructured(layout: PageLayout) -> BlockCandidate:
    return _whole_page(" ".join([layout.text[a:b] for a, b in layout.phrases[["start", "end"]].tolist()]), layout)


def _whole_page(text: str, page: Page | PageLayout) -> BlockCandidate:
    scale = page.scale if isinstance(page, PageLayout) else 1.0
    box = 0.0, 0.0, page.width / scale, page.height / scale
    return BlockCandidate("paragraph", [normalise(text)], [(page.number, *box)], *box, size=10.0)
