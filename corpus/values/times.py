"""Parses a time of day into ISO 8601: `14:30`, `8.10 pm`, `half past seven`, `las ocho menos cuarto de la tarde`."""

import re
from typing import NamedTuple

from corpus.values.base import ParseContext, ParsedValue
from corpus.values.numbers import parse_fraction, parse_integer

_TIME_WITHOUT_COLON = re.compile(r"(\d\d?)[.,]([0-5]\d)|(\d\d?)([0-5]\d)")
_MINUTES = re.compile(r"[0-5]\d(?:\.\d+)?")
_MINUTES_PER_DAY = 24 * 60


class _ClockTime(NamedTuple):
    hour: int
    minutes: int  # This is negative in a time such as "ten to six".
    end: int
    seconds: int = 0
    is_certain: bool = False  # The form alone shows that this is a time, so it needs no cue word.


def parse_time(context: ParseContext, i: int, min_start: int) -> ParsedValue | None:
    tokens, words = context.tokens, context.lexicon.times
    if tokens.is_numeric(i) and not _may_be_time(context, i):
        return None
    if not (clock := _parse_minutes_first(context, i) or _parse_hour_first(context, i)):
        return None
    hour, minutes, end, seconds, is_certain = clock
    cue = words.hour_cues.match_before(tokens, i, min_start)
    day_part, end = _parse_day_part(context, end)
    later_minutes = None if minutes else _parse_minutes_after_hour(context, end)
    if later_minutes and (day_part or cue or is_certain or _parse_day_part(context, later_minutes[1])[0]):
        minutes, end = later_minutes
        if not day_part:
            day_part, end = _parse_day_part(context, end)
    oclock = words.oclock.match(tokens, end)
    if oclock and (cue or is_certain or not _is_duration_unit(context, end)):
        is_certain, end = True, oclock[1]
        if not minutes and (later_minutes := _parse_minutes_after_hour(context, end)):
            minutes, end = later_minutes
        if not day_part:
            day_part, end = _parse_day_part(context, end)
    if cue and not day_part and (earlier_day_part := words.day_parts.match_before(tokens, cue[1], min_start)):
        day_part, i = earlier_day_part
    is_cued = cue is not None and not tokens.is_word(end) and (len(tokens.words[cue[1]]) > 3 or i - cue[1] > 1)
    is_cued |= cue is not None and minutes > 0 and _is_duration_unit(context, i - 1)  # as in "alle ore 15,45 del"
    if not (day_part or is_certain or is_cued) or (day_part and hour > 12 and day_part == "morning"):
        return None
    ambiguous = (
        not day_part and 1 <= hour <= 12 and tokens.words[i][0] != "0" and tokens.words[i] not in words.named_hours
    )
    if day_part and hour <= 12:
        is_pm = day_part == "evening" or (day_part == "night" and 6 <= hour < 12)
        hour = hour % 12 + 12 if is_pm else hour % 12
    if tokens.words[end] in words.zones and tokens.raw[end].isupper():
        end += 1
    hour, minutes = divmod((60 * hour + minutes) % _MINUTES_PER_DAY, 60)
    return ParsedValue(i, end, "time", f"{hour:02}:{minutes:02}:{seconds:02}", None, ambiguous and not seconds)


def _may_be_time(context: ParseContext, i: int) -> bool:
    """Reject most numbers quickly, by looking only at the neighbouring tokens."""
    before, _, after, next_after = (context.tokens.words[k] for k in range(i - 1, i + 3))
    words = context.lexicon.times
    return after in words.after_number or before in words.hour_cues.by_last_word or next_after in words.after_number


def _is_duration_unit(context: ParseContext, i: int) -> bool:
    words = context.lexicon.amounts
    return bool(words.duration_names.match(context.tokens, i)) or context.tokens.raw[i] in words.duration_symbols


def _parse_day_part(context: ParseContext, i: int) -> tuple[str | None, int]:
    """Return "morning", "evening", "night" or None for the phrase at `i`, and the end of that phrase."""
    tokens, words = context.tokens, context.lexicon.times
    if meridiem := words.meridiems.match(tokens, i):
        return meridiem[0], words.day_parts.skip(tokens, meridiem[1])
    found = words.day_parts.match(tokens, i)
    # After a bare number, a single word is not enough evidence: "2 night stay", "3 evening classes".
    return found if found and (found[1] - i > 1 or tokens.words[i - 2] == ":") else (None, i)


