"""A layer of the convolution with 8-bit products. Each window has its own scale, so no result depends on its batch."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from corpus.stages.annotate.engine.lanes import LANES, fma, larger, largest, load, splat, store
from corpus.stages.annotate.engine.matrix import Floats, Ints
from corpus.stages.annotate.engine.maxout import add_normalised, best_pieces, window_starts
from corpus.stages.annotate.engine.octets import (
    SIDE,
    Bytes,
    Instruction,
    add_block,
    instructions,
    laid_out,
    row_of_sums,
    store_bytes,
)
from corpus.util.jit import inline, kernel

TILE_ROWS = 6  # 6 x 16 sums fill the registers
ROWS_AT_ONCE = 8 * TILE_ROWS
LARGEST = 127


class Int8Layer(NamedTuple):
    inputs: Floats  # [2, width]: a gain and a shift that centre each input, and even out their sizes
    weights: Bytes
    outputs: Floats  # [2, outputs]: the scale of each column of weights, and the bias
    norm: Floats

    @classmethod
    def of(
        cls,
        weights: Floats,
        bias: Floats,
        norm: Floats,
        before: Sequence[Floats],
        instruction: Instruction | None = None,
    ) -> Self:
        """The input is the sum of the layer norms `before`, so their gains and shifts tell its spread and its mean."""
        gains, shifts = np.array(before, np.float64).swapaxes(0, 1)
        mean, spread = shifts.sum(axis=0), np.sqrt((gains**2).sum(axis=0))
        size = np.sqrt((spread + 1e-6) / (np.abs(weights).reshape(3, len(mean), -1).max(axis=(0, 2)) + 1e-6))
        evened = weights * np.tile(size, 3)[:, None]
        scales = np.abs(evened).max(axis=0) / LARGEST + 1e-30
        rounded = laid_out(np.rint(evened / scales).astype(np.int8), instruction or instructions()[0])
        inputs, outputs = [1 / size, -mean / size], [scales, bias + np.tile(mean, 3) @ weights]
        return cls(np.array(inputs, np.float32), rounded, np.array(outputs, np.float32), norm)

    def __call__(self, rows: Floats, bounds: Ints, depth: int, number: int) -> None:
        _convolve(rows, window_starts(bounds, depth, number, 1), *self)


@inline
def _even_out(rows: Floats, start: int, inputs: Floats, windows: Floats, which: int) -> np.float32:
    """Fills windows[which] from three rows, and gives its scale."""
    width, most = rows.shape[1], splat(1e-20)
    for place in range(3):
        for c in range(0, width, LANES):
            value = fma(load(rows, (start + place, c)), load(inputs, (0, c)), load(inputs, (1, c)))
            store(windows, (which, place * width + c), value)
            most = larger(most, larger(value, splat(0) - value))
    return largest(most) / np.float32(LARGEST)  # type: ignore[no-any-return]


@inline
def _store_pair(
    left: Floats, right: Floats, weights: Bytes, scales: Floats, outputs: Floats, row: int, column: int, out: Floats
) -> None:
    scale, bias = load(outputs, (0, column)), load(outputs, (1, column))
    store(out, (row, column), fma(row_of_sums(left, right, weights, 0) * splat(scales[row]), scale, bias))
    store(out, (row + 1, column), fma(row_of_sums(left, right, weights, 1) * splat(scales[row + 1]), scale, bias))


@kernel
def _multiply(pairs: Bytes, count: int, scales: Floats, weights: Bytes, outputs: Floats, out: Floats) -> None:
    """The first `count` rows of out, and those that fill up a tile."""
    for left in range(0, len(weights), 2):
        for row in range(0, count, TILE_ROWS):
            pair, right = row // 2, left + 1
            a0 = a1 = b0 = b1 = c0 = c1 = splat(0)
            for k in range(pairs.shape[1]):
                a0 = add_block(a0, pairs, pair, weights, left, k)
                b0 = add_block(b0, pairs, pair + 1, weights, left, k)
                c0 = add_block(c0, pairs, pair + 2, weights, left, k)
                a1 = add_block(a1, pairs, pair, weights, right, k)
                b1 = add_block(b1, pairs, pair + 1, weights, right, k)
                c1 = add_block(c1, pairs, pair + 2, weights, right, k)
            _store_pair(a0, a1, weights, scales, outputs, row, left * SIDE, out)
            _store_pair(b0, b1, weights, scales, outputs, row + 2, left * SIDE, out)
            _store_pair(c0, c1, weights, scales, outputs, row + 4, left * SIDE, out)


@kernel
def _convolve(rows: Floats, starts: Ints, inputs: Floats, weights: Bytes, outputs: Floats, norm: Floats) -> None:
    width = rows.shape[1]
    windows, scales = np.empty((2, 3 * width), np.float32), np.zeros(ROWS_AT_ONCE, np.float32)
    pairs = np.zeros((ROWS_AT_ONCE // 2, 3 * width // SIDE, 2 * SIDE), np.int8)
    scores, best = np.empty((ROWS_AT_ONCE, outputs.shape[1]), np.float32), np.empty((1, width), np.float32)
    for first in range(0, len(starts), ROWS_AT_ONCE):
        some = starts[first : first + ROWS_AT_ONCE]
        for row in range(0, len(some), 2):
            for which in range(2):  # an odd last row is taken twice
                scales[row + which] = _even_out(rows, some[min(row + which, len(some) - 1)], inputs, windows, which)
            upper, lower = splat(1 / scales[row]), splat(1 / scales[row + 1])
            for c in range(0, 3 * width, LANES):
                store_bytes(
                    pairs, (row // 2, c // SIDE, 0), load(windows, (0, c)) * upper, load(windows, (1, c)) * lower
                )
        _multiply(pairs, len(some), scales, weights, outputs, scores)
        for row, start in enumerate(some):
            best_pieces(scores, row, best)
            add_normalised(best, 0, norm, rows, start + 1, start)
