"""Finds the tables among the lines of an area: it separates stacked tables, and leaves out titles and notes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low

from corpus.stages.layout.keywords import CAPTION, SOURCE_NOTE
from corpus.stages.layout.tables.lines import LABEL, VALUES, Line
from corpus.stages.layout.tables.rows import BLANK_LINE_PITCH, MAX_WRAP_PITCH

MIN_TABLE_GAP = 1.35  # times the pitch between rows
MIN_HEADER_SCORE = 0.8  # A line with this probability is in a header, and one with the complement is not.
MIN_NOTE_LENGTH = 100  # characters in the last row of a grid, if that row has only one cell
MAX_MARK_LENGTH = 4  # characters in the mark of a footnote
MIN_TITLE_PITCH = 2.3  # em down to the next line; the tiers of a header are closer, or have a rule between them
MAX_TITLE_SCALE = 1.15  # times the font size of the table; a larger line is a title


def find_table_ranges(
    lines: list[Line], text: str, is_grid: bool, scores: Sequence[float] | None
) -> list[tuple[int, int]]:
    """Return the range of lines of each table. If that is not all lines, each range needs another look."""
    if not any(line.values for line in lines):
        return [(0, len(lines))]
    if not is_grid and (cuts := sorted({*_find_numeric_cuts(lines, text), *_find_other_cuts(lines, text, scores)})):
        return list(pairwise([0, *cuts, len(lines)]))
    if is_grid:
        return [(0, _find_grid_end(lines))]
    return [(_find_start(lines, text), _find_end(lines, text))]


def _find_numeric_cuts(lines: list[Line], text: str) -> Iterator[int]:
    """Yield the first line of each table whose header stands between two lines of numbers."""
    data = [k for k, line in enumerate(lines) if line.is_data]
    for above, below in pairwise(data):
        if below - above == 1 or not (headers := [k for k in range(above + 1, below) if lines[k].values]):
            continue
        cut = max(range(above + 1, headers[0] + 1), key=lambda k: lines[k].pitch * lines[k].size)
        pitches = [lines[k].pitch for j, k in pairwise(data) if k - j == 1]
        has_gap = lines[cut].pitch > (MIN_TABLE_GAP * median_low(pitches) if pitches else BLANK_LINE_PITCH)
        known = {_text_of(line, text) for line in lines[: data[0]] if line.values > 1}
        if any(
            _text_of(lines[k], text) in known or _names_columns(lines[k], lines[k + 1], lines[below], has_gap)
            for k in headers
        ):
            yield cut


def _names_columns(line: Line, following: Line, data: Line, has_gap: bool) -> bool:
    """Return whether a line has a header for most of the columns of numbers in the line `data` below it."""
    numbers = data.numbers & VALUES
    covered = (line.columns & numbers).bit_count()
    if line.values < min(2, numbers.bit_count()) or 2 * covered <= numbers.bit_count():
        return False
    stands_out = not line.columns & LABEL or line.is_bold > data.is_bold or bool(line.continuations & LABEL)
    is_underlined = bool(following.ruled & numbers) and not following.has_long_rule
    if 2 * line.years > line.values:
        return has_gap + stands_out + is_underlined >= 2
    is_words = not line.numbers & VALUES and line.continuations & VALUES != line.columns & VALUES
    return is_words and has_gap and (stands_out or is_underlined)


def _find_other_cuts(lines: list[Line], text: str, scores: Sequence[float] | None) -> Iterator[int]:
    """Yield each line that starts a table because it is a caption, repeats the first line, or scores as a header."""
    first_text = _text_of(lines[0], text)
    for k in range(2, len(lines) - 2):
        line = lines[k]
        if line.is_data or line.pitch < MAX_WRAP_PITCH:
            continue
        if line.values <= 1 and CAPTION.match(text, line.start, line.stop):
            yield k
        if line.values and (line.is_bold or line.has_long_rule_below) and not line.numbers:
            is_repeated = _text_of(line, text) == first_text != _text_of(lines[k - 1], text)
            is_scored = scores and scores[k] > MIN_HEADER_SCORE and max(scores[k - 2 : k]) < 1 - MIN_HEADER_SCORE
            if is_repeated or (is_scored and line.values > 1):
                yield k


def _text_of(line: Line, text: str) -> str:
    return text[line.start : line.stop]


def _find_start(lines: list[Line], text: str) -> int:
    """Return the first line of the table. Lines above it that start in the first column may be a title."""
    first = lines[0]
    is_caption = first.values <= 1 and not first.is_data and CAPTION.match(text, first.start, first.stop)
    is_alone = first.end - first.first == 1 and not first.is_data and not first.has_long_rule
    is_title = is_alone and len(lines) > 1 and lines[1].pitch > MIN_TITLE_PITCH and not lines[1].ruled
    if is_caption or is_title or _is_footnote(first):
        return 1
    start = next(k for k, line in enumerate(lines) if line.values)
    has_header, has_label = not lines[start].is_data, lines[start].columns & LABEL
    while start:
        line, below = lines[start - 1], lines[start]
        if line.size > MAX_TITLE_SCALE * below.size or below.pitch > BLANK_LINE_PITCH:
            break
        is_framed = any(above.has_long_rule for above in lines[:start]) and not below.has_long_rule
        is_sentence = text[line.stop - 1] in ".:"
        is_close = below.pitch < MAX_WRAP_PITCH and not below.has_long_rule and line.is_bold == below.is_bold
        starts_header = has_label and is_close and not line.has_span and not is_sentence
        is_subheading = not has_header and not (line.has_span and is_sentence)
        if not (is_framed or starts_header or is_subheading):
            break
        start -= 1
    return start


def _find_end(lines: list[Line], text: str) -> int:
    """Return the end of the table. Lines below its last values may be notes or the text that follows."""
    end = len(lines)
    while end > 1 and (lines[end - 1].is_label or _is_footnote(lines[end - 1])):
        end -= 1
    last_ruled = max((k for k in range(end, len(lines)) if lines[k].has_long_rule_below), default=0)
    for k in range(end, len(lines)):
        line = lines[k]
        if SOURCE_NOTE.match(text, line.start) or CAPTION.match(text, line.start, line.stop) or _is_footnote(line):
            return k
        is_subheading = text[line.stop - 1] == ":" and line.pitch < BLANK_LINE_PITCH
        is_apart = line.pitch > MAX_WRAP_PITCH or line.has_long_rule or line.size > MAX_TITLE_SCALE * lines[k - 1].size
        if line.has_span or (is_apart and not is_subheading and k > last_ruled):
            return k
    return len(lines)


def _is_footnote(line: Line) -> bool:
    is_marked = bool(line.columns & LABEL) and line.label_end - line.start <= MAX_MARK_LENGTH
    return is_marked and line.values == 1 and line.has_span and not line.is_data


def _find_grid_end(lines: list[Line]) -> int:
    """Return the end of a grid of numbers without the note that its frame may include."""
    end = len(lines)
    while end > 2 and lines[end - 1].is_label and lines[end - 1].has_span and not lines[end - 1].is_divided:
        end -= 1
    is_note = end < len(lines) and lines[-1].stop - lines[end].start > MIN_NOTE_LENGTH and lines[end].ruled
    return end if is_note and any(line.is_data for line in lines) else len(lines)
