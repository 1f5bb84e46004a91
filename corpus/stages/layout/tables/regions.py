"""Where a table may be."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.layout.cues import CAPTION, SOURCE_NOTE
from corpus.stages.layout.drawing import TOUCH
from corpus.stages.layout.lines import BODY
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.prose import rows_of_cells
from corpus.stages.layout.tables.chunks import Line, chunks_of, into_lines, tidied

Box = tuple[float, float, float, float]
Rule = tuple[float, float, float]  # its place, and where it starts and ends

MAX_BLANK = 3.8  # em between the baselines of neighbouring lines of a table
MAX_INTERRUPTION = 12.0  # em of lines with one cell between two rows: wrapped text, subheadings
MIN_WIDTH = 100.0  # points, of a rule that bounds a table
CAPTION_LINES = 6.0  # em from the first line of a caption down to its table
_TABLE_WORD = re.compile(r"(?:Tab|TAB|uadro|UADRO|rospetto)[a-zA-Z]{0,4}[.:]? ?[A-Z\d]")  # quicker than CAPTION
STUB = 0.12  # of a table's width: a line that starts within it is a label, or no part of the table
HEADER_REACH = 25.0  # points over a grid
HEADER_LINES = 6  # with one cell, that may stand above the first row


@dataclass(slots=True)
class Region:
    sheet: PageLayout
    box: Box
    lines: list[Line]
    horizontals: list[Rule]
    verticals: list[Rule]  # those inside it
    is_grid: bool
    is_announced: bool = False  # by a caption, and by rules above and below
    absorbed: list[int] = field(default_factory=list)  # all of its phrases, also leaders and signs


def candidate_regions(sheet: PageLayout) -> Iterator[Region]:
    """The surest first. Each region is of what earlier tables have left.

    A grid may be just the striped or boxed part of a table. It waits if it is not divided, or if rows with more
    cells go on outside it.
    """
    grids = sorted(sheet.drawing.grids.tolist(), key=lambda grid: (grid[2] - grid[0]) * (grid[3] - grid[1]))
    rows = _rows(sheet) if grids else []
    ruled = [grid for grid in grids if grid[4]]
    loose = [row for row in rows if not any(g[1] < row[2] < g[3] and g[0] < row[1] and row[0] < g[2] for g in ruled)]
    partial = [grid for grid in grids if _is_partial(sheet, grid, loose)]
    yield from _in_grids(sheet, [grid for grid in grids if grid not in partial])
    for left, top, right, bottom in _captioned_bands(sheet):
        if len(lines := _lines_in(sheet, (left, top, right, bottom))) >= 2:
            yield replace(_region(sheet, lines, left, right, is_grid=False), is_announced=True)
    for box in _stacks(sheet, _rows(sheet)):
        left, top, right, bottom = _beside_prose(sheet, box)
        if len(lines := _lines_in(sheet, (left, top, right, bottom))) >= 2:
            yield _region(sheet, _with_edge_lines(sheet, lines, left, right), left, right, is_grid=False)
    yield from _in_grids(sheet, partial)


def _rows(sheet: PageLayout) -> list[list[float]]:
    rows: list[list[float]] = rows_of_cells(
        sheet.phrases, sheet.codes, sheet.roles, sheet.prose, sheet.rotation
    ).tolist()
    return rows


def _is_partial(sheet: PageLayout, grid: list[float], loose_rows: list[list[float]]) -> bool:
    left, top, right, bottom, drawn = grid
    inner = ((start, end) for x, start, end in sheet.verticals if left + 2 * TOUCH < x < right - 2 * TOUCH)
    if not drawn and not any(min(end, bottom) - max(start, top) > 0.7 * (bottom - top) for start, end in inner):
        return True
    return any(
        start < right
        and left < end
        and 0 < max(top - base, base - bottom) < MAX_BLANK * size
        and cells > drawn + (drawn > 0)
        for start, end, base, size, cells in loose_rows
    )


def _in_grids(sheet: PageLayout, grids: list[list[float]]) -> Iterator[Region]:
    for left, top, right, bottom, _ in grids:
        lines = _without_captions(_lines_in(sheet, (left, top, right, bottom)), sheet, (left, right))
        if len(lines) >= 2:
            yield _region(sheet, _header_above(sheet, (left, top, right, bottom)) + lines, left, right, is_grid=True)


def _header_above(sheet: PageLayout, box: Box) -> list[Line]:
    """A line just over a grid, with one short text over each of its columns, or each but the first."""
    left, top, right, bottom = box
    borders = sorted(
        {round(x) for x, a, b in sheet.verticals if left + TOUCH < x < right - TOUCH and a < bottom and top < b}
    )
    if len(borders) < 2:
        return []
    above = _lines_in(sheet, (left, top - HEADER_REACH, right, top))[-1:]
    columns = [bisect(borders, x) for line in above for chunk in line for x in (chunk.left, chunk.right)]
    each_once = [column for column in range(len(borders) + 1) for _ in range(2)]
    return above if columns in (each_once, each_once[2:]) else []


def _inside(sheet: PageLayout, box: Box) -> StructArray:
    """Marks the body's phrases whose middle is in the box."""
    x, y = sheet.middles
    return (x > box[0]) & (x < box[2]) & (y > box[1]) & (y < box[3]) & (sheet.roles == BODY)


