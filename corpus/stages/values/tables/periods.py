"""Parses the period that a header or a label names: "Three Months Ended June 30,", "Q2 2023", "31/12/2022"."""

import re
from typing import NamedTuple

from corpus.stages.values.tables.words import load_table_words
from corpus.values.amounts import is_year
from corpus.values.base import ParseContext
from corpus.values.scan import scan
from corpus.words import multilingual

WEEKS_PER_MONTH = 4.348
_ISO_DURATION = re.compile(r"P(\d+)([YMW])")
_FISCAL_YEARS = multilingual("values", "fiscal_year_abbreviations")
_QUARTERS = multilingual("values", "quarter_abbreviations")
_HALVES = multilingual("values", "half_year_abbreviations")
_MONTHS_BY_ABBREVIATION = dict.fromkeys(_FISCAL_YEARS, 12) | dict.fromkeys(_QUARTERS, 3) | dict.fromkeys(_HALVES, 6)
_FISCAL_YEAR, _QUARTER, _HALF = (
    f"(?:{'|'.join(map(re.escape, names))})" for names in (_FISCAL_YEARS, _QUARTERS, _HALVES)
)
_ABBREVIATED_PERIOD = re.compile(
    rf"(?i)\b(?P<kind>{_FISCAL_YEAR}|{_QUARTER}[1-4]|[1-4]{_QUARTER}|{_HALF}[12]|[12]{_HALF}|[369]m|12m)"
    rf"[ '’-]*(?:{_FISCAL_YEAR} ?)?(?P<year>\d{{4}}|\d\d)?\b"
)
_YEAR_RANGE = re.compile(r"\b((?:19|20)\d\d)[/–-](\d\d|\d{4})\b(?![/–-])")


class Period(NamedTuple):
    """The known parts of a period. A table may print them in different places."""

    year: str | None = None
    day: str | None = None  # This is the rest of the ISO date after the year, such as "-06-30" or "-06".
    months: int | None = None

    def with_defaults(self, other: "Period") -> "Period":
        """Return this period with its missing parts taken from `other`."""
        day = self.day or (other.day if other.year in (None, self.year) or not self.year else None)
        return Period(self.year or other.year, day, self.months or other.months)

    @property
    def end(self) -> str | None:
        return self.year + (self.day or "") if self.year else None


def parse_period(context: ParseContext) -> Period:
    """Return the period that a text names.

    If the text names two years, as the header of a column of changes does, the period has no year. A span such as
    2022/23 is an exception.
    """
    tokens, words = context.tokens, load_table_words(context.lexicon.language)
    parsed_values = list(scan(context))
    dates = [parsed.value for parsed in parsed_values if parsed.kind == "date"]
    lengths = [
        (_duration_to_months(parsed.value), parsed.start) for parsed in parsed_values if parsed.kind == "duration"
    ]
    named_lengths = [(length, start) for length, start, _ in words.periods.find_all(tokens)]
    months, start = min([pair for pair in lengths if pair[0]] or named_lengths, default=(None, 0))
    is_event = any(
        parsed.kind == "date" and tokens.words[parsed.start - 1] in words.on_words for parsed in parsed_values
    )
    if is_event and not months and tokens.text.endswith("."):  # as in "The factory was sold on 12 March 2023."
        return Period()
    last_date_end = max((parsed.end for parsed in parsed_values if parsed.kind == "date"), default=tokens.count)
    if start >= last_date_end and any(other < last_date_end for _, other in lengths + named_lengths):
        # In "Year ended December 31, 2019: First quarter", the quarter does not end on that day.
        dates = [date[:4] for date in dates if date[0] != "-"]
    abbreviations = list(_ABBREVIATED_PERIOD.finditer(tokens.text))
    if abbreviations and (not months or abbreviations[0]["kind"].lower() not in _FISCAL_YEARS):
        months = _abbreviation_to_months(abbreviations[0]["kind"].lower())
    months = months or None
    dates = dates or [f"20{abbreviation['year']}"[-4:] for abbreviation in abbreviations if abbreviation["year"]]
    if (span := _YEAR_RANGE.search(tokens.text)) and str(int(span[1]) + 1).endswith(span[2]):
        dates = [str(int(span[1]) + 1)]  # The period 2022/23 ends in 2023.
    dates = dates or [word for word in tokens.words if is_year(word)]
    years = list(dict.fromkeys(date[:4] for date in dates if date[0] != "-"))
    days = list(dict.fromkeys(date[4:] if date[0] != "-" else date[1:] for date in dates if len(date) > 4))
    if len(years) > 1:
        return Period(None, days[0] if len(days) == 1 else None, months)
    return Period(years[0] if years else None, days[-1] if days else None, months)


def _duration_to_months(duration: str) -> int | None:
    length = _ISO_DURATION.fullmatch(duration)
    return round(int(length[1]) * {"Y": 12, "M": 1, "W": 1 / WEEKS_PER_MONTH}[length[2]]) if length else None


def _abbreviation_to_months(kind: str) -> int:
    """Return the length in months of a period such as FY, Q1, 2T, H1 or 9M."""
    if kind.endswith("m"):
        return int(kind[:-1])
    return _MONTHS_BY_ABBREVIATION[kind.strip("1234")]
