"""Reads the tables of a document together, so that each one gets what it leaves open from the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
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
from corpus.stages.values.tables.table import Table
from corpus.stages.values.tables.text_parser import TableTextParser
from corpus.stages.values.tables.timeline import CellPeriods, Timeline, read_row_times
from corpus.util.timing import StageTimer

MIN_MONEY_TEXT_SHARE = 0.3  # A table is about money if this share of its labels has words such as "revenue" or "debt".
MIN_SCALED_SHARE = 0.3  # A report has a usual scale if this share of its tables of money states it.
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
            grid = TableGrid(cell_columns(block), text_parser.conventions, timer)
            if any(grid.forms.parsed):
                tables.append(Table(grid, text_parser, blocks, block_index, tables[-1] if tables else None, timer))
    if tables := [table for table in tables if len(table.which)]:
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
        periods, latest_years = list(self._find_prose_periods()), []
        for table in self._tables:
            around = table.surroundings.period
            stated = {column.period for column in table.headers if column.period.year}
            years = {period.year or "" for period in stated if not period.day}
            periods += [*stated, around]
            if len(years) > 1 and min(years) == str(int(max(years)) - len(years) + 1):
                latest_years.append(max(years))
        times = (time for times in self._row_times.values() for time in times if time.balance == "dated")
        return FiscalCalendar(periods, filter(None, (time.period.last_day for time in times)), latest_years)

    def _find_prose_periods(self) -> Iterator[Period]:
        """Yield the periods of phrases such as "for the year ended 31 March 2023"."""
        count, pattern = 0, self._text_parser.words.period_statement
        for block in self._blocks:
            if not block.cells and (found := pattern.search(block.text)):
                yield self._text_parser.time(found[0]).period
                if (count := count + 1) == MAX_PROSE_PERIODS:
                    return

    def _is_about_money(self, table: Table) -> bool:
        if table.hints.category or table.hints.unit:
            return False
        flows, balances, texts = table.topic
        return flows + balances >= max(MIN_MONEY_TEXT_SHARE * texts, 1)

    def _with_currency(self, table: Table) -> TableDefaults:
        defaults = table.defaults
        if defaults.currency or table.symbols or not self._statements or table.hints.unit:
            return defaults
        has_plain_amounts = table.has_years and not table.hints.category and not self._usual_scale
        if has_plain_amounts or (table.has_years and table.hints.scale) or self._is_about_money(table):
            return defaults._replace(currency=self._main_currency)
        return defaults

    def _infer_defaults(self, table: Table) -> TableDefaults:
        """Choose the scale of a table that states none: from its repeated figures, or from a declaration."""
        defaults, declaration = self._with_currency(table), self._declarations.at(table.block_index)
        if not declaration and not self._usual_scale:
            return defaults
        repeated = self._count_repeated_scales(table).most_common()
        if len({scale for (scale, _), _ in repeated}) == 1 and repeated[0][1] >= MIN_REPEATS:
            scale, currency = repeated[0][0]
            hints = replace(
                declaration.hints if declaration and declaration.hints.scale == scale else table.hints, scale=scale
            )
            return _with_scale(defaults._replace(currency=defaults.currency or currency), hints, False)
        if not (table.symbols or defaults.currency or self._is_about_money(table)):
            return _with_scale(defaults, table.hints, table.has_years and not table.hints.category)
        is_about_prices = self._text_parser.words.prices.occurs_in(self._text_parser.tokens(table.title))
        if declaration and not is_about_prices and all(scale == declaration.hints.scale for (scale, _), _ in repeated):
            return _with_scale(
                defaults._replace(currency=defaults.currency or declaration.hints.currency), declaration.hints, False
            )
        return _with_scale(defaults, replace(table.hints, scale=repeated[0][0][0] if repeated else None), True)

    def _count_repeated_scales(self, table: Table) -> Counter[tuple[int, str | None]]:
        """Count the table's figures by the scale and the currency that they have in other tables."""
        counts: Counter[tuple[int, str | None]] = Counter()
        for places in self._repeats.find(table).values():
            measured = [(self._scaled[other], position) for other, position in places if other in self._scaled]
            values = [cells.values[cells.groups.ids[position]] for cells, position in measured]
            counts.update(
                {
                    (int(value.factor), value.unit)
                    for value in values
                    if value.kind == "money" and value.factor >= 1 and not value.doubt and "." not in value.value
                }
            )
        return counts

    @cached_property
    def _usual_scale(self) -> int | None:
        scales = Counter(
            table.hints.scale or next(filter(None, (column.hints.scale for column in table.headers)), 1)
            for table in self._tables
            if table.symbols or table.has_scale
        )
        scale, count = max(
            ((scale, count) for scale, count in scales.items() if scale > 1),
            key=lambda pair: pair[1],
            default=(None, 0),
        )
        return scale if count >= MIN_SCALED_SHARE * scales.total() else None

    @cached_property
    def _main_currency(self) -> str | None:
        stated = (
            table.currency or next(filter(None, (column.hints.currency for column in table.headers)), None)
            for table in self._tables
        )
        counts = Counter(filter(None, stated))
        if counts and 2 * max(counts.values()) > counts.total():
            return counts.most_common(1)[0][0]
        return self._text_parser.conventions.main_currency

    def _infer_periods(self, table: Table, values: CellValues) -> CellPeriods:
        """Date a table that names no year: by its repeated figures, or else with the date of the report."""
        periods, report_end = self._periods[table], self._calendar.report_end
        if not report_end:
            return periods
        by_column = self._find_repeated_periods(table)
        labels = [table.headers[column].label for column in table.grid.amount_columns]
        has_one_period = len(set(labels)) == len(labels)  # Columns without distinct headers may be for different years.
        ends = {period.end for period in by_column.values()}
        if (
            has_one_period
            and len(ends) == 1
            and None not in ends
            and not any(time.balance for time in self._row_times[table])
        ):
            return self._timelines[table].with_default(
                max(by_column.values(), key=lambda period: period.months or 0), self._timer
            )
        has_money = any(value.kind == "money" for value in values.values)
        if has_one_period and has_money and self._statements and self._is_current(table):
            if ends <= {report_end.isoformat()} or any(time.balance for time in self._row_times[table]):
                period = Period(str(report_end.year)) if self._calendar.names_year_by_end else Period.ending(report_end)
                return self._timelines[table].with_default(period, self._timer)
        if any(time.balance for time in self._row_times[table]):
            return periods
        columns = [by_column.get(column, Period()) for column in range(table.grid.width)]
        return CellPeriods(table.grid.column[table.which].astype(np.int32), columns, False)

    def _find_repeated_periods(self, table: Table) -> dict[int, Period]:
        """Return the period that other tables give to each column. It is empty if they disagree."""
        candidates: defaultdict[int, list[set[Period]]] = defaultdict(list)
        for position, places in self._repeats.find(table).items():
            periods = {self._periods[other].periods[self._periods[other].ids[k]] for other, k in places}
            if periods := {Period(period.year, period.day, period.months) for period in periods if period.last_day}:
                candidates[table.grid.column.item(table.which[position])].append(periods)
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
        """Return whether nothing suggests that the table is about another time than the end of the report."""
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


def _with_scale(defaults: TableDefaults, hints: UnitHints, is_doubtful: bool) -> TableDefaults:
    hints = replace(
        hints, share_scale=defaults.hints.share_scale or hints.share_scale, category=defaults.hints.category
    )
    return defaults._replace(hints=hints, is_scale_inferred=True, is_scale_doubtful=is_doubtful)
