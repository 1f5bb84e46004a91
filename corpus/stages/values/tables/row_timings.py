"""Finds what the label of each row, and the headings above it, say about the time of its numbers."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from corpus.stages.values.tables.fiscal_calendar import FiscalCalendar
from corpus.stages.values.tables.periods import Balance, Period, PeriodText, months_between
from corpus.stages.values.tables.table import Table
from corpus.util.arrays import Integers, assign_ids
from corpus.util.timing import StageTimer
from corpus.values.amounts import is_year

MAX_LABELS = 2000  # A table with years in its header and more labels than this is a list of records, not a statement.


class Timing(NamedTuple):
    """What a row or a column says about the time of its numbers."""

    period: Period = Period()
    balance: Balance | None = None
    is_inherited: bool = False  # The year, if there is one, is that of a heading above the row.
    is_movement: bool = False  # The period was found from the balances before and after it.
    is_previous: bool = False  # The column is for the year before that of the table.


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


class RowTimings:
    def __init__(
        self, table: Table, row_times: Sequence[PeriodText], calendar: FiscalCalendar, is_schedule: bool
    ) -> None:
        self._table, self._row_times, self._calendar, self._is_schedule = table, row_times, calendar, is_schedule

    def find(self, timer: StageTimer) -> tuple[Integers, list[Timing]]:
        """Return an id for each row, and the timings that the ids stand for."""
        rows = self._table.rows
        if not any(any(time.period) or time.balance for time in self._row_times):
            return np.zeros(len(rows.label_ids), np.int32), [Timing()]
        label_timings = [self._read_label(time) for time in self._row_times]
        label_ids, has_values = rows.label_ids.tolist(), rows.has_values.tolist()
        timings, heading = [], Timing()
        for label_id, is_data in timer.with_heartbeats(zip(label_ids, has_values, strict=True)):
            timing = label_timings[label_id]
            if not is_data:
                heading = self._read_heading(label_id, heading)
                timing = Timing()
            elif not timing.period.year:
                period, balance = timing.period.with_defaults(heading.period), timing.balance or heading.balance
                timing = Timing(period, balance, is_inherited=True)
            elif heading.balance:
                heading = Timing()
            elif not timing.period.day and not heading.period.year:
                timing = Timing(timing.period.with_defaults(heading.period), timing.balance)
            timings.append(timing)
        set_movement_periods(timings, has_values)
        return assign_ids(timings)

    def _read_label(self, time: PeriodText) -> Timing:
        """Return the timing of a row with values. A date in its label may also be that of an issue or a payment."""
        period, calendar = time.period, self._calendar
        if time.balance:
            return Timing() if calendar.is_future(period) else make_timing(self._calendar, period, time.balance)
        if time.is_bare and not self._is_schedule:
            is_event = period.last_day and not period.months and self._lists_events()
            return Timing() if is_event else Timing(period)
        if period.last_day and calendar.is_printed(period) and not self._is_schedule:
            # An example is "Net assets, December 31, 2021".
            return Timing(period) if period.months else make_timing(self._calendar, period, "dated")
        return Timing()

    def _lists_events(self) -> bool:
        """Return whether the dates in the labels are those of events, such as issues of debt, and not periods."""
        parser = self._table.text_parser
        is_named = not parser.words.events.isdisjoint(parser.tokens(self._table.corner).words)
        return bool(self._calendar.report_end) and (is_named or self._table.has_years)

    def _read_heading(self, label_id: int, heading: Timing) -> Timing:
        """Return the timing of the rows below a row without values. `heading` is that of the rows above."""
        time, label = self._row_times[label_id], self._table.rows.labels[label_id]
        period = time.period
        if not label or (self._is_schedule and (self._calendar.is_future(period) or not period.year)):
            return heading
        if period.year and (time.is_bare or period.day or period.months or label[:4] == period.year):
            return make_timing(self._calendar, period, time.balance)
        if time.balance:
            return Timing(period if heading.balance == "dated" else period.with_defaults(heading.period), time.balance)
        if time.is_bare and any(period):
            return Timing(period._replace(year=None if heading.balance else heading.period.year))
        return Timing(heading.period) if heading.balance in ("opening", "closing") else heading


def make_timing(calendar: FiscalCalendar, period: Period, balance: Balance | None) -> Timing:
    if balance == "dated" and (day := period.last_day):
        period = Period.ending(calendar.closing_day(day))
    return Timing(period, balance)


def set_movement_periods(timings: list[Timing], has_values: Sequence[bool]) -> None:
    """In a roll-forward, give the rows or columns between two balances the period from one balance to the next."""
    for (start, first_day), (end, last_day) in pairwise(_find_balances(timings)):
        if months := months_between(first_day, last_day):
            movement = Timing(Period.ending(last_day, months), is_movement=True)
            for k in range(start + 1, end):
                if has_values[k] and not timings[k].balance and not timings[k].period.day:
                    timings[k] = movement


def _find_balances(timings: Sequence[Timing]) -> Iterator[tuple[int, date]]:
    return (
        (k, day)
        for k, timing in enumerate(timings)
        if timing.balance and (day := timing.period.last_day) and not timing.period.months
    )
