"""Products of 8-bit numbers for Numba kernels, by the best instruction that the CPU has.

The unit is a block: 2 rows by 8 inputs, times 8 inputs by 8 columns, added to 16 sums of 32 bits. Those cannot
saturate, so every instruction gives the same sums. Each wants the weights in its own order, and the number of
dimensions of the array of weights says which it is for.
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

from corpus.stages.annotate.engine.lanes import LANES, LANES_TYPE, address
from corpus.util.jit import intrinsic

Bytes = NDArray[np.int8]
Instruction = Literal["smmla", "sdot", "portable"]
SIDE = 8  # inputs, and columns, of a block
_I8, _I32 = ir.IntType(8), ir.IntType(32)
_SUMS, _FLOATS = ir.VectorType(_I32, LANES), ir.VectorType(ir.FloatType(), LANES)
_QUARTER, _REGISTER = ir.VectorType(_I32, 4), ir.VectorType(_I8, 16)
_BY_DIMENSIONS: dict[int, Instruction] = {4: "smmla", 5: "sdot", 6: "portable"}


def instructions() -> list[Instruction]:
    """Those of this CPU, the best first."""
    features: list[str] = []
    if platform.machine() == "arm64":  # Apple's all have it
        features = ["asimddp"]
    elif platform.machine() == "aarch64":
        with suppress(OSError):  # LLVM does not report these
            features = Path("/proc/cpuinfo").read_text().split()
    known: dict[str, Instruction] = {"i8mm": "smmla", "asimddp": "sdot"}
    return [*(name for feature, name in known.items() if feature in features), "portable"]


def laid_out(weights: Bytes, instruction: Instruction) -> Bytes:
    """From [inputs, outputs] to [outputs / SIDE, inputs / SIDE, a block]."""
    blocks = weights.reshape(-1, SIDE, weights.shape[1] // SIDE, SIDE).transpose(2, 0, 1, 3)  # a block: input, column
    if instruction == "smmla":
        return np.ascontiguousarray(blocks.swapaxes(2, 3))
    group = 4 if instruction == "sdot" else 2  # inputs that one lane takes at a time
    grouped = np.ascontiguousarray(blocks.reshape(*blocks.shape[:2], -1, group, SIDE).swapaxes(3, 4))
    return grouped if instruction == "sdot" else grouped[..., None]


def _picked(builder: Any, lanes: Any, first: Any, second: Any = None) -> Any:
    lanes = list(lanes)
    return builder.shuffle_vector(first, first if second is None else second, ir.VectorType(_I32, len(lanes))(lanes))


def _joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        parts = [_picked(builder, range(2 * a.type.count), a, b) for a, b in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


def _arm(builder: Any, text: str, sums: Any, a: Any, b: Any) -> Any:
    """As assembly, since LLVM is not told that the CPU has the instruction."""
    binding.initialize_native_asmparser()
    kind = ir.FunctionType(_QUARTER, [_QUARTER, _REGISTER, _REGISTER])
    return builder.asm(kind, f".arch armv8.2-a+dotprod+i8mm\n{text}", "=w,0,w,w", [sums, a, b], side_effect=False)


def _added(builder: Any, instruction: Instruction, sums: Any, rows: Any, weights: Any) -> Any:
    if instruction == "portable":  # in the form that LLVM turns into pmaddwd
        wide = ir.VectorType(_I32, 2 * LANES)
        for pair in range(0, SIDE, 2):
            own = _picked(builder, [row + pair + k for row in (0, SIDE) for _ in range(SIDE) for k in (0, 1)], rows)
            theirs = _picked(builder, [*range(SIDE * pair, SIDE * (pair + 2))] * 2, weights)
            products = builder.mul(builder.sext(own, wide), builder.sext(theirs, wide))
            even, odd = (_picked(builder, range(k, 2 * LANES, 2), products) for k in (0, 1))
            sums = builder.add(sums, builder.add(even, odd))
        return sums
    quarters = [_picked(builder, range(4 * n, 4 * n + 4), sums) for n in range(4)]
    registers = [_picked(builder, range(16 * n, 16 * n + 16), weights) for n in range(4)]
    for n in range(4):
        if instruction == "smmla":
            quarters[n] = _arm(builder, "smmla $0.4s, $2.16b, $3.16b", quarters[n], rows, registers[n])
        for half in (0, 1) if instruction == "sdot" else ():
            text = f"sdot $0.4s, $2.16b, $3.4b[{n // 2 * 2 + half}]"
            quarters[n] = _arm(builder, text, quarters[n], registers[2 * half + n % 2], rows)
    return _joined(builder, quarters)


@intrinsic
def add_block(typing: Any, sums: Any, rows: Any, pair: Any, weights: Any, panel: Any, k: Any) -> Any:
    """sums + rows[pair, k] @ weights[panel, k], for `rows` [pairs, inputs / SIDE, 2 * SIDE].

    The sums are integers, though they are carried in lanes. They start as `splat(0)`.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def loaded(at: int, size: int) -> Any:
            kind = signature.args[at]
            array = context.make_array(kind)(context, builder, arguments[at])
            first, block = (context.cast(builder, arguments[n], signature.args[n], types.intp) for n in (at + 1, 5))
            offset = builder.add(builder.mul(first, cgutils.unpack_tuple(builder, array.shape)[1]), block)
            blocks = builder.bitcast(array.data, ir.VectorType(_I8, size).as_pointer())
            return builder.load(builder.gep(blocks, [offset]), align=1)

        before, instruction = builder.bitcast(arguments[0], _SUMS), _BY_DIMENSIONS[weights.ndim]
        return builder.bitcast(_added(builder, instruction, before, loaded(1, 16), loaded(3, 64)), _FLOATS)

    return LANES_TYPE(sums, rows, pair, weights, panel, k), generate


@intrinsic
def row_of_sums(typing: Any, left: Any, right: Any, weights: Any, row: Any) -> Any:
    """As floats, the 16 columns of row 0 or 1 of two blocks' sums."""
    if not isinstance(row, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        own = row.literal_value
        if _BY_DIMENSIONS[weights.ndim] == "smmla":  # squares of 2 rows by 2 columns
            lanes = [column // 2 * 4 + 2 * own + column % 2 for column in range(LANES)]
        else:
            lanes = [column // SIDE * LANES + SIDE * own + column % SIDE for column in range(LANES)]
        return builder.sitofp(
            _picked(builder, lanes, *(builder.bitcast(half, _SUMS) for half in arguments[:2])), _FLOATS
        )

    return LANES_TYPE(left, right, weights, row), generate


@intrinsic
def store_bytes(typing: Any, rows: Any, index: Any, first: Any, second: Any) -> Any:
    """Round 16 inputs of two rows, each within 127, into the two blocks from `rows[index]` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        # Added to 1.5 * 2**23, a float has its nearest integer in its last bits.
        shifted = (builder.fadd(own, _FLOATS([12582912.0] * LANES)) for own in arguments[2:])
        rounded = [builder.trunc(builder.bitcast(own, _SUMS), _REGISTER) for own in shifted]
        lanes = [row + half + k for half in (0, SIDE) for row in (0, LANES) for k in range(SIDE)]
        both = _picked(builder, lanes, *rounded)
        builder.store(
            both, builder.bitcast(address(context, builder, signature, arguments), both.type.as_pointer()), align=1
        )

    return types.void(rows, index, first, second), generate
