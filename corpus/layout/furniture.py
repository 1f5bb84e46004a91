"""Finds running heads, running feet and page numbers: what recurs at the edge of the pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from corpus.glyphs import OBLIQUE, Records
from corpus.jit import kernel
from corpus.layout.lines import FOOTER, HEADER, main_turn
from corpus.layout.sheet import Sheet, decode

EDGE_ROWS = 5  # rows of text looked at, from the top and from the bottom
MARGIN = 0.2  # of the page's height: the furthest in that a recurring row can be furniture
SAME_PLACE = 6.0  # points; scans shift this much from page to page
SET_OFF = 1.45  # em from baseline to baseline; furniture is further from the body than its lines are apart

_NUMBER = re.compile(r"\d+")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:page|p[aá]g(?:ina)?|seite|p)\W*)?(?:[A-Z]-)?(?:\d{1,4}|[ivx]{1,6})(?:\s*(?:/|of|de|di|von|sur)\s*\d+)?\W*",
    re.IGNORECASE,
)


class _Row(NamedTuple):
    page: int
    role: int  # HEADER or FOOTER
    first: int  # its phrases
    end: int
    inset: float  # points from its edge of the page
    in_margin: bool
    clearance: float  # em to the next row inwards
    text: str
    letters: str


def mark_furniture(sheets: Sequence[Sheet]) -> None:
    """Give running heads and feet their role, peeling each page from its edges inwards."""
    edges = [(sheet, list(_edge_rows(sheet, role))) for sheet in sheets for role in (HEADER, FOOTER)]
    places: defaultdict[tuple[int, str], Counter[int]] = defaultdict(Counter)
    numbering: Counter[tuple[int, int]] = Counter()  # printed number less the page's own
    for _, rows in edges:
        for row in rows:
            places[row.role, row.letters][round(row.inset / SAME_PLACE)] += 1
        numbering.update({offset for row in rows[:2] for offset in _offsets(row)})
    enough = 2 if len(sheets) <= 6 else 3
    numbered = max(enough, min(len(sheets) // 3, 10))  # a few footnote numbers may keep step by chance

    def recurs(row: _Row) -> bool:
        seen, place = places[row.role, row.letters], round(row.inset / SAME_PLACE)
        return seen[place - 1] + seen[place] + seen[place + 1] >= enough

    for sheet, rows in edges:
        peeled = 0
        for count, row in enumerate(rows, 1):
            counts_pages = count <= 2 and any(numbering[offset] >= numbered for offset in _offsets(row))
            is_number = _PAGE_NUMBER.fullmatch(row.text) and (row.in_margin or counts_pages)
            is_running = row.in_margin and (counts_pages or (row.letters and recurs(row)))
            if not (is_number or is_running):
                break
            if (is_number and counts_pages) or SET_OFF < row.clearance < np.inf:
                peeled = count
        for row in rows[:peeled]:
            sheet.roles[row.first : row.end] = row.role


def _offsets(row: _Row) -> list[tuple[int, int]]:
    """A page number stands first or last in its row."""
    numbers = _NUMBER.findall(row.text)
    return [(row.role, int(number) - row.page) for number in numbers[:1] + numbers[-1:] if len(number) < 7]


def _edge_rows(sheet: Sheet, role: int) -> Iterator[_Row]:
    rows = _rows_from_edge(sheet.phrases, role == HEADER, sheet.width, sheet.height)
    for first, end, inset, share, clearance in rows:
        spans = sorted(sheet.phrases[first:end][["left", "start", "end"]].tolist())
        text = " ".join([decode(sheet.codes[start:stop]) for _, start, stop in spans])
        letters = _NOT_LETTERS.sub("", text)
        yield _Row(sheet.number, role, first, end, inset, share < MARGIN, clearance, text, letters)
        if share >= MARGIN:
            return


@kernel
def _rows_from_edge(
    phrases: Records, from_top: bool, width: float, height: float
) -> list[tuple[int, int, float, float, float]]:
    """For each row: its phrases, its inset in points and as a share of the page, and its clearance."""
    rows = [(0, 0, 0.0, 0.0, 0.0) for _ in range(0)]
    turn = main_turn(phrases)
    upright = np.flatnonzero(phrases.turn == turn)
    if turn == OBLIQUE or not len(upright):
        return rows
    height = width if turn & 1 else height
    at, stop, step = (upright[0], upright[-1] + 1, 1) if from_top else (upright[-1], upright[0] - 1, -1)
    while at != stop and len(rows) < EDGE_ROWS:
        outer = at
        while at != stop and abs(phrases[at].base - phrases[outer].base) < 0.5 * phrases[outer].size:
            at += step
        base = np.float64(phrases[outer].base)
        clearance = np.inf if at == stop else abs(phrases[at].base - base) / min(phrases[at].size, phrases[outer].size)
        first, end = (outer, at) if from_top else (at + 1, outer + 1)
        inset = base if from_top else height - base
        rows.append((first, end, inset, inset / height, clearance))
    return rows
