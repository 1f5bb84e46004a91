"""A layer of the convolution in float32, computed with Winograd's algorithm F(4, 3).

For a tile of 4 output rows and a window of 3, it needs 6 matrix products instead of 12.
"""

from typing import NamedTuple, Self

import numpy as np

from corpus.stages.annotate.engine.matrix import Floats, Ints, matmul, pack_affine
from corpus.stages.annotate.engine.maxout import PIECES, add_layer_norm, find_window_starts
from corpus.stages.annotate.engine.simd import LANES, fma, load, maximum, splat, store
from corpus.util.jit import kernel

TILE_SIZE, PRODUCTS = 4, 6
_FILTER_TRANSFORM = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
TILES_PER_BLOCK = 48  # The products of this many tiles stay in the L2 cache.


class WinogradLayer(NamedTuple):
    panels: Floats  # [PRODUCTS, outputs / LANES, width, LANES]
    bias: Floats  # [PRODUCTS, outputs]
    norm: Floats  # [2, width]

    @classmethod
    def from_weights(cls, weights: Floats, bias: Floats, norm: Floats) -> Self:
        filters = np.tensordot(_FILTER_TRANSFORM, weights.reshape(3, -1, len(bias)), axes=1)
        biases = np.zeros((PRODUCTS, len(bias)), np.float32)
        biases[1] = bias  # Product 1 is added to each of the four outputs exactly once.
        return cls(np.stack([pack_affine(matrix).panels for matrix in filters]), biases, norm)

    def __call__(self, rows: Floats, bounds: Ints, depth: int, layer_index: int) -> None:
        _convolve(rows, find_window_starts(bounds, depth, layer_index, TILE_SIZE), *self)


@kernel
def _transform_inputs(rows: Floats, tile_starts: Ints, out: Floats) -> None:
    """Transform the six rows that start at each tile into the six factors in `out` [PRODUCTS, tiles, width]."""
    two, four, five = splat(2), splat(4), splat(5)
    for tile, row in enumerate(tile_starts):
        for c in range(0, rows.shape[1], LANES):
            d0, d1, d2 = load(rows, (row, c)), load(rows, (row + 1, c)), load(rows, (row + 2, c))
            d3, d4, d5 = load(rows, (row + 3, c)), load(rows, (row + 4, c)), load(rows, (row + 5, c))
            even, odd = d4 - four * d2, d3 - four * d1
            store(out, (1, tile, c), even + odd)
            store(out, (2, tile, c), even - odd)
            even, odd = d4 - d2, two * (d3 - d1)
            store(out, (3, tile, c), even + odd)
            store(out, (4, tile, c), even - odd)
            store(out, (0, tile, c), four * d0 - five * d2 + d4)
            store(out, (5, tile, c), four * d1 - five * d3 + d5)


@kernel
def _finish_tiles(products: Floats, tile_starts: Ints, norm: Floats, rows: Floats) -> None:
    """Turn `products` [PRODUCTS, tiles, outputs] into each tile's four rows, with maxout, layer norm and residual."""
    width = rows.shape[1]
    maxima = np.empty((TILE_SIZE, width), np.float32)
    for tile, row in enumerate(tile_starts):
        for c in range(0, width, LANES):
            y0 = y1 = y2 = y3 = splat(-np.inf)
            for column in range(c, PIECES * width, width):
                m1, m2 = load(products, (1, tile, column)), load(products, (2, tile, column))
                m3, m4 = load(products, (3, tile, column)), load(products, (4, tile, column))
                sum12, diff12, sum34, diff34 = m1 + m2, m1 - m2, m3 + m4, m3 - m4
                y0 = maximum(y0, load(products, (0, tile, column)) + sum12 + sum34)
                y1 = maximum(y1, fma(splat(2), diff34, diff12))
                y2 = maximum(y2, fma(splat(4), sum34, sum12))
                y3 = maximum(y3, fma(splat(8), diff34, diff12) + load(products, (5, tile, column)))
            store(maxima, (0, c), y0)
            store(maxima, (1, c), y1)
            store(maxima, (2, c), y2)
            store(maxima, (3, c), y3)
        for j in range(TILE_SIZE):
            add_layer_norm(maxima, j, norm, rows, row + j + 1, row + j)


@kernel
def _convolve(rows: Floats, tile_starts: Ints, panels: Floats, bias: Floats, norm: Floats) -> None:
    """Apply the layer in place to the tiles that begin at `tile_starts`."""
    factors = np.empty((PRODUCTS, TILES_PER_BLOCK, rows.shape[1]), np.float32)
    products = np.empty((PRODUCTS, TILES_PER_BLOCK, PIECES * rows.shape[1]), np.float32)
    for first in range(0, len(tile_starts), TILES_PER_BLOCK):
        block_starts = tile_starts[first : first + TILES_PER_BLOCK]
        _transform_inputs(rows, block_starts, factors)
        for p in range(PRODUCTS):
            matmul(factors[p, : len(block_starts)], panels[p], bias[p], products[p])
        _finish_tiles(products, block_starts, norm, rows)
