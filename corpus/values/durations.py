"""Parses a duration into ISO 8601: `thirty business days`, `dos horas y media`, `1 h 30 min`."""

from decimal import Decimal

from corpus.values.base import ParseContext, ParsedValue, to_decimal_string
from corpus.values.numbers import ParsedNumber, parse_fraction, parse_number

# These are the ISO 8601 designators from large to small. Weeks are missing because they combine with no other unit.
_UNIT_ORDER = ("Y", "M", "D", "TH", "TM", "TS")
_YEARS = range(1900, 2100)


def parse_duration(context: ParseContext, start: int, number: ParsedNumber, i: int) -> ParsedValue | None:
    """Parse the duration that `number` begins. `i` is the token at which its unit would start."""
    tokens, lexicon = context.tokens, context.lexicon
    if not (found := _parse_time_unit(context, i, number)) or number.value < 0:
        return None
    if number.needs_unit and tokens.words[start - 1] in lexicon.amounts.not_before_durations:
        return None
    count, designator, end = found
    if number.needs_unit and tokens.skip_hyphen(end) > end:
        return None  # In "a year-end audit", the article belongs to the last word.
    if tokens.words[i] in lexicon.numbers.ordinals and tokens.is_word(start) and number.value % 10 == 0:
        return None  # In "the fifty-second session", the word "second" is an ordinal.
    if tokens.words[i - 1].isdigit() and number.value in _YEARS and designator[0] != "T":
        return None  # In "the 2020 year", the number is a year and not a count.
    fraction = parse_fraction(context, end + 1) if tokens.words[end] in lexicon.numbers.joiners else None
    if (
        fraction
        and fraction.value < 1
        and not fraction.is_inexact
        and not _parse_time_unit(context, fraction.end, fraction)
    ):
        count, end = count + fraction.value * count / (number.value or 1), fraction.end
    parts = {designator: count}
    while designator in _UNIT_ORDER:
        next_start = end + 1 if tokens.words[end] == "," else end
        if tokens.words[next_start] in lexicon.numbers.joiners:
            next_start += 1
        next_number = parse_number(context, next_start)
        found = _parse_time_unit(context, next_number.end, next_number) if next_number else None
        if (
            not found
            or found[1] not in _UNIT_ORDER[_UNIT_ORDER.index(designator) + 1 :]
            or not _is_below_next_unit(*found[:2])
        ):
            break
        count, designator, end = found
        parts[designator] = count
    if lexicon.amounts.adjectives_follow and tokens.words[end] in lexicon.amounts.day_adjectives:
        end += 1
    is_working = not lexicon.amounts.working.isdisjoint(tokens.words[i:end])
    days, time = (
        "".join(to_decimal_string(n) + key[-1] for key, n in parts.items() if len(key) == size) for size in (1, 2)
    )
    value = f"P{days}T{time}" if time else f"P{days}"
    return ParsedValue(start, end, "duration", value, "working" if is_working else None, number.ambiguous)


def _is_below_next_unit(count: Decimal, designator: str) -> bool:
    """Return whether the count is less than one of the next larger unit, and so continues the same duration."""
    return count < {"M": 12, "D": 31, "TH": 24}.get(designator, 60)


def _parse_time_unit(context: ParseContext, i: int, number: ParsedNumber) -> tuple[Decimal, str, int] | None:
    """Parse a unit of time. Return the count in that unit, its ISO 8601 designator, and the end."""
    tokens, words = context.tokens, context.lexicon.amounts
    name_start = tokens.skip_hyphen(i + 1) if tokens.words[i] in words.day_adjectives else i
    if unit_name := words.duration_names.match(tokens, name_start):
        (factor, designator), end = unit_name
        if number.needs_unit and (
            tokens.words[name_start] in words.common_words or tokens.words[name_start] in words.plural_durations
        ):
            return None  # "A second look" and "half the years" are not durations.
        return number.value * factor, designator, end
    symbol = words.duration_symbols.get(tokens.raw[i])
    # The letter in "the 1990s" does not mean seconds.
    if (
        symbol
        and tokens.is_numeric(i - 1)
        and not (tokens.raw[i] == "s" and tokens.is_attached(i) and number.value % 10 == 0)
    ):
        return number.value * symbol[0], symbol[1], i + 1
    return None
