"""Reads a length of time as ISO 8601: `thirty business days`, `dos horas y media`, `1 h 30 min`."""

from decimal import Decimal

from corpus.values.numbers import Number, read_fraction, read_number
from corpus.values.reading import Context, Reading, exact

_ORDER = ("Y", "M", "D", "TH", "TM", "TS")  # weeks mix with nothing
_YEAR_FIGURES = range(1900, 2100)


def read_duration(context: Context, first: int, number: Number, i: int) -> Reading | None:
    """`i` is where the unit would start."""
    tokens, lexicon = context.tokens, context.lexicon
    if not (found := _unit(context, i, number)) or number.value < 0:
        return None
    count, designator, end = found
    if tokens.words[i] in lexicon.numbers.ordinals and tokens.is_word(first) and number.value % 10 == 0:
        return None  # "the fifty-second session"
    if tokens.words[i - 1].isdigit() and number.value in _YEAR_FIGURES and designator[0] != "T":
        return None  # "the 2020 year"
    part = read_fraction(context, end + 1) if tokens.words[end] in lexicon.numbers.joiners else None
    if part and part.value < 1 and not part.is_inexact and not _unit(context, part.end, part):
        count, end = count + part.value * count / (number.value or 1), part.end
    parts = {designator: count}
    while designator in _ORDER:
        at = end + (tokens.words[end] == ",")
        at += tokens.words[at] in lexicon.numbers.joiners
        more = read_number(context, at)
        found = _unit(context, more.end, more) if more else None
        if not found or found[1] not in _ORDER[_ORDER.index(designator) + 1 :] or not _carries(*found[:2]):
            break
        count, designator, end = found
        parts[designator] = count
    end += lexicon.amounts.kinds_follow and tokens.words[end] in lexicon.amounts.day_kinds
    is_working = not lexicon.amounts.working.isdisjoint(tokens.words[i:end])
    days, time = ("".join(exact(n) + key[-1] for key, n in parts.items() if len(key) == size) for size in (1, 2))
    value = f"P{days}T{time}" if time else f"P{days}"
    return Reading(first, end, "duration", value, "working" if is_working else None, number.ambiguous)


def _carries(count: Decimal, designator: str) -> bool:
    """Whether this is the small change of a larger unit, and no duration of its own."""
    return count < {"M": 12, "D": 31, "TH": 24}.get(designator, 60)


def _unit(context: Context, i: int, number: Number) -> tuple[Decimal, str, int] | None:
    """How many of which designator, and the end."""
    tokens, words = context.tokens, context.lexicon.amounts
    at = tokens.after_hyphen(i + 1) if tokens.words[i] in words.day_kinds else i
    if named := words.duration_names.at(tokens, at):
        (factor, designator), end = named
        if number.needs_unit and (tokens.words[at] in words.ordinary or tokens.words[at] in words.plural_times):
            return None  # "a second look", "all years"
        return number.value * factor, designator, end
    symbol = words.duration_symbols.get(tokens.raw[i])
    if (
        symbol
        and tokens.is_figure(i - 1)
        and not (tokens.raw[i] == "s" and tokens.is_glued(i) and number.value % 10 == 0)
    ):
        return number.value * symbol[0], symbol[1], i + 1  # but not the 1990s
    return None
