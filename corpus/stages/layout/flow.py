"""Joins what runs on into another column or page: paragraphs, footnotes and tables."""

import re
from collections.abc import Iterable
from dataclasses import replace

from corpus.model.glyphs import BOLD
from corpus.stages.layout.cues import CONTINUED, DIVISION
from corpus.stages.layout.passage import Passage
from corpus.stages.layout.tables.chunks import NUMBER

LOOK_BACK = 25  # passages; footnotes, floats, captions and furniture may stand between the two halves
SAME_SIZE = 0.06
SAME_BORDER = 0.06  # of a table's width
_ASIDE = frozenset({"page_header", "page_footer", "footnote"})
_SENTENCE_END = re.compile(r"[.!?:。！？][\"')\]”’»」]*[ ⁰¹²³⁴-⁹,\d]{0,6}$")


def join_passages(passages: Iterable[Passage], adaptive: bool) -> list[Passage]:
    """Unless `adaptive`, the user's line gap alone decides between neighbours in one column."""
    joined: list[Passage] = []
    for passage in passages:
        recent = joined[: -LOOK_BACK - 1 : -1]
        text = _last_like(passage, recent) if passage.kind == "paragraph" else None
        table = _last_table(recent) if passage.kind == "table" else None
        if text and _runs_on(text, passage, adaptive or text is not recent[0]):
            text.take(passage)
        elif table and _table_goes_on(table, passage):
            _append_rows(table, passage)
            passage.caption_of = table  # leads its own caption on to the whole table
        elif joined and _is_more_of(joined[-1], passage):
            joined[-1].take(passage)
            joined[-1].bottom = passage.bottom
        else:
            joined.append(passage)
    return joined


def _last_like(passage: Passage, recent: list[Passage]) -> Passage | None:
    """The last text in the same size, unless a heading came since."""
    for other in recent:
        if other.kind in ("heading", "title", "equation", "code"):
            return None
        same_size = abs(other.size - passage.size) < SAME_SIZE * passage.size
        if same_size and other.kind in ("paragraph", "footnote") and other.rotation == passage.rotation:
            return other
    return None


def _runs_on(first: Passage, second: Passage, anywhere: bool) -> bool:
    (page, _, top, right, _), (next_page, next_left, next_top, _, _) = first.places[-1], second.places[0]
    elsewhere = next_page == page + 1 or (next_page == page and next_left > right and next_top <= top)
    if not first.full or second.marker or _SENTENCE_END.search(first.lines[-1][-12:]):
        return False
    if second.lines[0][:1].islower():
        return (anywhere or elsewhere) and next_page <= page + 2  # a whole page may be a figure
    return elsewhere and first.style == second.style and not second.indented and len(first.lines) > 1


def _is_more_of(first: Passage, second: Passage) -> bool:
    """The parts of an equation, the lines of code, and a caption or heading whose label has a line to itself."""
    gap = second.top - first.bottom
    if first.page != second.page or not -3 * first.size < gap < 1.2 * first.size or second.cells:
        return False
    if first.kind not in ("equation", "caption", "code") and min(first.right, second.right) < max(
        first.left, second.left
    ):
        return False
    if first.kind == "equation":
        return second.kind == "equation" or (
            second.kind == "paragraph" and len(second.text) < 12 and gap < 0.3 * first.size
        )
    if first.kind == second.kind == "heading":
        if DIVISION.fullmatch(first.text.rstrip(".")) and gap > 0 and second.font_hash == first.font_hash:
            return True
        tight = second.top > first.top and gap < 0.5 * first.size and 0.7 < second.size / first.size < 1.4
        alike = first.text.isupper() == second.text.isupper() and first.style & BOLD == second.style & BOLD
        return tight and alike and not second.marker
    if first.kind == "caption":
        return second.kind == "paragraph" and first.text.count(" ") < 2 and len(second.lines) < 6
    return first.kind == second.kind == "code"


def _last_table(recent: list[Passage]) -> Passage | None:
    """The table that came last, if only furniture, notes and a word such as "continued" have come since."""
    for other in recent:
        if other.kind not in _ASIDE and not (len(other.text) < 200 and CONTINUED.search(other.text)):
            return other if other.kind == "table" else None
    return None


def _table_goes_on(first: Passage, second: Passage) -> bool:
    if second.page != first.places[-1][0] + 1 or len(first.borders) != len(second.borders):
        return False
    heads = _header(first), _header(second)
    if heads[0] and heads[0] == heads[1]:
        return True
    shifts = (abs(a - first.left - b + second.left) for a, b in zip(first.borders, second.borders, strict=True))
    return max(shifts) < SAME_BORDER * (first.right - first.left) and not _has_own_header(second)


def _has_own_header(table: Passage) -> bool:
    """In a table of words the first row is taken for a header anyway. Over numbers it is known to be one."""
    values = [cell.lines[0] for cell in table.cells[:200] if cell.column and cell.lines[0] and not cell.is_header]
    return table.cells[0].is_header and 2 * sum(map(bool, map(NUMBER.fullmatch, values))) > len(values)


def _header(table: Passage) -> list[list[str]]:
    return [cell.lines for cell in table.cells if cell.is_header]


def _append_rows(first: Passage, second: Passage) -> None:
    """A repeated header is left out. Any other first row is one of data."""
    body = min((cell.row for cell in second.cells if not cell.is_header), default=0)
    stands_apart = all(cell.row + cell.row_span <= body for cell in second.cells if cell.is_header)
    repeats = stands_apart and _header(first) == _header(second)
    cells = [cell for cell in second.cells if not (repeats and cell.is_header)]
    if cells:
        shift = max(cell.row + cell.row_span for cell in first.cells[-2 * len(first.borders) - 2 :]) - cells[0].row
        first.cells += [replace(cell, row=cell.row + shift, is_header=False) for cell in cells]
    first.places += second.places
