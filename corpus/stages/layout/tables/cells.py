"""Combines columns and rows into a grid of cells, and finds the cells that span several of them."""

from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise

from corpus.stages.layout.letters import CENTRE_HEIGHT
from corpus.stages.layout.tables.area import Bounds
from corpus.stages.layout.tables.chunks import Chunk
from corpus.stages.layout.tables.columns import find_borders
from corpus.stages.layout.tables.rows import GridRow, find_rows
from corpus.stages.layout.tables.text import RuleSegment, TableRegion


@dataclass(slots=True, eq=False)
class GridCell:
    """A cell of a table that is being built. Its ranges of rows and columns exclude their ends."""

    row: int
    end_row: int
    column: int
    end_column: int
    chunks: list[Chunk]


@dataclass(slots=True)
class DetectedTable:
    box: Bounds
    borders: list[float]  # the x positions between the columns
    rows: int
    header_rows: int
    cells: list[GridCell]  # in row-major order

    @property
    def columns(self) -> int:
        return len(self.borders) + 1


CellGrid = list[list[GridCell]]  # A spanning cell appears at every position that it covers.


def build_table(region: TableRegion) -> DetectedTable | None:
    """Arrange a region's text as a grid of cells. Return None if it has fewer than two lines."""
    if len(region.lines) < 2:
        return None
    borders = _drop_empty_columns(region, find_borders(region))
    rows = find_rows(region, borders)
    edges = [region.box[0], *borders, region.box[2]]
    grid = [_build_row_cells(row_index, row, len(edges) - 1) for row_index, row in enumerate(rows)]
    for row_index, row in enumerate(rows):
        if region.verticals:
            _span_columns(grid, row_index, row, borders, region.verticals)
        if row.is_header and row_index + 1 < len(rows) and rows[row_index + 1].is_header:
            _span_headers(grid, row_index, rows[row_index + 1].rules, edges)
    for row_index in range(1, len(rows)):
        if rows[row_index].is_header or (region.is_grid and rows[row_index].rules):
            _span_rows(grid, row_index, rows[row_index], edges)
    cells = list(dict.fromkeys(cell for row_cells in grid for cell in row_cells))
    return DetectedTable(region.box, borders, len(rows), sum(row.is_header for row in rows), cells)


def _drop_empty_columns(region: TableRegion, borders: list[float]) -> list[float]:
    """Return the borders without the narrow empty columns that double rules and padding leave, and renumber the chunks.

    An empty column stays if it is wide enough.
    """
    chunks = [chunk for line in region.lines for chunk in line]
    used_columns = {chunk.first_column for chunk in chunks if chunk.end_column - chunk.first_column == 1}
    size = chunks[0].size
    edges = [region.box[0], *borders, region.box[2]]
    kept = [k for k, (left, right) in enumerate(pairwise(edges)) if k in used_columns or right - left > 2 * size]
    if len(kept) in (0, len(edges) - 1):
        return borders
    for chunk in chunks:
        first = min(bisect(kept, chunk.first_column - 1), len(kept) - 1)
        chunk.first_column, chunk.end_column = first, max(bisect(kept, chunk.end_column - 1), first + 1)
    return [edges[k] for k in kept[1:]]


def _build_row_cells(row_index: int, row: GridRow, columns: int) -> list[GridCell]:
    """Return the cell at each column of one row."""
    row_cells = [GridCell(row_index, row_index + 1, column, column + 1, []) for column in range(columns)]
    grid = {row_index: row_cells}
    for line in row.lines:
        for chunk in line:
            for column in range(chunk.first_column + 1, chunk.end_column):
                _merge_cells(grid, row_cells[chunk.first_column], row_cells[column])
            row_cells[chunk.first_column].chunks.append(chunk)
    return row_cells


def _merge_cells(grid: CellGrid | dict[int, list[GridCell]], kept: GridCell, other: GridCell) -> None:
    """Merge `other` into `kept`. Together, the two cells must form a rectangle."""
    if kept is other:
        return
    kept.row, kept.end_row = min(kept.row, other.row), max(kept.end_row, other.end_row)
    kept.column, kept.end_column = min(kept.column, other.column), max(kept.end_column, other.end_column)
    kept.chunks = sorted(kept.chunks + other.chunks, key=lambda chunk: (round(chunk.baseline / 3), chunk.left))
    for row in range(other.row, other.end_row):
        grid[row][other.column : other.end_column] = [kept] * (other.end_column - other.column)


def _span_columns(
    grid: CellGrid, row_index: int, row: GridRow, borders: list[float], verticals: list[RuleSegment]
) -> None:
    """Merge two cells of a row where the rule between their columns is interrupted, unless both have text."""
    y = row.lines[0][0].baseline - CENTRE_HEIGHT * row.lines[0][0].size
    row_cells = grid[row_index]
    for k, border in enumerate(borders):
        segments = [(top, bottom) for x, top, bottom in verticals if abs(x - border) < 5]
        a, b = row_cells[k], row_cells[k + 1]
        if segments and not any(top < y < bottom for top, bottom in segments) and not (a.chunks and b.chunks):
            _merge_cells(grid, a, b)


def _span_headers(grid: CellGrid, row_index: int, rules_below: list[RuleSegment], edges: list[float]) -> None:
    """Widen each header above other headers to the columns that its short rule underlines, or that it is centred on."""
    row_cells = grid[row_index]
    for cell in dict.fromkeys(row_cells):
        if not cell.chunks or not cell.column:
            continue
        middle = (min(chunk.left for chunk in cell.chunks) + max(chunk.right for chunk in cell.chunks)) / 2
        first, end = cell.column, cell.end_column
        while first > 1 and not row_cells[first - 1].chunks:
            first -= 1
        while end < len(row_cells) and not row_cells[end].chunks:
            end += 1
        below = grid[row_index + 1]
        spans = [
            (a, b)
            for a in range(first, cell.column + 1)
            for b in range(cell.end_column, end + 1)
            if all(other.chunks for other in below[a:b])
        ]
        rule = next(
            (
                (left, right)
                for _, left, right in rules_below
                if left < middle < right and left > edges[1] - 0.5 * (edges[1] - edges[0])
            ),
            None,
        )
        if (
            rule
            and sum(
                bool(other.chunks) and rule[0] < other.chunks[0].left < rule[1] for other in dict.fromkeys(row_cells)
            )
            == 1
        ):
            spans = [
                span
                for span in spans
                if rule[0] < below[span[0]].chunks[0].right and below[span[1] - 1].chunks[0].left < rule[1]
            ]
            best = max(spans, key=lambda span: span[1] - span[0], default=None)
        else:
            best = min(
                spans,
                key=lambda span: abs(below[span[0]].chunks[0].left + below[span[1] - 1].chunks[0].right - 2 * middle),
                default=None,
            )
        if best:
            for column in range(*best):
                _merge_cells(grid, cell, row_cells[column])


def _span_rows(grid: CellGrid, row_index: int, row: GridRow, edges: list[float]) -> None:
    """Merge each cell with the one above it, if they have the same columns and no rule separates them."""
    for cell in dict.fromkeys(grid[row_index]):
        above, middle = grid[row_index - 1][cell.column], (edges[cell.column] + edges[cell.end_column]) / 2
        if (above.column, above.end_column) != (cell.column, cell.end_column):
            continue
        if any(left < middle < right for _, left, right in row.rules):
            continue
        if not (above.chunks and cell.chunks and above.chunks[-1].is_number and cell.chunks[0].is_number):
            _merge_cells(grid, above, cell)
