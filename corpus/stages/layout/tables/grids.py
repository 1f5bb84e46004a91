"""Finds the text that stands in the grids of rules on a page."""

from bisect import bisect
from collections.abc import Iterator, Sequence

import numpy as np

from corpus.stages.layout.drawing import TOUCH_TOLERANCE
from corpus.stages.layout.keywords import CAPTION, SOURCE_NOTE
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.tables.area import Bounds, TableArea
from corpus.stages.layout.tables.chunks import ChunkLine, find_lines_in

MAX_HEADER_DISTANCE = 25.0  # points above a grid
Grid = Sequence[float]  # a row of `PageDrawing.grids`


def find_grid_areas(layout: PageLayout, grids: Sequence[Grid] | None = None) -> Iterator[TableArea]:
    """Yield the area of each of these grids, the smallest first. The default is all grids that have column dividers.

    An area holds only the phrases that have the role BODY at the moment when it is yielded.
    """
    if grids is None:
        grids = [grid for grid in layout.drawing.grids.tolist() if has_column_dividers(layout, grid)]
    for left, top, right, bottom, _ in sorted(grids, key=lambda grid: (grid[2] - grid[0]) * (grid[3] - grid[1])):
        lines = _drop_captions(find_lines_in(layout, (left, top, right, bottom)), layout, (left, right))
        if len(lines) >= 2:
            lines = _find_header_above(layout, (left, top, right, bottom)) + lines
            yield TableArea(np.array([chunk.phrase for line in lines for chunk in line]), left, right, is_grid=True)


def has_column_dividers(layout: PageLayout, grid: Grid) -> bool:
    """Return whether rules or shading divide a grid into columns. If not, it may be only the stripes of a table."""
    left, top, right, bottom, dividers = grid
    return bool(dividers) or any(
        min(end, bottom) - max(start, top) > 0.7 * (bottom - top)
        for x, start, end in layout.verticals
        if left + 2 * TOUCH_TOLERANCE < x < right - 2 * TOUCH_TOLERANCE
    )


def _find_header_above(layout: PageLayout, box: Bounds) -> list[ChunkLine]:
    """Return the line just above a grid, if it has one short text over each column, or over each but the first."""
    left, top, right, bottom = box
    borders = sorted(
        {
            round(x)
            for x, start, end in layout.verticals
            if left + TOUCH_TOLERANCE < x < right - TOUCH_TOLERANCE and start < bottom and top < end
        }
    )
    if len(borders) < 2:
        return []
    above = find_lines_in(layout, (left, top - MAX_HEADER_DISTANCE, right, top))[-1:]
    columns = [bisect(borders, x) for line in above for chunk in line for x in (chunk.left, chunk.right)]
    one_per_column = [column for column in range(len(borders) + 1) for _ in range(2)]
    return above if columns in (one_per_column, one_per_column[2:]) else []


def _drop_captions(lines: list[ChunkLine], layout: PageLayout, sides: tuple[float, float]) -> list[ChunkLine]:
    """Drop the caption and the notes, which a frame often includes as rows that no vertical rule divides."""

    def is_undivided(line: ChunkLine) -> bool:
        return not any(
            sides[0] + 2 * TOUCH_TOLERANCE < x < sides[1] - 2 * TOUCH_TOLERANCE and top < line[0].baseline - 2 < bottom
            for x, top, bottom in layout.verticals
        )

    if lines and CAPTION.match(lines[0][0].text):
        while lines and is_undivided(lines[0]) and (len(lines[0]) == 1 or CAPTION.match(lines[0][0].text)):
            lines = lines[1:]
    end = len(lines)
    while end and is_undivided(lines[end - 1]):
        end -= 1
    return next((lines[:k] for k in range(end, len(lines)) if SOURCE_NOTE.match(lines[k][0].text)), lines)
