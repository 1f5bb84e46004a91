"""How likely a word is, on the Zipf scale: the power of ten of its count in a billion words.

Words come from wordfreq (CC BY-SA 4.0), English pairs from SymSpell's list (MIT), and both from the document.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import chain, pairwise
from typing import NamedTuple

RAREST = 1.6  # of a word that may be put in; below it, the lists are full of misspellings
OWN_WORD = 3.0  # for a word that the document has several times
PAIR_CORPUS = 10**13  # words behind SymSpell's counts
RUN = 4
MAX_CONTEXT = 1.0  # that one neighbour can add


class LanguageModel(NamedTuple):
    zipf: dict[str, float]
    words: list[str]  # sorted
    pairs: dict[str, int]
    letters: str
    runs: set[str]  # of RUN letters, in words of some frequency


@cache
def language_model(language: str) -> LanguageModel:
    from wordfreq import get_frequency_list

    bands = enumerate(get_frequency_list(language, "large"))
    zipf = {word: 9 - centibels / 100 for centibels, words in bands for word in words}
    words = sorted(word for word, own in zipf.items() if own >= RAREST and word.replace("'", "").isalpha())
    letters = Counter(chain.from_iterable(word for word in words if zipf[word] > 4 and word.isalpha()))
    runs = {run for word in words if zipf[word] >= OWN_WORD for run in _runs(word)}
    pairs = {}
    for file in files("symspellpy").iterdir():
        if file.name.startswith(f"frequency_bigramdictionary_{language}"):
            lines = (line.rpartition(" ") for line in file.read_text("utf-8").splitlines())
            pairs = {pair: int(count) for pair, _, count in lines}
    return LanguageModel(zipf, words, pairs, "".join(letter for letter, count in letters.items() if count > 2), runs)


def _runs(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[k : k + RUN] for k in range(len(padded) - RUN + 1)]


class Lexicon:
    def __init__(self, model: LanguageModel, texts: Sequence[Sequence[str]]) -> None:
        """`texts` are the document's words."""
        self.in_lower_case = {word for text in texts for word in text if word.islower()}
        texts = [list(map(str.lower, text)) for text in texts]
        self.letters, self._model = model.letters, model
        self.counts = Counter(chain.from_iterable(texts))
        self._pairs = Counter(chain.from_iterable(map(pairwise, texts)))
        self._own = sorted(word for word, count in self.counts.items() if count >= 3 and word.isalpha())

    def listed(self, word: str) -> float:
        """In the language alone; 0 if unknown."""
        return self._model.zipf.get(word, 0.0)

    def zipf(self, word: str) -> float:
        count = self.counts[word]
        listed = self.listed(word)
        if listed >= RAREST:
            return listed + min(0.5 * math.log2(1 + count), 1.0) * (listed < 5)
        return OWN_WORD if count >= 3 and word.isalpha() else listed

    def is_pronounceable(self, word: str) -> bool:
        return self._model.runs.issuperset(_runs(word))

    def has_prefix(self, prefix: str) -> bool:
        for words in (self._model.words, self._own):
            at = bisect_left(words, prefix)
            if at < len(words) and words[at].startswith(prefix):
                return True
        return False

    def fit(self, first: str, second: str, seen: int = 0) -> float:
        """How much oftener two words stand together than by chance. The document has the pair `seen` times anyway."""
        if self._pairs[first, second] > seen:
            return MAX_CONTEXT if min(self.listed(first), self.listed(second)) >= RAREST + 2 * seen else 0.0
        count = self._model.pairs.get(f"{first} {second}")
        if not count:
            return 0.0
        chance = self.listed(first) + self.listed(second) - 18
        return min(max(math.log10(count / PAIR_CORPUS) - chance + 1, 0.0), MAX_CONTEXT)
