"""The two passes of layout analysis: each page as it is read, and then all pages together."""

from collections.abc import Iterable
from itertools import chain

from corpus.config import LayoutSettings
from corpus.model.document import Block, Box
from corpus.model.glyphs import Page
from corpus.model.text import normalise
from corpus.stages.layout.blocks import blocks_of
from corpus.stages.layout.flow import join_passages
from corpus.stages.layout.furniture import mark_furniture
from corpus.stages.layout.headings import rank_headings, tell_headings
from corpus.stages.layout.kinds import body_of, tell_kinds, tell_list_items
from corpus.stages.layout.page import passages_of
from corpus.stages.layout.page_layout import PageLayout
from corpus.util.timing import StageTimer


def analyse_pages(pages: Iterable[Page], settings: LayoutSettings) -> list[PageLayout]:
    """The first pass, which looks at one page at a time."""
    return [PageLayout(page, settings) for page in pages if page.width]


def find_blocks(sheets: list[PageLayout], settings: LayoutSettings, timer: StageTimer) -> list[Block]:
    """The second pass. It empties the list, so that the memory of each page is freed early."""
    sheets.sort(key=lambda sheet: sheet.number)
    outline = {sheet.number: sheet.bookmarks for sheet in sheets}
    mark_furniture(sheets)
    arranged = []
    sheets.reverse()
    while sheets:  # each is let go as soon as it is done
        arranged.append(passages_of(sheets.pop(), settings))
        timer.heartbeat()
    passages = list(chain.from_iterable(arranged))
    body = body_of(passages)
    for page in arranged:
        tell_kinds(page, body)
        timer.heartbeat()
    tell_headings(passages, body, outline)
    passages = join_passages(passages, adaptive=not settings.line_gap)
    rank_headings(passages, body)
    tell_list_items(passages)
    return blocks_of(passages, timer)


def page_blocks(sheets: Iterable[PageLayout]) -> list[Block]:
    """With layout switched off: each page's lines from top to bottom, as one paragraph."""
    blocks = []
    for sheet in sheets:
        text = normalise(" ".join([sheet.text[start:end] for start, end in sheet.phrases[["start", "end"]].tolist()]))
        blocks += [
            Block("paragraph", text, sheet.number, [Box(sheet.number, 0, 0, sheet.width, sheet.height, 0, len(text))])
        ]
    return sorted((block for block in blocks if block.text), key=lambda block: block.page or 0)
