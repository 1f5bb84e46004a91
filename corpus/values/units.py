"""Reads the unit of a quantity: `km`, `metros cuadrados`, `mg/kg`, `miles per hour`."""

from decimal import Decimal

from corpus.values.numbers import Number, read_number
from corpus.values.reading import Context, Reading, exact

_LENGTHS = frozenset({"km", "m", "dm", "cm", "mm", "mi", "yd", "ft", "in"})
_EXPONENTS = {"2": "2", "²": "2", "3": "3", "³": "3"}
_BRACKETS = {"[": "]", "(": ")", "<": ">", "{": "}"}
_TIMES = {"Y": "yr", "M": "mo", "W": "wk", "D": "d", "TH": "h", "TM": "min", "TS": "s"}
# Deeds give an area in several units: "dos hectáreas, tres áreas". In square metres:
_AREAS = {"ha": Decimal(10_000), "a": Decimal(100), "ca": Decimal(1), "m2": Decimal(1), "dm2": Decimal("0.01")}
_AREAS["cm2"] = Decimal("0.0001")


def read_quantity(context: Context, first: int, number: Number, i: int) -> Reading | None:
    """`i` is where the unit would start."""
    tokens = context.tokens
    closing = _BRACKETS.get(tokens.words[i])  # 20 [kg]
    i += bool(closing)
    if not (found := read_unit(context, i)) or closing not in (None, tokens.words[found[1]]):
        return None
    unit, end = found[0], found[1] + bool(closing)
    if closing and len(unit) == 1:
        return None  # section 12(g)
    is_symbol = not context.lexicon.amounts.unit_names.at(tokens, i)
    if is_symbol and (number.needs_unit or (not tokens.is_figure(number.end - 1) and len(unit) == 1)):
        return None
    value = number.value
    if not is_symbol and (unit in _AREAS or unit == "m"):
        value, unit, end = _with_smaller_areas(context, value, unit, end)
    if per := _per(context, end):
        unit, end = f"{unit}/{per[0]}", per[1]
    # Pounds may be sterling, and where sums are written £5m, 5m may be millions.
    doubtful = (unit == "lb" and not is_symbol) or (
        unit == "m" and tokens.is_glued(i) and context.conventions.mentions("£")
    )
    return Reading(first, end, "quantity", exact(value), unit, number.ambiguous or doubtful)


def read_unit(context: Context, i: int) -> tuple[str, int] | None:
    """Its canonical symbol, and its end."""
    tokens, words = context.tokens, context.lexicon.amounts
    power = words.powers.at(tokens, i)
    at = tokens.after_hyphen(power[1]) if power else i
    if not (found := words.unit_names.at(tokens, at) or _symbol(context, at)):
        return None
    unit, end = found
    if unit in _LENGTHS:
        if power:
            return unit + power[0], end
        if tokens.words[end] in _EXPONENTS and (tokens.is_glued(end) or not tokens.is_figure(end)):
            return unit + _EXPONENTS[tokens.words[end]], end + 1
        if after := words.powers.at(tokens, end):
            return unit + after[0], after[1]
    return None if power or (tokens.is_figure(end) and tokens.is_glued(end)) else found


def _symbol(context: Context, i: int) -> tuple[str, int] | None:
    tokens, words = context.tokens, context.lexicon.amounts
    if not (found := words.unit_symbols.at(tokens, i)):
        return None
    end = found[1]
    is_clipped = tokens.words[end] in ("'", ".") and tokens.is_glued(end + 1) and tokens.is_word(end + 1)  # l'anno
    is_clipped |= tokens.raw[i].isupper() and tokens.words[end] == "-" and tokens.is_glued(end + 1)  # L-202, V-shaped
    return None if is_clipped or (tokens.raw[i] in words.doubtful_symbols and tokens.is_word(end)) else found


def _per(context: Context, i: int) -> tuple[str, int] | None:
    tokens, words = context.tokens, context.lexicon.amounts
    if not (per := words.per.at(tokens, i)):
        return None
    i = per[1]
    named = words.duration_names.at(tokens, i)
    if time := named[0] if named else words.duration_symbols.get(tokens.raw[i]):
        factor, designator = time
        symbol = _TIMES[designator] if factor == 1 else "ms" if factor < 1 else None
        return (symbol, named[1] if named else i + 1) if symbol else None
    return read_unit(context, i)


def _with_smaller_areas(context: Context, value: Decimal, unit: str, end: int) -> tuple[Decimal, str, int]:
    """In "126 metros 63 decímetros cuadrados" the last word squares both."""
    tokens, words = context.tokens, context.lexicon.numbers
    own = last = "m2" if unit == "m" else unit
    while True:
        i = end + (tokens.words[end] == ",")
        i += tokens.words[i] in words.joiners or tokens.words[i] in words.points
        number = read_number(context, i)
        found = read_unit(context, number.end) if number else None
        smaller = "dm2" if found and found[0] == "dm" and unit == "m2" else found and found[0]
        if not number or not found or smaller not in _AREAS or not 0 < number.value * _AREAS[smaller] < _AREAS[last]:
            return value, unit, end
        value, unit, last, end = value + number.value * _AREAS[smaller] / _AREAS[own], own, smaller, found[1]
