"""Reads a date as ISO 8601. What is not printed stays out: `2015-03`, `--03-12`."""

import re
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from corpus.values.numbers import read_integer
from corpus.values.reading import Context, Reading
from corpus.values.tokens import DASHES

FIRST_YEAR, LAST_YEAR = 1000, 2199
CENTURY_PIVOT = 50  # a two-digit year below this is taken to be after 2000
LEAP_YEAR = 2000  # in which every day of a date without a year exists
_SEPARATORS = DASHES | {"/"}
_MOVABLE = re.compile(r"(?:easter|(\d+)/(\d)/(\d))([+-]\d+)")
_DOTTED = re.compile(r"(\d\d?|\d{4})\.(\d\d?)\.(\d{4}|\d\d)")


def read_date(context: Context, i: int, floor: int) -> Reading | None:
    tokens, words = context.tokens, context.lexicon.dates
    if tokens.words[i] in words.months:
        reading = _compact(context, i) or _month_first(context, i)
    else:
        reading = _compact(context, i) or _day_first(context, i) or _feast(context, i)
    if reading:
        weekday = i - 1 - (tokens.words[i - 1] == ",")
        if weekday >= floor and tokens.words[weekday] in words.weekdays:
            reading.first = weekday
    return reading


def _date(
    first: int, end: int, year: int | None, month: int, day: int | None, ambiguous: bool = False
) -> Reading | None:
    try:
        full = date(year or LEAP_YEAR, month, 1 if day is None else day).isoformat()
    except ValueError:
        return None
    return Reading(first, end, "date", full[:7] if day is None else full if year else f"-{full[4:]}", None, ambiguous)


def _compact(context: Context, i: int) -> Reading | None:
    """Three parts with one separator: 2019-03-04, 3/4/19, 23.09.2020, 05-ago-2016."""
    tokens, months = context.tokens, context.lexicon.dates.months
    a, mark, b, again, c = tokens.words[i : i + 5]
    if mark in _SEPARATORS and again == mark and tokens.is_glued(i + 2) == tokens.is_glued(i + 4):
        parts, end = [a, b, c], i + 5
        if tokens.words[end] == mark and tokens.is_figure(end + 1) and tokens.is_glued(end):
            return None
    elif len(a) > 5 and (dotted := _DOTTED.fullmatch(a)):
        parts, end = list(dotted.groups()), i + 1
        if len(parts[0]) < 4 and len(parts[2]) < 4 and len(a) < 8:  # section 2.3.10
            return None
    elif len(a) == 4 and len(mark) == len(b) == 2 and (a + mark + b).isdecimal() and "1900" <= a < "2100":
        parts, end = [a, mark, b], i + 3
    else:
        return None
    named = [months[part] for part in parts if part in months]
    figures = [part for part in parts if part.isascii() and part.isdigit() and len(part) in (1, 2, 4)]
    if len(named) + len(figures) < 3 or len(named) > 1:
        return None
    position = next((k for k, figure in enumerate(figures) if len(figure) == 4), len(figures) - 1)
    printed = figures.pop(position)
    year, doubtful = _full_year(context, printed)
    if len(printed) < (4 if mark == "–" else 2) or not FIRST_YEAR <= year <= LAST_YEAR:
        return None
    if named:
        return _date(i, end, year, named[0], int(figures[0]), doubtful)
    first, second = map(int, figures)
    if position == 0:
        return _date(i, end, year, first, second)
    if max(first, second) > 12 or first == second:
        day_first = first > second
    else:
        day_first, ambiguous = context.conventions.day_first
        doubtful |= ambiguous
    return _date(i, end, year, *((second, first) if day_first else (first, second)), doubtful)


def _full_year(context: Context, printed: str) -> tuple[int, bool]:
    """The century of a two-digit year is in doubt unless the document also prints that year in full."""
    if len(printed) > 2:
        return int(printed), False
    year = int(printed) + (2000 if int(printed) < CENTURY_PIVOT else 1900)
    return year, not context.conventions.mentions(str(year))


