"""Tells the numbers that name something (a section, a telephone, a citation) from those that measure."""

import re

from corpus.values.reading import Context, Reading
from corpus.values.tokens import DASHES

LONG_DIGITS = 5  # with no separator, in a document that writes 12,000
MAX_LIST = 30  # tokens to look along "[3, 4, 7-9]" or a web address
MAX_ENTRY = 600  # characters
# An entry of a list of contents or of references, whose bare numbers are pages and volumes.
_ENTRY = re.compile(r"\.{5}|(?:\. ){5}|\d{4}[;,] ?\d+[:(]|\bdoi[:.]|\bIn: |\d\(\d+\)[,:]")
_LEADER = [".", ".", "."]
_LINKS = DASHES | {"/", ":", ".", "_", "\\", "=", "@", "&", "?", "#", "+", "%"}
_LIST_MARKS = DASHES | {",", ";"}


def is_part_of_name(context: Context, first: int) -> bool:
    """Whether something is joined to the front of a value: A4, COVID-19, 2016/679."""
    tokens = context.tokens
    if not tokens.is_glued(first):
        return False
    before = tokens.words[first - 1]
    if before.isalnum():
        return not (before == "x" and tokens.is_figure(first - 2))  # 3x4 m
    if before == "(" and tokens.words[first - 3] == "+":  # +41 (0)41
        return True
    if before == "+":
        return tokens.is_figure(first + 1) or tokens.is_figure(first + 2)  # +34 600, +1-222
    if before == ",":  # a citation mark after its word, as in "shown,12"
        return tokens.is_glued(first - 1) and tokens.is_word(first - 2) and tokens.is_figure(first)
    joined = tokens.is_glued(first - 1) and (tokens.words[first - 2].isalnum() or tokens.words[first - 2] in "/)%")
    return joined and (before in _LINKS or (before == "(" and tokens.is_figure(first)))


def runs_on(context: Context, end: int) -> bool:
    """Whether something is joined to the end of a value: 11a, 10-K, 555-0100, 12(3)."""
    tokens = context.tokens
    if not tokens.is_glued(end):
        return False
    after = tokens.words[end]
    if after.isalnum():
        return tokens.raw[end] != "x" and not after.startswith(tuple("¹²³⁰⁴⁵⁶⁷⁸⁹"))
    if not tokens.is_glued(end + 1) or not tokens.is_figure(end - 1):
        return False
    if after == "(" or tokens.is_figure(end + 1):
        return after == "(" or after in _LINKS
    return (
        after in _LINKS
        and tokens.is_word(end + 1)
        and (len(tokens.words[end + 1]) <= 2 or tokens.raw[end + 1].isupper())
    )


def end_of_name(context: Context, i: int) -> int:
    """Past all that is joined to token `i`, up to a bracket or a comma."""
    tokens = context.tokens
    i += 1
    while tokens.is_glued(i) and (tokens.words[i][-1].isalnum() or tokens.words[i] in _LINKS):
        i += 1
    return i


def follows_label(context: Context, i: int) -> bool:
    """As in "Section 5", "art. 12" and "n.º 3"."""
    tokens = context.tokens
    cue = i - 1
    while cue > i - 4 and tokens.words[cue] in (".", "º", "°", ":"):
        cue -= 1
    if cue < 0 or tokens.words[cue] not in context.lexicon.labels:
        return False
    return cue == i - 1 or len(tokens.words[cue]) <= 5 or tokens.words[i - 1] == ":"


