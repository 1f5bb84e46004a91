"""A layer of the convolution with int8 products.

Each window has its own quantisation scale, so no result depends on the rest of the batch.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from corpus.stages.annotate.engine.int8_intrinsics import (
    BLOCK_SIZE,
    Instruction,
    Int8s,
    extract_row,
    multiply_add_block,
    pack_weights,
    store_int8,
    supported_instructions,
)
from corpus.stages.annotate.engine.matrix import Floats, Ints
from corpus.stages.annotate.engine.maxout import add_layer_norm, apply_maxout, find_window_starts
from corpus.stages.annotate.engine.simd import LANES, fma, load, maximum, reduce_max, splat, store
from corpus.util.jit import inline, kernel

TILE_ROWS = 6  # 6 x 16 sums fill the registers
ROWS_PER_BLOCK = 8 * TILE_ROWS
INT8_MAX = 127


class Int8Layer(NamedTuple):
    input_scaling: Floats  # [2, width]: a gain and a shift that centre the inputs and equalise their magnitudes
    weights: Int8s
    output_scaling: Floats  # [2, outputs]: the scale of each column of weights, and the bias
    norm: Floats

    @classmethod
    def from_weights(
        cls,
        weights: Floats,
        bias: Floats,
        norm: Floats,
        earlier_norms: Sequence[Floats],
        instruction: Instruction | None = None,
    ) -> Self:
        """Quantise the weights of a layer.

        The layer's input is the sum of the outputs of `earlier_norms`. So the gains and shifts of those layer norms
        give an estimate of the input's standard deviation and mean.
        """
        gains, shifts = np.array(earlier_norms, np.float64).swapaxes(0, 1)
        mean, std = shifts.sum(axis=0), np.sqrt((gains**2).sum(axis=0))
        smoothing = np.sqrt((std + 1e-6) / (np.abs(weights).reshape(3, len(mean), -1).max(axis=(0, 2)) + 1e-6))
        smoothed = weights * np.tile(smoothing, 3)[:, None]
        scales = np.abs(smoothed).max(axis=0) / INT8_MAX + 1e-30
        quantised = pack_weights(np.rint(smoothed / scales).astype(np.int8), instruction or supported_instructions()[0])
        input_scaling, output_scaling = [1 / smoothing, -mean / smoothing], [scales, bias + np.tile(mean, 3) @ weights]
        return cls(np.array(input_scaling, np.float32), quantised, np.array(output_scaling, np.float32), norm)

    def __call__(self, rows: Floats, bounds: Ints, depth: int, layer_index: int) -> None:
        _convolve(rows, find_window_starts(bounds, depth, layer_index, 1), *self)


@inline
def _normalise_window(rows: Floats, start: int, input_scaling: Floats, windows: Floats, window: int) -> np.float32:
    """Fill `windows[window]` from three rows, centred and rescaled, and return its quantisation scale."""
    width, max_abs = rows.shape[1], splat(1e-20)
    for position in range(3):
        for c in range(0, width, LANES):
            value = fma(load(rows, (start + position, c)), load(input_scaling, (0, c)), load(input_scaling, (1, c)))
            store(windows, (window, position * width + c), value)
            max_abs = maximum(max_abs, maximum(value, splat(0) - value))
    return reduce_max(max_abs) / np.float32(INT8_MAX)  # type: ignore[no-any-return]


@inline
def _dequantise_pair(
    left: Floats,
    right: Floats,
    weights: Int8s,
    scales: Floats,
    output_scaling: Floats,
    row: int,
    column: int,
    out: Floats,
) -> None:
    """Convert the integer sums of two rows to floats, add the bias, and store 16 columns of each row."""
    scale, bias = load(output_scaling, (0, column)), load(output_scaling, (1, column))
    store(out, (row, column), fma(extract_row(left, right, weights, 0) * splat(scales[row]), scale, bias))
    store(out, (row + 1, column), fma(extract_row(left, right, weights, 1) * splat(scales[row + 1]), scale, bias))


@kernel
def _matmul_int8(pairs: Int8s, count: int, scales: Floats, weights: Int8s, output_scaling: Floats, out: Floats) -> None:
    """Compute the first `count` rows of `out`, and any further rows of the last tile."""
    for left in range(0, len(weights), 2):
        for row in range(0, count, TILE_ROWS):
            pair, right = row // 2, left + 1
            a0 = a1 = b0 = b1 = c0 = c1 = splat(0)
            for k in range(pairs.shape[1]):
                a0 = multiply_add_block(a0, pairs, pair, weights, left, k)
                b0 = multiply_add_block(b0, pairs, pair + 1, weights, left, k)
                c0 = multiply_add_block(c0, pairs, pair + 2, weights, left, k)
                a1 = multiply_add_block(a1, pairs, pair, weights, right, k)
                b1 = multiply_add_block(b1, pairs, pair + 1, weights, right, k)
                c1 = multiply_add_block(c1, pairs, pair + 2, weights, right, k)
            _dequantise_pair(a0, a1, weights, scales, output_scaling, row, left * BLOCK_SIZE, out)
            _dequantise_pair(b0, b1, weights, scales, output_scaling, row + 2, left * BLOCK_SIZE, out)
            _dequantise_pair(c0, c1, weights, scales, output_scaling, row + 4, left * BLOCK_SIZE, out)


@kernel
def _convolve(
    rows: Floats, starts: Ints, input_scaling: Floats, weights: Int8s, output_scaling: Floats, norm: Floats
) -> None:
    """Apply the layer in place to the windows of three rows that begin at `starts`."""
    width = rows.shape[1]
    windows, scales = np.empty((2, 3 * width), np.float32), np.zeros(ROWS_PER_BLOCK, np.float32)
    pairs = np.zeros((ROWS_PER_BLOCK // 2, 3 * width // BLOCK_SIZE, 2 * BLOCK_SIZE), np.int8)
    scores, maxima = np.empty((ROWS_PER_BLOCK, output_scaling.shape[1]), np.float32), np.empty((1, width), np.float32)
    for first in range(0, len(starts), ROWS_PER_BLOCK):
        block_starts = starts[first : first + ROWS_PER_BLOCK]
        for row in range(0, len(block_starts), 2):
            for window in range(2):  # If the count is odd, the last row is used twice.
                scales[row + window] = _normalise_window(
                    rows, block_starts[min(row + window, len(block_starts) - 1)], input_scaling, windows, window
                )
            first_factor, second_factor = splat(1 / scales[row]), splat(1 / scales[row + 1])
            for c in range(0, 3 * width, LANES):
                store_int8(
                    pairs,
                    (row // 2, c // BLOCK_SIZE, 0),
                    load(windows, (0, c)) * first_factor,
                    load(windows, (1, c)) * second_factor,
                )
        _matmul_int8(pairs, len(block_starts), scales, weights, output_scaling, scores)
        for row, start in enumerate(block_starts):
            apply_maxout(scores, row, maxima)
            add_layer_norm(maxima, 0, norm, rows, start + 1, start)
