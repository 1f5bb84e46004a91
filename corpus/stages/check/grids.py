"""Checks that every position in a table belongs to exactly one cell."""

from collections.abc import Iterator

from corpus.model.document import Block, Cell, Problem


def check_grid(block_index: int, block: Block) -> Iterator[Problem]:
    """Fill each hole with an empty cell. Report cells that overlap, but leave them unchanged."""
    cells = block.cells
    width = max([cell.column + cell.column_span for cell in cells])
    occupied = [0] * max([cell.row + cell.row_span for cell in cells])  # Each row has a mask with one bit per column.
    overlap = None
    for cell in cells:
        cell_mask = ((1 << cell.column_span) - 1) << cell.column
        for row in range(cell.row, cell.row + cell.row_span):
            if occupied[row] & cell_mask:
                overlap = cell
            occupied[row] |= cell_mask
    if overlap:
        message = f"Cells of block {block_index} overlap at row {overlap.row}, column {overlap.column}."
        yield Problem("bad_grid", message, overlap.page)
    full_mask = (1 << width) - 1
    holes = [
        (row, k) for row, bits in enumerate(occupied) if bits != full_mask for k in range(width) if not bits >> k & 1
    ]
    if holes:
        cells += [Cell(row, column, 1, 1, "", block.page) for row, column in holes]
        cells.sort(key=lambda cell: (cell.row, cell.column))
