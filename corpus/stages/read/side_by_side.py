"""Separates the tables that stand side by side on a sheet."""

import numpy as np
import pyarrow.compute as pc

from corpus.model.cells import CellColumns
from corpus.util.arrays import Integers, Mask, to_mask

MAX_COMPARED_CELLS = 50  # This many cells of a neighbouring row are enough to tell whether it is a header.
MAX_SAMPLED_CELLS = 2000  # This many cells of a table are enough to tell what its columns hold.
MAX_SIDE_BY_SIDE = 50  # tables; it bounds the time for a sheet with thousands of empty columns
MIN_WIDE_GAP = 2  # empty rows or columns; a single one often only adds space inside a table
_FIGURE_END = r"[0-9%)\-–€£$¥]$"
_WORD_OR_YEAR = r"^\pL|(?:19|20)..$"


def split_side_by_side(cells: CellColumns) -> list[CellColumns]:
    """An empty column separates two tables if the cells to its right have a header and stand on their own."""
    size = cells.width + 1
    changes = np.bincount(cells.column, minlength=size) - np.bincount(cells.column + cells.column_span, minlength=size)
    used_columns = changes.cumsum().nonzero()[0]
    gaps = np.diff(used_columns) - 1
    parts = []
    for index in gaps.nonzero()[0][:MAX_SIDE_BY_SIDE]:
        is_right = cells.column >= used_columns[index + 1]
        left, right = (~is_right).nonzero()[0], is_right.nonzero()[0]
        has_two_columns = len(left) and len(right) and cells.column[left].min() < used_columns[index]
        if has_two_columns and _are_separate(cells, left, right, gaps[index] >= MIN_WIDE_GAP):
            parts.append(cells.select(left))
            cells = cells.select(right)
    return [*parts, cells]


def _are_separate(cells: CellColumns, left: Integers, right: Integers, is_gap_wide: bool) -> bool:
    left_header, right_header = _find_first_full_row(cells, left), _find_first_full_row(cells, right)
    if not len(left_header) or not len(right_header) or not _is_header(cells, right_header):
        return False
    top = cells.row[right_header[0]]
    beside = left[cells.row[left] == top][:MAX_COMPARED_CELLS]
    if top > cells.row[left_header[0]] and not (len(beside) and _is_header(cells, beside)):
        return True
    left_body, right_body = (side[cells.row[side] > top][:MAX_SAMPLED_CELLS] for side in (left, right))
    if not len(left_body) or not len(right_body):
        return False
    # The columns after a spacer rely on the row labels to their left. A table of its own has its own labels or rows.
    first_column = right_body[cells.column[right_body] == cells.column[right_body].min()]
    has_labels = to_mask(pc.match_substring_regex(cells.text.take(first_column), r"\pL\pL")).mean() > 0.5
    has_own_rows = cells.row[right[-1]] > cells.row[left[-1]]
    both_have_figures = all(are_figures(cells.select(body)).any() for body in (left_body, right_body))
    repeats_header = cells.text[int(right_header[0])] == cells.text[int(left_header[0])]
    if has_labels:
        return bool(is_gap_wide or has_own_rows or both_have_figures or repeats_header)
    has_corner = cells.column[left_header[0]] == cells.column[left].min()
    return bool(has_corner and is_gap_wide and has_own_rows)


def _find_first_full_row(cells: CellColumns, side: Integers) -> Integers:
    """Return the first row with several cells. A row above it is a title."""
    side = side[:MAX_SAMPLED_CELLS]
    rows = cells.row[side]
    return side[np.isin(rows, rows[1:][rows[1:] == rows[:-1]][:1])][:MAX_COMPARED_CELLS]


def _is_header(cells: CellColumns, row: Integers) -> bool:
    """Return whether the cells of a row have words, years or dates in the columns where data rows have numbers."""
    return not are_figures(cells.select(row[1:])).any()


def are_figures(cells: CellColumns) -> Mask:
    """Return which cells look like numbers, and not like words, years or dates."""
    texts = pc.coalesce(cells.get("value"), cells.text)
    is_other = to_mask(pc.match_substring_regex(texts, _WORD_OR_YEAR)) | to_mask(pc.equal(cells.get("kind"), "date"))
    return to_mask(pc.match_substring_regex(texts, _FIGURE_END)) & ~is_other
