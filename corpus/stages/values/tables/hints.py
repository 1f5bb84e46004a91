"""Finds what a label, a header or a line above a table says about its numbers.

Examples are "£'000" and "in millions, except per share".
"""

from dataclasses import dataclass, field
from typing import Literal

from corpus.stages.values.tables.words import load_table_words
from corpus.values.base import ParseContext
from corpus.values.units import parse_unit

MAX_SHORT_TEXT_TOKENS = 8  # In a longer text, a scale word counts only with "in", a currency or brackets.
# The category says what the numbers of a row or a column are. A "count" (employees) is taken as printed, and a
# "scaled_count" (subscribers) takes the table's scale. A "likely_count" (stores) may also be the name of a segment.
# An "other" row comes before the first row of money, and does not take the table's currency.
Category = Literal["percent", "per_share", "shares", "count", "likely_count", "scaled_count", "per_unit", "other"]


@dataclass(slots=True, unsafe_hash=True)
class UnitHints:
    """What one text says about the scale, currency, unit and category of the numbers that it describes.

    Two hints are equal if they have the same effect on a number, whatever the words of their texts are.
    """

    scale: int | None = None
    share_scale: int | None = None
    currency: str | None = None  # This is a code or a currency family.
    factor: int = 1  # This is 100 if the numbers are in cents.
    unit: str | None = None  # This is the unit of a quantity.
    category: Category | None = None
    is_rate: bool = False  # The text names a margin or a change, which may or may not be a percentage.
    is_unscaled: bool = False  # The text gives a currency without a scale, as in "(in euros)".
    is_only_unit: bool = field(default=False, compare=False)  # The text is only a currency, perhaps with a scale.
    # These are the words of the text with more than three characters, and those of them that come after "except".
    long_words: frozenset[str] = field(default=frozenset(), compare=False)
    excepted_words: set[str] = field(default_factory=set, compare=False)


def parse_hints(context: ParseContext) -> UnitHints:
    tokens, words = context.tokens, load_table_words(context.lexicon.language)
    hints = UnitHints(long_words=frozenset(word for word in tokens.words if len(word) > 3))
    hints.is_rate = words.rates.occurs_in(tokens)
    if words.hint_words.isdisjoint(tokens.words):
        return hints
    scales = _find_scales(context)
    exceptions = words.except_words.find_all(tokens, scales[0][1] if scales else 0)
    except_start = next((start for _, start, _ in exceptions), tokens.count)
    clause_start = 0
    for multiplier, start, end in scales:
        clause_words = tokens.words[max(clause_start, except_start) if start > except_start else clause_start : start]
        mentions_shares = (
            _mentions_shares(context, clause_words)
            or tokens.words[context.lexicon.amounts.of.skip(tokens, end)] in words.shares
        )
        if mentions_shares:
            hints.share_scale = multiplier
        is_for_shares_alone = mentions_shares and not any(
            word in context.lexicon.numbers.joiners for word in clause_words[1:]
        )
        if hints.scale is None and start < except_start and not is_for_shares_alone:
            hints.scale = multiplier
        clause_start = end
    if except_start < tokens.count and hints.scale:
        rest = tokens.words[except_start + 1 : tokens.count]
        hints.excepted_words = {word for word in rest if len(word) > 3}
        if hints.share_scale is None and _mentions_shares(context, rest):
            hints.share_scale = 1
    _set_currency(context, hints, except_start)
    if hints.currency is None and (hints.scale or ")" in tokens.words):
        hints.unit = _find_unit(context)
    hints.category = _find_category(context, except_start if hints.scale else tokens.count)
    if hints.currency:
        names = {i for _, start, end in context.lexicon.amounts.currencies.find_all(tokens) for i in range(start, end)}
        others = [word for i, word in enumerate(tokens.words) if word.isalpha() and i not in names]
        others = [word for word in others if word not in words.in_words and word not in words.unit_fillers]
        hints.is_only_unit = len(others) <= (hints.scale is not None)
        first = min(names, default=0)
        first -= tokens.words[first - 1] in words.in_words
        is_in_brackets = tokens.words[first - 1] == "(" and tokens.words[max(names, default=0) + 1] == ")"
        hints.is_unscaled = (hints.is_only_unit or is_in_brackets) and not hints.scale
    return hints


def _mentions_shares(context: ParseContext, clause_words: list[str]) -> bool:
    """Return whether the words mention shares, other than in a phrase such as "per share"."""
    words = load_table_words(context.lexicon.language)
    return any(
        word in words.shares and words.per.isdisjoint(clause_words[max(k - 3, 0) : k])
        for k, word in enumerate(clause_words)
    )


