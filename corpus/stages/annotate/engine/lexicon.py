"""Tokenises through a cache of space-separated chunks, and gives each distinct word an id."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_SPACE, NORM, PREFIX, SHAPE, SUFFIX
from spacy.tokenizer import Tokenizer

from corpus.stages.annotate.engine.batch import TokenBatch, require

# These attributes are read from each token. The first two together identify a word, because "'s" has two norms.
FEATURES = ["ORTH", "NORM", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE", "LENGTH"]


def ensure_rows(array: NDArray[Any], rows: int) -> NDArray[Any]:
    """Return `array` if it has at least this many rows, or else a copy that is extended with zeros."""
    if rows <= len(array):
        return array
    extended = np.zeros((2 * rows, *array.shape[1:]), array.dtype)
    extended[: len(array)] = array
    return extended


class TokenLexicon:
    """The words seen so far, with a cache of the tokens of each space-separated chunk.

    spaCy splits each chunk independently, so its tokens can be cached. The exception is a tokeniser rule that
    contains a space ("EE. UU."). A text that contains such a rule, or any white space other than single spaces, is
    tokenised as one chunk.
    """

    def __init__(self, nlp: Any) -> None:
        require(type(nlp.tokenizer) is Tokenizer, "a custom tokeniser")
        self._tokenizer = nlp.tokenizer
        self._rules_with_space = [rule for rule in nlp.tokenizer.rules if " " in rule.strip()]
        # Each token is stored as a code: 2 * word id, plus 1 if a space follows.
        self._codes_by_chunk: dict[str, tuple[int, ...]] = {}
        self._word_ids: dict[tuple[int, int], int] = {}
        self.texts: list[str] = []
        self.features: NDArray[np.uint64] = np.zeros((0, len(FEATURES)), np.uint64)

    def __len__(self) -> int:
        return len(self._codes_by_chunk)

    def disable_redundant_work(self) -> None:
        """Stop spaCy from caching what is cached here, and from computing attributes that nothing reads."""
        self._tokenizer.max_cache_size = 0
        getters = self._tokenizer.vocab.lex_attr_getters
        wanted = (NORM, PREFIX, SUFFIX, SHAPE, IS_SPACE)
        self._tokenizer.vocab.lex_attr_getters = {name: getters[name] for name in wanted}

    def tokenise(self, texts: Sequence[str]) -> TokenBatch:
        chunks_by_text = [self._split(text) for text in texts]
        chunks = list(chain.from_iterable(chunks_by_text))
        self._cache_chunks([chunk for chunk in dict.fromkeys(chunks) if chunk not in self._codes_by_chunk])
        tokens = list(map(self._codes_by_chunk.__getitem__, chunks))
        chunk_ends = np.fromiter(map(len, tokens), np.int32, len(tokens)).cumsum()
        codes = np.fromiter(chain.from_iterable(tokens), np.int32, chunk_ends[-1])
        last_chunks = np.cumsum(list(map(len, chunks_by_text))) - 1
        codes[np.delete(chunk_ends, last_chunks) - 1] |= 1
        word_ids = codes >> 1
        return TokenBatch(
            bounds=np.concatenate([[0], chunk_ends[last_chunks]]).astype(np.int32),
            word_ids=word_ids,
            space_after=codes & 1 == 1,
            is_space=self.features[word_ids, FEATURES.index("IS_SPACE")] == 1,
        )

    def _split(self, text: str) -> list[str]:
        chunks = text.split()
        if " ".join(chunks) == text and not any(rule in text for rule in self._rules_with_space):
            return chunks
        if text not in self._codes_by_chunk:
            self._cache_chunks([text])
        return [text]

    def _cache_chunks(self, chunks: list[str]) -> None:
        """Tokenise new chunks in one call. They are joined by line breaks, across which no rule matches."""
        if not chunks:
            return
        joined = "\n".join(chunks)
        rows = self._tokenizer(joined).to_array([*FEATURES, "SPACY", "IDX"])
        old_count, codes, new_rows = len(self.texts), [], []
        for index, (orth, norm, *_, length, space_after, start) in enumerate(rows.tolist()):
            word_id = self._word_ids.setdefault((orth, norm), len(self.texts))
            if word_id == len(self.texts):
                self.texts.append(joined[start : start + length])
                new_rows.append(index)
            codes.append(2 * word_id + space_after)
        self.features = ensure_rows(self.features, len(self.texts))
        self.features[old_count : len(self.texts)] = rows[new_rows, : len(FEATURES)]
        starts = [0, *accumulate(len(chunk) + 1 for chunk in chunks)]
        first_tokens = np.searchsorted(rows[:, -1], starts).tolist()
        first_tokens[-1] += 1  # as if a line break followed the last chunk too
        for chunk, first, next_first in zip(chunks, first_tokens, first_tokens[1:], strict=False):
            self._codes_by_chunk[chunk] = tuple(codes[first : next_first - 1])
