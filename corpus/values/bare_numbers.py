"""Decides whether a number without a unit is an amount, a year, or neither: a label, a page, a name or a pronoun."""

import re

from corpus.values.amounts import is_year
from corpus.values.base import ParseContext, ParsedValue
from corpus.values.dates import MAX_YEAR, MIN_YEAR
from corpus.values.tokens import DASHES, Tokens
from corpus.words import multilingual

# In a document that writes 12,000, a number with this many digits and no separator is an identifier.
MIN_IDENTIFIER_DIGITS = 5
MAX_BRACKET_TOKENS = 30  # This limits the search for an opening bracket, as in the citation "[3, 4, 7-9]".
MAX_ENTRY_LENGTH = 600  # characters; a longer text is not a single entry.
MAX_STREET_TOKENS = 4  # The word "Street" is at most this far from its house number.
ROUND_NUMBER = 50  # A multiple of this is as likely to be a count as a year.
_CONTAINER_CUE = "|".join(map(re.escape, multilingual("values", "before_container_title")))
# This matches an entry of a table of contents or a bibliography, in which bare numbers are pages and volumes.
_ENTRY = re.compile(r"\.{5}|(?:\. ){5}|\d{4}[;,] ?\d+[:(]|\bdoi[:.]|\b(?:" + _CONTAINER_CUE + r"): |\d\(\d+\)[,:]")
_DOT_LEADER = [".", ".", "."]
_LIST_SEPARATORS = DASHES | {",", ";"}
_LABEL_ENDS = DASHES | set('.)“"†‡*|')
_SENTENCE_STARTS = DASHES | set('.!?:;•●)“"«—') | {""}  # A capital letter after one of these is not a sign of a name.
_ITEM_SUFFIXES = frozenset(multilingual("values", "item_number_suffixes"))


def resolve_bare_number(context: ParseContext, parsed: ParsedValue) -> bool:
    """Return whether to keep a number that has no unit. If it means a year, change its kind to date."""
    tokens, start, cues = context.tokens, parsed.start, context.lexicon.dates.year_cues
    word, before, after = tokens.words[start], tokens.words[start - 1], tokens.words[parsed.end]
    if parsed.end == start + 1 and is_year(word):
        return _resolve_year(context, parsed)
    if len(parsed.value) == 4 and parsed.value.isdigit() and MIN_YEAR < int(parsed.value) <= MAX_YEAR:
        in_span = (after in DASHES and len(tokens.words[start + 2]) == 4) or (
            before in DASHES and len(tokens.words[start - 2]) == 4
        )
        is_round = int(parsed.value) % ROUND_NUMBER == 0
        if word == parsed.value and (before in cues or ((in_span or before + after == "()") and not is_round)):
            parsed.kind, parsed.ambiguous = "date", is_round and after.isalpha()
        elif tokens.is_word(start) and before in cues and len(before) > 2:
            parsed.kind = "date"
    if parsed.kind == "date":
        return True
    if not tokens.is_numeric(start):
        return not _is_non_numeric_use(context, parsed)
    if not tokens.is_numeric(parsed.end - 1):
        return True  # It ends with a scale word or an exponent.
    if word.isdigit() and parsed.end == start + 1 and _is_integer_label(context, start):
        return False
    return not _is_label(context, start, parsed.end)


def _resolve_year(context: ParseContext, parsed: ParsedValue) -> bool:
    """Return whether to keep a number that looks like a year. It may also be a count or a part of a name."""
    tokens, i = context.tokens, parsed.start
    before, after = tokens.words[i - 1], tokens.raw[i + 1]
    has_cue = before in context.lexicon.dates.year_cues
    parsed.kind = "date"
    # Shorter words with a plural ending are mostly function words, such as "was" and "los".
    if len(after) > 3 and int(parsed.value) % ROUND_NUMBER == 0 and after.endswith(context.lexicon.numbers.plurals):
        parsed.kind, parsed.ambiguous = "date" if has_cue else "number", True  # as in "2000 patients"
    if has_cue:
        return True
    is_name = tokens.raw[i - 1].isupper() and len(before) > 2 and not tokens.raw[i - 2].isupper()  # as in "ISO 2022"
    return not is_name and not _is_house_number(context, i)


