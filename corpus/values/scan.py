"""Goes through a text once, and reads the value at each place where one may start.

Every reader looks a bounded way ahead and back, so time is linear in the text.
"""

import re
from collections.abc import Iterator
from itertools import compress, count

from corpus.values import labels
from corpus.values.amounts import Amount, is_year, read_amount, share_range
from corpus.values.dates import FIRST_YEAR, LAST_YEAR, read_date
from corpus.values.lexicon import Lexicon
from corpus.values.reading import Context, Reading
from corpus.values.times import read_time
from corpus.values.tokens import DASHES

_MISREAD_SUM = re.compile(r"[$€£] ?(?=[.,\d]{0,20}[lIOo])(?=[.,lIOo]{0,20}\d)[\dlIOo](?:[.,]?[\dlIOo]){1,20}\b")
_DIGITS = str.maketrans("lIOo", "1100")


def mend_sums(text: str) -> str:
    """The text with digits for the letters that a scanner took them for: $l8,3O0.OO."""
    return _MISREAD_SUM.sub(lambda found: found[0].translate(_DIGITS), text)


def scan(context: Context) -> Iterator[Reading]:
    """The values of a text, in order. None overlaps another."""
    tokens, lexicon = context.tokens, context.lexicon
    done = floor = 0  # the next token to look at; the end of the last value
    label_end = -1
    for i in compress(count(), map(context.lexicon.may_start, tokens.words)):
        if i < done:
            continue
        if tokens.words[i] in lexicon.weak_words and not _may_follow(tokens.words[i + 1], lexicon):
            continue
        reading = read_date(context, i, floor) or read_time(context, i, floor)
        if reading and not _is_in_figures(context, reading):
            yield reading
            done = floor = reading.end
            continue
        amounts = _amounts(context, i, floor)
        is_label = tokens.is_figure(i) and (labels.follows_label(context, i) or _goes_on_list(context, label_end, i))
        readings = [amount.reading for amount in amounts]
        if (
            not amounts
            or labels.is_part_of_name(context, readings[0].first)
            or labels.runs_on(context, readings[-1].end)
        ):
            if tokens.is_figure(i):
                yield from () if is_label else _year_of_span(context, i)
                done = labels.end_of_name(context, i)
                label_end = done if is_label or tokens.words[i - 1] in "+(" else label_end
            continue
        done = readings[-1].end
        if is_label and not _outweighs_label(context, i, amounts[-1]):
            label_end = done
            continue
        for amount in amounts:
            if amount.number.is_inexact or not _settle(context, amount.reading):
                label_end = done if tokens.is_figure(i) and i else label_end
                break
            yield amount.reading
            floor = done


def _may_follow(word: str, lexicon: Lexicon) -> bool:
    return word in lexicon.second_words or lexicon.may_start(word)


def _is_in_figures(context: Context, reading: Reading) -> bool:
    """Whether what looks like a date or a time is part of a longer code: 978-3-12-2020."""
    tokens, first = context.tokens, reading.first
    if tokens.words[first - 1] == "t" and reading.kind == "time":  # 2019-03-04T10:00
        return False
    if not tokens.is_glued(first):
        return tokens.is_figure(first) and reading.end == first + 1 and labels.follows_label(context, first)
    if tokens.words[first - 1][-1].isalnum():
        return True
    is_range = tokens.words[first - 1] in DASHES and tokens.words[first + 1] not in DASHES  # 3-5 May
    return tokens.is_glued(first - 1) and tokens.is_figure(first - 2) and not is_range


