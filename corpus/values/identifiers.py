"""Distinguishes numbers that identify something (a section, a telephone, a citation) from numbers that measure."""

from corpus.values.base import ParseContext
from corpus.values.tokens import DASHES

MAX_LIST_GAP = 14  # tokens between two identifiers of one list; this leaves room for a title in brackets.
_CONNECTORS = DASHES | {"/", ":", ".", "_", "\\", "=", "@", "&", "?", "#", "+", "%", "^"}


def has_attached_prefix(context: ParseContext, start: int) -> bool:
    """Return whether something is attached to the start of a value, as in A4, COVID-19 or 2016/679."""
    tokens = context.tokens
    if not tokens.is_attached(start):
        return False
    before = tokens.words[start - 1]
    if before in ("^", "√", "]", "!", "†", "‡") or (before in ("°", "◦", "′") and tokens.is_numeric(start - 2)):
        return True
    if before.isalnum():
        return not (before == "x" and tokens.is_numeric(start - 2))  # In "3x4 m", the x means times.
    if before == "(" and tokens.words[start - 3] == "+":  # as in +41 (0)41
        return True
    if before == "+":  # as in "i+1", "+34 600" or "+1-222"
        is_index = tokens.is_attached(start - 1) and tokens.is_word(start - 2)
        return is_index or tokens.is_numeric(start + 1) or tokens.is_numeric(start + 2)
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
    while cue > i - 4 and tokens.words[cue] in (".", "º", "°", ":", "："):
        cue -= 1
    if cue < 0 or tokens.words[cue] not in context.lexicon.identifier_cues:
        return False
    return cue == i - 1 or len(tokens.words[cue]) <= 5 or tokens.words[i - 1] in (":", "：")


def is_page_count(context: ParseContext, i: int) -> bool:
    """Return whether token `i` is the total in a label such as "Page 6 of 32"."""
    words, lexicon = context.tokens.words, context.lexicon
    if words[i - 3] not in lexicon.identifier_cues or words[i - 1] not in lexicon.amounts.of.by_last_word:
        return False
    return words[i - 2].isdigit() or not words[i - 2].strip("ivx")  # Front matter has Roman page numbers.


def continues_identifier_list(context: ParseContext, identifier_end: int, i: int) -> bool:
    """Return whether the number at `i` continues a list of identifiers, as in "Articles 5, 6 and 7".

    An identifier may have a title or a source after it: "Sections 5 (Fees) and 6", "artículos 5 del Código y 6".
    """
    tokens, words = context.tokens, context.lexicon.numbers
    if identifier_end < 0 or not 0 <= i - identifier_end <= MAX_LIST_GAP:
        return False
    end = i
    while end > identifier_end and (tokens.words[end - 1] in ",;&" or tokens.words[end - 1] in words.links):
        end -= 1
    if tokens.words[identifier_end:end] in ([], [")"]):
        return True
    if end == i:
        return False
    first, last = tokens.words[identifier_end], tokens.raw[end - 1]
    if last in (")", "]"):
        return first in ("(", "[") or end == identifier_end + 2  # as in "22.7 a)"
    is_source = first in context.lexicon.dates.of.by_first_word and last.istitle()
    return is_source and tokens.words[i - 1] in words.joiners and "." not in tokens.words[identifier_end:end]
