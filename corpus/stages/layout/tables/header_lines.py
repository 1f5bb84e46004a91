"""Decides how many lines of a table are its header."""

from collections.abc import Sequence
from itertools import pairwise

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
        leaves_out_years = any(1 < line.years == line.values for line in lines[k:count])
        if not leaves_out_years and not (is_grid and k and not lines[k].ruled):
            options.append(k)
        if k >= count and lines[k].is_data and lines[k].columns & LABEL:
            break
    return max(options, key=lambda k: sum(2 * score - 1 for score in scores[:k]) + EVIDENCE_WEIGHT * (k == count))


def _count_by_evidence(lines: list[Line], text: str, is_grid: bool) -> int:
    """The header is what stands above the first line of numbers, or else above the first long rule."""
    limit = min(len(lines) - 1, MAX_HEADER_LINES)
    end = next((k for k in range(limit + 1) if lines[k].is_data), None)
    if end is None:
        if count := _find_header_rule(lines[: limit + 1], text, is_certain=True):
            return count
        # A grid whose first row is higher than any header continues a table from the page before.
        return 0 if is_grid and any(line.has_long_rule for line in lines[limit + 1 :]) else _count_above_words(lines)
    if numeric_end := _find_end_of_numeric_header(lines, end):
        return numeric_end
    while end and _starts_body(lines[end - 1], lines[end], text) and not (is_grid and end == 1 and lines[1].ruled):
        end -= 1
    if any(line.has_long_rule for line in lines[1 : end + 1]):
        return _find_header_rule(lines[: end + 1], text, is_certain=False) or end
    return _find_first_labelled_row(lines, end)


def _starts_body(line: Line, below: Line, text: str) -> bool:
    """Return whether a line above the body is a subheading, or the start of texts that wrap into the first row."""
    if line.is_label:
        return not _is_unit_note(line, text)
    return (
        not below.ruled
        and not line.columns & ~(below.continuations & ~below.numbers)
        and 2 * line.values < below.values
    )


def _find_header_rule(lines: list[Line], text: str, is_certain: bool) -> int | None:
    """Return the line below the first long rule that has no further tier of the header below it.

    The last of the lines is in the body. Unless `is_certain`, a rule ends the header only if a row label follows it.
    """
    ruled = [k for k in range(1, len(lines)) if lines[k].has_long_rule]
    for (first, k), (_, end) in pairwise(pairwise([0, *ruled, len(lines) - 1])):
        above, below = lines[first:k], lines[k:end]
        has_label = any(_is_row_label(line, text) for line in below)
        is_title = all(line.is_label for line in lines[:k])
        has_groups = any(line.has_span for line in above) and not (
            is_certain and has_label and any(_is_row_label(line, text) for line in above)
        )
        most_values = max(line.values for line in lines[:k])
        has_tier_below = (
            (is_title or has_groups)
            and (end in ruled or not is_certain)
            and any(line.values > most_values for line in below)
        )
        starts_cell = len(below) == 1 and below[0].values == 1 < most_values and not lines[end].ruled
        is_wrapped_cell = starts_cell and not below[0].continuations and not below[0].has_span
        if not has_tier_below and (is_certain or has_label or is_wrapped_cell):
            return k
    return None


def _is_row_label(line: Line, text: str) -> bool:
    return bool(line.columns & LABEL) and not _is_unit_note(line, text) and not 0 < line.years == line.values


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
        if not line.columns & LABEL or line.continuations or line.years:
            continue
        is_below_header = any(above.columns | LABEL == lines[end].columns | line.columns for above in lines[:k])
        starts_many_rows = end - k > 2 and lines[0].columns & LABEL
        if is_below_header and (line.ruled or line.numbers or starts_many_rows):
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