def _lines_in(sheet: PageLayout, box: Box) -> list[Line]:
    return into_lines(chunks_of(sheet, np.flatnonzero(_inside(sheet, box))))


def _region(sheet: PageLayout, lines: list[Line], left: float, right: float, is_grid: bool) -> Region:
    size = lines[0][0].size
    top, bottom = lines[0][0].base - size, lines[-1][0].base + 0.3 * size
    across = [
        rule
        for rule in sheet.horizontals
        if top - 2 * size < rule[0] < bottom + 2 * size and rule[1] < right and left < rule[2]
    ]
    down = sorted(
        rule
        for rule in sheet.verticals
        if left + TOUCH < rule[0] < right - TOUCH and rule[1] < bottom - TOUCH and top + TOUCH < rule[2]
    )
    if not is_grid:  # the sides of single shaded rows say nothing of columns
        down = [rule for rule in down if rule[2] - rule[1] > max(0.4 * (bottom - top), 2.5 * size)]
    left = min(left, *(line[0].left for line in lines))
    region = Region(sheet, (left, top, right, bottom), [], across, down, is_grid)
    for line in lines:
        region.absorbed += [chunk.phrase for chunk in line]
        y = line[0].base - 0.3 * line[0].size
        if tidy := tidied(line, [x for x, start, end in down if start < y < end], sheet):
            region.lines.append(tidy)
    return region


def _without_captions(lines: list[Line], sheet: PageLayout, sides: tuple[float, float]) -> list[Line]:
    """A frame often takes in the caption and the notes, in rows that no rule divides."""

    def undivided(line: Line) -> bool:
        return not any(
            sides[0] + 2 * TOUCH < x < sides[1] - 2 * TOUCH and a < line[0].base - 2 < b for x, a, b in sheet.verticals
        )

    if lines and CAPTION.match(lines[0][0].text):
        while lines and undivided(lines[0]) and (len(lines[0]) == 1 or CAPTION.match(lines[0][0].text)):
            lines = lines[1:]
    end = len(lines)
    while end and undivided(lines[end - 1]):
        end -= 1
    return next((lines[:k] for k in range(end, len(lines)) if SOURCE_NOTE.match(lines[k][0].text)), lines)


def _captioned_bands(sheet: PageLayout) -> Iterator[Box]:
    """The boxes between rules of one length, that hold no prose and have a table's caption beside them."""
    long = [rule for rule in sheet.horizontals if rule[2] - rule[1] > MIN_WIDTH]
    if len(long) < 2 or not _TABLE_WORD.search(sheet.text):
        return
    chunks = chunks_of(sheet, np.flatnonzero(_inside(sheet, (0, 0, 1e5, 1e5))))
    captions = [chunk for chunk in chunks if (label := CAPTION.match(chunk.text)) and label["table"]]
    stops = [chunk for chunk in chunks if CAPTION.match(chunk.text)]
    while long and captions:
        _, left, right = long[0]
        own = [y for y, start, end in long if abs(start - left) + abs(end - right) < 2 * TOUCH]
        long = [rule for rule in long if abs(rule[1] - left) + abs(rule[2] - right) >= 2 * TOUCH]
        prose = [c for c in chunks if sheet.prose[c.phrase] and c.right - c.left > 0.75 * (right - left)]
        # A caption between two rules parts two tables, and so do two lines of prose.
        barriers = [chunk.base for chunk in 2 * stops + prose if left < chunk.right and chunk.left < right]
        cuts = [k for k in range(1, len(own)) if sum(own[k - 1] < base < own[k] for base in barriers) >= 2]
        for first, end in pairwise([0, *cuts, len(own)]):
            top, bottom = own[first], own[end - 1]
            near = (
                c for c in captions if 0 < top - c.base < CAPTION_LINES * c.size or 0 < c.base - bottom < 3 * c.size
            )
            sticks_out = any(
                top < c.base < bottom and (c.left < left - c.size < c.right or c.left < right + c.size < c.right)
                for c in chunks
            )
            if top < bottom and not sticks_out and any(left < c.right and c.left < right for c in near):
                yield left, top, right, bottom


def _stacks(sheet: PageLayout, rows: list[list[float]]) -> list[Box]:
    """The boxes of rows that follow each other."""
    stacks: list[list[float]] = []  # left, top, right, last baseline, rows
    for left, right, base, size, _ in rows:
        own = [left, base - size, right, base, 1]
        for stack in stacks[-6:]:
            sides = min(left, stack[0]), max(right, stack[2])
            if left < stack[2] and stack[0] < right and _goes_on(sheet, sides, stack[3], base, size):
                own = [min(own[0], stack[0]), min(own[1], stack[1]), max(own[2], stack[2]), base, own[4] + stack[4]]
                stacks.remove(stack)
        stacks.append(own)
    return [(left - 1, top, right + 1, base + 1) for left, top, right, base, count in stacks if count >= 2]


