"""The two hash functions on which spaCy's embeddings depend, and a table whose keys are such hashes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus.stages.annotate.engine.matrix import Floats, Ints
from corpus.stages.annotate.engine.simd import LANES, load, store
from corpus.util.jit import inline, kernel

Hashes = NDArray[np.uint64]
_U64 = np.uint64
_MURMUR2 = _U64(0xC6A4A7935BD1E995)
_MURMUR3 = (_U64(0x87C37B91114253D5), _U64(0x4CF5AD432745937F), _U64(0xFF51AFD7ED558CCD), _U64(0xC4CEB9FE1A85EC53))
_LOW_HALF = _U64(0xFFFFFFFF)


class HashTable(NamedTuple):
    """A read-only map from hashes to numbers. It is two arrays, so it can be memory-mapped."""

    sorted_keys: Hashes
    values: NDArray[Any]

    @classmethod
    def from_mapping(cls, mapping: Mapping[int, int], value_type: type) -> Self:
        items = sorted({0: 0, **mapping}.items())  # The table must not be empty. Key 0 is the empty string.
        return cls(np.array([key for key, _ in items], _U64), np.array([value for _, value in items], value_type))

    def get(self, keys: Hashes, defaults: NDArray[Any] | int) -> NDArray[Any]:
        nearest = np.searchsorted(self.sorted_keys, keys, "right") - 1
        return np.where(self.sorted_keys[nearest] == keys, self.values[nearest], defaults)


def hash_strings(texts: Sequence[str]) -> Hashes:
    """Return MurmurHash64A with seed 1 of each text's UTF-8 bytes, as `spacy.strings.hash_string` does."""
    _, offsets, data = pa.array(texts, pa.string()).buffers()
    return _hash_bytes(np.frombuffer(data, np.uint8).copy(), np.frombuffer(offsets, np.int32, len(texts) + 1).copy())


@kernel
def _hash_bytes(data: NDArray[np.uint8], offsets: Ints) -> Hashes:
    hashes = np.empty(len(offsets) - 1, _U64)
    for text in range(len(hashes)):
        first, end = offsets[text], offsets[text + 1]
        state = _U64(1) ^ (_U64(end - first) * _MURMUR2)
        for start in range(first, end, 8):
            block = _U64(0)
            for byte in range(min(8, end - start)):
                block |= _U64(data[start + byte]) << _U64(8 * byte)
            if end - start >= 8:
                block = _fold(block * _MURMUR2, 47) * _MURMUR2
            state = (state ^ block) * _MURMUR2
        hashes[text] = _fold(_fold(state, 47) * _MURMUR2, 47)
    return hashes


@kernel
def add_hashed_rows(keys: Hashes, seed: int, table: Floats, out: Floats) -> None:
    """Add Thinc's HashEmbed of each key to its row of `out`.

    That is the sum of four rows of `table`, which are chosen by the four quarters of the key's 128-bit MurmurHash3.
    """
    size = _U64(len(table))
    for word, key in enumerate(keys):
        mixed = key * _MURMUR3[0]
        high = _U64(seed) ^ _U64(8)
        low = (((mixed << _U64(31) | mixed >> _U64(33)) * _MURMUR3[1]) ^ high) + high
        low, high = _finalise(low), _finalise(high + low)
        low += high
        high += low
        for quarter in (low & _LOW_HALF, low >> _U64(32), high & _LOW_HALF, high >> _U64(32)):
            row = quarter % size
            for c in range(0, table.shape[1], LANES):
                store(out, (word, c), load(out, (word, c)) + load(table, (row, c)))


@inline
def _fold(state: np.uint64, shift: int) -> np.uint64:
    return state ^ (state >> _U64(shift))


@inline
def _finalise(state: np.uint64) -> np.uint64:
    return _fold(_fold(_fold(state, 33) * _MURMUR3[2], 33) * _MURMUR3[3], 33)
