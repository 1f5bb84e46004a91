"""Puts columns and rows together into a grid of cells, with their spans."""

from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise

from corpus.stages.layout.tables.chunks import Chunk
from corpus.stages.layout.tables.columns import find_borders
from corpus.stages.layout.tables.regions import Box, Region, Rule
from corpus.stages.layout.tables.rows import Row, find_rows


@dataclass(slots=True, eq=False)
class Slot:
    """A cell in the making."""

    row: int
    end_row: int
    column: int
    end_column: int
    chunks: list[Chunk]


@dataclass(slots=True)
class Table:
    box: Box
    borders: list[float]
    rows: int
    header_rows: int
    slots: list[Slot]  # row by row

    @property
    def columns(self) -> int:
        return len(self.borders) + 1


Grid = list[list[Slot]]  # a cell that spans is in each of its places


def table_in(region: Region) -> Table | None:
    if len(region.lines) < 2:
        return None
    borders = _without_empty_columns(region, find_borders(region))
    rows = find_rows(region, borders)
    edges = [region.box[0], *borders, region.box[2]]
    grid = [_slots(number, row, len(edges) - 1) for number, row in enumerate(rows)]
    for number, row in enumerate(rows):
        if region.verticals:
            _span_across(grid, number, row, borders, region.verticals)
        if row.is_header and number + 1 < len(rows) and rows[number + 1].is_header:
            _span_headers(grid, number, rows[number + 1].rules, edges)
    for number in range(1, len(rows)):
        if rows[number].is_header or (region.is_grid and rows[number].rules):
            _span_down(grid, number, rows[number], edges)
    slots = list(dict.fromkeys(slot for places in grid for slot in places))
    return Table(region.box, borders, len(rows), sum(row.is_header for row in rows), slots)


def _without_empty_columns(region: Region, borders: list[float]) -> list[float]:
    """Double rules and padding leave slivers in which nothing starts. An empty column of some width stays."""
    chunks = [chunk for line in region.lines for chunk in line]
    used, size = {chunk.first_column for chunk in chunks if chunk.end_column - chunk.first_column == 1}, chunks[0].size
    edges = [region.box[0], *borders, region.box[2]]
    kept = [k for k, (left, right) in enumerate(pairwise(edges)) if k in used or right - left > 2 * size]
    if len(kept) in (0, len(edges) - 1):
        return borders
    for chunk in chunks:
        first = min(bisect(kept, chunk.first_column - 1), len(kept) - 1)
        chunk.first_column, chunk.end_column = first, max(bisect(kept, chunk.end_column - 1), first + 1)
    return [edges[k] for k in kept[1:]]


def _slots(number: int, row: Row, columns: int) -> list[Slot]:
    places = [Slot(number, number + 1, column, column + 1, []) for column in range(columns)]
    grid = {number: places}
    for line in row.lines:
        for chunk in line:
            for column in range(chunk.first_column + 1, chunk.end_column):
                _unite(grid, places[chunk.first_column], places[column])
            places[chunk.first_column].chunks.append(chunk)
    return places


def _unite(grid: Grid | dict[int, list[Slot]], kept: Slot, other: Slot) -> None:
    """For two cells that together are a rectangle."""
    if kept is other:
        return
    kept.row, kept.end_row = min(kept.row, other.row), max(kept.end_row, other.end_row)
    kept.column, kept.end_column = min(kept.column, other.column), max(kept.end_column, other.end_column)
    kept.chunks = sorted(kept.chunks + other.chunks, key=lambda chunk: (round(chunk.base / 3), chunk.left))
    for row in range(other.row, other.end_row):
        grid[row][other.column : other.end_column] = [kept] * (other.end_column - other.column)


def _span_across(grid: Grid, number: int, row: Row, borders: list[float], verticals: list[Rule]) -> None:
    """Where a rule between two columns is broken off, and they do not both have text."""
    y = row.lines[0][0].base - 0.3 * row.lines[0][0].size
    places = grid[number]
    for k, border in enumerate(borders):
        own = [(top, bottom) for x, top, bottom in verticals if abs(x - border) < 5]
        a, b = places[k], places[k + 1]
        if own and not any(top < y < bottom for top, bottom in own) and not (a.chunks and b.chunks):
            _unite(grid, a, b)


def _span_headers(grid: Grid, number: int, rules_below: list[Rule], edges: list[float]) -> None:
    """A header over other headers spans what its short rule underlines, or else what it is centred on."""
    places = grid[number]
    for slot in dict.fromkeys(places):
        if not slot.chunks or not slot.column:
            continue
        middle = (min(chunk.left for chunk in slot.chunks) + max(chunk.right for chunk in slot.chunks)) / 2
        first, end = slot.column, slot.end_column
        while first > 1 and not places[first - 1].chunks:
            first -= 1
        while end < len(places) and not places[end].chunks:
            end += 1
        below = grid[number + 1]
        spans = [
            (a, b)
            for a in range(first, slot.column + 1)
            for b in range(slot.end_column, end + 1)
            if all(s.chunks for s in below[a:b])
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
            and sum(bool(other.chunks) and rule[0] < other.chunks[0].left < rule[1] for other in dict.fromkeys(places))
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
        for column in range(*best) if best else ():
            _unite(grid, slot, places[column])


def _span_down(grid: Grid, number: int, row: Row, edges: list[float]) -> None:
    """Where no rule parts a cell from the one above it, which has the same columns."""
    for slot in dict.fromkeys(grid[number]):
        above, middle = grid[number - 1][slot.column], (edges[slot.column] + edges[slot.end_column]) / 2
        if (above.column, above.end_column) != (slot.column, slot.end_column):
            continue
        if any(left < middle < right for _, left, right in row.rules):
            continue
        if not (above.chunks and slot.chunks and above.chunks[-1].is_number and slot.chunks[0].is_number):
            _unite(grid, above, slot)
