"""Builds a grid of cells from table rows as HTML and office formats store them."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpus.errors import DocumentError
from corpus.model.cells import NO_PAGE, CellColumns, cell_columns
from corpus.model.document import Block, Cell
from corpus.util.arrays import Integers, find_run_starts, join_texts

if TYPE_CHECKING:
    from corpus.stages.read.markup.inline_xbrl import TaggedNumber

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
    tagged: "TaggedNumber | None" = None


def place_entries(rows: Sequence[Sequence[TableEntry]], limit: int) -> list[Cell]:
    """Return a cell for each entry with text. An entry takes the first column that no span from above covers."""
    cells: list[Cell] = []
    taken_until: list[int] = []  # for each column, the first row in which it is free
    area = 0
    for row_index, row in enumerate(rows):
        column, row_start = 0, len(cells)
        for text, row_span, column_span, is_header, tagged in row:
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
                if tagged:
                    tagged.apply(cells[-1])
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
        if left.kind == "number" and not left.unit and "%" in right.text:  # It has an inline XBRL tag.
            left.kind = "percent"
        cells.pop()


def build_table(cells: CellColumns, page: int | None, limit: int) -> Block:
    """Build a table block from the non-empty cells, which must be in row order. The cells are changed in place.

    Rows and columns that only add spacing are removed. Other gaps are filled with empty cells.
    """
    height = _remove_spacing(cells.row, cells.row_span)
    width = _remove_spacing(cells.column, cells.column_span)
    check_cell_count(height * width, limit)
    cells.page[:] = page or NO_PAGE
    if (cells.row_span * cells.column_span).sum() < height * width:
        cells = cells.with_holes_filled(cells.map_grid()[0], page)
    starts = find_run_starts(cells.row)
    offsets = np.append(starts, len(cells))
    if cells.is_header.any():  # A row is a header row either entirely or not at all.
        has_header = np.logical_or.reduceat(cells.is_header, starts)
        has_other = np.logical_or.reduceat(cells.has_text & ~cells.is_header, starts)
        cells.is_header = np.repeat(has_header & ~has_other, np.diff(offsets))
    return Block("table", "\n".join(join_texts(cells.text, offsets, "\t").to_pylist()), page, cells=cells)


def check_cell_count(count: int, limit: int) -> None:
    if count > limit:
        raise DocumentError("too_large", f"has a table of more than {limit:,} cells. Raise limits.cells.")


def _remove_spacing(starts: Integers, spans: Integers) -> int:
    """Keep the fewest rows (or columns) such that every cell covers one of them, and return their number.

    The starts and spans are changed in place, so that they count only those that are kept.
    """
    starts -= starts.min()
    ends, is_spanning = starts + spans, spans > 1
    is_kept = np.zeros(ends.max(), bool)
    is_kept[starts[~is_spanning]] = True
    if not is_kept.all():
        for end, start in sorted(set(zip(ends[is_spanning].tolist(), starts[is_spanning].tolist(), strict=True))):
            if not is_kept[start:end].any():
                is_kept[end - 1] = True
        kept_before = np.append(0, is_kept.cumsum()).astype(np.int32)
        starts[:] = kept_before[starts]
        spans[:] = kept_before[ends] - starts
    return int(np.count_nonzero(is_kept))


def mark_header(table: Block) -> Block:
    """Mark the header rows if the table has none: the rows above the first number, or else the first row."""
    cells = cell_columns(table)
    if not cells.is_header[:200].any() and cells.row[-1]:
        top = zip(cells.row[:500].tolist(), cells.column[:500].tolist(), cells.text[:500].to_pylist(), strict=True)
        texts = [(row, text) for row, column, text in top if column and text]
        numeric_rows = (row for row, text in texts if _NUMBER.fullmatch(text) and not _YEAR.fullmatch(text))
        first_numeric_row = next(numeric_rows, 1)
        header_rows = first_numeric_row if first_numeric_row <= MAX_HEADER_ROWS else 1
        while header_rows > 1 and not any(row == header_rows - 1 for row, _ in texts):
            header_rows -= 1  # This row is a subheading, not a header.
        cells.is_header[cells.row < header_rows] = True
    return table
