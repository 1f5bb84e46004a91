"""The matrix multiplication that all layers share, and the memory layout of its weights."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.stages.annotate.engine.simd import LANES, fma, load, splat, store
from corpus.util.jit import kernel

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Bools = NDArray[np.bool_]

TILE_ROWS = 6  # 6 x 16 sums fill the registers of both NEON and AVX2


class Affine(NamedTuple):
    """The parameters of x @ W + b. W is cut into panels of columns, which `matmul` reads sequentially."""

    panels: Floats  # [outputs / LANES, inputs, LANES]
    bias: Floats  # [outputs], rounded up to whole panels


def pack_affine(weights: Floats, bias: Floats | None = None) -> Affine:
    """Pack `weights` [inputs, outputs] into panels. The columns that pad the last panel never win an argmax."""
    inputs, outputs = weights.shape
    padding = -outputs % LANES
    panels = np.pad(weights, ((0, 0), (0, padding))).reshape(inputs, -1, LANES).transpose(1, 0, 2)
    bias = np.pad(np.zeros(outputs) if bias is None else bias, (0, padding), constant_values=-1e30)
    return Affine(np.ascontiguousarray(panels, np.float32), bias.astype(np.float32))


@kernel
def matmul(rows: Floats, panels: Floats, bias: Floats, out: Floats) -> None:
    """Compute out[i] = rows[i] @ W + bias. A row's result does not depend on the other rows."""
    last = len(rows) - 1
    block_rows = 8 * TILE_ROWS  # This many rows stay in the L1 cache during the loop over the panels.
    for first in range(0, len(rows), block_rows):
        for panel in range(len(panels)):
            column = panel * LANES
            for r0 in range(first, min(first + block_rows, len(rows)), TILE_ROWS):
                # A short last tile repeats its last row.
                r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)
                r4, r5 = min(r0 + 4, last), min(r0 + 5, last)
                s0 = s1 = s2 = s3 = s4 = s5 = load(bias, (column,))
                for k in range(panels.shape[1]):
                    w = load(panels, (panel, k, 0))
                    s0 = fma(splat(rows[np.uintp(r0), k]), w, s0)
                    s1 = fma(splat(rows[np.uintp(r1), k]), w, s1)
                    s2 = fma(splat(rows[np.uintp(r2), k]), w, s2)
                    s3 = fma(splat(rows[np.uintp(r3), k]), w, s3)
                    s4 = fma(splat(rows[np.uintp(r4), k]), w, s4)
                    s5 = fma(splat(rows[np.uintp(r5), k]), w, s5)
                store(out, (r0, column), s0)
                store(out, (r1, column), s1)
                store(out, (r2, column), s2)
                store(out, (r3, column), s3)
                store(out, (r4, column), s4)
                store(out, (r5, column), s5)


@kernel
def apply_affine(layer: Affine, rows: Floats) -> Floats:
    out = np.empty((len(rows), len(layer.bias)), np.float32)
    matmul(rows, layer.panels, layer.bias, out)
    return out
