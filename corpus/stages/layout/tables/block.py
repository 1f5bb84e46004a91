"""Converts the candidate of a table to a block of the document model."""

from itertools import pairwise, repeat

import numpy as np

from corpus.model.document import Block, Box, Cell
from corpus.stages.layout.candidate import BlockCandidate, TableCells
from corpus.words.dehyphenate import DocumentVocabulary, join_lines


def build_table_block(candidate: BlockCandidate, vocabulary: DocumentVocabulary) -> Block:
    assert candidate.cells
    records = candidate.cells.records
    texts, pages, cell_boxes = _join_cell_lines(candidate.cells, vocabulary)
    rows, columns = records["row"], records["column"]
    spans = (records["end_row"] - rows).tolist(), (records["end_column"] - columns).tolist()
    is_header = records["is_header"].tolist()
    cells = list(map(Cell, rows.tolist(), columns.tolist(), *spans, texts, pages, cell_boxes, is_header))
    row_texts: dict[int, list[str]] = {place[0]: [] for place in candidate.places}  # by page
    for first, end in pairwise([0, *(np.flatnonzero(rows[1:] != rows[:-1]) + 1).tolist(), len(cells)]):
        row_texts[pages[first]].append("\t".join(texts[first:end]))
    page_texts = ["\n".join(page_rows) for page_rows in row_texts.values()]
    boxes, start = [], 0
    for place, text in zip(candidate.places, page_texts, strict=True):
        boxes.append(Box(*place, start, start + len(text)))
        start += len(text) + 1  # A line break follows the page's last row.
    return Block("table", "\n".join(page_texts), candidate.page, boxes, cells=cells)


def _join_cell_lines(cells: TableCells, vocabulary: DocumentVocabulary) -> tuple[list[str], list[int], list[list[Box]]]:
    """Return the text, the page and the boxes of each cell. Most cells have one line, which needs no joining."""
    counts, lines = cells.records["line_count"], cells.lines
    first_lines = counts.cumsum() - counts
    firsts = first_lines.tolist()
    texts, pages = [lines[k] for k in firsts], [cells.pages[k] for k in firsts]
    defaults = map(repeat, Box._field_defaults.values())
    fields = zip(pages, *cells.boxes[first_lines].T.tolist(), repeat(0), map(len, texts), *defaults, strict=False)
    boxes = [[box] for box in map(tuple.__new__, repeat(Box), fields)]  # Box() is several times slower.
    needs_joining = counts > 1
    if "\ufffd" in (text := "".join(texts)) or "\xad" in text:
        needs_joining[:] = True
    if indices := needs_joining.nonzero()[0].tolist():
        firsts.append(len(lines))
        for k in indices:
            first, end = firsts[k], firsts[k + 1]
            places = [(pages[k], *box) for box in cells.boxes[first:end].tolist()]
            texts[k], boxes[k] = join_lines(lines[first:end], places, vocabulary)
    return texts, pages, boxes
