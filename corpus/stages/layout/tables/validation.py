"""Decides whether a grid of text is a table, and not a table of contents, a chart, a formula or prose in columns."""

import re
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from corpus.stages.layout.candidate import BlockCandidate
from corpus.stages.layout.drawing import BAR_MARK, CURVE_MARK, IMAGE_MARK
from corpus.stages.layout.page_layout import PageLayout

LONG_CELL_LENGTH = 40  # characters
NUMBER = re.compile(r"[^\w]{0,4}\d[\d.,'’ ]*[^\w]{0,3}(?:[a-zA-Z]{1,2}|\W*\d[\d.,]*\W*|[ ⁰¹²³⁴-⁹*]+)?|[-–—−$€£ ]+%?")


class CellCandidate(NamedTuple):
    row: int
    column: int
    is_header: bool
    lines: list[str]


def is_table(table: BlockCandidate, layout: PageLayout, is_grid: bool, has_caption: bool) -> bool:
    assert table.cells
    records = table.cells.records.tolist()
    cells = [
        CellCandidate(r[0], r[2], r[5], table.cells.lines[end - r[4] : end])
        for r, end in zip(records, accumulate(r[4] for r in records), strict=True)
    ]
    rows, columns = cells[-1].row + 1, len(table.borders) + 1
    filled = [cell for cell in cells if cell.lines[0]]
    if columns == 1:
        return True
    min_cells = 3 if is_grid else 4
    if rows < 2 or len(filled) < min_cells:
        return False
    density = len(filled) / len(cells)
    if _is_on_a_chart(table, layout, density):
        return False
    if is_grid or has_caption:
        return density > 0.15
    full_rows = sum(count > 1 for count in _count_cells_per_row(table, filled))
    values = [cell for cell in filled if cell.column and not cell.is_header]
    numeric_share = sum(bool(NUMBER.fullmatch(cell.lines[0])) for cell in values) / max(len(values), 1)
    width = table.right - table.left
    long_rules = sum(
        end - start > 0.8 * width
        and table.top - 2 * table.size < y < table.bottom + 2 * table.size
        and start < table.right
        and table.left < end
        for y, start, end in layout.horizontals
    )
    if (
        density < 0.35
        or (long_rules < 2 and _is_table_of_contents(table, filled))
        or _is_formula(filled)
        or _is_prose(filled)
    ):
        return False
    min_full_rows = 3 if columns == 2 else 2
    if long_rules >= 2 and full_rows >= min_full_rows:
        return True
    long_share = sum(sum(len(line) for line in cell.lines) > LONG_CELL_LENGTH for cell in filled) / len(filled)
    if columns == 2:
        return full_rows >= 3 and numeric_share > 0.7
    return (numeric_share > 0.5 and full_rows >= 2) or (full_rows >= 3 and long_share < 0.4 and density > 0.7)


def _count_cells_per_row(table: BlockCandidate, filled: list[CellCandidate]) -> list[int]:
    counts = [0] * (filled[-1].row + 1)
    for cell in filled:
        counts[cell.row] += 1
    return counts


def _is_on_a_chart(table: BlockCandidate, layout: PageLayout, density: float) -> bool:
    left, top, right, bottom = table.left, table.top, table.right, table.bottom
    covered = curves = bars = 0.0
    for graphic in layout.drawing.graphics.tolist():
        overlap_width, overlap_height = (
            min(right, graphic[2]) - max(left, graphic[0]),
            min(bottom, graphic[3]) - max(top, graphic[1]),
        )
        if overlap_width > 0 and overlap_height > 0 and graphic[IMAGE_MARK] == 0:
            covered += overlap_width * overlap_height
            curves, bars = curves + graphic[CURVE_MARK], bars + graphic[BAR_MARK]
    covered_share = covered / ((right - left) * (bottom - top))
    pitches = [pitch for pitch in np.diff(layout.baselines[table.phrases]) if 0.4 * table.size < pitch < 1e4] or [0]
    is_sparse = max(pitches) > 4 * table.size or min(pitches) < 0.6 * table.size or table.cells.records[-1][0] < 3
    if (is_sparse or density < 0.35) and (
        curves >= 3 or (bars >= 2 and density < 0.7) or (covered_share > 0.8 and curves)
    ):
        return True
    return (covered_share > 0.25 and curves >= 2 and density < 0.85) or (
        covered_share > 0.15 and bars >= 3 and density < 0.6
    )


def _is_table_of_contents(table: BlockCandidate, filled: list[CellCandidate]) -> bool:
    """Return whether the grid is a table of contents: titles, and page numbers that never decrease."""
    last_column = [cell.lines[0] for cell in filled if cell.column == len(table.borders)]
    pages = [int(text) for text in last_column if text.isascii() and text.isdigit() and len(text) <= 3]
    romans = sum(not text.strip("ivxl") for text in last_column)
    rising = sum(a <= b for a, b in pairwise(pages))
    inner_numbers = [
        cell for cell in filled if 0 < cell.column < len(table.borders) and bool(NUMBER.fullmatch(cell.lines[0]))
    ]
    return (
        not inner_numbers
        and len(pages) >= 3
        and len(pages) + romans >= len(last_column) - 1 - len(last_column) // 8
        and rising >= 0.9 * (len(pages) - 1)
    )


def _is_formula(filled: list[CellCandidate]) -> bool:
    relations = sum(any(symbol in line for symbol in "=≈∑∫∈") for cell in filled for line in cell.lines)
    return relations >= 0.2 * len(filled)


def _is_prose(filled: list[CellCandidate]) -> bool:
    """Return whether the grid is loosely justified prose, whose false cells mostly start in mid-sentence."""
    first_characters = [line[:1] for cell in filled for line in cell.lines]
    numeric_cells = sum(bool(NUMBER.fullmatch(cell.lines[0])) for cell in filled)
    return sum(map(str.islower, first_characters)) > 0.5 * len(first_characters) and numeric_cells < 0.3 * len(filled)
