"""Finds the tables that plain text sets in columns with spaces or tabs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpus.model.cells import CellColumns
from corpus.model.document import Block, Cell
from corpus.model.text import normalise
from corpus.stages.read.tables import build_table, mark_header

MIN_ROWS = 3  # rows with several cells
MAX_LINES_BETWEEN_ROWS = 4  # blank lines, rules, subheadings and the first lines of long labels
MAX_LINE_LENGTH = 400  # characters
MIN_FIGURE_SHARE = 0.6  # of the cells right of the first column; without figures, a table needs three columns
MAX_WORDS_PER_CELL = 4  # on average, in a table without figures; more words are prose
MIN_ALIGNED_SHARE = 0.8  # of the cells in a table without figures; the gaps of justified prose are not aligned
_GAP = re.compile(r"[^\s.!?:] {2,}\S|\S {3,}\S|\S *\t\s*\S|\.\.\.\. *[$(\d]")
_BORDER = re.compile(r"(?<!\S)[|│](?!\S)")
_LEADER = re.compile(r"(?: ?\.){4,}")
# A currency sign may stand apart from its number.
_CELL = re.compile(r"(?:[$€£¥] +(?=[\d(.—–-]))?\S+(?:(?<![\d)]) (?=[$€£¥])\S+| (?![$€£¥])\S+)*")
_RULE = re.compile(r"[\s+|]*(?:[-=_─═]{3,}[\s+|]*)++[-=_\s]*")
_FIGURE = re.compile(r"[-–−(+$€£¥ ]*\.?\d[\d.,:/ -]*[ %)€*]*|[$€£¥ ]*[-–—]+")
_LIST_MARKER = re.compile(r"[-*•+o]|\(?\w{1,3}[.)]|\[\w+\]|[\d.]+\.")
_CODE = re.compile(r"[{};]\s*$|/\*|//|\s#\s|\s=\s", re.MULTILINE)


class _Piece(NamedTuple):
    start: int
    end: int
    text: str


def iter_tables(lines: Sequence[str], max_cells: int) -> Iterator[tuple[int, int, Block]]:
    """Yield the index of each table's first line, the index after its last line, and the table."""
    run: list[int] = []
    for index, line in enumerate(lines):
        if ("  " in line or "\t" in line or "...." in line) and _is_row(line):
            if run and not _continues(lines[run[-1] + 1 : index], lines[run[-1]], line):
                yield from _make_table(lines, run, max_cells)
                run = []
            run.append(index)
    yield from _make_table(lines, run, max_cells)


def _split(line: str) -> list[_Piece]:
    if _RULE.fullmatch(line):
        return []
    if len(line) > 1 and line[0] == line[-1] and line[0] in "*#":  # The line is inside a box.
        line = f" {line[1:-1]}"
    line = _BORDER.sub(" ", line)
    line = _LEADER.sub(lambda leader: " " * len(leader[0]), line.replace("\t", " \t ").expandtabs())
    return [_Piece(*found.span(), text) for found in _CELL.finditer(line) if (text := normalise(found[0]))]


def _is_row(line: str) -> bool:
    if len(line) > MAX_LINE_LENGTH or not _GAP.search(line):
        return False
    pieces = _split(line)
    return len(pieces) > 2 or (len(pieces) == 2 and not _LIST_MARKER.fullmatch(pieces[0].text))


def _continues(between: Sequence[str], above: str, below: str) -> bool:
    """Return whether two rows belong to one table. A line of prose between them reaches into their last column."""
    if not between or len(between) > MAX_LINES_BETWEEN_ROWS:
        return not between
    last_column = min(_split(above)[-1].start, _split(below)[-1].start)
    pieces = [piece for line in between for piece in _split(line)]
    if any(not line.strip() for line in between) and _FIGURE.fullmatch(_split(above)[-1].text):
        header = _split(below)[1:]
        if not any(_FIGURE.fullmatch(piece.text) for piece in header) and len(header) > 1:
            return False
    return all(piece.end <= last_column or 2 * piece.start > last_column for piece in pieces)


def _make_table(lines: Sequence[str], run: Sequence[int], max_cells: int) -> Iterator[tuple[int, int, Block]]:
    if len(run) < MIN_ROWS:
        return
    start, end = run[0], run[-1] + 1
    rows = list(filter(None, map(_split, lines[start:end])))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width = max(widths, key=lambda count: (widths[count] > 1, count))
    # The fullest rows define the columns. A header that spans columns is not among them.
    full_rows = [row for row in rows if len(row) == width]
    columns = [(min(p.start for p in pieces), max(p.end for p in pieces)) for pieces in zip(*full_rows, strict=True)]
    has_gutters = all(columns[k][1] < columns[k + 1][0] for k in range(width - 1))
    if not _is_table(rows, full_rows, has_gutters, "\n".join(lines[start:end])):
        return
    cells = [cell for number, row in enumerate(rows) for cell in _place(row, number, columns)]
    while end < len(lines) and _RULE.fullmatch(lines[end]):
        end += 1
    yield start, end, mark_header(build_table(CellColumns.from_cells(cells), None, max_cells))


def _is_table(rows: list[list[_Piece]], full_rows: list[list[_Piece]], has_gutters: bool, text: str) -> bool:
    others = [piece.text for row in full_rows for piece in row[1:]]
    if len(full_rows) < 2 or _CODE.search(text):
        return False
    figures = sum(bool(_FIGURE.fullmatch(other)) for other in others)
    if figures >= MIN_FIGURE_SHARE * len(others):
        return True
    pieces = [piece for row in rows for piece in row]
    starts, ends = Counter(piece.start for piece in pieces), Counter(piece.end for piece in pieces)
    aligned = sum(2 * max(starts[piece.start], ends[piece.end]) > len(full_rows) for piece in pieces)
    return (
        has_gutters
        and len(full_rows[0]) > 2
        and len(full_rows) >= max(MIN_ROWS, len(rows) / 2)
        and aligned >= MIN_ALIGNED_SHARE * len(pieces)
        and sum(len(piece.text.split()) for piece in pieces) <= MAX_WORDS_PER_CELL * len(pieces)
    )


def _place(row: Sequence[_Piece], number: int, columns: Sequence[tuple[int, int]]) -> list[Cell]:
    """Put each piece of a row in the columns that it overlaps, or else in the nearest one."""
    if len(row) == len(columns):
        return [Cell(number, column, 1, 1, piece.text) for column, piece in enumerate(row)]
    cells: list[Cell] = []
    for piece in row:
        overlaps = [min(piece.end, end) - max(piece.start, start) for start, end in columns]
        covered = [k for k, overlap in enumerate(overlaps) if overlap > 0] or [overlaps.index(max(overlaps))]
        if cells and cells[-1].column_span > 1 and cells[-1].column < covered[0]:
            cells[-1].column_span = min(cells[-1].column_span, covered[0] - cells[-1].column)
        first = max(covered[0], cells[-1].column + cells[-1].column_span if cells else 0)
        cells.append(Cell(number, first, 1, max(covered[-1] + 1 - first, 1), piece.text))
    return cells
