"""Finds the entries of a user's lists among tokens: the longest at each place.

A gazetteer is compiled once into sorted hashes, which every worker maps into memory. Entries need no tokeniser:
they match any run of whole tokens that has their characters.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus.stages.annotate.entities import Spans
from corpus.util.jit import inline, kernel

Hashes = NDArray[np.uint64]
Numbers = NDArray[Any]
PREFIX_BITS = 27  # of the filter that says whether any entry starts like this; 16 MB
_BASIS, _PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)  # FNV-1a
_IS_PUNCTUATION = np.array([32 < code < 128 and not chr(code).isalnum() for code in range(256)])


class Matching(NamedTuple):
    lemma: bool = False  # by lemma as well as by the word as it stands
    fold: bool = False  # without case and accents


def compile_entries(
    texts: Sequence[str], labels: Sequence[str], ids: Sequence[str | None], matching: Matching, folder: Path
) -> None:
    """Of two entries with one text, the first counts."""
    keys = _normalised(pa.array(texts, pa.string()), matching.fold)
    prefixes = np.zeros(1 << PREFIX_BITS >> 3, np.uint8)
    hashes, rows = np.unique(_hash_entries(*_bytes_of(keys), prefixes), return_index=True)
    table = pa.table({"label": pa.array(labels, pa.string()), "id": pa.array(ids, pa.string())}).take(rows)
    folder.mkdir(parents=True)
    np.save(folder / "hashes.npy", hashes)
    np.save(folder / "prefixes.npy", prefixes)
    with pa.ipc.new_file(str(folder / "entries.arrow"), table.schema) as file:
        file.write_table(table)
    (folder / "matching.json").write_text(json.dumps(matching))


class Gazetteer:
    def __init__(self, folder: Path) -> None:
        self._hashes, self._prefixes = (
            np.asarray(np.load(folder / name, "r")) for name in ("hashes.npy", "prefixes.npy")
        )
        self._entries = pa.ipc.open_file(pa.memory_map(str(folder / "entries.arrow"))).read_all()
        self._matching = Matching(*json.loads((folder / "matching.json").read_text()))

    def find(self, tokens: pa.Table) -> Spans:
        block, start, end = (tokens[name].to_numpy() for name in ("block", "start", "end"))
        is_spaced = np.append(False, start[1:] > end[:-1])
        opens_block = np.append(True, block[1:] != block[:-1])
        lengths, rows = np.zeros(len(tokens), np.int32), np.zeros(len(tokens), np.int32)
        for words in self._forms(tokens):
            encoded = words.dictionary_encode()
            data, offsets = _bytes_of(_normalised(encoded.dictionary, self._matching.fold))
            _longest(
                data,
                offsets,
                encoded.indices.to_numpy(),
                is_spaced,
                opens_block,
                self._hashes,
                self._prefixes,
                lengths,
                rows,
            )
        firsts = _leftmost(lengths)
        found = self._entries.take(rows[firsts])
        return Spans(
            firsts, firsts + lengths[firsts], found["label"].combine_chunks(), found["id"].combine_chunks(), "gazetteer"
        )

    def _forms(self, tokens: pa.Table) -> Iterator[pa.Array]:
        yield tokens["text"].combine_chunks()
        if self._matching.lemma:
            yield pc.coalesce(tokens["lemma"], tokens["text"]).combine_chunks()


def _normalised(texts: pa.Array, fold: bool) -> pa.Array:
    """With single spaces and plain apostrophes."""
    if fold:
        texts = pc.replace_substring_regex(pc.utf8_normalize(pc.utf8_lower(texts), "NFD"), r"\p{Mn}", "")
    texts = pc.replace_substring(pc.utf8_trim_whitespace(texts), "’", "'")
    return pc.replace_substring_regex(texts, r"[\s\p{Z}]+", " ")


def _bytes_of(texts: pa.Array) -> tuple[Numbers, Numbers]:
    _, offsets, data = texts.buffers()
    return np.frombuffer(data or b"", np.uint8), np.frombuffer(offsets, np.int32, len(texts) + 1)


@inline
def _step(state: np.uint64, byte: int) -> np.uint64:
    return (state ^ np.uint64(byte)) * _PRIME


@inline
def _bit_of(state: np.uint64) -> int:
    return int((state * _PRIME) >> np.uint64(64 - PREFIX_BITS))


@kernel
def _hash_entries(data: Numbers, offsets: Numbers, prefixes: Numbers) -> Hashes:
    """A space beside punctuation does not count. Sets the bit of every prefix."""
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for entry in range(len(hashes)):
        state = _BASIS
        for at in range(offsets[entry], offsets[entry + 1]):
            if data[at] != 32 or not (_IS_PUNCTUATION[data[at - 1]] or _IS_PUNCTUATION[data[at + 1]]):
                state = _step(state, data[at])
                bit = _bit_of(state)
                prefixes[bit >> 3] |= 1 << (bit & 7)
        hashes[entry] = state
    return hashes


@kernel
def _longest(
    data: Numbers, offsets: Numbers, words: Numbers, is_spaced: Numbers, opens_block: Numbers,
    hashes: Hashes, prefixes: Numbers, lengths: Numbers, rows: Numbers,
) -> None:  # fmt: skip
    """For each token, the longest entry that starts with it, if that is longer than `lengths` says."""
    for first in range(len(words)):
        state, last_byte = _BASIS, 0
        for token in range(first, len(words)):
            start, end = offsets[words[token]], offsets[words[token] + 1]
            if start == end or (token > first and opens_block[token]):
                break
            if token > first and is_spaced[token] and not (_IS_PUNCTUATION[last_byte] or _IS_PUNCTUATION[data[start]]):
                state = _step(state, 32)
            for at in range(start, end):
                state = _step(state, data[at])
            last_byte, bit = data[end - 1], _bit_of(state)
            if not prefixes[bit >> 3] & 1 << (bit & 7):
                break
            row = np.searchsorted(hashes, state)
            if row < len(hashes) and hashes[row] == state and token + 1 - first > lengths[first]:
                lengths[first], rows[first] = token + 1 - first, row


@kernel
def _leftmost(lengths: Numbers) -> Numbers:
    is_kept, token = np.zeros(len(lengths), np.bool_), 0
    while token < len(lengths):
        is_kept[token] = lengths[token] > 0
        token += max(lengths[token], 1)
    return np.flatnonzero(is_kept)
