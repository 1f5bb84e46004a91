"""The columns of a region: between its vertical rules, and between the stretches that its text covers."""

import math
from bisect import bisect
from dataclasses import dataclass, field
from itertools import pairwise, starmap

import numpy as np

from corpus.stages.layout.drawing import TOUCH
from corpus.stages.layout.tables.chunks import Chunk, Line, cut, fused
from corpus.stages.layout.tables.regions import Region

CELL_GAP = 0.4  # em; words in two columns that are closer than this may be one cell that spans both


@dataclass(slots=True)
class _Stretch:
    left: float
    right: float
    lines: set[int] = field(default_factory=set)


def find_borders(region: Region) -> list[float]:
    """The places between columns. Gives each chunk its columns, and cuts those that hold two cells."""
    ruled = _distinct([x for x, _, _ in region.verticals])
    stretches = _stretches(region.lines, ruled)
    borders = list(ruled)
    for a, b in pairwise(stretches):
        if bisect(ruled, a.right - 2) == bisect(ruled, b.left + 2) and _is_border(a, b, region):
            borders.append((a.right + b.left) / 2)
    borders.sort()
    cores = _cores(stretches, borders)
    region.lines = [_placed(line, borders, cores, region) for line in region.lines]
    return borders


def _distinct(places: list[float]) -> list[float]:
    return [x for k, x in enumerate(places) if not k or x - places[k - 1] > TOUCH + 1]


def _stretches(lines: list[Line], ruled: list[float]) -> list[_Stretch]:
    """The fullest lines come first and set the columns. A chunk over two of them spans, and changes neither."""
    stretches: list[_Stretch] = []
    spanning: list[Chunk] = []
    for number in sorted(range(len(lines)), key=lambda number: (-len(lines[number]), -number)):
        for chunk in lines[number]:
            left, right = chunk.left, chunk.right
            if ruled and bisect(ruled, left + 2) != bisect(ruled, right - 2):
                continue
            met = [stretch for stretch in stretches if stretch.left < right and left < stretch.right]
            if len(met) == 1:
                (own,) = met
                own.left, own.right = min(own.left, left), max(own.right, right)
                own.lines.add(number)
            elif not met:
                stretches.append(_Stretch(left, right, {number}))
            else:
                spanning.append(chunk)
    stretches.sort(key=lambda stretch: stretch.left)
    return _merged(stretches, spanning, ruled)


def _merged(stretches: list[_Stretch], spanning: list[Chunk], ruled: list[float]) -> list[_Stretch]:
    """Neighbours that never share a line are one column, aligned in two ways; so are those that only loose
    justification has parted."""
    lefts, rights = np.array([chunk.left for chunk in spanning]), np.array([chunk.right for chunk in spanning])

    def gap(a: _Stretch, b: _Stretch) -> float:
        """Infinite between two that stay apart."""
        crossing = np.count_nonzero((lefts < a.right) & (rights > b.left)) if spanning else 0
        is_one = bisect(ruled, a.right - 2) == bisect(ruled, b.left + 2) and _are_one(a, b, int(crossing))
        return b.left - a.right if is_one else math.inf

    gaps = list(starmap(gap, pairwise(stretches)))
    while (least := min(gaps, default=math.inf)) < math.inf:
        k = gaps.index(least)
        a, b = stretches[k : k + 2]
        stretches[k : k + 2] = [_Stretch(a.left, b.right, a.lines | b.lines)]
        gaps[max(k - 1, 0) : k + 2] = starmap(gap, pairwise(stretches[max(k - 1, 0) : k + 2]))
    return stretches


def _are_one(a: _Stretch, b: _Stretch, crossing: int) -> bool:
    shared = len(a.lines & b.lines)
    if not shared:
        return crossing > 0 or min(len(a.lines), len(b.lines)) <= 2
    return crossing > 1.5 * shared + 1


def _is_border(a: _Stretch, b: _Stretch, region: Region) -> bool:
    """In a grid, white space alone parts columns only where it runs through most of the text."""
    if not region.is_grid:
        return True
    shared = a.lines & b.lines
    numbers = sum(
        chunk.is_number for number in shared for chunk in region.lines[number] if b.left <= chunk.left < b.right
    )
    return (
        len(shared) >= 2
        and len(shared) >= 0.5 * max(len(a.lines), len(b.lines))
        and (2 * numbers >= len(shared) or len(shared) >= 0.6 * len(region.lines))
    )


def _cores(stretches: list[_Stretch], borders: list[float]) -> list[tuple[float, float]]:
    """For each column, the stretch of its text."""
    edges = [-1e9, *borders, 1e9]
    cores = []
    for left, right in pairwise(edges):
        own = [stretch for stretch in stretches if left < (stretch.left + stretch.right) / 2 <= right]
        cores.append((own[0].left, own[-1].right) if own else (left + 1, right - 1))
    return cores


def _placed(line: Line, borders: list[float], cores: list[tuple[float, float]], region: Region) -> Line:
    placed: Line = []
    for whole in line:
        first, last = bisect(borders, whole.left + 1), bisect(borders, whole.right - 1)
        for chunk in _cells_in(whole, borders, cores, region) if first < last else (whole,):
            if first < last:
                met = [k for k, (left, right) in enumerate(cores) if left < chunk.right and chunk.left < right]
                met = met or [bisect(borders, (chunk.left + chunk.right) / 2)]
                chunk.first_column, chunk.end_column = met[0], met[-1] + 1
            else:
                chunk.first_column, chunk.end_column = first, first + 1
            if placed and placed[-1].end_column > chunk.first_column:
                columns = placed[-1].first_column, max(placed[-1].end_column, chunk.end_column)
                placed[-1] = fused(placed[-1], chunk)
                placed[-1].first_column, placed[-1].end_column = columns
            else:
                placed.append(chunk)
    return placed


def _cells_in(chunk: Chunk, borders: list[float], cores: list[tuple[float, float]], region: Region) -> list[Chunk]:
    """A chunk over several columns is several cells if its words keep to them: numbers, or aligned text."""
    sides = sorted({*borders, *(edge for left, right in cores for edge in (left - 0.5, right + 0.5))})
    pieces = cut(chunk, sides, region.sheet)
    cells = pieces[:1]
    for piece in pieces[1:]:
        before, column = cells[-1], bisect(borders, (piece.left + piece.right) / 2)
        starts_column = column > bisect(borders, before.right - 1) or column > bisect(
            borders, (before.left + before.right) / 2
        )
        aligned = abs(piece.left - cores[column][0]) < 0.7 and before.right <= cores[column - 1][1] + 0.7
        if starts_column and (
            piece.left - before.right > CELL_GAP * chunk.size or aligned or (piece.is_number and before.is_number)
        ):
            cells.append(piece)
        else:
            cells[-1] = fused(before, piece)
    return cells
