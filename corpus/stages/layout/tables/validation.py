"""Decides whether a grid of text is a table, and not a table of contents, a chart, a formula or prose in columns."""

from itertools import pairwise

from corpus.stages.layout.drawing import BAR_MARK, CURVE_MARK, IMAGE_MARK
from corpus.stages.layout.tables.cells import DetectedTable, GridCell
from corpus.stages.layout.tables.regions import TableRegion

LONG_CELL_LENGTH = 40  # characters


def is_table(table: DetectedTable, region: TableRegion) -> bool:
    filled = [cell for cell in table.cells if cell.chunks]
    if table.columns == 1:
        return region.is_grid and table.rows >= 4 and len(region.horizontals) > table.rows
    min_cells = 3 if region.is_grid else 4
    if table.rows < 2 or len(filled) < min_cells:
        return False
    density = len(filled) / len(table.cells)
    if _is_on_a_chart(table, region, density):
        return False
    if region.is_grid or region.has_caption:
        return density > 0.15
    full_rows = sum(count > 1 for count in _count_cells_per_row(table, filled))
    values = [cell for cell in filled if cell.column and cell.row >= table.header_rows]
    numeric_share = sum(cell.chunks[0].is_number for cell in values) / max(len(values), 1)
    width = table.box[2] - table.box[0]
    long_rules = sum(end - start > 0.8 * width for _, start, end in region.horizontals)
    if (
        density < 0.35
        or (long_rules < 2 and _is_table_of_contents(table, filled))
        or _is_formula(filled)
        or _is_prose(filled)
    ):
        return False
    min_full_rows = 3 if table.columns == 2 else 2
    if long_rules >= 2 and full_rows >= min_full_rows:
        return True
    long_share = sum(sum(len(chunk.text) for chunk in cell.chunks) > LONG_CELL_LENGTH for cell in filled) / len(filled)
    if table.columns == 2:
        return full_rows >= 3 and numeric_share > 0.7
    return (numeric_share > 0.5 and full_rows >= 2) or (full_rows >= 3 and long_share < 0.4 and density > 0.7)


def _count_cells_per_row(table: DetectedTable, filled: list[GridCell]) -> list[int]:
    counts = [0] * table.rows
    for cell in filled:
        counts[cell.row] += 1
    return counts


def _is_on_a_chart(table: DetectedTable, region: TableRegion, density: float) -> bool:
    left, top, right, bottom = table.box
    covered = curves = bars = 0.0
    for graphic in region.layout.drawing.graphics.tolist():
        overlap_width, overlap_height = (
            min(right, graphic[2]) - max(left, graphic[0]),
            min(bottom, graphic[3]) - max(top, graphic[1]),
        )
        if overlap_width > 0 and overlap_height > 0 and graphic[IMAGE_MARK] == 0:
            covered += overlap_width * overlap_height
            curves, bars = curves + graphic[CURVE_MARK], bars + graphic[BAR_MARK]
    covered_share = covered / ((right - left) * (bottom - top))
    pitches = [below[0].baseline - above[0].baseline for above, below in pairwise(region.lines)]
    is_sparse = (
        max(pitches) > 4 * region.lines[0][0].size or min(pitches) < 0.6 * region.lines[0][0].size or table.rows < 4
    )
    if (is_sparse or density < 0.35) and (
        curves >= 3 or (bars >= 2 and density < 0.7) or (covered_share > 0.8 and curves)
    ):
        return True
    return (covered_share > 0.25 and curves >= 2 and density < 0.85) or (
        covered_share > 0.15 and bars >= 3 and density < 0.6
    )


def _is_table_of_contents(table: DetectedTable, filled: list[GridCell]) -> bool:
    """Return whether the grid is a table of contents: titles, and page numbers that never decrease."""
    last_column = [cell.chunks[0].text for cell in filled if cell.column == table.columns - 1]
    pages = [int(text) for text in last_column if text.isascii() and text.isdigit() and len(text) <= 3]
    romans = sum(not text.strip("ivxl") for text in last_column)
    rising = sum(a <= b for a, b in pairwise(pages))
    inner_numbers = [cell for cell in filled if 0 < cell.column < table.columns - 1 and cell.chunks[0].is_number]
    return (
        not inner_numbers
        and len(pages) >= 3
        and len(pages) + romans >= len(last_column) - 1 - len(last_column) // 8
        and rising >= 0.9 * (len(pages) - 1)
    )


def _is_formula(filled: list[GridCell]) -> bool:
    relations = sum(any(symbol in chunk.text for symbol in "=≈∑∫∈") for cell in filled for chunk in cell.chunks)
    return relations >= 0.2 * len(filled)


def _is_prose(filled: list[GridCell]) -> bool:
    """Return whether the grid is loosely justified prose, whose false cells mostly start in mid-sentence."""
    first_characters = [chunk.text[0] for cell in filled for chunk in cell.chunks]
    numeric_cells = sum(cell.chunks[0].is_number for cell in filled)
    return sum(map(str.islower, first_characters)) > 0.5 * len(first_characters) and numeric_cells < 0.3 * len(filled)
