"""Emits the LLVM code of a matrix product, for floats or integers, in tiles that fit the CPU's registers.

A tile is the part of the result whose sums stay in registers during the loop over the inputs. Every sum starts from its
initial value and takes the inputs in order. So the shape of the tile changes the speed, but no bit of the result.
"""

import functools
import itertools
from collections.abc import Callable, Set
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils

from corpus.stages.annotate.engine.simd import LANES, emit_shuffle
from corpus.util.jit import target_features

ROWS_PER_BLOCK = 48  # This many rows stay in the L1 cache during the loop over the panels. Every tile's rows divide it.
_INDEX = ir.IntType(64)


class Tile(NamedTuple):
    lanes: int  # the number of sums in one register
    rows: int
    panels: int  # Each panel has LANES columns.


class Arithmetic(NamedTuple):
    """One step of a product: `multiply_add(builder, sums, inputs, weights)` returns a register of new sums.

    The register holds sums for `rows` rows. The step takes `group` inputs of each of these rows, and `group` weights of
    each of the register's columns.
    """

    multiply_add: Callable[[Any, Any, Any, Any], Any]
    factor_type: Any  # the LLVM type of an input or a weight
    sum_type: Any
    group: int = 1
    rows: int = 1


class Operands(NamedTuple):
    """The pointers and sizes, as LLVM values, for out = initial + inputs @ weights."""

    inputs: Any  # [row_count / arithmetic.rows, steps, arithmetic.rows, arithmetic.group]
    weights: Any  # [panel_count, steps, LANES, arithmetic.group]
    initial: Any  # [panel_count * LANES]
    out: Any  # [row_count, out_width], with the rows rounded up to a multiple of arithmetic.rows
    row_count: Any
    panel_count: Any
    steps: Any
    out_width: Any


def choose_tile(features: Set[str]) -> Tile:
    """Return a tile with enough sums to keep the CPU's multipliers busy, and few enough to stay in its registers."""
    if "avx512bw" in features:
        return Tile(lanes=16, rows=6, panels=3)  # 18 of 32 registers
    if "avx2" in features:
        return Tile(lanes=8, rows=6, panels=1)  # 12 of 16 registers
    if "neon" in features:
        return Tile(lanes=4, rows=6, panels=1)  # 24 of 32 registers
    return Tile(lanes=4, rows=2, panels=1)  # 8 of the 16 registers of SSE2


def emit_array_product(context: Any, builder: Any, signature: Any, arguments: Any, arithmetic: Arithmetic) -> None:
    """Emit the product for an intrinsic whose arguments are the contiguous arrays inputs, weights, initial and out."""
    inputs, weights, initial, out = (
        context.make_array(array_type)(context, builder, array)
        for array_type, array in zip(signature.args, arguments, strict=True)
    )
    sizes = (
        builder.extract_value(array.shape, axis) for array, axis in ((inputs, 0), (weights, 0), (weights, 1), (out, 1))
    )
    operands = Operands(inputs.data, weights.data, initial.data, out.data, *sizes)
    emit_product(builder, operands, arithmetic, choose_tile(target_features()))


def emit_product(builder: Any, operands: Operands, arithmetic: Arithmetic, tile: Tile) -> None:
    """Emit the loops over all tiles."""
    row_groups = builder.udiv(builder.add(operands.row_count, _INDEX(arithmetic.rows - 1)), _INDEX(arithmetic.rows))
    height = tile.rows // arithmetic.rows
    last_group = builder.sub(row_groups, _INDEX(1))

    def emit_panels(first_panel: Any, end_panel: Any, width: int) -> None:
        with (
            cgutils.for_range_slice(builder, first_panel, end_panel, _INDEX(width)) as (panel, _),
            cgutils.for_range_slice(builder, _INDEX(0), row_groups, _INDEX(height)) as (row_group, _),
        ):
            groups = [builder.add(row_group, _INDEX(n)) for n in range(height)]
            # A short last tile repeats its last row.
            groups = [builder.select(builder.icmp_signed("<", n, last_group), n, last_group) for n in groups]
            panels = [builder.add(panel, _INDEX(n)) for n in range(width)]
            _emit_tile(builder, operands, arithmetic, tile.lanes, groups, panels)

    end_of_full_tiles = builder.sub(operands.panel_count, builder.urem(operands.panel_count, _INDEX(tile.panels)))
    emit_panels(_INDEX(0), end_of_full_tiles, tile.panels)
    if tile.panels > 1:
        emit_panels(end_of_full_tiles, operands.panel_count, 1)


