"""Whether a grid of text is a table, and not a contents list, a chart, a formula or prose in columns."""

from itertools import pairwise

from corpus.stages.layout.drawing import BAR, PHOTO, SKETCH
from corpus.stages.layout.tables.cells import Slot, Table
from corpus.stages.layout.tables.regions import Region

LONG_CELL = 40  # characters


def is_table(table: Table, region: Region) -> bool:
    filled = [slot for slot in table.slots if slot.chunks]
    if table.columns == 1:
        return region.is_grid and table.rows >= 4 and len(region.horizontals) > table.rows
    if table.rows < 2 or len(filled) < 4 - region.is_grid:
        return False
    density = len(filled) / len(table.slots)
    if _is_on_a_chart(table, region, density):
        return False
    if region.is_grid or region.is_announced:
        return density > 0.15
    full_rows = sum(count > 1 for count in _cells_by_row(table, filled))
    values = [slot for slot in filled if slot.column and slot.row >= table.header_rows]
    numbers = sum(slot.chunks[0].is_number for slot in values) / max(len(values), 1)
    width = table.box[2] - table.box[0]
    rules = sum(end - start > 0.8 * width for _, start, end in region.horizontals)
    if density < 0.35 or (rules < 2 and _is_contents(table, filled)) or _is_formula(filled) or _is_prose(filled):
        return False
    if rules >= 2 and full_rows >= 2 + (table.columns == 2):
        return True
    long = sum(sum(len(chunk.text) for chunk in slot.chunks) > LONG_CELL for slot in filled) / len(filled)
    if table.columns == 2:
        return full_rows >= 3 and numbers > 0.7
    return (numbers > 0.5 and full_rows >= 2) or (full_rows >= 3 and long < 0.4 and density > 0.7)


def _cells_by_row(table: Table, filled: list[Slot]) -> list[int]:
    counts = [0] * table.rows
    for slot in filled:
        counts[slot.row] += 1
    return counts


def _is_on_a_chart(table: Table, region: Region, density: float) -> bool:
    left, top, right, bottom = table.box
    covered = sketches = bars = 0.0
    for picture in region.sheet.drawing.pictures.tolist():
        across, down = min(right, picture[2]) - max(left, picture[0]), min(bottom, picture[3]) - max(top, picture[1])
        if across > 0 and down > 0 and picture[PHOTO] == 0:
            covered += across * down
            sketches, bars = sketches + picture[SKETCH], bars + picture[BAR]
    share = covered / ((right - left) * (bottom - top))
    pitches = [below[0].base - above[0].base for above, below in pairwise(region.lines)]
    is_sparse = (
        max(pitches) > 4 * region.lines[0][0].size or min(pitches) < 0.6 * region.lines[0][0].size or table.rows < 4
    )
    if (is_sparse or density < 0.35) and (sketches >= 3 or (bars >= 2 and density < 0.7) or (share > 0.8 and sketches)):
        return True
    return (share > 0.25 and sketches >= 2 and density < 0.85) or (share > 0.15 and bars >= 3 and density < 0.6)


def _is_contents(table: Table, filled: list[Slot]) -> bool:
    """Titles, and page numbers that never fall."""
    last = [slot.chunks[0].text for slot in filled if slot.column == table.columns - 1]
    pages = [int(text) for text in last if text.isascii() and text.isdigit() and len(text) <= 3]
    romans = sum(not text.strip("ivxl") for text in last)
    rising = sum(a <= b for a, b in pairwise(pages))
    counted = [slot for slot in filled if 0 < slot.column < table.columns - 1 and slot.chunks[0].is_number]
    return (
        not counted
        and len(pages) >= 3
        and len(pages) + romans >= len(last) - 1 - len(last) // 8
        and rising >= 0.9 * (len(pages) - 1)
    )


def _is_formula(filled: list[Slot]) -> bool:
    relations = sum(any(sign in chunk.text for sign in "=≈∑∫∈") for slot in filled for chunk in slot.chunks)
    return relations >= 0.2 * len(filled)


def _is_prose(filled: list[Slot]) -> bool:
    """Loosely justified lines fall apart into cells that mostly start in the middle of a sentence."""
    starts = [chunk.text[0] for slot in filled for chunk in slot.chunks]
    numbers = sum(slot.chunks[0].is_number for slot in filled)
    return sum(map(str.islower, starts)) > 0.5 * len(starts) and numbers < 0.3 * len(filled)
