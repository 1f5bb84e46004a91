"""Parses one number that is written in digits, in words or in both: `1.250,5`, `dos mil y media`, `3 hundred`."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from corpus.values.base import ParseContext
from corpus.values.conventions import DocumentConventions
from corpus.values.lexicon import UNICODE_FRACTIONS, Numeral
from corpus.values.powers import parse_scientific

MAX_NUMBER_LENGTH = 26  # characters; Decimal is exact up to 28 digits.
MAX_NUMERALS = 40  # number words in one number; 999,999,999,999,999 has 24.
DOZEN = 12  # This is the smallest scale word. Unlike with larger ones, no smaller number can be added after it.
HALF = Decimal("0.5")
_NUMBER_FORMAT = re.compile(r"([1-9]\d{0,2}([.,'])(?:\d{3}\2)*\d{3}|[1-9]\d?(,)(?:\d\d,)+\d{3}|\d*)(?:([.,'])(\d+))?")


@dataclass(slots=True)
class ParsedNumber:
    value: Decimal
    end: int
    scale: int = 1  # This is the value of its final scale word, as in "2.5 million".
    ambiguous: bool = False
    needs_unit: bool = False  # An article or "half" is a number only if a unit follows.
    is_inexact: bool = False  # A fraction such as a third has no exact decimal, so it gives no value.
    digits: str = ""  # This is the number as printed, if it is only digits and separators.

    @property
    def has_decimals(self) -> bool:
        return self.value != self.value.to_integral_value()


def parse_digits(digits: str, conventions: DocumentConventions) -> tuple[Decimal, bool] | None:
    """Return the value of a string of digits and separators, and whether that value is ambiguous."""
    if len(digits) > MAX_NUMBER_LENGTH:
        return None
    if digits.isdigit():
        return Decimal(digits), False
    if not (parts := _NUMBER_FORMAT.fullmatch(digits)):
        return None
    integer_part, group_separator, lakh_separator, decimal_separator, decimals = parts.groups()
    group_separator = group_separator or lakh_separator
    if decimal_separator and decimal_separator == group_separator:
        return None
    if group_separator in (".", ",") and not decimal_separator and integer_part.count(group_separator) == 1:
        # Only the document's conventions can tell whether 1,250 has a decimal separator or a thousands separator.
        decimal_comma, ambiguous = conventions.decimal_comma
        is_decimal = decimal_comma == (group_separator == ",")
        return Decimal(integer_part.replace(group_separator, "." if is_decimal else "")), ambiguous
    if group_separator:
        integer_part = integer_part.replace(group_separator, "")
    return Decimal(f"{integer_part or 0}.{decimals or 0}"), False


def parse_number(context: ParseContext, i: int) -> ParsedNumber | None:
    tokens, words = context.tokens, context.lexicon.numbers
    if tokens.is_numeric(i):
        number = _parse_numeric_tokens(context, i)
        if number is None or not tokens.is_word(tokens.skip_hyphen(number.end)):
            return number if number and number.value.adjusted() < MAX_NUMBER_LENGTH else None
    elif tokens.words[i] in UNICODE_FRACTIONS:
        number = ParsedNumber(UNICODE_FRACTIONS[tokens.words[i]], i + 1)
    elif (quarter := context.lexicon.times.quarter.match(tokens, i)) and tokens.words[quarter[1]] in words.scales:
        number = ParsedNumber(HALF / 2, quarter[1])
    elif half := words.halves.match(tokens, i):
        number = ParsedNumber(HALF, half[1], needs_unit=True)
    elif one := words.words_for_one.match(tokens, i):
        after = tokens.words[one[1]]  # "Uno" is an article in "uno studio", but a number in "uno e mezzo".
        is_number = tokens.words[i] in words.pronouns and (not after.isalpha() or after in words.joiners | words.over)
        number = ParsedNumber(Decimal(1), one[1], needs_unit=not is_number)
    elif (numerals := words.numerals(tokens.words[i])) and numerals[0].addend is not None:
        number = _parse_cardinal(context, i, None)
        if number is None:
            return None
        _add_decimals(context, number)
    else:
        return None
    if number.scale == 1:
        _add_fraction(context, number, i)
        number = _apply_scale_words(context, number)
    if number.scale > 1:
        _add_fraction(context, number, i)
    return number if number.value.adjusted() < MAX_NUMBER_LENGTH else None


def parse_integer(context: ParseContext, i: int, low: int, high: int) -> tuple[int, int] | None:
    """Return the value and the end of an integer between `low` and `high`, such as a day or an hour."""
    word = context.tokens.words[i]
    if word.isdecimal() and word.isascii():
        return (int(word), i + 1) if len(word) <= len(str(high)) and low <= int(word) <= high else None
    number = _parse_cardinal(context, i, None) if context.lexicon.numbers.numerals(word) else None
    return (int(number.value), number.end) if number and low <= number.value <= high else None


def _parse_numeric_tokens(context: ParseContext, i: int) -> ParsedNumber | None:
    """Parse a number in digits. It may have spaces as thousands separators (40 000) or a fraction (2 1/2)."""
    tokens = context.tokens
    digits, end = tokens.words[i], i + 1
    if len(digits) <= 3 and digits.isdigit() and digits[0] != "0" and _is_digit_group(tokens.words[end]):
        while end - i < 6 and _is_digit_group(tokens.words[end]) and digits.isdigit():
            digits, end = digits + tokens.words[end], end + 1
        # More numbers on either side suggest a table row that was extracted as plain text.
        is_table_row = tokens.is_numeric(i - 1) or tokens.is_numeric(end)
        if is_table_row or (context.conventions.groups_with_commas and tokens.words[i + 1][0] != "0"):
            digits, end = tokens.words[i], i + 1
    if not (found := parse_digits(digits, context.conventions)):
        return None
    number = ParsedNumber(found[0], end, ambiguous=found[1])
    if power := parse_scientific(tokens, i, number.value):
        number.value, number.end, number.ambiguous = power.value, power.end, number.ambiguous or power.ambiguous
    elif tokens.words[end] in UNICODE_FRACTIONS:
        number.value, number.end = number.value + UNICODE_FRACTIONS[tokens.words[end]], end + 1
    elif fraction := _parse_slash_fraction(context, i):
        number.value, number.end = fraction, i + 3
    elif digits.isdigit() and (fraction := _parse_slash_fraction(context, end)):
        number.value, number.end = number.value + fraction, end + 3
    else:
        number.digits = digits
    return number


def _is_digit_group(word: str) -> bool:
    return word[:3].isdigit() and word.isascii() and (len(word) == 3 or (len(word) > 4 and word[3] in ".,"))


def _parse_slash_fraction(context: ParseContext, i: int) -> Decimal | None:
    """Parse a common fraction that is written with a slash, such as 3/4."""
    numerator, slash, denominator, after = context.tokens.words[i : i + 4]
    if slash not in ("/", "⁄") or denominator not in ("2", "4", "5", "8", "16") or after == "/":
        return None
    if numerator in ("1", "2", "3", "4", "5", "7") and int(numerator) < int(denominator):
        return Decimal(numerator) / int(denominator)
    return None


def _apply_scale_words(context: ParseContext, number: ParsedNumber) -> ParsedNumber:
    """Return the number multiplied by the scale words that follow it, if there are any."""
    following = context.lexicon.numbers.numerals(context.tokens.words[context.tokens.skip_hyphen(number.end)])
    if following and following[0].multiplier and (scaled := _parse_cardinal(context, number.end, number)):
        i = context.lexicon.amounts.of.skip(context.tokens, scaled.end)
        larger = context.lexicon.numbers.scales.get(context.tokens.words[i], 0)
        if i > scaled.end and larger > scaled.scale > 1:  # as in "2 miles de millones"
            scaled.value, scaled.scale, scaled.end = scaled.value * larger, scaled.scale * larger, i + 1
        return scaled
    return number


class _NumeralAccumulator:
    """Adds up the numerals of a number. Each term must fit into the trailing zeros of the previous term.

    `limits[k]` is the exclusive upper limit for the term after `terms[k]`. After "two hundred", it is 100.
    """

    def __init__(self, terms: list[Decimal]) -> None:
        self.terms, self.limits, self.scale = terms, [0] * len(terms), 1

    def try_append(self, numeral: Numeral) -> bool:
        """Add the numeral or multiply by it. Return False if it cannot continue this number."""
        if numeral.multiplier and self.terms and self._try_multiply(numeral.multiplier):
            return True
        if numeral.addend is None or (self.terms and not 0 < numeral.addend < self.limits[-1]):
            return False
        self.add(Decimal(numeral.addend), _limit_after(numeral.addend))
        self.scale = numeral.multiplier or 1
        return True

    def add(self, term: Decimal, limit: int) -> None:
        self.terms.append(term)
        self.limits.append(limit)
        self.scale = 1

    def _try_multiply(self, multiplier: int) -> bool:
        first = len(self.terms) - 1
        while first and self.terms[first - 1] < multiplier:
            first -= 1
        product = sum(self.terms[first:], Decimal(0)) * multiplier
        starts_new_term = self.scale >= multiplier > DOZEN or self.terms[-1] >= multiplier == 100  # as in "millecento"
        if starts_new_term or (first and product >= self.limits[first - 1]):
            return False
        self.terms[first:] = [product]
        self.limits[first:] = [multiplier if multiplier > DOZEN else 0]
        self.scale = multiplier
        return True


def _limit_after(number: int) -> int:
    """Return the exclusive upper limit for a term that follows this number, such as 10 after "twenty"."""
    return next((limit for limit in (1000, 100, 10) if number > 10 and number % limit == 0), 0)


def _parse_cardinal(context: ParseContext, i: int, prefix: ParsedNumber | None) -> ParsedNumber | None:
    """Parse the number words at `i`. They may continue `prefix`, which is a number that was already parsed."""
    tokens, words = context.tokens, context.lexicon.numbers
    total = _NumeralAccumulator([prefix.value] if prefix else [])
    number = up_to_last_scale = None
    for _ in range(MAX_NUMERALS):
        position = tokens.skip_hyphen(i) if total.terms else i
        has_joiner = bool(total.terms) and tokens.words[position] in words.joiners
        if has_joiner or (
            not prefix and total.scale >= 1000 and _continues_after_comma(context, position, total.scale)
        ):
            position += 1
        numerals, limit = words.numerals(tokens.words[position]), total.limits[-1] if total.limits else 0
        if has_joiner and not _continues_after_joiner(context, position, limit, numerals):
            break
        if total.scale > 1:
            up_to_last_scale = number
        if numerals:
            if not all(map(total.try_append, numerals)):
                # In "two million and three million", the word "three" belongs to the next number.
                return up_to_last_scale if up_to_last_scale and numerals[0].addend is None else number
        elif total.scale > 1 and (term := _parse_digit_term(context, position, limit, has_joiner)):
            total.add(term, 0)
        else:
            break
        i = position + 1
        number = ParsedNumber(sum(total.terms, Decimal(0)), i, total.scale, bool(prefix and prefix.ambiguous))
    if (
        prefix
        and not prefix.needs_unit
        and number
        and up_to_last_scale
        and number.scale == 1
        and up_to_last_scale.scale > 1000
    ):
        return up_to_last_scale  # In "$5 million two years ago", the word "two" starts another number.
    return number


def _continues_after_joiner(context: ParseContext, i: int, limit: int, numerals: tuple[Numeral, ...]) -> bool:
    """Return whether the word after "and" continues the same number."""
    tokens, words = context.tokens, context.lexicon.numbers
    if limit == 10:
        return words.joins_tens and bool(numerals)
    if numerals and numerals[0].addend is None:
        return False
    if numerals and tokens.words[i] in words.articles:  # It is a number in "un milione e uno", if no noun follows.
        amounts = context.lexicon.amounts
        units = (amounts.currencies, amounts.unit_names, amounts.unit_symbols)
        has_unit = (
            any(lookup.match(tokens, i + 1) for lookup in units) and tokens.words[i + 1] not in amounts.common_words
        )
        is_last = tokens.words[i] in words.pronouns and not tokens.is_word(i + 1)
        return (has_unit or is_last) and not words.fractions.match(tokens, i + 1)
    return not words.fractions.match(tokens, tokens.skip_hyphen(i + 1))


def _continues_after_comma(context: ParseContext, i: int, scale: int) -> bool:
    """Return whether a number continues after a comma.

    It does in "one million, five hundred thousand", but not in "ten thousand, five of whom".
    """
    tokens, words = context.tokens, context.lexicon.numbers
    if tokens.words[i] != ",":
        return False
    for _ in range(2):  # Up to two words may come before the scale, as in "twenty-five thousand".
        if not words.numerals(tokens.words[i := i + 1]) or tokens.words[i] in words.articles:
            return False
        i = tokens.skip_hyphen(i + 1) - 1
        if multiplier := words.scales.get(tokens.words[i + 1]):
            return bool(multiplier < scale)
    return False


def _parse_digit_term(context: ParseContext, i: int, limit: int, has_joiner: bool) -> Decimal | None:
    """Parse a later term that is in digits, such as 300 in "2 millones 300 mil" or 21 in "3 hundred and 21"."""
    word, multiplier = context.tokens.words[i], context.lexicon.numbers.scales.get(context.tokens.words[i + 1])
    if word.isascii() and word.isdigit() and len(word) <= 3 and (multiplier or (has_joiner and limit == 100)):
        return Decimal(word) if 0 < int(word) * (multiplier or 1) < limit else None
    return None


def _add_decimals(context: ParseContext, number: ParsedNumber) -> None:
    """Add the decimals after "point" to the number. They may be spelled digit by digit or as one number."""
    tokens = context.tokens
    if tokens.words[number.end] not in context.lexicon.numbers.decimal_points:
        return
    digits, i = "", number.end + 1
    while len(digits) < 9 and tokens.words[i] not in context.lexicon.numbers.articles:
        part = _parse_cardinal(context, i, None)
        if part and part.scale > 1000 and not int(part.value) % part.scale:  # as in "two point five million"
            digits, i = digits + str(int(part.value / part.scale)), part.end - 1
            break
        if part is None:
            break
        digits, i = digits + str(int(part.value)), part.end
    if digits and not context.lexicon.numbers.fractions.match(tokens, i):
        number.value, number.end, number.scale = number.value + Decimal(f"0.{digits}"), i, 1


def _add_fraction(context: ParseContext, number: ParsedNumber, start: int) -> None:
    """Extend the number with a fraction: "three quarters", "two and a half", "dos enteros y cinco centésimas"."""
    tokens, words, amounts = context.tokens, context.lexicon.numbers, context.lexicon.amounts
    if not tokens.is_numeric(start) and (
        fraction := _parse_denominator(context, number) or _parse_ratio(context, number)
    ):
        after = amounts.of.skip(tokens, fraction.end)
        if not number.needs_unit or tokens.words[after] in words.scales or amounts.percent.match(tokens, after):
            number.value, number.end, number.is_inexact = fraction.value, fraction.end, fraction.is_inexact
            number.scale, number.needs_unit, number.ambiguous = 1, False, fraction.ambiguous
            _skip_to_scale(context, number)
        return
    i = number.end
    has_whole = tokens.words[i] in words.whole_parts
    if has_whole:
        i = number.end = i + 1
        number.needs_unit = False
    is_joined = (
        tokens.words[i] in words.joiners
        or tokens.words[i] in words.decimal_points
        or (has_whole and tokens.words[i] == ",")
    )
    fraction_start = i + 1 if is_joined else i
    if (is_joined or has_whole) and not number.needs_unit and (part := parse_fraction(context, fraction_start)):
        # "A million and a half" adds half a million, but "a hundred and a half" adds only 0.5.
        scale = number.scale if number.scale != 100 else 1
        if part.value < 1:
            number.value, number.end, number.is_inexact = number.value + part.value * scale, part.end, part.is_inexact


def _parse_ratio(context: ParseContext, numerator: ParsedNumber) -> ParsedNumber | None:
    """Parse a ratio such as "uno su venti", if no word follows it."""
    if context.tokens.words[numerator.end] not in context.lexicon.numbers.over:
        return None
    denominator = parse_integer(context, numerator.end + 1, int(numerator.value) + 1, 10**6)
    if denominator and not context.tokens.is_word(denominator[1]):
        return _divide(numerator.value, *denominator)
    return None


def _divide(numerator: Decimal, denominator: int, end: int, ambiguous: bool = False) -> ParsedNumber:
    is_inexact = bool(10**12 % (Fraction(numerator) / denominator).denominator)
    return ParsedNumber(numerator / denominator, end, ambiguous=ambiguous, is_inexact=is_inexact)


def parse_fraction(context: ParseContext, i: int) -> ParsedNumber | None:
    """Parse a fraction in words, such as "half" or "three quarters"."""
    tokens, words = context.tokens, context.lexicon.numbers
    if half := words.halves.match(tokens, i):
        return ParsedNumber(HALF, half[1])
    numerator = (
        ParsedNumber(Decimal(1), i + 1) if tokens.words[i] in words.articles else _parse_cardinal(context, i, None)
    )
    return _parse_denominator(context, numerator) if numerator else None


def _parse_denominator(context: ParseContext, numerator: ParsedNumber) -> ParsedNumber | None:
    """Parse the denominator word that follows a numerator, and return the fraction."""
    i = context.tokens.skip_hyphen(numerator.end)
    if not (found := context.lexicon.numbers.fractions.match(context.tokens, i)):
        return None
    (denominator, is_plural), end = found
    # Only one quarter and three quarters are fractions: "four quarters" means a year.
    if is_plural == (numerator.value == 1) or (denominator == 4 and numerator.value not in (1, 3)):
        return None
    return _divide(numerator.value, denominator, end, ambiguous=denominator == 4 and end == numerator.end + 1)


def _skip_to_scale(context: ParseContext, number: ParsedNumber) -> None:
    """Extend the number over "of a" in a phrase such as "three quarters of a million"."""
    tokens, words = context.tokens, context.lexicon.numbers
    i = words.words_for_one.skip(tokens, context.lexicon.amounts.of.skip(tokens, number.end))
    if tokens.words[i] in words.scales:
        number.end, number.ambiguous = i, False
