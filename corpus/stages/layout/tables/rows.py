"""Finds the rows of a region: which of its lines belong together, and which rows are its header."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from corpus.stages.layout.keywords import CONNECTING_WORDS
from corpus.stages.layout.tables.chunks import Chunk, ChunkLine
from corpus.stages.layout.tables.text import RuleSegment, TableRegion

MAX_HEADER_LINES = 9
BLANK_LINE_PITCH = 2.0  # em between baselines
_UNFINISHED_ENDINGS = (",", "-", *(f" {word}" for word in CONNECTING_WORDS))
_LIST_MARKER = re.compile(r"[a-z]\) ")
_YEAR = re.compile(r"(?:\d\d?, ?|\D{0,2})(?:19|20)\d\d(?:\W{1,3}\d{2,4})?\W{0,3}\w?\W?")


@dataclass(slots=True)
class GridRow:
    lines: list[ChunkLine]
    rules: list[RuleSegment]  # the rules between this row and the row above
    is_header: bool = False


def find_rows(region: TableRegion, borders: list[float]) -> list[GridRow]:
    """Group the lines of a region into rows. The rules cut them into bands, and a band may hold several rows."""
    lines = region.lines
    rules_above = [[], *(_find_rules_between(region, above, below) for above, below in pairwise(lines))]
    width = region.box[2] - region.box[0]
    has_long_rule = [sum(end - start for _, start, end in rules) > 0.8 * width for rules in rules_above]
    header_lines = _count_header_lines(lines, has_long_rule, region.is_grid)
    band_starts = [
        k
        for k in range(len(lines))
        if k in (0, header_lines) or (rules_above[k] and (k < header_lines or region.is_grid or has_long_rule[k]))
    ]
    bands = list(pairwise([*band_starts, len(lines)]))
    ruled_throughout = sum(first >= header_lines for first, _ in bands) >= (2 if region.is_grid else 4)
    # If several rows lie between the rules, then the rules only shade or underline some of the rows.
    if sum(end - first > 3 and _contains_several_rows(lines[first:end]) for first, end in bands) >= 2:
        ruled_throughout = False
    label_column_end = max((line[0].right for line in lines if line[0].end_column == 1), default=0.0)
    rows = []
    for first, end in bands:
        band = lines[first:end]
        if end <= header_lines:
            cuts = [k for k in range(1, len(band)) if _is_under_spanning_cell(band[k - 1], band[k])]
        elif (
            ruled_throughout or (len(bands) < 4 and region.is_grid and not _is_regular(band))
        ) and not _contains_several_rows(band):
            cuts = _find_starts_after_blank_lines(band)
            if not region.is_grid and _contains_header(band):
                cuts = _find_row_starts(band, label_column_end)
        else:
            cuts = _find_row_starts(band, label_column_end)
        rows += [
            GridRow(band[a:b], rules_above[first + a], end <= header_lines) for a, b in pairwise([0, *cuts, len(band)])
        ]
    for above, row in pairwise(rows):
        if not above.is_header and _ends_with_next_label(above.lines, row.lines[0]):
            row.lines.insert(0, above.lines.pop())
    return rows


def _ends_with_next_label(lines: list[ChunkLine], below: ChunkLine) -> bool:
    """Return whether a row's last line starts the label of the next row, which continues in lower case."""
    last, rest = lines[-1], below[0]
    starts_label = len(lines) > 1 and len(last) == 1 and not last[0].first_column and last[0].text[0].isupper()
    continues_label = not rest.first_column and rest.text[0].islower() and not _LIST_MARKER.match(rest.text)
    return starts_label and continues_label and _has_data(below) and _has_data(lines[-2])


def _find_rules_between(region: TableRegion, above: ChunkLine, below: ChunkLine) -> list[RuleSegment]:
    """Return the rules between two lines, except those that only underline a word."""
    top, bottom = above[0].baseline, below[0].baseline - 0.45 * below[0].size
    return [
        rule
        for rule in region.horizontals
        if top < rule[0] < bottom
        and not (
            rule[0] - top < 0.25 * above[0].size
            and any(chunk.left - 2 < rule[1] and rule[2] < chunk.right + 2 for chunk in above)
        )
    ]


def _has_data(line: ChunkLine) -> bool:
    """Return whether at least half of the cells after the first column are numbers other than years."""
    values = [chunk for chunk in line if chunk.first_column]
    if not values:
        return False
    return 2 * sum(chunk.is_number and not _YEAR.fullmatch(chunk.text) for chunk in values) >= len(values)


def _count_header_lines(lines: list[ChunkLine], has_long_rule: list[bool], is_grid: bool) -> int:
    """Return the number of header lines: those before the first line of numbers, or else before the first long rule."""
    limit = min(len(lines), MAX_HEADER_LINES + 1)
    first_data = next((k for k in range(limit) if _has_data(lines[k])), None)
    ruled_lines = [k for k in range(1, limit if first_data is None else first_data + 1) if has_long_rule[k]]
    if first_data is None:
        return ruled_lines[0] if ruled_lines else 1
    if not first_data:
        return int(has_long_rule[1] and not has_long_rule[min(2, len(lines) - 1)])
    while first_data > 1 and len(lines[first_data - 1]) == 1 and _is_subheading(lines[first_data - 1][0]):
        first_data -= 1  # This line is a subheading, or the start of a long label.
    ruled_lines = [k for k in ruled_lines if k <= first_data]
    if ruled_lines and (
        is_grid
        or (
            first_data - ruled_lines[-1] <= 2
            and any(line[0].first_column == 0 for line in lines[ruled_lines[-1] : first_data])
        )
    ):
        has_spanning_cell = any(
            chunk.end_column - chunk.first_column > 1 for line in lines[: ruled_lines[0]] for chunk in line
        )
        return ruled_lines[-1] if has_spanning_cell or len(ruled_lines) == 1 else ruled_lines[0]
    return first_data


