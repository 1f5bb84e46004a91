"""The period that a header or a label names: "Three Months Ended June 30,", "Q2 2023", "31/12/2022"."""

import re
from typing import NamedTuple

from corpus.stages.values.tables.words import table_words
from corpus.values.amounts import is_year
from corpus.values.reading import Context
from corpus.values.scan import scan

WEEKS_A_MONTH = 4.348
_LENGTH = re.compile(r"P(\d+)([YMW])")
_SHORT = re.compile(
    r"(?i)\b(?:(?P<kind>fy|[qt][1-4]|[1-4][qt]|[hs][12]|[12][hs]|[369]m|12m)[ '’-]*(?:fy ?)?(?P<year>\d{4}|\d\d)?)\b"
)
_YEAR_RANGE = re.compile(r"\b((?:19|20)\d\d)[/–-](\d\d|\d{4})\b(?![/–-])")


class Period(NamedTuple):
    """What is known of it. The parts may be printed in different places."""

    year: str | None = None
    day: str | None = None  # -06-30, or -06
    months: int | None = None

    def filled_from(self, other: "Period") -> "Period":
        day = self.day or (other.day if other.year in (None, self.year) or not self.year else None)
        return Period(self.year or other.year, day, self.months or other.months)

    @property
    def end(self) -> str | None:
        return self.year + (self.day or "") if self.year else None


def read_period(context: Context) -> Period:
    """Nothing for a text that names two years, as the header of a change does, unless they are a span."""
    tokens, words = context.tokens, table_words(context.lexicon.language)
    readings = list(scan(context))
    dates = [reading.value for reading in readings if reading.kind == "date"]
    lengths = [(_months(reading.value), reading.first) for reading in readings if reading.kind == "duration"]
    named = [(length, start) for length, start, _ in words.periods.within(tokens)]
    months, start = min([pair for pair in lengths if pair[0]] or named, default=(None, 0))
    is_event = any(own.kind == "date" and tokens.words[own.first - 1] in words.ons for own in readings)
    if is_event and not months and tokens.text.endswith("."):  # "The factory was sold on 12 March 2023."
        return Period()
    last_date = max((reading.end for reading in readings if reading.kind == "date"), default=tokens.count)
    if start >= last_date and any(other < last_date for _, other in lengths + named):
        dates = [date[:4] for date in dates if date[0] != "-"]  # "Year ended December 31, 2019: First quarter"
    shorts = list(_SHORT.finditer(tokens.text))
    if shorts and (not months or shorts[0]["kind"].lower() != "fy"):
        months = _short_length(shorts[0]["kind"].lower())
    months = months or None
    dates = dates or [f"20{short['year']}"[-4:] for short in shorts if short["year"]]
    if (span := _YEAR_RANGE.search(tokens.text)) and str(int(span[1]) + 1).endswith(span[2]):
        dates = [str(int(span[1]) + 1)]  # 2022/23
    dates = dates or [word for word in tokens.words if is_year(word)]
    years = list(dict.fromkeys(date[:4] for date in dates if date[0] != "-"))
    days = list(dict.fromkeys(date[4:] if date[0] != "-" else date[1:] for date in dates if len(date) > 4))
    if len(years) > 1:
        return Period(None, days[0] if len(days) == 1 else None, months)
    return Period(years[0] if years else None, days[-1] if days else None, months)


def _months(duration: str) -> int | None:
    length = _LENGTH.fullmatch(duration)
    return round(int(length[1]) * {"Y": 12, "M": 1, "W": 1 / WEEKS_A_MONTH}[length[2]]) if length else None


def _short_length(kind: str) -> int:
    """Of FY, Q1, 2T, H1 or 9M."""
    if kind.endswith("m"):
        return int(kind[:-1])
    return {"fy": 12, "q": 3, "t": 3, "h": 6, "s": 6}[kind.strip("1234")]
