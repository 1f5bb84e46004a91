"""From pages of glyphs to blocks in reading order.

letters, phrases, drawing           each page, as it is read
furniture                           all pages together
floats, lines, paragraphs, order    each page
kinds, headings                     against the document's body text
flow, blocks                        across columns and pages
"""

from collections.abc import Iterable
from itertools import chain

from corpus.clock import Clock
from corpus.config import LayoutSettings
from corpus.document import Block, Box
from corpus.glyphs import Page
from corpus.layout.blocks import blocks_of
from corpus.layout.flow import join_passages
from corpus.layout.furniture import mark_furniture
from corpus.layout.headings import rank_headings, tell_headings
from corpus.layout.kinds import body_of, tell_kinds, tell_list_items
from corpus.layout.page import passages_of
from corpus.layout.sheet import Sheet
from corpus.text import normalise


def find_blocks(pages: Iterable[Page], settings: LayoutSettings, clock: Clock) -> list[Block]:
    sheets = sorted((Sheet(page, settings) for page in pages if page.width), key=lambda sheet: sheet.number)
    outline = {sheet.number: sheet.bookmarks for sheet in sheets}
    mark_furniture(sheets)
    arranged = []
    sheets.reverse()
    while sheets:  # each is let go as soon as it is done
        arranged.append(passages_of(sheets.pop(), settings))
        clock.beat()
    passages = list(chain.from_iterable(arranged))
    body = body_of(passages)
    for page in arranged:
        tell_kinds(page, body)
        clock.beat()
    tell_headings(passages, body, outline)
    passages = join_passages(passages, adaptive=not settings.line_gap)
    rank_headings(passages, body)
    tell_list_items(passages)
    return blocks_of(passages, clock)


def page_blocks(pages: Iterable[Page], settings: LayoutSettings) -> list[Block]:
    """With layout switched off: each page's lines from top to bottom, as one paragraph."""
    blocks = []
    for sheet in (Sheet(page, settings) for page in pages if len(page.glyphs)):
        text = normalise(" ".join([sheet.text[start:end] for start, end in sheet.phrases[["start", "end"]].tolist()]))
        blocks += [
            Block("paragraph", text, sheet.number, [Box(sheet.number, 0, 0, sheet.width, sheet.height, 0, len(text))])
        ]
    return sorted((block for block in blocks if block.text), key=lambda block: block.page or 0)
