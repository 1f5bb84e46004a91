"""Estimates how likely a word is, on the Zipf scale: the base-10 logarithm of its count per billion words.

Word frequencies come from wordfreq (CC BY-SA 4.0), and English word pairs from SymSpell's list (MIT). The words and
pairs of the document itself count too.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import chain, pairwise
from typing import NamedTuple

from corpus.errors import RunError

MIN_WORD_ZIPF = 1.6  # A replacement must be this frequent. Below this, the lists are full of misspellings.
REPEATED_WORD_ZIPF = 3.0  # An unlisted word gets this frequency if the document has it at least MIN_REPEATS times.
MIN_REPEATS = 3
MAX_BOOSTED_ZIPF = 5  # A word this frequent gains nothing from occurring in the document.
PAIR_CORPUS_SIZE = 10**13  # the size, in words, of the corpus that SymSpell's counts come from
NGRAM_LENGTH = 4  # characters
MAX_PAIR_BONUS = 1.0  # the most that one neighbour can add to a word's score
_PAIR_FILES = {"en": "frequency_bigramdictionary_en_243_342.txt"}  # SymSpell ships no list for other languages.


class LanguageModel(NamedTuple):
    zipf: dict[str, float]
    words: list[str]  # sorted
    pairs: dict[str, int]  # the count of each pair of words, with "first second" as the key
    letters: str
    ngrams: set[str]  # the character n-grams of reasonably frequent words


@cache
def load_language_model(language: str) -> LanguageModel:
    from wordfreq import get_frequency_list

    bands = enumerate(get_frequency_list(language, "large"))
    zipf = {word: 9 - centibels / 100 for centibels, words in bands for word in words}
    words = sorted(
        word for word, frequency in zipf.items() if frequency >= MIN_WORD_ZIPF and word.replace("'", "").isalpha()
    )
    letters = Counter(chain.from_iterable(word for word in words if zipf[word] > 4 and word.isalpha()))
    ngrams = {ngram for word in words if zipf[word] >= REPEATED_WORD_ZIPF for ngram in _to_ngrams(word)}
    alphabet = "".join(letter for letter, count in letters.items() if count > 2)
    return LanguageModel(zipf, words, _load_word_pairs(language), alphabet, ngrams)


def _load_word_pairs(language: str) -> dict[str, int]:
    """Return SymSpell's counts of word pairs, which are empty for a language that it has no list for."""
    if language not in _PAIR_FILES:
        return {}
    file = files("symspellpy") / _PAIR_FILES[language]
    if not file.is_file():
        raise RunError(f"The word list {file} is missing. Reinstall the package symspellpy.")
    lines = (line.rpartition(" ") for line in file.read_text("utf-8").splitlines())
    return {pair: int(count) for pair, _, count in lines}


def _to_ngrams(word: str) -> list[str]:
    """Return the character n-grams of a word, with a space added at each end."""
    padded = f" {word} "
    return [padded[k : k + NGRAM_LENGTH] for k in range(len(padded) - NGRAM_LENGTH + 1)]


class SpellingLexicon:
    """Word frequencies that combine a language model with the counts in one document."""

    def __init__(self, model: LanguageModel, texts: Sequence[Sequence[str]]) -> None:
        """Count the words of a document. `texts` has the tokens of each of its blocks."""
        self.lower_case_words = {word for text in texts for word in text if word.islower()}
        texts = [list(map(str.lower, text)) for text in texts]
        self.letters, self._model = model.letters, model
        self.counts = Counter(chain.from_iterable(texts))
        self._pairs = Counter(chain.from_iterable(map(pairwise, texts)))
        self._repeated_words = sorted(
            word for word, count in self.counts.items() if count >= MIN_REPEATS and word.isalpha()
        )

    def listed_zipf(self, word: str) -> float:
        """Return the word's frequency in the language, ignoring the document. It is 0 for an unknown word."""
        return self._model.zipf.get(word, 0.0)

    def zipf(self, word: str) -> float:
        """Return the word's frequency, raised if the document uses the word."""
        count = self.counts[word]
        listed = self.listed_zipf(word)
        if listed >= MAX_BOOSTED_ZIPF:
            return listed
        if listed >= MIN_WORD_ZIPF:
            return listed + min(0.5 * math.log2(1 + count), 1.0)
        return REPEATED_WORD_ZIPF if count >= MIN_REPEATS and word.isalpha() else listed

    def is_pronounceable(self, word: str) -> bool:
        """Return whether each of its character n-grams occurs in a reasonably frequent word of the language."""
        return self._model.ngrams.issuperset(_to_ngrams(word))

    def has_prefix(self, prefix: str) -> bool:
        for words in (self._model.words, self._repeated_words):
            index = bisect_left(words, prefix)
            if index < len(words) and words[index].startswith(prefix):
                return True
        return False

    def pair_bonus(self, first: str, second: str, ignored_count: int = 0) -> float:
        """Return how much more often two words are adjacent than by chance, as a base-10 logarithm.

        The first `ignored_count` occurrences of the pair in the document do not count, so that a token is not
        evidence for itself.
        """
        if self._pairs[first, second] > ignored_count:
            return (
                MAX_PAIR_BONUS
                if min(self.listed_zipf(first), self.listed_zipf(second)) >= MIN_WORD_ZIPF + 2 * ignored_count
                else 0.0
            )
        count = self._model.pairs.get(f"{first} {second}")
        if not count:
            return 0.0
        log_chance = self.listed_zipf(first) + self.listed_zipf(second) - 18  # Zipf minus 9 is a log probability.
        return min(max(math.log10(count / PAIR_CORPUS_SIZE) - log_chance + 1, 0.0), MAX_PAIR_BONUS)
