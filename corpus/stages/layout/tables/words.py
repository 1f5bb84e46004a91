"""Puts the words of a table's area into lines, and marks where a new cell certainly starts."""

from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import StructArray, StructRow
from corpus.stages.layout.letters import CENTRE_HEIGHT, DESCENT
from corpus.stages.layout.tables.leaders import mark_leaders, split_at_leaders
from corpus.stages.layout.tables.numbers import (
    CURRENCY_SIGNS,
    DASHES,
    DOT,
    MAX_PLACEHOLDER_LENGTH,
    PERCENT,
    SPACE,
    has_separator,
    is_digit,
    is_number,
    pack_word,
)
from corpus.util.jit import inline, kernel

TABLE_WORD = np.dtype(
    [
        ("left", "f4"),
        ("right", "f4"),
        ("top", "f4"),
        ("baseline", "f4"),
        ("size", "f4"),
        ("start", "i4"),  # offsets into the text
        ("end", "i4"),
        ("line", "i4"),
        ("phrase", "i4"),  # an index into the phrases of the area
        ("dots", "i4"),  # the number of its dots, if it has nothing else
        ("style", "u1"),
        ("is_leader", "?"),
        ("is_placeholder", "?"),  # It stands in the place of a number.
        ("starts_fragment", "?"),
    ],
    align=True,
)

MAX_BASELINE_SHIFT = 0.4  # em within one line
MIN_NUMBER_GAP = 0.42  # em between two numbers; a space that separates thousands is narrower
MAX_SUFFIX_GAP = 2.5  # em from a number to its percent sign
MAX_STAR_GAP = 1.0  # em from a number to its footnote mark; a star that is further away is a cell
MIN_TYPED_RULE_LENGTH = 4  # characters
RULE_OVERLAP = 1.5  # points by which a word may reach over a vertical rule
OPEN, CLOSE, _STAR = map(ord, "()*")
_BULLETS = tuple(map(ord, "•●▪◦·"))
_COMPARISONS = tuple(map(ord, "<>≤≥"))
_RULE_CHARACTERS = tuple(map(ord, "-=_─"))


class TableWords(NamedTuple):
    words: StructArray  # line by line, from left to right
    codes: StructArray  # their text; any run of words is a slice of it
    phrase_lines: StructArray  # the line of each phrase
    typed_rules: StructArray  # [n, 3]: y, left and right of the rules that are typed as rows of dashes


@kernel
def read_words(
    phrases: StructArray,
    heights: StructArray,
    page_words: StructArray,
    page_codes: StructArray,
    verticals: StructArray,
    placeholders: StructArray,
) -> TableWords:
    """Return the words of phrases that are sorted by baseline. Only turned phrases have a height; each is one word."""
    order, phrase_lines = _sort_into_lines(phrases)
    length = 0
    for phrase in phrases:
        length += phrase.end - phrase.start + 1
    words, count = np.empty(length, TABLE_WORD), 0
    typed_rules, rule_count = np.empty((len(phrases), 3)), 0
    has_text = np.zeros(len(phrases), np.bool_)  # for each line
    for i, phrase in enumerate(phrases):
        has_text[phrase_lines[i]] |= not _is_typed_rule(page_codes[phrase.start : phrase.end])
    for i in order:
        phrase = phrases[i]
        if not has_text[phrase_lines[i]]:
            rule = typed_rules[rule_count]
            rule[0], rule[1], rule[2] = phrase.baseline - CENTRE_HEIGHT * phrase.size, phrase.left, phrase.right
            rule_count += 1
            continue
        for k in range(phrase.first_word, phrase.first_word + 1 if heights[i] else phrase.end_word):
            word, source = words[count], page_words[k]
            word.left, word.right, word.start, word.end = source.left, source.right, source.start, source.end
            if heights[i]:
                word.left, word.right, word.end = phrase.left, phrase.right, phrase.end
            word.baseline, word.size, word.style = phrase.baseline, phrase.size, phrase.style
            word.top = phrase.baseline + DESCENT * phrase.size - (heights[i] if heights[i] else phrase.size)
            word.line, word.phrase = phrase_lines[i], i
            count = split_at_leaders(words, count, page_codes)
    mark_leaders(words[:count], page_codes)
    codes = np.empty(2 * length, np.uint32)
    count = _write_fragments(words[:count], page_codes, codes, verticals, placeholders)
    return TableWords(
        words[:count], codes[: words[count - 1].end if count else 0], phrase_lines, typed_rules[:rule_count]
    )


