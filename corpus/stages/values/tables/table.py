"""One table in the reading: what holds for all of it, then row by row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from corpus.model.document import Block, Cell
from corpus.stages.values.tables.grid import Grid
from corpus.stages.values.tables.headers import Column, read_columns
from corpus.stages.values.tables.measures import Setting, measure
from corpus.stages.values.tables.notes import Note
from corpus.stages.values.tables.outline import Row, parents_of
from corpus.stages.values.tables.periods import Period
from corpus.stages.values.tables.printed import Printed
from corpus.stages.values.tables.surroundings import surroundings_of
from corpus.stages.values.tables.texts import Texts
from corpus.util.timing import StageTimer
from corpus.values.reading import exact

_NOTE_MARKS = re.compile(r"(?<=.)(?: ?(?:[(⁽]?[⁰¹²³⁴-⁹ᵃ-ᶻ]+[,)⁾]*(?<![a-z][²³])|\([\da-z]\),?|[*†‡]))+$")


class Table:
    def __init__(
        self, grid: Grid, texts: Texts, blocks: Sequence[Block], number: int, earlier: "Table | None", statements: bool
    ) -> None:
        self._grid, self._texts = grid, texts
        self._header = grid.rows[: grid.header_rows]
        self._body = grid.rows[grid.header_rows :]
        around = surroundings_of(blocks, number, texts)
        own = self._own_notes()
        header = [[cell for cell in row if cell not in own or not grid.value_cells([cell])] for row in self._header]
        self.columns = read_columns(grid, header, texts)
        years = [column.period.year for column in self.columns if column.period.year]
        # One day printed above the table is not that of four quarters.
        self._period = around.period if len(set(years)) == len(years) else Period(months=around.period.months)
        self.note = replace(texts.note(own[0].text), nature=None) if own else around.note
        self.last_page = blocks[number].cells[-1].page or 0
        is_near = earlier and (blocks[number].page or 0) - earlier.last_page <= 1
        is_headless = not any(map(grid.value_cells, self._header))
        own_columns = grid.width - grid.label_columns
        goes_on = bool(earlier and is_near and is_headless and len(earlier.value_columns) == own_columns)
        if earlier and goes_on:  # the rest of a statement
            self.columns[grid.label_columns :] = earlier.value_columns
        if earlier and (goes_on or around.follows_table) and not self.note.scale:
            self.note = replace(earlier.note, nature=None, currency=earlier.setting.currency)
        figures = [printed for row in self._body for cell in row if (printed := grid.printed[cell.text])]
        signs = Counter(printed.unit for printed in figures if printed.kind == "money")
        currency = self.note.currency or around.note.currency or (next(iter(signs)) if len(signs) == 1 else None)
        is_statement = statements and any(column.period.year for column in self.columns)
        if not currency and not signs and is_statement and not self.note.unit:
            currency = texts.conventions.main_currency
        decimals = Counter(printed.decimals for printed in figures if printed.kind != "percent" and not printed.is_dash)
        self.setting: Setting = Setting(self.note, currency, max(decimals, key=decimals.__getitem__, default=0))

    @property
    def value_columns(self) -> list[Column]:
        return self.columns[self._grid.label_columns :]

    def _own_notes(self) -> list[Cell]:
        """The cells that state a scale for the whole table: over the labels, or alone in their row."""
        grid = self._grid
        cells = [cell for row in self._header for cell in grid.label_cells(row)]
        cells += [row[0] for row in (*self._header, *self._body[:1]) if len(row) == 1]
        return [cell for cell in cells if (note := self._texts.note(cell.text)).scale or note.share_scale]

    def fill(self, timer: StageTimer) -> None:
        grid, texts = self._grid, self._texts
        rows = [self._row(cells) for cells in self._body]
        under_percent = [False] * grid.width
        between: list[Sequence[Cell]] = []  # the rows without values since the last with some
        # Statements print the sign on the first row of sums, so the rows above it count something else.
        first_sum = next((k for k, cells in enumerate(self._body) if any(map(grid.is_money, cells))), 0)
        for number, (cells, row, parents) in enumerate(zip(self._body, rows, parents_of(rows), strict=True)):
            if not number % 1000:
                timer.heartbeat()
            if not row.has_values:
                between.append(cells)
                continue
            is_first = bool(between) or number == 0
            self._take_subheader(between)
            between = []
            path = [rows[parent].label for parent in parents]
            notes = [texts.note(rows[parent].label) for parent in reversed(parents) if not rows[parent].has_values]
            note = texts.note(row.label)
            if note.nature is None and len(note.words) > 1 and note.words <= self.note.excepted:
                note = replace(note, nature="per_unit")
            elif note.nature is None and number < first_sum and not self.note.currency and not row.is_total:
                note = replace(note, nature="other")
            for cell in grid.value_cells(cells):
                printed, column = grid.printed[cell.text], self.columns[cell.column]
                if printed is None or column.is_reference:
                    continue
                cell.row_label, cell.row_path = row.label or None, path
                period = self._period_of(column, row.label, path)
                cell.period_end, cell.period_months = period.end, period.months if period.year else None
                k = cell.column
                if printed.kind == "money" or (is_first and not printed.is_dash and note.nature != "percent"):
                    under_percent[k] = printed.kind == "percent" and (number < 2 or not note.is_rate or bool(path))
                self._set_value(cell, printed, note, notes, under_percent[k])

    def _row(self, cells: Sequence[Cell]) -> Row:
        labels = self._grid.label_cells(cells)
        label = _NOTE_MARKS.sub("", " ".join(cell.text for cell in labels))
        indent = self._grid.indent_of(labels[0]) if labels else None
        values = self._grid.value_cells(cells)
        are_years = not label and not any(map(self._grid.is_amount, values))
        has_values = not are_years and any(self._grid.printed[cell.text] for cell in values)
        words = label.lower().split()
        return Row(
            label, indent, has_values, bool(words) and not self._texts.words.totals.isdisjoint((words[0], words[-1]))
        )

    def _take_subheader(self, rows: Sequence[Sequence[Cell]]) -> None:
        """Periods in the body head the rows below them, and may bring a scale of their own."""
        header = [values for row in rows if (values := self._grid.value_cells(row))]
        pairs = list(zip(self.columns, read_columns(self._grid, header, self._texts), strict=True)) if header else []
        if any(new.period.year for _, new in pairs):
            self.columns = [
                replace(new, period=new.period.filled_from(old.period._replace(year=None))) for old, new in pairs
            ]
            if note := next((new.note for _, new in pairs if new.note.scale), None):
                self.setting = self.setting._replace(note=replace(note, nature=None))
        elif any(any(new.period) for _, new in pairs):
            self.columns = [replace(old, period=new.period.filled_from(old.period)) for old, new in pairs]

    def _period_of(self, column: Column, label: str, path: Sequence[str]) -> Period:
        period = column.period
        if period.year:
            return period.filled_from(self._period._replace(year=None)) if not period.day else period
        if any(other.period.year for other in self.columns):
            return Period()  # a column of changes
        for text in (label, *reversed(path)):
            if any(map(str.isdigit, text)) and (own := self._texts.period(text)).year and (own.day or len(text) < 20):
                return own.filled_from(period)
        return period.filled_from(self._period)

    def _set_value(self, cell: Cell, printed: Printed, row: Note, parents: Sequence[Note], under_percent: bool) -> None:
        if isinstance(printed.value, str):
            cell.kind, cell.value, cell.unit, cell.ambiguous = (
                printed.kind,
                printed.value,
                printed.unit,
                printed.ambiguous,
            )
            return
        column = self.columns[cell.column].note
        if printed.kind == "money" and column.nature == "shares":  # one header over "Shares" and "Amount"
            column = replace(column, nature=None)
            self.columns[cell.column] = replace(self.columns[cell.column], note=column)
        found = measure(printed, row, column, parents, self.setting, under_percent)
        unit, doubtful = (
            self._texts.conventions.currency(found.unit)
            if found.kind == "money" and found.unit
            else (found.unit, False)
        )
        cell.kind, cell.value, cell.unit = found.kind, exact(printed.value * Decimal(found.factor)), unit
        cell.ambiguous = printed.ambiguous or found.ambiguous or doubtful
