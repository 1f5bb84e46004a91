"""Recognises the numbers and years in the text of a cell, which is given as code points."""

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.layout.characters import CASED_LETTER, DIGIT, RIGHT_TO_LEFT, UNSPACED, character_classes
from corpus.stages.layout.keywords import NOT_AVAILABLE_WORDS
from corpus.util.jit import inline, kernel

MAX_NUMBER_LETTERS = 2  # They may be a unit or a footnote mark.
MAX_PLACEHOLDER_LENGTH = 6  # characters
CURRENCY_SIGNS = tuple(map(ord, "$€£¥"))
DASHES = tuple(map(ord, "-–—−"))
SEPARATORS = tuple(map(ord, ".,"))
SPACE, DOT, PERCENT, ZERO = map(ord, " .%0")
_EXPONENT_LETTERS = tuple(map(ord, "Eex"))
_DATE_SEPARATORS = tuple(map(ord, "./"))
_EQUALS = ord("=")
_LOWER_CASE_BIT = 0x20


@inline
def is_digit(code: int) -> bool:
    return character_classes(code) & DIGIT != 0


@kernel
def is_number(text: StructArray) -> bool:
    """Return whether a text is a number, a range of numbers, or a dash in the place of a number."""
    digits = zeros = letters = dashes = others = 0
    for k, code in enumerate(text):
        if is_digit(code):
            if letters and not digits:
                return False
            digits += 1
            zeros += code == ZERO
        elif character_classes(code) & (CASED_LETTER | UNSPACED | RIGHT_TO_LEFT):
            letters += 1
            is_code = k + 1 < len(text) and is_digit(text[k + 1]) and code not in _EXPONENT_LETTERS  # as in 4Q23
            if letters > MAX_NUMBER_LETTERS or is_code:
                return False
        elif code in CURRENCY_SIGNS:
            letters = letters if digits else 0  # as in US$
        elif code == _EQUALS:
            return False
        elif code in DASHES:
            dashes += 1
        elif code in SEPARATORS:
            zeros = -len(text)
            others += 1
        elif code != SPACE and code != PERCENT:
            others += 1
    if digits:
        return not digits == zeros == 3  # £000 is a unit.
    return dashes > 0 and letters + others == 0


@kernel
def has_year(text: StructArray) -> bool:
    """Return whether a text holds a year, and no other number than those of a date."""
    years = others = length = digits = separators = 0
    is_decimal = False
    for k in range(len(text) + 1):
        if k < len(text) and is_digit(text[k]):
            length, digits = length + 1, digits + 1
            continue
        separators += k < len(text) and text[k] in _DATE_SEPARATORS
        first = k - length
        if length == 4 and 10 * (int(text[first]) - ZERO) + int(text[first + 1]) - ZERO in (19, 20):
            years += 1
            is_decimal |= first > 1 and text[first - 1] in SEPARATORS and is_digit(text[first - 2])
            is_decimal |= k + 1 < len(text) and text[k] in SEPARATORS and is_digit(text[k + 1])
            if first and text[0] in CURRENCY_SIGNS:
                return False
        elif length > 2 and text[first] != ZERO:
            return False
        elif length:
            others += 1
        length = 0
    is_short_date = others == 3 and separators == 2 and digits + separators == len(text) <= len("31.12.99")
    return is_short_date or (years > 0 and (others >= 2 or not is_decimal))


@inline
def has_separator(number: StructArray) -> bool:
    for code in number:  # noqa: SIM110
        if code in SEPARATORS:
            return True
    return False


def _pack_word(text: StructArray) -> int:
    """Return a short word as one integer, without its case and its full stops."""
    packed = 0
    for code in text[:MAX_PLACEHOLDER_LENGTH]:
        if code != DOT:
            packed = 256 * packed + (int(code) | _LOWER_CASE_BIT)
    return packed


pack_word = inline(_pack_word)
# These words stand in the place of a number: "n/a".
PLACEHOLDERS = np.array([_pack_word(np.array(list(map(ord, word)))) for word in NOT_AVAILABLE_WORDS])
