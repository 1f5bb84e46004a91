"""Finds the regions of a page that may hold a table."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from corpus.stages.layout.drawing import TOUCH_TOLERANCE
from corpus.stages.layout.keywords import CAPTION, SOURCE_NOTE, TABLE_CAPTION_HINT
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.prose import find_cell_rows
from corpus.stages.layout.tables.area import Bounds, TableArea
from corpus.stages.layout.tables.chunks import ChunkLine, find_lines_in, mask_inside, phrases_to_chunks
from corpus.stages.layout.tables.grids import find_grid_areas, has_column_dividers
from corpus.stages.layout.tables.validation import NUMBER

MAX_LINE_PITCH = 3.8  # em between the baselines of neighbouring lines of a table
MAX_INTERRUPTION = 12.0  # em; lines with one cell (wrapped text, subheadings) may fill this much between two rows
MIN_BOUNDING_RULE_LENGTH = 100.0  # points; a shorter rule does not bound a table
MAX_CAPTION_HEIGHT = 6.0  # em from the first line of a caption down to its table
LABEL_ZONE = 0.12  # share of a table's width; a line that starts within it is a row label, or is not part of the table
MAX_ONE_CELL_HEADER_LINES = 6  # This many lines with one cell may stand above the first row.


def find_table_regions(layout: PageLayout) -> Iterator[tuple[TableArea, bool]]:
    """Yield the regions that may be tables, the most certain first. Each holds only text that no earlier table took.

    The flag says that it has a caption, and rules above and below.

    A grid may be only the striped or boxed part of a table. It is therefore tried last if it has no column dividers, or
    if rows with more cells continue outside it.
    """
    grids = sorted(layout.drawing.grids.tolist(), key=lambda grid: (grid[2] - grid[0]) * (grid[3] - grid[1]))
    rows = _find_cell_rows(layout) if grids else []
    divided_grids = [grid for grid in grids if grid[4]]
    loose_rows = [
        row
        for row in rows
        if not any(grid[1] < row[2] < grid[3] and grid[0] < row[1] and row[0] < grid[2] for grid in divided_grids)
    ]
    partial_grids = [grid for grid in grids if _is_partial(layout, grid, loose_rows)]
    for area in find_grid_areas(layout, [grid for grid in grids if grid not in partial_grids]):
        yield area, False
    for left, top, right, bottom in _find_captioned_boxes(layout):
        if len(lines := find_lines_in(layout, (left, top, right, bottom))) >= 2:
            yield _to_area(lines, left, right), True
    for box in _group_rows(layout, _find_cell_rows(layout)):
        left, top, right, bottom = _exclude_prose_column(layout, box)
        if len(lines := find_lines_in(layout, (left, top, right, bottom))) >= 2:
            yield _to_area(_add_edge_lines(layout, lines, left, right), left, right), False
    for area in find_grid_areas(layout, partial_grids):
        yield area, False


def _to_area(lines: list[ChunkLine], left: float, right: float) -> TableArea:
    return TableArea(np.array([chunk.phrase for line in lines for chunk in line]), left, right)


def _find_cell_rows(layout: PageLayout) -> list[list[float]]:
    rows: list[list[float]] = find_cell_rows(
        layout.phrases, layout.codes, layout.roles, layout.is_prose, layout.rotation
    ).tolist()
    return rows


def _is_partial(layout: PageLayout, grid: list[float], loose_rows: list[list[float]]) -> bool:
    """Return whether a grid may be only a part of a table."""
    left, top, right, bottom, dividers = grid
    if not has_column_dividers(layout, grid):
        return True
    columns = dividers + 1 if dividers else 0
    return any(
        start < right
        and left < end
        and 0 < max(top - baseline, baseline - bottom) < MAX_LINE_PITCH * size
        and cells > columns
        for start, end, baseline, size, cells in loose_rows
    )


def _find_captioned_boxes(layout: PageLayout) -> Iterator[Bounds]:
    """Yield the boxes between rules of equal length that hold no prose and have a table caption above or below."""
    long_rules = [rule for rule in layout.horizontals if rule[2] - rule[1] > MIN_BOUNDING_RULE_LENGTH]
    if len(long_rules) < 2 or not TABLE_CAPTION_HINT.search(layout.text):
        return
    chunks = phrases_to_chunks(layout, np.flatnonzero(mask_inside(layout, (0, 0, 1e5, 1e5))))
    table_captions = [chunk for chunk in chunks if (label := CAPTION.match(chunk.text)) and label["table"]]
    all_captions = [chunk for chunk in chunks if CAPTION.match(chunk.text)]
    while long_rules and table_captions:
        _, left, right = long_rules[0]
        rule_ys = [y for y, start, end in long_rules if abs(start - left) + abs(end - right) < 2 * TOUCH_TOLERANCE]
        long_rules = [rule for rule in long_rules if abs(rule[1] - left) + abs(rule[2] - right) >= 2 * TOUCH_TOLERANCE]
        prose = [
            chunk
            for chunk in chunks
            if layout.is_prose[chunk.phrase] and chunk.right - chunk.left > 0.75 * (right - left)
        ]
        # One caption between two rules separates two tables, and so do two lines of prose. Captions therefore count
        # twice.
        barriers = [chunk.baseline for chunk in 2 * all_captions + prose if left < chunk.right and chunk.left < right]
        cuts = [
            k
            for k in range(1, len(rule_ys))
            if sum(rule_ys[k - 1] < baseline < rule_ys[k] for baseline in barriers) >= 2
        ]
        for first, end in pairwise([0, *cuts, len(rule_ys)]):
            top, bottom = rule_ys[first], rule_ys[end - 1]
            near_captions = (
                chunk
                for chunk in table_captions
                if 0 < top - chunk.baseline < MAX_CAPTION_HEIGHT * chunk.size
                or 0 < chunk.baseline - bottom < 3 * chunk.size
            )
            sticks_out = any(
                top < chunk.baseline < bottom
                and (chunk.left < left - chunk.size < chunk.right or chunk.left < right + chunk.size < chunk.right)
                for chunk in chunks
            )
            if (
                top < bottom
                and not sticks_out
                and any(left < chunk.right and chunk.left < right for chunk in near_captions)
            ):
                yield left, top, right, bottom


def _group_rows(layout: PageLayout, rows: list[list[float]]) -> list[Bounds]:
    """Return the box of each group of two or more consecutive rows."""
    groups: list[list[float]] = []  # Each entry is left, top, right, last baseline and number of rows.
    for left, right, baseline, size, _ in rows:
        current = [left, baseline - size, right, baseline, 1]
        for group in groups[-6:]:
            sides = min(left, group[0]), max(right, group[2])
            if left < group[2] and group[0] < right and _continues_table(layout, sides, group[3], baseline, size):
                current = [
                    min(current[0], group[0]),
                    min(current[1], group[1]),
                    max(current[2], group[2]),
                    baseline,
                    current[4] + group[4],
                ]
                groups.remove(group)
        groups.append(current)
    return [(left - 1, top, right + 1, baseline + 1) for left, top, right, baseline, count in groups if count >= 2]


def _continues_table(
    layout: PageLayout, sides: tuple[float, float], previous_baseline: float, baseline: float, size: float
) -> bool:
    """Return whether the row at `baseline` continues the table whose last row is at `previous_baseline`."""
    if baseline - previous_baseline < 1.9 * size:
        return True
    if baseline - previous_baseline > MAX_INTERRUPTION * size:
        return False
    phrases, (left, right) = layout.phrases, sides
    first, end = np.searchsorted(layout.baselines, (previous_baseline + 0.5 * size, baseline - 0.5 * size))
    between = phrases_to_chunks(layout, np.arange(first, end)) if first < end else []
    for chunk in between:
        if chunk.right < left or chunk.left > right or phrases[chunk.phrase]["rotation"] != layout.rotation:
            continue
        share = (min(chunk.right, right) - max(chunk.left, left)) / (right - left)
        if (
            CAPTION.match(chunk.text)
            or SOURCE_NOTE.match(chunk.text)
            or (chunk.size > 1.25 * size and chunk.baseline - previous_baseline > 2.5 * size)
        ):
            return False
        if (
            share > (0.6 if layout.is_prose[chunk.phrase] else 0.85)
            or chunk.baseline - previous_baseline > MAX_LINE_PITCH * size
        ):
            return False
        previous_baseline = chunk.baseline
    return baseline - previous_baseline <= MAX_LINE_PITCH * size


def _exclude_prose_column(layout: PageLayout, box: Bounds) -> Bounds:
    """Narrow the box if it reaches into a column of prose, whose short lines may have been mistaken for cells."""
    left, top, right, bottom = box
    near = (layout.centres[1] > top) & (layout.centres[1] < bottom) & layout.is_prose
    if np.count_nonzero(near) < 2:
        return box
    starts, ends = layout.phrases["left"][near], layout.phrases["right"][near]
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        column = layout.is_prose & (abs(layout.phrases["left"] - start) < 2)
        goes_beyond = (
            column
            & ((layout.centres[1] < top) | (layout.centres[1] > bottom))
            & (abs(layout.phrases["right"] - end) < 30)
        ).any()
        if goes_beyond and start < right and end > left:
            left, right = (max(left, end), right) if start - box[0] < box[2] - end else (left, min(right, start))
    return box if left > box[0] and _are_row_labels(layout, box, left) else (left, top, right, bottom)


def _are_row_labels(layout: PageLayout, box: Bounds, border: float) -> bool:
    """Return whether the long lines left of `border` are the labels of rows that would otherwise hold only numbers."""
    rows = [line for line in find_lines_in(layout, box) if line[-1].left > border]
    rest = [chunk for line in rows for chunk in line if chunk.left > border]
    labelled = sum(line[0].right <= border + 1 for line in rows)
    return labelled >= 0.9 * len(rows) and all(NUMBER.fullmatch(chunk.text) or len(chunk.text) == 1 for chunk in rest)


def _add_edge_lines(layout: PageLayout, lines: list[ChunkLine], left: float, right: float) -> list[ChunkLine]:
    """Add the one-cell lines that belong to the table: headers over some columns, and the rest of the last row."""
    size, width, first, last = lines[0][0].size, right - left, lines[0][0].baseline, lines[-1][0].baseline
    rules = [y for y, start, end in layout.horizontals if min(end, right) - max(start, left) > 0.85 * width]
    label_zone_end = left + LABEL_ZONE * width
    labels: list[ChunkLine] = []  # These lines belong to the table only if a header is above them.
    for line in reversed(
        find_lines_in(layout, (left, first - 2 * MAX_ONE_CELL_HEADER_LINES * size, right, first - 0.75 * size))
    ):
        chunk, below, length = line[0], (labels or lines)[0][0].baseline, line[-1].right - line[0].left
        centred = len(line) == 1 and abs(chunk.left + chunk.right - left - right) < 3 * size
        is_label = chunk.left < label_zone_end or centred
        has_rule_below = any(chunk.baseline < y < below - 0.5 * size for y in rules)
        has_rule_above = any(chunk.baseline - 2.2 * size < y < chunk.baseline for y in rules)
        if (
            layout.is_prose[chunk.phrase]
            or CAPTION.match(chunk.text)
            or below - chunk.baseline > 2.6 * max(size, chunk.size)
        ):
            break
        if chunk.size > (1.15 if is_label else 1.7) * size or (
            has_rule_below and not has_rule_above and length > 0.6 * width
        ):
            break
        if not is_label or (has_rule_above and not has_rule_below):
            lines, labels = [line, *labels, *lines], []
        elif labels or length > 0.5 * width or not _is_data_line(lines[0]):
            break
        else:
            labels = [line]
    for line in find_lines_in(layout, (left, last + 0.2 * size, right, last + 8 * size)):
        chunk, above = line[0], lines[-1][0].baseline
        if chunk.baseline - above > 1.45 * size or any(above < y < chunk.baseline - 0.5 * size for y in rules):
            break
        if line[-1].right - chunk.left > 0.7 * width or not (chunk.text[0].islower() or chunk.left > label_zone_end):
            break
        lines = [*lines, line]
    return lines


def _is_data_line(line: ChunkLine) -> bool:
    return not NUMBER.fullmatch(line[0].text) and bool(NUMBER.fullmatch(line[-1].text))
