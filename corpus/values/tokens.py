"""A text as figures, words and signs, and phrases to look up among them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Generic, TypeVar

T = TypeVar("T")

_TOKEN = re.compile(r"([^\W\d_]+|[0-9]+(?:(?:[.,]|['’](?=[0-9]{3}\b))[0-9]+)*|(?<![^\s($€£-])\.[0-9]+|\S)")
_PADDING = [""] * 12  # so that looking past either end finds nothing, with no test
DASHES = frozenset("-‐‑–−")


class Tokens:
    """`raw` is as printed, and `words` in lower case."""

    __slots__ = ("_offsets", "_parts", "count", "raw", "text", "words")

    def __init__(self, text: str) -> None:
        self.text = text
        self._parts = _TOKEN.split(text.replace("’", "'"))  # the gap before each token, then the token
        self._offsets: list[int] = []
        self.count = len(self._parts) // 2
        self.raw = self._parts[1::2] + _PADDING
        self.words = list(map(str.lower, self.raw))

    def is_glued(self, i: int) -> bool:
        """Whether token `i` follows the one before it with no space."""
        return 0 < i < self.count and not self._parts[2 * i]

    def is_figure(self, i: int) -> bool:
        return "0" <= self.words[i][-1:] <= "9"

    def is_word(self, i: int) -> bool:
        return self.words[i].isalpha()

    def after_hyphen(self, i: int) -> int:
        """Past the hyphen of "one-yen" or "68-ounce", if token `i` is one."""
        return i + 1 if self.words[i] in DASHES and self.is_glued(i) and self.is_word(i + 1) else i

    def span(self, first: int, end: int) -> tuple[int, int]:
        self._offsets = self._offsets or list(accumulate(map(len, self._parts)))
        return self._offsets[2 * first], self._offsets[2 * end - 1]


class Phrases(Generic[T]):
    """What each of some phrases means. The longest match wins; of equal phrases, the last."""

    def __init__(self, entries: Iterable[tuple[str, T]], exact: bool = False) -> None:
        self._exact = exact
        meanings = {
            tuple(_TOKEN.findall(spelling)): meaning
            for phrase, meaning in entries
            for spelling in ([phrase] if exact else spellings(phrase))
        }
        self.firsts: dict[str, list[tuple[list[str], T]]] = {}
        self.lasts: dict[str, list[tuple[list[str], T]]] = {}
        for words in sorted(meanings, key=len, reverse=True):
            self.firsts.setdefault(words[0], []).append((list(words), meanings[words]))
            self.lasts.setdefault(words[-1], []).append((list(words), meanings[words]))

    def at(self, tokens: Tokens, i: int) -> tuple[T, int] | None:
        """The phrase that starts at `i`, with its end."""
        words = tokens.raw if self._exact else tokens.words
        for phrase, meaning in self.firsts.get(words[i], ()):
            if words[i : i + len(phrase)] == phrase:
                return meaning, i + len(phrase)
        return None

    def before(self, tokens: Tokens, i: int, floor: int = 0) -> tuple[T, int] | None:
        """The phrase that ends before `i` and starts no earlier than `floor`, with its start."""
        words = tokens.raw if self._exact else tokens.words
        for phrase, meaning in self.lasts.get(words[i - 1], ()):
            if i - len(phrase) >= floor and words[i - len(phrase) : i] == phrase:
                return meaning, i - len(phrase)
        return None

    def skip(self, tokens: Tokens, i: int) -> int:
        """Past the phrase at `i`, if there is one."""
        found = self.at(tokens, i)
        return found[1] if found else i

    def within(self, tokens: Tokens, first: int = 0, end: int | None = None) -> Iterator[tuple[T, int, int]]:
        """Each phrase in a stretch, with its start and end."""
        done = first
        for i in range(first, tokens.count if end is None else end):
            if i >= done and tokens.words[i] in self.firsts and (found := self.at(tokens, i)):
                meaning, done = found
                yield meaning, i, done

    def occurs(self, tokens: Tokens, first: int = 0, end: int | None = None) -> bool:
        return not self.firsts.keys().isdisjoint(tokens.words) and any(self.within(tokens, first, end))


def phrases(*lists: Iterable[str]) -> Phrases[bool]:
    return Phrases((phrase, True) for entries in lists for phrase in entries)


def spellings(phrase: str) -> set[str]:
    """In lower case, with and without its accents, as people type it."""
    lower = phrase.lower().replace("’", "'")
    if lower.isascii():
        return {lower}
    return {lower, "".join(c for c in unicodedata.normalize("NFD", lower) if not unicodedata.combining(c))}


def word_set(*lists: Iterable[str]) -> frozenset[str]:
    return frozenset(spelling for entries in lists for word in entries for spelling in spellings(word))
