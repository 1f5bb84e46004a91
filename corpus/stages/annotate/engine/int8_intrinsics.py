"""Products of int8 numbers for Numba kernels, using the best instruction that the CPU has.

Every instruction adds exact products to sums of 32 bits. Nothing saturates, so all instructions give the same result.
Each instruction needs the weights in its own layout. The number of dimensions of the weight array tells a kernel which
instruction the array was packed for.
"""

from collections.abc import Set
from typing import Any, Literal

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from corpus.stages.annotate.engine.simd import LANES, SIMD_VECTOR, emit_shuffle, emit_vector_pointer
from corpus.stages.annotate.engine.tiles import Arithmetic, choose_tile, emit_array_product, emit_repeat
from corpus.util.jit import intrinsic, target_features

Quantised = NDArray[np.int8 | np.int16]  # The values are between -127 and 127, even where they are stored in 16 bits.
Instruction = Literal["smmla", "sdot", "vpdpbusd", "pmaddwd", "portable"]
_I8, _I16, _I32, _I64 = map(ir.IntType, (8, 16, 32, 64))
_INTEGERS, _FLOATS = ir.VectorType(_I32, LANES), ir.VectorType(ir.FloatType(), LANES)
_ROUNDING_OFFSET = 1.5 * 2**23  # After this is added to a float, the float's lowest bits hold its nearest integer.
_INPUT_OFFSETS = {"vpdpbusd": 128}  # This instruction takes unsigned inputs. The initial sums cancel the offset.
_WEIGHT_AXES = 4


def _emit_arm_assembly(builder: Any, assembly: str, *operands: Any) -> Any:
    """Emit an Arm instruction as inline assembly, because LLVM is not told that the CPU has it."""
    binding.initialize_native_asmparser()
    function_type = ir.FunctionType(operands[0].type, [operand.type for operand in operands])
    return builder.asm(
        function_type, f".arch armv8.2-a+dotprod+i8mm\n{assembly}", "=w,0,w,w", operands, side_effect=False
    )


def _emit_x86_intrinsic(builder: Any, name: str, result_type: Any, *operands: Any) -> Any:
    function_type = ir.FunctionType(result_type, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, f"llvm.x86.{name}"), operands)


