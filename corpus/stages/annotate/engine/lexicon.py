"""Tokenises through a cache of space-separated chunks, and numbers the words that it meets."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_SPACE, NORM, PREFIX, SHAPE, SUFFIX
from spacy.tokenizer import Tokenizer

from corpus.stages.annotate.engine.batch import Batch, require

# What the tokeniser is asked of each token. The first two identify a word: "'s" has two norms.
FEATURES = ["ORTH", "NORM", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE", "LENGTH"]


def grown(array: NDArray[Any], rows: int) -> NDArray[Any]:
    """`array`, or a copy extended with zeros, that has at least this many rows."""
    if rows <= len(array):
        return array
    larger = np.zeros((2 * rows, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


class Lexicon:
    """spaCy splits each chunk on its own, so a chunk's tokens can be remembered.

    The exception is a rule with a space in it ("EE. UU."). A text that has one, or any white space but
    single spaces, is tokenised whole.
    """

    def __init__(self, nlp: Any) -> None:
        require(type(nlp.tokenizer) is Tokenizer, "a custom tokeniser")
        self._tokenizer = nlp.tokenizer
        self._spanning_rules = [rule for rule in nlp.tokenizer.rules if " " in rule.strip()]
        self._chunks: dict[str, tuple[int, ...]] = {}  # each token as 2 * word + followed by a space
        self._numbers: dict[tuple[int, int], int] = {}
        self.texts: list[str] = []
        self.features: NDArray[np.uint64] = np.zeros((0, len(FEATURES)), np.uint64)

    def __len__(self) -> int:
        return len(self._chunks)

    def take_over(self) -> None:
        """Stop spaCy from caching what is cached here, and from computing attributes that nothing reads."""
        self._tokenizer.max_cache_size = 0
        getters = self._tokenizer.vocab.lex_attr_getters
        wanted = (NORM, PREFIX, SUFFIX, SHAPE, IS_SPACE)
        self._tokenizer.vocab.lex_attr_getters = {name: getters[name] for name in wanted}

    def tokenise(self, texts: Sequence[str]) -> Batch:
        split = [self._split(text) for text in texts]
        chunks = list(chain.from_iterable(split))
        self._learn([chunk for chunk in dict.fromkeys(chunks) if chunk not in self._chunks])
        tokens = list(map(self._chunks.__getitem__, chunks))
        chunk_ends = np.fromiter(map(len, tokens), np.int32, len(tokens)).cumsum()
        codes = np.fromiter(chain.from_iterable(tokens), np.int32, chunk_ends[-1])
        last_chunks = np.cumsum(list(map(len, split))) - 1
        codes[np.delete(chunk_ends, last_chunks) - 1] |= 1
        words = codes >> 1
        return Batch(
            bounds=np.concatenate([[0], chunk_ends[last_chunks]]).astype(np.int32),
            words=words,
            spaced=codes & 1 == 1,
            is_space=self.features[words, FEATURES.index("IS_SPACE")] == 1,
        )

    def _split(self, text: str) -> list[str]:
        chunks = text.split()
        if " ".join(chunks) == text and not any(rule in text for rule in self._spanning_rules):
            return chunks
        if text not in self._chunks:
            self._learn([text])
        return [text]

    def _learn(self, chunks: list[str]) -> None:
        """Tokenise new chunks in one call. No rule matches across the line breaks that keep them apart."""
        if not chunks:
            return
        joined = "\n".join(chunks)
        rows = self._tokenizer(joined).to_array([*FEATURES, "SPACY", "IDX"])
        known, codes, new = len(self.texts), [], []
        for index, (orth, norm, *_, length, spaced, start) in enumerate(rows.tolist()):
            word = self._numbers.setdefault((orth, norm), len(self.texts))
            if word == len(self.texts):
                self.texts.append(joined[start : start + length])
                new.append(index)
            codes.append(2 * word + spaced)
        self.features = grown(self.features, len(self.texts))
        self.features[known : len(self.texts)] = rows[new, : len(FEATURES)]
        starts = [0, *accumulate(len(chunk) + 1 for chunk in chunks)]
        firsts = np.searchsorted(rows[:, -1], starts).tolist()
        firsts[-1] += 1  # as if a line break followed the last chunk too
        for chunk, first, following in zip(chunks, firsts, firsts[1:], strict=False):
            self._chunks[chunk] = tuple(codes[first : following - 1])
