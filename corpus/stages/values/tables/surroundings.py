"""Finds the unit hints and the period in the text around a table: its caption, the lines above it and its headings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from corpus.model.document import Block
from corpus.stages.values.tables.hints import UnitHints
from corpus.stages.values.tables.periods import Period
from corpus.stages.values.tables.text_parser import MAX_TEXT_LENGTH, TableTextParser

MAX_BLOCKS_ABOVE = 5
MAX_FURNITURE_BLOCKS = 15  # This many page headers and footers may come between a table and the text above it.
MAX_TITLE_LENGTH = 200  # characters; a longer block is prose, and only its last sentence introduces the table.
MIN_SENTENCE_LENGTH = 40  # characters; a shorter line that ends with a colon is a subheading.
_SENTENCE_END = re.compile(r"\. (?<!\.[A-Z]\. )(?![a-z])")  # "U.S." does not end a sentence.


class TableSurroundings(NamedTuple):
    hints: UnitHints
    period: Period
    titles: list[str]  # the caption and the nearest lines above, nearest first
    above: list[Block]  # nearest first
    follows_table: bool  # Only titles separate this table from the previous one.
    is_introduced: bool  # A sentence above the table announces it, so it does not continue another one.


def parse_surroundings(blocks: Sequence[Block], block_index: int, text_parser: TableTextParser) -> TableSurroundings:
    above = list(_blocks_above(blocks, block_index))
    captions = [block.text for block in blocks[block_index + 1 : block_index + 3] if block.caption_of == block_index]
    lines = [*captions, *(_introduction(block.text) for block in above if block.kind != "table")]
    all_hints = [text_parser.hints(line) for line in [*lines, *blocks[block_index].section[::-1]]]
    hints = next((hints for hints in all_hints if hints.scale or hints.share_scale), UnitHints())
    nearest_hints = all_hints[: len(captions) + 2]
    currency = hints.currency or next((other.currency for other in nearest_hints if other.currency), None)
    is_percent = not hints.scale and any(other.category == "percent" for other in nearest_hints[: len(lines)])
    hints = replace(
        hints,
        currency=currency,
        category="percent" if is_percent else None,
        is_unscaled=any(other.is_unscaled for other in nearest_hints),
    )
    titles = [*captions, *(_introduction(block.text) for block in above[:4] if block.is_prose)]
    times = (time for line in titles if any((time := text_parser.time(line)).period) or time.years)
    period = next((time.period for time in times if any(time.period) or not time.is_bare), Period())
    follows_table = bool(above) and above[-1].kind == "table"
    is_introduced = any(len(line) >= MIN_SENTENCE_LENGTH and line.endswith(":") for line in lines)
    return TableSurroundings(hints, period, titles, above, follows_table, is_introduced)


def _blocks_above(blocks: Sequence[Block], block_index: int) -> Iterator[Block]:
    """Yield the blocks above a table, nearest first. Stop after another table or a paragraph of prose."""
    first = max(block_index - MAX_BLOCKS_ABOVE - MAX_FURNITURE_BLOCKS, 0)
    count = 0
    for block in reversed(blocks[first:block_index]):
        if block.kind != "page_footer":
            yield block
            count += block.zone != "furniture"
            if block.kind == "table" or len(block.text) > MAX_TITLE_LENGTH or count == MAX_BLOCKS_ABOVE:
                return


def _introduction(text: str) -> str:
    """Return all of a title, or the last sentence of a paragraph."""
    return _SENTENCE_END.split(text[-MAX_TEXT_LENGTH:])[-1] if len(text) > MAX_TITLE_LENGTH else text
