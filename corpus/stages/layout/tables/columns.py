"""Finds the columns of a region, from its vertical rules and from the horizontal extents that its text covers."""

import math
from bisect import bisect
from dataclasses import dataclass, field
from itertools import pairwise, starmap

import numpy as np

from corpus.stages.layout.drawing import TOUCH_TOLERANCE
from corpus.stages.layout.tables.chunks import Chunk, ChunkLine, merge_chunks, split_at_borders
from corpus.stages.layout.tables.text import TableRegion

MIN_CELL_GAP = 0.4  # em; words in two columns that are closer than this may be one cell that spans both


@dataclass(slots=True)
class _TextExtent:
    """A horizontal range that text covers, with the indices of the lines that have text in it."""

    left: float
    right: float
    lines: set[int] = field(default_factory=set)


def find_borders(region: TableRegion) -> list[float]:
    """Return the x positions between the columns.

    This also sets the columns of each chunk in the region, and splits the chunks that hold two cells.
    """
    rule_positions = _drop_near_duplicates([x for x, _, _ in region.verticals])
    extents = _find_extents(region.lines, rule_positions)
    borders = list(rule_positions)
    for a, b in pairwise(extents):
        if bisect(rule_positions, a.right - 2) == bisect(rule_positions, b.left + 2) and _is_border(a, b, region):
            borders.append((a.right + b.left) / 2)
    borders.sort()
    text_edges = _find_text_edges(extents, borders)
    region.lines = [_assign_columns(line, borders, text_edges, region) for line in region.lines]
    return borders


def _drop_near_duplicates(positions: list[float]) -> list[float]:
    """Drop each of the sorted positions that is very close to the one before it."""
    return [x for k, x in enumerate(positions) if not k or x - positions[k - 1] > TOUCH_TOLERANCE + 1]


def _find_extents(lines: list[ChunkLine], rule_positions: list[float]) -> list[_TextExtent]:
    """Return the extents of the text, from left to right.

    The lines with the most chunks are taken first and define the columns. A chunk that overlaps two extents is a
    spanning cell, and changes neither.
    """
    extents: list[_TextExtent] = []
    spanning: list[Chunk] = []
    for line_index in sorted(range(len(lines)), key=lambda line_index: (-len(lines[line_index]), -line_index)):
        for chunk in lines[line_index]:
            left, right = chunk.left, chunk.right
            if rule_positions and bisect(rule_positions, left + 2) != bisect(rule_positions, right - 2):
                continue
            overlapping = [extent for extent in extents if extent.left < right and left < extent.right]
            if len(overlapping) == 1:
                (match,) = overlapping
                match.left, match.right = min(match.left, left), max(match.right, right)
                match.lines.add(line_index)
            elif not overlapping:
                extents.append(_TextExtent(left, right, {line_index}))
            else:
                spanning.append(chunk)
    extents.sort(key=lambda extent: extent.left)
    return _merge_extents(extents, spanning, rule_positions)


def _merge_extents(extents: list[_TextExtent], spanning: list[Chunk], rule_positions: list[float]) -> list[_TextExtent]:
    """Merge neighbouring extents that are one column.

    Two extents that never share a line are one column with two alignments. Two that only loose justification separates
    are one column too.
    """
    lefts, rights = np.array([chunk.left for chunk in spanning]), np.array([chunk.right for chunk in spanning])

    def gap(a: _TextExtent, b: _TextExtent) -> float:
        """Return the distance between two extents, or infinity if they must stay separate."""
        crossing = np.count_nonzero((lefts < a.right) & (rights > b.left)) if spanning else 0
        is_one_column = bisect(rule_positions, a.right - 2) == bisect(rule_positions, b.left + 2) and _are_one_column(
            a, b, int(crossing)
        )
        return b.left - a.right if is_one_column else math.inf

    gaps = list(starmap(gap, pairwise(extents)))
    while (smallest := min(gaps, default=math.inf)) < math.inf:
        k = gaps.index(smallest)
        a, b = extents[k : k + 2]
        extents[k : k + 2] = [_TextExtent(a.left, b.right, a.lines | b.lines)]
        gaps[max(k - 1, 0) : k + 2] = starmap(gap, pairwise(extents[max(k - 1, 0) : k + 2]))
    return extents