def emit_repeat(builder: Any, vector: Any, times: int) -> Any:
    return emit_shuffle(builder, [*range(vector.type.count)] * times, vector)


def _emit_tile(
    builder: Any, operands: Operands, arithmetic: Arithmetic, lanes: int, row_groups: list[Any], panels: list[Any]
) -> None:
    columns = lanes // arithmetic.rows  # in one register
    parts = LANES // columns  # the registers across one panel

    def offset(major: Any, size: Any, minor: Any) -> Any:
        return builder.add(builder.mul(major, size), minor)

    def load(pointer: Any, number_type: Any, count: int, index: Any) -> Any:
        """Load the vector with this index, from memory that is seen as an array of vectors of `count` numbers."""
        vectors = builder.bitcast(pointer, ir.VectorType(number_type, count).as_pointer())
        return builder.load(builder.gep(vectors, [index]), align=1)

    def load_across(pointer: Any, number_type: Any, count: int, start: Any, across: int) -> Any:
        """Load the vector for the register `across` of a row of the tile, from a panel that begins at `start`."""
        return load(pointer, number_type, count, offset(start, _INDEX(parts), _INDEX(across % parts)))

    @functools.cache
    def load_inputs(down: int, step: Any) -> Any:
        index = offset(row_groups[down], operands.steps, step)
        return load(operands.inputs, arithmetic.factor_type, arithmetic.rows * arithmetic.group, index)

    @functools.cache
    def load_weights(across: int, step: Any) -> Any:
        start = offset(panels[across // parts], operands.steps, step)
        return load_across(operands.weights, arithmetic.factor_type, columns * arithmetic.group, start, across)

    height, width = len(row_groups), len(panels) * parts
    initial = [load_across(operands.initial, arithmetic.sum_type, columns, panels[n // parts], n) for n in range(width)]
    initial = [emit_repeat(builder, vector, arithmetic.rows) for vector in initial]
    sums = [[cgutils.alloca_once_value(builder, vector) for vector in initial] for _ in row_groups]
    cells = list(itertools.product(range(height), range(width)))
    if width > height:  # The factors of the shorter side stay in registers. The others are loaded one at a time.
        cells.sort(key=lambda cell: cell[1])
    with cgutils.for_range(builder, operands.steps) as loop:
        for down, across in cells:
            factors = load_inputs(down, loop.index), load_weights(across, loop.index)
            register = sums[down][across]
            builder.store(arithmetic.multiply_add(builder, builder.load(register), *factors), register)
    for row_group, row_sums in zip(row_groups, sums, strict=True):
        for number, panel in enumerate(panels):
            registers = [builder.load(register) for register in row_sums[number * parts : (number + 1) * parts]]
            for row, vector in enumerate(_split_rows(builder, registers, arithmetic.rows)):
                out_row = offset(row_group, _INDEX(arithmetic.rows), _INDEX(row))
                index = offset(out_row, operands.out_width, builder.mul(panel, _INDEX(LANES)))
                pointer = builder.bitcast(builder.gep(operands.out, [index]), vector.type.as_pointer())
                builder.store(vector, pointer, align=4)


def _split_rows(builder: Any, registers: list[Any], rows: int) -> list[Any]:
    """Turn the registers across one panel into one vector of LANES sums for each of their rows."""
    lanes = registers[0].type.count
    while len(registers) > 1:
        pairs = zip(registers[::2], registers[1::2], strict=True)
        registers = [emit_shuffle(builder, range(2 * left.type.count), left, right) for left, right in pairs]
    columns = lanes // rows
    first_row = [column // columns * lanes + column % columns for column in range(LANES)]
    return [emit_shuffle(builder, [lane + row * columns for lane in first_row], registers[0]) for row in range(rows)]
