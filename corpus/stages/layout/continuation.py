"""Joins the paragraphs, footnotes and tables that continue in another column or on another page."""

import re
from collections.abc import Iterable

from corpus.model.glyphs import BOLD
from corpus.stages.layout.candidate import BlockCandidate
from corpus.stages.layout.isolation import RuleGuard
from corpus.stages.layout.keywords import CONTINUED, DIVISION_LABEL
from corpus.stages.layout.model.labels import Label
from corpus.stages.layout.tables.joining import append_rows, continues_table

MAX_LOOK_BACK = 25  # candidates; footnotes, floats, captions and furniture may lie between the two halves
MAX_SKIPPED_NOTES, MAX_NOTE_LINES = 6, 4  # such as an author's address or a copyright line
SIZE_TOLERANCE = 0.06  # share of the font size
_BARRIER_KINDS = frozenset({"heading", "title", "equation", "code"})
_OUT_OF_FLOW_KINDS = frozenset({"page_header", "page_footer", "footnote"})
_SENTENCE_END = re.compile(r"[.!?:。！？][\"')\]”’»」]*[ ⁰¹²³⁴-⁹,\d]{0,6}$")


def join_continuations(candidates: Iterable[BlockCandidate], adaptive: bool, guard: RuleGuard) -> list[BlockCandidate]:
    """Merge each candidate that continues an earlier one into that one.

    If `adaptive` is false, the user has set a line gap, and that alone decides between neighbours in one column.
    """
    joined: list[BlockCandidate] = []
    for candidate in candidates:
        with guard.page(candidate.page):
            if _join_to_earlier(candidate, joined[: -MAX_LOOK_BACK - 1 : -1], adaptive):
                continue
        joined.append(candidate)
    return joined


def _join_to_earlier(candidate: BlockCandidate, recent: list[BlockCandidate], adaptive: bool) -> bool:
    """Merge the candidate into one of `recent`, which starts with the latest. Return whether it continues any."""
    previous_table = _find_previous_table(recent) if candidate.kind == "table" else None
    if previous_text := _find_continued_text(candidate, recent, adaptive):
        previous_text.extend(candidate)
    elif previous_table and continues_table(previous_table, candidate):
        append_rows(previous_table, candidate)
        candidate.caption_of = previous_table  # A caption of this part then points to the whole table.
    elif recent and _is_same_block(recent[0], candidate):
        recent[0].extend(candidate)
        recent[0].bottom = candidate.bottom
    else:
        return False
    return True


def _find_continued_text(
    candidate: BlockCandidate, recent: list[BlockCandidate], adaptive: bool
) -> BlockCandidate | None:
    """Return the paragraph or footnote whose last sentence the candidate continues.

    It is the latest text of the same kind and size. If the candidate starts in the middle of a sentence, a few notes
    at the foot of the earlier column may come in between.
    """
    if candidate.kind not in ("paragraph", "footnote"):
        return None
    skipped, starts_lower = 0, candidate.text[:1].islower()
    for other in recent:
        is_false_heading = other.kind == "heading" and starts_lower and _is_in_later_column(other, candidate)
        if other.kind in _BARRIER_KINDS and candidate.kind != "footnote" and not is_false_heading:
            return None
        same_size = abs(other.size - candidate.size) < SIZE_TOLERANCE * candidate.size
        if same_size and other.kind in ("paragraph", "footnote") and other.rotation == candidate.rotation:
            may_share_column = not skipped and (adaptive or other is not recent[0])
            if _continues_text(other, candidate, may_share_column) and not (skipped and other.kind != candidate.kind):
                return other
            skipped += 1
            is_note = other.kind != candidate.kind or (starts_lower and len(other.lines) <= MAX_NOTE_LINES)
            if skipped > MAX_SKIPPED_NOTES or not is_note or not _is_in_later_column(other, candidate):
                return None
    return None


def _is_in_later_column(first: BlockCandidate, second: BlockCandidate) -> bool:
    (page, _, top, right, _), (next_page, next_left, next_top, _, _) = first.places[-1], second.places[0]
    return next_page == page + 1 or (next_page == page and next_left > right and next_top <= top)


def _continues_text(first: BlockCandidate, second: BlockCandidate, allow_same_column: bool) -> bool:
    """Return whether `second` continues the last sentence of `first`.

    Unless `allow_same_column` is true, `second` must be in a later column or on a later page.
    """
    if not first.reaches_margin or second.marker or _SENTENCE_END.search(first.lines[-1][-12:]):
        return False
    in_later_column = _is_in_later_column(first, second)
    if second.lines[0][:1].islower():
        is_near = second.page <= first.places[-1][0] + 2  # A figure may fill the page in between.
        return is_near and (allow_same_column or in_later_column)
    is_alike = first.kind == second.kind and first.style == second.style and first.label != Label.CONTENTS_ENTRY
    return in_later_column and is_alike and not second.indented and len(first.lines) > 1


def _is_same_block(first: BlockCandidate, second: BlockCandidate) -> bool:
    """Return whether two neighbours are parts of one block.

    This applies to lines of code, and to a caption or heading whose label is on a separate line.
    """
    gap = second.top - first.bottom
    if first.page != second.page or not -3 * first.size < gap < 1.2 * first.size or second.cells:
        return False
    if first.kind not in ("caption", "code") and min(first.right, second.right) < max(first.left, second.left):
        return False
    if first.kind == second.kind == "heading":
        if DIVISION_LABEL.fullmatch(first.text.rstrip(".")) and gap > 0 and second.font_hash == first.font_hash:
            return True
        is_close = second.top > first.top and gap < 0.5 * first.size and 0.7 < second.size / first.size < 1.4
        same_style = first.text.isupper() == second.text.isupper() and first.style & BOLD == second.style & BOLD
        return is_close and same_style and not second.marker
    if first.kind == "caption":
        return second.kind == "paragraph" and first.text.count(" ") < 2 and len(second.lines) < 6
    return first.kind == second.kind == "code"


def _find_previous_table(recent: list[BlockCandidate]) -> BlockCandidate | None:
    """Return the latest table, if only furniture, footnotes and a word such as "continued" came after it."""
    for other in recent:
        if other.kind not in _OUT_OF_FLOW_KINDS and not (len(other.text) < 200 and CONTINUED.search(other.text)):
            return other if other.kind == "table" else None
    return None