def _is_label(context: ParseContext, start: int, end: int) -> bool:
    """Return whether a number in digits, with or without separators, is a label."""
    tokens = context.tokens
    word, after = tokens.words[start], tokens.words[end]
    if word[0] == "0" and word[1:2].isdigit():
        return True
    text_start = 1 if tokens.words[0] in '«“"' else 0
    is_first = start == text_start and end < tokens.count and len(word) <= 5 and "," not in word
    if is_first and (after in _LABEL_ENDS or tokens.raw[end][:1].isupper()):
        return True  # It numbers a paragraph or a heading.
    if (
        tokens.words[start - 1] + after == "()"
        and tokens.words[start - 2] in ("", ".")
        and tokens.raw[end + 1].istitle()
    ):
        return True  # It numbers an entry, as in "(10.2) Form of agreement".
    if "." in word and after in ("(", "[") and tokens.raw[end + 1].istitle():
        return True  # It numbers a clause, as in "12.9 (Notices)".
    if tokens.words[start - 3 : start] == _DOT_LEADER or tokens.words[start - 4 : start - 1] == _DOT_LEADER:
        return True
    if _is_citation(tokens, start) or (len(word) <= 8 and "," not in word and follows_name(context, start)):
        return True
    return len(tokens.text) < MAX_ENTRY_LENGTH and bool(_ENTRY.search(tokens.text))


def _is_integer_label(context: ParseContext, i: int) -> bool:
    """Return whether an integer without separators is a label."""
    tokens = context.tokens
    word, before, after = tokens.words[i], tokens.words[i - 1], tokens.words[i + 1]
    if len(word) >= MIN_IDENTIFIER_DIGITS and context.conventions.groups_digits:
        return True
    if len(word) <= 3 and _is_list_marker(context, i):
        return True
    if before == ":" and tokens.is_numeric(i - 2):
        return True  # It is a page that follows a year or a volume.
    if before == ")" and tokens.is_numeric(i - 2) and tokens.words[i - 3] == "(" and len(word) >= 3:
        return True  # It is part of a telephone number, such as (408) 996 1010.
    if before == "," and tokens.raw[i - 2].istitle() and not tokens.raw[i + 1].islower() and after != "(":
        return True  # It is a house number, a postcode or a page, as in "Via Roma, 34".
    if after == "," and tokens.words[i + 2] == "000":
        return True  # A space has split a larger number.
    if after in _ITEM_SUFFIXES or (len(word) == 1 and tokens.skip_hyphen(i + 1) > i + 1):
        return True  # as in "138 bis" and "2-butanol"
    if len(word) <= 2 and (_is_foreign_day(context, i) or (before in ("'", "‘", "`") and tokens.is_attached(i))):
        return True  # It is a part of a date, as in "class of '12".
    return _is_digit_group(tokens, i) or _starts_name(context, i) or _is_house_number(context, i)


def _is_list_marker(context: ParseContext, i: int) -> bool:
    """Return whether token `i` numbers an item inside a paragraph: "(1)", "1)", "as follows: 1. First"."""
    tokens = context.tokens
    before, after = tokens.words[i - 1], tokens.words[i + 1]
    if after == ")":
        if before in "(;:,." or before in context.lexicon.numbers.joiners:
            return True
        brackets = [word for word in tokens.words[max(i - MAX_BRACKET_TOKENS, 0) : i] if word in ("(", ")")]
        return brackets[-1:] != ["("] and brackets.count("(") <= brackets.count(")")
    if after == "." and before in _SENTENCE_STARTS and before != ")":
        return i == 0 or tokens.raw[i + 2].istitle() or tokens.words[i + 2] in DASHES
    return before == "." and tokens.raw[i + 1].istitle()  # It numbers a note or an affiliation.


def _is_foreign_day(context: ParseContext, i: int) -> bool:
    """Return whether token `i` is the day of a date in another language, such as "21 gennaio 2025"."""
    tokens, words = context.tokens, context.lexicon.dates
    month = tokens.words[i + 1]
    year = tokens.words[i + 3 if tokens.words[i + 2] == "." and len(month) <= 4 else i + 2]
    return is_year(year) and len(month) > 2 and month.isalpha() and month not in words.year_cues | words.links


def _is_digit_group(tokens: Tokens, i: int) -> bool:
    """Return whether token `i` is one of three or more groups of digits, as in a telephone or account number."""
    if not (tokens.is_numeric(i - 1) or tokens.is_numeric(i + 1)):
        return False
    is_group = [len(tokens.words[k]) > 1 and tokens.words[k].isdigit() for k in range(i - 2, i + 3)]
    return any(all(is_group[k : k + 3]) for k in range(3))


