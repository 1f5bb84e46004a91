"""Parses the period that a header or a label names: "Three Months Ended June 30,", "Q2 2023", "31/12/2022"."""

import re
from calendar import isleap
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import Literal, NamedTuple

from corpus.stages.values.tables.words import TableWords, load_table_words
from corpus.values.amounts import is_year
from corpus.values.base import ParseContext, ParsedValue
from corpus.values.scan import scan
from corpus.values.tokens import Tokens

WEEKS_PER_MONTH = 4.348
MAX_MONTHS = 18  # No financial period is longer. "Five-Year Summary" does not name a period.
FIRST_SHORT_YEAR = 50  # FY50 is 1950, and FY49 is 2049.
MAX_TOKENS_TO_DATE = 3  # In a longer text, a length counts only if it is this near to a date.
MAX_BALANCE_PREFIX = 8  # tokens; "Revenue that was included in the balance at the beginning" is not a balance.
_ISO_DURATION = re.compile(r"P(\d+)([YMW])")
_YEAR_RANGE = re.compile(r"\b((?:19|20)\d\d)[/–-](\d\d|\d{4})\b(?![/–-])")

# A row or a column may hold a balance: at the start of the period, at its end, or on a day that it names.
Balance = Literal["opening", "closing", "dated"]


class Period(NamedTuple):
    """The known parts of a period. A table may print them in different places."""

    year: str | None = None
    day: str | None = None  # This is the rest of the ISO date after the year, such as "-06-30" or "-06".
    months: int | None = None
    part: int | None = None  # This is 2 for the second quarter or half of the year.
    is_fiscal: bool = False  # The year is called a fiscal year, so the day may be in another calendar year.

    @classmethod
    def ending(cls, end: date, months: int | None = None) -> "Period":
        return cls(f"{end.year:04}", f"-{end:%m-%d}", months)

    def with_defaults(self, other: "Period") -> "Period":
        """Return this period with its missing parts taken from `other`."""
        is_same_year = other.year in (None, self.year) or not self.year
        is_same_length = other.months == self.months or not (self.part or (self.months and other.months))
        year, day = self.year or other.year, self.day or (other.day if is_same_year and is_same_length else None)
        return Period(
            year,
            "-02-28" if day == "-02-29" and year and not isleap(int(year)) else day,
            self.months or other.months,
            self.part or (other.part if is_same_length else None),
            self.is_fiscal if self.year else other.is_fiscal,
        )

    @property
    def end(self) -> str | None:
        return self.year + (self.day or "") if self.year else None

    @property
    def last_day(self) -> date | None:
        """The end, if it is known to the day."""
        try:
            return date.fromisoformat(self.year + self.day) if self.year and self.day else None
        except ValueError:
            return None


class PeriodText(NamedTuple):
    """What one text says about time."""

    period: Period = Period()
    years: frozenset[str] = frozenset()  # all years that it mentions
    is_bare: bool = False  # The text names a period and nothing else.
    balance: Balance | None = None


def months_between(start: date, end: date) -> int | None:
    months = round((end - start).days / 7 / WEEKS_PER_MONTH)
    return months if 0 < months <= MAX_MONTHS else None


def parse_period(context: ParseContext) -> PeriodText:
    """Return what a text says about time.

    If the text names two years, as the header of a column of changes does, the period has no year. A span such as
    2022/23, or from one day to another, is an exception.
    """
    tokens, words = context.tokens, load_table_words(context.lexicon.language)
    values = [parsed for parsed in scan(context) if parsed.kind in ("date", "duration")]
    dates = [parsed for parsed in values if parsed.kind == "date"]
    abbreviations = list(words.abbreviated_period.finditer(tokens.text))
    is_bare = _is_bare(tokens, words, values, abbreviations)
    abbreviations = [found for found in abbreviations if is_bare or (found["year"] and not found["months"])]
    lengths = _find_lengths(tokens, words, values, is_bare)
    days = [parsed.value for parsed in dates]
    # In "Year ended December 31, 2019: First quarter", the quarter does not end on that day.
    if dates and len({months for months, _ in lengths}) > 1 and min(lengths)[1] >= dates[-1].end:
        lengths, days = [min(lengths)], [day[:4] for day in days if day[0] != "-"]
    months = lengths[0][0] if len({months for months, _ in lengths}) == 1 else None
    part = _find_part(context, lengths[0][1]) if months in (3, 6) else None
    if len(abbreviations) == 1 and not (months and abbreviations[0]["fiscal"]):
        months, part = _read_abbreviation(abbreviations[0])
    days = days or [_to_full_year(found["year"]) for found in abbreviations if found["year"]]
    if (span := _YEAR_RANGE.search(tokens.text)) and str(int(span[1]) + 1).endswith(span[2]):
        days = [str(int(span[1]) + 1)]  # The period 2022/23 ends in 2023.
    elif len(dates) == 2 and (length := _find_range_length(tokens, words, *dates)):
        days, months = days[1:], length
    else:  # In a header, a year may look like an amount: "2023 £". A year before a hyphen is a code: "ASU 2016-02".
        days += [word for word, after in pairwise(tokens.words) if is_year(word) and (after != "-" or not days)]
    years = frozenset(day[:4] for day in days if day[0] != "-")
    rests = list(dict.fromkeys(day[4:] if day[0] != "-" else day[1:] for day in days if len(day) > 4))
    if not months and tokens.text.endswith(".") and any(tokens.words[d.start - 1] in words.on_words for d in dates):
        return PeriodText(years=years)  # This is an event, as in "The factory was sold on 12 March 2023."
    period = Period(
        next(iter(years)) if len(years) == 1 else None,
        rests[-1] if len(rests) == 1 or (rests and len(years) < 2 and is_bare) else None,
        months,
        part,
        len(years) == 1 and all(len(day) == 4 or day[0] == "-" for day in days) and _names_fiscal_year(tokens, words),
    )
    return PeriodText(period, years, is_bare, _find_balance(tokens, words, period, dates))