def _parse_hour_first(context: ParseContext, i: int) -> _ClockTime | None:
    tokens, words = context.tokens, context.lexicon.times
    word = tokens.words[i]
    if word in words.named_hours:
        before, lexicon = tokens.words[i - 1], context.lexicon
        has_article = before in lexicon.numbers.determiners or before in lexicon.dates.of.by_last_word
        is_name = has_article and tokens.raw[i][0].isupper()  # "Il Mezzogiorno" is a region.
        return None if is_name else _ClockTime(words.named_hours[word], 0, i + 1, is_certain=True)
    if len(word) > 2 and (dotted := _TIME_WITHOUT_COLON.fullmatch(word)):
        hour, minutes = (int(part) for part in dotted.groups() if part)
        is_cued = words.meridiems.match(tokens, i + 1) or (dotted[1] and words.hour_cues.match_before(tokens, i))
        return _ClockTime(hour, minutes, i + 1) if is_cued and hour <= 24 else None
    if not (found := parse_integer(context, i, 0, 24)):
        return None
    hour, end = found
    if tokens.words[end] in words.named_hours and hour == 12:
        return _ClockTime(words.named_hours[tokens.words[end]], 0, end + 1, is_certain=True)
    if tokens.words[end] != ":" or not tokens.is_numeric(i):
        if (
            tokens.is_word(i)
            and tokens.is_word(end)
            and (spoken := parse_integer(context, tokens.skip_hyphen(end), 10, 59))
        ):
            return _ClockTime(hour, *spoken)  # as in "seven thirty"
        return _ClockTime(hour, 0, end)
    parts: list[int] = []
    while len(parts) < 2 and tokens.words[end] == ":" and _MINUTES.fullmatch(tokens.words[end + 1]):
        parts, end = [*parts, int(tokens.words[end + 1][:2])], end + 2
    if not parts or not tokens.is_attached(i + 1):
        return None
    # A volume with its pages, or a chapter with its verses, continues as a range: 12:45-67.
    is_range = tokens.is_attached(end) and tokens.is_numeric(end + 1) and tokens.words[end + 2] != ":"
    return _ClockTime(hour, parts[0], end, sum(parts[1:]), is_certain=tokens.is_attached(i + 2) and not is_range)


def _parse_minutes(context: ParseContext, i: int) -> tuple[int, int, bool] | None:
    """Return a number of minutes, its end, and whether the words show that it counts minutes."""
    tokens = context.tokens
    if quarter := context.lexicon.times.quarter.match(tokens, i):
        return 15, quarter[1], True
    if (fraction := parse_fraction(context, i)) and fraction.value < 1 and not fraction.is_inexact:
        return int(60 * fraction.value), fraction.end, True
    if not (found := parse_integer(context, i, 1, 59)):
        return None
    unit = context.lexicon.amounts.duration_names.match(tokens, found[1])
    if symbol := context.lexicon.amounts.duration_symbols.get(tokens.raw[found[1]]):
        unit = symbol, found[1] + 1
    if unit and unit[0][1] != "TM":
        return None
    return found[0], unit[1] if unit else found[1], bool(unit)


def _parse_minutes_after_hour(context: ParseContext, i: int) -> tuple[int, int] | None:
    """Parse the minutes that follow an hour, as in "y media", "menos cuarto" or "e tre quarti"."""
    tokens, words = context.tokens, context.lexicon.times
    minus = words.minus.match(tokens, i)
    joiner = minus or (words.past.match(tokens, i) if tokens.words[i] in context.lexicon.numbers.joiners else None)
    if not joiner or not (found := _parse_minutes(context, joiner[1])):
        return None
    minutes, end, is_explicit = found
    is_another_time = not is_explicit and (words.meridiems.match(tokens, end) or tokens.words[end] == ":")
    return None if is_another_time else (-minutes if minus else minutes, end)


def _parse_minutes_first(context: ParseContext, i: int) -> _ClockTime | None:
    """Parse a time whose minutes come first, as in "half past seven" or "cinque minuti alle 14"."""
    tokens, words = context.tokens, context.lexicon.times
    if not (found := _parse_minutes(context, i)):
        return None
    minutes, end, is_explicit = found
    to = words.to.match(tokens, end)
    joiner = to or (words.past.match(tokens, end) if tokens.words[end] not in context.lexicon.numbers.joiners else None)
    if not joiner or not (hour := parse_integer(context, joiner[1], 1, 24)) or _is_duration_unit(context, hour[1]):
        return None
    if not is_explicit and (to or tokens.is_numeric(i) or tokens.words[end] in context.lexicon.numbers.decimal_points):
        return None  # "From five to six pm" is a range and not 5:55.
    return _ClockTime(hour[0], -minutes if to else minutes, hour[1], is_certain=not to or not tokens.is_word(hour[1]))
