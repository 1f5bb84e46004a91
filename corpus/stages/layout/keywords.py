"""Patterns for the words with which documents label their parts. The words are in words/multilingual/layout.toml."""

import re

from corpus.words import multilingual


def _any_of(*keys: str) -> str:
    """Return a regular expression that matches any word listed under these keys."""
    return "(?:" + "|".join(re.escape(word) for key in keys for word in multilingual("layout", key)) + ")"


_CAPTION_NUMBER = r"\.? ?(?:[A-Z]{1,3}[-.]?)?(?:\d+(?:[.\-–]\d+)*[a-z]?\b|[IVX]+\b)"
_NOT_A_SENTENCE = r"(?![.\-–]\d|[,)]| [a-z])"  # This excludes mentions such as "Table 2 shows" and "Table 2 and 3".

CAPTION = re.compile(
    rf"(?i:(?P<table>{_any_of('table_labels')})|{_any_of('figure_labels', 'ambiguous_labels')})"
    rf"(?:{_CAPTION_NUMBER}{_NOT_A_SENTENCE}|:)"
)
MENTION = re.compile(rf"(?i:{_any_of('table_labels', 'figure_labels')}){_CAPTION_NUMBER} [a-z]")
SOURCE_NOTE = re.compile(rf"(?i){_any_of('source_notes')}\s*[:.]")
CONTINUED = re.compile(rf"(?i)\b{_any_of('continued')}")
DIVISION_LABEL = re.compile(rf"(?i:{_any_of('divisions')}) (?:\d+[A-Za-z]?|[IVXLC]+|[A-Z])\b")
PAGE_NUMBER = re.compile(rf"(?i)-? ?(?:{_any_of('page')}\W*)?\d{{1,3}}(?:\s*(?:/|{_any_of('page_of')})\s*\d+)? ?-?")

NOT_AVAILABLE_WORDS = tuple(multilingual("layout", "not_available"))
AMBIGUOUS_CAPTION_LABELS = tuple(multilingual("layout", "ambiguous_labels"))
CONNECTING_WORDS = tuple(multilingual("layout", "connecting_words"))
