"""The operations that end every layer of the encoder: a maxout over three pieces, a layer norm and a residual."""

from typing import Any

import numpy as np

from corpus.stages.annotate.engine.matrix import Floats, Ints
from corpus.stages.annotate.engine.simd import LANES, fma, load, maximum, reduce_sum, splat, store
from corpus.util.jit import inline, kernel

PIECES = 3
SPARE_ROWS = 4  # These follow each padded text, because its last tile may reach beyond its end.


def get_maxout_params(maxout: Any) -> tuple[Floats, Floats]:
    """Return the weights [inputs, PIECES * width] and the bias of a Thinc maxout layer, grouped by piece."""
    weights = maxout.get_param("W")  # [width, PIECES, inputs]
    return weights.transpose(2, 1, 0).reshape(weights.shape[2], -1), maxout.get_param("b").T.ravel()


def get_layer_norm_params(layer_norm: Any) -> Floats:
    """Return the gain and the shift of a Thinc layer norm, with shape [2, width]."""
    return np.stack([layer_norm.get_param("G"), layer_norm.get_param("b")])


@inline
def add_layer_norm(values: Floats, row: int, norm: Floats, out: Floats, source: int, target: int) -> None:
    """Set out[target] to out[source] plus the layer norm of values[row]."""
    width = values.shape[1]
    sums = squares = splat(0)
    for c in range(0, width, LANES):
        sums = sums + load(values, (row, c))
    mean = splat(reduce_sum(sums) / width)
    for c in range(0, width, LANES):
        centred = load(values, (row, c)) - mean
        squares = fma(centred, centred, squares)
    scale = splat(1 / np.sqrt(reduce_sum(squares) / width + 1e-8))
    for c in range(0, width, LANES):
        normalised = fma((load(values, (row, c)) - mean) * scale, load(norm, (0, c)), load(norm, (1, c)))
        store(out, (target, c), load(out, (source, c)) + normalised)


@inline
def apply_maxout(scores: Floats, row: int, maxima: Floats) -> None:
    """Write the maximum over the pieces of scores[row] [PIECES * width] to `maxima` [1, width]."""
    width = maxima.shape[1]
    for c in range(0, width, LANES):
        max_of_two = maximum(load(scores, (row, c)), load(scores, (row, width + c)))
        store(maxima, (0, c), maximum(max_of_two, load(scores, (row, 2 * width + c))))


@kernel
def apply_maxout_and_norm(scores: Floats, norm: Floats, out: Floats) -> None:
    """Apply maxout and layer norm to `scores` [words, PIECES * width], and add the result to `out` [words, width]."""
    maxima = np.empty((1, out.shape[1]), np.float32)
    for row in range(len(out)):
        apply_maxout(scores, row, maxima)
        add_layer_norm(maxima, 0, norm, out, row, row)


@inline
def padded_start_row(bounds: Ints, text: int, depth: int) -> int:
    """Return the first row of a padded text.

    As in spaCy, a text starts with `depth` rows of zeros on each side, which the layers change like any other row.
    Each layer works in place and leaves the text two rows shorter, so the padding is used up after the last layer.
    All rows that are read together with a text belong to that text, so no other text affects its rounding.
    """
    return bounds[text] + (2 * depth + SPARE_ROWS) * text  # type: ignore[no-any-return]


@kernel
def find_window_starts(bounds: Ints, depth: int, layer_index: int, step: int) -> Ints:
    """Return every `step`th row among those that the layer writes."""
    starts, count = np.empty(padded_start_row(bounds, len(bounds) - 1, depth), np.int32), 0
    for text in range(len(bounds) - 1):
        for i in range(0, bounds[text + 1] - bounds[text] + 2 * (depth - layer_index - 1), step):
            starts[count] = padded_start_row(bounds, text, depth) + i
            count += 1
    return starts[:count]
