"""Joins tables of one row each into one table. Some accounting programs write every line of a page as its own table.

The rows need not have the same cells. Figures are aligned on the right, so their right edges give the columns.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from lxml import etree

from corpus.stages.read.xml import Element, element_text

# Positions are shares of a row's width.
EDGE_TOLERANCE = 0.025  # Figures whose right edges are nearer than this are in one column.
MAX_LABEL_LEFT = 0.3  # A text that starts further right is a column header.
MAX_LABEL_LENGTH = 70  # characters; a longer line without figures is prose, and ends the table.
_WIDTH = re.compile(r"(?<![\w-])width:\s*(\d{1,6}(?:\.\d+)?)")
_ATTRIBUTE_WIDTH = re.compile(r"\s*(\d{1,6}(?:\.\d+)?)")
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)[-–−( $€£]*(?:\d[\d.,]*|[-–—])[ %)]*")


class _Piece(NamedTuple):
    cell: Element
    text: str
    left: float
    right: float

    @property
    def is_figure(self) -> bool:
        return bool(_FIGURE.fullmatch(self.text))

    @property
    def is_label(self) -> bool:
        return self.left < MAX_LABEL_LEFT and any(map(str.isalpha, self.text))


class _Row(NamedTuple):
    table: Element
    pieces: list[_Piece]  # the cells with text
    kind: Literal["figures", "header", "label", "empty", "prose"]


def join_row_tables(root: Element) -> None:
    """Change the tree in place."""
    for run in list(_find_runs(root)):
        for rows in _find_tables(list(map(_read_row, run))):
            _join(rows)


def _find_runs(root: Element) -> Iterator[list[Element]]:
    """Yield each run of tables that have one row, and no text between them."""
    run: list[Element] = []
    for table in root.iter("table"):
        rows = table.iter("tr")
        if next(rows, None) is None or next(rows, None) is not None:
            continue
        if run and not _follows(run[-1], table):
            if len(run) > 1:
                yield run
            run = []
        run.append(table)
    if len(run) > 1:
        yield run


def _follows(first: Element, second: Element) -> bool:
    first, second = _outermost_wrapper(first), _outermost_wrapper(second)
    return first.getnext() is second and not (first.tail or "").strip()


def _outermost_wrapper(element: Element) -> Element:
    while element.getprevious() is None and element.getnext() is None and not (element.tail or "").strip():
        parent = element.getparent()
        if parent is None or parent.tag != "div" or (parent.text or "").strip():
            break
        element = parent
    return element


def _read_row(table: Element) -> _Row:
    cells = list(table.iter("td", "th"))
    matches = [_WIDTH.search(cell.get("style", "")) or _ATTRIBUTE_WIDTH.match(cell.get("width", "")) for cell in cells]
    widths = [float(found[1]) for found in matches if found]
    if len(widths) < len(cells) or not any(widths):
        widths = [1.0] * len(cells)
    total = sum(widths)
    pieces = [
        _Piece(cell, text, (right - width) / total, right / total)
        for cell, width, right in zip(cells, widths, accumulate(widths), strict=True)
        if (text := element_text(cell))
    ]
    if not (content := [piece for piece in pieces if piece.text != ")"]):
        return _Row(table, pieces, "prose" if pieces else "empty")
    last = content[-1]
    if last.is_figure and last.right > 1 - MAX_LABEL_LEFT - EDGE_TOLERANCE:
        return _Row(table, pieces, "figures")
    if len(last.text) > MAX_LABEL_LENGTH or (last.is_label and len(content) > 1):
        return _Row(table, pieces, "prose")
    return _Row(table, pieces, "label" if last.is_label else "header")


def _find_tables(run: Sequence[_Row]) -> Iterator[list[_Row]]:
    """Yield the rows of each table. It starts with its header or its first figures, and ends with its last figures."""
    groups: list[list[_Row]] = [[]]
    for row in run:
        if row.kind == "prose" or (row.kind == "header" and groups[-1] and groups[-1][-1].kind != "header"):
            groups.append([])
        if row.kind in ("header", "figures") or (row.kind == "label" and groups[-1]):
            groups[-1].append(row)
    for rows in groups:
        while rows and rows[-1].kind != "figures":
            rows.pop()
        if len(rows) > 1:
            yield rows


def _join(rows: Sequence[_Row]) -> None:
    edges: list[float] = []
    for right in sorted(piece.right for row in rows for piece in row.pieces if piece.is_figure):
        if not edges or right - edges[-1] > EDGE_TOLERANCE:
            edges.append(right)
    table = etree.Element("table")
    for row in rows:
        line, next_column = etree.SubElement(table, "tr"), 0
        for piece in row.pieces:
            first, last = _find_columns(piece, edges)
            if first < next_column:  # The piece shares its column with the one before it.
                piece.cell.tag, piece.cell.tail = "span", None
                piece.cell.text = ("" if piece.text == ")" else " ") + (piece.cell.text or "").strip("\n")
                line[-1].append(piece.cell)
                continue
            if first > next_column:
                etree.SubElement(line, "td", colspan=str(first - next_column))
            piece.cell.set("colspan", str(last - first + 1))
            line.append(piece.cell)
            next_column = last + 1
    rows[0].table.addprevious(table)
    for row in rows:
        row.table.clear(keep_tail=True)


def _find_columns(piece: _Piece, edges: Sequence[float]) -> tuple[int, int]:
    """Return the first and the last column of a piece. Column 0 has the labels."""
    if piece.is_label or piece.text == ")":
        return 0, 0
    columns = list(enumerate(edges, 1))
    nearest = min(columns, key=lambda column: abs(column[1] - piece.right))[0]
    covered = [k for k, edge in columns if piece.left + EDGE_TOLERANCE < edge <= piece.right + EDGE_TOLERANCE]
    return (covered[0], covered[-1]) if covered and not piece.is_figure else (nearest, nearest)
