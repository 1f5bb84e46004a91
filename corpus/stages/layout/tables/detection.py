"""Finds the tables of a page: in grids of rules, and where the model labels rows of phrases as a table's."""

from collections.abc import Iterator

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.layout.candidate import BlockCandidate
from corpus.stages.layout.lines import BODY, FLOAT
from corpus.stages.layout.model.labels import Label
from corpus.stages.layout.model.prediction import Prediction
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.tables.area import TableArea
from corpus.stages.layout.tables.chunks import mask_inside
from corpus.stages.layout.tables.grids import Grid, find_grid_areas, has_column_dividers
from corpus.stages.layout.tables.structure import build_tables
from corpus.util.jit import inline, kernel

MIN_CELL_SCORE = 0.45  # A score is the probability that a phrase is in a table.
MAX_BARRIER_SCORE = 0.12  # A phrase with a lower score separates the tables above and below it.
MAX_SUBHEADING_LENGTH = 40  # characters; a shorter phrase may be a subheading inside a table, so it is no barrier
MIN_GRID_SCORE = 0.15  # the mean over a grid's phrases; rules are strong evidence, so a low score is enough
MIN_ROW_LOGIT = -1.5  # of JOINS_RIGHT; below this, two phrases belong to tables that stand side by side
MAX_ROW_GAP = 4.5  # em between the baselines of neighbouring lines of a table
MAX_HEADER_GAP = 8.0  # em from the last line of a header down to the body
MAX_HEADER_PITCH = 1.7  # em between the baselines of the lines of a wrapped header
MIN_LABEL_SHARE = 0.25  # of a table's width; the row labels take at least this much
MIN_FULL_ROWS = 2  # A table has at least this many lines with several cells.
_GROUP = np.dtype(
    [("left", "f8"), ("top", "f8"), ("right", "f8"), ("bottom", "f8"), ("full_rows", "i8"), ("has_body", "?")],
    align=True,
)


def extract_tables(layout: PageLayout, prediction: Prediction) -> Iterator[BlockCandidate]:
    """Yield the tables of a page, and change the role of their phrases from BODY to FLOAT."""
    headers = prediction.labels[:, Label.TABLE_HEADER]
    scores = prediction.labels[:, Label.TABLE_BODY] + headers
    if scores.max(initial=0) < MIN_GRID_SCORE:
        return
    for area in _find_areas(layout, scores, headers, prediction.joins_right):
        area.header_scores = headers[area.phrases]
        for table in build_tables(layout, area):
            layout.roles[table.phrases] = FLOAT
            yield table


def _find_areas(
    layout: PageLayout, scores: StructArray, headers: StructArray, joins_right: StructArray
) -> Iterator[TableArea]:
    """Yield the areas of tables, the most certain first. Each holds only text that no earlier table took."""

    def find_rows() -> StructArray:
        return _find_rows(layout.phrases, layout.roles, scores, headers, joins_right, layout.rotation)

    def find_in_grids(grids: list[Grid]) -> Iterator[TableArea]:
        return (area for area in find_grid_areas(layout, grids) if scores[area.phrases].mean() > MIN_GRID_SCORE)

    grids: list[Grid] = layout.drawing.grids.tolist()
    partial_grids = _find_partial_grids(layout, grids, find_rows()) if grids else []
    yield from find_in_grids([grid for grid in grids if grid not in partial_grids])
    groups = _group_rows(find_rows(), layout.phrases, layout.roles, scores)
    for left, top, right, bottom, full_rows, _ in groups.tolist():
        if full_rows >= MIN_FULL_ROWS:
            top = _find_header_top(layout.phrases, layout.roles, layout.rotation, left, top, right)
            yield TableArea(np.flatnonzero(mask_inside(layout, (left, top, right, bottom))), left - 1, right + 1)
    yield from find_in_grids(partial_grids)


def _find_partial_grids(layout: PageLayout, grids: list[Grid], rows: StructArray) -> list[Grid]:
    """Return the grids that may be only the striped or boxed part of a table.

    Such a grid has no column dividers, or rows with more cells continue outside it.
    """
    lefts, rights, baselines, sizes, cells, _ = rows.T
    is_loose = np.ones(len(rows), np.bool_)
    for left, top, right, bottom, dividers in grids:
        if dividers:
            is_loose &= ~((top < baselines) & (baselines < bottom) & (left < rights) & (lefts < right))

    def continues_outside(grid: Grid) -> bool:
        left, top, right, bottom, dividers = grid
        distances = np.maximum(top - baselines, baselines - bottom)
        is_beside = is_loose & (lefts < right) & (left < rights) & (distances > 0) & (distances < MAX_ROW_GAP * sizes)
        return bool((is_beside & (cells > dividers + 1)).any())

    return [grid for grid in grids if not has_column_dividers(layout, grid) or continues_outside(grid)]