def _is_subheading(chunk: Chunk) -> bool:
    return not chunk.first_column and not chunk.text.startswith("(")  # "(in millions)" belongs to the header.


def _is_under_spanning_cell(above: ChunkLine, below: ChunkLine) -> bool:
    """Return whether a cell of the upper line spans several cells of the lower line."""
    return any(
        sum(over.first_column < chunk.end_column and chunk.first_column < over.end_column for chunk in below) > 1
        for over in above
    )


def _find_starts_after_blank_lines(lines: list[ChunkLine]) -> list[int]:
    """Return the indices of the lines that follow a blank line and have text in the first column and in another."""
    return [
        k
        for k, (above, line) in enumerate(pairwise(lines), 1)
        if line[0].baseline - above[0].baseline > BLANK_LINE_PITCH * line[0].size
        and len(line) > 1
        and not line[0].first_column
    ]


def _contains_header(lines: list[ChunkLine]) -> bool:
    """Return whether a band holds more than one row, because it has a blank line or has words above numbers."""
    has_blank = any(
        below[0].baseline - above[0].baseline > BLANK_LINE_PITCH * below[0].size for above, below in pairwise(lines)
    )
    return has_blank or (_has_data(lines[-1]) and any(len(line) > 2 and not _has_data(line) for line in lines[:-1]))


def _is_regular(lines: list[ChunkLine]) -> bool:
    """Return whether nearly every line has all the columns, as is usual for rows without rules between them."""
    max_cells = max(map(len, lines))
    return len(lines) >= 3 and sum(len(line) == max_cells for line in lines) >= 0.8 * len(lines)


def _contains_several_rows(lines: list[ChunkLine]) -> bool:
    """Return whether a band holds several rows, each with its own label and numbers."""
    if len(lines) < 2:
        return False
    data_lines = [line for line in lines if _has_data(line) and len(line) > 1]
    labelled = sum(
        bool(_LIST_MARKER.match(line[0].text)) or not (line[0].text[0].islower() or line[0].text[0] == "(")
        for line in data_lines
        if line[0].first_column == data_lines[0][0].first_column
    )
    return labelled >= 2 or len(data_lines) >= 3


def _find_row_starts(lines: list[ChunkLine], label_column_end: float) -> list[int]:
    """Return the indices of the lines that start a new row, apart from the first line."""
    pitches = [below[0].baseline - above[0].baseline for above, below in pairwise(lines)]
    usual_pitch = median(
        [pitch for pitch, line in zip(pitches, lines[1:], strict=True) if len(line) > 1 and not line[0].first_column]
        or [0]
    )
    starts, first = [], 0
    for k in range(1, len(lines)):
        if not _continues_row(lines[first:k], lines[k], pitches[k - 1], usual_pitch, label_column_end):
            starts.append(first := k)
    return starts


def _continues_row(
    row: list[ChunkLine], line: ChunkLine, pitch: float, usual_pitch: float, label_column_end: float
) -> bool:
    """Return whether a line belongs to the row above it."""
    first_chunk, above = line[0], row[-1]
    numeric_columns = {
        chunk.first_column for earlier in row for chunk in earlier if chunk.first_column and chunk.is_number
    }
    if any(chunk.first_column in numeric_columns and chunk.is_number for chunk in line):
        return False
    if pitch < 0.8 * first_chunk.size:  # Cells of one line and of two lines are centred on each other.
        return True
    if pitch > 1.75 * first_chunk.size:
        return False
    label_only = all(chunk.end_column == 1 for earlier in row for chunk in earlier)
    if first_chunk.first_column:
        return not _has_data(line) or not numeric_columns
    if label_only:
        last = above[-1]
        fills_column = (
            last.right + 0.5 * first_chunk.size * len(first_chunk.text.partition(" ")[0])
            > label_column_end - first_chunk.size
        )
        if last.text.endswith(":") or last.is_bold != first_chunk.is_bold or _LIST_MARKER.match(first_chunk.text):
            return False
        return (
            first_chunk.text[0].islower()
            or first_chunk.text[0] == "("
            or last.text.endswith(_UNFINISHED_ENDINGS)
            or (fills_column and len(last.text) > 25)
        )
    is_close = pitch < 0.85 * usual_pitch
    if _has_data(line):
        return False
    label = next((earlier[0] for earlier in row if not earlier[0].first_column), None)
    continues_label = (
        (first_chunk.text[0].islower() or first_chunk.text[0] == "(")
        and label is not None
        and not label.text[0].islower()
    )
    return is_close or continues_label or label is None
