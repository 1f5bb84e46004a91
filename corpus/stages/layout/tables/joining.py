"""Joins the parts of a table that continues on the next page."""

import numpy as np

from corpus.stages.layout.candidate import BlockCandidate, TableCells

BORDER_TOLERANCE = 0.06  # share of the table's width


def continues_table(first: BlockCandidate, second: BlockCandidate) -> bool:
    """Return whether `second` is on the next page, and has the same header, or the same columns and no header."""
    assert first.cells and second.cells
    if second.page != first.places[-1][0] + 1 or len(first.borders) != len(second.borders):
        return False
    header = _header_lines(second.cells)
    if header and header == _header_lines(first.cells):
        return True
    # In a table of words, the first row is always assumed to be a header. Only above numbers is it known to be one.
    if header and second.cells.is_numeric:
        return False
    shifts = (abs(a - first.left - b + second.left) for a, b in zip(first.borders, second.borders, strict=True))
    width_change = abs(first.right - first.left - second.right + second.left)  # One column has no borders.
    return max(shifts, default=width_change) < BORDER_TOLERANCE * (first.right - first.left)


def _header_lines(cells: TableCells) -> list[str]:
    return cells.lines[: cells.records["line_count"][cells.records["is_header"]].sum()]


def append_rows(first: BlockCandidate, second: BlockCandidate) -> None:
    """Append the rows of `second` to `first`. A repeated header is dropped; any other header becomes data."""
    cells, more = first.cells, second.cells
    assert cells and more
    header = _header_lines(more)
    skipped = len(header) if header == _header_lines(cells) else 0
    records = more.records[~more.records["is_header"]] if skipped else more.records.copy()
    offset = cells.records["end_row"].max() - records["row"].min()
    records["row"] += offset
    records["end_row"] += offset
    records["is_header"] = False
    cells.records = np.concatenate([cells.records, records])
    cells.boxes = np.concatenate([cells.boxes, more.boxes[skipped:]])
    cells.lines += more.lines[skipped:]
    cells.pages += more.pages[skipped:]
    first.places += second.places
