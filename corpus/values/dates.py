"""Parses a date into ISO 8601. Parts that are not printed are left out, as in `2015-03` and `--03-12`."""

import re
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from corpus.values.base import ParseContext, ParsedValue
from corpus.values.numbers import parse_integer
from corpus.values.tokens import DASHES
from corpus.words import multilingual

MIN_YEAR, MAX_YEAR = 1000, 2199
CENTURY_PIVOT = 50  # A two-digit year below this is 20xx, and any other is 19xx.
LEAP_YEAR = 2000  # A date without a year is validated in this year, so that 29 February is valid.
_SEPARATORS = DASHES | {"/"}
_DAY_ARTICLES = frozenset(multilingual("values", "between_month_and_day"))
_MONTHS_NEEDING_CAPITAL = frozenset(multilingual("values", "months_needing_capital"))
_MOVABLE_HOLIDAY_RULE = re.compile(r"(?:easter|(\d+)/(\d)/(\d))([+-]\d+)")
_DOTTED_DATE = re.compile(r"(\d\d?|\d{4})\.(\d\d?)\.(\d{4}|\d\d)")


def parse_date(context: ParseContext, i: int, min_start: int) -> ParsedValue | None:
    tokens, words = context.tokens, context.lexicon.dates
    if tokens.words[i] in words.months:
        parsed = _parse_compact_date(context, i) or _parse_month_first(context, i)
    elif len(tokens.words[i]) > 2 and tokens.is_numeric(i):  # It is too long to be a day.
        parsed = _parse_compact_date(context, i)
    else:
        parsed = _parse_compact_date(context, i) or _parse_day_first(context, i) or _parse_holiday(context, i)
    if parsed:
        weekday = i - 2 if tokens.words[i - 1] == "," else i - 1
        if weekday >= min_start and tokens.words[weekday] in words.weekdays:
            parsed.start = weekday
    return parsed


def make_date(
    start: int, end: int, year: int | None, month: int, day: int | None, ambiguous: bool = False
) -> ParsedValue | None:
    try:
        iso_date = date(year or LEAP_YEAR, month, 1 if day is None else day).isoformat()
    except ValueError:
        return None
    return ParsedValue(
        start, end, "date", iso_date[:7] if day is None else iso_date if year else f"-{iso_date[4:]}", None, ambiguous
    )


def _parse_compact_date(context: ParseContext, i: int) -> ParsedValue | None:
    """Parse a date of three parts with the same separator: 2019-03-04, 3/4/19, 23.09.2020, 05-ago-2016."""
    tokens, months = context.tokens, context.lexicon.dates.months
    part1, separator, part2, second_separator, part3 = tokens.words[i : i + 5]
    if (
        separator in _SEPARATORS
        and second_separator == separator
        and tokens.is_attached(i + 2) == tokens.is_attached(i + 4)
    ):
        parts, end = [part1, part2, part3], i + 5
        if tokens.words[end] == separator and tokens.is_numeric(end + 1) and tokens.is_attached(end):
            return None
    elif len(part1) > 5 and (dotted := _DOTTED_DATE.fullmatch(part1)):
        parts, end = list(dotted.groups()), i + 1
        if len(parts[0]) < 4 and len(parts[2]) < 4 and len(part1) < 8:  # This is a section number, such as 2.3.10.
            return None
        if i == 0 and len(part1) == 8 and len(parts[2]) == 2 and separator and not context.lexicon.dates.day_first:
            return None  # Where dates rarely have points, 10.10.35 at the start of a block is its number.
    elif (
        len(part1) == 4
        and len(separator) == len(part2) == 2
        and (part1 + separator + part2).isdecimal()
        and "1900" <= part1 < "2100"
    ):
        parts, end = [part1, separator, part2], i + 3
    else:
        return None
    named_months = [months[part] for part in parts if part in months]
    numbers = [part for part in parts if part.isascii() and part.isdigit() and len(part) in (1, 2, 4)]
    if len(named_months) + len(numbers) < 3 or len(named_months) > 1:
        return None
    year_index = next((k for k, number in enumerate(numbers) if len(number) == 4), len(numbers) - 1)
    year_text = numbers.pop(year_index)
    year, ambiguous = expand_year(context, year_text)
    if len(year_text) < (4 if separator == "–" else 2) or not MIN_YEAR <= year <= MAX_YEAR:
        return None
    if named_months:
        return make_date(i, end, year, named_months[0], int(numbers[0]), ambiguous)
    first, second = map(int, numbers)
    if year_index == 0:
        return make_date(i, end, year, first, second)
    if max(first, second) > 12 or first == second:
        day_first = first > second
    else:
        day_first, order_is_ambiguous = context.conventions.day_first
        ambiguous |= order_is_ambiguous
    month, day = (second, first) if day_first else (first, second)
    return make_date(i, end, year, month, day, ambiguous)


