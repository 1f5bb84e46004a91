"""Finds the minus sign of an amount, which may come before or after its number."""

from corpus.values.base import ParseContext
from corpus.values.numbers import ParsedNumber
from corpus.values.tokens import DASHES


def parse_leading_sign(context: ParseContext, i: int, min_start: int) -> tuple[int, bool]:
    """Return where the value starts, including any minus sign, and whether it is negative."""
    tokens, words = context.tokens, context.lexicon.numbers
    sign, before = tokens.words[i - 1], tokens.words[i - 2]
    if i <= min_start or (i - 1 == min_start > 0):  # A dash directly after another value makes a range.
        return i, False
    if sign in DASHES and (tokens.is_attached(i) or sign == "−"):
        is_detached = not tokens.is_attached(i - 1) or not (before.isalnum() or before in ")%/" or before in DASHES)
        return (i - 1, True) if is_detached and not tokens.is_numeric(i - 2) else (i, False)
    if sign in words.minus and before not in words.not_after and not tokens.is_numeric(i - 2):
        return i - 1, True
    return i, False


def apply_trailing_minus(context: ParseContext, number: ParsedNumber) -> None:
    """Negate a number that is followed by a minus sign, as in the ledger entries "420.15-" and "420,15 €-".

    Ledgers print two decimals. After any other number in digits, the sign may be punctuation, so it is ambiguous.
    """
    tokens, lexicon, sign = context.tokens, context.lexicon, number.end
    if tokens.words[sign] not in ("-", "−") or not tokens.is_attached(sign) or not number.digits or number.value <= 0:
        return
    after = tokens.words[sign + 1]
    if number.scale > 1 or (tokens.is_attached(sign + 1) and after not in ".,;:)€"):
        return
    next_number = lexicon.amounts.currencies.skip(tokens, sign + 1)
    # The dash may open a range ("$5.00- $7.50"), or be a suspended hyphen ("0.25- and 0.50-inch").
    if after in DASHES or tokens.is_numeric(next_number):
        return
    if (after == "," or after in lexicon.numbers.links) and tokens.is_numeric(sign + 2):
        is_entry = tokens.words[sign + 2][-3:-2] in (".", ",") and not tokens.is_word(tokens.skip_hyphen(sign + 3))
        if not is_entry:
            return
    if number.digits[-3:-2] in (".", ","):
        number.value, number.end = -number.value, sign + 1
    elif after != "," and after not in lexicon.numbers.links:
        number.ambiguous = True
