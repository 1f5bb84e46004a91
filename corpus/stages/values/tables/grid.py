"""Divides the cells of a table into header, row labels and values."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from corpus.model.cells import CellColumns
from corpus.stages.values.tables.cells import ParsedCell
from corpus.stages.values.tables.forms import CellForms
from corpus.stages.values.tables.text_parser import TableTextParser
from corpus.util.arrays import Integers, Mask, find_run_starts, group_by
from corpus.util.timing import StageTimer

MAX_HEADER_ROWS = 6  # This limit applies to a table in which no cell is marked as a header.
COLUMN_INDENT = 10.0  # points; a label without a box is indented by this much for each column to its left.
_NOTE_NUMBER = r"^\d\d?(?:[.,] ?\d?\d?)?$"
_DAY_AND_YEAR = re.compile(r"\d\d?, \d{4}")  # This is the second line of a date such as "June 30, 2023".


class TextCell(NamedTuple):
    """A cell of a header or a subheader."""

    row: int
    column: int
    column_span: int
    text: str


class TableGrid:
    """`indices`, `row`, `column`, `form` and `is_amount` have one element for each cell with text, in row order."""

    def __init__(self, cells: CellColumns, text_parser: TableTextParser, timer: StageTimer) -> None:
        self.cells, self.width, self.height = cells, cells.width, int(cells.row.max()) + 1
        with_text = cells.has_text.nonzero()[0].astype(np.int32)
        self.indices = with_text[np.argsort(cells.row[with_text], kind="stable")]
        self.row, self.column = cells.row[self.indices], cells.column[self.indices]
        self.texts = cells.text
        if cells.is_typed.any():  # A date may be displayed as 3/4/21, so periods are read from its stored value.
            is_date = pc.and_(pc.fill_null(pc.equal(cells.get("kind"), "date"), False), cells.is_typed)
            self.texts = pc.if_else(is_date, cells.get("value"), cells.text)
        self.forms = CellForms(cells, self.indices, text_parser, timer)
        self.form = self.forms.ids
        self.is_amount: Mask = self.forms.is_amount[self.form]
        self._row_starts = self.row.searchsorted(np.arange(self.height + 2, dtype=np.int32))

    def row_cells(self, row: int) -> list[TextCell]:
        """Return the cells with text in a row. The row after the last one is empty."""
        cells = self.cells
        return [
            TextCell(row, cells.column.item(index), cells.column_span.item(index), self.texts[index].as_py())
            for index in self.indices[self._row_starts[row] : self._row_starts[row + 1]].tolist()
        ]

    def count_by_row(self, mask: Mask) -> Integers:
        return np.bincount(self.row[mask], minlength=self.height)

    @cached_property
    def header_rows(self) -> int:
        """Return the number of header rows: those that are marked as such, or else those above the first amounts."""
        marked = self.count_by_row(self.cells.is_header[self.indices]).nonzero()[0].tolist()
        # A row with several large amounts was marked as a header by mistake.
        data_rows = (row for row in marked if self._count_large_amounts(row) > 1)
        marked = marked[: next(data_rows, None)]
        if marked and marked[0] == 0 and len(marked) < self.height:
            end: int = next((k for k, row in enumerate(marked) if k != row and self.row_cells(k)), marked[-1] + 1)
            next_row = [cell for cell in self.row_cells(end) if cell.column]
            continues_dates = len(next_row) > 1 and all(_DAY_AND_YEAR.fullmatch(cell.text) for cell in next_row)
            return end + 1 if continues_dates else end
        first = int(self.row[self.is_amount.argmax()]) if self.is_amount.any() else 0
        if first > MAX_HEADER_ROWS:
            return 0
        while first > 1 and [cell.column for cell in self.row_cells(first - 1)] == [0]:
            first -= 1  # A row with only a label is a subheading, which belongs to the body.
        return first

    @property
    def body(self) -> slice:
        """The cells below the header."""
        return slice(self._row_starts[self.header_rows], None)

    @cached_property
    def label_columns(self) -> int:
        """Return the number of columns on the left that hold words, years or dates."""
        column = self.column[self.body]
        amounts = np.bincount(column[self.is_amount[self.body]], minlength=self.width)
        others = np.bincount(column, minlength=self.width) - amounts
        is_numeric = 2 * amounts > others
        if self.width > 2 and is_numeric[0] and others[1] > 2 * amounts[0] and self.holds_note_numbers(0):
            is_numeric[0] = False  # It numbers the headings of the notes.
        return next((k for k in range(self.width) if is_numeric[k]), min(self.width, 1))

    @cached_property
    def amount_columns(self) -> list[int]:
        """Return the columns right of the labels that have an amount in the body."""
        columns: list[int] = np.bincount(self.column[self.body][self.is_amount[self.body]]).nonzero()[0].tolist()
        return [column for column in columns if column >= self.label_columns]

    def holds_note_numbers(self, column: int) -> bool:
        texts = self.texts.take(self.indices[self.body][self.column[self.body] == column])
        return bool(pc.all(pc.match_substring_regex(texts, _NOTE_NUMBER)).as_py())

    def are_staggered(self, first: int, second: int) -> bool:
        """Return whether two columns mostly have their amounts in different rows."""
        rows = [self.row[self.is_amount & (self.column == column)] for column in (first, second)]
        return 2 * len(np.intersect1d(*rows)) < max(map(len, rows))

    def count_body_forms(self) -> list[tuple[ParsedCell, int]]:
        """Return each form with a value in the body, in order of appearance, with its number of cells."""
        form = self.form[self.body]
        groups = group_by(form)
        counts = zip(form[groups.firsts].tolist(), np.bincount(groups.ids).tolist(), strict=True)
        return [(parsed, count) for form_id, count in counts if (parsed := self.forms.parsed[form_id])]

    def _count_large_amounts(self, row: int) -> int:
        in_row = slice(self._row_starts[row], self._row_starts[row + 1])
        amounts = self.indices[in_row][self.is_amount[in_row]].tolist()
        return sum(len(self.cells.text[index].as_py()) > len("1,000") for index in amounts)

    def find_indents(self, labels: Integers) -> list[float]:
        """Return each label's distance in points from the leftmost label on its page.

        `labels` are indices of cells. Without boxes, each column is one step.
        """
        cells = self.cells
        indents: list[float] = (COLUMN_INDENT * cells.column[labels]).tolist()
        if cells.boxes is None:
            return indents
        firsts = self.indices[find_run_starts(self.row)]
        pairs = zip(cells.boxes[firsts], cells.page[firsts].tolist(), strict=True)
        margins = {page: left for left, page in sorted(((b[0].left, page) for b, page in pairs if b), reverse=True)}
        return [
            boxes[0].left - margins[page] if boxes else indent
            for boxes, page, indent in zip(cells.boxes[labels], cells.page[labels].tolist(), indents, strict=True)
        ]

    def label_cells(self, row: Sequence[TextCell]) -> list[TextCell]:
        return [cell for cell in row if cell.column < self.label_columns]

    def value_cells(self, row: Sequence[TextCell]) -> list[TextCell]:
        return [cell for cell in row if cell.column >= self.label_columns]
