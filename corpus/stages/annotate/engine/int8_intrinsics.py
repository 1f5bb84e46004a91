"""Products of int8 numbers for Numba kernels, using the best instruction that the CPU has.

The unit of work is a block: 2 rows by 8 inputs, times 8 inputs by 8 columns, added to 16 sums of 32 bits. The sums
cannot saturate, so every instruction gives the same result. Each instruction needs the weights in a different layout.
The number of dimensions of the weight array tells which instruction it was packed for.
"""

import platform
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from corpus.stages.annotate.engine.simd import LANES, SIMD_VECTOR, emit_vector_pointer
from corpus.util.jit import intrinsic

Int8s = NDArray[np.int8]
Instruction = Literal["smmla", "sdot", "portable"]
BLOCK_SIZE = 8  # A block has this many inputs and this many columns.
_I8, _I32 = ir.IntType(8), ir.IntType(32)
_SUMS, _FLOATS = ir.VectorType(_I32, LANES), ir.VectorType(ir.FloatType(), LANES)
_QUARTER, _REGISTER = ir.VectorType(_I32, 4), ir.VectorType(_I8, 16)
_ROUNDING_OFFSET = 1.5 * 2**23  # After this is added to a float, the float's lowest bits hold its nearest integer.
_INSTRUCTION_BY_NDIM: dict[int, Instruction] = {4: "smmla", 5: "sdot", 6: "portable"}


def supported_instructions() -> list[Instruction]:
    """Return the instructions that this CPU supports, with the best first."""
    features: list[str] = []
    if platform.machine() == "arm64":  # All of Apple's Arm CPUs have the dot product.
        features = ["asimddp"]
    elif platform.machine() == "aarch64":
        with suppress(OSError):  # LLVM does not report these features.
            features = Path("/proc/cpuinfo").read_text().split()
    by_feature: dict[str, Instruction] = {"i8mm": "smmla", "asimddp": "sdot"}
    return [*(name for feature, name in by_feature.items() if feature in features), "portable"]