def _emit_broadcast(builder: Any, inputs: Any, weights: Any) -> Any:
    """Repeat a group of inputs, which has 32 bits, until it is as long as `weights`."""
    word = builder.bitcast(inputs, ir.VectorType(_I32, 1))
    return builder.bitcast(emit_repeat(builder, word, weights.type.count // inputs.type.count), weights.type)


def _emit_smmla(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    return _emit_arm_assembly(builder, "smmla $0.4s, $2.16b, $3.16b", sums, inputs, weights)


def _emit_sdot(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    word = builder.insert_element(sums.type(ir.Undefined), builder.bitcast(inputs, _I32), _I32(0))
    return _emit_arm_assembly(builder, "sdot $0.4s, $2.16b, $3.4b[0]", sums, weights, word)


def _emit_vpdpbusd(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    name = f"avx512.vpdpbusd.{32 * sums.type.count}"  # LLVM uses this name for AVX-VNNI too.
    return _emit_x86_intrinsic(builder, name, sums.type, sums, _emit_broadcast(builder, inputs, weights), weights)


def _emit_pmaddwd(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """Multiply in 16 bits. The instruction for 8 bits, pmaddubsw, is not used because it saturates."""
    name = {4: "sse2.pmadd.wd", 8: "avx2.pmadd.wd", 16: "avx512.pmaddw.d.512"}[sums.type.count]
    products = _emit_x86_intrinsic(builder, name, sums.type, _emit_broadcast(builder, inputs, weights), weights)
    return builder.add(sums, products)


def _emit_portable(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    repeated = emit_repeat(builder, inputs, sums.type.count)
    return builder.add(sums, builder.mul(builder.sext(repeated, sums.type), builder.sext(weights, sums.type)))


ARITHMETIC: dict[Instruction, Arithmetic] = {  # The fastest comes first.
    "smmla": Arithmetic(_emit_smmla, _I8, _I32, group=8, rows=2),
    "sdot": Arithmetic(_emit_sdot, _I8, _I32, group=4),
    "vpdpbusd": Arithmetic(_emit_vpdpbusd, _I8, _I32, group=4),
    "pmaddwd": Arithmetic(_emit_pmaddwd, _I16, _I32, group=2),
    "portable": Arithmetic(_emit_portable, _I16, _I32),
}


def supported_instructions(features: Set[str] | None = None) -> list[Instruction]:
    """Return the instructions of a CPU with these features (by default, of this CPU), with the fastest first."""
    features = target_features() if features is None else features
    vnni = "avx512vnni" if choose_tile(features).lanes == LANES else "avxvnni"
    required = {"smmla": "i8mm", "sdot": "dotprod", "vpdpbusd": vnni, "pmaddwd": "sse2"}
    return [name for name in ARITHMETIC if name not in required or required[name] in features]


def pack_weights(weights: NDArray[np.int8], instruction: Instruction) -> tuple[Quantised, NDArray[np.int32]]:
    """Return `weights` [inputs, outputs] in the instruction's layout, and the initial sum for each output."""
    arithmetic = ARITHMETIC[instruction]
    panels = weights.reshape(-1, arithmetic.group, weights.shape[1] // LANES, LANES).transpose(2, 0, 3, 1)
    packed = np.ascontiguousarray(panels, f"int{arithmetic.factor_type.width}")
    extra_axes = [1] * list(ARITHMETIC).index(instruction)
    initial_sums = -_INPUT_OFFSETS.get(instruction, 0) * weights.sum(axis=0, dtype=np.int32)
    return packed.reshape(*packed.shape, *extra_axes), initial_sums


def _find_instruction(weights_type: Any) -> Instruction:
    return list(ARITHMETIC)[int(weights_type.ndim) - _WEIGHT_AXES]


@intrinsic
def multiply_quantised(typing: Any, inputs: Any, weights: Any, initial_sums: Any, sums: Any) -> Any:
    """Compute sums = inputs @ weights. `store_quantised` fills `inputs`. Both buffers have an even number of rows."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit_array_product(context, builder, signature, arguments, ARITHMETIC[_find_instruction(weights)])

    return types.void(inputs, weights, initial_sums, sums), generate


@intrinsic
def store_quantised(typing: Any, inputs: Any, row: Any, column: Any, values: Any, weights: Any) -> Any:
    """Round 16 values between -127 and 127, and store them as inputs in the layout that goes with `weights`."""
    instruction = _find_instruction(weights)
    arithmetic = ARITHMETIC[instruction]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(inputs)(context, builder, arguments[0])
        row, column, values = arguments[1:4]
        shifted = builder.fadd(values, _FLOATS([_ROUNDING_OFFSET + _INPUT_OFFSETS.get(instruction, 0)] * LANES))
        rounded = builder.trunc(builder.bitcast(shifted, _INTEGERS), ir.VectorType(arithmetic.factor_type, LANES))
        # Rows that share a register alternate in memory, one group of inputs at a time.
        rows, run = _I64(arithmetic.rows), arithmetic.group if arithmetic.rows > 1 else LANES
        turn = builder.urem(row, rows)
        row_start = builder.mul(builder.sub(row, turn), builder.extract_value(array.shape, 1))
        start = builder.add(row_start, builder.add(builder.mul(column, rows), builder.mul(turn, _I64(run))))
        for first in range(0, LANES, run):
            part = emit_shuffle(builder, range(first, first + run), rounded)
            pointer = builder.gep(array.data, [builder.add(start, _I64(first * arithmetic.rows))])
            builder.store(part, builder.bitcast(pointer, part.type.as_pointer()), align=1)

    return types.void(inputs, types.int64, types.int64, values, weights), generate


@intrinsic
def load_sums(typing: Any, sums: Any, index: Any) -> Any:
    """Load the 16 integers that start at `sums[index]`, as floats."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.bitcast(emit_vector_pointer(context, builder, signature, arguments), _INTEGERS.as_pointer())
        return builder.sitofp(builder.load(pointer, align=4), _FLOATS)

    return SIMD_VECTOR(sums, index), generate
