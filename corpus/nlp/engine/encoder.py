"""spaCy's Tok2Vec: hashed embeddings, remembered for each word, then a residual maxout convolution."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ORTH
from thinc.api import NumpyOps

from corpus.jit import inline, kernel
from corpus.nlp.engine.batch import Batch, layers, require
from corpus.nlp.engine.lanes import LANES, fma, larger, load, splat, store, total
from corpus.nlp.engine.lexicon import FEATURES, Lexicon, grown
from corpus.nlp.engine.matrix import Floats, Ints, affine, apply, multiply

PIECES = 3  # of each maxout
# Winograd's F(4, 3): a window of 3 over a tile of 4 rows takes 6 products in place of 12.
TILE, PRODUCTS = 4, 6
_FILTER_TRANSFORM = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
TILES_AT_ONCE = 48  # their products stay in the second-level cache
_OPS = NumpyOps()


class Convolution(NamedTuple):
    """The weights of all layers. Outputs are ordered piece by piece."""

    panels: Floats  # [depth, PRODUCTS, outputs / LANES, width, LANES]
    bias: Floats  # [depth, PRODUCTS, outputs]
    norm: Floats  # [depth, 2, width]: the layer norm's gain and shift


class Encoder:
    def __init__(self, model: Any, config: dict[str, Any], vocab: Any, lexicon: Lexicon) -> None:
        require(config.get("@architectures") == "spacy.Tok2Vec.v2", "an encoder other than Tok2Vec.v2")
        encode = config["encode"]
        require(
            encode["@architectures"] == "spacy.MaxoutWindowEncoder.v2"
            and (encode["window_size"], encode["maxout_pieces"], encode["width"] % LANES) == (1, PIECES, 0),
            "another kind or shape of convolution",
        )
        self._embedding = _Embedding(model.get_ref("embed"), config["embed"], vocab, lexicon)
        stack = model.get_ref("encode")
        prepared = map(_winograd_layer, layers(stack, "maxout"), layers(stack, "layernorm"))
        self._convolution = Convolution(*map(np.stack, zip(*prepared, strict=True)))

    def __call__(self, batch: Batch) -> Floats:
        rows = self._embedding.rows(batch)
        return encode(self._embedding.table, rows, batch.bounds, self._convolution)


class _Embedding:
    """A word's embedding does not depend on its context, so it is computed once."""

    def __init__(self, model: Any, config: dict[str, Any], vocab: Any, lexicon: Lexicon) -> None:
        require(config["@architectures"] == "spacy.MultiHashEmbed.v2", "another kind of embedding")
        self._features = list(config["attrs"])
        require(set(self._features) <= {*FEATURES, "SPACY"}, "an embedding of other token attributes")
        self._lexicon = lexicon
        self._hashed = [(table.get_param("E"), table.attrs["seed"]) for table in layers(model, "hashembed")]
        self._vectors = vocab.vectors
        self._projections = [affine(layer.get_param("W").T) for layer in layers(model, "static_vectors")]
        if self._projections:
            plain = getattr(self._vectors, "mode", None) == "default" and self._vectors.attr == ORTH
            require(plain, "word vectors other than a table by spelling")
        self._mix = affine(*_by_piece(*layers(model, "maxout")))
        self._norm = _gain_and_shift(*layers(model, "layernorm"))
        self._row_of = np.zeros(0, np.int32)  # by 2 * word + followed by a space; 0 until computed
        self._used = 1
        self.table: Floats = np.zeros((1, self._norm.shape[1]), np.float32)

    def rows(self, batch: Batch) -> Ints:
        """Each token's row in `table`."""
        codes = 2 * batch.words + (batch.spaced & ("SPACY" in self._features))
        self._row_of = grown(self._row_of, 2 * len(self._lexicon.texts))
        new = np.unique(codes[self._row_of[codes] == 0])
        if len(new):
            first, self._used = self._used, self._used + len(new)
            self.table = grown(self.table, self._used)
            mix(apply(self._mix, self._inputs(new)), self._norm, self.table[first : self._used])
            self._row_of[new] = np.arange(first, self._used)
        return self._row_of[codes]

    def _inputs(self, codes: NDArray[Any]) -> Floats:
        columns = dict(zip(FEATURES, self._lexicon.features[codes >> 1].T, strict=True), SPACY=codes & 1)
        parts: list[Any] = []
        for name, (table, seed) in zip(self._features, self._hashed, strict=True):
            keys: Any = np.ascontiguousarray(columns[name], np.uint64)
            parts.append(_OPS.gather_add(table, _OPS.hash(keys, seed) % len(table)))
        for projection in self._projections:
            rows = self._vectors.find(keys=columns["ORTH"].tolist())
            parts.append(apply(projection, self._vectors.data[rows] * (rows >= 0)[:, None]))
        return np.hstack(parts)


def _by_piece(maxout: Any) -> tuple[Floats, Floats]:
    weights = maxout.get_param("W")  # [width, PIECES, inputs]
    return weights.transpose(2, 1, 0).reshape(weights.shape[2], -1), maxout.get_param("b").T.ravel()


def _gain_and_shift(layer_norm: Any) -> Floats:
    return np.stack([layer_norm.get_param("G"), layer_norm.get_param("b")])


def _winograd_layer(maxout: Any, layer_norm: Any) -> tuple[Floats, Floats, Floats]:
    weights, bias = _by_piece(maxout)
    filters = np.tensordot(_FILTER_TRANSFORM, weights.reshape(3, -1, len(bias)), axes=1)
    biases = np.zeros((PRODUCTS, len(bias)), np.float32)
    biases[1] = bias  # product 1 enters each of the four outputs once
    return np.stack([affine(matrix).panels for matrix in filters]), biases, _gain_and_shift(layer_norm)


