"""Parses powers of ten: `10⁶`, `3.2 × 10^-5`, `1.5E+06`."""

import re
from decimal import Decimal
from typing import NamedTuple

from corpus.values.tokens import DASHES, Tokens

_TIMES_SIGNS = ("×", "x", "·", "⋅", "∙", "*")
_MAX_EXPONENT_TOKENS = 5  # as in ^(-12)
_EXPONENT = re.compile(r"[⁻⁺]?[⁰¹²³⁴-⁹]{1,2}|(?:\^|\*\*)(?:[-−–+]?\d\d?|[({][-−–+]?\d\d?[)}])", re.ASCII)
_E_EXPONENT = re.compile(r"[⁻⁺][⁰¹²³⁴-⁹]{1,2}|[-−–+]?\d\d?", re.ASCII)
_EXPONENT_STARTS = frozenset("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺^*-−–+0123456789")
_EXPONENT_TO_ASCII = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−–", "0123456789-+--", "^*(){}")
# A conversion to plain text often turns 10⁶ into 106. Numbers below 103 are more likely to be meant as printed.
_FLATTENED_POWER = re.compile(r"10[3-9]")


class Power(NamedTuple):
    value: Decimal
    end: int
    ambiguous: bool = False


def parse_scientific(tokens: Tokens, i: int, mantissa: Decimal) -> Power | None:
    """Parse a number with a power of ten. Token `i` is its first number, whose value is `mantissa`."""
    after = tokens.words[i + 1]
    if after in _TIMES_SIGNS:
        power = _parse_factor(tokens, i + 2, mantissa)
    elif after == "e" and tokens.is_attached(i + 1):
        is_code = tokens.words[i].isdigit() and tokens.is_numeric(i + 2)  # as in "room 3E10"
        power = None if is_code or not tokens.is_attached(i + 2) else _parse_exponent(tokens, i + 2, _E_EXPONENT)
    elif tokens.words[i] == "10" and (power := _parse_exponent(tokens, i + 1, _EXPONENT)):
        # After a space, raised digits may be the mark of a note.
        return power._replace(ambiguous=not tokens.is_attached(i + 1) and after.isalnum())
    else:
        return None
    return power._replace(value=mantissa * power.value) if power else None


def _parse_factor(tokens: Tokens, i: int, mantissa: Decimal) -> Power | None:
    """Parse the power after a multiplication sign. Its exponent may have lost its raised position."""
    if tokens.words[i] == "10" and (power := _parse_exponent(tokens, i + 1, _EXPONENT)):
        return power
    if mantissa >= 10:
        return None
    if _FLATTENED_POWER.fullmatch(tokens.words[i]):
        return Power(Decimal(10) ** int(tokens.words[i][2]), i + 1, ambiguous=True)
    if tokens.words[i] == "10" and tokens.words[i + 1] in DASHES and tokens.is_attached(i + 1):
        power = _parse_exponent(tokens, i + 1, _E_EXPONENT)
        # Only a true minus sign rules out a range, as in "3 x 10-12 repetitions".
        return power._replace(ambiguous=tokens.words[i + 1] != "−") if power else None
    return None


def _parse_exponent(tokens: Tokens, i: int, pattern: re.Pattern[str]) -> Power | None:
    """Return ten to the power of the exponent that starts at token `i`."""
    if tokens.words[i][:1] not in _EXPONENT_STARTS:
        return None
    for end in range(i + _MAX_EXPONENT_TOKENS, i, -1):
        exponent = "".join(tokens.words[i:end])
        if end <= tokens.count and pattern.fullmatch(exponent) and all(map(tokens.is_attached, range(i + 1, end))):
            return Power(Decimal(10) ** int(exponent.translate(_EXPONENT_TO_ASCII)), end)
    return None