def _goes_on(sheet: PageLayout, sides: tuple[float, float], above: float, base: float, size: float) -> bool:
    if base - above < 1.9 * size:
        return True
    if base - above > MAX_INTERRUPTION * size:
        return False
    phrases, (left, right) = sheet.phrases, sides
    first, end = np.searchsorted(sheet.baselines, (above + 0.5 * size, base - 0.5 * size))
    for chunk in chunks_of(sheet, np.arange(first, end)) if first < end else ():
        if chunk.right < left or chunk.left > right or phrases[chunk.phrase]["rotation"] != sheet.rotation:
            continue
        share = (min(chunk.right, right) - max(chunk.left, left)) / (right - left)
        if (
            CAPTION.match(chunk.text)
            or SOURCE_NOTE.match(chunk.text)
            or (chunk.size > 1.25 * size and chunk.base - above > 2.5 * size)
        ):
            return False
        if share > (0.6 if sheet.prose[chunk.phrase] else 0.85) or chunk.base - above > MAX_BLANK * size:
            return False
        above = chunk.base
    return base - above <= MAX_BLANK * size


def _beside_prose(sheet: PageLayout, box: Box) -> Box:
    """A short line of the next column of the page may have been taken for a cell."""
    left, top, right, bottom = box
    near = (sheet.middles[1] > top) & (sheet.middles[1] < bottom) & sheet.prose
    if np.count_nonzero(near) < 2:
        return box
    starts, ends = sheet.phrases["left"][near], sheet.phrases["right"][near]
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        column = sheet.prose & (abs(sheet.phrases["left"] - start) < 2)
        goes_beyond = (
            column & ((sheet.middles[1] < top) | (sheet.middles[1] > bottom)) & (abs(sheet.phrases["right"] - end) < 30)
        ).any()
        if goes_beyond and start < right and end > left:
            left, right = (max(left, end), right) if start - box[0] < box[2] - end else (left, min(right, start))
    return box if left > box[0] and _are_labels(sheet, box, left) else (left, top, right, bottom)


def _are_labels(sheet: PageLayout, box: Box, border: float) -> bool:
    """Whether the long lines left of `border` are the labels of rows that would otherwise be numbers alone."""
    rows = [line for line in _lines_in(sheet, box) if line[-1].left > border]
    rest = [chunk for line in rows for chunk in line if chunk.left > border]
    labelled = sum(line[0].right <= border + 1 for line in rows)
    return labelled >= 0.9 * len(rows) and all(chunk.is_number or len(chunk.text) == 1 for chunk in rest)


def _with_edge_lines(sheet: PageLayout, lines: list[Line], left: float, right: float) -> list[Line]:
    """Add the lines of one cell that belong: headers over some of the columns, and the rest of the last row."""
    size, width, first, last = lines[0][0].size, right - left, lines[0][0].base, lines[-1][0].base
    rules = [y for y, start, end in sheet.horizontals if min(end, right) - max(start, left) > 0.85 * width]
    stub_end = left + STUB * width
    labels: list[Line] = []  # they belong only if a header stands above them
    for line in reversed(_lines_in(sheet, (left, first - 2 * HEADER_LINES * size, right, first - 0.75 * size))):
        chunk, below, length = line[0], (labels or lines)[0][0].base, line[-1].right - line[0].left
        centred = len(line) == 1 and abs(chunk.left + chunk.right - left - right) < 3 * size
        is_label = chunk.left < stub_end or centred
        parted = any(chunk.base < y < below - 0.5 * size for y in rules)
        under_rule = any(chunk.base - 2.2 * size < y < chunk.base for y in rules)
        if sheet.prose[chunk.phrase] or CAPTION.match(chunk.text) or below - chunk.base > 2.6 * max(size, chunk.size):
            break
        if chunk.size > (1.15 if is_label else 1.7) * size or (parted and not under_rule and length > 0.6 * width):
            break
        if not is_label or (under_rule and not parted):
            lines, labels = [line, *labels, *lines], []
        elif labels or length > 0.5 * width or not _is_data(lines[0]):
            break
        else:
            labels = [line]
    for line in _lines_in(sheet, (left, last + 0.2 * size, right, last + 8 * size)):
        chunk, above = line[0], lines[-1][0].base
        if chunk.base - above > 1.45 * size or any(above < y < chunk.base - 0.5 * size for y in rules):
            break
        if line[-1].right - chunk.left > 0.7 * width or not (chunk.text[0].islower() or chunk.left > stub_end):
            break
        lines = [*lines, line]
    return lines


def _is_data(line: Line) -> bool:
    return not line[0].is_number and line[-1].is_number
