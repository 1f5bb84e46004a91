"""Makes a table block from the blocks of its cells, unless the table only arranges the page."""

import re

from corpus.model.cells import CellColumns, cell_columns
from corpus.model.document import Block
from corpus.model.text import normalise
from corpus.stages.read.markup.page_tables import is_page, split_page
from corpus.stages.read.markup.roles import ElementRole
from corpus.stages.read.tables import TableEntry, build_table, mark_header, place_entries

# A cell that exceeds one of these limits holds page content, so its table is only there for layout.
MAX_CELL_BLOCKS = 12
MAX_CELL_LENGTH = 2500  # characters
MAX_NESTED_LENGTH = 500  # characters; the limit for a cell that holds a table, unless the outer table has a header
BULLETS = "•·▪◦●■‣⁃\uf0a7\uf0b7"
BULLET = re.compile(rf"[{BULLETS}]\s*")
_BETWEEN_NUMBERS = re.compile(r"(?<=\d)\t+(?=\d)")

Rows = list[list[tuple[ElementRole, list[Block]]]]


def make_table_blocks(rows: Rows, may_be_layout: bool, page: int | None, limit: int) -> list[Block]:
    if may_be_layout and not any(cell.is_header or cell.spans[0] > 1 for row in rows for cell, _ in row):
        texts = [[blocks[0].text for _, blocks in row if blocks] for row in rows]
        if is_page(texts):
            parts = (rows[part.start : part.stop] for part in split_page(texts))
            return [block for part in parts for block in _make_blocks(part, may_be_layout, page, limit)]
    return _make_blocks(rows, may_be_layout, page, limit)


def _make_blocks(rows: Rows, may_be_layout: bool, page: int | None, limit: int) -> list[Block]:
    contents = [blocks for row in rows for _, blocks in row if blocks]
    if not contents or (may_be_layout and _is_layout(rows, contents)):
        return flatten_rows(rows)
    entries = [
        [TableEntry(_join_cell_text(blocks), *cell.spans, cell.is_header, cell.tagged) for cell, blocks in row]
        for row in rows
    ]
    if not (cells := place_entries(entries, limit)):
        return []
    return _unwrap_layout_table(build_table(CellColumns.from_cells(cells), page, limit), contents, may_be_layout)


def flatten_rows(rows: Rows) -> list[Block]:
    return [block for row in rows for _, blocks in row for block in blocks]


def _is_layout(rows: Rows, contents: list[list[Block]]) -> bool:
    """Return whether a cell's blocks are too many, too long or too structured for a cell of a data table."""
    nested_lengths = []
    for blocks in contents:
        kinds, length = {block.kind for block in blocks}, sum(len(block.text) for block in blocks)
        if "heading" in kinds or "title" in kinds or len(blocks) > MAX_CELL_BLOCKS or length > MAX_CELL_LENGTH:
            return True
        if "table" in kinds:
            nested_lengths.append(length)
    if not nested_lengths:
        return False
    if sum(sum(bool(blocks) for _, blocks in row) > 1 for row in rows) < 2:  # It is not a grid.
        return True
    has_header = any(cell.is_header for row in rows for cell, _ in row)
    return not has_header and (2 * len(nested_lengths) > len(contents) or max(nested_lengths) > MAX_NESTED_LENGTH)


def _join_cell_text(blocks: list[Block]) -> str:
    if len(blocks) == 1 and blocks[0].is_prose:
        return blocks[0].text
    return normalise(" ".join([_join_nested_rows(block) if block.kind == "table" else block.text for block in blocks]))


def _join_nested_rows(table: Block) -> str:
    """Write a table as one line. Punctuation keeps its numbers from being read as one number with spaces."""
    return "; ".join(_BETWEEN_NUMBERS.sub(", ", line.strip()) for line in table.text.split("\n"))


def _unwrap_layout_table(table: Block, contents: list[list[Block]], may_be_layout: bool) -> list[Block]:
    """Return the table, or its content as ordinary blocks if the table only arranges text.

    A single column is a box around paragraphs. In HTML, a bullet beside a text is a list item, and a single row is a
    line of text.
    """
    cells = cell_columns(table)
    height, width = cells.height, cells.width
    has_sidebar = height == 1 and any(blocks[0].zone == "furniture" for blocks in contents)
    if (width == 1 and (may_be_layout or height == 1)) or has_sidebar:
        return [block for blocks in contents for block in blocks]
    lines = [line.split("\t") for line in table.text.split("\n")] if may_be_layout and width <= 2 else []
    if lines and all(BULLET.fullmatch(line[0]) and line[-1] for line in lines):
        return [Block("list_item", line[-1], table.page, level=1) for line in lines]
    if may_be_layout and height == 1 and not cells.is_header[0]:
        contents[0][0].text = normalise(table.text)
        return contents[0][:1]
    return [mark_header(table)]