def expand_year(context: ParseContext, year_text: str) -> tuple[int, bool]:
    """Return the four-digit year, and whether it is ambiguous.

    The century of a two-digit year is ambiguous unless the document also prints that year in full.
    """
    if len(year_text) > 2:
        return int(year_text), False
    year = int(year_text) + (2000 if int(year_text) < CENTURY_PIVOT else 1900)
    return year, not context.conventions.mentions(str(year))


def parse_fiscal_year(context: ParseContext, i: int) -> ParsedValue | None:
    """Parse the year at `i` in "FY99", "FY2023" or "fiscal year '24"."""
    tokens, words = context.tokens, context.lexicon.dates
    digits = tokens.words[i]
    has_apostrophe = tokens.words[i - 1] in ("'", "‘") and tokens.is_attached(i) and len(digits) == 2
    cue = tokens.words[i - 2 if has_apostrophe else i - 1]
    if cue not in words.year_prefixes and not (has_apostrophe and cue in words.year_cues):
        return None
    if len(digits) not in (2, 4) or not digits.isdigit() or tokens.words[i + 1] == "%":
        return None
    year, ambiguous = expand_year(context, digits)
    return ParsedValue(i, i + 1, "date", str(year), None, ambiguous) if MIN_YEAR <= year <= MAX_YEAR else None


def _parse_day_first(context: ParseContext, i: int) -> ParsedValue | None:
    tokens, words = context.tokens, context.lexicon.dates
    if not (day := parse_day(context, i)):
        return None
    after_day = day[1]
    if tokens.words[after_day] == "." and tokens.words[after_day + 1] in words.months:
        after_day += 1
    month_index = words.of.skip(tokens, tokens.skip_hyphen(after_day))
    if tokens.words[month_index] in words.months:
        year = parse_year(context, _skip_month(context, month_index))
        if year is None and not _is_surely_month(context, month_index):
            return None
        if (
            year is None
            and (month_first_date := _parse_month_first(context, month_index))
            and len(month_first_date.value) == len("2000-01-01")
        ):
            return None  # In "Note 3 March 5, 2020", the day is 5 and not 3.
        return make_date(
            i,
            year[1] if year else month_index + 1,
            year[0] if year else None,
            words.months[tokens.words[month_index]],
            day[0],
        )
    if (
        month_index > day[1]
        and words.day_first
        and tokens.is_numeric(month_index)
        and (month := parse_integer(context, month_index, 1, 12))
    ):
        year = parse_year(context, month[1]) if words.of.match(tokens, month[1]) else None  # as in "9 de 8 de 1971"
        return make_date(i, year[1], year[0], month[0], day[0]) if year else None
    return None


