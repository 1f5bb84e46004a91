"""Combines the header, the columns and the rows into a grid of cells, and finds the cells that span several of them."""

from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.layout.candidate import CELL
from corpus.stages.layout.letters import DESCENT
from corpus.stages.layout.tables.columns import Columns
from corpus.stages.layout.tables.fragments import find_line_starts
from corpus.stages.layout.tables.rules import INTERRUPTED, TableRules
from corpus.util.jit import inline, kernel

MAX_CELL_LINE_PITCH = 1.5  # em; labels that are further apart are two cells, even without a rule between them


class CellGrid(NamedTuple):
    cells: StructArray  # in row-major order
    spans: StructArray  # [lines, 2]: the offsets of each line of each cell in the text. An empty cell has one line.
    boxes: StructArray  # [lines, 4]
    edges: StructArray  # as in `Columns`, without the borders that every row spans


@kernel
def build_cells(
    columns: Columns, words: StructArray, rules: TableRules, header: StructArray, row_starts: StructArray, is_grid: bool
) -> CellGrid:
    """Build the grid. `header` comes from `arrange_header`, and `row_starts` has the first line of each body row."""
    fragments, width = columns.fragments, len(columns.extents)
    line_starts = find_line_starts(fragments)
    cells, count, first_row = np.zeros(len(header) + len(row_starts) * width, CELL), len(header), 0
    for k in range(count):
        cell = cells[k]
        cell.row, cell.end_row, cell.column, cell.end_column = header[k, 0], header[k, 1], header[k, 2], header[k, 3]
        cell.is_header, first_row = True, max(first_row, cell.end_row)
    owners = np.full(width, -1)  # the cell that covers each column in the latest row
    last_fragments = np.full(len(cells), -1)
    for k, line in enumerate(row_starts):
        start, end = line_starts[line], line_starts[row_starts[k + 1]] if k + 1 < len(row_starts) else len(fragments)
        is_joined, first_fragments = _join_columns(fragments, start, end, rules.borders[line])
        may_span = is_grid and k > 0 and _is_any_ruled(rules.is_ruled[line])
        column = 0
        for end_column in range(1, width + 1):
            if is_joined[end_column]:
                continue
            owner = owners[column]
            if not (
                may_span
                and cells[owner].column == column
                and cells[owner].end_column == end_column
                and not _is_any_ruled(rules.is_ruled[line][column:end_column])
                and _continues_cell(fragments, words, last_fragments[owner], first_fragments[column])
            ):
                owner, count = count, count + 1
                cells[owner].row, cells[owner].column, cells[owner].end_column = first_row + k, column, end_column
            cells[owner].end_row = first_row + k + 1
            while column < end_column:
                owners[column], column = owner, column + 1
        for i in range(start, end):
            fragments[i].cell = owners[fragments[i].column]
            last_fragments[fragments[i].cell] = i
    spans, boxes = _list_lines(cells[:count], columns, words)
    return CellGrid(cells[:count], spans, boxes, _drop_unused_borders(cells[:count], columns.edges))


@inline
def _is_any_ruled(is_ruled: StructArray) -> bool:
    found = False
    for flag in is_ruled:
        found |= flag
    return found


@inline
def _join_columns(
    fragments: StructArray, start: int, end: int, borders: StructArray
) -> tuple[StructArray, StructArray]:
    """Return whether each column of a row is in one cell with the column before it, and each cell's first fragment.

    Text that crosses a border joins two columns. So does an interrupted rule, unless both sides have text.
    """
    is_joined, firsts = np.zeros(len(borders), np.bool_), np.full(len(borders), -1)
    for i in range(end - 1, start - 1, -1):
        firsts[fragments[i].column] = i
        for column in range(fragments[i].column + 1, fragments[i].end_column):
            is_joined[column] = True
    first = 0
    for column in range(1, len(borders) - 1):
        is_joined[column] |= borders[column] == INTERRUPTED and min(firsts[first], firsts[column]) < 0
        if not is_joined[column]:
            first = column
        elif firsts[first] < 0:
            firsts[first] = firsts[column]
    return is_joined, firsts


@inline
def _continues_cell(fragments: StructArray, words: StructArray, above: int, below: int) -> bool:
    """Return whether two fragments may be in one cell. An index of -1 stands for no text."""
    if above < 0 or below < 0:
        return True
    a, b = fragments[above], fragments[below]
    pitch = (words[b.first_word].baseline - words[a.first_word].baseline) / words[b.first_word].size
    return not (a.is_number and b.is_number) and bool(
        b.is_continuation or (b.column == 0 and pitch < MAX_CELL_LINE_PITCH)
    )


@kernel
def _list_lines(cells: StructArray, columns: Columns, words: StructArray) -> tuple[StructArray, StructArray]:
    """Return the spans and boxes of the lines of all cells, and set `line_count`."""
    fragments, edges, _ = columns
    row_words = np.zeros(cells[-1].row + 1, np.int64)  # a word of each row, which gives an empty cell its height
    for fragment in fragments:
        cells[fragment.cell].line_count += 1
        row_words[cells[fragment.cell].row] = fragment.first_word
    positions, count = np.empty(len(cells), np.int64), 0
    for k, cell in enumerate(cells):
        positions[k] = count
        count += max(cell.line_count, 1)
    spans, boxes = np.zeros((count, 2), np.int32), np.empty((count, 4))
    for k, cell in enumerate(cells):
        if not cell.line_count:
            cell.line_count = 1
            _set_box(boxes[positions[k]], edges[cell.column], edges[cell.end_column], words[row_words[cell.row]])
    for fragment in fragments:
        k = positions[fragment.cell]
        positions[fragment.cell] += 1
        spans[k, 0], spans[k, 1] = fragment.start, fragment.end
        _set_box(boxes[k], float(fragment.left), float(fragment.right), words[fragment.first_word])
    return spans, boxes


@inline
def _set_box(box: StructArray, left: float, right: float, word: StructArray) -> None:
    box[0], box[1], box[2], box[3] = left, word.top, right, word.baseline + DESCENT * word.size


@kernel
def _drop_unused_borders(cells: StructArray, edges: StructArray) -> StructArray:
    """Renumber the columns without the borders at which no cell starts, and return the remaining edges."""
    is_used = np.zeros(len(edges), np.bool_)
    for cell in cells:
        is_used[cell.column] = is_used[cell.end_column] = True
    kept, numbers, count = np.empty(len(edges)), np.empty(len(edges), np.int64), 0
    for k, edge in enumerate(edges):
        kept[count], numbers[k] = edge, count
        count += is_used[k]
    for cell in cells:
        cell.column, cell.end_column = numbers[cell.column], numbers[cell.end_column]
    return kept[:count]
