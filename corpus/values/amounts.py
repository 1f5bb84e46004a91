"""Parses a number together with its minus sign, currency or unit."""

from dataclasses import dataclass
from decimal import Decimal

from corpus.model.document import ValueKind
from corpus.values.base import ParseContext, ParsedValue, to_decimal_string
from corpus.values.durations import parse_duration
from corpus.values.lexicon import CURRENCY_FAMILIES, HUNDREDTH, ONE, Currency
from corpus.values.numbers import ParsedNumber, parse_integer, parse_number
from corpus.values.separators import settle_separator
from corpus.values.signs import apply_trailing_minus, parse_leading_sign
from corpus.values.tokens import DASHES
from corpus.values.units import parse_quantity
from corpus.words import multilingual

YEARS = range(1900, 2100)  # A number that stands alone counts as a year only in this range.
_STERLING_CUES = ("£", "gbp", *multilingual("values", "sterling_names"))


@dataclass(slots=True)
class ParsedAmount:
    parsed: ParsedValue
    number: ParsedNumber
    factor: Decimal = ONE  # The unit multiplies the number by this. It is 0.01 for % and for cents.


def parse_amount(context: ParseContext, i: int, min_start: int) -> ParsedAmount | None:
    """Parse the amount whose number starts at `i`. The tokens before `min_start` belong to an earlier value."""
    if not (number := parse_number(context, i)):
        return None
    if number.needs_unit and 0 < min_start == i:  # In "20 cents a mile", the article is not a number.
        return None
    tokens = context.tokens
    start, negative = parse_leading_sign(context, i, min_start)
    in_brackets = tokens.words[i - 1] == "(" and tokens.words[number.end] == ")" and i > min_start
    currency_end = start - 1 if in_brackets else start
    currency = None if number.needs_unit else _find_currency_before(context, currency_end, min_start, number, i)
    if in_brackets and (
        currency or context.lexicon.amounts.percent.match(tokens, number.end + 1)
    ):  # as in $(5) or (5)%
        start, negative, number.end = i - 1, True, number.end + 1
        _add_scale(context, number, context.lexicon.numbers.scales)
    if currency:
        start, also_negative = parse_leading_sign(context, currency[1], min_start)
        negative |= also_negative
    if negative:
        number.value = -number.value
    apply_trailing_minus(context, number)
    if currency:
        return _finish_money(context, start, number, currency[0])
    if not tokens.is_numeric(i) and not _consume_repeated_digits(context, number):
        number.ambiguous = True
    return _finish_with_unit(context, start, i, number)


def is_year(word: str) -> bool:
    return len(word) == 4 and word.isascii() and word.isdigit() and int(word) in YEARS


def _find_currency_before(
    context: ParseContext, i: int, min_start: int, number: ParsedNumber, number_start: int
) -> tuple[Currency, int] | None:
    """Return the currency that ends just before token `i`, and its start."""
    tokens, words = context.tokens, context.lexicon.amounts
    if not tokens.is_numeric(number_start):
        return None
    is_plain = tokens.words[number_start].isdigit() and number.scale == 1
    if tokens.words[i - 1] == "." and tokens.words[i - 2] == "€" and not tokens.is_numeric(i - 3):
        i -= 1  # The symbol is written like an abbreviation, as in "€. 1.000".
    if found := words.currencies.match_before(tokens, i, min_start):
        currency, start = found
        if tokens.is_word(start) and not currency.is_symbol:  # "Euro 1.000,00" is money, but "Euro 2020" is a name.
            is_name = is_plain and (
                is_year(tokens.words[number_start]) or (tokens.raw[start][0].isupper() and number.value < 10)
            )
            return None if is_name or currency.factor < 1 or tokens.words[start] in words.common_words else found
        if tokens.is_word(start) and (tokens.is_attached(start) and tokens.words[start - 1] in ("'", ".")):
            return words.currencies.match_before(tokens, i, start + 1)  # "The country's $5" does not contain S$.
        if i - start > 1 and tokens.words[start] in ("a", "s") and not tokens.is_attached(start + 1):
            return words.currencies.match_before(tokens, i, start + 1)  # "A $5 fee" does not contain A$.
        if tokens.words[start] == "s" and (is_plain or tokens.raw[start] == "s"):
            return None  # "s/n 5" does not contain the symbol S/.
        return None if is_plain and is_year(tokens.words[number_start]) and tokens.is_word(i - 1) else found
    if tokens.raw[i - 1] in words.rare_codes and i > min_start and _looks_like_money(context, number_start, number):
        return Currency(tokens.raw[i - 1]), i - 1
    return None


def _looks_like_money(context: ParseContext, number_start: int, number: ParsedNumber) -> bool:
    """Return whether the number has a scale or separators, which a rare currency code needs as evidence."""
    return number.scale > 1 or (
        len(context.tokens.words[number_start]) > 4 and not context.tokens.words[number_start].isdigit()
    )


