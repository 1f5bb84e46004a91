"""The rows of a region: which of its lines belong together, and which rows are its header."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from corpus.stages.layout.tables.chunks import Chunk, Line
from corpus.stages.layout.tables.regions import Region, Rule

MAX_HEADER_LINES = 9
BLANK_LINE = 2.0  # em between baselines
_ITEM = re.compile(r"[a-z]\) ")
_YEAR = re.compile(r"(?:\d\d?, ?|\D{0,2})(?:19|20)\d\d(?:\W{1,3}\d{2,4})?\W{0,3}\w?\W?")


@dataclass(slots=True)
class Row:
    lines: list[Line]
    rules: list[Rule]  # between it and the row above
    is_header: bool = False


def find_rows(region: Region, borders: list[float]) -> list[Row]:
    lines = region.lines
    between = [[], *(_rules_between(region, above, below) for above, below in pairwise(lines))]
    width = region.box[2] - region.box[0]
    long = [sum(end - start for _, start, end in rules) > 0.8 * width for rules in between]
    header = _header_lines(lines, long, region.is_grid)
    starts = [
        k for k in range(len(lines)) if k in (0, header) or (between[k] and (k < header or region.is_grid or long[k]))
    ]
    bands = list(pairwise([*starts, len(lines)]))
    ruled_throughout = sum(first >= header for first, _ in bands) >= (2 if region.is_grid else 4)
    # Where stretches of rows come between the rules, these only shade or underline some of them.
    if sum(end - first > 3 and _holds_rows(lines[first:end]) for first, end in bands) >= 2:
        ruled_throughout = False
    stub_end = max((line[0].right for line in lines if line[0].end_column == 1), default=0.0)
    rows = []
    for first, end in bands:
        own = lines[first:end]
        if end <= header:
            cuts = [k for k in range(1, len(own)) if _under_spanner(own[k - 1], own[k])]
        elif (ruled_throughout or (len(bands) < 4 and region.is_grid and not _is_regular(own))) and not _holds_rows(
            own
        ):
            cuts = _after_blank_lines(own)
            if not region.is_grid and _holds_header(own):
                cuts = _row_starts(own, stub_end)
        else:
            cuts = _row_starts(own, stub_end)
        rows += [Row(own[a:b], between[first + a], end <= header) for a, b in pairwise([0, *cuts, len(own)])]
    for above, row in pairwise(rows):
        if not above.is_header and _ends_with_next_label(above.lines, row.lines[0]):
            row.lines.insert(0, above.lines.pop())
    return rows


def _ends_with_next_label(lines: list[Line], below: Line) -> bool:
    """Whether a row's last line is the start of the label below, which goes on in lower case beside its numbers."""
    last, rest = lines[-1], below[0]
    starts_label = len(lines) > 1 and len(last) == 1 and not last[0].first_column and last[0].text[0].isupper()
    goes_on = not rest.first_column and rest.text[0].islower() and not _ITEM.match(rest.text)
    return starts_label and goes_on and _has_data(below) and _has_data(lines[-2])


def _rules_between(region: Region, above: Line, below: Line) -> list[Rule]:
    """Not those that only underline a word."""
    top, bottom = above[0].base, below[0].base - 0.45 * below[0].size
    return [
        rule
        for rule in region.horizontals
        if top < rule[0] < bottom
        and not (
            rule[0] - top < 0.25 * above[0].size and any(c.left - 2 < rule[1] and rule[2] < c.right + 2 for c in above)
        )
    ]


def _has_data(line: Line) -> bool:
    values = [chunk for chunk in line if chunk.first_column]
    return bool(values) and 2 * sum(chunk.is_number and not _YEAR.fullmatch(chunk.text) for chunk in values) >= len(
        values
    )


def _header_lines(lines: list[Line], long_rule: list[bool], is_grid: bool) -> int:
    """How many lines the header has: those before the first with numbers, or else before the first long rule."""
    limit = min(len(lines), MAX_HEADER_LINES + 1)
    data = next((k for k in range(limit) if _has_data(lines[k])), None)
    ruled = [k for k in range(1, limit if data is None else data + 1) if long_rule[k]]
    if data is None:
        return ruled[0] if ruled else 1
    if not data:
        return int(long_rule[1] and not long_rule[min(2, len(lines) - 1)])
    while data > 1 and len(lines[data - 1]) == 1 and _is_subheading(lines[data - 1][0]):
        data -= 1  # a subheading, or the start of a long label
    ruled = [k for k in ruled if k <= data]
    if ruled and (
        is_grid or (data - ruled[-1] <= 2 and any(line[0].first_column == 0 for line in lines[ruled[-1] : data]))
    ):
        spans = any(chunk.end_column - chunk.first_column > 1 for line in lines[: ruled[0]] for chunk in line)
        return ruled[-1] if spans or len(ruled) == 1 else ruled[0]
    return data


