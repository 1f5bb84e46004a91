"""A vector of 16 floats for Numba kernels, which LLVM maps to the registers of the CPU at hand.

With it, a kernel states its order of operations, so a token's result is the same to the last bit whatever
else is in the batch. A BLAS rounds differently with the shape of the matrix.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from corpus.util.jit import intrinsic

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes_type: LanesType) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


LANES_TYPE = LanesType()


def address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    parts = zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    first = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(first, _VECTOR.as_pointer())


def _is_float_rows(array: Any, index: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C" and array.ndim == len(index))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The 16 floats that start at `array[index]`. Bounds are not checked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(address(context, builder, signature, arguments), align=4)

    return (LANES_TYPE(array, index), generate) if _is_float_rows(array, index) else None


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Write 16 floats from `array[index]` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], address(context, builder, signature, arguments), align=4)

    return (types.void(array, index, LANES_TYPE), generate) if _is_float_rows(array, index) else None


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = context.cast(builder, arguments[0], number, types.float32)
        first = builder.insert_element(_VECTOR(ir.Undefined), value, _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))

    return LANES_TYPE(number), generate


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
        return builder.call(function, arguments)

    return LANES_TYPE(LANES_TYPE, LANES_TYPE, LANES_TYPE), generate


def _across(emit: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def reduce(typing: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector, width = arguments[0], LANES
            while width := width // 2:
                halves = (ir.VectorType(_INDEX, width)(list(range(at, at + width))) for at in (0, width))
                vector = emit(builder, *(builder.shuffle_vector(vector, vector, half) for half in halves))
            return builder.extract_element(vector, _INDEX(0))

        return types.float32(LANES_TYPE), generate

    return reduce


def _larger(builder: Any, a: Any, b: Any) -> Any:
    """Told that there is no NaN, LLVM needs one instruction for it on any CPU."""
    flags = ("nnan", "nsz")
    return builder.select(builder.fcmp_ordered(">", a, b, flags=flags), a, b, flags=flags)


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def apply(typing: Any, a: Any, b: Any) -> Any:
        return LANES_TYPE(LANES_TYPE, LANES_TYPE), lambda context, builder, signature, both: emit(builder, *both)

    return apply


def _define(symbol: Any, apply: Any) -> None:
    @overload(symbol, jit_options={"forceinline": True})
    def on_lanes(a, b):  # type: ignore[no-untyped-def]  # Numba wants the same signature as the lambda's
        return (lambda a, b: apply(a, b)) if a == b == LANES_TYPE else None


larger = _binary(_larger)
total, largest = _across(ir.IRBuilder.fadd), _across(_larger)  # of the lanes
_define(operator.add, _binary(ir.IRBuilder.fadd))
_define(operator.sub, _binary(ir.IRBuilder.fsub))
_define(operator.mul, _binary(ir.IRBuilder.fmul))
