"""Tokenises through a cache of space-separated chunks, and gives each distinct word an id."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus.stages.annotate.engine.batch import TokenBatch
from corpus.stages.annotate.engine.matrix import Ints
from corpus.stages.annotate.engine.tokeniser import Token, Tokeniser

_SINGLE_SPACE = re.compile(r"(?<=\S) (?=\S)")
_START, _END, _FIRST_EDGE, _LAST_EDGE = range(4)  # the columns of the table of chunks


def ensure_rows(array: NDArray[Any], rows: int) -> NDArray[Any]:
    """Return `array` if it has at least this many rows, or else a copy that is extended with zeros."""
    if rows <= len(array):
        return array
    extended = np.zeros((2 * rows, *array.shape[1:]), array.dtype)
    extended[: len(array)] = array
    return extended


def append_rows(array: NDArray[Any], count: int, rows: Sequence[Any] | NDArray[Any]) -> NDArray[Any]:
    """Write `rows` after the first `count` rows of `array`, and return the array or a larger copy."""
    if len(rows):
        array = ensure_rows(array, count + len(rows))
        array[count : count + len(rows)] = rows
    return array


class TokenLexicon:
    """The words seen so far, with a cache of the tokens of each space-separated chunk.

    A chunk is tokenised in the same way wherever it stands, with one exception: a special case may be matched across a
    space ("EE. UU."). Two chunks whose edge tokens could be part of such a match are therefore treated as one.
    """

    def __init__(self, tokeniser: Tokeniser) -> None:
        self._tokeniser = tokeniser
        pairs = tokeniser.adjacent_pairs()
        self._edge_ids = {text: number for number, text in enumerate(sorted({*chain.from_iterable(pairs)}), 1)}
        self._is_pair = np.zeros((len(self._edge_ids) + 1,) * 2, np.bool_)
        for left, right in pairs:
            self._is_pair[self._edge_ids[left], self._edge_ids[right]] = True
        self._chunk_ids: dict[str, int] = {}
        self._chunks: Ints = np.zeros((0, 4), np.int32)  # Each has a range of `_codes`, and its two edge ids.
        self._codes: Ints = np.zeros(0, np.int32)  # for each token: 2 * word id, plus 1 if a space follows
        self._code_count = 0
        self._word_ids: dict[tuple[str, str | None], int] = {}
        self._is_space: NDArray[np.bool_] = np.zeros(0, np.bool_)
        self.texts: list[str] = []  # These three are indexed by word id.
        self.norms: list[str | None] = []
        self.lengths: Ints = np.zeros(0, np.int32)

    def __len__(self) -> int:
        return len(self._chunk_ids)

    def tokenise(self, texts: Sequence[str]) -> TokenBatch:
        chunks_by_text = list(map(_split_chunks, texts))
        chunks = list(chain.from_iterable(chunks_by_text))
        ends_text = np.zeros(len(chunks), np.bool_)
        ends_text[np.cumsum(list(map(len, chunks_by_text))) - 1] = True
        rows = self._look_up(chunks)
        is_linked = self._is_pair[rows[:-1, _LAST_EDGE], rows[1:, _FIRST_EDGE]] & ~ends_text[:-1]
        if is_linked.any():
            # Each run of linked chunks is replaced by their joined text, in the place of the last one.
            firsts, lasts = np.flatnonzero(np.diff(is_linked, prepend=False, append=False)).reshape(-1, 2).T
            runs = zip(firsts.tolist(), lasts.tolist(), strict=True)
            rows[lasts] = self._look_up([" ".join(chunks[first : last + 1]) for first, last in runs])
            is_kept = np.append(~is_linked, True)
            rows, ends_text = rows[is_kept], ends_text[is_kept]
        counts = rows[:, _END] - rows[:, _START]
        chunk_ends = counts.cumsum()
        codes = self._codes[np.arange(chunk_ends[-1]) + np.repeat(rows[:, _END] - chunk_ends, counts)]
        codes[chunk_ends[~ends_text] - 1] |= 1
        word_ids = codes >> 1
        bounds = np.append(0, chunk_ends[ends_text]).astype(np.int32)
        return TokenBatch(bounds, word_ids, space_after=codes & 1 == 1, is_space=self._is_space[word_ids])

    def _look_up(self, chunks: list[str]) -> Ints:
        """Return the row of each chunk in the table of chunks."""
        if new_chunks := [chunk for chunk in dict.fromkeys(chunks) if chunk not in self._chunk_ids]:
            self._add_chunks(new_chunks)
        return self._chunks[np.fromiter(map(self._chunk_ids.__getitem__, chunks), np.int32, len(chunks))]

    def _add_chunks(self, chunks: list[str]) -> None:
        word_count, chunk_count, edge_id = len(self.texts), len(self._chunk_ids), self._edge_ids.get
        codes: list[int] = []
        rows = []
        for chunk in chunks:
            tokens, start = self._tokeniser.split(chunk), self._code_count + len(codes)
            codes += map(self._encode, self._tokeniser.join_special_cases(tokens))
            rows.append((start, self._code_count + len(codes), edge_id(tokens[0].text, 0), edge_id(tokens[-1].text, 0)))
            self._chunk_ids[chunk] = len(self._chunk_ids)
        self._chunks = append_rows(self._chunks, chunk_count, rows)
        self._codes = append_rows(self._codes, self._code_count, codes)
        self._code_count += len(codes)
        new_words = self.texts[word_count:]
        self.lengths = append_rows(self.lengths, word_count, list(map(len, new_words)))
        self._is_space = append_rows(self._is_space, word_count, list(map(str.isspace, new_words)))

    def _encode(self, token: Token) -> int:
        text, norm, space_after = token
        word_id = self._word_ids.setdefault((text, norm), len(self.texts))
        if word_id == len(self.texts):
            self.texts.append(text)
            self.norms.append(norm)
        return 2 * word_id + space_after


def _split_chunks(text: str) -> list[str]:
    """Split at single spaces. Any other white space stays inside a chunk."""
    chunks = text.split()
    return chunks if " ".join(chunks) == text else _SINGLE_SPACE.split(text)
