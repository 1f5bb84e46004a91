"""Finds the page furniture: running headers, running footers and page numbers, which repeat at the edges of pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import OBLIQUE, StructArray
from corpus.stages.layout.keywords import CAPTION, PAGE_NUMBER
from corpus.stages.layout.lines import FOOTER, HEADER, find_main_rotation
from corpus.stages.layout.margin_noise import MARGIN_SHARE, mark_line_numbers, mark_stamps
from corpus.stages.layout.page_layout import PageLayout
from corpus.util.jit import kernel

MAX_EDGE_ROWS = 5  # rows of text that are examined at the top, and again at the bottom
MAX_INSET = 0.2  # share of the page's height; a repeated row further from the edge is not furniture
SMALL_FONT_SIZE = 10.5  # points
POSITION_TOLERANCE = 6.0  # points; scans shift this much from page to page
MIN_CLEARANCE = 1.45  # em between baselines; furniture is further from the body than the body's lines are apart

_NUMBER = re.compile(r"\d+")
_NOT_LETTERS = re.compile(r"[\W\d_]+")


class _EdgeRow(NamedTuple):
    """A row of text near the top or the bottom of a page."""

    page: int
    role: int  # HEADER or FOOTER
    first: int  # `first` and `end` give the range of its phrases.
    end: int
    inset: float  # points from its edge of the page
    in_margin: bool
    clearance: float  # em to the next row, going away from the edge
    text: str
    letters: str  # the text without digits, spaces and punctuation
    size: float

    @property
    def placement(self) -> tuple[int, int, int]:
        return self.role, round(self.inset), round(self.size)


def mark_furniture(layouts: Sequence[PageLayout]) -> None:
    """Give the role HEADER or FOOTER to the phrases that are furniture, working inwards from each page's edges."""
    edge_rows = [(layout, list(_read_edge_rows(layout, role))) for layout in layouts for role in (HEADER, FOOTER)]
    # For each row, this holds the pages that have it.
    pages_by_row: defaultdict[tuple[int, str, int], set[int]] = defaultdict(set)
    # This counts each difference between a printed number and the index of its page.
    offset_counts: Counter[tuple[int, int]] = Counter()
    for _, rows in edge_rows:
        for row in rows:
            pages_by_row[row.role, row.letters, round(row.inset / POSITION_TOLERANCE)].add(row.page)
        offset_counts.update({offset for row in rows[:2] for offset in _page_number_offsets(row)})
    min_repeats = 2 if len(layouts) <= 6 else 3
    # This limit is higher because a few footnote numbers may rise with the page numbers by chance.
    min_numbered_pages = max(min_repeats, min(len(layouts) // 3, 10))

    def is_repeated(row: _EdgeRow, layout: PageLayout) -> bool:
        position = round(row.inset / POSITION_TOLERANCE)
        page_sets = [
            pages_by_row.get((row.role, row.letters, near), ()) for near in (position - 1, position, position + 1)
        ]
        if row.inset < 1.2 * MARGIN_SHARE * layout.height and row.end - row.first <= 3:
            return sum(map(len, page_sets)) >= min_repeats
        # A row that is further from the edge, or has many parts, may be a table header or a heading that happens to
        # start several pages. It must therefore also occur on nearby pages.
        nearby_pages = sum(row.page + step in pages for pages in page_sets for step in (-2, -1, 1, 2))
        min_pages = max(min_repeats, min(len(layouts) // 2, 5))
        return nearby_pages >= min_repeats - 1 and sum(map(len, page_sets)) >= min_pages

    for layout in layouts:
        mark_stamps(layout.phrases, layout.roles, layout.rotation, layout.width, layout.height)
        mark_line_numbers(layout.phrases, layout.codes, layout.roles, layout.rotation, layout.width)
    text_counts = Counter((row.role, row.letters) for _, rows in edge_rows for row in rows[:1])
    found: list[list[_EdgeRow]] = []
    for layout, rows in edge_rows:
        furniture_rows = 0
        for count, row in enumerate(rows, 1):
            follows_page_count = count <= 2 and any(
                offset_counts[offset] >= min_numbered_pages for offset in _page_number_offsets(row)
            )
            is_page_number = PAGE_NUMBER.fullmatch(row.text) and (row.in_margin or follows_page_count)
            is_running = row.in_margin and (follows_page_count or (row.letters and is_repeated(row, layout)))
            # On a short page, the footer may be far from the margin.
            is_running = is_running or (follows_page_count and text_counts[row.role, row.letters] >= min_numbered_pages)
            # The size test excludes "Chapter 3" at the top of page 3.
            if is_running and row.inset > MARGIN_SHARE * layout.height:
                is_running = _has_small_font(row, layout)
            elif len(layouts) <= 2:
                is_running = is_running or _looks_like_furniture(row, rows[count:], layout)
            if not (is_page_number or is_running):
                break
            if (is_page_number and follows_page_count) or MIN_CLEARANCE < row.clearance < np.inf:
                furniture_rows = count
        found.append(rows[:furniture_rows])
    # A header that changes with the chapter may occur on one page only, with the position and size of all the others.
    placement_counts = Counter(row.placement for rows in found for row in rows)
    for (layout, rows), marked in zip(edge_rows, found, strict=True):
        inner_rows = takewhile(
            lambda row: placement_counts[row.placement] > max(0.7 * len(layouts), 3), rows[len(marked) :]
        )
        for row in [*marked, *(row for row in inner_rows if row.clearance > MIN_CLEARANCE)]:
            layout.roles[row.first : row.end] = row.role


def _looks_like_furniture(row: _EdgeRow, inner_rows: list[_EdgeRow], layout: PageLayout) -> bool:
    """Return whether a row looks like furniture, in a document with too few pages to compare.

    It must be small text in the margin itself, and must not be a sentence or a note.
    """
    clearance = max(
        [row.clearance, *(inner.clearance for inner in inner_rows[:1] if inner.inset < MARGIN_SHARE * layout.height)]
    )
    has_number = row.text[0].isdigit() or row.text[-1].isdigit()
    if (
        row.inset > (1.4 if has_number else 1) * MARGIN_SHARE * layout.height
        or clearance < 2
        or CAPTION.match(row.text)
    ):
        return False
    if row.end - row.first > 3 or row.text.endswith(".") or row.text[0].islower():
        return False
    phrases = layout.phrases[row.first : row.end]
    in_corners = phrases["left"].max() - phrases["right"].min() > 0.3 * layout.width
    return bool(in_corners) or _has_small_font(row, layout)


def _has_small_font(row: _EdgeRow, layout: PageLayout) -> bool:
    """Return whether the row's font is small, or at most a little larger than is usual on the page."""
    sizes = layout.phrases["size"]
    if (size := sizes[row.first : row.end].min()) < SMALL_FONT_SIZE:
        return True
    return bool(size < 1.1 * np.median(np.repeat(sizes, layout.phrases["end_word"] - layout.phrases["first_word"])))


def _page_number_offsets(row: _EdgeRow) -> list[tuple[int, int]]:
    """Return how far the row's first and last numbers are from the page's index. A page number is one of the two."""
    numbers = _NUMBER.findall(row.text)
    return [(row.role, int(number) - row.page) for number in numbers[:1] + numbers[-1:] if len(number) < 7]


def _read_edge_rows(layout: PageLayout, role: int) -> Iterator[_EdgeRow]:
    """Yield the rows from the top (HEADER) or bottom (FOOTER) inwards, up to a table or the end of the margin."""
    rows = _measure_edge_rows(layout.phrases, role == HEADER, layout.width, layout.height)
    grids = layout.drawing.grids.tolist()
    for first, end, inset, share, clearance in rows:
        baseline, size = float(layout.phrases["baseline"][first]), float(layout.phrases["size"][first])
        if any(
            top < baseline < bottom and bottom - top > 0.08 * layout.height and dividers
            for _, top, _, bottom, dividers in grids
        ):
            return
        spans = sorted(layout.phrases[first:end][["left", "start", "end"]].tolist())
        text = " ".join([layout.text[start:stop] for _, start, stop in spans])
        letters = _NOT_LETTERS.sub("", text)
        yield _EdgeRow(layout.number, role, first, end, inset, share < MAX_INSET, clearance, text, letters, size)
        if share >= MAX_INSET:
            return


@kernel
def _measure_edge_rows(
    phrases: StructArray, from_top: bool, width: float, height: float
) -> list[tuple[int, int, float, float, float]]:
    """Return, for each row, its range of phrases, its inset in points and as a share of the page, and its clearance."""
    rows = [(0, 0, 0.0, 0.0, 0.0) for _ in range(0)]
    rotation = find_main_rotation(phrases)
    main_phrases = np.flatnonzero(phrases.rotation == rotation)
    if rotation == OBLIQUE or not len(main_phrases):
        return rows
    height = width if rotation & 1 else height
    index, stop, step = (
        (main_phrases[0], main_phrases[-1] + 1, 1) if from_top else (main_phrases[-1], main_phrases[0] - 1, -1)
    )
    while index != stop and len(rows) < MAX_EDGE_ROWS:
        outer = index
        while index != stop and abs(phrases[index].baseline - phrases[outer].baseline) < 0.5 * phrases[outer].size:
            index += step
        baseline = np.float64(phrases[outer].baseline)
        clearance = (
            np.inf
            if index == stop
            else abs(phrases[index].baseline - baseline) / min(phrases[index].size, phrases[outer].size)
        )
        first, end = (outer, index) if from_top else (index + 1, outer + 1)
        inset = baseline if from_top else height - baseline
        rows.append((first, end, inset, inset / height, clearance))
    return rows
