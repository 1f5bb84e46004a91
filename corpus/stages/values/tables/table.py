"""Parses one table: first the hints that apply to all of it, and then its cells.

Cells that have the same form, the same kind of row and the same column are measured once, as a group.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from corpus.model.document import Block, ValueKind
from corpus.stages.values.tables.cells import ParsedCell
from corpus.stages.values.tables.grid import TableGrid, TextCell
from corpus.stages.values.tables.headers import ColumnHeader, parse_column_headers
from corpus.stages.values.tables.hints import UnitHints
from corpus.stages.values.tables.measures import TableDefaults, infer_measure
from corpus.stages.values.tables.periods import Period
from corpus.stages.values.tables.rows import BodyRows, RowStyle
from corpus.stages.values.tables.surroundings import parse_surroundings
from corpus.stages.values.tables.text_parser import TableTextParser
from corpus.util.arrays import Integers, Mask, find_run_starts, group_by
from corpus.util.timing import StageTimer
from corpus.values.base import to_decimal_string


class _Section(NamedTuple):
    """The rows from `first_row` to the next subheader that changes the periods."""

    first_row: int
    columns: list[ColumnHeader]
    defaults: TableDefaults
    has_years: bool


class _CellValue(NamedTuple):
    kind: ValueKind
    value: str
    unit: str | None
    ambiguous: bool


class TableParser:
    def __init__(
        self,
        grid: TableGrid,
        text_parser: TableTextParser,
        blocks: Sequence[Block],
        block_index: int,
        previous: "TableParser | None",
        statements: bool,
    ) -> None:
        self._grid, self._text_parser = grid, text_parser
        self._header = [grid.row_cells(row) for row in range(grid.header_rows)]
        surroundings = parse_surroundings(blocks, block_index, text_parser)
        scale_cells = self._find_scale_cells()
        header = [
            [cell for cell in row if cell not in scale_cells or not grid.value_cells([cell])] for row in self._header
        ]
        self.columns = parse_column_headers(grid, header, text_parser)
        years = [column.period.year for column in self.columns if column.period.year]
        # If several columns share a year, as four quarters do, a date above the table cannot be the end of them all.
        self._period = (
            surroundings.period if len(set(years)) == len(years) else Period(months=surroundings.period.months)
        )
        self.hints = (
            replace(text_parser.hints(scale_cells[0].text), category=None) if scale_cells else surroundings.hints
        )
        self.last_page = int(grid.cells.page[-1])
        is_near = previous is not None and (blocks[block_index].page or 0) - previous.last_page <= 1
        has_no_header = not any(map(grid.value_cells, self._header))
        value_column_count = grid.width - grid.label_columns
        is_continuation = bool(
            previous and is_near and has_no_header and len(previous.value_columns) == value_column_count
        )
        if previous and is_continuation:  # This table is the rest of the previous one.
            self.columns[grid.label_columns :] = previous.value_columns
        if previous and (is_continuation or surroundings.follows_table) and not self.hints.scale:
            self.hints = replace(previous.hints, category=None, currency=previous.defaults.currency)
        form_counts = grid.count_body_forms()
        currencies = {parsed.unit for parsed, _ in form_counts if parsed.kind == "money"}
        currency = (
            self.hints.currency
            or surroundings.hints.currency
            or (next(iter(currencies)) if len(currencies) == 1 else None)
        )
        is_statement = statements and any(column.period.year for column in self.columns)
        if not currency and not currencies and is_statement and not self.hints.unit:
            currency = text_parser.conventions.main_currency
        decimals: Counter[int] = Counter()
        for parsed, count in form_counts:
            if parsed.kind != "percent" and not parsed.is_dash:
                decimals[parsed.decimals] += count
        self.defaults: TableDefaults = TableDefaults(
            self.hints, currency, max(decimals, key=decimals.__getitem__, default=0)
        )

    @property
    def value_columns(self) -> list[ColumnHeader]:
        return self.columns[self._grid.label_columns :]

    def _find_scale_cells(self) -> list[TextCell]:
        """Return the cells that state a scale for the whole table. They are above the labels, or alone in their row."""
        grid = self._grid
        cells = [cell for row in self._header for cell in grid.label_cells(row)]
        cells += [row[0] for row in (*self._header, grid.row_cells(grid.header_rows)) if len(row) == 1]
        return [cell for cell in cells if (hints := self._text_parser.hints(cell.text)).scale or hints.share_scale]

    def fill(self, timer: StageTimer) -> None:
        """Set the value, unit, row label and period of each value cell."""
        grid = self._grid
        rows = BodyRows(grid, self._text_parser, self.hints, timer)
        sections = self._find_sections(rows, timer)
        # The arrays below have one element for each cell that gets a value. `which` has their indices in the grid.
        is_parsed = (grid.column >= grid.label_columns) & grid.forms.is_parsed[grid.form]
        which = (is_parsed & rows.has_values[grid.row]).nonzero()[0].astype(np.int32)
        first_rows = [section.first_row for section in sections]
        section_of_row = np.repeat(np.arange(len(sections)), np.diff([*first_rows, grid.height]))
        header_ids = (section_of_row * grid.width).astype(np.int32)[grid.row[which]] + grid.column[which]
        is_reference = np.array([column.is_reference for section in sections for column in section.columns])
        if is_reference.any():
            which, header_ids = (array[~is_reference[header_ids]] for array in (which, header_ids))
        if len(which):
            self._fill_rows_and_periods(which, header_ids, rows, sections, timer)
            self._fill_values(which, header_ids, rows, sections, timer)

    def _find_sections(self, rows: BodyRows, timer: StageTimer) -> list[_Section]:
        sections = [self._make_section(0)]
        for subheader, next_row in timer.with_heartbeats(rows.find_subheaders()):
            self._apply_subheader([self._grid.value_cells(self._grid.row_cells(row)) for row in subheader])
            if self.columns is not sections[-1].columns:
                sections.append(self._make_section(next_row))
        return sections

    def _make_section(self, first_row: int) -> _Section:
        return _Section(first_row, self.columns, self.defaults, any(column.period.year for column in self.columns))

    def _apply_subheader(self, header: Sequence[Sequence[TextCell]]) -> None:
        """Apply the periods in the table's body, and any scale that comes with them, to the rows below."""
        pairs = list(zip(self.columns, parse_column_headers(self._grid, header, self._text_parser), strict=True))
        if any(new.period.year for _, new in pairs):
            self.columns = [
                replace(new, period=new.period.with_defaults(old.period._replace(year=None))) for old, new in pairs
            ]
            if hints := next((new.hints for _, new in pairs if new.hints.scale), None):
                self.defaults = self.defaults._replace(hints=replace(hints, category=None))
        elif any(any(new.period) for _, new in pairs):
            self.columns = [replace(old, period=new.period.with_defaults(old.period)) for old, new in pairs]

    def _fill_rows_and_periods(
        self, which: Integers, header_ids: Integers, rows: BodyRows, sections: Sequence[_Section], timer: StageTimer
    ) -> None:
        grid = self._grid
        row, indices = grid.row[which], grid.indices[which]
        grid.cells.assign(indices, rows.label_ids[row], row_label=[label or None for label in rows.labels])
        grid.cells.assign(indices, rows.path_ids[row], row_path=rows.paths)
        period_ids, row_periods = np.zeros_like(row), list[Period | None]([None])
        if not all(section.has_years for section in sections):  # Otherwise the period of a row does not count.
            ids_by_row, row_periods = rows.find_periods(timer)
            period_ids = ids_by_row[row]
        groups, periods = group_by(header_ids, period_ids), []
        examples = zip(header_ids[groups.firsts].tolist(), period_ids[groups.firsts].tolist(), strict=True)
        for header_id, period_id in timer.with_heartbeats(examples):
            section, column = divmod(header_id, grid.width)
            periods.append(self._find_period(sections[section], column, row_periods[period_id]))
        ends, months = (
            [period.end for period in periods],
            [period.months if period.year else None for period in periods],
        )
        grid.cells.assign(indices, groups.ids, period_end=ends, period_months=months)

    def _find_period(self, section: _Section, column: int, row_period: Period | None) -> Period:
        period = section.columns[column].period
        if period.year:
            return period.with_defaults(self._period._replace(year=None)) if not period.day else period
        if section.has_years:
            return Period()  # A column without a year, among columns with years, holds changes.
        return row_period.with_defaults(period) if row_period else period.with_defaults(self._period)

    def _fill_values(
        self, which: Integers, header_ids: Integers, rows: BodyRows, sections: Sequence[_Section], timer: StageTimer
    ) -> None:
        grid = self._grid
        form = grid.form[which]
        keys = (
            form,
            rows.style_ids[grid.row[which]],
            header_ids,
            self._find_under_percent(which, rows),
            self._find_amounts_under_shares(which, header_ids, sections),
        )
        groups, values = group_by(*keys), []
        examples = zip(*(key[groups.firsts].tolist() for key in keys), strict=True)
        for form_id, style_id, header_id, under_percent, is_amount in timer.with_heartbeats(examples):
            section, column = divmod(header_id, grid.width)
            parsed, hints = grid.forms.parsed[form_id], sections[section].columns[column].hints
            assert parsed
            hints = replace(hints, category=None) if is_amount else hints
            values.append(
                self._measure(parsed, rows.styles[style_id], hints, sections[section].defaults, under_percent)
            )
        kinds, texts, units, are_ambiguous = zip(*values, strict=True)
        indices = grid.indices[which]
        grid.cells.assign(indices, groups.ids, kind=kinds, unit=units, ambiguous=are_ambiguous)
        cell_values = grid.forms.restore_digits(texts, groups, form, grid.forms.texts.take(which))
        grid.cells.assign(indices, np.arange(len(indices), dtype=np.int32), value=cell_values)

    def _find_under_percent(self, which: Integers, rows: BodyRows) -> Mask:
        """Return which cells are under a % sign. It applies down its column, until money or a new group of rows."""
        grid, forms = self._grid, self._grid.forms
        under_percent = np.zeros(len(which), bool)
        if not forms.is_percent.any():
            return under_percent
        order = np.argsort(grid.column[which], kind="stable")
        by_column = which[order]
        form, row = grid.form[by_column], grid.row[by_column]
        decides = forms.is_money[form] | (rows.resets_percent[row] & ~forms.is_dash[form])
        starts_percent = decides & forms.is_percent[form] & rows.passes_percent_down[row]
        decides[find_run_starts(grid.column[by_column])] = True
        under_percent[order] = starts_percent[decides][decides.cumsum(dtype=np.int32) - 1]
        return under_percent

    def _find_amounts_under_shares(self, which: Integers, header_ids: Integers, sections: Sequence[_Section]) -> Mask:
        """Return which cells are in a column of shares, at or below its first money.

        One header may span both "Shares" and "Amount". The table's own columns are corrected too, for its continuation.
        """
        grid, is_amount = self._grid, np.zeros(len(which), bool)
        headers = [column for section in sections for column in section.columns]
        under_shares = np.array([column.hints.category == "shares" for column in headers])[header_ids].nonzero()[0]
        if not len(under_shares):
            return is_amount
        # A header keeps its hints from one section to the next, until a subheader with years replaces them.
        owners: dict[tuple[int, int], int] = {}
        owner_ids = np.array(
            [owners.setdefault((k % grid.width, id(header.hints)), k) for k, header in enumerate(headers)]
        )
        owner = owner_ids[header_ids[under_shares]]
        is_money = grid.forms.is_money[grid.form[which[under_shares]]]
        first_money = np.full(len(headers), len(which))
        np.minimum.at(first_money, owner[is_money], under_shares[is_money])
        is_amount[under_shares] = under_shares >= first_money[owner]
        self.columns = [
            replace(column, hints=replace(column.hints, category=None)) if first < len(which) else column
            for column, first in zip(self.columns, first_money[owner_ids[-grid.width :]], strict=True)
        ]
        return is_amount

    def _measure(
        self, parsed: ParsedCell, row: RowStyle, column: UnitHints, defaults: TableDefaults, under_percent: bool
    ) -> _CellValue:
        if isinstance(parsed.value, str):
            return _CellValue(parsed.kind, parsed.value, parsed.unit, parsed.ambiguous)
        measure = infer_measure(parsed, row.hints, column, row.parent_hints, defaults, under_percent)
        unit, unit_is_ambiguous = measure.unit, False
        if measure.kind == "money" and measure.unit:
            unit, unit_is_ambiguous = self._text_parser.conventions.resolve_currency(measure.unit)
        factor = parsed.scale if measure.factor == 1 and not parsed.is_complete else measure.factor
        value = to_decimal_string(parsed.value * Decimal(factor))
        return _CellValue(measure.kind, value, unit, parsed.ambiguous or measure.ambiguous or unit_is_ambiguous)
