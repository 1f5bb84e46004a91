"""Parses ranges and lists of amounts that share a scale or a unit: `5-10 km`, `592 y 605 millones de euros`."""

import re
from decimal import Decimal

from corpus.values.amounts import ParsedAmount, is_year, parse_amount
from corpus.values.bare_numbers import follows_name
from corpus.values.base import ParseContext, to_decimal_string
from corpus.values.dates import parse_date
from corpus.values.identifiers import follows_identifier_cue
from corpus.values.numbers import parse_digits
from corpus.values.separators import settle_separator
from corpus.values.times import parse_time
from corpus.values.tokens import DASHES

MAX_RATIO = 100  # Two amounts that share a scale rarely differ by more than this factor.
MAX_RANGE_FALL = 2  # The start of a range that shares a scale is less than this many times its end.
MAX_COMMAS = 5  # commas in one list; this bounds how far the parser looks ahead.
_SIMPLE_DURATION = re.compile(r"(PT?)([0-9.]+)([A-Z])")


def parse_amounts(context: ParseContext, i: int, min_start: int, commas: int = 0) -> list[ParsedAmount]:
    """Parse one amount, the two ends of a range, or a list that has `commas` commas before token `i`."""
    tokens, words = context.tokens, context.lexicon.numbers
    if not (first := parse_amount(context, i, min_start)):
        return []
    end = first.parsed.end
    if tokens.words[end] in DASHES and tokens.is_attached(end) and tokens.words[end + 1] in words.links:
        end += 1  # The hyphen is suspended, as in "three- and nine-month".
    link, is_bare = tokens.words[end], first.parsed.kind == "number"
    if link == "," and is_bare and tokens.is_numeric(end - 1) and not is_year(tokens.words[i]):
        return _parse_list(context, first, commas)
    if link in DASHES or link in words.ranges:
        return _parse_range(context, first, end)
    if link in words.joiners and tokens.words[first.parsed.start - 1] in words.between:
        return _parse_range(context, first, end)
    return _parse_pair(context, first, end) if is_bare and link in words.links else [first]


def _parse_after_link(context: ParseContext, link: int) -> ParsedAmount | None:
    """Parse the amount after the linking word or sign at `link`."""
    tokens = context.tokens
    has_sign = tokens.words[link + 1] in DASHES and tokens.words[link] not in DASHES and tokens.is_attached(link + 2)
    i = context.lexicon.amounts.currencies.skip(tokens, link + 2 if has_sign else link + 1)
    if not context.lexicon.may_start(tokens.words[i]) or parse_date(context, i, i) or parse_time(context, i, i):
        return None
    amount = parse_amount(context, i, link if has_sign else link + 1)
    return amount if amount and not amount.number.needs_unit and amount.parsed.start > link else None


def _parse_range(context: ParseContext, low: ParsedAmount, link: int) -> list[ParsedAmount]:
    """Give each end of a range the scale and unit that only the other end states, as in "$2.1 to $2.3 billion"."""
    tokens = context.tokens
    if not (high := _parse_after_link(context, link)):
        return [low]
    kinds = low.parsed.kind, high.parsed.kind
    if tokens.words[link] in DASHES and kinds == ("number", "number") and not _is_numeric_range(context, low, high):
        return [] if tokens.is_attached(link) else [low]
    if kinds[0] not in ("number", kinds[1]) and kinds != ("money", "number"):
        return [low, high]
    if kinds[0] == "number" != kinds[1] and is_year(tokens.words[low.parsed.start]):
        return [low, high]
    if low.number.scale == 1 < high.number.scale and kinds[0] == "money":
        _restore_decimals(context, low, high)
    if low.number.scale == 1 < high.number.scale and 1 / MAX_RATIO <= _scaled_ratio(low, high) < MAX_RANGE_FALL:
        _share_scale(low, high)
    elif low.number.scale != high.number.scale and kinds[0] != kinds[1]:
        return [low, high]
    if kinds[0] == "number":
        _share_unit(context, low, high)
    elif kinds[1] == "number" and not is_year(tokens.words[high.parsed.start]):
        _share_unit(context, high, low)
    return [low, high]


def _parse_pair(context: ParseContext, first: ParsedAmount, link: int) -> list[ParsedAmount]:
    """Parse a bare number and a second amount whose scale and unit it shares, as in "3 or 6 months"."""
    last = _parse_after_link(context, link)
    return [first, last] if last and _share_with_earlier(context, first, last) else [first]


