"""Reads the tables of a document together, so that each one gets what it leaves open from the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

import numpy as np

from corpus.model.cells import cell_columns
from corpus.model.document import Block
from corpus.stages.values.tables.declarations import Declarations
from corpus.stages.values.tables.filling import CellValues, fill_cells, measure_cells
from corpus.stages.values.tables.fiscal_calendar import FiscalCalendar
from corpus.stages.values.tables.grid import TableGrid
from corpus.stages.values.tables.hints import UnitHints
from corpus.stages.values.tables.measures import TableDefaults
from corpus.stages.values.tables.periods import Period
from corpus.stages.values.tables.repeats import Repeats
from corpus.stages.values.tables.row_timings import read_row_times
from corpus.stages.values.tables.table import Table
from corpus.stages.values.tables.text_parser import TableTextParser
from corpus.stages.values.tables.timeline import CellPeriods, Timeline
from corpus.util.timing import StageTimer

MIN_MONEY_TEXT_SHARE = 0.3  # A table is about money if this share of its labels has words such as "revenue" or "debt".
MIN_SCALED_SHARE = 0.3  # A report has a usual scale if this share of its tables of money states it.
MIN_UNSCALED_RATIO = 5  # Numbers this much larger than any in the scaled tables are written in full.
MIN_UNSCALED = Decimal(100_000)  # They must also be this large, because the scaled tables may be few.
LARGE_TABLE_RANK = 0.9  # The tables with still larger numbers are left out, because they may count shares.
MIN_SYMBOL_SHARE = 0.7  # If this share of the scaled tables prints a currency symbol, one without it may not be money.
MIN_REPEATS = 2  # This many repeated figures settle a scale or a period.
MAX_PROSE_PERIODS = 30  # This many mentions in the prose are enough to show the fiscal year.


def parse_tables(
    blocks: Sequence[Block],
    text_parser: TableTextParser,
    declarations: Declarations,
    statements: bool,
    timer: StageTimer,
) -> None:
    """Set the value, unit, labels and period of the cells in every table.

    If `statements` is true, a table of money that names no currency or no period gets that of the document.
    """
    tables: list[Table] = []
    for block_index, block in enumerate(blocks):
        if block.cells:
            grid = TableGrid(cell_columns(block), text_parser, timer)
            if any(grid.forms.parsed):
                tables.append(Table(grid, text_parser, blocks, block_index, tables[-1] if tables else None, timer))
    if tables := [table for table in tables if len(table.value_indices)]:
        _Report(tables, blocks, declarations, statements, timer).fill()


class _Report:
    def __init__(
        self,
        tables: Sequence[Table],
        blocks: Sequence[Block],
        declarations: Declarations,
        statements: bool,
        timer: StageTimer,
    ) -> None:
        self._tables, self._blocks, self._declarations = tables, blocks, declarations
        self._statements, self._timer, self._text_parser = statements, timer, tables[0].text_parser
        self._repeats = Repeats(tables)
        self._money_tables: set[Table] = set()  # These were given the main currency.
        self._row_times = {table: read_row_times(table, timer) for table in tables}
        self._calendar = self._make_calendar()
        self._timelines = {table: Timeline(table, self._row_times[table], self._calendar) for table in tables}
        self._periods = {table: timeline.find_periods(timer) for table, timeline in self._timelines.items()}
        self._scaled: dict[Table, CellValues] = {
            table: measure_cells(table, self._with_currency(table), timer) for table in tables if table.has_scale
        }

    def fill(self) -> None:
        for table in self._tables:
            values = self._scaled.get(table) or measure_cells(table, self._infer_defaults(table), self._timer)
            periods = self._periods[table]
            fill_cells(table, values, self._infer_periods(table, values) if periods.is_undated else periods)

    def _make_calendar(self) -> FiscalCalendar:
        periods = list(self._find_prose_periods())
        for table in self._tables:
            periods += [*{column.period for column in table.headers}, table.surroundings.period]
        times = (time for times in self._row_times.values() for time in times if time.balance == "dated")
        return FiscalCalendar(periods, filter(None, (time.period.last_day for time in times)), self._find_year_names())

    def _find_year_names(self) -> Iterator[str]:
        """Yield the latest year of each header with several years, and the fiscal year that the text mentions most."""
        for table in self._tables:
            years = {column.period.year for column in table.headers if column.period.year and not column.period.day}
            if len(years) > 1:
                yield max(years)
        pattern = self._text_parser.words.fiscal_year
        mentions = Counter(year for block in self._blocks for year in pattern.findall(block.text))
        yield from (year for year, _ in mentions.most_common(1))

    def _find_prose_periods(self) -> Iterator[Period]:
        """Yield the periods of phrases such as "for the year ended 31 March 2023"."""
        count, pattern = 0, self._text_parser.words.period_end
        for block in self._blocks:
            if not block.cells and (found := pattern.search(block.text)):
                length = block.text[: found.start()].rsplit(" ", 2)[-2:]
                yield self._text_parser.time(" ".join(length) + found[0]).period
                if (count := count + 1) == MAX_PROSE_PERIODS:
                    return

    def _is_about_money(self, table: Table) -> bool:
        if table.hints.category or table.hints.unit or table.counts_things:
            return False
        flows, balances, texts = table.topic
        return flows + balances >= max(MIN_MONEY_TEXT_SHARE * texts, 1)

    def _with_currency(self, table: Table) -> TableDefaults:
        defaults = table.defaults
        if defaults.currency or table.symbols or not self._statements or table.hints.unit or table.counts_things:
            return defaults
        has_plain_amounts = table.has_years and not table.hints.category and not self._usual_scale
        if (
            has_plain_amounts
            or table.continued in self._money_tables
            or (table.has_years and table.hints.scale and not self._prints_symbols)
            or self._is_about_money(table)
        ):
            self._money_tables.add(table)
            return defaults._replace(currency=self._main_currency)
        return defaults

    def _infer_defaults(self, table: Table) -> TableDefaults:
        """Choose the scale of a table that states none: from its repeated figures, or from a declaration."""
        defaults, declaration = self._with_currency(table), self._declarations.at(table.block_index)
        if not declaration and not self._usual_scale:
            return defaults
        declared = declaration.hints if declaration else table.hints
        repeated = self._count_repeated_scales(table).most_common()
        scales = {scale for (scale, _), _ in repeated}
        if len(scales) == 1 and repeated[0][1] >= MIN_REPEATS:
            scale, currency = repeated[0][0]
            hints = declared if declared.scale == scale else replace(table.hints, scale=scale)
            return _with_scale(defaults, hints, currency)
        if self._largest_scaled and table.largest >= max(MIN_UNSCALED_RATIO * self._largest_scaled, MIN_UNSCALED):
            return defaults
        if not (table.symbols or defaults.currency or self._is_about_money(table)):
            return _with_scale(defaults, table.hints, is_doubtful=table.has_years and not table.hints.category)
        is_about_prices = self._text_parser.words.prices.occurs_in(self._text_parser.tokens(table.title))
        if declaration and not is_about_prices and scales <= {declared.scale}:
            return _with_scale(defaults, declared, declared.currency)
        likely_scale = repeated[0][0][0] if repeated else None
        return _with_scale(defaults, replace(table.hints, scale=likely_scale), is_doubtful=True)

    @cached_property
    def _largest_scaled(self) -> Decimal:
        """About the largest number that is printed in a table with the usual scale."""
        tables = [table for table in self._tables if self._usual_scale and table.scale == self._usual_scale]
        largest = sorted(table.largest for table in tables)
        return largest[int(LARGE_TABLE_RANK * len(largest))] if largest else Decimal(0)

    def _count_repeated_scales(self, table: Table) -> Counter[tuple[int, str | None]]:
        """Count the table's figures by the scale and the currency that they have in other tables."""
        counts: Counter[tuple[int, str | None]] = Counter()
        for places in self._repeats.find(table).values():
            measured = [(self._scaled[other], position) for other, position in places if other in self._scaled]
            values = (cells.values[cells.groups.ids[position]] for cells, position in measured)
            # An amount with cents is a price, which has no scale in any table.
            amounts = (value for value in values if value.kind == "money" and "." not in value.value)
            counts.update(
                {(int(value.factor), value.unit) for value in amounts if value.factor >= 1 and not value.doubt}
            )
        return counts

    @cached_property
    def _prints_symbols(self) -> bool:
        have_symbols = [bool(table.symbols) for table in self._tables if table.scale]
        return sum(have_symbols) >= MIN_SYMBOL_SHARE * len(have_symbols)

    @cached_property
    def _usual_scale(self) -> int | None:
        scales = [table.scale for table in self._tables if table.symbols or table.has_scale]
        usual = Counter(filter(None, scales)).most_common(1)
        return usual[0][0] if usual and usual[0][1] >= MIN_SCALED_SHARE * len(scales) else None

    @cached_property
    def _main_currency(self) -> str | None:
        counts: Counter[str | None] = Counter()
        for table in self._tables:
            counts.update({table.currency, *(column.hints.currency for column in table.headers)} - {None})
        if counts and 2 * max(counts.values()) > counts.total():
            return counts.most_common(1)[0][0]
        return self._text_parser.conventions.main_currency

    def _infer_periods(self, table: Table, values: CellValues) -> CellPeriods:
        """Date a table that names no year: by its repeated figures, or else with the date of the report."""
        periods, timeline, report_end = self._periods[table], self._timelines[table], self._calendar.report_end
        if not report_end:
            return periods
        by_column = self._find_repeated_periods(table)
        ends = {period.end for period in by_column.values()}
        if table.has_distinct_columns:
            if len(ends) == 1 and None not in ends and not timeline.has_balances:
                longest = max(by_column.values(), key=lambda period: period.months or 0)
                return timeline.with_default(longest, self._timer)
            agrees = ends <= {report_end.isoformat()} or timeline.has_balances
            has_money = any(value.kind == "money" for value in values.values)
            if agrees and has_money and self._statements and self._is_current(table):
                current = (
                    Period(str(report_end.year)) if self._calendar.names_year_by_end else Period.ending(report_end)
                )
                return timeline.with_default(current, self._timer)
        if timeline.has_balances:
            return periods
        columns = [by_column.get(column, Period()) for column in range(table.grid.width)]
        return CellPeriods(table.grid.column[table.value_indices].astype(np.int32), columns, False)

    def _find_repeated_periods(self, table: Table) -> dict[int, Period]:
        """Return the period that other tables give to each column. It is empty if they disagree."""
        candidates: defaultdict[int, list[set[Period]]] = defaultdict(list)
        for position, places in self._repeats.find(table).items():
            periods = {self._periods[other].periods[self._periods[other].ids[k]] for other, k in places}
            if periods := {Period(period.year, period.day, period.months) for period in periods if period.last_day}:
                candidates[table.grid.column.item(table.value_indices[position])].append(periods)
        result = {}
        for column, sets in candidates.items():
            ends = set.intersection(*({period.end for period in periods} for periods in sets))
            if len(sets) >= MIN_REPEATS and len(ends) < 2:
                common = set.intersection(*sets) or {
                    period._replace(months=None) for period in sets[0] if period.end in ends
                }
                result[column] = (
                    next(iter(common))._replace(months=None) if len(common) > 1 else next(iter(common), Period())
                )
        return result

    def _is_current(self, table: Table) -> bool:
        """Return whether nothing suggests that the table is about another time than that of the report."""
        parser, report_end = self._text_parser, self._calendar.report_end
        texts = [*table.surroundings.titles, *(column.label for column in table.headers), table.corner]
        years = {
            year for text in texts for year in parser.time(text).years if not self._calendar.is_future(Period(year))
        }
        twins = self._undated_shapes[_shape(table)]
        return bool(report_end and years <= {str(report_end.year)}) and twins == 1 and not table.continued

    @cached_property
    def _undated_shapes(self) -> Counter[tuple[str, ...]]:
        """Count the tables without years by their headers. Two of one shape are often for two years."""
        return Counter(_shape(table) for table in self._tables if self._periods[table].is_undated)


def _shape(table: Table) -> tuple[str, ...]:
    return (*(column.label for column in table.sections[0].columns), *table.rows.labels[:2])


def _with_scale(
    defaults: TableDefaults, hints: UnitHints, currency: str | None = None, is_doubtful: bool = False
) -> TableDefaults:
    """Return the defaults with a scale that was found outside the table. The table's own currency is kept."""
    stated = defaults.hints
    hints = replace(hints, share_scale=stated.share_scale or hints.share_scale, category=stated.category)
    return defaults._replace(
        hints=hints, currency=defaults.currency or currency, is_scale_inferred=True, is_scale_doubtful=is_doubtful
    )
