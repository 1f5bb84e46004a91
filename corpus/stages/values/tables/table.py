"""Parses one table: first the hints that apply to all of it, and then its rows one by one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from corpus.model.document import Block, Cell
from corpus.stages.values.tables.cells import ParsedCell
from corpus.stages.values.tables.grid import TableGrid
from corpus.stages.values.tables.headers import ColumnHeader, parse_column_headers
from corpus.stages.values.tables.hints import UnitHints
from corpus.stages.values.tables.measures import TableDefaults, infer_measure
from corpus.stages.values.tables.outline import OutlineRow, find_parents
from corpus.stages.values.tables.periods import Period
from corpus.stages.values.tables.surroundings import parse_surroundings
from corpus.stages.values.tables.text_parser import TableTextParser
from corpus.util.timing import StageTimer
from corpus.values.base import to_decimal_string

ROWS_PER_HEARTBEAT = 1000
_FOOTNOTE_MARKERS = re.compile(r"(?<=.)(?: ?(?:[(⁽]?[⁰¹²³⁴-⁹ᵃ-ᶻ]+[,)⁾]*(?<![a-z][²³])|\([\da-z]\),?|[*†‡]))+$")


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
        self._header = grid.rows[: grid.header_rows]
        self._body = grid.rows[grid.header_rows :]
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
        self.last_page = blocks[block_index].cells[-1].page or 0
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
        parsed_cells = [parsed for row in self._body for cell in row if (parsed := grid.parsed_by_text[cell.text])]
        currencies = Counter(parsed.unit for parsed in parsed_cells if parsed.kind == "money")
        currency = (
            self.hints.currency
            or surroundings.hints.currency
            or (next(iter(currencies)) if len(currencies) == 1 else None)
        )
        is_statement = statements and any(column.period.year for column in self.columns)
        if not currency and not currencies and is_statement and not self.hints.unit:
            currency = text_parser.conventions.main_currency
        decimals = Counter(
            parsed.decimals for parsed in parsed_cells if parsed.kind != "percent" and not parsed.is_dash
        )
        self.defaults: TableDefaults = TableDefaults(
            self.hints, currency, max(decimals, key=decimals.__getitem__, default=0)
        )

    @property
    def value_columns(self) -> list[ColumnHeader]:
        return self.columns[self._grid.label_columns :]

    def _find_scale_cells(self) -> list[Cell]:
        """Return the cells that state a scale for the whole table. They are above the labels, or alone in their row."""
        grid = self._grid
        cells = [cell for row in self._header for cell in grid.label_cells(row)]
        cells += [row[0] for row in (*self._header, *self._body[:1]) if len(row) == 1]
        return [cell for cell in cells if (hints := self._text_parser.hints(cell.text)).scale or hints.share_scale]

    def fill(self, timer: StageTimer) -> None:
        """Set the value, unit, row label and period of each value cell."""
        grid, text_parser = self._grid, self._text_parser
        rows = [self._describe_row(cells) for cells in self._body]
        under_percent = [False] * grid.width
        rows_without_values: list[Sequence[Cell]] = []  # These are the rows since the last row that had values.
        # Statements print the currency symbol in the first row of money, so the rows above it count something else.
        first_money_row = next((k for k, cells in enumerate(self._body) if any(map(grid.is_money, cells))), 0)
        for row_index, (cells, row, parents) in enumerate(zip(self._body, rows, find_parents(rows), strict=True)):
            if row_index % ROWS_PER_HEARTBEAT == 0:
                timer.heartbeat()
            if not row.has_values:
                rows_without_values.append(cells)
                continue
            starts_group = bool(rows_without_values) or row_index == 0
            self._apply_subheader(rows_without_values)
            rows_without_values = []
            path = [rows[parent].label for parent in parents]
            parent_hints = [
                text_parser.hints(rows[parent].label) for parent in reversed(parents) if not rows[parent].has_values
            ]
            hints = text_parser.hints(row.label)
            if hints.category is None and len(hints.long_words) > 1 and hints.long_words <= self.hints.excepted_words:
                hints = replace(hints, category="per_unit")
            elif (
                hints.category is None and row_index < first_money_row and not self.hints.currency and not row.is_total
            ):
                hints = replace(hints, category="other")
            for cell in grid.value_cells(cells):
                parsed, column = grid.parsed_by_text[cell.text], self.columns[cell.column]
                if parsed is None or column.is_reference:
                    continue
                cell.row_label, cell.row_path = row.label or None, path
                period = self._find_period(column, row.label, path)
                cell.period_end, cell.period_months = period.end, period.months if period.year else None
                if parsed.kind == "money" or (starts_group and not parsed.is_dash and hints.category != "percent"):
                    under_percent[cell.column] = parsed.kind == "percent" and (
                        row_index < 2 or not hints.is_rate or bool(path)
                    )
                self._set_value(cell, parsed, hints, parent_hints, under_percent[cell.column])

    def _describe_row(self, cells: Sequence[Cell]) -> OutlineRow:
        labels = self._grid.label_cells(cells)
        label = _FOOTNOTE_MARKERS.sub("", " ".join(cell.text for cell in labels))
        indent = self._grid.indent_of(labels[0]) if labels else None
        values = self._grid.value_cells(cells)
        are_years = not label and not any(map(self._grid.is_amount, values))
        has_values = not are_years and any(self._grid.parsed_by_text[cell.text] for cell in values)
        words = label.lower().split()
        is_total = bool(words) and not self._text_parser.words.totals.isdisjoint((words[0], words[-1]))
        return OutlineRow(label, indent, has_values, is_total)

    def _apply_subheader(self, rows: Sequence[Sequence[Cell]]) -> None:
        """Apply the periods in the table's body, and any scale that comes with them, to the rows below."""
        header = [values for row in rows if (values := self._grid.value_cells(row))]
        if not header:
            return
        pairs = list(zip(self.columns, parse_column_headers(self._grid, header, self._text_parser), strict=True))
        if any(new.period.year for _, new in pairs):
            self.columns = [
                replace(new, period=new.period.with_defaults(old.period._replace(year=None))) for old, new in pairs
            ]
            if hints := next((new.hints for _, new in pairs if new.hints.scale), None):
                self.defaults = self.defaults._replace(hints=replace(hints, category=None))
        elif any(any(new.period) for _, new in pairs):
            self.columns = [replace(old, period=new.period.with_defaults(old.period)) for old, new in pairs]

    def _find_period(self, column: ColumnHeader, label: str, path: Sequence[str]) -> Period:
        period = column.period
        if period.year:
            return period.with_defaults(self._period._replace(year=None)) if not period.day else period
        if any(other.period.year for other in self.columns):
            return Period()  # A column without a year, among columns with years, holds changes.
        for text in (label, *reversed(path)):
            if (
                any(map(str.isdigit, text))
                and (row_period := self._text_parser.period(text)).year
                and (row_period.day or len(text) < 20)
            ):
                return row_period.with_defaults(period)
        return period.with_defaults(self._period)

    def _set_value(
        self, cell: Cell, parsed: ParsedCell, row: UnitHints, parents: Sequence[UnitHints], under_percent: bool
    ) -> None:
        if isinstance(parsed.value, str):
            cell.kind, cell.value, cell.unit = parsed.kind, parsed.value, parsed.unit
            cell.ambiguous = parsed.ambiguous
            return
        column = self.columns[cell.column].hints
        if parsed.kind == "money" and column.category == "shares":  # One header spans both "Shares" and "Amount".
            column = replace(column, category=None)
            self.columns[cell.column] = replace(self.columns[cell.column], hints=column)
        measure = infer_measure(parsed, row, column, parents, self.defaults, under_percent)
        unit, unit_is_ambiguous = measure.unit, False
        if measure.kind == "money" and measure.unit:
            unit, unit_is_ambiguous = self._text_parser.conventions.resolve_currency(measure.unit)
        cell.value = to_decimal_string(parsed.value * Decimal(measure.factor))
        cell.kind, cell.unit = measure.kind, unit
        cell.ambiguous = parsed.ambiguous or measure.ambiguous or unit_is_ambiguous
