"""Finds the rows of a table's body: which of its lines belong together."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from corpus.stages.layout.keywords import CONNECTING_WORDS
from corpus.stages.layout.tables.lines import LABEL, VALUES, Line

BLANK_LINE_PITCH = 2.0  # em between baselines
MAX_WRAP_PITCH = 1.75  # em between the lines of one cell
MAX_UNPADDED_PITCH = 1.3  # em; lines with a rule between them are usually further apart
MIN_LINE_PITCH = 0.8  # em; closer lines belong to cells of different heights that are centred on each other
CLOSE_PITCH_SHARE = 0.87  # of the pitch between rows; a closer line continues its row
MIN_WRAPPED_LABEL_LENGTH = 25  # characters; a shorter line that fills its column may well be a whole label
MIN_INDENT = 0.3  # em
MIN_FULL_ROW_VALUES = 3  # So many cells of a row hardly ever all wrap before a capital.
MIN_RULED_ROWS = 4  # Without a grid, fewer bands between rules are groups of rows.
_UNFINISHED_ENDINGS = (",", "-", "–", "/", "&", *(f" {word}" for word in CONNECTING_WORDS))


@dataclass(slots=True)
class _Row:
    """What the lines of a row have so far. The sets of columns are bits, as in `Line`."""

    columns: int
    numbers: int
    capitals: int  # the columns whose text starts like a new cell
    label: Line | None  # the last line that has text in the first column


def find_row_starts(lines: list[Line], text: str, is_grid: bool) -> list[int]:
    """Return the index of the first line of each row. Rules cut the lines into bands, which may hold several rows."""
    starts = [k for k, line in enumerate(lines) if not k or _is_below_rule(line, lines[k - 1], is_grid)]
    if len(starts) == len(lines):
        return starts
    bands = [lines[first:end] for first, end in pairwise([*starts, len(lines)])]
    has_rows = [_holds_several_rows(band) for band in bands]
    # If several rows lie between the rules, then the rules only shade or underline some of the rows.
    crowded_bands = sum(several and len(band) > 3 for band, several in zip(bands, has_rows, strict=True))
    is_ruled = len(bands) >= (2 if is_grid else MIN_RULED_ROWS) and crowded_bands < 2
    grouper = _LineGrouper(lines, text)
    row_starts = []
    for first, band, several in zip(starts, bands, has_rows, strict=True):
        row_starts.append(first)
        if len(band) > 1:
            is_one_row = not several and (is_ruled or (is_grid and len(bands) < 3 and not _is_regular(band)))
            if is_one_row and is_grid and len(bands) >= MIN_RULED_ROWS and not band[0].is_label:
                continue
            cuts = grouper.split_ruled_band(band, is_grid) if is_one_row else grouper.split_band(band)
            row_starts += [first + cut for cut in cuts]
    return row_starts


def _is_below_rule(line: Line, above: Line, is_grid: bool) -> bool:
    """A rule above the figures of a total does not count, since it may pass beside a wrapped label."""
    if line.has_long_rule:
        return True
    if is_grid:  # The shading behind each line of a paragraph looks like a rule in one column.
        is_tight = (
            line.pitch < MAX_UNPADDED_PITCH and bool(line.ruled & above.columns & line.columns) and not line.is_data
        )
        return line.ruled.bit_count() > is_tight
    return not line.columns & LABEL and not line.is_data and line.ruled & line.columns == line.columns


def _is_regular(band: list[Line]) -> bool:
    """Return whether nearly every line has all the columns, as is usual for rows without rules between them."""
    counts = [line.end - line.first for line in band]
    return len(band) >= 3 and counts.count(max(counts)) >= 0.8 * len(band)


def _holds_several_rows(band: list[Line]) -> bool:
    """Return whether a band has several lines that each start like a row."""
    if len(band) == 1:
        return False
    full = [
        line.columns
        for line in band
        if line.values >= MIN_FULL_ROW_VALUES and line.columns & LABEL and not line.continuations
    ]
    if len(set(full)) < len(full):
        return True
    if any(above.numbers & line.numbers & line.ruled for above, line in pairwise(band)):
        return True
    numbers = [line.numbers & VALUES for line in band if line.columns & LABEL and not line.continuations & LABEL]
    if any(a & b & c for a, b, c in zip(numbers, numbers[1:], numbers[2:], strict=False)):
        return True
    data = [line for line in band if line.is_data and line.end - line.first > 1]
    if len(data) != 2:
        return len(data) > 2
    first, second = data
    if (first.numbers & second.numbers & ~second.continuations).bit_count() >= 3:
        return True
    if any(line.is_label and not line.continuations and first.first < line.first < second.first for line in band):
        return True
    first_column = first.columns & -first.columns
    return bool(first_column == second.columns & -second.columns and not second.continuations & first_column)


class _LineGrouper:
    """Decides from spacing and wording where rows start in the bands of one table."""

    def __init__(self, lines: list[Line], text: str) -> None:
        self._text = text
        pitches = [
            line.pitch
            for line in lines[1:]
            if line.values and line.columns & LABEL and not line.continuations & ~line.numbers
            if line.pitch > MIN_LINE_PITCH
        ]
        self._row_pitch = median_high(pitches) if pitches else 0.0
        self._close_pitch = CLOSE_PITCH_SHARE * self._row_pitch
        self._has_row_gaps = any(MIN_LINE_PITCH < line.pitch < self._close_pitch for line in lines[1:])

    def split_ruled_band(self, band: list[Line], is_grid: bool) -> list[int]:
        """Return the lines that start a row although the table's rules suggest that the band is one row."""
        if not is_grid and band[-1].is_data and any(line.values > 1 and not line.is_data for line in band):
            return self.split_band(band)
        cuts = []
        for k, (above, line) in enumerate(pairwise(band), 1):
            if line.is_label and line.columns & above.numbers & VALUES:
                return self.split_band(band)
            if not line.columns & LABEL or line.continuations & LABEL:
                continue
            is_after_heading = k == 1 and above.is_label and (line.is_data or line.is_label)
            if line.pitch > BLANK_LINE_PITCH:
                starts_row = bool(line.values) or is_after_heading
            elif is_grid:
                starts_row = False
            elif is_after_heading:
                starts_row = self._label(above).endswith(":") or above.is_bold > line.is_bold
            else:
                starts_row = line.values > 1 and line.columns == above.columns and not line.wraps | line.continuations
            if starts_row:
                cuts.append(k)
        return cuts

    def split_band(self, band: list[Line]) -> list[int]:
        """Return the indices of the lines that start a new row, apart from the first line."""
        cuts = []
        row = _Row(0, 0, 0, None)
        for k, line in enumerate(band):
            if k and (line.numbers & row.numbers or not self._continues(row, line, band[min(k + 1, len(band) - 1)])):
                cuts.append(k)
                row.columns = row.numbers = row.capitals = 0
                row.label = None
            row.capitals |= line.columns & ~line.continuations & ~row.columns
            row.columns |= line.columns
            row.numbers |= line.numbers & VALUES
            if line.columns & LABEL:
                row.label = line
        return cuts

    def _label(self, line: Line) -> str:
        return self._text[line.start : line.label_end]

    def _continues(self, row: _Row, line: Line, following: Line) -> bool:
        """Return whether a line belongs to the row above it. The last line of a band is its own `following`."""
        if line.is_label and line.columns & row.numbers:
            return False
        if line.pitch < MIN_LINE_PITCH:
            return True
        if following.pitch < MIN_LINE_PITCH and following.numbers & row.numbers:
            return False  # The figures of the next row are centred on this line and another.
        is_close = line.pitch < self._close_pitch
        if line.pitch > (BLANK_LINE_PITCH if is_close else MAX_WRAP_PITCH):
            return False
        is_apart = self._has_row_gaps and not is_close
        if not line.columns & LABEL:
            if line.columns & row.numbers and (line.has_span or not line.continuations):
                return is_close and not line.has_span
            if line.is_data:
                return not row.numbers or line.columns & row.columns & line.wraps == line.columns
            return bool(line.continuations) or not is_apart
        if row.label is None:
            return not line.is_data or is_close
        if row.label.is_label and not row.numbers and row.columns == row.label.columns:
            return self._continues_lone_label(row.label, line, following, is_apart)
        if line.is_data and row.numbers:
            return False
        if line.is_label and row.capitals & following.continuations & LABEL and following.numbers & row.numbers:
            return False  # It starts the label of the next row.
        continued = line.continuations & row.capitals & ~line.numbers
        if continued & LABEL or (line.is_label and self._label(row.label).endswith(_UNFINISHED_ENDINGS)):
            return True
        if line.is_data:
            return False
        if is_close or (
            not is_apart
            and not row.numbers
            and continued
            and 2 * continued.bit_count() >= line.values
            and line.wraps & continued
        ):
            return True
        return (
            line.is_label
            and not is_apart
            and not self._label(line).endswith(":")
            and self._may_wrap(row.label, line)
            and max(row.label.left, following.left if following is not line else 0) < line.left - MIN_INDENT * line.size
        )

    def _continues_lone_label(self, above: Line, line: Line, following: Line, is_apart: bool) -> bool:
        """Return whether a label without values is the start of this line's label, and not a subheading."""
        label = self._label(above)
        if label.endswith(":") or above.is_bold != line.is_bold:
            return False
        if line.continuations & LABEL or label.endswith(_UNFINISHED_ENDINGS):
            return True
        if is_apart or (label[0] == "(" and label[-1] == ")"):
            return False
        indent = MIN_INDENT * line.size
        has_sibling = (
            following is not line and not following.continuations & LABEL and abs(following.left - line.left) < indent
        )
        if line.left > above.left + indent and has_sibling:
            return False
        return self._may_wrap(above, line) or (line.pitch < self._close_pitch and bool(line.wraps & LABEL))

    @staticmethod
    def _may_wrap(above: Line, line: Line) -> bool:
        is_long = above.label_end - above.start > MIN_WRAPPED_LABEL_LENGTH
        return is_long and bool(line.wraps & LABEL) and above.is_bold == line.is_bold