@kernel
def _sort_into_lines(phrases: StructArray) -> tuple[StructArray, StructArray]:
    """Return the order of the phrases, line by line and from left to right, and the line of each phrase."""
    order, lines = np.empty(len(phrases), np.int32), np.empty(len(phrases), np.int32)
    first = line = 0
    for i, phrase in enumerate(phrases):
        if phrase.baseline - phrases[first].baseline >= MAX_BASELINE_SHIFT * max(phrase.size, phrases[first].size):
            first, line = i, line + (i > 0)
        lines[i], k = line, i
        while k > first and phrases[order[k - 1]].left > phrase.left:
            order[k] = order[k - 1]
            k -= 1
        order[k] = i
    return order, lines


@inline
def _is_typed_rule(text: StructArray) -> bool:
    for code in text:
        if code not in _RULE_CHARACTERS and code != SPACE:
            return False
    return len(text) >= MIN_TYPED_RULE_LENGTH and text[1] != SPACE


@kernel
def _write_fragments(
    words: StructArray, page_codes: StructArray, codes: StructArray, verticals: StructArray, placeholders: StructArray
) -> int:
    """Drop the leaders, set `starts_fragment`, and move the text to `codes`. Return the number of words left."""
    count = length = fragment_start = 0
    follows_leader = False
    for word in words:
        if word.is_leader:
            follows_leader = True
            continue
        text, before = page_codes[word.start : word.end], words[max(count - 1, 0)]
        starts = (
            count == 0
            or follows_leader
            or before.line != word.line
            or _has_rule_between(before, word, verticals)
            or _starts_cell(codes[fragment_start:length], text, before, word)
        )
        if count and (starts or not (codes[length - 1] == OPEN or text[0] == CLOSE) or before.phrase == word.phrase):
            codes[length] = SPACE
            length += 1
        word.start, word.starts_fragment, word.is_placeholder, follows_leader = length, starts, False, False
        fragment_start = length if starts else fragment_start
        for code in text:
            codes[length] = code
            length += 1
        word.end = length
        if len(text) < MAX_PLACEHOLDER_LENGTH:
            for placeholder in placeholders:
                word.is_placeholder |= pack_word(text) == placeholder
        words[count] = word
        count += 1
    return count


@inline
def _has_rule_between(a: StructRow, b: StructRow, verticals: StructArray) -> bool:
    y = b.baseline - CENTRE_HEIGHT * b.size
    for k in range(len(verticals)):
        if a.right - RULE_OVERLAP < verticals[k, 0] < b.left + RULE_OVERLAP and verticals[k, 1] < y < verticals[k, 2]:
            return True
    return False


@kernel
def _starts_cell(fragment: StructArray, text: StructArray, before: StructRow, word: StructRow) -> bool:
    """Return whether a word starts a new cell after the text `fragment`, which ends with the word `before`."""
    gap, first, last = (word.left - before.right) / word.size, text[0], fragment[-1]
    if _is_prefix(fragment, first):
        return False
    ends_number = is_digit(last) or last == CLOSE or last in DASHES
    if ends_number and len(text) <= len(") %") and not is_digit(text[-1]):
        if first in (CLOSE, PERCENT):
            return bool(gap > MAX_SUFFIX_GAP and first == PERCENT)
        if first == _STAR:
            return bool(gap > MAX_STAR_GAP)
    if before.phrase != word.phrase:
        return True
    if first in CURRENCY_SIGNS:
        return (is_digit(last) or last in (CLOSE, PERCENT) or len(text) == 1) and is_number(fragment)
    if not (is_digit(last) and is_digit(text[-1]) and is_number(text) and is_number(fragment)):
        return False
    return bool(gap > MIN_NUMBER_GAP or (has_separator(fragment) and has_separator(text)))


@inline
def _is_prefix(text: StructArray, following: int) -> bool:
    """Return whether a text is a bullet, an opening bracket, or a sign that belongs to the number after it."""
    last = text[-1]
    if len(text) == 1 and (last == OPEN or last in _BULLETS):
        return following not in _BULLETS
    is_sign = last in CURRENCY_SIGNS or last in _COMPARISONS or last == OPEN
    starts_number = is_digit(following) or following in DASHES or following in (OPEN, DOT)
    return is_sign and starts_number and len(text) <= len("US$") and text[0] != OPEN
