"""Reads what one table states: its columns, its rows, its sections, and the hints that apply to all of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corpus.model.document import Block
from corpus.stages.values.tables.grid import TableGrid, TextCell
from corpus.stages.values.tables.headers import ColumnHeader, find_detached_header, parse_column_headers, spread_headers
from corpus.stages.values.tables.hints import UnitHints
from corpus.stages.values.tables.measures import TableDefaults
from corpus.stages.values.tables.rows import BodyRows
from corpus.stages.values.tables.surroundings import parse_surroundings
from corpus.stages.values.tables.text_parser import TableTextParser
from corpus.util.arrays import Mask
from corpus.util.timing import StageTimer

MAX_SAMPLED_LABELS = 100  # The first labels are enough to show what a table is about.
TITLE_WEIGHT = 2  # The title says as much about a table as this many labels.


class Section(NamedTuple):
    """The rows from `first_row` to the next subheader that changes the periods."""

    first_row: int
    columns: list[ColumnHeader]
    hints: UnitHints

    @property
    def has_years(self) -> bool:
        return any(column.period.year for column in self.columns)


class Topic(NamedTuple):
    """How many of a table's texts have words for flows, such as revenue, and for balances, such as debt."""

    flows: int
    balances: int
    texts: int


class Table:
    """`value_indices` are the grid's cells that get a value. `header_ids` has their indices in `headers`."""

    def __init__(
        self,
        grid: TableGrid,
        text_parser: TableTextParser,
        blocks: Sequence[Block],
        block_index: int,
        previous: "Table | None",
        timer: StageTimer,
    ) -> None:
        self.grid, self.text_parser, self.block_index = grid, text_parser, block_index
        self.surroundings = parse_surroundings(blocks, block_index, text_parser)
        header = [grid.row_cells(row) for row in range(grid.header_rows)]
        self.corner = " ".join(cell.text for row in header for cell in grid.label_cells(row))
        scale_cells = self._find_scale_cells(header)
        header = [[cell for cell in row if cell not in scale_cells or not grid.value_cells([cell])] for row in header]
        self._columns = parse_column_headers(grid, header, text_parser)
        self.hints = self._find_hints(scale_cells)
        self.continued: Table | None = None  # the table of which this one is the rest
        if all(column.is_blank and not column.period.year for column in self._columns):
            self._borrow_header(previous)
        if previous and self._shares_scale_with(previous):
            self.hints = replace(previous.hints, category=None, currency=self.hints.currency or previous.currency)
        self._form_counts = grid.count_body_forms()
        self.symbols = {parsed.unit for parsed, _ in self._form_counts if parsed.kind == "money"}
        self.currency: str | None = self.hints.currency or self.surroundings.hints.currency
        if not self.currency and len(self.symbols) == 1:
            self.currency = next(iter(self.symbols))
        self.rows = BodyRows(grid, text_parser, self.hints, timer)
        self.sections = self._find_sections(timer)
        self.headers = [column for section in self.sections for column in section.columns]
        self._select_value_cells()
        self.is_amount_under_shares = self._find_amounts_under_shares()

    @property
    def has_years(self) -> bool:
        return any(section.has_years for section in self.sections)

    @cached_property
    def has_distinct_columns(self) -> bool:
        """Whether the headers tell the columns of amounts apart. If not, the columns may be for different years."""
        columns = [k for k in self.grid.amount_columns if not self.headers[k].is_reference]
        labels = {self.headers[k].label for k in columns}
        return len(labels) == len(columns) or (len(columns) == 2 and self.grid.are_staggered(*columns))

    @property
    def has_scale(self) -> bool:
        """Whether the table states a scale anywhere, or states that it has none."""
        columns = [self.headers[k].hints for k in self.grid.amount_columns if not self.headers[k].is_reference]
        rows = (hints for style in self.rows.styles for hints in (style.hints, *style.parent_hints))
        return (
            any(section.hints.scale or section.hints.is_unscaled for section in self.sections)
            or any(hints.scale for hints in (*columns, *rows))
            or 2 * sum(hints.is_unscaled for hints in columns) > len(columns)
        )

    @property
    def scale(self) -> int | None:
        """The scale of the table, or else that of its first column with one."""
        return self.hints.scale or next(filter(None, (column.hints.scale for column in self.headers)), None)

    @property
    def largest(self) -> Decimal:
        """About the largest number as it is printed. It is right to within a power of ten."""
        numbers = (parsed.value for parsed, _ in self._form_counts if not parsed.is_complete)
        return max((abs(number) for number in numbers if isinstance(number, Decimal)), default=Decimal(0))

    @property
    def counts_things(self) -> bool:
        """Whether the line above announces a count, as "The average number of employees was:" does."""
        titles, parser = self.surroundings.titles, self.text_parser
        return bool(titles) and not self.scale and parser.words.head_counts.occurs_in(parser.tokens(titles[0]))

    @property
    def defaults(self) -> TableDefaults:
        decimals: Counter[int] = Counter()
        for parsed, count in self._form_counts:
            if parsed.kind != "percent" and not parsed.is_dash:
                decimals[parsed.decimals] += count
        return TableDefaults(self.hints, self.currency, max(decimals, key=decimals.__getitem__, default=0))

    @cached_property
    def title(self) -> str:
        """The nearest texts that say what the table is about."""
        return " ".join([*self.surroundings.titles[:2], self.corner])

    @cached_property
    def topic(self) -> Topic:
        words, tokens = self.text_parser.words, self.text_parser.tokens
        labels = [label for label in self.rows.labels[:MAX_SAMPLED_LABELS] if label]
        headers = list({column.label for column in self.headers[:MAX_SAMPLED_LABELS]})
        texts = [tokens(text).words for text in (*labels, *headers, *[self.title] * TITLE_WEIGHT)]
        flows, balances = (sum(not cues.isdisjoint(text) for text in texts) for cues in (words.flows, words.balances))
        return Topic(flows, balances, len(labels))

    def _find_scale_cells(self, header: Sequence[Sequence[TextCell]]) -> list[TextCell]:
        """Return the cells that state a scale for the whole table. They are above the labels, or alone in their row."""
        grid = self.grid
        cells = [cell for row in header for cell in grid.label_cells(row)]
        cells += [row[0] for row in (*header, grid.row_cells(grid.header_rows)) if len(row) == 1]
        return [cell for cell in cells if (hints := self.text_parser.hints(cell.text)).scale or hints.share_scale]

    def _find_hints(self, scale_cells: Sequence[TextCell]) -> UnitHints:
        corner = self.text_parser.hints(self.corner)
        if scale_cells or corner.is_unscaled:
            stated = [self.text_parser.hints(cell.text) for cell in scale_cells] or [corner]
            return replace(next((hints for hints in stated if hints.scale), stated[0]), category=None)
        if corner.category in ("count", "likely_count", "shares", "percent") and not self.surroundings.hints.scale:
            return replace(self.surroundings.hints, category=corner.category)
        return self.surroundings.hints

    def _borrow_header(self, previous: "Table | None") -> None:
        """Take the columns from a header that was set apart, or from the table that this one continues."""
        grid, around = self.grid, self.surroundings
        headers = find_detached_header(around.above, self.text_parser)
        if columns := headers and spread_headers(grid, self._columns, headers):
            self._columns = columns
        elif previous and around.follows_table and not around.is_introduced:
            headers = previous._columns[previous.grid.label_columns :]
            dated = [header for header in headers if header.period.year]
            if len(headers) == grid.width - grid.label_columns:
                self._columns[grid.label_columns :], self.continued = headers, previous
            elif columns := dated and spread_headers(grid, self._columns, dated):
                self._columns, self.continued = columns, previous

    def _shares_scale_with(self, previous: "Table") -> bool:
        if self.hints.scale or self.hints.is_unscaled or not self.surroundings.follows_table:
            return False
        if any(column.hints.is_unscaled for column in self._columns):
            return False
        labels = [column.label for column in self._columns]
        return not self.surroundings.is_introduced or labels == [column.label for column in previous._columns]

    def _find_sections(self, timer: StageTimer) -> list[Section]:
        """Apply the periods in the table's body, and any scale that comes with them, to the rows below."""
        grid, sections = self.grid, [Section(0, self._columns, self.hints)]
        for subheader, next_row in timer.with_heartbeats(self.rows.find_subheaders()):
            header = [grid.value_cells(grid.row_cells(row)) for row in subheader]
            pairs = list(zip(self._columns, parse_column_headers(grid, header, self.text_parser), strict=True))
            if not any(any(new.period) for _, new in pairs):
                continue
            scale = next((replace(new.hints, category=None) for _, new in pairs if new.hints.scale), None)
            has_years = any(new.period.year for _, new in pairs)
            self._columns = [_apply_subheader(old, new, has_years) for old, new in pairs]
            sections.append(Section(next_row, self._columns, scale or sections[-1].hints))
        return sections

    def _select_value_cells(self) -> None:
        grid = self.grid
        is_parsed = (grid.column >= grid.label_columns) & grid.forms.is_parsed[grid.form]
        which = (is_parsed & self.rows.has_values[grid.row]).nonzero()[0].astype(np.int32)
        first_rows = [section.first_row for section in self.sections]
        section_of_row = np.repeat(np.arange(len(first_rows)), np.diff([*first_rows, grid.height]))
        header_ids = (section_of_row * grid.width).astype(np.int32)[grid.row[which]] + grid.column[which]
        is_kept = ~np.array([column.is_reference for column in self.headers])[header_ids]
        self.value_indices, self.header_ids = (
            (which, header_ids) if is_kept.all() else (which[is_kept], header_ids[is_kept])
        )

    def _find_amounts_under_shares(self) -> Mask:
        """Return which cells are in a column of shares, at or below its first money.

        One header may span both "Shares" and "Amount". The table's own columns are corrected too, for its continuation.
        """
        grid, which, headers = self.grid, self.value_indices, self.headers
        is_amount = np.zeros(len(which), bool)
        under_shares = np.array([column.hints.category == "shares" for column in headers])[self.header_ids].nonzero()[0]
        if not len(under_shares):
            return is_amount
        # A header keeps its hints from one section to the next, until a subheader with years replaces them.
        owners: dict[tuple[int, int], int] = {}
        owner_ids = np.array(
            [owners.setdefault((k % grid.width, id(header.hints)), k) for k, header in enumerate(headers)]
        )
        owner = owner_ids[self.header_ids[under_shares]]
        is_money = grid.forms.is_money[grid.form[which[under_shares]]]
        first_money = np.full(len(headers), len(which))
        np.minimum.at(first_money, owner[is_money], under_shares[is_money])
        is_amount[under_shares] = under_shares >= first_money[owner]
        self._columns = [
            replace(column, hints=replace(column.hints, category=None)) if first < len(which) else column
            for column, first in zip(self._columns, first_money[owner_ids[-grid.width :]], strict=True)
        ]
        return is_amount


def _apply_subheader(old: ColumnHeader, new: ColumnHeader, has_years: bool) -> ColumnHeader:
    if not has_years:
        return replace(old, period=new.period.with_defaults(old.period))
    period = new.period.with_defaults(old.period._replace(year=None))
    if old.label and not old.period.year:  # The header names the column, and the subheader only adds its period.
        return replace(
            old,
            label=f"{old.label} {new.label}".strip(),
            period=period,
            is_reference=old.is_reference or new.is_reference,
        )
    return replace(new, period=period, is_reference=new.is_reference or (old.is_reference and not new.period.year))