def _is_subheading(chunk: Chunk) -> bool:
    return not chunk.first_column and not chunk.text.startswith("(")  # "(in millions)" is of the header


def _under_spanner(above: Line, below: Line) -> bool:
    return any(
        sum(over.first_column < chunk.end_column and chunk.first_column < over.end_column for chunk in below) > 1
        for over in above
    )


def _after_blank_lines(lines: list[Line]) -> list[int]:
    """Where every column pauses, and the first one starts anew beside others."""
    return [
        k
        for k, (above, line) in enumerate(pairwise(lines), 1)
        if line[0].base - above[0].base > BLANK_LINE * line[0].size and len(line) > 1 and not line[0].first_column
    ]


def _holds_header(lines: list[Line]) -> bool:
    """Whether the lines between two rules are more than a row: with a blank line, or with words above numbers."""
    has_blank = any(below[0].base - above[0].base > BLANK_LINE * below[0].size for above, below in pairwise(lines))
    return has_blank or (_has_data(lines[-1]) and any(len(line) > 2 and not _has_data(line) for line in lines[:-1]))


def _is_regular(lines: list[Line]) -> bool:
    """Whether nearly every line has all the columns, as rows without rules between them have."""
    most = max(map(len, lines))
    return len(lines) >= 3 and sum(len(line) == most for line in lines) >= 0.8 * len(lines)


def _holds_rows(lines: list[Line]) -> bool:
    """Whether the lines between two rules are several rows: each with a label and numbers of its own."""
    if len(lines) < 2:
        return False
    full = [line for line in lines if _has_data(line) and len(line) > 1]
    labelled = sum(
        bool(_ITEM.match(line[0].text)) or not (line[0].text[0].islower() or line[0].text[0] == "(")
        for line in full
        if line[0].first_column == full[0][0].first_column
    )
    return labelled >= 2 or len(full) >= 3


def _row_starts(lines: list[Line], stub_end: float) -> list[int]:
    pitches = [below[0].base - above[0].base for above, below in pairwise(lines)]
    usual = median(
        [pitch for pitch, line in zip(pitches, lines[1:], strict=True) if len(line) > 1 and not line[0].first_column]
        or [0]
    )
    starts, first = [], 0
    for k in range(1, len(lines)):
        if not _continues(lines[first:k], lines[k], pitches[k - 1], usual, stub_end):
            starts.append(first := k)
    return starts


def _continues(row: list[Line], line: Line, pitch: float, usual_pitch: float, stub_end: float) -> bool:
    """Whether a line is more of the row above it."""
    head, above = line[0], row[-1]
    numbers = {chunk.first_column for earlier in row for chunk in earlier if chunk.first_column and chunk.is_number}
    if any(chunk.first_column in numbers and chunk.is_number for chunk in line):
        return False
    if pitch < 0.8 * head.size:  # cells of one and of two lines, centred on each other
        return True
    if pitch > 1.75 * head.size:
        return False
    label_only = all(chunk.end_column == 1 for earlier in row for chunk in earlier)
    if head.first_column:
        return not _has_data(line) or not numbers
    if label_only:
        last = above[-1]
        filled = last.right + 0.5 * head.size * len(head.text.partition(" ")[0]) > stub_end - head.size
        if last.text.endswith(":") or last.is_bold != head.is_bold or _ITEM.match(head.text):
            return False
        return (
            head.text[0].islower()
            or head.text[0] == "("
            or last.text.endswith((",", "-", " and", " of"))
            or (filled and len(last.text) > 25)
        )
    tight = pitch < 0.85 * usual_pitch
    if _has_data(line):
        return False
    label = next((earlier[0] for earlier in row if not earlier[0].first_column), None)
    runs_on = (head.text[0].islower() or head.text[0] == "(") and label is not None and not label.text[0].islower()
    return tight or runs_on or label is None
