"""A layer of the convolution in 32 bits, by Winograd's F(4, 3): a window of 3 over 4 rows takes 6 products, not 12."""

from typing import NamedTuple, Self

import numpy as np

from corpus.stages.annotate.engine.lanes import LANES, fma, larger, load, splat, store
from corpus.stages.annotate.engine.matrix import Floats, Ints, affine, multiply
from corpus.stages.annotate.engine.maxout import PIECES, add_normalised, window_starts
from corpus.util.jit import kernel

TILE, PRODUCTS = 4, 6
_FILTER_TRANSFORM = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
TILES_AT_ONCE = 48  # their products stay in the second-level cache


class ExactLayer(NamedTuple):
    panels: Floats  # [PRODUCTS, outputs / LANES, width, LANES]
    bias: Floats  # [PRODUCTS, outputs]
    norm: Floats  # [2, width]

    @classmethod
    def of(cls, weights: Floats, bias: Floats, norm: Floats) -> Self:
        filters = np.tensordot(_FILTER_TRANSFORM, weights.reshape(3, -1, len(bias)), axes=1)
        biases = np.zeros((PRODUCTS, len(bias)), np.float32)
        biases[1] = bias  # product 1 enters each of the four outputs once
        return cls(np.stack([affine(matrix).panels for matrix in filters]), biases, norm)

    def __call__(self, rows: Floats, bounds: Ints, depth: int, number: int) -> None:
        _convolve(rows, window_starts(bounds, depth, number, TILE), *self)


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
            add_normalised(best, j, norm, rows, r + j + 1, r + j)


@kernel
def _convolve(rows: Floats, tiles: Ints, panels: Floats, bias: Floats, norm: Floats) -> None:
    factors = np.empty((PRODUCTS, TILES_AT_ONCE, rows.shape[1]), np.float32)
    products = np.empty((PRODUCTS, TILES_AT_ONCE, PIECES * rows.shape[1]), np.float32)
    for first in range(0, len(tiles), TILES_AT_ONCE):
        some = tiles[first : first + TILES_AT_ONCE]
        _transform_inputs(rows, some, factors)
        for p in range(PRODUCTS):
            multiply(factors[p, : len(some)], panels[p], bias[p], products[p])
        _finish_tiles(products, some, norm, rows)
