"""Decides how many lines of a table are its header."""

from collections.abc import Sequence

from corpus.stages.layout.tables.lines import LABEL, VALUES, Line

MAX_HEADER_LINES = 12
MAX_UNRULED_HEADER_LINES = 4  # above a body of words
MAX_NUMERIC_HEADER_LINES = 3
EVIDENCE_WEIGHT = 0.8  # The scores must favour another number of lines by more than this to overrule the evidence.


def count_header_lines(lines: list[Line], text: str, is_grid: bool, scores: Sequence[float] | None) -> int:
    """Return the number of header lines. `scores` has the probability for each line that it is in a header."""
    count = _count_by_evidence(lines, text, is_grid)
    if scores is None:
        return count
    options = [count]
    for k in range(min(len(lines), MAX_HEADER_LINES + 1)):
        if not (is_grid and k and not lines[k].ruled):
            options.append(k)
        if k >= count and lines[k].is_data and lines[k].columns & LABEL:
            break
    return max(options, key=lambda k: sum(2 * score - 1 for score in scores[:k]) + EVIDENCE_WEIGHT * (k == count))


def _count_by_evidence(lines: list[Line], text: str, is_grid: bool) -> int:
    """The header is what stands above the first line of numbers, or else above the first long rule."""
    limit = min(len(lines), MAX_HEADER_LINES + 1)
    first_data = next((k for k in range(limit) if lines[k].is_data), None)
    if first_data is not None and (numeric_end := _find_end_of_numeric_header(lines, first_data)):
        return numeric_end
    end = limit - 1 if first_data is None else first_data
    while first_data and end > 1 and lines[end - 1].is_label and not _is_unit_note(lines[end - 1], text):
        end -= 1  # This line is a subheading, or the start of a long label.
    ruled = [k for k in range(1, end + 1) if lines[k].has_long_rule]
    if not ruled:
        return _count_above_words(lines) if first_data is None else _find_first_labelled_row(lines, end)
    first = 0
    for k in ruled:
        # A band with spanning cells or without values is an upper tier, if a header can follow it.
        is_upper_tier = all(line.is_label for line in lines[:k]) or any(line.has_span for line in lines[first:k])
        below = lines[k : next((other for other in ruled if other > k), end if first_data else k)]
        most_values = max(line.values for line in lines[:k])
        if is_upper_tier and any(line.values > most_values for line in below):
            first = k
        elif (
            is_grid
            or first_data is None
            or any(
                line.columns & LABEL
                and not _is_unit_note(line, text)
                and not (line.years and line.years == line.values)
                for line in below
            )
        ):
            return k
    return end


def _find_end_of_numeric_header(lines: list[Line], first: int) -> int | None:
    """Return the end of the header, if the first line of numbers names the columns.

    It must be near the first long rule. If it has a label, that must be the only rule nearby.
    """
    ruled = (k for k in range(1, min(first + MAX_NUMERIC_HEADER_LINES + 1, len(lines))) if lines[k].has_long_rule)
    end, line = next(ruled, 0), lines[first]
    if end <= first:
        return None
    if not line.columns & LABEL:
        return end
    is_underlined = first > 0 and line.ruled & line.numbers & VALUES and 2 * lines[first - 1].values > line.values
    is_only_rule = len(lines) > end + 2 and not lines[end + 1].ruled | lines[end + 2].ruled
    return end if end == first + 1 and is_only_rule and not is_underlined else None


def _is_unit_note(line: Line, text: str) -> bool:
    """Return whether a line starts with a text in brackets, such as "(in millions)"."""
    return text[line.start] == "(" and text[line.label_end - 1] == ")"


def _find_first_labelled_row(lines: list[Line], end: int) -> int:
    """Return the first line before `end` that is a row of words below a complete header, or else `end`."""
    for k in range(1, end):
        line = lines[k]
        is_complete = any(above.columns | LABEL == lines[end].columns | line.columns for above in lines[:k])
        if (
            is_complete
            and line.columns & LABEL
            and not line.continuations
            and not line.years
            and (line.ruled or line.numbers or (end - k > 2 and lines[0].columns & LABEL))
        ):
            return k
    return end


def _count_above_words(lines: list[Line]) -> int:
    """Count the header lines of a table that has neither numbers nor long rules."""
    for k in range(1, min(len(lines), MAX_UNRULED_HEADER_LINES + 1)):
        if lines[0].is_bold and not lines[k].is_bold and lines[k - 1].values:
            return k if k == 1 or not lines[k - 1].columns & LABEL or lines[k].columns & LABEL else 1
        if lines[k].ruled.bit_count() > lines[k].values > 0:
            return k
    return 2 if len(lines) > 2 and lines[0].has_span and lines[1].values > lines[0].values else 1