def _consume_repeated_digits(context: ParseContext, number: ParsedNumber) -> bool:
    """Extend the number over its repetition in digits, as in "thirty (30) days". Return False if the two differ."""
    tokens = context.tokens
    i = number.end + 1
    words = context.lexicon.amounts
    if tokens.words[i - 1] != "(" or number.needs_unit:
        return True
    if (symbol := words.currencies.match(tokens, i)) and words.currencies.match(tokens, symbol[1] + 2):
        i = symbol[1]  # as in "ten ($10) dollars"
    if not tokens.is_numeric(i):
        return True
    has_sign = tokens.words[i + 1] == "%" and words.percent.match(tokens, i + 3)
    closing = i + 2 if has_sign else i + 1  # The sign is repeated too in "five (5%) percent".
    if tokens.words[closing] != ")":
        return True
    repeated = parse_number(context, i)
    number.end = closing + 1
    return repeated is not None and repeated.value == abs(number.value)


def _add_scale(context: ParseContext, number: ParsedNumber, scales: dict[str, int]) -> bool:
    """Multiply the number by the scale that follows it. Return whether a scale was applied."""
    multiplier = scales.get(context.tokens.words[number.end])
    if multiplier and number.scale == 1:
        number.value, number.scale, number.end = number.value * multiplier, multiplier, number.end + 1
        return True
    return False


def _finish_money(context: ParseContext, start: int, number: ParsedNumber, currency: Currency) -> ParsedAmount:
    """Finish an amount that follows its currency. A scale letter and the currency may come next, as in "$5m USD"."""
    tokens = context.tokens
    word = tokens.words[number.end]
    if tokens.is_attached(number.end) or len(word) > 1 or tokens.raw[number.end] in ("M", "B", "K", "m"):
        _add_scale(context, number, context.lexicon.numbers.scale_letters)
    repeated = context.lexicon.amounts.currencies.match(tokens, context.lexicon.amounts.of.skip(tokens, number.end))
    if repeated and not tokens.is_numeric(repeated[1]) and repeated[0].factor == 1 and tokens.is_word(repeated[1] - 1):
        members = CURRENCY_FAMILIES[currency.name]["members"] if currency.name in CURRENCY_FAMILIES else ()
        if repeated[0].name in (currency.name, *members) or repeated[0].name == "peso":
            currency, number.end = repeated
    return _make_money(context, start, number, currency)


def _make_money(context: ParseContext, start: int, number: ParsedNumber, currency: Currency) -> ParsedAmount:
    code, ambiguous = context.conventions.resolve_currency(currency.name)
    if currency.factor == 1:
        settle_separator(context, number, code, number.end)
    return _make_amount(start, number, "money", currency.factor, code, ambiguous)


def _make_amount(
    start: int,
    number: ParsedNumber,
    kind: ValueKind,
    factor: Decimal = ONE,
    unit: str | None = None,
    ambiguous: bool = False,
) -> ParsedAmount:
    parsed = ParsedValue(
        start, number.end, kind, to_decimal_string(number.value * factor), unit, number.ambiguous or ambiguous
    )
    return ParsedAmount(parsed, number, factor)


def _finish_with_unit(
    context: ParseContext, start: int, number_start: int, number: ParsedNumber
) -> ParsedAmount | None:
    """Finish an amount that has no currency before it, using the unit that follows it, if there is one."""
    tokens, words = context.tokens, context.lexicon.amounts
    i = tokens.skip_hyphen(number.end)
    time_unit = words.duration_names.match(tokens, i + 1) if tokens.words[i] == "-" else None
    if time_unit and tokens.is_word(time_unit[1]) and tokens.words[i + 1] not in words.plural_durations:
        i += 1  # A space has come before the hyphen, as in "three -year period".
    if tokens.words[i] not in words.unit_starts and tokens.words[i + 1] not in DASHES:  # This test saves time.
        return None if number.needs_unit else _make_amount(start, number, "number")
    if number.scale > 1 or number.has_decimals:
        i = words.of.skip(tokens, i)
    if number.needs_unit and tokens.words[i] in words.common_words:
        return None
    counts_pages = tokens.words[i] in context.lexicon.identifier_cues and not number.has_decimals  # as in "245 pp."
    if not counts_pages and (percent := words.percent.match(tokens, i)):
        if number.needs_unit and number.value == 1 and percent[1] == i + 1 and tokens.is_word(i):
            return None  # "As a percent of sales" states no amount.
        factor, number.end = percent
        return _make_amount(start, number, "percent", factor)
    if duration := parse_duration(context, start, number, i):
        return ParsedAmount(duration, number)
    if money := _parse_currency_after(context, start, number_start, number, i):
        return money
    if quantity := parse_quantity(context, start, number, i):
        return ParsedAmount(quantity, number)
    if number.needs_unit:
        return None
    letter = tokens.raw[number.end]  # The letter is a scale in 10k and 1.5M, but not in 3M or "rule 10b".
    is_acronym = tokens.words[number.end + 1] == "&" and tokens.is_attached(number.end + 1)  # as in "17.2 M&A"
    if (
        tokens.is_numeric(number_start)
        and not is_acronym
        and (
            letter == "k"
            or (number.has_decimals and (tokens.is_attached(number.end) or letter == "M" or len(letter) > 2))
        )
    ):
        _add_scale(context, number, context.lexicon.numbers.scale_letters)
    return _make_amount(start, number, "number")


