"""spaCy's Tok2Vec: embeddings, then a residual maxout convolution over windows of three tokens."""

from typing import Any

import numpy as np

from corpus.stages.annotate.engine.batch import TokenBatch, find_layers, require
from corpus.stages.annotate.engine.embedding import EmbeddingCache
from corpus.stages.annotate.engine.features import WordFeatures
from corpus.stages.annotate.engine.int8 import Int8Layer
from corpus.stages.annotate.engine.int8_intrinsics import Instruction
from corpus.stages.annotate.engine.lexicon import ensure_rows
from corpus.stages.annotate.engine.matrix import Floats, Ints, matmul, pack_affine
from corpus.stages.annotate.engine.maxout import (
    PIECES,
    add_layer_norm,
    apply_maxout,
    get_layer_norm_params,
    get_maxout_params,
    padded_start_row,
)
from corpus.stages.annotate.engine.simd import LANES, load, store
from corpus.stages.annotate.engine.winograd import WinogradLayer
from corpus.util.jit import kernel

# Each cached word takes 3.5 KB. The first words seen are cached, because they are mostly the frequent ones.
MAX_CACHED_WORDS = 16_384


class Tok2VecEncoder:
    def __init__(
        self, model: Any, config: dict[str, Any], vocab: Any, features: WordFeatures, instruction: Instruction | None
    ) -> None:
        """With an `instruction`, all layers but the first use int8 products."""
        require(config.get("@architectures") == "spacy.Tok2Vec.v2", "an encoder other than Tok2Vec.v2")
        encode_config = config["encode"]
        require(
            encode_config["@architectures"] == "spacy.MaxoutWindowEncoder.v2"
            and (encode_config["window_size"], encode_config["maxout_pieces"], encode_config["width"] % LANES)
            == (1, PIECES, 0),
            "another kind or shape of convolution",
        )
        self._embedding = EmbeddingCache(model.get_ref("embed"), config["embed"], vocab, features)
        stack = model.get_ref("encode")
        norms = list(map(get_layer_norm_params, find_layers(stack, "layernorm")))
        layer_params = [
            (*get_maxout_params(maxout), norm) for maxout, norm in zip(find_layers(stack, "maxout"), norms, strict=True)
        ]
        self._first_layer = _FirstLayer(*layer_params[0])
        self._later_layers = [
            Int8Layer.from_weights(*params, [self._embedding.norm, *norms[:layer_index]], instruction)
            if instruction
            else WinogradLayer.from_weights(*params)
            for layer_index, params in enumerate(layer_params[1:], 1)
        ]

    def __call__(self, batch: TokenBatch) -> None:
        """Run as the shared encoder, whose vectors the later steps read."""
        batch.vectors = self.encode(batch)

    def encode(self, batch: TokenBatch) -> Floats:
        """Return the token vectors, with shape [tokens, width]."""
        depth = len(self._later_layers) + 1
        rows = self._first_layer(self._embedding, batch, depth)
        for layer_index, layer in enumerate(self._later_layers, 1):
            layer(rows, batch.bounds, depth, layer_index)
        return _remove_padding(rows, batch.bounds, depth)


class _FirstLayer:
    """The first layer of the convolution, with its matrix products cached for each word.

    Its input is only the embeddings. So a word's contribution from each position in a window (its projection) is the
    same wherever the word occurs.
    """

    def __init__(self, weights: Floats, bias: Floats, norm: Floats) -> None:
        self._affine = pack_affine(np.hstack(np.split(weights, 3)))
        self._bias, self._norm = np.ascontiguousarray(bias), norm
        # The rows after MAX_CACHED_WORDS hold the uncached words of the current batch.
        self._projections: Floats = np.zeros((0, 3 * len(bias)), np.float32)
        self._cached_count = 0

    def __call__(self, embedding: EmbeddingCache, batch: TokenBatch, depth: int) -> Floats:
        embedding_rows = embedding.lookup_rows(batch)
        cached_before, self._cached_count = self._cached_count, min(embedding.row_count, MAX_CACHED_WORDS)
        cache_rows, is_rare = embedding_rows.copy(), embedding_rows >= MAX_CACHED_WORDS
        rare_rows, rare_indices = np.unique(embedding_rows[is_rare], return_inverse=True)
        cache_rows[is_rare] = MAX_CACHED_WORDS + rare_indices
        self._projections = ensure_rows(self._projections, MAX_CACHED_WORDS + len(rare_rows))
        matmul(embedding.table[cached_before : self._cached_count], *self._affine, self._projections[cached_before:])
        matmul(embedding.table[rare_rows], *self._affine, self._projections[MAX_CACHED_WORDS:])
        return _sum_projections(
            embedding.table, embedding_rows, self._projections, cache_rows, batch.bounds, self._bias, self._norm, depth
        )


@kernel
def _sum_projections(
    table: Floats,
    embedding_rows: Ints,
    projections: Floats,
    cache_rows: Ints,
    bounds: Ints,
    bias: Floats,
    norm: Floats,
    depth: int,
) -> Floats:
    """Return the padded texts after the first layer.

    A token's embedding is in `table[embedding_rows]`, and its projections are in `projections[cache_rows]`.
    """
    width, outputs = table.shape[1], len(bias)
    rows = np.zeros((padded_start_row(bounds, len(bounds) - 1, depth), width), np.float32)
    scores, maxima = np.empty((1, outputs), np.float32), np.empty((1, width), np.float32)
    for text in range(len(bounds) - 1):
        first, end, row = bounds[text], bounds[text + 1], padded_start_row(bounds, text, depth)
        for i in range(first - depth + 1, end + depth - 1):
            left = cache_rows[i - 1] if first < i <= end else 0
            centre, embedding_row = (cache_rows[i], embedding_rows[i]) if first <= i < end else (0, 0)
            right = cache_rows[i + 1] if first <= i + 1 < end else 0
            for c in range(0, outputs, LANES):
                sides = load(projections, (left, c)) + load(projections, (right, 2 * outputs + c))
                store(scores, (0, c), load(bias, (c,)) + load(projections, (centre, outputs + c)) + sides)
            for c in range(0, width, LANES):
                store(rows, (row, c), load(table, (embedding_row, c)))
            apply_maxout(scores, 0, maxima)
            add_layer_norm(maxima, 0, norm, rows, row, row)
            row += 1
    return rows


@kernel
def _remove_padding(rows: Floats, bounds: Ints, depth: int) -> Floats:
    """Move the texts together in place, and return their rows without the padding."""
    for text in range(1, len(bounds) - 1):
        shift = padded_start_row(bounds, text, depth) - bounds[text]
        for i in range(bounds[text], bounds[text + 1]):
            for c in range(0, rows.shape[1], LANES):
                store(rows, (i, c), load(rows, (i + shift, c)))
    return rows[: bounds[-1]]
