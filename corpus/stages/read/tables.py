"""From rows of entries, as HTML and office formats give them, to a grid of cells."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from corpus.errors import DocumentError
from corpus.model.document import Block, Cell

MAX_SPAN = 1000  # columns, as in HTML
MAX_HEADER_ROWS = 6
_FIGURE = re.compile(r"[-–−(+$€£¥ ]*\d[\d.,eE' -]*[ %)€]*")
_YEAR = re.compile(r"(?:19|20)\d\d(?:-\d\d-\d\d)?")
_OPENS = re.compile(r"\(?(?:[A-Z]{0,2}\$|[€£¥])\(?|\(")
_CLOSES = re.compile(r"\)%?|%\)?")


class Entry(NamedTuple):
    text: str
    row_span: int = 1
    column_span: int = 1
    is_header: bool = False


def placed(rows: Sequence[Sequence[Entry]], limit: int) -> list[Cell]:
    """The entries that have text. Each takes the first place of its row that no span from above has taken."""
    cells: list[Cell] = []
    taken_until: list[int] = []  # for each column, the first row where it is free
    area = 0
    for number, row in enumerate(rows):
        column, first = 0, len(cells)
        for text, down, across, is_header in row:
            while column < len(taken_until) and taken_until[column] > number:
                column += 1
            down, across = min(down, len(rows) - number), min(across, MAX_SPAN)
            taken_until += [0] * (column + across - len(taken_until))
            across = next((k for k in range(1, across) if taken_until[column + k] > number), across)
            taken_until[column : column + across] = [number + down] * across
            check_cells(area := area + across, limit)
            if text:
                cells.append(Cell(number, column, down, across, text, is_header=is_header))
                _join_signs(cells, first)
            column += across
    return cells


def _join_signs(cells: list[Cell], first: int) -> None:
    """Filings give "$", the figure and ")" a cell each."""
    if len(cells) - first < 2:
        return
    left, right = cells[-2:]
    if min(len(left.text), len(right.text)) > 5 or left.row_span != right.row_span:
        return
    opens = _OPENS.fullmatch(left.text) and (_FIGURE.fullmatch(right.text) or right.text in "—–-")
    if opens or (
        _CLOSES.fullmatch(right.text) and left.text[-1] in "0123456789)—–-" and not _YEAR.fullmatch(left.text)
    ):
        gap = " " if left.text[-1] in "$€£¥" or right.text[0] == "%" else ""
        left.text, left.column_span = left.text + gap + right.text, right.column + right.column_span - left.column
        cells.pop()


def table_of(cells: list[Cell], page: int | None, limit: int) -> Block:
    """From the cells with text, row by row. Rows and columns that only make space go; other gaps get empty cells."""
    rows = _needed((cell.row, cell.row_span) for cell in cells)
    columns = _needed((cell.column, cell.column_span) for cell in cells)
    check_cells(len(rows) * len(columns), limit)
    if (
        rows[-1] >= len(rows)
        or columns[-1] >= len(columns)
        or any(cell.row_span + cell.column_span > 2 for cell in cells)
    ):
        for cell in cells:
            cell.row, cell.row_span = _among(rows, cell.row, cell.row_span)
            cell.column, cell.column_span = _among(columns, cell.column, cell.column_span)
    if sum(cell.row_span * cell.column_span for cell in cells) < len(rows) * len(columns):
        cells = _with_gaps_filled(cells, len(rows), len(columns))
    lines = []
    for _, row in groupby(cells, attrgetter("row")):
        own = list(row)
        lines.append("\t".join([cell.text for cell in own]))
        marks = [cell.is_header for cell in own if cell.text]  # a row is of the header as a whole, or not
        is_header = bool(marks) and all(marks)
        for cell in own:
            cell.page, cell.is_header = page, is_header
    return Block("table", "\n".join(lines), page, cells=cells)


def check_cells(count: int, limit: int) -> None:
    if count > limit:
        raise DocumentError("too_large", f"has a table of over {limit:,} cells, which is limits.cells.")


def _needed(spans: Iterable[tuple[int, int]]) -> list[int]:
    """The fewest rows, or columns, such that every cell covers one."""
    kept: list[int] = []
    for last, first in sorted({(start + length - 1, start) for start, length in set(spans)}):
        if not kept or kept[-1] < first:
            kept.append(last)
    return kept


def _among(kept: Sequence[int], start: int, length: int) -> tuple[int, int]:
    first = bisect_left(kept, start)
    return first, bisect_left(kept, start + length, first) - first


def _with_gaps_filled(cells: list[Cell], height: int, width: int) -> list[Cell]:
    taken = bytearray(height * width)
    for cell in cells:
        for row in range(cell.row, cell.row + cell.row_span):
            taken[row * width + cell.column : row * width + cell.column + cell.column_span] = b"\1" * cell.column_span
    cells += [Cell(*divmod(place, width), 1, 1, "") for place, is_taken in enumerate(taken) if not is_taken]
    cells.sort(key=lambda cell: cell.row * width + cell.column)
    return cells


def mark_header(table: Block) -> Block:
    """For a table that marks none: the rows above the first figures, or else its first row."""
    cells = table.cells
    if not any(cell.is_header for cell in cells[:200]):
        figures = (
            cell.row
            for cell in cells[:500]
            if cell.column and _FIGURE.fullmatch(cell.text) and not _YEAR.fullmatch(cell.text)
        )
        first = next(figures, 1)
        rows = first if first <= MAX_HEADER_ROWS else 1
        while rows > 1 and not any(cell.text and cell.column for cell in cells[:500] if cell.row == rows - 1):
            rows -= 1  # a subheading
        for cell in cells:
            if cell.row >= rows or cells[-1].row == 0:
                break
            cell.is_header = True
    return table
