"""Makes one pass over a text, and parses the value at each token where one may start.

Every parser looks only a bounded distance ahead and back, so the time is linear in the length of the text.
"""

import re
from collections.abc import Iterator
from itertools import compress, count

from corpus.values import identifiers
from corpus.values.amounts import ParsedAmount, is_year
from corpus.values.bare_numbers import resolve_bare_number
from corpus.values.base import ParseContext, ParsedValue
from corpus.values.date_ranges import parse_dates
from corpus.values.dates import parse_fiscal_year
from corpus.values.lexicon import ValueLexicon
from corpus.values.ranges import parse_amounts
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
        if parsed_values := _parse_dates_or_time(context, i, min_start):
            yield from parsed_values
            next_token = min_start = parsed_values[-1].end
            continue
        amounts = parse_amounts(context, i, min_start)
        is_identifier = _is_identifier(context, i, identifier_end)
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
            is_bare = amount.parsed.kind == "number"
            if amount.number.is_inexact or (is_bare and not resolve_bare_number(context, amount.parsed)):
                if tokens.is_numeric(i) and i:
                    identifier_end = next_token
                break
            yield amount.parsed
            min_start = next_token


def _may_follow_weak_word(word: str, lexicon: ValueLexicon) -> bool:
    return word in lexicon.second_words or lexicon.may_start(word)


def _parse_dates_or_time(context: ParseContext, i: int, min_start: int) -> list[ParsedValue]:
    if dates := parse_dates(context, i, min_start):
        return [] if _is_inside_code(context, dates[0], min_start) else dates
    if time := parse_time(context, i, min_start):
        return [] if _is_inside_code(context, time, min_start) else [time]
    year = parse_fiscal_year(context, i)
    return [year] if year and not identifiers.has_attached_suffix(context, year.end) else []


def _is_inside_code(context: ParseContext, parsed: ParsedValue, min_start: int) -> bool:
    """Return whether an apparent date or time is a label, or a part of a code such as 978-3-12-2020."""
    tokens, start, end = context.tokens, parsed.start, parsed.end
    before = tokens.words[start - 1]
    if parsed.kind == "time":
        if before == "t":  # as in 2019-03-04T10:00
            return False
        if tokens.is_numeric(end - 1) and tokens.skip_hyphen(end) > end and tokens.is_attached(end + 2):
            return True  # as in the case number 4:19-cv-00341
    if not tokens.is_attached(start):
        # One token may be a section such as 10.11.12, and three may be one such as 2:05.
        may_be_label = end == start + 1 or (parsed.kind == "time" and parsed.ambiguous and end == start + 3)
        return may_be_label and tokens.is_numeric(start) and identifiers.follows_identifier_cue(context, start)
    if before[-1].isalnum():
        return True
    if not tokens.is_attached(start - 1) or start - 1 == min_start:
        return False
    if tokens.is_word(start - 2):  # as in "blog/2019/01/30" and "C-1199-03-01"
        is_joined = before in "/=" or (before in DASHES and tokens.raw[start - 2].isupper())
        return is_joined and len(tokens.words[start]) == 4 and tokens.is_numeric(start)
    return tokens.is_numeric(start - 2) and (before not in DASHES or tokens.words[start + 1] in DASHES)


def _is_identifier(context: ParseContext, i: int, identifier_end: int) -> bool:
    """Return whether the words before token `i` say that it is an identifier."""
    tokens = context.tokens
    if not tokens.is_numeric(i):
        return tokens.words[i - 2 if tokens.words[i - 1] == ":" else i - 1] in context.lexicon.spelled_identifier_cues
    if identifiers.follows_identifier_cue(context, i):
        return True
    return not is_year(tokens.words[i]) and (
        identifiers.is_page_count(context, i) or identifiers.continues_identifier_list(context, identifier_end, i)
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


def _is_amount_despite_cue(context: ParseContext, i: int, amount: ParsedAmount) -> bool:
    """Return whether this is an amount although it follows a word such as "note" or "volume"."""
    tokens, parsed = context.tokens, amount.parsed
    if parsed.kind == "number":
        return amount.number.scale > 1 and (tokens.is_numeric(i) or amount.number.scale > 1000)
    return parsed.kind in ("money", "percent") or len(tokens.words[parsed.end - 1]) > 1
