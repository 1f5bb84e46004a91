"""A SIMD vector of 16 floats for Numba kernels, which LLVM maps to the registers of the host CPU.

A kernel that uses it fixes the order of its operations, so a token's result is the same to the last bit whatever else
is in the batch. A BLAS library, in contrast, rounds differently depending on the shape of the matrix.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from corpus.util.jit import intrinsic

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


class SimdVectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="SimdVector")


@register_model(SimdVectorType)
class _SimdVectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector_type: SimdVectorType) -> None:
        super().__init__(manager, vector_type, _VECTOR)


SIMD_VECTOR = SimdVectorType()


def emit_vector_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit a vector pointer to `array[index]`, where `array` and `index` are the intrinsic's first two arguments."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    parts = zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    index = [context.cast(builder, value, value_type, types.intp) for value, value_type in parts]
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(pointer, _VECTOR.as_pointer())


def emit_shuffle(builder: Any, lanes: Iterable[int], first: Any, second: Any = None) -> Any:
    """Emit a vector made of the given lanes of `first`, or of `first` and `second` concatenated."""
    lanes = list(lanes)
    return builder.shuffle_vector(first, first if second is None else second, ir.VectorType(_INDEX, len(lanes))(lanes))


def emit_fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """Emit a * b + c for vectors of floats. It is rounded once on every CPU that has a fused multiply-add."""
    function_type = ir.FunctionType(a.type, [a.type] * 3)
    function = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.fmuladd.v{a.type.count}f32")
    return builder.call(function, [a, b, c])


def _is_contiguous_float32(array: Any, index: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C" and array.ndim == len(index))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """Load the 16 floats that start at `array[index]`. Bounds are not checked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(emit_vector_pointer(context, builder, signature, arguments), align=4)

    return (SIMD_VECTOR(array, index), generate) if _is_contiguous_float32(array, index) else None


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Store 16 floats, starting at `array[index]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], emit_vector_pointer(context, builder, signature, arguments), align=4)

    return (types.void(array, index, SIMD_VECTOR), generate) if _is_contiguous_float32(array, index) else None


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """Return a vector that has `number` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = context.cast(builder, arguments[0], number, types.float32)
        first = builder.insert_element(_VECTOR(ir.Undefined), value, _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))

    return SIMD_VECTOR(number), generate


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a * b + c (fused multiply-add)."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit_fma(builder, *arguments)

    return SIMD_VECTOR(SIMD_VECTOR, SIMD_VECTOR, SIMD_VECTOR), generate


def _make_reduction(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """Return an intrinsic that combines all lanes of a vector into one float with the operation `emit`."""

    @intrinsic
    def reduce(typing: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector, width = arguments[0], LANES
            while width := width // 2:
                halves = (emit_shuffle(builder, range(offset, offset + width), vector) for offset in (0, width))
                vector = emit(builder, *halves)
            return builder.extract_element(vector, _INDEX(0))

        return types.float32(SIMD_VECTOR), generate

    return reduce


def _emit_maximum(builder: Any, a: Any, b: Any) -> Any:
    """Emit a lane-wise maximum. The flags promise that there is no NaN, so LLVM needs one instruction on any CPU."""
    flags = ("nnan", "nsz")
    return builder.select(builder.fcmp_ordered(">", a, b, flags=flags), a, b, flags=flags)


def _make_binary_op(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """Return an intrinsic that applies the operation `emit` to two vectors, lane by lane."""

    @intrinsic
    def operation(typing: Any, a: Any, b: Any) -> Any:
        return SIMD_VECTOR(SIMD_VECTOR, SIMD_VECTOR), lambda context, builder, signature, operands: emit(
            builder, *operands
        )

    return operation


def _overload_operator(python_operator: Any, operation: Any) -> None:
    @overload(python_operator, jit_options={"forceinline": True})
    def on_vectors(a, b):  # type: ignore[no-untyped-def]  # Numba requires the same signature as the lambda's.
        return (lambda a, b: operation(a, b)) if a == b == SIMD_VECTOR else None


maximum = _make_binary_op(_emit_maximum)
reduce_sum, reduce_max = _make_reduction(ir.IRBuilder.fadd), _make_reduction(_emit_maximum)
_overload_operator(operator.add, _make_binary_op(ir.IRBuilder.fadd))
_overload_operator(operator.sub, _make_binary_op(ir.IRBuilder.fsub))
_overload_operator(operator.mul, _make_binary_op(ir.IRBuilder.fmul))
