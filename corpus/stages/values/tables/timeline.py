"""Finds the period of each cell, from its column, its row, the text around its table and the fiscal calendar."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from corpus.stages.values.tables.fiscal_calendar import FiscalCalendar
from corpus.stages.values.tables.headers import ColumnHeader
from corpus.stages.values.tables.periods import Balance, Period, PeriodText, months_between
from corpus.stages.values.tables.table import Section, Table
from corpus.util.arrays import Integers, group_by
from corpus.util.timing import StageTimer
from corpus.values.amounts import is_year

MAX_LABELS = 2000  # A table with years in its header and more labels than this is a list of records, not a statement.
CLEAR_MAJORITY = 2  # A table is clearly about flows, or about balances, if those words are this many times as frequent.

T = TypeVar("T")


class Timing(NamedTuple):
    """What a row or a column says about the time of its numbers."""

    period: Period = Period()
    balance: Balance | None = None


class CellPeriods(NamedTuple):
    """The cell `table.which[k]` has the period `periods[ids[k]]`."""

    ids: Integers
    periods: list[Period]
    is_undated: bool  # Nothing in the table or around it gives a year.


def read_row_times(table: Table, timer: StageTimer) -> list[PeriodText]:
    """Return what each distinct label says about time."""
    labels = table.rows.labels
    if len(labels) > MAX_LABELS and table.has_years:
        return [PeriodText()] * len(labels)
    times = list(map(table.text_parser.time, timer.with_heartbeats(labels)))
    if table.grid.label_columns > 1:  # The last column of labels may hold years.
        times = [
            table.text_parser.time(label[-4:]) if time.years and not time.period.day and is_year(label[-4:]) else time
            for label, time in zip(labels, times, strict=True)
        ]
    return times


class Timeline:
    def __init__(self, table: Table, row_times: Sequence[PeriodText], calendar: FiscalCalendar) -> None:
        self._table, self._row_times, self._calendar = table, row_times, calendar
        self._is_schedule = self._find_schedule()
        self._around = table.surroundings.period
        if self._calendar.is_future(self._around) and self._is_schedule:
            self._around = Period()
        years = [column.period.year for column in table.sections[0].columns if column.period.year]
        if len(set(years)) < len(years) and not self._is_schedule and not self._repeats_headers(table.sections[0]):
            # If several columns share a year, as four quarters do, a date above the table cannot be the end of all.
            self._around = Period(months=self._around.months)
        balances = {time.balance for time in row_times} | {column.balance for column in table.headers}
        self._is_roll_forward = "opening" in balances

    def find_periods(self, timer: StageTimer) -> CellPeriods:
        table = self._table
        timing_ids, timings = self._time_rows(timer)
        columns = [timing for section in table.sections for timing in self._time_columns(section)]
        width = table.grid.width
        ends = [
            {timing.period.end for timing in columns[k : k + width]} - {None} for k in range(0, len(columns), width)
        ]
        row_ids = timing_ids[table.grid.row[table.which]]
        column_ids, distinct = _number([(timing, len(ends[k // width])) for k, timing in enumerate(columns)])
        groups = group_by(column_ids[table.header_ids], row_ids)
        examples = zip(
            column_ids[table.header_ids[groups.firsts]].tolist(), row_ids[groups.firsts].tolist(), strict=True
        )
        periods = [self._combine(*distinct[column], timings[row]) for column, row in timer.with_heartbeats(examples)]
        has_years = any(ends) or any(timing.period.year for timing in timings) or bool(self._around.year)
        return CellPeriods(groups.ids, periods, not has_years)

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
        """Return whether each year spans the same headers, such as "Cost" and "Fair value", and these name no period."""
        columns = [column for column in section.columns if column.period.year]
        labels = [column.label for column in columns]
        return len(set(labels)) == len(labels) and len({column.period._replace(year=None) for column in columns}) == 1

    def _time_columns(self, section: Section) -> list[Timing]:
        timings = [self._make_timing(column.period, column.balance) for column in section.columns]
        if self._is_schedule and self._are_due_dates(section.columns):
            return [Timing()] * len(timings)
        _date_movements(timings, [column.hints.category != "percent" for column in section.columns])
        return timings

    def _are_due_dates(self, columns: Sequence[ColumnHeader]) -> bool:
        parser = self._table.text_parser
        return any(
            self._calendar.is_future(column.period) or parser.words.thereafter.occurs_in(parser.tokens(column.label))
            for column in columns
        )

    def _make_timing(self, period: Period, balance: Balance | None) -> Timing:
        if balance == "dated" and (day := period.last_day):
            period = Period.ending(self._calendar.closing_day(day))
        return Timing(period, balance)

    def _time_rows(self, timer: StageTimer) -> tuple[Integers, list[Timing]]:
        """Return an id for each row, and the timings that the ids stand for."""
        rows = self._table.rows
        own = [self._read_label(time) for time in self._row_times]
        if not any(any(time.period) or time.balance for time in self._row_times):
            return np.zeros(len(rows.label_ids), np.int32), [Timing()]
        label_ids, has_values = rows.label_ids.tolist(), rows.has_values.tolist()
        timings, heading = [], Timing()
        for label_id, is_data in timer.with_heartbeats(zip(label_ids, has_values, strict=True)):
            timing = own[label_id]
            if not is_data:
                heading = self._read_heading(label_id, heading)
                timing = Timing()
            elif not timing.period.year:
                timing = Timing(timing.period.with_defaults(heading.period), timing.balance or heading.balance)
            elif not timing.period.day and not heading.period.year:
                timing = Timing(timing.period.with_defaults(heading.period), timing.balance)
            timings.append(timing)
        _date_movements(timings, has_values)
        return _number(timings)

    def _read_label(self, time: PeriodText) -> Timing:
        """Return the timing of a row with values. A date in its label may also be that of an issue or a payment."""
        period = time.period
        if time.balance:
            return Timing() if self._calendar.is_future(period) else self._make_timing(period, time.balance)
        if time.is_bare:
            is_other_day = period.last_day and not period.months and not self._calendar.may_end_period(period)
            return Timing() if self._is_schedule or is_other_day else Timing(period)
        if period.last_day and self._calendar.is_printed(period):  # as in "Net assets, December 31, 2021"
            return Timing(period) if period.months else self._make_timing(period, "dated")
        return Timing()

    def _read_heading(self, label_id: int, heading: Timing) -> Timing:
        """Return the timing of the rows below a row without values. `heading` is that of the rows above."""
        time, label = self._row_times[label_id], self._table.rows.labels[label_id]
        period = time.period
        if not label:
            return heading
        if period.year and (time.is_bare or period.day or period.months or label[:4] == period.year):
            return (
                heading
                if self._calendar.is_future(period) and self._is_schedule
                else self._make_timing(period, time.balance)
            )
        if time.balance:
            return Timing(period.with_defaults(heading.period) if not heading.balance else period, time.balance)
        if time.is_bare and any(period):
            return Timing(period._replace(year=None if heading.balance else heading.period.year))
        is_opening = heading.balance in ("opening", "closing")
        return Timing(heading.period) if is_opening else heading

    def _combine(self, column: Timing, column_ends: int, row: Timing) -> Period:
        """Return the period of a cell. `column_ends` is the number of different ends that its section's columns have."""
        calendar, around, balance = self._calendar, self._around, row.balance or column.balance
        if not column.period.year and column_ends:
            return Period()  # A column without a year, among columns with years, holds changes.
        if row.period.year and (column_ends < 2 or row.balance == "dated"):
            period = (
                row.period
                if row.balance == "dated"
                else row.period.with_defaults(
                    column.period._replace(year=None, day=None) if column_ends else column.period
                )
            )
            if column_ends and not row.period.day and row.period.year == column.period.year:
                period = row.period.with_defaults(column.period)
        elif row.balance == "dated" and column_ends:
            return self._find_day_in_period(row.period, self._complete(column.period, around, True))
        else:
            period = row.period._replace(year=None).with_defaults(column.period)
        if balance == "dated" and period.last_day:
            return self._make_timing(period._replace(months=None), balance).period
        period = self._complete(period, around, balance == "opening")
        if balance == "opening":
            return calendar.opening(period)
        return period._replace(months=None) if balance else period

    def _complete(self, period: Period, around: Period, is_flow: bool) -> Period:
        """Add what the text around the table and the calendar say to the period of a row and a column."""
        calendar, printed = self._calendar, period
        if not period.year:
            period = period.with_defaults(around)
        elif not period.day:
            period = period.with_defaults(around._replace(year=None))
        if period.day and period.year != around.year and not printed.day:
            period = calendar.in_other_year(period)
        has_day, topic = bool(period.day), self._table.topic
        period = calendar.complete(period)
        if not period.year:
            return Period()
        if is_flow or self._is_roll_forward:
            return period._replace(months=period.months or calendar.length_ending(period))
        if period.months:
            is_balance = topic.balances > CLEAR_MAJORITY * (topic.flows + 1) and not (printed.day and printed.months)
            return period._replace(months=None) if is_balance and calendar.report_end and not period.part else period
        is_flow = topic.flows > CLEAR_MAJORITY * topic.balances if has_day else topic.flows >= topic.balances
        return period._replace(months=calendar.length_ending(period)) if is_flow and not self._is_schedule else period

    def _find_day_in_period(self, day: Period, period: Period) -> Period:
        """Return the day of a row such as "Balance at 1 April", in a column that gives the year."""
        if not (end := period.last_day):
            return Period(period.year) if day.day == "-12-31" else Period()
        candidates = (Period(str(year), day.day).last_day for year in (end.year, end.year - 1))
        found = next((candidate for candidate in candidates if candidate and candidate <= end), None)
        return Period.ending(self._calendar.closing_day(found)) if found else Period()


def _date_movements(timings: list[Timing], has_values: Sequence[bool]) -> None:
    """In a roll-forward, give the rows or columns between two balances the period from one balance to the next."""
    for (start, first_day), (end, last_day) in pairwise(_find_balances(timings)):
        if months := months_between(first_day, last_day):
            movement = Timing(Period.ending(last_day, months))
            for k in range(start + 1, end):
                if has_values[k] and not timings[k].balance and not timings[k].period.day:
                    timings[k] = movement


def _find_balances(timings: Sequence[Timing]) -> Iterator[tuple[int, date]]:
    return (
        (k, day)
        for k, timing in enumerate(timings)
        if timing.balance and (day := timing.period.last_day) and not timing.period.months
    )


def _number(items: Sequence[T]) -> tuple[Integers, list[T]]:
    """Return an id for each item, and the distinct items that the ids stand for."""
    ids: dict[T, int] = {}
    return np.array([ids.setdefault(item, len(ids)) for item in items], np.int32), list(ids)
