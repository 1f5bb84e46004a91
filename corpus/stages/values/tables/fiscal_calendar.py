"""Works out a report's fiscal calendar, which turns "2021" or "Second quarter" into a last day and a length."""

from calendar import monthrange
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta

from corpus.stages.values.tables.periods import Period

MAX_DRIFT = timedelta(7)  # A year of 52 or 53 weeks ends this near to the same day each year.
MIN_REPORT_DATE_SHARE = 0.3  # The report's own date is printed at least this often, compared with the commonest date.
MIN_YEAR_END_SHARE = 0.7  # share of the mentions of full years that must agree on when the year ends
LAST_EARLY_MONTH = 3  # A fiscal year that ends by this month may be named after the year in which it began.
WEEKLY_YEARS = (timedelta(weeks=52), timedelta(weeks=53))
ONE_DAY = timedelta(1)
_YEARS = range(1800, 2200)  # Other dates are misreadings, and too near to the limits of `date` to compute with.


class FiscalCalendar:
    """Without evidence, it leaves every period as it is printed."""

    def __init__(self, periods: Iterable[Period], balance_days: Iterable[date], year_names: Iterable[str]) -> None:
        """Take the periods that headers and prose name, and the days of the balances in rows.

        `year_names` has the years by which the tables and the prose seem to call the current fiscal year.
        """
        dated = Counter((day, period.months) for period in periods if (day := period.last_day) and day.year in _YEARS)
        days = Counter(day for day, _ in dated.elements())
        self._known = days + Counter(day for day in balance_days if day.year in _YEARS)
        common = [day for day, count in days.items() if count >= MIN_REPORT_DATE_SHARE * max(days.values())]
        self._ends = {day for day, months in dated if months}
        self.report_end = max(self._ends.intersection(common) or common, default=None)
        interim = sum(count for (day, months), count in dated.items() if day == self.report_end and (months or 12) < 12)
        year_ends = Counter(day for day, months in dated.elements() if months == 12)
        if not year_ends and not interim and self.report_end and self._find_known(shift(self.report_end, -12)):
            year_ends = Counter(common)  # Statements that only print two days, a year apart, are annual.
        self._year_end = _find_year_end(year_ends)
        year_ends = Counter({day: count for day, count in year_ends.items() if self._is_year_end(day)})
        self.is_annual = self.report_end is not None and year_ends[self.report_end] > 2 * interim
        ends = self._ends.union(common)
        self._is_weekly = any(day - length in ends for day in ends for length in WEEKLY_YEARS)
        self._name_offset = self._find_name_offset(year_names)

    def complete(self, period: Period) -> Period:
        """Add the last day to a period that has only a year, and perhaps a month, a quarter or a length."""
        if not period.year or not self.report_end or int(period.year) not in _YEARS:
            return period
        year_end = self._find_nominal_year_end(int(period.year))
        if period.day:
            if period.is_fiscal and year_end and (day := period.last_day) and day > year_end + MAX_DRIFT:
                return period._replace(year=str(day.year - 1))
            matches = [day for day in self._known if f"{day:%Y-%m}" == period.end and day.day > 1]
            return Period.ending(matches[0], period.months) if len(matches) == 1 else period
        if period.part and period.months:
            end = shift(year_end, period.part * period.months - 12) if year_end else None
        elif period.months == 12 or (self.is_annual and not period.months):
            end = year_end
        elif period.months and not self.is_annual and not period.is_fiscal:
            end = shift(self.report_end, 12 * (int(period.year) - self.report_end.year))
        else:
            end = None
        return self._snap(end, period.months) if end and end <= self.report_end + MAX_DRIFT else period

    def in_other_year(self, period: Period) -> Period:
        """Correct a day that was printed for another year. In a calendar of weeks, it differs from year to year."""
        day = period.last_day
        return self._snap(day, period.months) if day and day.year in _YEARS and self._is_weekly else period

    def opening(self, period: Period) -> Period:
        """Return the day of the opening balance, which is the last day of the period before."""
        day = period.last_day
        if day and day.year in _YEARS and (months := period.months or self.length_ending(period)):
            return self._snap(shift(day, -months), None)
        return Period()

    def previous_year(self, period: Period) -> Period:
        day = period.last_day
        return self._snap(shift(day, -12), period.months) if day and day.year in _YEARS and self.is_annual else Period()

    def closing_day(self, day: date) -> date:
        """Return the day of a balance. On the first day of a period, it is that of the day before."""
        if day.year not in _YEARS:
            return day
        is_first = day - ONE_DAY in self._known or (day.day == 1 and not self._is_weekly)
        return day - ONE_DAY if is_first and day not in self._ends else day

    def length_ending(self, period: Period) -> int | None:
        """Return the length of a period of which only the end is printed. In an interim report it is unknown."""
        day = period.last_day
        return 12 if day and self.is_annual and self._is_year_end(day) else None

    def is_printed(self, period: Period) -> bool:
        """Return whether a header or a balance has this day, or the day before it."""
        day = period.last_day
        return bool(day and day.year in _YEARS and (day in self._known or day - ONE_DAY in self._known))

    @property
    def names_year_by_end(self) -> bool:
        """Whether the report is for the fiscal year that is named after the year of `report_end`."""
        return self.is_annual and self._name_offset == 0

    def is_future(self, period: Period) -> bool:
        if not self.report_end or not period.year:
            return False
        day = period.last_day
        return day > self.report_end + MAX_DRIFT if day else int(period.year) > self.report_end.year

    def _is_year_end(self, day: date) -> bool:
        return self._year_end is not None and _are_anniversaries(day, self._year_end)

    def _find_nominal_year_end(self, year: int) -> date | None:
        if self._year_end is None or self._name_offset is None:
            return None
        return shift(self._year_end, 12 * (year + self._name_offset - self._year_end.year))

    def _find_name_offset(self, year_names: Iterable[str]) -> int | None:
        """Return 1 if "fiscal 2022" ends in 2023, 0 if it ends in 2022, and None if the report does not show which."""
        if not self._year_end or not self.report_end or self._year_end.month > LAST_EARLY_MONTH:
            return 0
        current = self._year_end
        while current < self.report_end - MAX_DRIFT:
            current = shift(current, 12)
        votes = Counter(year_names)
        same, before = (votes[str(current.year - offset)] for offset in (0, 1))
        return 0 if same > before else 1 if before > same and self.is_annual else None

    def _find_known(self, day: date) -> date | None:
        near = [known for known in self._known if abs(known - day) <= MAX_DRIFT]
        return max(near, key=lambda known: (known in self._ends, self._known[known]), default=None)

    def _snap(self, day: date, months: int | None) -> Period:
        """Return the period that ends on the printed day near `day`. If that is unknown, give only what is certain."""
        if not self._is_weekly:
            return Period.ending(day, months)
        if known := self._find_known(day):
            return Period.ending(known, months)
        first, last = day - MAX_DRIFT, day + MAX_DRIFT
        return Period(str(day.year) if first.year == last.year else None, None, months)


def shift(day: date, months: int) -> date:
    """Move a day by some months. The last day of a month stays the last."""
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    last = monthrange(year, month + 1)[1]
    return date(year, month + 1, last if (day + ONE_DAY).day == 1 else min(day.day, last))


def _are_anniversaries(first: date, second: date) -> bool:
    years = round((first - second).days / 365.25)
    return first.year in _YEARS and abs(shift(second, 12 * years) - first) <= MAX_DRIFT


def _find_year_end(year_ends: Counter[date]) -> date | None:
    """Return the most often printed end of a fiscal year, unless the years end at different times."""
    if not year_ends:
        return None
    usual = year_ends.most_common(1)[0][0]
    agreeing = sum(count for day, count in year_ends.items() if _are_anniversaries(day, usual))
    return usual if agreeing >= MIN_YEAR_END_SHARE * year_ends.total() else None
