"""Every place of a table belongs to exactly one cell."""

from collections.abc import Iterator

from corpus.model.document import Block, Cell, Problem


def check_grid(number: int, block: Block) -> Iterator[Problem]:
    """A hole becomes an empty cell. Cells that overlap stay as they are, with a warning."""
    cells = block.cells
    width = max([cell.column + cell.column_span for cell in cells])
    taken = [0] * max([cell.row + cell.row_span for cell in cells])  # for each row, a bit a column
    overlap = None
    for cell in cells:
        columns = ((1 << cell.column_span) - 1) << cell.column
        for row in range(cell.row, cell.row + cell.row_span):
            overlap = cell if taken[row] & columns else overlap
            taken[row] |= columns
    if overlap:
        message = f"Cells of block {number} overlap at row {overlap.row}, column {overlap.column}."
        yield Problem("bad_grid", message, overlap.page)
    full = (1 << width) - 1
    holes = [(row, k) for row, bits in enumerate(taken) if bits != full for k in range(width) if not bits >> k & 1]
    if holes:
        cells += [Cell(row, column, 1, 1, "", block.page) for row, column in holes]
        cells.sort(key=lambda cell: (cell.row, cell.column))