def _parse_list(context: ParseContext, first: ParsedAmount, commas: int) -> list[ParsedAmount]:
    """Parse a list such as "5, 10 and 15 mg". A comma may also end a phrase, so the earlier values are ambiguous."""
    tokens, comma = context.tokens, first.parsed.end
    if commas and tokens.words[comma + 1] in context.lexicon.numbers.joiners:
        return _parse_pair(context, first, comma + 1)
    if commas >= MAX_COMMAS or not tokens.is_numeric(comma + 1):
        return [first]
    rest = parse_amounts(context, comma + 1, comma + 1, commas + 1)
    is_list = len(rest) > 1 and tokens.words[rest[-1].parsed.start - 1] in context.lexicon.numbers.joiners
    if not is_list or rest[0].parsed.end > comma + 2 or not _share_with_earlier(context, first, rest[-1]):
        return [first]
    first.parsed.ambiguous = True
    return [first, *rest]


def _share_with_earlier(context: ParseContext, first: ParsedAmount, last: ParsedAmount) -> bool:
    """Give a bare number the scale and unit of the last amount of its list. Return whether it has any to give."""
    tokens = context.tokens
    has_prefix = context.lexicon.amounts.currencies.match(tokens, last.parsed.start)
    if (
        has_prefix
        or is_year(tokens.words[first.parsed.start])
        or (last.parsed.kind, last.number.scale) == ("number", 1)
    ):
        return False
    start = first.parsed.start
    if follows_identifier_cue(context, start) or follows_name(context, start):  # as in "plot 1 and 500 euros"
        return False
    is_falling = first.number.value > last.number.value
    if first.number.scale == 1 < last.number.scale:
        ratio = _scaled_ratio(first, last)
        if ratio > MAX_RATIO:  # The first number is printed in full, as in "600,000 and 2 million".
            return False
        _share_scale(first, last)
        first.parsed.ambiguous |= ratio < 1 / MAX_RATIO or last.parsed.kind == "number"
    elif first.number.scale > 1 and last.number.scale == 1:
        return False
    elif is_falling and last.number.scale == 1:
        if last.parsed.kind == "duration":  # as in "she was 22 and 3 years later"
            return False
        first.parsed.ambiguous = True
    _share_unit(context, first, last)
    return True


def _scaled_ratio(amount: ParsedAmount, source: ParsedAmount) -> float:
    """Return the ratio of the two amounts if the first one had the scale of the second."""
    return float(abs(amount.number.value * source.number.scale / (source.number.value or 1)))


def _share_scale(amount: ParsedAmount, source: ParsedAmount) -> None:
    amount.number.value *= source.number.scale
    amount.number.scale = source.number.scale
    amount.parsed.value = to_decimal_string(amount.number.value * amount.factor)


def _share_unit(context: ParseContext, amount: ParsedAmount, source: ParsedAmount) -> None:
    parsed, unit_source = amount.parsed, source.parsed
    if unit_source.kind == "duration":
        simple = _SIMPLE_DURATION.fullmatch(unit_source.value)
        if not simple or amount.number.value < 0 or not source.number.value:
            return
        factor = Decimal(simple[2]) / source.number.value  # It is 10 for decades, which are counted in years.
        count = amount.number.value * (factor if factor >= 2 or factor < 1 else 1)  # "A year and a half" has none.
        parsed.value = simple[1] + to_decimal_string(count) + simple[3]
    else:
        if unit_source.kind == "money" and source.factor == 1:
            settle_separator(context, amount.number, unit_source.unit, max(parsed.end, unit_source.end))
            parsed.ambiguous |= amount.number.ambiguous or unit_source.ambiguous
        parsed.value = to_decimal_string(amount.number.value * source.factor)
    parsed.kind, parsed.unit = unit_source.kind, unit_source.unit


def _restore_decimals(context: ParseContext, low: ParsedAmount, high: ParsedAmount) -> None:
    """Read "$1.250" with decimals after all if the range goes on "to $1.300 billion"."""
    found = parse_digits(low.number.digits, context.conventions) if low.number.digits else None
    if found and found[0] * high.number.scale <= high.number.value:
        low.number.value, low.parsed.ambiguous = found[0].copy_sign(low.number.value), high.parsed.ambiguous
        low.parsed.value = to_decimal_string(low.number.value * low.factor)


def _is_numeric_range(context: ParseContext, low: ParsedAmount, high: ParsedAmount) -> bool:
    """Return whether two bare numbers with a dash between them are a range, and not a telephone number or a code."""
    low_text, high_text = (context.tokens.words[amount.parsed.start] for amount in (low, high))
    if high_text[0] == "0" and high_text[1:2].isdigit():
        return False
    before, after = context.tokens.words[low.parsed.start - 1], context.tokens.words[high.parsed.end]
    if (low_text + high_text).isdigit() and not is_year(low_text) and before in (",", ":", ".") and after in ".();,":
        return False  # These are the pages of a reference.
    return low.number.value < high.number.value and not (
        len(low_text) >= 3 and len(high_text) > len(low_text) and (low_text + high_text).isdigit()
    )
