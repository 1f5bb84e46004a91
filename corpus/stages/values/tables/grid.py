"""A table's cells sorted into header, row labels and figures."""

import re
from collections.abc import Sequence
from functools import cached_property

from corpus.model.document import Cell
from corpus.stages.values.tables.printed import Printed, read_cell, read_typed
from corpus.values.amounts import is_year
from corpus.values.conventions import Conventions

MAX_HEADER_ROWS = 6  # of a table that marks none
COLUMN_INDENT = 10.0  # points
_DAY_AND_YEAR = re.compile(r"\d\d?, \d{4}")  # the second line of a date


class Grid:
    def __init__(self, cells: Sequence[Cell], conventions: Conventions) -> None:
        self.width = max(cell.column + cell.column_span for cell in cells)
        self.rows: list[list[Cell]] = [[] for _ in range(max(cell.row for cell in cells) + 1)]
        read: dict[str, Printed | None] = {}
        for cell in cells:
            if cell.text:
                self.rows[cell.row].append(cell)
                if cell.text not in read:
                    read[cell.text] = read_typed(cell) if cell.is_typed else read_cell(cell.text, conventions)
        self.printed = read

    @cached_property
    def header_rows(self) -> int:
        """Those that are marked, or else those above the first row of figures."""
        marked = [number for number, row in enumerate(self.rows) if any(cell.is_header for cell in row)]
        sums = (number for number in marked if sum(map(self._is_sum, self.rows[number])) > 1)  # taken for a header
        marked = marked[: next(sums, None)]
        if marked and marked[0] == 0 and len(marked) < len(self.rows):
            end = next((k for k, number in enumerate(marked) if k != number and self.rows[k]), marked[-1] + 1)
            rest = [cell for row in self.rows[end : end + 1] for cell in row if cell.column]
            return end + (len(rest) > 1 and all(_DAY_AND_YEAR.fullmatch(cell.text) for cell in rest))
        rows = self.rows[: MAX_HEADER_ROWS + 1]
        first = next((number for number, row in enumerate(rows) if any(map(self.is_amount, row))), 0)
        while first > 1 and len(rows[first - 1]) == 1 and rows[first - 1][0].column == 0:
            first -= 1  # a subheading
        return first

    @cached_property
    def label_columns(self) -> int:
        """The columns at the left that hold words, years or dates."""
        amounts, others = [0] * self.width, [0] * self.width
        for row in self.rows[self.header_rows :]:
            for cell in row:
                (amounts if self.is_amount(cell) else others)[cell.column] += 1
        return next((k for k in range(self.width) if amounts[k] and 2 * amounts[k] > others[k]), min(self.width, 1))

    def is_amount(self, cell: Cell) -> bool:
        printed = self.printed[cell.text]
        return printed is not None and not isinstance(printed.value, str) and not is_year(cell.text)

    def _is_sum(self, cell: Cell) -> bool:
        return self.is_amount(cell) and len(cell.text) > len("1,000")

    def is_money(self, cell: Cell) -> bool:
        printed = self.printed[cell.text]
        return printed is not None and printed.kind == "money"

    def indent_of(self, label: Cell) -> float:
        """In points from the leftmost label of its page. Without boxes, an empty column counts as a step."""
        return label.boxes[0].left - self._margins[label.page] if label.boxes else COLUMN_INDENT * label.column

    @cached_property
    def _margins(self) -> dict[int | None, float]:
        lefts = sorted((row[0].boxes[0].left, row[0].page) for row in self.rows if row and row[0].boxes)
        return {page: left for left, page in reversed(lefts)}

    def label_cells(self, row: Sequence[Cell]) -> list[Cell]:
        return [cell for cell in row if cell.column < self.label_columns]

    def value_cells(self, row: Sequence[Cell]) -> list[Cell]:
        return [cell for cell in row if cell.column >= self.label_columns]
