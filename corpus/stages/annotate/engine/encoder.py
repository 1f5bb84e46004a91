"""spaCy's Tok2Vec: embeddings, then a residual maxout convolution over windows of three tokens."""

from typing import Any

import numpy as np

from corpus.stages.annotate.engine.batch import Batch, layers, require
from corpus.stages.annotate.engine.embedding import Embedding
from corpus.stages.annotate.engine.int8 import Int8Layer
from corpus.stages.annotate.engine.lanes import LANES, load, store
from corpus.stages.annotate.engine.lexicon import Lexicon, grown
from corpus.stages.annotate.engine.matrix import Floats, Ints, affine, multiply
from corpus.stages.annotate.engine.maxout import (
    PIECES,
    add_normalised,
    best_pieces,
    by_piece,
    first_row,
    gain_and_shift,
)
from corpus.stages.annotate.engine.winograd import ExactLayer
from corpus.util.jit import kernel

KEPT_WORDS = 16_384  # at 3.5 KB each. Those that are met first are mostly those that are met most.


class Encoder:
    def __init__(self, model: Any, config: dict[str, Any], vocab: Any, lexicon: Lexicon, is_int8: bool) -> None:
        require(config.get("@architectures") == "spacy.Tok2Vec.v2", "an encoder other than Tok2Vec.v2")
        encode = config["encode"]
        require(
            encode["@architectures"] == "spacy.MaxoutWindowEncoder.v2"
            and (encode["window_size"], encode["maxout_pieces"], encode["width"] % LANES) == (1, PIECES, 0),
            "another kind or shape of convolution",
        )
        self._embedding = Embedding(model.get_ref("embed"), config["embed"], vocab, lexicon)
        stack = model.get_ref("encode")
        norms = list(map(gain_and_shift, layers(stack, "layernorm")))
        weights = [(*by_piece(maxout), norm) for maxout, norm in zip(layers(stack, "maxout"), norms, strict=True)]
        self._first = _FirstLayer(*weights[0])
        self._later = [
            Int8Layer.of(*own, [self._embedding.norm, *norms[:number]]) if is_int8 else ExactLayer.of(*own)
            for number, own in enumerate(weights[1:], 1)
        ]

    def __call__(self, batch: Batch) -> Floats:
        """[tokens, width]"""
        depth = len(self._later) + 1
        rows = self._first(self._embedding, batch, depth)
        for number, layer in enumerate(self._later, 1):
            layer(rows, batch.bounds, depth, number)
        return _unpadded(rows, batch.bounds, depth)


class _FirstLayer:
    """It sees embeddings alone, so a word's share in it, for each place in a window, is the same everywhere."""

    def __init__(self, weights: Floats, bias: Floats, norm: Floats) -> None:
        self._project = affine(np.hstack(np.split(weights, 3)))
        self._bias, self._norm = np.ascontiguousarray(bias), norm
        self._shares: Floats = np.zeros((KEPT_WORDS, 3 * len(bias)), np.float32)  # after these, a batch's other words
        self._kept = 0

    def __call__(self, embedding: Embedding, batch: Batch, depth: int) -> Floats:
        words = embedding.rows(batch)
        known, self._kept = self._kept, min(embedding.used, KEPT_WORDS)
        slots, is_rare = words.copy(), words >= KEPT_WORDS
        rare, numbers = np.unique(words[is_rare], return_inverse=True)
        slots[is_rare] = KEPT_WORDS + numbers
        self._shares = grown(self._shares, KEPT_WORDS + len(rare))
        multiply(embedding.table[known : self._kept], *self._project, self._shares[known:])
        multiply(embedding.table[rare], *self._project, self._shares[KEPT_WORDS:])
        return _sum_shares(embedding.table, words, self._shares, slots, batch.bounds, self._bias, self._norm, depth)


@kernel
def _sum_shares(
    table: Floats, words: Ints, shares: Floats, slots: Ints, bounds: Ints, bias: Floats, norm: Floats, depth: int
) -> Floats:
    """The padded texts after the first layer. A token's embedding is `table[words]`, its shares are `shares[slots]`."""
    width, outputs = table.shape[1], len(bias)
    rows = np.zeros((first_row(bounds, len(bounds) - 1, depth), width), np.float32)
    scores, best = np.empty((1, outputs), np.float32), np.empty((1, width), np.float32)
    for text in range(len(bounds) - 1):
        first, end, row = bounds[text], bounds[text + 1], first_row(bounds, text, depth)
        for i in range(first - depth + 1, end + depth - 1):
            left = slots[i - 1] if first < i <= end else 0
            own, word = (slots[i], words[i]) if first <= i < end else (0, 0)
            right = slots[i + 1] if first <= i + 1 < end else 0
            for c in range(0, outputs, LANES):
                sides = load(shares, (left, c)) + load(shares, (right, 2 * outputs + c))
                store(scores, (0, c), load(bias, (c,)) + load(shares, (own, outputs + c)) + sides)
            for c in range(0, width, LANES):
                store(rows, (row, c), load(table, (word, c)))
            best_pieces(scores, 0, best)
            add_normalised(best, 0, norm, rows, row, row)
            row += 1
    return rows


@kernel
def _unpadded(rows: Floats, bounds: Ints, depth: int) -> Floats:
    for text in range(1, len(bounds) - 1):
        shift = first_row(bounds, text, depth) - bounds[text]
        for i in range(bounds[text], bounds[text + 1]):
            for c in range(0, rows.shape[1], LANES):
                store(rows, (i, c), load(rows, (i + shift, c)))
    return rows[: bounds[-1]]
