"""Takes a page's tables and figures out of its running text."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from corpus.model.document import Place
from corpus.stages.layout.bidi import clean_line
from corpus.stages.layout.cues import CAPTION, SOURCE_NOTE
from corpus.stages.layout.drawing import BAR, PHOTO, SKETCH
from corpus.stages.layout.letters import ASCENT, DESCENT
from corpus.stages.layout.lines import BODY, FLOAT
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.passage import Passage, PassageCell
from corpus.stages.layout.tables import take_tables
from corpus.stages.layout.tables.cells import Table
from corpus.stages.layout.tables.chunks import Chunk, chunks_of, into_lines

MIN_FIGURE = 45.0  # points each way; a smaller picture is an icon or an ornament
MIN_MARKS = 4  # in a drawing; fewer are a frame or a banner
LABEL_REACH = 14.0  # points from a drawing to the labels of its axes
LONG_LABEL = 45  # characters; a figure in which most text is longer is a box of prose


def take_floats(sheet: PageLayout) -> list[tuple[Passage, int]]:
    """Each with its place in the order of drawing, or -1."""
    tables = [
        (
            _table_passage(table, sheet),
            _first_drawn(sheet, table.slots[-1].chunks or [c for s in table.slots for c in s.chunks]),
        )
        for table in take_tables(sheet)
    ]
    return tables + list(_figures(sheet, [table for table, _ in tables]))


def _first_drawn(sheet: PageLayout, chunks: list[Chunk]) -> int:
    return int(sheet.phrases["first_drawn"][chunks[0].phrase]) if chunks else -1


def _place(sheet: PageLayout, chunk: Chunk) -> Place:
    return sheet.shown(chunk.left, chunk.base - ASCENT * chunk.size, chunk.right, chunk.base + DESCENT * chunk.size)


def _table_passage(table: Table, sheet: PageLayout) -> Passage:
    edges, cells = [table.box[0], *table.borders, table.box[2]], []
    for _, group in groupby(table.slots, key=lambda slot: slot.row):
        slots = list(group)
        _, top, _, bottom = table.box
        if chunk := next((slot.chunks[0] for slot in slots if slot.chunks), None):
            top, bottom = chunk.base - ASCENT * chunk.size, chunk.base + DESCENT * chunk.size
        for slot in slots:
            lines = [clean_line(chunk.text) for chunk in slot.chunks] or [""]
            places = [_place(sheet, chunk) for chunk in slot.chunks] or [
                sheet.shown(edges[slot.column], top, edges[slot.end_column], bottom)
            ]
            spans = slot.end_row - slot.row, slot.end_column - slot.column
            cells.append(PassageCell(slot.row, slot.column, *spans, slot.row < table.header_rows, lines, places))
    return Passage(
        "table",
        [""],
        [sheet.shown(*table.box)],
        *table.box,
        rotation=sheet.rotation,
        cells=cells,
        borders=table.borders,
    )


def _figures(sheet: PageLayout, tables: list[Passage]) -> Iterator[tuple[Passage, int]]:
    for picture in _pictures(sheet):
        left, top, right, bottom = picture[:4]
        is_drawing = picture[SKETCH] + picture[BAR] >= MIN_MARKS
        if min(right - left, bottom - top) < MIN_FIGURE or not (is_drawing or picture[PHOTO]):
            continue
        if any(
            left < table.right and table.left < right and top < table.bottom and table.top < bottom for table in tables
        ):
            continue
        x, y = sheet.middles
        reach = LABEL_REACH * is_drawing
        near = (
            (sheet.phrases["right"] > left - reach)
            & (sheet.phrases["left"] < right + reach)
            & (y > top - reach / 2)
            & (y < bottom + reach)
        )
        chunks = chunks_of(sheet, np.flatnonzero(near & (sheet.roles == BODY)))
        within = [chunk for chunk in chunks if left < x[chunk.phrase] < right and top < y[chunk.phrase] < bottom]
        wordy = sum(len(chunk.text) for chunk in within if len(chunk.text) > LONG_LABEL or sheet.prose[chunk.phrase])
        if wordy > 0.5 * sum(len(chunk.text) for chunk in within) > 0:
            continue
        labels = [chunk for chunk in chunks if is_drawing and _is_label(chunk, sheet, chunk in within)]
        sheet.roles[[chunk.phrase for chunk in labels]] = FLOAT
        words = " ".join(clean_line(chunk.text) for line in into_lines(labels) for chunk in line)
        box = left, top, right, bottom
        yield (
            Passage("figure", [words], [sheet.shown(*box)], *box, rotation=sheet.rotation),
            _first_drawn(sheet, labels),
        )


def _pictures(sheet: PageLayout) -> list[list[float]]:
    """The page's pictures, with all that is drawn across one grid (the axes of a chart) as one."""
    pictures: list[list[float]] = sheet.drawing.pictures.tolist()
    for *grid, _ in sheet.drawing.grids.tolist():
        left, top, right, bottom = grid
        own = [p for p in pictures if p[0] < right and left < p[2] and p[1] < bottom and top < p[3] and not p[PHOTO]]
        counts = [sum(picture[kind] for picture in own) for kind in (SKETCH, BAR, PHOTO)]
        if sum(counts) >= MIN_MARKS:
            sides = [end(box[side] for box in (grid, *own)) for side, end in enumerate((min, min, max, max))]
            pictures = [picture for picture in pictures if picture not in own] + [sides + counts]
    return pictures


def _is_label(chunk: Chunk, sheet: PageLayout, is_within: bool) -> bool:
    if sheet.prose[chunk.phrase] or CAPTION.match(chunk.text) or SOURCE_NOTE.match(chunk.text):
        return False
    return is_within or len(chunk.text) < LONG_LABEL // 2