def pack_weights(weights: Int8s, instruction: Instruction) -> Int8s:
    """Rearrange weights from [inputs, outputs] to [outputs / BLOCK_SIZE, inputs / BLOCK_SIZE, *block shape]."""
    # The last two axes are the input and the column within a block.
    blocks = weights.reshape(-1, BLOCK_SIZE, weights.shape[1] // BLOCK_SIZE, BLOCK_SIZE).transpose(2, 0, 1, 3)
    if instruction == "smmla":
        return np.ascontiguousarray(blocks.swapaxes(2, 3))
    group = 4 if instruction == "sdot" else 2  # One lane takes this many inputs at a time.
    grouped = np.ascontiguousarray(blocks.reshape(*blocks.shape[:2], -1, group, BLOCK_SIZE).swapaxes(3, 4))
    return grouped if instruction == "sdot" else grouped[..., None]


def _shuffle(builder: Any, lanes: Any, first: Any, second: Any = None) -> Any:
    """Emit a vector made of the given lanes of `first`, or of `first` and `second` concatenated."""
    lanes = list(lanes)
    return builder.shuffle_vector(first, first if second is None else second, ir.VectorType(_I32, len(lanes))(lanes))


def _concatenate(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        parts = [_shuffle(builder, range(2 * a.type.count), a, b) for a, b in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


def _emit_arm_assembly(builder: Any, assembly: str, sums: Any, a: Any, b: Any) -> Any:
    """Emit an Arm instruction as inline assembly, because LLVM is not told that the CPU has it."""
    binding.initialize_native_asmparser()
    function_type = ir.FunctionType(_QUARTER, [_QUARTER, _REGISTER, _REGISTER])
    return builder.asm(
        function_type, f".arch armv8.2-a+dotprod+i8mm\n{assembly}", "=w,0,w,w", [sums, a, b], side_effect=False
    )


def _emit_multiply_add(builder: Any, instruction: Instruction, sums: Any, rows: Any, weights: Any) -> Any:
    """Emit sums + rows @ weights for one block."""
    if instruction == "portable":  # LLVM turns this pattern into pmaddwd.
        wide = ir.VectorType(_I32, 2 * LANES)
        for pair in range(0, BLOCK_SIZE, 2):
            row_lanes = _shuffle(
                builder, [row + pair + k for row in (0, BLOCK_SIZE) for _ in range(BLOCK_SIZE) for k in (0, 1)], rows
            )
            weight_lanes = _shuffle(builder, [*range(BLOCK_SIZE * pair, BLOCK_SIZE * (pair + 2))] * 2, weights)
            products = builder.mul(builder.sext(row_lanes, wide), builder.sext(weight_lanes, wide))
            even, odd = (_shuffle(builder, range(k, 2 * LANES, 2), products) for k in (0, 1))
            sums = builder.add(sums, builder.add(even, odd))
        return sums
    quarters = [_shuffle(builder, range(4 * n, 4 * n + 4), sums) for n in range(4)]
    registers = [_shuffle(builder, range(16 * n, 16 * n + 16), weights) for n in range(4)]
    for n in range(4):
        if instruction == "smmla":
            quarters[n] = _emit_arm_assembly(builder, "smmla $0.4s, $2.16b, $3.16b", quarters[n], rows, registers[n])
        else:
            for half in (0, 1):
                assembly = f"sdot $0.4s, $2.16b, $3.4b[{n // 2 * 2 + half}]"
                quarters[n] = _emit_arm_assembly(builder, assembly, quarters[n], registers[2 * half + n % 2], rows)
    return _concatenate(builder, quarters)


@intrinsic
def multiply_add_block(typing: Any, sums: Any, rows: Any, pair: Any, weights: Any, panel: Any, k: Any) -> Any:
    """Return sums + rows[pair, k] @ weights[panel, k]. `rows` is [pairs, inputs / BLOCK_SIZE, 2 * BLOCK_SIZE].

    The sums are integers, although their bits are carried in a vector of floats. They start as `splat(0)`.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def load_block(position: int, size: int) -> Any:
            array_type = signature.args[position]
            array = context.make_array(array_type)(context, builder, arguments[position])
            first, block = (
                context.cast(builder, arguments[n], signature.args[n], types.intp) for n in (position + 1, 5)
            )
            offset = builder.add(builder.mul(first, cgutils.unpack_tuple(builder, array.shape)[1]), block)
            blocks = builder.bitcast(array.data, ir.VectorType(_I8, size).as_pointer())
            return builder.load(builder.gep(blocks, [offset]), align=1)

        old_sums, instruction = builder.bitcast(arguments[0], _SUMS), _INSTRUCTION_BY_NDIM[weights.ndim]
        return builder.bitcast(
            _emit_multiply_add(builder, instruction, old_sums, load_block(1, 16), load_block(3, 64)), _FLOATS
        )

    return SIMD_VECTOR(sums, rows, pair, weights, panel, k), generate


@intrinsic
def extract_row(typing: Any, left: Any, right: Any, weights: Any, row: Any) -> Any:
    """Return row 0 or row 1 of the sums of two adjacent blocks, as 16 floats."""
    if not isinstance(row, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row_index = row.literal_value
        if _INSTRUCTION_BY_NDIM[weights.ndim] == "smmla":  # Its sums come in squares of 2 rows by 2 columns.
            lanes = [column // 2 * 4 + 2 * row_index + column % 2 for column in range(LANES)]
        else:
            lanes = [
                column // BLOCK_SIZE * LANES + BLOCK_SIZE * row_index + column % BLOCK_SIZE for column in range(LANES)
            ]
        return builder.sitofp(
            _shuffle(builder, lanes, *(builder.bitcast(half, _SUMS) for half in arguments[:2])), _FLOATS
        )

    return SIMD_VECTOR(left, right, weights, row), generate


@intrinsic
def store_int8(typing: Any, rows: Any, index: Any, first: Any, second: Any) -> Any:
    """Round 16 inputs of two rows to int8, and store them in the two blocks that start at `rows[index]`.

    Each input must be between -127 and 127.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        shifted = (builder.fadd(vector, _FLOATS([_ROUNDING_OFFSET] * LANES)) for vector in arguments[2:])
        rounded = [builder.trunc(builder.bitcast(vector, _SUMS), _REGISTER) for vector in shifted]
        lanes = [row + half + k for half in (0, BLOCK_SIZE) for row in (0, LANES) for k in range(BLOCK_SIZE)]
        interleaved = _shuffle(builder, lanes, *rounded)
        builder.store(
            interleaved,
            builder.bitcast(emit_vector_pointer(context, builder, signature, arguments), interleaved.type.as_pointer()),
            align=1,
        )

    return types.void(rows, index, first, second), generate