def _starts_name(context: ParseContext, i: int) -> bool:
    """Return whether the number and the acronym after it are a name or a citation: "the 737 MAX", "18 U.S.C.".

    They are not in "hired 300 NHS nurses".
    """
    tokens, lexicon = context.tokens, context.lexicon
    if not tokens.raw[i + 1].isupper():
        return False
    end = i + 2
    while tokens.words[end] == "." and tokens.is_attached(end) and end < i + 8:  # The acronym has points.
        end += 2 if tokens.is_attached(end + 1) and tokens.is_word(end + 1) else 1
    if end == i + 2 and len(tokens.words[i + 1]) <= 2 and not tokens.is_numeric(end):
        return False
    if tokens.is_numeric(end) or tokens.words[end] in lexicon.identifier_cues or tokens.raw[end][:1].isupper():
        return True
    before = tokens.raw[i - 1]
    return tokens.words[i - 1] in lexicon.numbers.determiners or not (tokens.raw[end].islower() or before.islower())


def _is_house_number(context: ParseContext, i: int) -> bool:
    tokens = context.tokens
    starts_name = tokens.raw[i + 2 if tokens.words[i + 1] == "," else i + 1].istitle() or tokens.is_numeric(i + 1)
    return starts_name and not context.lexicon.streets.isdisjoint(tokens.words[i + 1 : i + 1 + MAX_STREET_TOKENS])


def follows_name(context: ParseContext, i: int) -> bool:
    """Return whether token `i` follows a name: "on Windows 10", "ISO 9001", "(IAS) 36", "Algorithm 1:"."""
    tokens = context.tokens
    name = tokens.raw[i - 1]
    if name in ("™", "®") or (name == ")" and tokens.words[i - 3] == "(" and tokens.raw[i - 2].isupper()):
        return True
    if not name[:1].isupper() or tokens.words[i - 1] in context.lexicon.dates.months:
        return False
    if name.isupper():
        return len(name) > 1 and not (tokens.raw[i + 1].isupper() and tokens.raw[i - 2].isupper())
    if tokens.words[i - 2] not in ".!?:•":
        return True
    # Any word has a capital at the start of a sentence, so what follows the number must show that it is a label.
    return tokens.words[i + 1] in (":", ".") or (tokens.words[i + 1] in DASHES and not tokens.is_numeric(i + 2))


def _is_citation(tokens: Tokens, i: int) -> bool:
    start = i - 1
    while (
        start > i - MAX_BRACKET_TOKENS
        and start >= 0
        and (tokens.is_numeric(start) or tokens.words[start] in _LIST_SEPARATORS)
    ):
        start -= 1
    return tokens.words[start] == "["


def _is_non_numeric_use(context: ParseContext, parsed: ParsedValue) -> bool:
    """Return whether a number word has another use here: "no one", "twenty-first", "por ciento", "the Big Four"."""
    tokens, words = context.tokens, context.lexicon.numbers
    start, end = parsed.start, parsed.end
    before, after = tokens.words[start - 1], tokens.skip_hyphen(end)
    if tokens.words[after] in words.ordinals and (after > end or parsed.value.endswith("0")):
        return True
    if words.fractions.match(tokens, end - 1):
        return before in words.not_after and parsed.ambiguous  # as in "the first three quarters"
    if end > start + 1:
        return False
    if start == 0 and tokens.words[end] == "." and tokens.count > 2:
        return True  # It numbers a paragraph, as in "Uno. Se modifica".
    if tokens.raw[start][0].isupper() and (before not in _SENTENCE_STARTS or _is_house_number(context, start)):
        return True  # It is part of a name.
    if after > end and parsed.value in ("0", "1"):
        return True  # as in "zero-emission" and "one-off"
    if tokens.words[start] in words.pronouns:
        return _is_pronoun(context, start)
    return bool(context.lexicon.amounts.percent.match_before(tokens, end))


def _is_pronoun(context: ParseContext, i: int) -> bool:
    """Return whether "one" is a pronoun. It is a number before its noun, or after a word such as "only"."""
    tokens, words = context.tokens, context.lexicon.numbers
    before, after = tokens.words[i - 1], tokens.words[i + 1]
    if before in words.not_after or after in ("'", "´"):
        return True
    if before in words.before_counts:
        return tokens.words[i - 2] in words.determiners  # as in "the only one"
    return bool(words.not_before.match(tokens, i + 1)) or (before.isalpha() and not after.isalnum())
