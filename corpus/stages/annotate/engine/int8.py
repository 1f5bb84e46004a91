"""A layer of the convolution with int8 products.

Each window has its own quantisation scale, so no result depends on the rest of the batch.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from corpus.stages.annotate.engine.int8_intrinsics import (
    Instruction,
    Quantised,
    load_sums,
    multiply_quantised,
    pack_weights,
    store_quantised,
)
from corpus.stages.annotate.engine.matrix import Floats, Ints
from corpus.stages.annotate.engine.maxout import add_layer_norm, find_window_starts
from corpus.stages.annotate.engine.simd import LANES, fma, load, maximum, reduce_max, splat, store
from corpus.stages.annotate.engine.tiles import ROWS_PER_BLOCK
from corpus.util.jit import inline, kernel

INT8_MAX = 127


class Int8Layer(NamedTuple):
    input_scaling: Floats  # [2, width]: a gain and a shift that centre the inputs and equalise their magnitudes
    weights: Quantised
    initial_sums: Ints  # [outputs]
    output_scaling: Floats  # [2, outputs]: the scale of each column of weights, and the bias
    norm: Floats

    @classmethod
    def from_weights(
        cls,
        weights: Floats,
        bias: Floats,
        norm: Floats,
        earlier_norms: Sequence[Floats],
        instruction: Instruction,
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
        packed = pack_weights(np.rint(smoothed / scales).astype(np.int8), instruction)
        input_scaling, output_scaling = [1 / smoothing, -mean / smoothing], [scales, bias + np.tile(mean, 3) @ weights]
        return cls(np.array(input_scaling, np.float32), *packed, np.array(output_scaling, np.float32), norm)

    def __call__(self, rows: Floats, bounds: Ints, depth: int, layer_index: int) -> None:
        _convolve(rows, find_window_starts(bounds, depth, layer_index, 1), *self)


@inline
def _normalise_row(rows: Floats, row: int, input_scaling: Floats, out: Floats, target: int) -> np.float32:
    """Write rows[row], centred and rescaled, to out[target], and return its largest magnitude."""
    max_abs = splat(1e-20)
    for c in range(0, rows.shape[1], LANES):
        value = fma(load(rows, (row, c)), load(input_scaling, (0, c)), load(input_scaling, (1, c)))
        store(out, (target, c), value)
        max_abs = maximum(max_abs, maximum(value, splat(0) - value))
    return reduce_max(max_abs)  # type: ignore[no-any-return]


@inline
def _dequantise(sums: Ints, window: int, column: int, scale: Any, output_scaling: Floats) -> Any:
    """Convert 16 sums of a window to floats, and add the bias."""
    scaled = load_sums(sums, (window, column)) * scale
    return fma(scaled, load(output_scaling, (0, column)), load(output_scaling, (1, column)))


@kernel
def _convolve(
    rows: Floats,
    starts: Ints,
    input_scaling: Floats,
    weights: Quantised,
    initial_sums: Ints,
    output_scaling: Floats,
    norm: Floats,
) -> None:
    """Apply the layer in place to the windows of three rows that begin at `starts`, which are in ascending order."""
    width = rows.shape[1]
    normalised, magnitudes = np.empty((3 * ROWS_PER_BLOCK, width), np.float32), np.empty(3 * ROWS_PER_BLOCK, np.float32)
    positions, scales = np.empty(ROWS_PER_BLOCK, np.uintp), np.empty(ROWS_PER_BLOCK, np.float32)
    inputs = np.zeros((ROWS_PER_BLOCK, 3 * width), weights.dtype)
    sums = np.empty((ROWS_PER_BLOCK, len(initial_sums)), np.int32)
    maxima = np.empty((ROWS_PER_BLOCK, width), np.float32)
    for first in range(0, len(starts), ROWS_PER_BLOCK):
        block_starts = starts[first : first + ROWS_PER_BLOCK]
        count = next_row = 0
        for window, start in enumerate(block_starts):
            for row in range(max(start, next_row), start + 3):  # A row that windows share is normalised only once.
                magnitudes[count] = _normalise_row(rows, row, input_scaling, normalised, count)
                count += 1
            next_row, positions[window] = start + 3, count - 3
            magnitude = max(magnitudes[count - 3], magnitudes[count - 2], magnitudes[count - 1])
            scales[window] = magnitude / np.float32(INT8_MAX)
        for window in range(len(block_starts)):
            factor, position = splat(1 / scales[window]), positions[window]
            for c in range(0, 3 * width, LANES):  # The three rows of a window follow each other in memory.
                store_quantised(inputs, window, c, load(normalised, (position, c)) * factor, weights)
        multiply_quantised(inputs[: len(block_starts)], weights, initial_sums, sums)
        for window in range(len(block_starts)):
            scale = splat(scales[window])
            for c in range(0, width, LANES):
                best = _dequantise(sums, window, c, scale, output_scaling)
                best = maximum(best, _dequantise(sums, window, width + c, scale, output_scaling))
                best = maximum(best, _dequantise(sums, window, 2 * width + c, scale, output_scaling))
                store(maxima, (window, c), best)
        for window, start in enumerate(block_starts):
            add_layer_norm(maxima, window, norm, rows, start + 1, start)