@kernel
def _find_rows(
    phrases: StructArray, roles: StructArray, scores: StructArray, headers: StructArray, joins_right: StructArray,
    rotation: int,
) -> StructArray:  # fmt: skip
    """Return the lines of table phrases in order: left, right, baseline, size, number of cells, and 1 for a header."""
    rows, count, row_of = np.empty((len(phrases), 6)), 0, np.full(len(phrases), -1)
    is_cell, continues = np.zeros(len(phrases), np.bool_), np.zeros(len(phrases), np.bool_)
    for i, phrase in enumerate(phrases):
        is_cell[i] = roles[i] == BODY and scores[i] > MIN_CELL_SCORE and phrase.rotation == rotation
    for i, phrase in enumerate(phrases):
        if is_cell[i] and phrase.next >= 0 and is_cell[phrase.next] and joins_right[i] > MIN_ROW_LOGIT:
            row_of[i], continues[phrase.next] = phrase.next, True
    for first, phrase in enumerate(phrases):
        if is_cell[first] and not continues[first]:
            last, cells = first, 1.0
            while row_of[last] >= 0:
                last, cells = row_of[last], cells + 1
            is_header = 1.0 if headers[last] > scores[last] / 2 else 0.0
            rows[count, :4] = phrase.left, phrases[last].right, phrase.baseline, phrase.size
            rows[count, 4:] = cells, is_header
            count += 1
    return rows[:count]


@kernel
def _group_rows(rows: StructArray, phrases: StructArray, roles: StructArray, scores: StructArray) -> StructArray:
    """Return a _GROUP for each run of rows below each other."""
    groups, count = np.empty(len(rows) + 1, _GROUP), 0
    is_text = (roles == BODY) & (scores < MAX_BARRIER_SCORE) & (phrases.end - phrases.start > MAX_SUBHEADING_LENGTH)
    barriers = phrases[is_text | (roles == FLOAT)]
    for left, right, baseline, size, cells, is_header in rows:
        top, full_rows, has_body, k = baseline - size, int(cells > 1), not is_header, count - 1
        while k >= 0:
            old = groups[k]
            max_gap = (MAX_ROW_GAP if old.has_body else MAX_HEADER_GAP) * size
            shared_left, shared_right = max(left, old.left), min(right, old.right)
            is_near = shared_left < shared_right and top + size - old.bottom < max_gap
            if is_near and not _has_barrier(barriers, shared_left, old.bottom, shared_right, top + size / 2):
                left, top, right = min(left, old.left), min(top, old.top), max(right, old.right)
                full_rows, has_body = full_rows + old.full_rows, has_body or old.has_body
                for later in range(k + 1, count):
                    groups[later - 1] = groups[later]
                count -= 1
                k = count
            k -= 1
        new = groups[count]
        new.left, new.top, new.right, new.bottom = left, top, right, baseline + 1
        new.full_rows, new.has_body = full_rows, has_body
        count += 1
    return groups[:count]


@kernel
def _find_header_top(
    phrases: StructArray, roles: StructArray, rotation: int, left: float, top: float, right: float
) -> float:
    """Return the top of a table, with the first lines of a wrapped header, which the model may take for headings.

    Such a line is directly above the table and only over its values. A title starts at the left or is centred.
    """
    while True:
        new_top, line_left, line_right = top, np.inf, -np.inf
        for i, phrase in enumerate(phrases):
            is_above = top - (MAX_HEADER_PITCH - 1) * phrase.size < phrase.baseline < top + phrase.size / 2
            if is_above and phrase.rotation == rotation and left < phrase.right and phrase.left < right:
                if roles[i] != BODY or phrase.right > right + 2 * phrase.size:
                    return top
                new_top = min(new_top, phrase.baseline - phrase.size)
                line_left, line_right = min(line_left, phrase.left), max(line_right, phrase.right)
        if new_top == top or line_left - left < max(right - line_right, 0) + MIN_LABEL_SHARE * (right - left):
            return top
        top = new_top


@inline
def _has_barrier(barriers: StructArray, left: float, top: float, right: float, bottom: float) -> bool:
    for phrase in barriers:
        if top + phrase.size / 2 < phrase.baseline < bottom and left < phrase.right and phrase.left < right:
            return True
    return False
