"""Makes one pass over a text, and parses the value at each token where one may start.

Every parser looks only a bounded distance ahead and back, so the time is linear in the length of the text.
"""

import re
from collections.abc import Iterator
from itertools import compress, count

from corpus.values import identifiers
from corpus.values.amounts import ParsedAmount, is_year, parse_amount, share_scale_and_unit
from corpus.values.base import ParseContext, ParsedValue
from corpus.values.dates import MAX_YEAR, MIN_YEAR, parse_date
from corpus.values.lexicon import ValueLexicon
from corpus.values.times import parse_time
from corpus.values.tokens import DASHES

_MISREAD_AMOUNT = re.compile(r"[$€£] ?(?=[.,\d]{0,20}[lIOo])(?=[.,lIOo]{0,20}\d)[\dlIOo](?:[.,]?[\dlIOo]){1,20}\b")
_LETTERS_TO_DIGITS = str.maketrans("lIOo", "1100")


def fix_ocr_digits(text: str) -> str:
    """Replace the letters that OCR mistook for digits in amounts of money, as in $l8,3O0.OO."""
    return _MISREAD_AMOUNT.sub(lambda found: found[0].translate(_LETTERS_TO_DIGITS), text)


def scan(context: ParseContext) -> Iterator[ParsedValue]:
    """Yield the values of a text in order. They never overlap."""
    tokens, lexicon = context.tokens, context.lexicon
    next_token = 0  # The scan skips the tokens before this one.
    min_start = 0  # This is the end of the last value.
    identifier_end = -1  # This is the end of the last identifier, which a list such as "Articles 5, 6" may continue.
    for i in compress(count(), map(context.lexicon.may_start, tokens.words)):
        if i < next_token:
            continue
        if tokens.words[i] in lexicon.weak_words and not _may_follow_weak_word(tokens.words[i + 1], lexicon):
            continue
        parsed = parse_date(context, i, min_start) or parse_time(context, i, min_start)
        if parsed and not _is_inside_code(context, parsed):
            yield parsed
            next_token = min_start = parsed.end
            continue
        amounts = _parse_amount_or_range(context, i, min_start)
        is_identifier = tokens.is_numeric(i) and (
            identifiers.follows_identifier_cue(context, i) or _continues_identifier_list(context, identifier_end, i)
        )
        parsed_values = [amount.parsed for amount in amounts]
        if (
            not amounts
            or identifiers.has_attached_prefix(context, parsed_values[0].start)
            or identifiers.has_attached_suffix(context, parsed_values[-1].end)
        ):
            if tokens.is_numeric(i):
                if not is_identifier:
                    yield from _parse_year_span(context, i)
                next_token = identifiers.find_identifier_end(context, i)
                if is_identifier or tokens.words[i - 1] in "+(":
                    identifier_end = next_token
            continue
        next_token = parsed_values[-1].end
        if is_identifier and not _is_amount_despite_cue(context, i, amounts[-1]):
            identifier_end = next_token
            continue
        for amount in amounts:
            if amount.number.is_inexact or not _resolve_bare_number(context, amount.parsed):
                if tokens.is_numeric(i) and i:
                    identifier_end = next_token
                break
            yield amount.parsed
            min_start = next_token


def _may_follow_weak_word(word: str, lexicon: ValueLexicon) -> bool:
    return word in lexicon.second_words or lexicon.may_start(word)


def _is_inside_code(context: ParseContext, parsed: ParsedValue) -> bool:
    """Return whether an apparent date or time is part of a longer code, such as 978-3-12-2020."""
    tokens, start = context.tokens, parsed.start
    if tokens.words[start - 1] == "t" and parsed.kind == "time":  # as in 2019-03-04T10:00
        return False
    if not tokens.is_attached(start):
        return (
            tokens.is_numeric(start) and parsed.end == start + 1 and identifiers.follows_identifier_cue(context, start)
        )
    if tokens.words[start - 1][-1].isalnum():
        return True
    is_range = tokens.words[start - 1] in DASHES and tokens.words[start + 1] not in DASHES  # as in "3-5 May"
    return tokens.is_attached(start - 1) and tokens.is_numeric(start - 2) and not is_range