def _find_scales(context: ParseContext) -> list[tuple[int, int, int]]:
    """Return the multiplier, start and end of each scale word that does not belong to a number."""
    tokens, lexicon, words = context.tokens, context.lexicon, load_table_words(context.lexicon.language)
    currencies, found = lexicon.amounts.currencies, []
    for multiplier, start, end in words.scales.find_all(tokens):
        before = tokens.words[start - 1]
        if tokens.is_numeric(start - 2 if before == ")" else start - 1) and not (len(before) == 4 and before.isdigit()):
            continue
        if lexicon.numbers.numerals(before) or before in lexicon.numbers.articles or before in words.per:
            continue
        has_currency = currencies.match_before(tokens, start) or currencies.match(
            tokens, lexicon.amounts.of.skip(tokens, end)
        )
        is_set_apart = before in "(,;" and not lexicon.amounts.of.match(tokens, end)
        counts_things = (
            lexicon.amounts.of.match(tokens, end) and not has_currency and tokens.count > MAX_SHORT_TEXT_TOKENS
        )
        if (
            (before in words.in_words and not counts_things)
            or has_currency
            or is_set_apart
            or tokens.count <= MAX_SHORT_TEXT_TOKENS
        ):
            found.append((multiplier, start, end))
    if found:
        return found
    for i, word in enumerate(tokens.words[: tokens.count]):
        multiplier = 1000 if word == "000" else lexicon.numbers.scale_letters.get(word)
        currency = currencies.match(tokens, i)
        if currency and currency[0].factor > 1 and not tokens.is_numeric(i - 1) and not tokens.is_numeric(currency[1]):
            return [(int(currency[0].factor), i, currency[1])]  # as in MEUR
        if multiplier and not tokens.is_numeric(i - 1):
            start = i - 1 if tokens.words[i - 1] in ("'", "‘", "/") else i
            after = currencies.match(tokens, lexicon.amounts.of.skip(tokens, i + 1))
            if currencies.match_before(tokens, start) or (after and not tokens.is_numeric(after[1])):
                return [(multiplier, i, i + 1)]
            if word == "000" and (start < i or tokens.words[i + 1] in ("s", "'", ")")):
                return [(multiplier, i, i + 1)]
    return []


def _set_currency(context: ParseContext, hints: UnitHints, end: int) -> None:
    """Set the currency of the hints from a currency that does not belong to a number."""
    tokens, amounts, words = context.tokens, context.lexicon.amounts, load_table_words(context.lexicon.language)
    for currency, start, stop in amounts.currencies.find_all(tokens, 0, end):
        before, after = tokens.words[start - 1], tokens.words[stop]
        if currency.is_symbol and after != "000" and tokens.is_numeric(stop + 1 if after == "(" else stop):
            continue
        is_set_apart = before in words.in_words or before in "(,"
        if currency.factor < 1:
            if (is_set_apart or after in ")" or after in words.per) and before not in words.per:
                hints.currency, hints.factor = currency.name, 100
        elif (
            tokens.words[start] not in amounts.common_words
            and (hints.scale or is_set_apart or currency.is_symbol)
            and hints.currency in (None, "dollar")
        ):
            hints.currency = currency.name


def _find_unit(context: ParseContext) -> str | None:
    """Return the unit in a text such as "Weight (kg)" or "thousands of tonnes"."""
    tokens, in_words = context.tokens, load_table_words(context.lexicon.language).in_words
    for i in range(1, tokens.count):
        before = tokens.words[i - 1]
        is_cued = before == "(" or before in in_words or context.lexicon.amounts.of.match_before(tokens, i)
        if is_cued and (unit := parse_unit(context, i)) and tokens.words[unit[1]] in "),":
            return unit[0]
    return None


def _find_category(context: ParseContext, end: int) -> Category | None:
    tokens, words = context.tokens, load_table_words(context.lexicon.language)
    has_amount = any(
        tokens.is_numeric(stop) for _, _, stop in context.lexicon.amounts.currencies.find_all(tokens, 0, end)
    )
    for _, start, _ in words.percent.find_all(tokens, 0, end):
        if not tokens.is_numeric(start - 1) or (
            len(tokens.words[start - 1]) == 4 and tokens.words[start - 1].isdigit()
        ):
            return "percent"  # A percent sign that belongs to a number, as in "3.5% notes", does not count.
    if has_amount or (words.share_capital.occurs_in(tokens, 0, end) and tokens.count > 4):
        return None  # The row "Common stock, $1 par value per share" holds an amount of money.
    if words.share_counts.occurs_in(tokens, 0, end):
        return "shares"
    if words.per_share.occurs_in(tokens, 0, end):
        return "per_share"
    if tokens.words[0] in words.shares and not tokens.is_word(tokens.skip_hyphen(1)):
        return "shares"
    if not words.per.isdisjoint(tokens.words[1:end]):
        return "per_unit"
    if not words.money_words.isdisjoint(tokens.words):  # "Sales by restaurants" does not count restaurants.
        return None
    if words.scaled_counts.occurs_in(tokens, 0, end):
        return "scaled_count"
    if words.head_counts.occurs_in(tokens, 0, end):
        return "count"
    # "90 days" and "Years ended June 30" do not count days or years.
    for _, start, stop in words.counts.find_all(tokens, 0, end):
        is_numbered = tokens.is_numeric(start - 1) or tokens.words[start - 1] in words.number_words
        if not is_numbered and tokens.words[stop] not in words.ended and tokens.words[start - 1] not in words.fiscal:
            return "likely_count"
    return None
