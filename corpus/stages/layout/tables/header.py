"""Arranges the lines of a header as cells in tiers. It works upwards, so each text is placed over known cells."""

from itertools import pairwise

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.layout.tables.columns import Columns
from corpus.stages.layout.tables.header_spans import HeaderCell, HeaderLine, HeaderText, SpanFinder
from corpus.stages.layout.tables.lines import Line
from corpus.stages.layout.tables.rows import MIN_LINE_PITCH
from corpus.stages.layout.tables.rules import TableRules
from corpus.util.jit import kernel


def arrange_header(lines: list[Line], text: str, columns: Columns, rules: TableRules, is_grid: bool) -> StructArray:
    """Return the row, end row, column and end column of each header cell, and set the `cell` of their fragments."""
    if not lines:
        return np.empty((0, 4), np.int64)
    fragments, width = columns.fragments[: lines[-1].end], len(columns.extents)
    if len(lines) == 1 and lines[0].values == width - 1:
        fragments["cell"] = fragments["column"]
        return np.array([(0, 1, column, column + 1) for column in range(width)])
    cells = _stack_cells(
        _read_lines(lines, text, fragments, rules),
        _measure_body(columns, len(fragments)).tolist(),
        rules.is_ruled[: len(lines)].tolist(),
        is_grid,
    )
    placed = sorted(_assign_tiers(cells, width), key=lambda item: (item[0], item[2].column))
    owners = [0] * len(fragments)
    for index, (_, _, cell) in enumerate(placed):
        for header_text in cell.texts:
            owners[header_text.fragment] = index
    fragments["cell"] = owners
    return np.array([(row, end_row, cell.column, cell.end_column) for row, end_row, cell in placed])


@kernel
def _measure_body(columns: Columns, first: int) -> StructArray:
    """Return the extent of each column from fragment `first` on. An empty column keeps the extent of its header."""
    extents, has_text = columns.extents.copy(), np.zeros(len(columns.extents), np.bool_)
    for fragment in columns.fragments[first:]:
        k = fragment.column
        if fragment.end_column == k + 1:
            extents[k, 0] = min(extents[k, 0], fragment.left) if has_text[k] else fragment.left
            extents[k, 1] = max(extents[k, 1], fragment.right) if has_text[k] else fragment.right
            has_text[k] = True
    return extents


def _read_lines(lines: list[Line], text: str, fragments: StructArray, rules: TableRules) -> list[HeaderLine]:
    texts = [
        HeaderText(index, text[start:end], left, right, column, end_column, is_number or has_year)
        for index, (left, right, start, end, column, end_column, is_number, has_year, *_) in enumerate(
            fragments.tolist()
        )
    ]
    header_lines, reserved = list[HeaderLine](), set[int]()
    for line, borders in zip(lines, rules.borders[: len(lines)].tolist(), strict=True):
        line_texts = texts[line.first : line.end]
        header_lines.append(HeaderLine(line_texts, [], borders, reserved, line.size, not header_lines))
        reserved = reserved | {other.column for other in line_texts if other.end_column - other.column == 1}
    for (upper, lower), line in zip(pairwise(header_lines), lines[1:], strict=True):
        is_staggered = line.pitch < MIN_LINE_PITCH
        if is_staggered:
            upper.taken |= _find_columns_beside(lower, upper)
        if is_staggered or (len(upper.texts) >= len(lower.texts) and not line.ruled):  # They are in one tier.
            lower.taken |= _find_columns_beside(upper, lower)
    last = header_lines[-1]
    if not last.is_first and (values := [other for other in last.texts if other.column]):
        last.has_notes = all(other.is_note for other in values) and len(values) < len(last.borders) - 2
    for below, left, right in rules.horizontals.tolist():
        if 0 < below <= len(lines):
            above = header_lines[int(below) - 1 :: -1]  # A line that is centred between two tiers may lie in between.
            underlined = (line for line in above[:2] if any(left < other.middle < right for other in line.texts))
            next(underlined, above[0]).rules_below.append((left, right))
    return header_lines


def _find_columns_beside(line: HeaderLine, other: HeaderLine) -> set[int]:
    """Return the columns in which a line has a text that is neither above nor below a text of the other line."""
    return {a.column for a in line.texts if not any(a.left < b.right and b.left < a.right for b in other.texts)}


def _stack_cells(
    lines: list[HeaderLine], extents: list[list[float]], is_ruled: list[list[bool]], is_grid: bool
) -> list[HeaderCell]:
    """Return the cells from the bottom up. A text continues the cell below it, if that has its span and no rule."""
    cells: list[HeaderCell] = []
    tops: list[HeaderCell | None] = [None] * len(extents)
    is_closed = [False] * len(extents)  # A rule lies above the top cell of the column.

    def add_cell(first: int, end: int) -> HeaderCell:
        cells.append(cell := HeaderCell(first, end))
        tops[first:end], is_closed[first:end] = [cell] * (end - first), [False] * (end - first)
        return cell

    for k, line in reversed(list(enumerate(lines))):
        for text, (first, end) in zip(line.texts, SpanFinder(line, tops, extents).find_spans(), strict=True):
            cell = tops[first]
            is_wrapped = cell and cell.column == first and cell.end_column <= end and {cell, None} >= {*tops[first:end]}
            if cell and is_wrapped and not any(is_closed[first:end]):
                cell.end_column, tops[first:end] = end, [cell] * (end - first)
            else:
                cell = add_cell(first, end)
                cell.is_note = line.has_notes and end - first > 1
            cell.texts.append(text)
            if end - first == 1 and len(cell.texts) == 1:
                extents[first] = [min(extents[first][0], text.left), max(extents[first][1], text.right)]
        for column, has_rule in enumerate(is_ruled[k]):
            if is_grid and ((is_closed[column] and (has_rule or not k)) or (k and has_rule and not tops[column])):
                add_cell(column, column + 1)  # The rules enclose an empty cell.
            is_closed[column] |= has_rule and bool(tops[column]) and (is_grid or column > 0)
    return cells


def _assign_tiers(cells: list[HeaderCell], width: int) -> list[tuple[int, int, HeaderCell]]:
    """Return the row and end row of each cell, and empty cells for the gaps. A cell reaches down to the next one."""
    depths, rows = [0] * width, []
    for cell in reversed(cells):
        rows.append(row := max(depths[cell.column : cell.end_column]))
        depths[cell.column : cell.end_column] = [row + 1] * (cell.end_column - cell.column)
    placed, floors = [], [max(depths)] * width
    for cell, row in zip(cells, reversed(rows), strict=True):
        end_row = min(floors[cell.column : cell.end_column])
        placed.append((row, end_row, cell))
        for column in range(cell.column, cell.end_column):
            if floors[column] > end_row:
                placed.append((end_row, floors[column], HeaderCell(column, column + 1)))
            floors[column] = row
    return placed + [(0, floor, HeaderCell(column, column + 1)) for column, floor in enumerate(floors) if floor]
