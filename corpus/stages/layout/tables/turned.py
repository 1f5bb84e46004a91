"""Puts text that is turned by a quarter, such as the header of a narrow column, into the cell that it stands in."""

from bisect import bisect
from dataclasses import replace

import numpy as np

from corpus.model.glyphs import OBLIQUE
from corpus.stages.layout.letters import ASCENT, DESCENT, to_upright
from corpus.stages.layout.lines import BODY
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.tables.cells import DetectedTable, GridCell
from corpus.stages.layout.tables.chunks import Chunk, find_lines_in, phrases_to_chunks

MAX_HEADER_GAP = 2.0  # em from a turned header down to the table


def add_turned_text(table: DetectedTable, layout: PageLayout) -> None:
    rotations = layout.phrases["rotation"]
    is_turned = (rotations % 2 != layout.rotation % 2) & (rotations != OBLIQUE) & (layout.roles == BODY)
    if not is_turned.any():
        return
    left, top, right, bottom = table.box
    chunks = [_turn(chunk, layout) for chunk in phrases_to_chunks(layout, np.flatnonzero(is_turned))]
    chunks = [
        chunk
        for chunk in chunks
        if left < (chunk.left + chunk.right) / 2 < right and top - MAX_HEADER_GAP * chunk.size < chunk.bottom < bottom
    ]
    baselines: dict[int, float] = {}
    for cell in table.cells:
        if cell.chunks and cell.end_row == cell.row + 1:
            baselines.setdefault(cell.row, cell.chunks[0].baseline)
    upright_cells = {cell for cell in table.cells if cell.chunks}
    placed: list[tuple[GridCell, Chunk]] = []
    header = [GridCell(0, 1, column, column + 1, []) for column in range(table.columns)]
    for chunk in chunks:
        column = bisect(table.borders, (chunk.left + chunk.right) / 2)
        rows = [row for row, baseline in baselines.items() if chunk.top < baseline < chunk.bottom + chunk.size]
        free = (
            cell
            for cell in table.cells
            if cell not in upright_cells and cell.column <= column < cell.end_column
            if any(cell.row <= row < cell.end_row for row in rows)
        )
        if target := next(free, header[column] if chunk.bottom < top + 0.5 * chunk.size else None):
            placed.append((target, chunk))
    header_top = min([top, *(chunk.top for _, chunk in placed)])
    for line in find_lines_in(layout, (left, header_top, right, top)):  # Upright headers may stand beside turned ones.
        placed += [(header[bisect(table.borders, (chunk.left + chunk.right) / 2)], chunk) for chunk in line]
    for cell, chunk in placed:
        cell.chunks.append(chunk)
    if any(cell.chunks for cell in header):
        for cell in table.cells:
            cell.row, cell.end_row = cell.row + 1, cell.end_row + 1
        table.cells, table.rows, table.header_rows = header + table.cells, table.rows + 1, table.header_rows + 1
    table.box = left, header_top, right, bottom


def _turn(chunk: Chunk, layout: PageLayout) -> Chunk:
    """Return a turned chunk with its box in the coordinates of the table."""
    rotation = int(layout.phrases["rotation"][chunk.phrase])
    size = (layout.height, layout.width) if rotation & 1 else (layout.width, layout.height)
    corners = (chunk.left, chunk.baseline - ASCENT * chunk.size), (chunk.right, chunk.baseline + DESCENT * chunk.size)
    xs, ys = zip(*(to_upright(x, y, (layout.rotation - rotation) % 4, *size) for x, y in corners), strict=True)
    return replace(
        chunk, left=min(xs), right=max(xs), baseline=max(ys) - DESCENT * chunk.size, height=max(ys) - min(ys)
    )
