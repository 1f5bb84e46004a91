"""From pages of glyphs to blocks in reading order.

glyphs -> letters -> phrases        each page, as it is read
running heads                       all pages together
lines -> paragraphs -> order        each page
flow -> joining                     across columns and pages
"""

from collections.abc import Callable, Iterable

from corpus.config import LayoutSettings
from corpus.document import Block
from corpus.glyphs import Page
from corpus.layout.flow import join_passages
from corpus.layout.furniture import mark_furniture
from corpus.layout.joining import Vocabulary, block_of
from corpus.layout.page import passages_of
from corpus.layout.sheet import sheet_of


def find_blocks(pages: Iterable[Page], settings: LayoutSettings, beat: Callable[[], None]) -> list[Block]:
    sheets = [sheet_of(page, settings) for page in pages]
    mark_furniture(sheets)
    passages = []
    for sheet in sheets:
        passages += passages_of(sheet)
        beat()
    passages = join_passages(passages)
    vocabulary = Vocabulary(passages)
    blocks = (block_of(passage, vocabulary) for passage in passages)
    return [block for block in blocks if block.text]
