"""Divides the cells of a table into header, row labels and values."""

import re
from collections.abc import Sequence
from functools import cached_property

from corpus.model.document import Cell
from corpus.stages.values.tables.cells import ParsedCell, parse_cell, parse_typed_cell
from corpus.values.amounts import is_year
from corpus.values.conventions import DocumentConventions

MAX_HEADER_ROWS = 6  # This limit applies to a table in which no cell is marked as a header.
COLUMN_INDENT = 10.0  # points; a label without a box is indented by this much for each column to its left.
_DAY_AND_YEAR = re.compile(r"\d\d?, \d{4}")  # This is the second line of a date such as "June 30, 2023".


class TableGrid:
    def __init__(self, cells: Sequence[Cell], conventions: DocumentConventions) -> None:
        self.width = max(cell.column + cell.column_span for cell in cells)
        self.rows: list[list[Cell]] = [[] for _ in range(max(cell.row for cell in cells) + 1)]
        parsed_by_text: dict[str, ParsedCell | None] = {}
        for cell in cells:
            if cell.text:
                self.rows[cell.row].append(cell)
                if cell.text not in parsed_by_text:
                    parsed_by_text[cell.text] = (
                        parse_typed_cell(cell) if cell.is_typed else parse_cell(cell.text, conventions)
                    )
        self.parsed_by_text = parsed_by_text

    @cached_property
    def header_rows(self) -> int:
        """Return the number of header rows: those that are marked as such, or else those above the first amounts."""
        marked = [row_index for row_index, row in enumerate(self.rows) if any(cell.is_header for cell in row)]
        # A row with several large amounts was marked as a header by mistake.
        data_rows = (row_index for row_index in marked if sum(map(self._is_large_amount, self.rows[row_index])) > 1)
        marked = marked[: next(data_rows, None)]
        if marked and marked[0] == 0 and len(marked) < len(self.rows):
            end = next((k for k, row_index in enumerate(marked) if k != row_index and self.rows[k]), marked[-1] + 1)
            next_row = [cell for row in self.rows[end : end + 1] for cell in row if cell.column]
            continues_dates = len(next_row) > 1 and all(_DAY_AND_YEAR.fullmatch(cell.text) for cell in next_row)
            return end + 1 if continues_dates else end
        rows = self.rows[: MAX_HEADER_ROWS + 1]
        first = next((row_index for row_index, row in enumerate(rows) if any(map(self.is_amount, row))), 0)
        while first > 1 and len(rows[first - 1]) == 1 and rows[first - 1][0].column == 0:
            first -= 1  # A row with only a label is a subheading, which belongs to the body.
        return first

    @cached_property
    def label_columns(self) -> int:
        """Return the number of columns on the left that hold words, years or dates."""
        amounts, others = [0] * self.width, [0] * self.width
        for row in self.rows[self.header_rows :]:
            for cell in row:
                if self.is_amount(cell):
                    amounts[cell.column] += 1
                else:
                    others[cell.column] += 1
        return next((k for k in range(self.width) if amounts[k] and 2 * amounts[k] > others[k]), min(self.width, 1))

    def is_amount(self, cell: Cell) -> bool:
        parsed = self.parsed_by_text[cell.text]
        return parsed is not None and not isinstance(parsed.value, str) and not is_year(cell.text)

    def _is_large_amount(self, cell: Cell) -> bool:
        return self.is_amount(cell) and len(cell.text) > len("1,000")

    def is_money(self, cell: Cell) -> bool:
        parsed = self.parsed_by_text[cell.text]
        return parsed is not None and parsed.kind == "money"

    def indent_of(self, label: Cell) -> float:
        """Return the distance in points from the leftmost label on the page. Without boxes, each column is one step."""
        return label.boxes[0].left - self._left_margins[label.page] if label.boxes else COLUMN_INDENT * label.column

    @cached_property
    def _left_margins(self) -> dict[int | None, float]:
        lefts = sorted((row[0].boxes[0].left, row[0].page) for row in self.rows if row and row[0].boxes)
        return {page: left for left, page in reversed(lefts)}

    def label_cells(self, row: Sequence[Cell]) -> list[Cell]:
        return [cell for cell in row if cell.column < self.label_columns]

    def value_cells(self, row: Sequence[Cell]) -> list[Cell]:
        return [cell for cell in row if cell.column >= self.label_columns]