def is_label(context: Context, reading: Reading) -> bool:
    """For a number that has no unit."""
    tokens, first, end = context.tokens, reading.first, reading.end
    word, before, after = tokens.words[first], tokens.words[first - 1], tokens.words[end]
    if not tokens.is_figure(first):
        return _is_no_number(context, reading)
    if not tokens.is_figure(end - 1):
        return False  # it has a scale
    is_plain = word.isdigit() and end == first + 1
    if word[0] == "0" and word[1:2].isdigit():
        return True
    if is_plain and len(word) >= LONG_DIGITS and context.conventions.groups_digits:
        return True
    if _is_citation(context, first) or (is_plain and len(word) <= 3 and _is_item_mark(context, first)):
        return True
    if is_plain and first == 0 and after == ".":
        return True
    is_first = first == (tokens.words[0] in '«“"') and tokens.count > 2 and len(word) <= 5 and "," not in word
    if is_first and (after in '.)“"' or after in DASHES or tokens.raw[end][:1].isupper()):
        return True  # the number of a paragraph
    if is_plain and before == ":" and after == "." and tokens.raw[end + 1].istitle():
        return True  # "as follows: 1. First"
    if "." in word and after == "(" and tokens.raw[end + 1].istitle():
        return True  # 12.9 (Notices)
    if is_plain and before == ":" and tokens.is_figure(first - 2):
        return True  # a page, after its year or volume
    if tokens.words[first - 3 : first] == _LEADER or tokens.words[first - 4 : first - 1] == _LEADER:
        return True
    if len(tokens.text) < MAX_ENTRY and _ENTRY.search(tokens.text):
        return True
    if is_plain and tokens.raw[end].isupper() and (len(after) > 2 or tokens.words[end + 1] == "."):
        return True  # 737 MAX, 18 U.S.C.
    if before == ")" and tokens.is_figure(first - 2) and tokens.words[first - 3] == "(" and len(word) >= 3 and is_plain:
        return True  # (408) 996 1010
    if len(word) <= 8 and "," not in word and _follows_name(context, first):
        return True
    return (
        is_plain and tokens.raw[end].istitle() and not context.lexicon.streets.isdisjoint(tokens.words[end : end + 4])
    )


def _is_no_number(context: Context, reading: Reading) -> bool:
    """Number words in other uses: "no one", "one can", "twenty-first", "por ciento"."""
    tokens, words = context.tokens, context.lexicon.numbers
    word, end = tokens.words[reading.first], reading.end
    before, after = tokens.words[reading.first - 1], tokens.after_hyphen(end)
    if tokens.words[after] in words.ordinals and (after > end or reading.value.endswith("0")):
        return True
    if words.fractions.at(tokens, end - 1):
        return before in words.not_after and reading.ambiguous  # "the first three quarters"
    if end > reading.first + 1:
        return False
    if reading.first == 0 and tokens.words[end] == "." and tokens.count > 2:
        return True  # "Uno. Se modifica"
    if word in words.pronouns:
        return before in words.not_after or tokens.words[end] in words.not_before or tokens.words[end] == "'"
    return bool(context.lexicon.amounts.percent.before(tokens, end))


def _follows_name(context: Context, i: int) -> bool:
    """As in "Windows 10" and "ISO 9001": after a capital that does not start a sentence."""
    tokens = context.tokens
    name = tokens.raw[i - 1]
    if not name[:1].isupper() or tokens.words[i - 1] in context.lexicon.dates.months:
        return False
    if name.isupper():
        return len(name) > 1 and not (tokens.raw[i + 1].isupper() and tokens.raw[i - 2].isupper())
    return i > 1 and tokens.words[i - 2] not in ".!?:•"


def _is_item_mark(context: Context, i: int) -> bool:
    """(1), or 1) after a space."""
    tokens = context.tokens
    if tokens.words[i + 1] != ")":
        return False
    return tokens.words[i - 1] in "(;:,." or tokens.words[i - 1] in context.lexicon.numbers.joiners


def _is_citation(context: Context, i: int) -> bool:
    tokens = context.tokens
    start = i - 1
    while start > i - MAX_LIST and start >= 0 and (tokens.is_figure(start) or tokens.words[start] in _LIST_MARKS):
        start -= 1
    return tokens.words[start] == "["
