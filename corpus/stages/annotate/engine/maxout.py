"""What every layer of the encoder ends in: the best of three pieces, a layer norm, and the residual."""

from typing import Any

import numpy as np

from corpus.stages.annotate.engine.lanes import LANES, fma, larger, load, splat, store, total
from corpus.stages.annotate.engine.matrix import Floats, Ints
from corpus.util.jit import inline, kernel

PIECES = 3
SPARE_ROWS = 4  # after a padded text, for a tile that reaches beyond its end


def by_piece(maxout: Any) -> tuple[Floats, Floats]:
    weights = maxout.get_param("W")  # [width, PIECES, inputs]
    return weights.transpose(2, 1, 0).reshape(weights.shape[2], -1), maxout.get_param("b").T.ravel()


def gain_and_shift(layer_norm: Any) -> Floats:
    return np.stack([layer_norm.get_param("G"), layer_norm.get_param("b")])


@inline
def add_normalised(values: Floats, row: int, norm: Floats, out: Floats, source: int, target: int) -> None:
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


@inline
def best_pieces(scores: Floats, row: int, best: Floats) -> None:
    """From scores[row], of PIECES * width, to best [1, width]."""
    width = best.shape[1]
    for c in range(0, width, LANES):
        two = larger(load(scores, (row, c)), load(scores, (row, width + c)))
        store(best, (0, c), larger(two, load(scores, (row, 2 * width + c))))


@kernel
def mix(scores: Floats, norm: Floats, out: Floats) -> None:
    """Maxout and layer norm of scores [words, PIECES * width], added to out [words, width]."""
    best = np.empty((1, out.shape[1]), np.float32)
    for row in range(len(out)):
        best_pieces(scores, row, best)
        add_normalised(best, 0, norm, out, row, row)


@inline
def first_row(bounds: Ints, text: int, depth: int) -> int:
    """Of a padded text. As in spaCy, it starts between `depth` rows of zeros, which the layers change like any row.

    Each layer works in place and leaves the text two rows shorter, so the padding is used up at the end. A text has
    rows of its own for all that is read with it, so no other text touches its rounding.
    """
    return bounds[text] + (2 * depth + SPARE_ROWS) * text  # type: ignore[no-any-return]


@kernel
def window_starts(bounds: Ints, depth: int, layer: int, step: int) -> Ints:
    """Every `step`th of the rows that a layer writes."""
    starts, count = np.empty(first_row(bounds, len(bounds) - 1, depth), np.int32), 0
    for text in range(len(bounds) - 1):
        for i in range(0, bounds[text + 1] - bounds[text] + 2 * (depth - layer - 1), step):
            starts[count] = first_row(bounds, text, depth) + i
            count += 1
    return starts[:count]
