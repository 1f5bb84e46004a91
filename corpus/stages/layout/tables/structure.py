"""Turns an area of a page into tables with rows, columns and cells."""

from itertools import groupby

import numpy as np

from corpus.model.document import Place
from corpus.stages.layout.bidi import clean_line
from corpus.stages.layout.candidate import BlockCandidate, CellCandidate
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.tables.area import TableArea
from corpus.stages.layout.tables.cells import DetectedTable, build_table
from corpus.stages.layout.tables.chunks import Chunk, group_into_lines, phrases_to_chunks
from corpus.stages.layout.tables.text import build_region
from corpus.stages.layout.tables.turned import add_turned_text

MIN_ONE_COLUMN_ROWS = 4  # A grid of one column is a table only if it has this many ruled rows.


def build_tables(layout: PageLayout, area: TableArea) -> list[BlockCandidate]:
    """Return the tables in an area, from top to bottom. Each lists the phrases that it uses in `phrases`.

    A table may leave out phrases of the area, and it may add turned text that has the role BODY. No role is changed.
    """
    indices = np.sort(area.phrases[layout.phrases["rotation"][area.phrases] == layout.rotation])
    if not (lines := group_into_lines(phrases_to_chunks(layout, indices))):
        return []
    region = build_region(layout, lines, area.left, area.right, area.is_grid)
    if not (table := build_table(region)):
        return []
    if table.columns == 1 and not (area.is_grid and MIN_ONE_COLUMN_ROWS <= table.rows < len(region.horizontals)):
        return []
    add_turned_text(table, layout)
    candidate = _table_to_candidate(table, layout)
    candidate.phrases = sorted(
        {*region.phrase_indices, *(chunk.phrase for cell in table.cells for chunk in cell.chunks)}
    )
    candidate.size = lines[0][0].size
    return [candidate]


def _chunk_place(layout: PageLayout, chunk: Chunk) -> Place:
    return layout.to_displayed_place(chunk.left, chunk.top, chunk.right, chunk.bottom)


def _table_to_candidate(table: DetectedTable, layout: PageLayout) -> BlockCandidate:
    edges, cell_candidates = [table.box[0], *table.borders, table.box[2]], []
    for _, group in groupby(table.cells, key=lambda cell: cell.row):
        cells = list(group)
        _, top, _, bottom = table.box
        if chunk := next((cell.chunks[0] for cell in cells if cell.chunks), None):
            top, bottom = chunk.top, chunk.bottom
        for cell in cells:
            lines = [clean_line(chunk.text) for chunk in cell.chunks] or [""]
            places = [_chunk_place(layout, chunk) for chunk in cell.chunks] or [
                layout.to_displayed_place(edges[cell.column], top, edges[cell.end_column], bottom)
            ]
            spans = cell.end_row - cell.row, cell.end_column - cell.column
            cell_candidates.append(
                CellCandidate(cell.row, cell.column, *spans, cell.row < table.header_rows, lines, places)
            )
    return BlockCandidate(
        "table",
        [""],
        [layout.to_displayed_place(*table.box)],
        *table.box,
        rotation=layout.rotation,
        cells=cell_candidates,
        borders=table.borders,
    )
