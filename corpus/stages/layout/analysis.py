"""Runs the two passes of layout analysis: first on each page as it is read, and then on all pages together."""

from collections.abc import Iterable
from itertools import chain

from corpus.config import LayoutSettings
from corpus.model.document import Block, Box
from corpus.model.glyphs import Page
from corpus.model.text import normalise
from corpus.stages.layout.blocks import build_blocks
from corpus.stages.layout.classification import classify_blocks, find_body_style, mark_list_items
from corpus.stages.layout.continuation import join_continuations
from corpus.stages.layout.furniture import mark_furniture
from corpus.stages.layout.headings import assign_title_and_levels, mark_headings
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.segmentation import segment_page
from corpus.util.timing import StageTimer


def analyse_pages(pages: Iterable[Page], settings: LayoutSettings) -> list[PageLayout]:
    """Run the first pass, which looks at one page at a time."""
    return [PageLayout(page, settings) for page in pages if page.width]


def find_blocks(layouts: list[PageLayout], settings: LayoutSettings, timer: StageTimer) -> list[Block]:
    """Run the second pass. It empties `layouts`, so that the memory of each page is freed early."""
    layouts.sort(key=lambda layout: layout.number)
    outline = {layout.number: layout.bookmarks for layout in layouts}
    mark_furniture(layouts)
    candidates_by_page = []
    layouts.reverse()
    while layouts:  # Each page is freed as soon as it is done.
        candidates_by_page.append(segment_page(layouts.pop(), settings))
        timer.heartbeat()
    candidates = list(chain.from_iterable(candidates_by_page))
    body = find_body_style(candidates)
    for page_candidates in candidates_by_page:
        classify_blocks(page_candidates, body)
        timer.heartbeat()
    mark_headings(candidates, body, outline)
    candidates = join_continuations(candidates, adaptive=not settings.line_gap)
    assign_title_and_levels(candidates, body)
    mark_list_items(candidates)
    return build_blocks(candidates, timer)


def page_blocks(layouts: Iterable[PageLayout]) -> list[Block]:
    """Return one paragraph per page, with its lines from top to bottom. This is used when layout is disabled."""
    blocks = []
    for layout in layouts:
        text = normalise(" ".join([layout.text[start:end] for start, end in layout.phrases[["start", "end"]].tolist()]))
        blocks += [
            Block(
                "paragraph", text, layout.number, [Box(layout.number, 0, 0, layout.width, layout.height, 0, len(text))]
            )
        ]
    return sorted((block for block in blocks if block.text), key=lambda block: block.page or 0)
