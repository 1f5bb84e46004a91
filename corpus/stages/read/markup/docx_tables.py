"""Gives the cells of a Word table their spans."""

from corpus.stages.read.markup.docx_styles import find_value
from corpus.stages.read.markup.roles import SKIP, ElementRole, parse_int
from corpus.stages.read.xml import Element


def get_cell_role(element: Element) -> ElementRole:
    """Return a cell's role. Word repeats a vertically merged cell in each of its rows, and the repeats are skipped."""
    merge = find_value(element, "{*}tcPr/{*}vMerge")
    if merge in ("", "continue") and _find_merged_neighbour(element, -1) is not None:
        return SKIP
    row_span, below = 1, element
    while (
        merge == "restart"
        and (next_cell := _find_merged_neighbour(below, 1)) is not None
        and find_value(next_cell, "{*}tcPr/{*}vMerge") != "restart"
    ):
        row_span, below = row_span + 1, next_cell
    return ElementRole("cell", spans=(row_span, _get_column_span(element)))


def _find_merged_neighbour(cell: Element, step: int) -> Element | None:
    """Return the cell above (`step` is -1) or below (`step` is 1) if it is part of a merged cell."""
    row = cell.getparent()
    other_row = None if row is None else next(row.itersiblings("{*}tr", preceding=step < 0), None)
    if row is None or other_row is None:
        return None
    start = (
        _count_skipped_columns(row)
        + sum(map(_get_column_span, cell.itersiblings("{*}tc", preceding=True)))
        - _count_skipped_columns(other_row)
    )
    for candidate in other_row.iterchildren("{*}tc"):
        if start == 0:
            return candidate if find_value(candidate, "{*}tcPr/{*}vMerge") is not None else None
        start -= _get_column_span(candidate)
    return None


def _count_skipped_columns(row: Element) -> int:
    return parse_int(find_value(row, "{*}trPr/{*}gridBefore"), 0, minimum=0)


def _get_column_span(cell: Element) -> int:
    return parse_int(find_value(cell, "{*}tcPr/{*}gridSpan"))
