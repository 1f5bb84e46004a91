"""The matrix multiplication that all layers share, and the memory layout of its weights."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from corpus.stages.annotate.engine.simd import LANES, emit_fma
from corpus.stages.annotate.engine.tiles import ROWS_PER_BLOCK, Arithmetic, emit_array_product, emit_repeat
from corpus.util.jit import intrinsic, kernel

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Bools = NDArray[np.bool_]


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


def _emit_multiply_add(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    return emit_fma(builder, emit_repeat(builder, inputs, sums.type.count), weights, sums)


FLOAT32 = Arithmetic(_emit_multiply_add, ir.FloatType(), ir.FloatType())


@intrinsic
def _multiply_block(typing: Any, rows: Any, panels: Any, bias: Any, out: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit_array_product(context, builder, signature, arguments, FLOAT32)

    arrays = (rows, panels, bias, out)
    is_supported = all(array.dtype == types.float32 and array.layout == "C" for array in arrays)
    return (types.void(*arrays), generate) if is_supported else None


@kernel
def matmul(rows: Floats, panels: Floats, bias: Floats, out: Floats) -> None:
    """Compute out[i] = rows[i] @ W + bias. A row's result does not depend on the other rows."""
    for first in range(0, len(rows), ROWS_PER_BLOCK):
        _multiply_block(np.ascontiguousarray(rows[first : first + ROWS_PER_BLOCK]), panels, bias, out[first:])


@kernel
def apply_affine(layer: Affine, rows: Floats) -> Floats:
    out = np.empty((len(rows), len(layer.bias)), np.float32)
    matmul(rows, layer.panels, layer.bias, out)
    return out
