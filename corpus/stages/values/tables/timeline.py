"""Finds the period of each cell, from its column, its row, the text around its table and the fiscal calendar."""

from collections.abc import Sequence
from typing import NamedTuple

from corpus.stages.values.tables.fiscal_calendar import FiscalCalendar
from corpus.stages.values.tables.headers import ColumnHeader
from corpus.stages.values.tables.periods import Period, PeriodText
from corpus.stages.values.tables.row_timings import MAX_LABELS, RowTimings, Timing, make_timing, set_movement_periods
from corpus.stages.values.tables.table import Section, Table
from corpus.util.arrays import Integers, assign_ids, group_by
from corpus.util.timing import StageTimer

MAX_PERIOD_TOKENS = 5  # A longer header only mentions "the previous year", and is not for that year.
CLEAR_MAJORITY = 2  # A table is clearly about flows, or about balances, if those words are this many times as frequent.


class CellPeriods(NamedTuple):
    """The cell `table.value_indices[k]` has the period `periods[ids[k]]`."""

    ids: Integers
    periods: list[Period]
    is_undated: bool  # Nothing in the table or around it gives a year.


class Timeline:
    def __init__(self, table: Table, row_times: Sequence[PeriodText], calendar: FiscalCalendar) -> None:
        self._table, self._row_times, self._calendar = table, row_times, calendar
        self._is_schedule = self._find_schedule()
        self._around = table.surroundings.period
        if self._is_schedule:
            self._around = Period() if calendar.is_future(self._around) else self._around._replace(months=None)
        years = [column.period.year for column in table.sections[0].columns if column.period.year]
        if len(set(years)) < len(years) and not self._is_schedule and not self._repeats_headers(table.sections[0]):
            # If several columns share a year, as four quarters do, a date above the table cannot be the end of all.
            self._around = Period(months=self._around.months)
        # Columns without a header of their own may be for different years, so a title cannot date them.
        has_year_header = any(table.text_parser.time(column.label).years for column in table.headers)
        self._lacks_header = not has_year_header and not table.has_distinct_columns
        balances = {time.balance for time in row_times} | {column.balance for column in table.headers}
        self._is_roll_forward = "opening" in balances or sum(time.balance == "dated" for time in row_times) > 1
        self.has_balances = any(balances)

    def find_periods(self, timer: StageTimer) -> CellPeriods:
        table = self._table
        timing_ids, timings = RowTimings(table, self._row_times, self._calendar, self._is_schedule).find(timer)
        columns = [timing for section in table.sections for timing in self._time_columns(section)]
        width = table.grid.width
        ends = [
            {timing.period.end for timing in columns[k : k + width]} - {None} for k in range(0, len(columns), width)
        ]
        row_ids = timing_ids[table.grid.row[table.value_indices]]
        column_ids, distinct = assign_ids([(timing, len(ends[k // width])) for k, timing in enumerate(columns)])
        groups = group_by(column_ids[table.header_ids], row_ids)
        examples = zip(
            column_ids[table.header_ids[groups.firsts]].tolist(), row_ids[groups.firsts].tolist(), strict=True
        )
        periods = [
            self._combine(distinct[column][0], distinct[column][1], timings[row])
            for column, row in timer.with_heartbeats(examples)
        ]
        has_years = any(ends) or any(timing.period.year for timing in timings) or bool(self._around.year)
        return CellPeriods(groups.ids, periods, not has_years or (self._lacks_header and not any(map(any, periods))))

    def with_default(self, period: Period, timer: StageTimer) -> CellPeriods:
        """Return the periods that the table has if the text above it names `period`."""
        self._around = period.with_defaults(self._around)
        return self.find_periods(timer)

    def _find_schedule(self) -> bool:
        """Return whether the table's years say when amounts fall due."""
        table, parser = self._table, self._table.text_parser
        periods = [column.period for column in table.headers] + [
            time.period for time in self._row_times if time.is_bare
        ]
        if not any(period.year for period in periods):
            return False
        texts = [*table.rows.labels[:MAX_LABELS], *(column.label for column in table.headers)]
        if any(parser.words.thereafter.occurs_in(parser.tokens(text)) for text in texts):
            return True
        is_future = len({period.year for period in periods if self._calendar.is_future(period)}) > 1
        return is_future and not parser.words.schedules.isdisjoint(parser.tokens(table.title).words)

    def _repeats_headers(self, section: Section) -> bool:
        """Return whether each year spans the same headers, such as "Cost" and "Fair value"."""
        columns = [column for column in section.columns if column.period.year]
        labels = [column.label for column in columns]
        return len(set(labels)) == len(labels) and len({column.period._replace(year=None) for column in columns}) == 1

    def _time_columns(self, section: Section) -> list[Timing]:
        columns, parser = section.columns, self._table.text_parser
        if self._is_schedule and self._are_due_dates(columns):
            return [Timing()] * len(columns)
        timings = [make_timing(self._calendar, column.period, column.balance) for column in columns]
        if not section.has_years:
            labels = [parser.tokens(column.label) for column in columns]
            return [
                timing._replace(is_previous=label.count <= MAX_PERIOD_TOKENS and parser.words.previous.occurs_in(label))
                for timing, label in zip(timings, labels, strict=True)
            ]
        set_movement_periods(timings, [column.hints.category != "percent" for column in columns])
        # A column such as "% of total" that follows each year belongs to that year.
        dated = [k for k, column in enumerate(columns) if column.period.year]
        if len(dated) > 1 and dated[-1] + 1 < len(columns) and len({columns[k + 1].label for k in dated}) == 1:
            follower = columns[dated[0] + 1]
            if follower.label and not (follower.hints.is_rate or parser.time(follower.label).years):
                for k in dated:
                    timings[k + 1] = timings[k]
        return timings

    def _are_due_dates(self, columns: Sequence[ColumnHeader]) -> bool:
        parser = self._table.text_parser
        return any(
            self._calendar.is_future(column.period) or parser.words.thereafter.occurs_in(parser.tokens(column.label))
            for column in columns
        )

    def _combine(self, column: Timing, column_ends: int, row: Timing) -> Period:
        """Return the period of a cell. The columns of its section have `column_ends` different ends."""
        balance = row.balance or column.balance
        if (
            row.period.last_day
            and not (row.is_inherited and self._lacks_header)
            and (row.balance == "dated" or row.is_movement)
        ):
            return row.period
        if self._lacks_header and (row.is_inherited or not row.period.year):
            return Period()
        if column_ends and not column.period.year:
            return Period()  # A column without a year, among columns with years, holds changes.
        if row.balance == "dated":
            return self._find_day_in_period(row.period, self._complete(column.period, True))
        if column.balance == "dated" and column.period.year and not row.period.year:
            return column.period._replace(months=None)
        period = self._complete(_merge(row.period, column.period, column_ends), balance == "opening")
        if column.is_previous:
            period = self._calendar.previous_year(period)
        if balance == "opening":
            return self._calendar.opening(period)
        return period._replace(months=None) if balance else period

    def _complete(self, printed: Period, is_flow: bool) -> Period:
        """Add what the text around the table and the calendar say to the period of a row and a column."""
        calendar, around = self._calendar, self._around
        if calendar.is_annual and (printed.months or 12) < 12 and not around.months:
            around = Period(around.year)  # The date above the table is the end of the year, and not of each quarter.
        period = printed.with_defaults(around._replace(year=None) if printed.year else around)
        if printed.year and printed.day:
            period = printed._replace(months=printed.months or (around.months if around.day == printed.day else None))
        elif period.day and period.year != around.year and not printed.day:
            period = calendar.in_other_year(period)
        has_day = bool(period.day)
        period = calendar.complete(period)
        if not period.year:
            return Period()
        if self._is_schedule and not printed.year:
            return period._replace(months=None)
        if is_flow or self._is_roll_forward:
            return period._replace(months=period.months or calendar.length_ending(period))
        if not calendar.report_end or period.part or (printed.day and printed.months):
            return period
        flows, balances, _ = self._table.topic
        if period.months:
            is_balance = balances > CLEAR_MAJORITY * flows + 1 and not (around.day and around.months)
            return period._replace(months=None) if is_balance and period.months == 12 else period
        is_flow = flows > CLEAR_MAJORITY * balances if has_day else flows >= balances
        return period._replace(months=calendar.length_ending(period)) if is_flow else period

    def _find_day_in_period(self, day: Period, period: Period) -> Period:
        """Return the day of a row such as "Balance at 1 April", in a column that gives the year."""
        if not (end := period.last_day):
            return Period(period.year) if day.day == "-12-31" else Period()
        candidates = (Period(str(year), day.day).last_day for year in (end.year, end.year - 1))
        found = next((candidate for candidate in candidates if candidate and candidate <= end), None)
        return Period.ending(self._calendar.closing_day(found)) if found else Period()


def _merge(row: Period, column: Period, column_ends: int) -> Period:
    """Combine the periods of a row and a column. One may give the year, and the other a quarter of it."""
    if not row.year:
        return row.with_defaults(column)
    if column_ends > 1:  # Where the columns have several years, a year in a label is something else.
        return column
    if column.year and column.year != row.year:
        return row.with_defaults(Period(months=column.months, day=None if row.months else column.day))
    is_narrower = (column.months or 12) < (row.months or 12) or (column.day and not row.day)
    if is_narrower and not (row.day and not row.months):
        return column._replace(year=row.year, is_fiscal=row.is_fiscal or bool(row.day)).with_defaults(
            row._replace(day=None)
        )
    return row.with_defaults(column)
