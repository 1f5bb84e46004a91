"""Checks that tokens, sentences and entities fit their text and each other. It takes a whole batch at once."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus.model.document import Document, Problem

Indices = NDArray[Any]


def check_annotations(documents: Sequence[Document]) -> Iterator[tuple[Document, Problem]]:
    documents = [document for document in documents if document.annotation and len(document.annotation.tokens)]
    if not documents:
        return
    annotations = [document.annotation for document in documents if document.annotation]
    tokens, sentences, entities = (_Rows(tables) for tables in list(zip(*annotations, strict=True))[:3])
    block_counts = np.array([len(document.blocks) for document in documents])
    lengths = np.array([len(block.text) for document in documents for block in document.blocks] + [-1])
    for name, rows in (("token", tokens), ("sentence", sentences), ("entity", entities)):
        misplaced = np.flatnonzero(_is_misplaced(rows, block_counts, lengths))
        for owner, first, count in zip(
            *np.unique(rows.owner[misplaced], return_index=True, return_counts=True), strict=True
        ):
            index = misplaced[first] - rows.firsts[owner]
            message = f"{count} {name} spans do not fit their text. The first has index {index}."
            yield documents[owner], Problem("bad_offset", message)
    owner, sentence, head = tokens.owner, tokens["sentence"], tokens["head"]
    is_missing = (sentence < 0) | (sentence >= sentences.counts[owner]) | (head >= tokens.counts[owner])
    has_head = np.flatnonzero((head >= 0) & ~is_missing)
    is_outside = sentence[head[has_head] + tokens.firsts[owner[has_head]]] != sentence[has_head]
    for number in np.unique(owner[is_missing]):
        yield documents[number], Problem("bad_index", "A token names a sentence or a head that does not exist.")
    for number in np.setdiff1d(owner[has_head[is_outside]], owner[is_missing]):
        yield documents[number], Problem("bad_index", "A token has its head in another sentence.")


class _Rows:
    """One kind of table of all documents, concatenated."""

    def __init__(self, tables: Sequence[pa.Table]) -> None:
        self.table = pa.concat_tables(tables)
        self.counts: Indices = np.array(list(map(len, tables)))
        self.firsts: Indices = self.counts.cumsum() - self.counts
        self.owner: Indices = np.repeat(np.arange(len(tables)), self.counts)  # the document of each row

    def __getitem__(self, column: str) -> Indices:
        values: Indices = self.table[column].combine_chunks().fill_null(-1).to_numpy()
        return values


def _is_misplaced(rows: _Rows, block_counts: Indices, lengths: Indices) -> NDArray[np.bool_]:
    """Return a mask of the spans that are outside their block, out of order, or not as long as their text.

    `lengths` are those of all blocks. The last entry is a sentinel for block indices that do not exist.
    """
    block, start, end, owner = rows["block"], rows["start"], rows["end"], rows.owner
    exists = (block >= 0) & (block < block_counts[owner])
    length = lengths[np.where(exists, block + (block_counts.cumsum() - block_counts)[owner], -1)]
    misplaced: NDArray[np.bool_] = (start < 0) | (end <= start) | (end > length)
    is_before = (block[1:] < block[:-1]) | ((block[1:] == block[:-1]) & (start[1:] < end[:-1]))
    misplaced[1:] |= is_before & (owner[1:] == owner[:-1])
    if "text" in rows.table.column_names:
        misplaced |= pc.utf8_length(rows.table["text"].combine_chunks()).to_numpy() != end - start
    return misplaced