def _parse_month_first(context: ParseContext, i: int) -> ParsedValue | None:
    tokens, words = context.tokens, context.lexicon.dates
    month, after = words.months[tokens.words[i]], _skip_month(context, i)
    if year := parse_year(context, after):
        is_sure = _is_surely_month(context, i) or (
            tokens.words[i] not in _MONTHS_NEEDING_CAPITAL and tokens.is_numeric(year[1] - 1)
        )
        return make_date(i, year[1], year[0], month, None) if is_sure else None
    if not (day := parse_day(context, after + 1 if tokens.words[after] in _DAY_ARTICLES else after)):
        return None
    if year := parse_year(context, day[1]):
        return make_date(i, year[1], year[0], month, day[0])
    has_unit = tokens.is_attached(day[1]) and tokens.words[day[1]] not in ",.;:)-–"
    if words.day_first or has_unit or not _is_surely_month(context, i) or not tokens.is_numeric(after):
        return None
    return make_date(i, day[1], None, month, day[0])


def _parse_holiday(context: ParseContext, i: int) -> ParsedValue | None:
    """Parse a holiday with its year, such as "Good Friday 2021". `en.toml` explains the rules for holidays."""
    if not (found := context.lexicon.dates.holidays.match(context.tokens, i)) or not (
        year := parse_year(context, found[1])
    ):
        return None
    rule = found[0]
    if not (movable := _MOVABLE_HOLIDAY_RULE.fullmatch(rule)):
        return ParsedValue(i, year[1], "date", f"{year[0]}-{rule}")
    month, count, weekday, offset = (int(part or 0) for part in movable.groups())
    day = date(year[0], month, 1) + relativedelta(weekday=weekday, weeks=count - 1) if month else easter(year[0])
    return ParsedValue(i, year[1], "date", (day + timedelta(offset)).isoformat())


def _skip_month(context: ParseContext, i: int) -> int:
    """Return the index after the month at `i`, and after the full stop of an abbreviated month."""
    has_full_stop = context.tokens.words[i + 1] == "." and len(context.tokens.words[i]) <= 4
    return i + 2 if has_full_stop else i + 1


def _is_surely_month(context: ParseContext, i: int) -> bool:
    return context.tokens.words[i] not in context.lexicon.dates.common_words or context.tokens.raw[i][0].isupper()


def parse_day(context: ParseContext, i: int) -> tuple[int, int] | None:
    """Return the value and the end of a day of the month: 12, 12th, twelfth, twenty-first, treinta y uno."""
    tokens, lexicon = context.tokens, context.lexicon
    ordinals = lexicon.dates.ordinals
    if tokens.words[i] in ordinals:
        return ordinals[tokens.words[i]], i + 1
    if tokens.words[i] in lexicon.numbers.articles or not (found := parse_integer(context, i, 1, 31)):
        return None
    day, end = found
    if tokens.is_numeric(i):
        return day, lexicon.numbers.ordinal_endings.skip(tokens, end) if tokens.is_attached(end) else end
    unit = tokens.skip_hyphen(end)
    return (day + ordinals[tokens.words[unit]], unit + 1) if day % 10 == 0 and tokens.words[unit] in ordinals else found


def parse_year(context: ParseContext, i: int) -> tuple[int, int] | None:
    """Return the value and the end of the year that follows a day or a month."""
    tokens = context.tokens
    if tokens.words[i] == "," or (tokens.words[i] in _SEPARATORS and tokens.is_attached(i)):
        i += 1
    i = context.lexicon.dates.of.skip(tokens, i)
    word = tokens.words[i]
    if len(word) == 5 and word[1] == "." and word[:2] in ("1.", "2.") and word[2:].isdigit():  # as in "de 1.998"
        year = int(word.replace(".", ""))
        return (year, i + 1) if context.lexicon.numbers.decimal_comma and year <= MAX_YEAR else None
    found = parse_integer(context, i, MIN_YEAR, MAX_YEAR)
    if found or not (century := parse_integer(context, i, 17, 20)) or tokens.is_numeric(i):
        return found
    rest = parse_integer(context, tokens.skip_hyphen(century[1]), 10, 99)  # as in "nineteen ninety-five"
    return (100 * century[0] + rest[0], rest[1]) if rest else None
