"""Distinguishes numbers that identify something (a section, a telephone, a citation) from numbers that measure."""

import re

from corpus.values.base import ParseContext, ParsedValue
from corpus.values.tokens import DASHES
from corpus.words import multilingual

# In a document that writes 12,000, a number with this many digits and no separator is an identifier.
MIN_IDENTIFIER_DIGITS = 5
MAX_CITATION_TOKENS = 30  # This limits the search for the opening bracket of a citation such as "[3, 4, 7-9]".
MAX_ENTRY_LENGTH = 600  # characters; a longer text is not a single entry.
_CONTAINER_CUE = "|".join(map(re.escape, multilingual("values", "before_container_title")))
# This matches an entry of a table of contents or a bibliography, in which bare numbers are pages and volumes.
_ENTRY = re.compile(r"\.{5}|(?:\. ){5}|\d{4}[;,] ?\d+[:(]|\bdoi[:.]|\b(?:" + _CONTAINER_CUE + r"): |\d\(\d+\)[,:]")
_DOT_LEADER = [".", ".", "."]
_CONNECTORS = DASHES | {"/", ":", ".", "_", "\\", "=", "@", "&", "?", "#", "+", "%", "^"}
_LIST_SEPARATORS = DASHES | {",", ";"}


def has_attached_prefix(context: ParseContext, start: int) -> bool:
    """Return whether something is attached to the start of a value, as in A4, COVID-19 or 2016/679."""
    tokens = context.tokens
    if not tokens.is_attached(start):
        return False
    before = tokens.words[start - 1]
    if before in ("^", "√"):
        return True
    if before.isalnum():
        return not (before == "x" and tokens.is_numeric(start - 2))  # In "3x4 m", the x means times.
    if before == "(" and tokens.words[start - 3] == "+":  # as in +41 (0)41
        return True
    if before == "+":
        return tokens.is_numeric(start + 1) or tokens.is_numeric(start + 2)  # as in +34 600 or +1-222
    if before == ",":  # A citation number may follow a word, as in "shown,12".
        return tokens.is_attached(start - 1) and tokens.is_word(start - 2) and tokens.is_numeric(start)
    is_joined = tokens.is_attached(start - 1) and (
        tokens.words[start - 2].isalnum() or tokens.words[start - 2] in "/)%"
    )
    return is_joined and (before in _CONNECTORS or (before == "(" and tokens.is_numeric(start)))


def has_attached_suffix(context: ParseContext, end: int) -> bool:
    """Return whether something is attached to the end of a value, as in 11a, 10-K, 555-0100 or 12(3)."""
    tokens = context.tokens
    if not tokens.is_attached(end):
        return False
    after = tokens.words[end]
    if after.isalnum():
        return tokens.raw[end] != "x" and not after.startswith(tuple("¹²³⁰⁴⁵⁶⁷⁸⁹"))
    if not tokens.is_attached(end + 1) or not tokens.is_numeric(end - 1):
        return False
    if after == "(" or tokens.is_numeric(end + 1):
        return after == "(" or after in _CONNECTORS
    return (
        after in _CONNECTORS
        and tokens.is_word(end + 1)
        and (len(tokens.words[end + 1]) <= 2 or tokens.raw[end + 1].isupper())
    )


def find_identifier_end(context: ParseContext, i: int) -> int:
    """Return the index after everything that is attached to token `i`. A bracket or a comma ends the identifier."""
    tokens = context.tokens
    i += 1
    while tokens.is_attached(i) and (tokens.words[i][-1].isalnum() or tokens.words[i] in _CONNECTORS):
        i += 1
    return i


def follows_identifier_cue(context: ParseContext, i: int) -> bool:
    """Return whether a cue word comes before token `i`, as in "Section 5", "art. 12" or "n.º 3"."""
    tokens = context.tokens
    cue = i - 1
    while cue > i - 4 and tokens.words[cue] in (".", "º", "°", ":"):
        cue -= 1
    if cue < 0 or tokens.words[cue] not in context.lexicon.identifier_cues:
        return False
    return cue == i - 1 or len(tokens.words[cue]) <= 5 or tokens.words[i - 1] == ":"