def _is_bare(
    tokens: Tokens, words: TableWords, values: Sequence[ParsedValue], abbreviations: Sequence[re.Match[str]]
) -> bool:
    used = {i for parsed in values for i in range(parsed.start, parsed.end)}
    known = {word for found in abbreviations for word in Tokens(found[0]).words}
    return all(
        i in used or not word.isalpha() or word in words.period_words or word in known
        for i, word in enumerate(tokens.words[: tokens.count])
    )


def _find_lengths(
    tokens: Tokens, words: TableWords, values: Sequence[ParsedValue], is_bare: bool
) -> list[tuple[int, int]]:
    """Return the months and the first token of each length that describes a period, unlike "due within one year"."""
    durations = [parsed for parsed in values if parsed.kind == "duration"]
    candidates = [(_duration_to_months(parsed.value), parsed.start, parsed.end) for parsed in durations]
    for months, start, end in words.periods.find_all(tokens):
        if not any(parsed.start <= start < parsed.end for parsed in durations):
            candidates.append((months, start, end))
    dates = [(parsed.start, parsed.end) for parsed in values if parsed.kind == "date"]
    dates += [(i, i + 1) for i, word in enumerate(tokens.words) if is_year(word)]
    lengths = []
    for months, start, end in candidates:
        has_ended = tokens.words[end] in words.ended
        if has_ended and tokens.words[start - 1] in words.joiners and tokens.words[start - 2] in words.number_words:
            return []  # as in "the three and six months ended"
        if has_ended and months > MAX_MONTHS and months % 12 == 0:
            months = 12  # "The three years ended" introduces three periods.
        is_near = any(-1 <= max(first - end, start - last) <= MAX_TOKENS_TO_DATE for first, last in dates)
        is_limit = not words.limits.isdisjoint((tokens.words[start - 1], tokens.words[end]))
        if 0 < months <= MAX_MONTHS and (has_ended or is_bare or (is_near and not is_limit)):
            lengths.append((months, start))
    # In "first quarter of fiscal 2023", the word for a year only belongs to the number.
    shorter = [(months, start) for months, start in lengths if months < 12]
    return shorter if shorter and words.ended.isdisjoint(tokens.words) else lengths


def _find_part(context: ParseContext, start: int) -> int | None:
    parts = load_table_words(context.lexicon.language).parts
    found = parts.match(context.tokens, start) or parts.match_before(context.tokens, start)
    if not found and context.tokens.count == start + 2:  # "Quarter" may be printed above "First".
        found = parts.match(context.tokens, start + 1)
    return found[0] if found else None


def _find_range_length(tokens: Tokens, words: TableWords, first: ParsedValue, last: ParsedValue) -> int | None:
    """Return the length of a period such as "1 April 2022 to 31 March 2023"."""
    is_range = last.start == first.end + 1 and tokens.words[first.end] in words.until
    if (
        not is_range
        or len(last.value) != len("2023-03-31")
        or len(first.value) < len("--04-01")
        or first.value[-3] != "-"
    ):
        return None
    start = Period(first.value[:4] if first.value[0] != "-" else last.value[:4], first.value[-6:]).last_day
    return months_between(start, date.fromisoformat(last.value)) if start else None


def _names_fiscal_year(tokens: Tokens, words: TableWords) -> bool:
    return any(
        word in words.fiscal and any(map(is_year, tokens.words[i + 1 : i + 3])) for i, word in enumerate(tokens.words)
    )


def _find_balance(tokens: Tokens, words: TableWords, period: Period, dates: Sequence[ParsedValue]) -> Balance | None:
    if period.day and len(period.day) == len("-12-31"):
        before = tokens.words[: dates[0].start] if dates else []
        return "dated" if not period.months and not words.balance_cues.isdisjoint(before) else None
    for _, start, _ in words.opening.find_all(tokens):
        if start <= MAX_BALANCE_PREFIX or tokens.words[0] not in words.flows:
            return "opening"
    return "closing" if words.closing.occurs_in(tokens) else None


def _duration_to_months(duration: str) -> int:
    length = _ISO_DURATION.fullmatch(duration)
    return round(int(length[1]) * {"Y": 12, "M": 1, "W": 1 / WEEKS_PER_MONTH}[length[2]]) if length else 0


def _read_abbreviation(found: re.Match[str]) -> tuple[int, int | None]:
    """Return the length in months of a period such as FY, Q1, 2T, H1 or 9M, and which quarter or half it is."""
    if part := found["quarter"] or found["half"]:
        return 3 if found["quarter"] else 6, int("".join(filter(str.isdigit, part)))
    return int(found["months"] or 12), None


def _to_full_year(year: str) -> str:
    return year if len(year) == 4 else f"{19 if int(year) >= FIRST_SHORT_YEAR else 20}{year}"
