"""Parses ranges and lists of dates that share their month or year: `12–14 June 2023`, `May 4, 5 and 7, 2022`."""

from corpus.values import identifiers
from corpus.values.base import ParseContext, ParsedValue
from corpus.values.dates import make_date, parse_date, parse_day, parse_year
from corpus.values.tokens import DASHES

MAX_DAYS = 8  # days in one list; this bounds how far the parser looks ahead.
_FULL_DATE_LENGTH = len("2000-01-01")


def parse_dates(context: ParseContext, i: int, min_start: int) -> list[ParsedValue]:
    """Parse one date, or several that share a part. Each gets the parts that only another one prints."""
    tokens = context.tokens
    word, after = tokens.words[i], tokens.words[i + 1]
    if len(word) <= 4 and word.isdigit() and after not in context.lexicon.dates.after_number and not after.isdigit():
        return []  # This test rejects most numbers quickly.
    first = parse_date(context, i, min_start)
    if first is None:
        return _parse_days_before_month(context, i) if len(word) <= 2 or word.isalpha() else []
    if not first.value.startswith("--"):
        return [first]
    if word in context.lexicon.dates.months and (dates := _parse_days_after_month(context, first)):
        return dates
    return _share_year(context, first)


def _skip_link(context: ParseContext, i: int) -> int | None:
    """Return the index after the words that link two dates, such as "to the", or None if there are none at `i`."""
    tokens, lexicon = context.tokens, context.lexicon
    if tokens.words[i] not in lexicon.dates.links:
        return None
    if tokens.words[i] == "," and tokens.words[i + 1] in lexicon.numbers.joiners:
        i += 1
    return i + 2 if tokens.words[i + 1] in lexicon.numbers.determiners else i + 1


def _parse_later_days(context: ParseContext, day: int, end: int) -> list[tuple[int, int, int]]:
    """Return the value, start and end of each day that continues a rising list. A comma cannot be its last link."""
    days: list[tuple[int, int, int]] = []
    complete = 0
    while len(days) < MAX_DAYS and (start := _skip_link(context, end)):
        found = parse_day(context, start)
        if not found or found[0] <= day:
            break
        day, end = found
        days.append((day, start, end))
        if context.tokens.words[start - 1] != ",":
            complete = len(days)
    return days[:complete]


def _parse_days_before_month(context: ParseContext, i: int) -> list[ParsedValue]:
    tokens, words = context.tokens, context.lexicon.dates
    if not (first := parse_day(context, i)) or not (later := _parse_later_days(context, *first)):
        return []
    last_start = later[-1][1]
    last = parse_date(context, last_start, last_start)
    if last is None or identifiers.follows_identifier_cue(context, i) or identifiers.has_attached_prefix(context, i):
        return []
    # In "erano 12 al 31 dicembre", the link means "as at", and 12 is a count.
    if tokens.words[first[1]] in words.as_at and not words.range_openers.match_before(tokens, i):
        return []
    prefix = last.value[:-2]  # This is the ISO date without its day.
    days = [(first[0], i, first[1]), *later[:-1]]
    if last.value[-2:] != f"{later[-1][0]:02}":
        return []
    return [
        *(ParsedValue(start, end, "date", f"{prefix}{day:02}", None, last.ambiguous) for day, start, end in days),
        last,
    ]


def _parse_days_after_month(context: ParseContext, first: ParsedValue) -> list[ParsedValue]:
    tokens = context.tokens
    month, first_day = int(first.value[2:4]), int(first.value[5:])
    if not (days := _parse_later_days(context, first_day, first.end)):
        return []
    last_day, last_start, last_end = days[-1]
    year = parse_year(context, last_end)
    if year:
        days[-1] = last_day, last_start, year[1]
    elif tokens.words[last_start - 1] not in DASHES or not tokens.is_attached(last_start):
        return []  # Without a year, "on May 4 and 5 people came" has only one date.
    dates = [
        make_date(start, end, year[0] if year else None, month, day)
        for day, start, end in [(first_day, first.start, first.end), *days]
    ]
    return [date for date in dates if date] if all(dates) else []


def _share_year(context: ParseContext, first: ParsedValue) -> list[ParsedValue]:
    """Give a date the year of a later date that is linked to it, as in "from 28 May to 2 June 2023"."""
    start = _skip_link(context, first.end)
    if not start or context.tokens.words[start - 1] == "," or not (last := parse_date(context, start, start)):
        return [first]
    if len(last.value) != _FULL_DATE_LENGTH or first.value[2:] >= last.value[5:]:
        return [first]
    month, day = int(first.value[2:4]), int(first.value[5:])
    return [make_date(first.start, first.end, int(last.value[:4]), month, day, last.ambiguous) or first, last]
