"""Decides which columns each text of a header stands for."""

from dataclasses import dataclass, field
from typing import NamedTuple

from corpus.stages.layout.tables.rules import DRAWN, INTERRUPTED

ALIGNMENT_TOLERANCE = 0.5  # em between the edges or the middles of two lines of one cell
CENTRING_TOLERANCE = 0.25  # share of the mean width of the columns on which a text is centred
Span = tuple[int, int]  # the first column, and the column after the last
Range = tuple[float, float]  # left, right


class HeaderText(NamedTuple):
    """A fragment of a header."""

    fragment: int  # its index
    text: str
    left: float
    right: float
    column: int
    end_column: int
    is_short_name: bool  # It is a number or has a year, so it is hardly the second line of a wrapped text.

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_note(self) -> bool:
        return self.text[0] == "(" and self.text[-1] == ")" and len(self.text) > len("(10)")


@dataclass(slots=True, eq=False)
class HeaderCell:
    column: int
    end_column: int
    texts: list[HeaderText] = field(default_factory=list)  # from the bottom up
    is_note: bool = False  # It is a note in brackets below the headers of several columns.


@dataclass(slots=True)
class HeaderLine:
    texts: list[HeaderText]
    rules_below: list[Range]
    borders: list[int]  # the state of the left border of each column
    reserved: set[int]  # the columns that have their own text in a higher line
    size: float
    is_first: bool
    taken: set[int] = field(default_factory=set)  # the columns that have a text of another line beside this one
    has_notes: bool = False  # It is the last line, and has only notes in brackets for several columns each.


class SpanFinder:
    """Finds the spans in one line of a header. `tops` has the highest cell below that line in each column."""

    def __init__(self, line: HeaderLine, tops: list[HeaderCell | None], extents: list[list[float]]) -> None:
        self._line, self._extents = line, extents
        self._tops = [top if top and top.texts and not top.is_note else None for top in tops]
        self._values = [text for text in line.texts if text.column]

    def find_spans(self) -> list[Span]:
        texts, spans = self._line.texts, list[Span]()
        groups = self._find_repeated_groups()
        for k, text in enumerate(texts):
            start = spans[-1][1] if spans else 0
            end = texts[k + 1].column if k + 1 < len(texts) else len(self._tops)
            if text.column <= max(start, 1) and text.end_column == end:
                spans.append((text.column, text.end_column))
            else:
                spans.append(self._find_span(text, start, end, groups.get(text.fragment)))
        return spans

    def _find_span(self, text: HeaderText, start: int, end: int, group: Span | None) -> Span:
        """Return the span of a text, which lies between the columns `start` and `end`."""
        borders, first, last = self._line.borders, text.column, text.end_column
        while first > max(start, 1) and borders[first] == INTERRUPTED and self._is_free(first - 1):
            first -= 1
        while last < end and borders[last] == INTERRUPTED and self._is_free(last):
            last += 1
        if not text.column:
            return first, last
        low, high = first, last
        while low > max(start, 1) and borders[low] != DRAWN and self._is_free(low - 1):
            low -= 1
        while high < end and borders[high] != DRAWN and self._is_free(high):
            high += 1
        if (low, high) == (first, last) and (len(self._values) == 1 or DRAWN in (borders[low], borders[high])):
            return first, last
        first, last, free = text.column, text.end_column, (low, high)
        rule = next((rule for rule in self._line.rules_below if rule[0] < text.middle < rule[1]), None)
        if rule and (underlined := [k for k in range(low, high) if rule[0] < sum(self._extents[k]) / 2 < rule[1]]):
            low, high = min(underlined[0], first), max(underlined[-1] + 1, last)
            is_alone = sum(rule[0] < other.middle < rule[1] for other in self._line.texts) == 1
            if self._has_broken_rule() and len(underlined) == 1:
                low, high = free
            elif is_alone and rule[0] > sum(self._extents[0]) / 2:
                return underlined[0], underlined[-1] + 1
        if group and low <= group[0] and group[1] <= high:
            return group
        return self._centre(text, low, high, rule is not None)

    def _has_broken_rule(self) -> bool:
        """Return whether a piece of rule has no text above it, which shows that the rules follow the columns."""
        return any(
            left > self._extents[0][1] and not any(left < text.right and text.left < right for text in self._line.texts)
            for left, right in self._line.rules_below
        )

    def _is_free(self, column: int) -> bool:
        line = self._line
        return line.has_notes or (
            column not in line.taken and (bool(self._tops[column]) or column not in line.reserved)
        )

    def _centre(self, text: HeaderText, low: int, high: int, is_underlined: bool) -> Span:
        """Return the span between `low` and `high` on which a text is centred. It does not cut through a cell below."""
        tops, extents = self._tops, self._extents
        cuts = [k for k in range(low, high + 1) if k in (low, high) or not tops[k] or tops[k] is not tops[k - 1]]
        firsts, ends = [k for k in cuts if k <= text.column][::-1], [k for k in cuts if k >= text.end_column]
        first, end = firsts[0], ends[0]
        below = tops[first]
        is_group = self._line.has_notes and len(self._values) == 1
        if below:
            is_group = (
                is_underlined
                or below is not tops[end - 1]
                or (below.texts[-1].is_short_name and not text.is_short_name)
            )
            is_group |= end - first > 1 and len(self._values) == 1 and self._line.is_first
        if not is_group and self._is_aligned(
            text, *(below.texts[-1][2:4] if below else (extents[first][0], extents[end - 1][1]))
        ):
            return first, end
        options = []
        for a in firsts:
            for b in ends:
                left, right = extents[a][0], extents[b - 1][1]
                error = abs((left + right) / 2 - text.middle)
                is_centred = is_group and error < CENTRING_TOLERANCE * (right - left) / (b - a)
                options.append((a - b if is_centred else 0, error, a, b))
        return min(options)[2:]

    def _is_aligned(self, text: HeaderText, left: float, right: float) -> bool:
        shifts = text.left - left, text.right - right, text.middle - (left + right) / 2
        return min(map(abs, shifts)) < ALIGNMENT_TOLERANCE * self._line.size

    def _find_repeated_groups(self) -> dict[int, Span]:
        """If the cells below repeat one sequence of names for each text of the line, return each text's span."""
        if len({text.text for text in self._values}) < 2:
            return {}
        cells = [cell for cell in dict.fromkeys(self._tops[1:]) if cell]
        names = [cell.texts[-1].text for cell in cells]
        for name in dict.fromkeys(names):
            starts = [k for k, other in enumerate(names) if other == name]
            if len(starts) != len(self._values):
                continue
            length = starts[1] - starts[0]
            if length > 1 and len({tuple(names[k : k + length]) for k in starts}) == 1:
                spans = [(cells[k].column, cells[k + length - 1].end_column) for k in starts]
                pairs = list(zip(self._values, spans, strict=True))
                if all(first <= text.column and text.end_column <= end for text, (first, end) in pairs):
                    return {text.fragment: span for text, span in pairs}
        return {}