def _parse_currency_after(
    context: ParseContext, start: int, number_start: int, number: ParsedNumber, i: int
) -> ParsedAmount | None:
    """Parse an amount of money whose currency follows the number, at token `i`."""
    tokens, words = context.tokens, context.lexicon.amounts
    if tokens.words[i + 1] in DASHES and tokens.words[i] in (".", ",") and tokens.is_attached(i + 1):
        i += 2  # The dash stands for zero cents, as in "1.000,- €".
    multiplier = context.lexicon.numbers.scale_letters.get(tokens.words[i]) if number.scale == 1 else None
    found = words.currencies.match(tokens, i)
    if (
        multiplier and not found and (found := words.currencies.match(tokens, words.of.skip(tokens, i + 1)))
    ):  # as in 5 M€
        if found[0].factor != 1 or tokens.is_numeric(found[1]):
            return None
        number.value, number.scale = number.value * multiplier, multiplier
    if not found and tokens.raw[i] in words.rare_codes and _looks_like_money(context, number_start, number):
        found = Currency(tokens.raw[i]), i + 1
    if not found or not _is_currency_of(context, number_start, number, i, *found):
        return None
    currency, number.end = found
    if currency.is_symbol:
        apply_trailing_minus(context, number)
    if currency.factor == 1 and not _add_scale(context, number, context.lexicon.numbers.scales):
        _add_hundredths(context, number)
    return _make_money(context, start, number, currency)


def _is_currency_of(
    context: ParseContext, number_start: int, number: ParsedNumber, i: int, currency: Currency, end: int
) -> bool:
    """Return whether the tokens from `i` to `end` really are the currency of the number before them."""
    tokens, conventions = context.tokens, context.conventions
    number_text = tokens.words[number_start]
    if tokens.words[i] == "p":  # It means pence in 6.3p, but not in 1080p or in "a book of 245p."
        return (
            tokens.raw[i] == "p"
            and i == number.end
            and tokens.is_attached(i)
            and (number.value < 100 or number.has_decimals or conventions.mentions("£"))
        )
    if currency.name == "pound":
        return number.scale > 1000 or conventions.mentions(*_STERLING_CUES)
    if number.needs_unit and currency.is_symbol:
        return False
    if is_year(number_text) and number.scale == 1 and (tokens.words[i] in context.lexicon.amounts.common_words):
        return False  # In "in 2019 won", the word "won" is a verb.
    # A symbol between two numbers may belong to the second one, as in "2019 $5".
    if currency.is_symbol and (tokens.is_numeric(end) or tokens.words[end] == "("):
        if not tokens.is_attached(end) and (tokens.is_attached(i) or tokens.words[end + 1] == tokens.words[i]):
            return not tokens.is_attached(end + 2) or not tokens.is_numeric(end + 2)
        if tokens.words[end] == "(":
            return not tokens.is_attached(end)
        return tokens.is_word(i) and not is_year(number_text) and not tokens.is_attached(end)
    return not (tokens.words[i] == "s" or (tokens.words[i] == "a" and not tokens.is_attached(i + 1)))


def _add_hundredths(context: ParseContext, number: ParsedNumber) -> None:
    """Add the cents that follow the currency, as in "12 euros con 30 céntimos" or "thirteen dollars forty-five"."""
    tokens, lexicon = context.tokens, context.lexicon
    joiner = tokens.words[number.end]
    is_point = joiner in lexicon.numbers.decimal_points
    i = number.end
    if is_point or joiner in lexicon.numbers.joiners or joiner == ",":
        i += 1
    if number.has_decimals or not (part := parse_integer(context, i, 1, 99)):
        return
    cents, end = part
    subunit = lexicon.amounts.currencies.match(tokens, end)
    if subunit and subunit[0].factor == HUNDREDTH:
        end = subunit[1]
    elif (i > number.end and not is_point) or cents < 10 or number.value >= 1000 or not _stands_alone(context, end):
        return
    number.value, number.end = number.value + (cents * HUNDREDTH).copy_sign(number.value), end
    number.digits = ""


def _stands_alone(context: ParseContext, end: int) -> bool:
    """Return whether the number that ends at `end` has no scale, unit or month after it."""
    tokens, lexicon, words = context.tokens, context.lexicon, context.lexicon.amounts
    word = tokens.words[words.of.skip(tokens, end)]
    unit_lookups = (words.currencies, words.percent, words.unit_names, words.unit_symbols, words.duration_names)
    if (
        (tokens.is_attached(end) and word not in ".,;)")
        or word in lexicon.numbers.scales
        or word in lexicon.dates.months
    ):
        return False
    return not any(lookup.match(tokens, end) for lookup in unit_lookups)
