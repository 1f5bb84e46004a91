"""Finds the unit hints and the period in the text around a table: its caption, the lines above it and its headings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from corpus.model.document import Block
from corpus.stages.values.tables.hints import UnitHints
from corpus.stages.values.tables.periods import Period
from corpus.stages.values.tables.text_parser import TableTextParser

MAX_BLOCKS_ABOVE = 5
MAX_TITLE_LENGTH = 200  # characters; a longer block is prose, and only its last sentence introduces the table.


class TableSurroundings(NamedTuple):
    hints: UnitHints
    period: Period
    follows_table: bool  # Only titles separate this table from the previous one.


def parse_surroundings(blocks: Sequence[Block], block_index: int, text_parser: TableTextParser) -> TableSurroundings:
    above = list(_blocks_above(blocks, block_index))
    captions = [block.text for block in blocks[block_index + 1 : block_index + 3] if block.caption_of == block_index]
    lines = [*captions, *(_introduction(block.text) for block in above if block.kind != "table")]
    all_hints = [text_parser.hints(line) for line in [*lines, *blocks[block_index].section[::-1]]]
    hints = next((hints for hints in all_hints if hints.scale or hints.share_scale), UnitHints())
    nearest_hints = all_hints[: len(captions) + 2]
    currency = hints.currency or next((other.currency for other in nearest_hints if other.currency), None)
    category = (
        nearest_hints[0].category
        if nearest_hints and nearest_hints[0].category == "percent" and not hints.scale
        else None
    )
    titles = [*captions, *(_introduction(block.text) for block in above[:3] if block.is_prose)]
    period = next((period for line in titles if any(period := text_parser.period(line))), Period())
    follows_table = bool(above) and above[-1].kind == "table"
    return TableSurroundings(replace(hints, currency=currency, category=category), period, follows_table)


def _blocks_above(blocks: Sequence[Block], block_index: int) -> Iterator[Block]:
    """Yield the blocks above a table, nearest first. Stop after another table or a paragraph of prose."""
    candidates = (
        block
        for block in reversed(blocks[max(block_index - 2 * MAX_BLOCKS_ABOVE, 0) : block_index])
        if block.kind != "page_footer"
    )
    for _, block in zip(range(MAX_BLOCKS_ABOVE), candidates, strict=False):
        yield block
        if block.kind == "table" or len(block.text) > MAX_TITLE_LENGTH:
            return


def _introduction(text: str) -> str:
    """Return all of a title, or the last sentence of a paragraph."""
    return text.rpartition(". ")[2] if len(text) > MAX_TITLE_LENGTH else text
