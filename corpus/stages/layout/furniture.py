"""Finds running heads, running feet and page numbers: what recurs at the edge of the pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import OBLIQUE, StructArray
from corpus.stages.layout.cues import CAPTION
from corpus.stages.layout.lines import FOOTER, HEADER, main_turn
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.strays import EDGE, mark_line_numbers, mark_stamps
from corpus.util.jit import kernel

EDGE_ROWS = 5  # rows of text looked at, from the top and from the bottom
MARGIN = 0.2  # of the page's height: the furthest in that a recurring row can be furniture
SMALL_TYPE = 10.5  # points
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
    size: float

    @property
    def slot(self) -> tuple[int, int, int]:
        return self.role, round(self.inset), round(self.size)


def mark_furniture(sheets: Sequence[PageLayout]) -> None:
    """Give running heads and feet their role, peeling each page from its edges inwards."""
    edges = [(sheet, list(_edge_rows(sheet, role))) for sheet in sheets for role in (HEADER, FOOTER)]
    places: defaultdict[tuple[int, str, int], set[int]] = defaultdict(set)  # the pages that have each row
    numbering: Counter[tuple[int, int]] = Counter()  # printed number less the page's own
    for _, rows in edges:
        for row in rows:
            places[row.role, row.letters, round(row.inset / SAME_PLACE)].add(row.page)
        numbering.update({offset for row in rows[:2] for offset in _offsets(row)})
    enough = 2 if len(sheets) <= 6 else 3
    numbered = max(enough, min(len(sheets) // 3, 10))  # a few footnote numbers may keep step by chance

    def recurs(row: _Row, sheet: PageLayout) -> bool:
        place = round(row.inset / SAME_PLACE)
        seen = [places.get((row.role, row.letters, near), ()) for near in (place - 1, place, place + 1)]
        if row.inset < 1.2 * EDGE * sheet.height and row.end - row.first <= 3:
            return sum(map(len, seen)) >= enough
        # Further in, or in many parts, it may be the head of a table or a heading that happens to open pages.
        neighbours = sum(row.page + step in pages for pages in seen for step in (-2, -1, 1, 2))
        return neighbours >= enough - 1 and sum(map(len, seen)) >= max(enough, min(len(sheets) // 2, 5))

    for sheet in sheets:
        mark_stamps(sheet.phrases, sheet.roles, sheet.rotation, sheet.width, sheet.height)
        mark_line_numbers(sheet.phrases, sheet.codes, sheet.roles, sheet.rotation, sheet.width)
    wordings = Counter((row.role, row.letters) for _, rows in edges for row in rows[:1])
    found: list[list[_Row]] = []
    for sheet, rows in edges:
        peeled = 0
        for count, row in enumerate(rows, 1):
            counts_pages = count <= 2 and any(numbering[offset] >= numbered for offset in _offsets(row))
            is_number = _PAGE_NUMBER.fullmatch(row.text) and (row.in_margin or counts_pages)
            is_running = row.in_margin and (counts_pages or (row.letters and recurs(row, sheet)))
            is_running = is_running or (counts_pages and wordings[row.role, row.letters] >= numbered)  # a short page
            if is_running and row.inset > EDGE * sheet.height:  # not "Chapter 3" at the top of page 3
                is_running = _is_small(row, sheet)
            elif len(sheets) <= 2:
                is_running = is_running or _looks_running(row, rows[count:], sheet)
            if not (is_number or is_running):
                break
            if (is_number and counts_pages) or SET_OFF < row.clearance < np.inf:
                peeled = count
        found.append(rows[:peeled])
    # A head that changes with the chapter may be on one page only, in the place and size of all the others.
    slots = Counter(row.slot for rows in found for row in rows)
    for (sheet, rows), own in zip(edges, found, strict=True):
        further = takewhile(lambda row: slots[row.slot] > max(0.7 * len(sheets), 3), rows[len(own) :])
        for row in [*own, *(row for row in further if row.clearance > SET_OFF)]:
            sheet.roles[row.first : row.end] = row.role


def _looks_running(row: _Row, further_in: list[_Row], sheet: PageLayout) -> bool:
    """Where there are no other pages to compare: small text in the margin proper, that is no sentence or note."""
    clearance = max(
        [row.clearance, *(inner.clearance for inner in further_in[:1] if inner.inset < EDGE * sheet.height)]
    )
    has_number = row.text[0].isdigit() or row.text[-1].isdigit()
    if row.inset > (1.4 if has_number else 1) * EDGE * sheet.height or clearance < 2 or CAPTION.match(row.text):
        return False
    if row.end - row.first > 3 or row.text.endswith(".") or row.text[0].islower():
        return False
    own = sheet.phrases[row.first : row.end]
    in_corners = own["left"].max() - own["right"].min() > 0.3 * sheet.width
    return bool(in_corners) or _is_small(row, sheet)


def _is_small(row: _Row, sheet: PageLayout) -> bool:
    sizes = sheet.phrases["size"]
    if (size := sizes[row.first : row.end].min()) < SMALL_TYPE:
        return True
    return bool(size < 1.1 * np.median(np.repeat(sizes, sheet.phrases["end_word"] - sheet.phrases["first_word"])))


def _offsets(row: _Row) -> list[tuple[int, int]]:
    """A page number stands first or last in its row."""
    numbers = _NUMBER.findall(row.text)
    return [(row.role, int(number) - row.page) for number in numbers[:1] + numbers[-1:] if len(number) < 7]


def _edge_rows(sheet: PageLayout, role: int) -> Iterator[_Row]:
    rows = _rows_from_edge(sheet.phrases, role == HEADER, sheet.width, sheet.height)
    grids = sheet.drawing.grids.tolist()
    for first, end, inset, share, clearance in rows:
        base, size = float(sheet.phrases["base"][first]), float(sheet.phrases["size"][first])
        if any(
            top < base < bottom and bottom - top > 0.08 * sheet.height and drawn for _, top, _, bottom, drawn in grids
        ):
            return
        spans = sorted(sheet.phrases[first:end][["left", "start", "end"]].tolist())
        text = " ".join([sheet.text[start:stop] for _, start, stop in spans])
        letters = _NOT_LETTERS.sub("", text)
        yield _Row(sheet.number, role, first, end, inset, share < MARGIN, clearance, text, letters, size)
        if share >= MARGIN:
            return


@kernel
def _rows_from_edge(
    phrases: StructArray, from_top: bool, width: float, height: float
) -> list[tuple[int, int, float, float, float]]:
    """For each row: its phrases, its inset in points and as a share of the page, and its clearance."""
    rows = [(0, 0, 0.0, 0.0, 0.0) for _ in range(0)]
    rotation = main_turn(phrases)
    upright = np.flatnonzero(phrases.rotation == rotation)
    if rotation == OBLIQUE or not len(upright):
        return rows
    height = width if rotation & 1 else height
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