def _are_one_column(a: _TextExtent, b: _TextExtent, crossing: int) -> bool:
    shared = len(a.lines & b.lines)
    if not shared:
        return crossing > 0 or min(len(a.lines), len(b.lines)) <= 2
    return crossing > 1.5 * shared + 1


def _is_border(a: _TextExtent, b: _TextExtent, region: TableRegion) -> bool:
    """Return whether the gap between two extents separates columns. In a grid, it must run through most of the text."""
    if not region.is_grid:
        return True
    shared = a.lines & b.lines
    numeric_cells = sum(
        chunk.is_number for line_index in shared for chunk in region.lines[line_index] if b.left <= chunk.left < b.right
    )
    return (
        len(shared) >= 2
        and len(shared) >= 0.5 * max(len(a.lines), len(b.lines))
        and (2 * numeric_cells >= len(shared) or len(shared) >= 0.6 * len(region.lines))
    )


def _find_text_edges(extents: list[_TextExtent], borders: list[float]) -> list[tuple[float, float]]:
    """Return the left and right edge of the text in each column."""
    edges = [-1e9, *borders, 1e9]
    text_edges = []
    for left, right in pairwise(edges):
        inside = [extent for extent in extents if left < (extent.left + extent.right) / 2 <= right]
        text_edges.append((inside[0].left, inside[-1].right) if inside else (left + 1, right - 1))
    return text_edges


def _assign_columns(
    line: ChunkLine, borders: list[float], text_edges: list[tuple[float, float]], region: TableRegion
) -> ChunkLine:
    """Set the columns of each chunk in a line, splitting and merging chunks so that each cell has one."""
    placed: ChunkLine = []
    for original in line:
        first, last = bisect(borders, original.left + 1), bisect(borders, original.right - 1)
        chunks = _split_into_cells(original, borders, text_edges, region) if first < last else (original,)
        for chunk in chunks:
            if first < last:
                covered = [k for k, (left, right) in enumerate(text_edges) if left < chunk.right and chunk.left < right]
                covered = covered or [bisect(borders, (chunk.left + chunk.right) / 2)]
                chunk.first_column, chunk.end_column = covered[0], covered[-1] + 1
            else:
                chunk.first_column, chunk.end_column = first, first + 1
            if placed and placed[-1].end_column > chunk.first_column:
                columns = placed[-1].first_column, max(placed[-1].end_column, chunk.end_column)
                placed[-1] = merge_chunks(placed[-1], chunk)
                placed[-1].first_column, placed[-1].end_column = columns
            else:
                placed.append(chunk)
    return placed


def _split_into_cells(
    chunk: Chunk, borders: list[float], text_edges: list[tuple[float, float]], region: TableRegion
) -> list[Chunk]:
    """Split a chunk that covers several columns, where its words fit those columns: as numbers, or as aligned text."""
    split_points = sorted({*borders, *(edge for left, right in text_edges for edge in (left - 0.5, right + 0.5))})
    pieces = split_at_borders(chunk, split_points, region.layout)
    cells = pieces[:1]
    for piece in pieces[1:]:
        before, column = cells[-1], bisect(borders, (piece.left + piece.right) / 2)
        starts_column = column > bisect(borders, before.right - 1) or column > bisect(
            borders, (before.left + before.right) / 2
        )
        aligned = abs(piece.left - text_edges[column][0]) < 0.7 and before.right <= text_edges[column - 1][1] + 0.7
        if starts_column and (
            piece.left - before.right > MIN_CELL_GAP * chunk.size or aligned or (piece.is_number and before.is_number)
        ):
            cells.append(piece)
        else:
            cells[-1] = merge_chunks(before, piece)
    return cells
