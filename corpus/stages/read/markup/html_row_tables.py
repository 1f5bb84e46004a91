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
MIN_FIGURE_RIGHT = 0.5  # A number that ends further left numbers a heading or an item.
HALF_FIGURE_WIDTH = 0.03
MAX_YEAR_REACH = 0.16  # A year is the header of the figures that are this near to it, or nearer.
MAX_LABEL_LENGTH = 70  # characters; a longer line without figures is prose, and ends the table.
_WIDTH = re.compile(r"(?<![\w-])width:\s*(\d{1,6}(?:\.\d+)?)")
_ALIGNMENT = re.compile(r"text-align:\s*(\w+)")
_ATTRIBUTE_WIDTH = re.compile(r"\s*(\d{1,6}(?:\.\d+)?)")
_YEAR = r"(?:19|20)\d\d\b|\d\d?[./]\d\d?[./]\d\d(?:\d\d)?\b"  # It may be part of a date, such as 31.12.17.
_HAS_YEAR = re.compile(_YEAR)
_FIGURE = re.compile(rf"(?!(?:{_YEAR})$)[-–−( $€£]*(?:\d[\d.,]*|[-–—])[ %)]*")


class _Piece(NamedTuple):
    cell: Element
    text: str
    left: float
    right: float

    @property
    def is_figure(self) -> bool:
        return bool(_FIGURE.fullmatch(self.text))

    @property
    def centre(self) -> float:
        """About the middle of the text, which may be at one side of a wide cell."""
        found = _ALIGNMENT.search(self.cell.get("style", ""))
        sides = {"left": self.left + HALF_FIGURE_WIDTH, "right": self.right - HALF_FIGURE_WIDTH}
        alignment = found[1] if found else self.cell.get("align", "right" if self.left < MAX_LABEL_LEFT else "")
        return sides.get(alignment, (self.left + self.right) / 2)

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
    if last.is_figure and last.right > MIN_FIGURE_RIGHT:
        return _Row(table, pieces, "figures")
    if len(last.text) > MAX_LABEL_LENGTH or (last.is_label and len(content) > 1):
        return _Row(table, pieces, "prose")
    return _Row(table, pieces, "label" if last.is_label else "header")


def _find_tables(run: Sequence[_Row]) -> Iterator[list[_Row]]:
    """Yield the rows of each table. It starts with its header or its first figures, and ends with its last figures."""
    groups: list[list[_Row]] = [[]]
    for row in run:
        if row.kind == "prose" or (row.kind == "header" and _is_complete(groups[-1])):
            groups.append([])
        if row.kind in ("header", "figures") or (row.kind == "label" and groups[-1]):
            groups[-1].append(row)
    for rows in groups:
        while rows and rows[-1].kind != "figures":
            rows.pop()
        if len(rows) > 1:
            yield rows


def _is_complete(rows: Sequence[_Row]) -> bool:
    """Return whether another header row starts a new table. A label may come between the years and the currency."""
    if not rows or rows[-1].kind == "header":
        return False
    has_years = any(_HAS_YEAR.search(piece.text) for row in rows if row.kind == "header" for piece in row.pieces)
    return not has_years or any(row.kind == "figures" for row in rows)


def _join(rows: Sequence[_Row]) -> None:
    edges: list[float] = []
    for right in sorted(piece.right for row in rows for piece in row.pieces if piece.is_figure):
        if not edges or right - edges[-1] > EDGE_TOLERANCE:
            edges.append(right)
    table = etree.Element("table")
    for row in rows:
        line, next_column = etree.SubElement(table, "tr"), 0
        for piece in row.pieces:
            first, last = _find_columns(piece, row, edges)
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


def _find_columns(piece: _Piece, row: _Row, edges: Sequence[float]) -> tuple[int, int]:
    """Return the first and the last column of a piece. Column 0 has the labels."""
    if piece.is_label or piece.text == ")":
        return 0, 0
    centres = {column: edge - HALF_FIGURE_WIDTH for column, edge in enumerate(edges, 1)}
    centre = piece.right - HALF_FIGURE_WIDTH if piece.is_figure else piece.centre
    columns = [min(centres, key=lambda column: abs(centres[column] - centre))]
    if row.kind == "header" and _HAS_YEAR.search(piece.text):  # It may have a column of items and one of their sums.
        for column, position in centres.items():
            nearest = min(row.pieces, key=lambda other: abs(other.centre - position))
            if nearest is piece and abs(centre - position) <= MAX_YEAR_REACH:
                columns.append(column)
    return min(columns), max(columns)