def _day_first(context: Context, i: int) -> Reading | None:
    tokens, words = context.tokens, context.lexicon.dates
    if not (day := _day(context, i)):
        return None
    after_day = day[1] + (tokens.words[day[1]] == "." and tokens.words[day[1] + 1] in words.months)
    at = words.of.skip(tokens, tokens.after_hyphen(after_day))
    if tokens.words[at] in words.months:
        year = read_year(context, _after_month(context, at))
        if year is None and not _is_surely_month(context, at):
            return None
        if year is None and (later := _month_first(context, at)) and len(later.value) == len("2000-01-01"):
            return None  # "Note 3 March 5, 2020"
        return _date(i, year[1] if year else at + 1, year and year[0], words.months[tokens.words[at]], day[0])
    if at > day[1] and words.day_first and tokens.is_figure(at) and (month := read_integer(context, at, 1, 12)):
        year = read_year(context, month[1]) if words.of.at(tokens, month[1]) else None  # 9 de 8 de 1971
        return _date(i, year[1], year[0], month[0], day[0]) if year else None
    return None


def _month_first(context: Context, i: int) -> Reading | None:
    tokens, words = context.tokens, context.lexicon.dates
    month, after = words.months[tokens.words[i]], _after_month(context, i)
    if year := read_year(context, after):
        is_sure = _is_surely_month(context, i) or (tokens.words[i] != "may" and tokens.is_figure(year[1] - 1))
        return _date(i, year[1], year[0], month, None) if is_sure else None
    if not (day := _day(context, after + (tokens.words[after] == "the"))):
        return None
    if year := read_year(context, day[1]):
        return _date(i, year[1], year[0], month, day[0])
    has_unit = tokens.is_glued(day[1]) and tokens.words[day[1]] not in ",.;:)-–"
    if words.day_first or has_unit or not _is_surely_month(context, i) or not tokens.is_figure(after):
        return None
    return _date(i, day[1], None, month, day[0])


def _feast(context: Context, i: int) -> Reading | None:
    if not (found := context.lexicon.dates.feasts.at(context.tokens, i)) or not (year := read_year(context, found[1])):
        return None
    rule = found[0]
    if not (movable := _MOVABLE.fullmatch(rule)):
        return Reading(i, year[1], "date", f"{year[0]}-{rule}")
    month, count, weekday, offset = (int(part or 0) for part in movable.groups())
    day = date(year[0], month, 1) + relativedelta(weekday=weekday, weeks=count - 1) if month else easter(year[0])
    return Reading(i, year[1], "date", (day + timedelta(offset)).isoformat())


def _after_month(context: Context, i: int) -> int:
    return i + 1 + (context.tokens.words[i + 1] == "." and len(context.tokens.words[i]) <= 4)


def _is_surely_month(context: Context, i: int) -> bool:
    return context.tokens.words[i] not in context.lexicon.dates.ordinary or context.tokens.raw[i][0].isupper()


def _day(context: Context, i: int) -> tuple[int, int] | None:
    """12, 12th, twelfth, twenty-first, treinta y uno."""
    tokens, lexicon = context.tokens, context.lexicon
    ordinals = lexicon.dates.ordinals
    if tokens.words[i] in ordinals:
        return ordinals[tokens.words[i]], i + 1
    if tokens.words[i] in lexicon.numbers.articles or not (found := read_integer(context, i, 1, 31)):
        return None
    day, end = found
    if tokens.is_figure(i):
        return day, lexicon.numbers.ordinal_endings.skip(tokens, end) if tokens.is_glued(end) else end
    unit = tokens.after_hyphen(end)
    return (day + ordinals[tokens.words[unit]], unit + 1) if day % 10 == 0 and tokens.words[unit] in ordinals else found


def read_year(context: Context, i: int) -> tuple[int, int] | None:
    """The year that goes on from a day or a month, with its end."""
    tokens = context.tokens
    i += tokens.words[i] == "," or (tokens.words[i] in _SEPARATORS and tokens.is_glued(i))
    i = context.lexicon.dates.of.skip(tokens, i)
    word = tokens.words[i]
    if len(word) == 5 and word[1] == "." and word[:2] in ("1.", "2.") and word[2:].isdigit():  # de 1.998
        year = int(word.replace(".", ""))
        return (year, i + 1) if context.lexicon.numbers.decimal_comma and year <= LAST_YEAR else None
    found = read_integer(context, i, FIRST_YEAR, LAST_YEAR)
    if found or not (century := read_integer(context, i, 17, 20)) or tokens.is_figure(i):
        return found
    rest = read_integer(context, tokens.after_hyphen(century[1]), 10, 99)  # nineteen ninety-five
    return (100 * century[0] + rest[0], rest[1]) if rest else None
