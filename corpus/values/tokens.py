"""Splits a text into numbers, words and punctuation, and looks up phrases among these tokens."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Generic, TypeVar

T = TypeVar("T")

_TOKEN = re.compile(r"([^\W\d_]+|[0-9]+(?:(?:[.,]|['’](?=[0-9]{3}\b))[0-9]+)*|(?<![^\s($€£-])\.[0-9]+|\S)")
_PADDING = [""] * 12  # An index just past either end finds an empty token, so parsers need no bounds checks.
DASHES = frozenset("-‐‑–−")


class Tokens:
    """The tokens of a text. `raw` has them as printed, and `words` has them in lower case."""

    __slots__ = ("_offsets", "_parts", "count", "raw", "text", "words")

    def __init__(self, text: str) -> None:
        self.text = text
        self._parts = _TOKEN.split(text.replace("’", "'"))  # Gaps and tokens alternate, starting with a gap.
        self._offsets: list[int] = []
        self.count = len(self._parts) // 2
        self.raw = self._parts[1::2] + _PADDING
        self.words = list(map(str.lower, self.raw))

    def is_attached(self, i: int) -> bool:
        """Return whether token `i` follows the previous token with no space between them."""
        return 0 < i < self.count and not self._parts[2 * i]

    def is_numeric(self, i: int) -> bool:
        return "0" <= self.words[i][-1:] <= "9"

    def is_word(self, i: int) -> bool:
        return self.words[i].isalpha()

    def skip_hyphen(self, i: int) -> int:
        """Return `i + 1` if token `i` is a hyphen as in "one-yen" or "68-ounce", and otherwise `i`."""
        return i + 1 if self.words[i] in DASHES and self.is_attached(i) and self.is_word(i + 1) else i

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Return the character offsets of a range of tokens."""
        self._offsets = self._offsets or list(accumulate(map(len, self._parts)))
        return self._offsets[2 * start], self._offsets[2 * end - 1]


class PhraseLookup(Generic[T]):
    """Maps phrases to their meanings. The longest match wins. If a phrase is listed twice, its last entry wins."""

    def __init__(self, entries: Iterable[tuple[str, T]], case_sensitive: bool = False) -> None:
        self._case_sensitive = case_sensitive
        meanings = {
            tuple(_TOKEN.findall(spelling)): meaning
            for phrase, meaning in entries
            for spelling in ([phrase] if case_sensitive else spellings(phrase))
        }
        self.by_first_word: dict[str, list[tuple[list[str], T]]] = {}
        self.by_last_word: dict[str, list[tuple[list[str], T]]] = {}
        for words in sorted(meanings, key=len, reverse=True):
            self.by_first_word.setdefault(words[0], []).append((list(words), meanings[words]))
            self.by_last_word.setdefault(words[-1], []).append((list(words), meanings[words]))

    def match(self, tokens: Tokens, i: int) -> tuple[T, int] | None:
        """Return the meaning and the end of the phrase that starts at token `i`."""
        words = tokens.raw if self._case_sensitive else tokens.words
        for phrase, meaning in self.by_first_word.get(words[i], ()):
            if words[i : i + len(phrase)] == phrase:
                return meaning, i + len(phrase)
        return None

    def match_before(self, tokens: Tokens, i: int, min_start: int = 0) -> tuple[T, int] | None:
        """Return the meaning and the start of the phrase that ends before `i` and starts at or after `min_start`."""
        words = tokens.raw if self._case_sensitive else tokens.words
        for phrase, meaning in self.by_last_word.get(words[i - 1], ()):
            if i - len(phrase) >= min_start and words[i - len(phrase) : i] == phrase:
                return meaning, i - len(phrase)
        return None

    def skip(self, tokens: Tokens, i: int) -> int:
        """Return the end of the phrase that starts at `i`, or `i` if no phrase starts there."""
        found = self.match(tokens, i)
        return found[1] if found else i

    def find_all(self, tokens: Tokens, start: int = 0, end: int | None = None) -> Iterator[tuple[T, int, int]]:
        """Yield the meaning, start and end of each phrase that starts in a range of tokens."""
        match_end = start
        for i in range(start, tokens.count if end is None else end):
            if i >= match_end and tokens.words[i] in self.by_first_word and (found := self.match(tokens, i)):
                meaning, match_end = found
                yield meaning, i, match_end

    def occurs_in(self, tokens: Tokens, start: int = 0, end: int | None = None) -> bool:
        return not self.by_first_word.keys().isdisjoint(tokens.words) and any(self.find_all(tokens, start, end))


def phrase_set(*word_lists: Iterable[str]) -> PhraseLookup[bool]:
    """Build a lookup for phrases that only need to be found, and have no meaning attached."""
    return PhraseLookup((phrase, True) for entries in word_lists for phrase in entries)


def spellings(phrase: str) -> set[str]:
    """Return the phrase in lower case, both with and without accents, because people type it both ways."""
    lower = phrase.lower().replace("’", "'")
    if lower.isascii():
        return {lower}
    return {lower, "".join(c for c in unicodedata.normalize("NFD", lower) if not unicodedata.combining(c))}


def word_set(*word_lists: Iterable[str]) -> frozenset[str]:
    return frozenset(spelling for entries in word_lists for word in entries for spelling in spellings(word))
