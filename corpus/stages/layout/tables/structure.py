"""Turns an area of a page into tables with rows, columns and cells."""

from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.layout.bidi import clean_line
from corpus.stages.layout.candidate import BlockCandidate, TableCells
from corpus.stages.layout.page_layout import PageLayout, decode_text
from corpus.stages.layout.tables.area import Bounds, TableArea
from corpus.stages.layout.tables.cells import build_cells
from corpus.stages.layout.tables.columns import Columns, find_columns
from corpus.stages.layout.tables.header import arrange_header
from corpus.stages.layout.tables.header_lines import count_header_lines
from corpus.stages.layout.tables.lines import Line, describe_lines
from corpus.stages.layout.tables.numbers import PLACEHOLDERS
from corpus.stages.layout.tables.rows import find_row_starts
from corpus.stages.layout.tables.rules import TableRules, find_rules, select_verticals
from corpus.stages.layout.tables.stacks import find_table_ranges
from corpus.stages.layout.tables.turned import add_turned_phrases
from corpus.stages.layout.tables.words import read_words
from corpus.util.jit import kernel

MIN_ONE_COLUMN_ROWS = 4  # A grid of one column is a table only if it has this many ruled rows.
TOP_MARGIN, BOTTOM_MARGIN = 0.2, 0.3  # em above the first line, and below the last baseline


class _Part(NamedTuple):
    """Some consecutive lines of an area, with the columns that they have by themselves."""

    words: StructArray
    box: Bounds
    columns: Columns
    rules: TableRules
    lines: list[Line]
    scores: list[float] | None  # for each line, the probability that it is in a header


def build_tables(layout: PageLayout, area: TableArea) -> list[BlockCandidate]:
    """Return the tables in an area, from top to bottom. Each lists the phrases that it uses in `phrases`.

    A table may leave out phrases of the area, and it may add turned text that has the role BODY. No role is changed.
    """
    indices = area.phrases[layout.phrases["rotation"][area.phrases] == layout.rotation]
    if len(indices) < 2:
        return []
    indices.sort()
    return _TableBuilder(layout, area, indices).build()


class _TableBuilder:
    def __init__(self, layout: PageLayout, area: TableArea, indices: StructArray) -> None:
        self._layout, self._area = layout, area
        first, last = layout.phrases[indices[0]], layout.phrases[indices[-1]]
        size = float(first["size"])
        box = float(area.left), float(first["baseline"]) - size, float(area.right), float(last["baseline"]) + size
        self._indices, phrases, heights = add_turned_phrases(layout, indices, box)
        verticals = select_verticals(layout.drawing.verticals, box, size, area.is_grid)
        self._words, self._codes, self._phrase_lines, typed_rules = read_words(
            phrases, heights, layout.words, layout.codes, verticals, PLACEHOLDERS
        )
        self._text, self._horizontals = decode_text(self._codes), layout.drawing.horizontals
        if len(typed_rules):
            self._horizontals = np.concatenate([self._horizontals, typed_rules])
        self._scores = None
        if area.header_scores is not None:
            page_scores = np.ones(len(layout.phrases))  # Turned text is mostly in headers.
            page_scores[area.phrases] = area.header_scores
            lines = self._phrase_lines
            self._scores = np.bincount(lines, page_scores[self._indices]) / np.bincount(lines)

    def build(self) -> list[BlockCandidate]:
        tables, pending = [], [self._words] if len(self._words) else []
        while pending:
            part = self._analyse(pending.pop())
            ranges = find_table_ranges(part.lines, self._text, self._area.is_grid, part.scores)
            if ranges != [(0, len(part.lines))]:
                starts = [*(line.first_word for line in part.lines), len(part.words)]
                pending += [part.words[starts[first] : starts[end]] for first, end in ranges[::-1] if end - first > 1]
            elif len(part.lines) > 1 and (table := self._build_table(part)):
                tables.append(table)
        return tables

    def _analyse(self, words: StructArray) -> _Part:
        area = self._area
        box, size = _measure_box(words, float(area.left), float(area.right))
        verticals = select_verticals(self._layout.drawing.verticals, box, size, area.is_grid)
        columns = find_columns(words, self._codes, verticals, box[0], box[2], area.is_grid)
        rules = find_rules(columns, words, self._horizontals, verticals)
        lines, scores = describe_lines(columns, words, rules), None
        if self._scores is not None:
            scores = self._scores[words["line"][[line.first_word for line in lines]]].tolist()
        return _Part(words, box, columns, rules, lines, scores)

    def _build_table(self, part: _Part) -> BlockCandidate | None:
        layout, text, is_grid, lines = self._layout, self._text, self._area.is_grid, part.lines
        count = count_header_lines(lines, text, is_grid, part.scores)
        header = arrange_header(lines[:count], text, part.columns, part.rules, is_grid)
        row_starts = np.array(find_row_starts(lines[count:], text, is_grid), np.int64) + count
        cells, spans, boxes, edges = build_cells(part.columns, part.words, part.rules, header, row_starts, is_grid)
        rows = cells[-1]["row"] + 1
        if rows < 2 or (
            len(edges) < 3 and not (is_grid and MIN_ONE_COLUMN_ROWS <= rows <= len(part.rules.horizontals) + 1)
        ):
            return None
        texts = [text[start:end] for start, end in spans.tolist()]
        if not text.isascii():
            texts = [line if line.isascii() else clean_line(line) for line in texts]
        if layout.rotation:
            boxes = np.column_stack(layout.to_displayed_place(*boxes.T)[1:])
        body = lines[count:]
        is_numeric = 2 * sum(line.is_data for line in body) > sum(not line.is_label for line in body)
        first_line, last_line = part.words[0]["line"], part.words[-1]["line"]
        return BlockCandidate(
            "table",
            [""],
            [layout.to_displayed_place(*part.box)],
            *part.box,
            size=lines[0].size,
            rotation=layout.rotation,
            cells=TableCells(cells, texts, boxes / layout.scale, [layout.number] * len(texts), is_numeric),
            borders=edges[1:-1].tolist(),
            phrases=self._indices[(first_line <= self._phrase_lines) & (self._phrase_lines <= last_line)].tolist(),
        )


@kernel
def _measure_box(words: StructArray, left: float, right: float) -> tuple[Bounds, float]:
    """Return the box of a table that has these words and lies between `left` and `right`, and its font size."""
    top = np.inf
    for word in words:
        left, top, right = min(left, word.left), min(top, word.top), max(right, word.right)
    size = float(words[0].size)
    return (left, top - TOP_MARGIN * size, right, words[-1].baseline + BOTTOM_MARGIN * size), size