def _amounts(context: Context, i: int, floor: int) -> list[Amount]:
    """One amount, or the two ends of a range."""
    tokens, words = context.tokens, context.lexicon.numbers
    if not (low := read_amount(context, i, floor)):
        return []
    end = low.reading.end
    link = tokens.words[end]
    is_between = link in words.joiners and tokens.words[low.reading.first - 1] in words.between
    is_pair = not is_between and low.reading.kind == "number" and (link in words.joiners or link in words.alternatives)
    if not (link in DASHES or link in words.ranges or is_between or is_pair):
        return [low]
    at = context.lexicon.amounts.currencies.skip(tokens, end + 1)
    if not context.lexicon.may_start(tokens.words[at]) or read_date(context, at, at) or read_time(context, at, at):
        return [low]
    high = read_amount(context, at, end + 1)
    if high is None or high.number.needs_unit:
        return [low]
    if is_pair and (
        high.reading.kind in ("number", "money") or low.number.value > high.number.value
    ):  # "3 or 6 months"
        return [low]
    if link in DASHES and low.reading.kind == high.reading.kind == "number" and not _is_rising(context, low, high):
        return [] if tokens.is_glued(end) else [low]
    share_range(context, low, high)
    return [low, high]


def _is_rising(context: Context, low: Amount, high: Amount) -> bool:
    """Whether two bare numbers with a dash are a range, and not a telephone number or a code."""
    a, b = (context.tokens.words[amount.reading.first] for amount in (low, high))
    if b[0] == "0" and b[1:2].isdigit():
        return False
    before, after = context.tokens.words[low.reading.first - 1], context.tokens.words[high.reading.end]
    if (a + b).isdigit() and not is_year(a) and before in (",", ":") and after in ".);,":
        return False  # the pages of a reference
    return low.number.value < high.number.value and not (len(a) >= 3 and len(b) > len(a) and (a + b).isdigit())


def _year_of_span(context: Context, i: int) -> Iterator[Reading]:
    """The first year of 2019-20 or 2019/2020."""
    tokens = context.tokens
    year, mark, rest = tokens.words[i : i + 3]
    if is_year(year) and not labels.is_part_of_name(context, i) and labels.end_of_name(context, i) <= i + 4:
        following = str(int(year) + 1)
        if mark in (*DASHES, "/") and rest in (following, following[2:]):
            yield Reading(i, i + 1, "date", year)


def _goes_on_list(context: Context, label_end: int, i: int) -> bool:
    """As in "Articles 5, 6 and 7"."""
    if label_end < 0 or not 0 <= i - label_end <= 2 or is_year(context.tokens.words[i]):
        return False
    words = context.lexicon.numbers
    return all(
        word in ",;)" or word in words.joiners or word in words.ranges or word in words.alternatives
        for word in context.tokens.words[label_end:i]
    )


def _outweighs_label(context: Context, i: int, amount: Amount) -> bool:
    """Whether this is an amount even after a word such as "note" or "volume"."""
    tokens, reading = context.tokens, amount.reading
    if reading.kind == "number":
        return amount.number.scale > 1
    return reading.kind in ("money", "percent") or len(tokens.words[reading.end - 1]) > 1


def _settle(context: Context, reading: Reading) -> bool:
    """A number with no unit may be a year, which it then becomes, or no value at all."""
    if reading.kind != "number":
        return True
    tokens, first, cues = context.tokens, reading.first, context.lexicon.dates.year_cues
    word, before, after = tokens.words[first], tokens.words[first - 1], tokens.words[reading.end]
    if reading.end == first + 1 and is_year(word):
        reading.kind = "date"
        is_name = tokens.raw[first - 1].isupper() and len(before) > 2 and not tokens.raw[first - 2].isupper()
        return not is_name or before in cues  # ISO 2022
    if len(reading.value) == 4 and reading.value.isdigit() and FIRST_YEAR < int(reading.value) <= LAST_YEAR:
        in_span = (after in DASHES and len(tokens.words[first + 2]) == 4) or (
            before in DASHES and len(tokens.words[first - 2]) == 4
        )
        is_round = int(reading.value) % 50 == 0
        if word == reading.value and (before in cues or ((in_span or before + after == "()") and not is_round)):
            reading.kind, reading.ambiguous = "date", is_round and after.isalpha()
        elif tokens.is_word(first) and before in cues and len(before) > 2:
            reading.kind = "date"
    return reading.kind == "date" or not labels.is_label(context, reading)
