"""Builds a grid of cells from table rows as HTML and office formats store them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from corpus.errors import DocumentError
from corpus.model.document import Block, Cell

MAX_SPAN = 1000  # columns; HTML has the same limit
MAX_HEADER_ROWS = 6
MAX_AFFIX_LENGTH = 5  # characters; a longer cell cannot be just a currency symbol or a bracket
_NUMBER = re.compile(r"[-–−(+$€£¥ ]*\d[\d.,eE' -]*[ %)€]*")
_YEAR = re.compile(r"(?:19|20)\d\d(?:-\d\d-\d\d)?")
_NUMBER_PREFIX = re.compile(r"\(?(?:[A-Z]{0,2}\$|[€£¥])\(?|\(")
_NUMBER_SUFFIX = re.compile(r"\)%?|%\)?")


class TableEntry(NamedTuple):
    """A table cell as the file stores it, before its row and column are known."""

    text: str
    row_span: int = 1
    column_span: int = 1
    is_header: bool = False


def place_entries(rows: Sequence[Sequence[TableEntry]], limit: int) -> list[Cell]:
    """Return a cell for each entry with text. An entry takes the first column that no span from above covers."""
    cells: list[Cell] = []
    taken_until: list[int] = []  # for each column, the first row in which it is free
    area = 0
    for row_index, row in enumerate(rows):
        column, row_start = 0, len(cells)
        for text, row_span, column_span, is_header in row:
            while column < len(taken_until) and taken_until[column] > row_index:
                column += 1
            row_span, column_span = min(row_span, len(rows) - row_index), min(column_span, MAX_SPAN)
            taken_until += [0] * (column + column_span - len(taken_until))
            column_span = next((k for k in range(1, column_span) if taken_until[column + k] > row_index), column_span)
            taken_until[column : column + column_span] = [row_index + row_span] * column_span
            check_cell_count(area := area + column_span, limit)
            if text:
                cells.append(Cell(row_index, column, row_span, column_span, text, is_header=is_header))
                _merge_split_number(cells, row_start)
            column += column_span
    return cells


def _merge_split_number(cells: list[Cell], row_start: int) -> None:
    """Merge the row's last two cells if they are parts of one number.

    Financial filings put "$", the digits and ")" in separate cells.
    """
    if len(cells) - row_start < 2:
        return
    left, right = cells[-2:]
    if min(len(left.text), len(right.text)) > MAX_AFFIX_LENGTH or left.row_span != right.row_span:
        return
    has_prefix = _NUMBER_PREFIX.fullmatch(left.text) and (_NUMBER.fullmatch(right.text) or right.text in "—–-")
    if has_prefix or (
        _NUMBER_SUFFIX.fullmatch(right.text) and left.text[-1] in "0123456789)—–-" and not _YEAR.fullmatch(left.text)
    ):
        gap = " " if left.text[-1] in "$€£¥" or right.text[0] == "%" else ""
        left.text, left.column_span = left.text + gap + right.text, right.column + right.column_span - left.column
        cells.pop()


def build_table(cells: list[Cell], page: int | None, limit: int) -> Block:
    """Build a table block from the non-empty cells, which must be in row order.

    Rows and columns that only add spacing are removed. Other gaps are filled with empty cells.
    """
    rows = _find_needed_indexes((cell.row, cell.row_span) for cell in cells)
    columns = _find_needed_indexes((cell.column, cell.column_span) for cell in cells)
    check_cell_count(len(rows) * len(columns), limit)
    if (
        rows[-1] >= len(rows)
        or columns[-1] >= len(columns)
        or any(cell.row_span + cell.column_span > 2 for cell in cells)
    ):
        for cell in cells:
            cell.row, cell.row_span = _reindex_span(rows, cell.row, cell.row_span)
            cell.column, cell.column_span = _reindex_span(columns, cell.column, cell.column_span)
    if sum(cell.row_span * cell.column_span for cell in cells) < len(rows) * len(columns):
        cells = _fill_gaps(cells, len(rows), len(columns))
    lines = []
    for _, row in groupby(cells, attrgetter("row")):
        row_cells = list(row)
        lines.append("\t".join([cell.text for cell in row_cells]))
        # A row is a header row either entirely or not at all.
        header_flags = [cell.is_header for cell in row_cells if cell.text]
        is_header = bool(header_flags) and all(header_flags)
        for cell in row_cells:
            cell.page, cell.is_header = page, is_header
    return Block("table", "\n".join(lines), page, cells=cells)


def check_cell_count(count: int, limit: int) -> None:
    if count > limit:
        raise DocumentError("too_large", f"has a table of more than {limit:,} cells. Raise limits.cells.")


def _find_needed_indexes(spans: Iterable[tuple[int, int]]) -> list[int]:
    """Return the smallest set of rows (or columns) such that every cell covers at least one of them."""
    kept: list[int] = []
    for last, first in sorted({(start + length - 1, start) for start, length in set(spans)}):
        if not kept or kept[-1] < first:
            kept.append(last)
    return kept


def _reindex_span(kept: Sequence[int], start: int, length: int) -> tuple[int, int]:
    """Return the start and length of a span when only the `kept` rows (or columns) are counted."""
    first = bisect_left(kept, start)
    return first, bisect_left(kept, start + length, first) - first


def _fill_gaps(cells: list[Cell], height: int, width: int) -> list[Cell]:
    taken = bytearray(height * width)
    for cell in cells:
        for row in range(cell.row, cell.row + cell.row_span):
            taken[row * width + cell.column : row * width + cell.column + cell.column_span] = b"\1" * cell.column_span
    cells += [Cell(*divmod(position, width), 1, 1, "") for position, is_taken in enumerate(taken) if not is_taken]
    cells.sort(key=lambda cell: cell.row * width + cell.column)
    return cells


def mark_header(table: Block) -> Block:
    """Mark the header rows if the table has none: the rows above the first number, or else the first row."""
    cells = table.cells
    if not any(cell.is_header for cell in cells[:200]):
        numeric_rows = (
            cell.row
            for cell in cells[:500]
            if cell.column and _NUMBER.fullmatch(cell.text) and not _YEAR.fullmatch(cell.text)
        )
        first_numeric_row = next(numeric_rows, 1)
        header_rows = first_numeric_row if first_numeric_row <= MAX_HEADER_ROWS else 1
        while header_rows > 1 and not any(
            cell.text and cell.column for cell in cells[:500] if cell.row == header_rows - 1
        ):
            header_rows -= 1  # This row is a subheading, not a header.
        for cell in cells:
            if cell.row >= header_rows or cells[-1].row == 0:
                break
            cell.is_header = True
    return table
