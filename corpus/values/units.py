"""Parses the unit of a quantity: `km`, `metros cuadrados`, `mg/kg`, `miles per hour`."""

from decimal import Decimal

from corpus.values.base import ParseContext, ParsedValue, to_decimal_string
from corpus.values.numbers import ParsedNumber, parse_number

_LENGTH_UNITS = frozenset({"km", "m", "dm", "cm", "mm", "mi", "yd", "ft", "in"})
_EXPONENTS = {"2": "2", "²": "2", "3": "3", "³": "3"}
_BRACKETS = {"[": "]", "(": ")", "<": ">", "{": "}"}
_TIME_SYMBOLS = {"Y": "yr", "M": "mo", "W": "wk", "D": "d", "TH": "h", "TM": "min", "TS": "s"}
# Deeds give one area in several units, as in "dos hectáreas, tres áreas".
_SQUARE_METRES = {"ha": Decimal(10_000), "a": Decimal(100), "ca": Decimal(1), "m2": Decimal(1), "dm2": Decimal("0.01")}
_SQUARE_METRES["cm2"] = Decimal("0.0001")


def parse_quantity(context: ParseContext, start: int, number: ParsedNumber, i: int) -> ParsedValue | None:
    """Parse the quantity that `number` begins. `i` is the token at which its unit would start."""
    tokens = context.tokens
    closing = _BRACKETS.get(tokens.words[i])  # as in "20 [kg]"
    if closing:
        i += 1
    if not (found := parse_unit(context, i)) or closing not in (None, tokens.words[found[1]]):
        return None
    unit, end = found
    if closing:
        if len(unit) == 1:
            return None  # In "section 12(g)", the letter is not a unit.
        end += 1
    is_symbol = not context.lexicon.amounts.unit_names.match(tokens, i)
    if is_symbol and (number.needs_unit or (not tokens.is_numeric(number.end - 1) and len(unit) == 1)):
        return None
    if is_symbol and i > number.end and len(unit) == 1 and unit.isupper():
        return None  # The letter is a part of a code, as in "23.019.475-V".
    if is_symbol and tokens.words[end : end + 2] == ["/", "z"]:
        return None  # In "m/z", the m is a mass.
    if unit == "a" and not context.conventions.mentions(*context.lexicon.amounts.land_cues):
        return None  # "Tres áreas" are mostly fields of work.
    value = number.value
    if not is_symbol and (unit in _SQUARE_METRES or unit == "m"):
        value, unit, end = _add_smaller_areas(context, value, unit, end)
    if per := _parse_per_unit(context, end):
        unit, end = f"{unit}/{per[0]}", per[1]
    # "Pounds" may be money. In a document that writes amounts like £5m, "5m" may mean five million.
    ambiguous = (unit == "lb" and not is_symbol) or (
        unit == "m" and tokens.is_attached(i) and context.conventions.mentions("£")
    )
    return ParsedValue(start, end, "quantity", to_decimal_string(value), unit, number.ambiguous or ambiguous)


def parse_unit(context: ParseContext, i: int) -> tuple[str, int] | None:
    """Return the canonical symbol and the end of the unit at `i`."""
    tokens, words = context.tokens, context.lexicon.amounts
    power = words.powers.match(tokens, i)
    name_start = tokens.skip_hyphen(power[1]) if power else i
    if not (found := words.unit_names.match(tokens, name_start) or _parse_symbol(context, name_start)):
        return None
    unit, end = found
    if unit in _LENGTH_UNITS:
        if power:
            return unit + power[0], end
        if tokens.words[end] in _EXPONENTS and (tokens.is_attached(end) or not tokens.is_numeric(end)):
            return unit + _EXPONENTS[tokens.words[end]], end + 1
        if after := words.powers.match(tokens, end):
            return unit + after[0], after[1]
    return None if power or (tokens.is_numeric(end) and tokens.is_attached(end)) else found


def _parse_symbol(context: ParseContext, i: int) -> tuple[str, int] | None:
    tokens, words = context.tokens, context.lexicon.amounts
    if not (found := words.unit_symbols.match(tokens, i)):
        return None
    end = found[1]
    is_word_part = (
        tokens.words[end] in ("'", ".") and tokens.is_attached(end + 1) and tokens.is_word(end + 1)
    )  # as in "l'anno"
    is_word_part |= tokens.raw[i].isupper() and tokens.words[end] == "-" and tokens.is_attached(end + 1)  # as in L-202
    return None if is_word_part or (tokens.raw[i] in words.ambiguous_symbols and tokens.is_word(end)) else found


def _parse_per_unit(context: ParseContext, i: int) -> tuple[str, int] | None:
    """Return the symbol and the end of a denominator such as "per hour" or "/kg"."""
    tokens, words = context.tokens, context.lexicon.amounts
    if not (per := words.per.match(tokens, i)):
        return None
    i = per[1]
    time_name = words.duration_names.match(tokens, i)
    if time := time_name[0] if time_name else words.duration_symbols.get(tokens.raw[i]):
        factor, designator = time
        symbol = _TIME_SYMBOLS[designator] if factor == 1 else "ms" if factor < 1 else None
        return (symbol, time_name[1] if time_name else i + 1) if symbol else None
    return parse_unit(context, i)


def _add_smaller_areas(context: ParseContext, value: Decimal, unit: str, end: int) -> tuple[Decimal, str, int]:
    """Add the smaller units of area that follow, and return the total, its unit and its end.

    In "126 metros 63 decímetros cuadrados", the last word squares both units.
    """
    tokens, words = context.tokens, context.lexicon.numbers
    main_unit = previous_unit = "m2" if unit == "m" else unit
    while True:
        i = end + 1 if tokens.words[end] == "," else end
        if tokens.words[i] in words.joiners or tokens.words[i] in words.decimal_points:
            i += 1
        number = parse_number(context, i)
        found = parse_unit(context, number.end) if number else None
        if not number or not found:
            return value, unit, end
        smaller = "dm2" if found[0] == "dm" and unit == "m2" else found[0]
        if (
            smaller not in _SQUARE_METRES
            or not 0 < number.value * _SQUARE_METRES[smaller] < _SQUARE_METRES[previous_unit]
        ):
            return value, unit, end
        value, unit, previous_unit, end = (
            value + number.value * _SQUARE_METRES[smaller] / _SQUARE_METRES[main_unit],
            main_unit,
            smaller,
            found[1],
        )