def is_identifier(context: ParseContext, parsed: ParsedValue) -> bool:
    """Return whether a number without a unit identifies something, or for another reason is not an amount."""
    tokens, start, end = context.tokens, parsed.start, parsed.end
    word, before, after = tokens.words[start], tokens.words[start - 1], tokens.words[end]
    if not tokens.is_numeric(start):
        return _is_non_numeric_use(context, parsed)
    if not tokens.is_numeric(end - 1):
        return False  # It ends with a scale word.
    is_plain = word.isdigit() and end == start + 1
    if word[0] == "0" and word[1:2].isdigit():
        return True
    if is_plain and len(word) >= MIN_IDENTIFIER_DIGITS and context.conventions.groups_digits:
        return True
    if _is_citation(context, start) or (is_plain and len(word) <= 3 and _is_list_marker(context, start)):
        return True
    if is_plain and start == 0 and after == ".":
        return True
    text_start = 1 if tokens.words[0] in '«“"' else 0
    is_first = start == text_start and tokens.count > 2 and len(word) <= 5 and "," not in word
    if is_first and (after in '.)“"' or after in DASHES or tokens.raw[end][:1].isupper()):
        return True  # It numbers a paragraph.
    if is_plain and before == ":" and after == "." and tokens.raw[end + 1].istitle():
        return True  # It numbers a list item, as in "as follows: 1. First".
    if "." in word and after == "(" and tokens.raw[end + 1].istitle():
        return True  # It numbers a clause, as in "12.9 (Notices)".
    if is_plain and before == ":" and tokens.is_numeric(start - 2):
        return True  # It is a page that follows a year or a volume.
    if tokens.words[start - 3 : start] == _DOT_LEADER or tokens.words[start - 4 : start - 1] == _DOT_LEADER:
        return True
    if len(tokens.text) < MAX_ENTRY_LENGTH and _ENTRY.search(tokens.text):
        return True
    if is_plain and tokens.raw[end].isupper() and (len(after) > 2 or tokens.words[end + 1] == "."):
        return True  # It is part of a name, such as "737 MAX" or "18 U.S.C."
    if (
        before == ")"
        and tokens.is_numeric(start - 2)
        and tokens.words[start - 3] == "("
        and len(word) >= 3
        and is_plain
    ):
        return True  # It is part of a telephone number, such as (408) 996 1010.
    if len(word) <= 8 and "," not in word and _follows_name(context, start):
        return True
    return (
        is_plain and tokens.raw[end].istitle() and not context.lexicon.streets.isdisjoint(tokens.words[end : end + 4])
    )


def _is_non_numeric_use(context: ParseContext, parsed: ParsedValue) -> bool:
    """Return whether a number word has another use here: "no one", "one can", "twenty-first", "por ciento"."""
    tokens, words = context.tokens, context.lexicon.numbers
    word, end = tokens.words[parsed.start], parsed.end
    before, after = tokens.words[parsed.start - 1], tokens.skip_hyphen(end)
    if tokens.words[after] in words.ordinals and (after > end or parsed.value.endswith("0")):
        return True
    if words.fractions.match(tokens, end - 1):
        return before in words.not_after and parsed.ambiguous  # as in "the first three quarters"
    if end > parsed.start + 1:
        return False
    if parsed.start == 0 and tokens.words[end] == "." and tokens.count > 2:
        return True  # It numbers a paragraph, as in "Uno. Se modifica".
    if word in words.pronouns:
        return before in words.not_after or tokens.words[end] in words.not_before or tokens.words[end] == "'"
    return bool(context.lexicon.amounts.percent.match_before(tokens, end))


def _follows_name(context: ParseContext, i: int) -> bool:
    """Return whether token `i` follows a capitalised word that does not start a sentence: "Windows 10", "ISO 9001"."""
    tokens = context.tokens
    name = tokens.raw[i - 1]
    if not name[:1].isupper() or tokens.words[i - 1] in context.lexicon.dates.months:
        return False
    if name.isupper():
        return len(name) > 1 and not (tokens.raw[i + 1].isupper() and tokens.raw[i - 2].isupper())
    return i > 1 and tokens.words[i - 2] not in ".!?:•"


def _is_list_marker(context: ParseContext, i: int) -> bool:
    """Return whether token `i` numbers a list item, as in "(1)", or in "1)" after punctuation or "and"."""
    tokens = context.tokens
    if tokens.words[i + 1] != ")":
        return False
    return tokens.words[i - 1] in "(;:,." or tokens.words[i - 1] in context.lexicon.numbers.joiners


def _is_citation(context: ParseContext, i: int) -> bool:
    tokens = context.tokens
    start = i - 1
    while (
        start > i - MAX_CITATION_TOKENS
        and start >= 0
        and (tokens.is_numeric(start) or tokens.words[start] in _LIST_SEPARATORS)
    ):
        start -= 1
    return tokens.words[start] == "["