def _parse_amount_or_range(context: ParseContext, i: int, min_start: int) -> list[ParsedAmount]:
    """Parse one amount, or the two ends of a range."""
    tokens, words = context.tokens, context.lexicon.numbers
    if not (low := parse_amount(context, i, min_start)):
        return []
    end = low.parsed.end
    link = tokens.words[end]
    is_between = link in words.joiners and tokens.words[low.parsed.start - 1] in words.between
    is_pair = not is_between and low.parsed.kind == "number" and (link in words.joiners or link in words.alternatives)
    if not (link in DASHES or link in words.ranges or is_between or is_pair):
        return [low]
    high_start = context.lexicon.amounts.currencies.skip(tokens, end + 1)
    if (
        not context.lexicon.may_start(tokens.words[high_start])
        or parse_date(context, high_start, high_start)
        or parse_time(context, high_start, high_start)
    ):
        return [low]
    high = parse_amount(context, high_start, end + 1)
    if high is None or high.number.needs_unit:
        return [low]
    # A pair such as "3 or 6 months" shares its unit, but only if it rises and is not money.
    if is_pair and (high.parsed.kind in ("number", "money") or low.number.value > high.number.value):
        return [low]
    if link in DASHES and low.parsed.kind == high.parsed.kind == "number" and not _is_numeric_range(context, low, high):
        return [] if tokens.is_attached(end) else [low]
    share_scale_and_unit(context, low, high)
    return [low, high]


def _is_numeric_range(context: ParseContext, low: ParsedAmount, high: ParsedAmount) -> bool:
    """Return whether two bare numbers with a dash between them are a range, and not a telephone number or a code."""
    low_text, high_text = (context.tokens.words[amount.parsed.start] for amount in (low, high))
    if high_text[0] == "0" and high_text[1:2].isdigit():
        return False
    before, after = context.tokens.words[low.parsed.start - 1], context.tokens.words[high.parsed.end]
    if (low_text + high_text).isdigit() and not is_year(low_text) and before in (",", ":") and after in ".);,":
        return False  # These are the pages of a reference.
    return low.number.value < high.number.value and not (
        len(low_text) >= 3 and len(high_text) > len(low_text) and (low_text + high_text).isdigit()
    )


def _parse_year_span(context: ParseContext, i: int) -> Iterator[ParsedValue]:
    """Yield the first year of a span such as 2019-20 or 2019/2020."""
    tokens = context.tokens
    year, separator, rest = tokens.words[i : i + 3]
    if (
        is_year(year)
        and not identifiers.has_attached_prefix(context, i)
        and identifiers.find_identifier_end(context, i) <= i + 4
    ):
        next_year = str(int(year) + 1)
        if separator in (*DASHES, "/") and rest in (next_year, next_year[2:]):
            yield ParsedValue(i, i + 1, "date", year)


def _continues_identifier_list(context: ParseContext, identifier_end: int, i: int) -> bool:
    """Return whether the number at `i` continues a list of identifiers, as in "Articles 5, 6 and 7"."""
    if identifier_end < 0 or not 0 <= i - identifier_end <= 2 or is_year(context.tokens.words[i]):
        return False
    words = context.lexicon.numbers
    return all(
        word in ",;)" or word in words.joiners or word in words.ranges or word in words.alternatives
        for word in context.tokens.words[identifier_end:i]
    )


def _is_amount_despite_cue(context: ParseContext, i: int, amount: ParsedAmount) -> bool:
    """Return whether this is an amount although it follows a word such as "note" or "volume"."""
    tokens, parsed = context.tokens, amount.parsed
    if parsed.kind == "number":
        return amount.number.scale > 1
    return parsed.kind in ("money", "percent") or len(tokens.words[parsed.end - 1]) > 1


def _resolve_bare_number(context: ParseContext, parsed: ParsedValue) -> bool:
    """Return whether to keep a value. If it is a number without a unit that means a year, change its kind to date."""
    if parsed.kind != "number":
        return True
    tokens, start, cues = context.tokens, parsed.start, context.lexicon.dates.year_cues
    word, before, after = tokens.words[start], tokens.words[start - 1], tokens.words[parsed.end]
    if parsed.end == start + 1 and is_year(word):
        parsed.kind = "date"
        is_name = tokens.raw[start - 1].isupper() and len(before) > 2 and not tokens.raw[start - 2].isupper()
        return not is_name or before in cues  # "ISO 2022" is a name.
    if len(parsed.value) == 4 and parsed.value.isdigit() and MIN_YEAR < int(parsed.value) <= MAX_YEAR:
        in_span = (after in DASHES and len(tokens.words[start + 2]) == 4) or (
            before in DASHES and len(tokens.words[start - 2]) == 4
        )
        is_round = int(parsed.value) % 50 == 0
        if word == parsed.value and (before in cues or ((in_span or before + after == "()") and not is_round)):
            parsed.kind, parsed.ambiguous = "date", is_round and after.isalpha()
        elif tokens.is_word(start) and before in cues and len(before) > 2:
            parsed.kind = "date"
    return parsed.kind == "date" or not identifiers.is_identifier(context, parsed)
