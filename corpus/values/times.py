"""Reads a time of day as ISO 8601: `14:30`, `8.10 pm`, `half past seven`, `las ocho menos cuarto de la tarde`."""

import re
from typing import NamedTuple

from corpus.values.numbers import read_fraction, read_integer
from corpus.values.reading import Context, Reading

_DOTTED = re.compile(r"(\d\d?)[.,]([0-5]\d)|(\d\d?)([0-5]\d)")
_MINUTES = re.compile(r"[0-5]\d(?:\.\d+)?")
_DAY = 24 * 60


class _Clock(NamedTuple):
    hour: int
    minutes: int  # may be negative, as in "ten to six"
    end: int
    seconds: int = 0
    is_time: bool = False  # by its form alone


def read_time(context: Context, i: int, floor: int) -> Reading | None:
    tokens, words = context.tokens, context.lexicon.times
    if tokens.is_figure(i) and not _may_be_time(context, i):
        return None
    if not (timer := _minutes_first(context, i) or _hour_first(context, i)):
        return None
    hour, minutes, end, seconds, is_time = timer
    at = words.at.before(tokens, i, floor)
    part, end = _part_of_day(context, end)
    later = None if minutes else _minutes_after(context, end)
    if later and (part or at or is_time or _part_of_day(context, later[1])[0]):
        minutes, end = later
        part, end = (part, end) if part else _part_of_day(context, end)
    oclock = words.oclock.at(tokens, end)
    if oclock and (at or is_time or not _is_duration(context, end)):
        is_time, end = True, oclock[1]
        if not minutes and (later := _minutes_after(context, end)):
            minutes, end = later
        part, end = (part, end) if part else _part_of_day(context, end)
    if at and not part and (earlier := words.day_parts.before(tokens, at[1], floor)):
        part, i = earlier
    is_cued = at is not None and not tokens.is_word(end) and (len(tokens.words[at[1]]) > 3 or i - at[1] > 1)
    if not (part or is_time or is_cued) or (part and hour > 12 and part == "morning"):
        return None
    ambiguous = not part and 1 <= hour <= 12 and tokens.words[i][0] != "0" and tokens.words[i] not in words.named
    if part and hour <= 12:
        hour = hour % 12 + 12 * (part == "evening" or (part == "night" and 6 <= hour < 12))
    end += tokens.words[end] in words.zones and tokens.raw[end].isupper()
    hour, minutes = divmod((60 * hour + minutes) % _DAY, 60)
    return Reading(i, end, "time", f"{hour:02}:{minutes:02}:{seconds:02}", None, ambiguous and not seconds)


def _may_be_time(context: Context, i: int) -> bool:
    """A quick no for most figures."""
    before, _, after, next_after = (context.tokens.words[k] for k in range(i - 1, i + 3))
    words = context.lexicon.times
    return after in words.after_figure or before in words.at.lasts or next_after in words.after_figure


def _is_duration(context: Context, i: int) -> bool:
    words = context.lexicon.amounts
    return bool(words.duration_names.at(context.tokens, i)) or context.tokens.raw[i] in words.duration_symbols


def _part_of_day(context: Context, i: int) -> tuple[str | None, int]:
    tokens, words = context.tokens, context.lexicon.times
    if meridiem := words.meridiems.at(tokens, i):
        return meridiem[0], words.day_parts.skip(tokens, meridiem[1])
    found = words.day_parts.at(tokens, i)
    # One word alone is no cue after a bare number: "2 night stay", "3 evening classes".
    return found if found and (found[1] - i > 1 or tokens.words[i - 2] == ":") else (None, i)


def _hour_first(context: Context, i: int) -> _Clock | None:
    tokens, words = context.tokens, context.lexicon.times
    word = tokens.words[i]
    if word in words.named:
        return _Clock(words.named[word], 0, i + 1, is_time=True)
    if len(word) > 2 and (dotted := _DOTTED.fullmatch(word)):
        hour, minutes = (int(part) for part in dotted.groups() if part)
        is_cued = words.meridiems.at(tokens, i + 1) or (dotted[1] and words.at.before(tokens, i))
        return _Clock(hour, minutes, i + 1) if is_cued and hour <= 24 else None
    if not (found := read_integer(context, i, 0, 24)):
        return None
    hour, end = found
    if tokens.words[end] in words.named and hour == 12:
        return _Clock(words.named[tokens.words[end]], 0, end + 1, is_time=True)
    if tokens.words[end] != ":" or not tokens.is_figure(i):
        if (
            tokens.is_word(i)
            and tokens.is_word(end)
            and (spoken := read_integer(context, tokens.after_hyphen(end), 10, 59))
        ):
            return _Clock(hour, *spoken)  # seven thirty
        return _Clock(hour, 0, end)
    parts: list[int] = []
    while len(parts) < 2 and tokens.words[end] == ":" and _MINUTES.fullmatch(tokens.words[end + 1]):
        parts, end = [*parts, int(tokens.words[end + 1][:2])], end + 2
    if not parts or not tokens.is_glued(i + 1):
        return None
    # A volume and its pages, or a verse, go on as a range: 12:45-67.
    goes_on = tokens.is_glued(end) and tokens.is_figure(end + 1) and tokens.words[end + 2] != ":"
    return _Clock(hour, parts[0], end, sum(parts[1:]), is_time=tokens.is_glued(i + 2) and not goes_on)


def _minutes(context: Context, i: int) -> tuple[int, int, bool] | None:
    """How many, their end, and whether the words name them as minutes."""
    tokens = context.tokens
    if quarter := context.lexicon.times.quarter.at(tokens, i):
        return 15, quarter[1], True
    if (fraction := read_fraction(context, i)) and fraction.value < 1 and not fraction.is_inexact:
        return int(60 * fraction.value), fraction.end, True
    if not (found := read_integer(context, i, 1, 59)):
        return None
    named = context.lexicon.amounts.duration_names.at(tokens, found[1])
    if symbol := context.lexicon.amounts.duration_symbols.get(tokens.raw[found[1]]):
        named = symbol, found[1] + 1
    if named and named[0][1] != "TM":
        return None
    return found[0], named[1] if named else found[1], bool(named)


def _minutes_after(context: Context, i: int) -> tuple[int, int] | None:
    """As in "y media", "menos cuarto", "e tre quarti"."""
    tokens, words = context.tokens, context.lexicon.times
    less = words.less.at(tokens, i)
    joiner = less or (words.past.at(tokens, i) if tokens.words[i] in context.lexicon.numbers.joiners else None)
    if not joiner or not (found := _minutes(context, joiner[1])):
        return None
    minutes, end, is_named = found
    is_another_time = not is_named and (words.meridiems.at(tokens, end) or tokens.words[end] == ":")
    return None if is_another_time else (-minutes if less else minutes, end)


def _minutes_first(context: Context, i: int) -> _Clock | None:
    """As in "half past seven", "cinque minuti alle 14"."""
    tokens, words = context.tokens, context.lexicon.times
    if not (found := _minutes(context, i)):
        return None
    minutes, end, is_named = found
    to = words.to.at(tokens, end)
    joiner = to or (words.past.at(tokens, end) if tokens.words[end] not in context.lexicon.numbers.joiners else None)
    if not joiner or not (hour := read_integer(context, joiner[1], 1, 24)) or _is_duration(context, hour[1]):
        return None
    if not is_named and (to or tokens.is_figure(i) or tokens.words[end] in context.lexicon.numbers.points):
        return None  # "from five to six pm"
    return _Clock(hour[0], -minutes if to else minutes, hour[1], is_time=not to or not tokens.is_word(hour[1]))
