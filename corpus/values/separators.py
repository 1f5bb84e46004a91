"""Uses the currency to decide what the separator means in an amount such as `12,000 euros`.

Most currencies have two decimals, so three digits after the only separator are thousands. The exceptions are unit
prices and exchange rates, such as `$1.125 per share`.
"""

import re

from babel.numbers import get_currency_precision

from corpus.values.base import ParseContext
from corpus.values.numbers import ParsedNumber
from corpus.values.units import parse_unit

MAX_TOKENS_TO_ITEM = 3  # The priced item is at most this far from "per", as in "per diluted common share".
_TWO_READINGS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def settle_separator(context: ParseContext, number: ParsedNumber, code: str | None, end: int) -> None:
    """Read the separator of an amount of money as a thousands separator, unless the amount needs three decimals.

    `code` is the currency, and `end` is the end of the amount, or of the range that it starts.
    """
    conventions, digits = context.conventions, number.digits
    if number.scale > 1 or not _TWO_READINGS.fullmatch(digits) or conventions.configured_decimal_comma is not None:
        return
    if code and get_currency_precision(code) > 2:  # The dinar has three decimals.
        return
    is_unit_price = _is_unit_price(context, end)
    if abs(number.value) >= 1000:
        number.ambiguous = number.ambiguous and is_unit_price
        return
    # Writers of English use the point as a thousands separator only for the currencies of other countries.
    is_native = "." in digits and not context.lexicon.numbers.decimal_comma and code in ("USD", "GBP")
    has_evidence = is_native or conventions.decimal_comma_evidence is not None
    if digits.endswith("00"):
        is_decimal, number.ambiguous = is_unit_price and has_evidence, is_unit_price or is_native
    elif is_unit_price:
        is_decimal, number.ambiguous = True, not has_evidence
    else:
        is_decimal, number.ambiguous = has_evidence, has_evidence or not digits.endswith("0")
    if not is_decimal:
        number.value *= 1000


def _is_unit_price(context: ParseContext, i: int) -> bool:
    """Return whether the words at `i` make the amount a price per share, per unit of measure or per currency unit."""
    tokens, words = context.tokens, context.lexicon.amounts
    if not (per := words.per.match(tokens, i)):
        return False
    item = per[1]
    if parse_unit(context, item) or words.currencies.match(tokens, item):
        return True
    return not words.priced_items.isdisjoint(tokens.words[item : item + MAX_TOKENS_TO_ITEM])