@inline
def _add_normalised(values: Floats, row: int, norm: Floats, out: Floats, source: int, target: int) -> None:
    """out[target] = out[source] + the layer norm of values[row]"""
    width = values.shape[1]
    sums = squares = splat(0)
    for c in range(0, width, LANES):
        sums = sums + load(values, (row, c))
    mean = splat(total(sums) / width)
    for c in range(0, width, LANES):
        centred = load(values, (row, c)) - mean
        squares = fma(centred, centred, squares)
    scale = splat(1 / np.sqrt(total(squares) / width + 1e-8))
    for c in range(0, width, LANES):
        normalised = fma((load(values, (row, c)) - mean) * scale, load(norm, (0, c)), load(norm, (1, c)))
        store(out, (target, c), load(out, (source, c)) + normalised)


@kernel
def mix(scores: Floats, norm: Floats, out: Floats) -> None:
    """Maxout and layer norm of scores [words, PIECES * width], added to out [words, width]."""
    width = out.shape[1]
    best = np.empty((1, width), np.float32)
    for row in range(len(out)):
        for c in range(0, width, LANES):
            two = larger(load(scores, (row, c)), load(scores, (row, width + c)))
            store(best, (0, c), larger(two, load(scores, (row, 2 * width + c))))
        _add_normalised(best, 0, norm, out, row, row)


@kernel
def _transform_inputs(rows: Floats, tiles: Ints, out: Floats) -> None:
    """The six rows from each tile's start, as the six factors out [PRODUCTS, tiles, width]."""
    two, four, five = splat(2), splat(4), splat(5)
    for t, r in enumerate(tiles):
        for c in range(0, rows.shape[1], LANES):
            d0, d1, d2 = load(rows, (r, c)), load(rows, (r + 1, c)), load(rows, (r + 2, c))
            d3, d4, d5 = load(rows, (r + 3, c)), load(rows, (r + 4, c)), load(rows, (r + 5, c))
            even, odd = d4 - four * d2, d3 - four * d1
            store(out, (1, t, c), even + odd)
            store(out, (2, t, c), even - odd)
            even, odd = d4 - d2, two * (d3 - d1)
            store(out, (3, t, c), even + odd)
            store(out, (4, t, c), even - odd)
            store(out, (0, t, c), four * d0 - five * d2 + d4)
            store(out, (5, t, c), four * d1 - five * d3 + d5)


@kernel
def _finish_tiles(products: Floats, tiles: Ints, norm: Floats, rows: Floats) -> None:
    """From products [PRODUCTS, tiles, outputs] to each tile's four rows: maxout, layer norm, residual."""
    width = rows.shape[1]
    best = np.empty((TILE, width), np.float32)
    for t, r in enumerate(tiles):
        for c in range(0, width, LANES):
            y0 = y1 = y2 = y3 = splat(-np.inf)
            for at in range(c, PIECES * width, width):
                m1, m2 = load(products, (1, t, at)), load(products, (2, t, at))
                m3, m4 = load(products, (3, t, at)), load(products, (4, t, at))
                sum12, gap12, sum34, gap34 = m1 + m2, m1 - m2, m3 + m4, m3 - m4
                y0 = larger(y0, load(products, (0, t, at)) + sum12 + sum34)
                y1 = larger(y1, fma(splat(2), gap34, gap12))
                y2 = larger(y2, fma(splat(4), sum34, sum12))
                y3 = larger(y3, fma(splat(8), gap34, gap12) + load(products, (5, t, at)))
            store(best, (0, c), y0)
            store(best, (1, c), y1)
            store(best, (2, c), y2)
            store(best, (3, c), y3)
        for j in range(TILE):
            _add_normalised(best, j, norm, rows, r + j + 1, r + j)


@kernel
def encode(table: Floats, tokens: Ints, bounds: Ints, weights: Convolution) -> Floats:
    """The vectors [tokens, width] of texts whose embeddings are `table[tokens]`.

    As in spaCy, a text starts between `depth` rows of zeros, which the layers then change like any row.
    Each layer works in place and leaves the text two rows shorter, so the padding is used up at the end.
    A text has rows of its own for all that its tiles read, so no other text touches its rounding.
    """
    depth, width, texts = len(weights.norm), table.shape[1], len(bounds) - 1
    margin = 2 * depth + TILE
    rows = np.zeros((len(tokens) + margin * texts, width), np.float32)
    for text in range(texts):
        for i in range(bounds[text], bounds[text + 1]):
            for c in range(0, width, LANES):
                store(rows, (i + margin * text + depth, c), load(table, (tokens[i], c)))
    factors = np.empty((PRODUCTS, TILES_AT_ONCE, width), np.float32)
    products = np.empty((PRODUCTS, TILES_AT_ONCE, PIECES * width), np.float32)
    tiles = np.empty(len(rows), np.int32)
    for layer in range(depth):
        count = 0
        for text in range(texts):
            for i in range(bounds[text], bounds[text + 1] + 2 * (depth - layer - 1), TILE):
                tiles[count] = i + margin * text
                count += 1
        for first in range(0, count, TILES_AT_ONCE):
            some = tiles[first : min(first + TILES_AT_ONCE, count)]
            _transform_inputs(rows, some, factors)
            for p in range(PRODUCTS):
                panels, bias = weights.panels[layer, p], weights.bias[layer, p]
                multiply(factors[p, : len(some)], panels, bias, products[p])
            _finish_tiles(products, some, weights.norm[layer], rows)
    for text in range(1, texts):
        for i in range(bounds[text], bounds[text + 1]):
            for c in range(0, width, LANES):
                store(rows, (i, c), load(rows, (i + margin * text, c)))
    return rows[: len(tokens)]
