"""From passages to the blocks of the document model."""

import re
from collections.abc import Sequence
from itertools import groupby

from corpus.model.document import Block, Box, Cell
from corpus.stages.layout.passage import Passage
from corpus.util.timing import StageTimer
from corpus.words.dehyphenate import Vocabulary, join_lines

_BULLET = re.compile(r"^(?:[•·▪■●◦○‣⁃∙▫□◆◇►▶➢➤*–—-] ?|o )(?=.)")  # not a check box, which says something


def blocks_of(passages: Sequence[Passage], timer: StageTimer) -> list[Block]:
    cells = [cell.lines for passage in passages for cell in passage.cells]
    vocabulary = Vocabulary([passage.lines for passage in passages] + cells, timer)
    kept = [passage for passage in passages if passage.kind in ("table", "figure") or passage.text.strip("\xad\ufffd ")]
    numbers = {passage: number for number, passage in enumerate(kept)}
    blocks: list[Block] = []
    section: list[str] = []
    for passage in kept:
        block = _table(passage, vocabulary) if passage.cells else _text(passage, vocabulary)
        if passage.kind in ("page_header", "page_footer"):
            block.zone = "furniture"
        elif passage.kind == "heading" and passage.level:
            block.section = section[: passage.level - 1]
            section = [*block.section, block.text]
        else:
            block.section = section
        if target := passage.caption_of:
            block.caption_of = numbers.get(target.caption_of or target)
        blocks.append(block)
        timer.heartbeat()
    return blocks


def _text(passage: Passage, vocabulary: Vocabulary) -> Block:
    if passage.kind == "list_item":  # a bullet is no text, and other formats have none
        passage.lines[0] = _BULLET.sub("", passage.lines[0])
    text, boxes = join_lines(passage.lines, passage.places, None if passage.kind == "code" else vocabulary)
    return Block(passage.kind, text, passage.page, boxes, level=passage.level)


def _table(passage: Passage, vocabulary: Vocabulary) -> Block:
    cells = []
    for cell in passage.cells:
        text, boxes = join_lines(cell.lines, cell.places, vocabulary)
        cells.append(
            Cell(cell.row, cell.column, cell.row_span, cell.column_span, text, boxes[0].page, boxes, cell.is_header)
        )
    rows = [list(group) for _, group in groupby(cells, key=lambda cell: cell.row)]
    texts: list[str] = []
    boxes, start = [], 0
    for place in passage.places:  # one for each page
        own = ["\t".join([cell.text for cell in row]) for row in rows if row[0].page == place[0]]
        end = start + len("\n".join(own))
        boxes.append(Box(*place, start, end))
        texts, start = texts + own, end + bool(own)
    return Block("table", "\n".join(texts), passage.page, boxes, cells=cells)
