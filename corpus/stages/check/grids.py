"""Checks that every position in a table belongs to exactly one cell."""

from collections.abc import Iterator

from corpus.model.cells import cell_columns
from corpus.model.document import Block, Problem


def check_grid(block_index: int, block: Block) -> Iterator[Problem]:
    """Fill each hole with an empty cell. Report cells that overlap, but leave them unchanged."""
    cells = cell_columns(block)
    owners, overlaps = cells.map_grid()
    if overlaps.any():
        overlap = cells[int(overlaps.nonzero()[0][-1])]
        message = f"Cells of block {block_index} overlap at row {overlap.row}, column {overlap.column}."
        yield Problem("bad_grid", message, overlap.page)
    block.cells = cells.with_holes_filled(owners, block.page)
