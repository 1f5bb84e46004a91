"""Joins the passages of a paragraph that runs on into another column or page."""

import re
from collections.abc import Iterable

from corpus.layout.page import Passage

LOOK_BACK = 12  # passages; footnotes, captions and furniture may stand between the two halves
SAME_SIZE = 0.06
_SENTENCE_END = re.compile(r"[.!?:。！？][\"')\]”’»」]*\d{0,3}$")


def join_passages(passages: Iterable[Passage]) -> list[Passage]:
    joined: list[Passage] = []
    for passage in passages:
        earlier = _last_like(passage, joined) if passage.kind == "paragraph" else None
        if earlier and _runs_on(earlier, passage):
            earlier.lines += passage.lines
            earlier.places += passage.places
            earlier.full = passage.full
        else:
            joined.append(passage)
    return joined


def _last_like(passage: Passage, earlier: list[Passage]) -> Passage | None:
    """The last paragraph in the same size, unless a larger one, and so a heading, came since."""
    for other in earlier[: -LOOK_BACK - 1 : -1]:
        if other.kind == "paragraph" and other.turn == passage.turn:
            if abs(other.size - passage.size) < SAME_SIZE * passage.size:
                return other
            if other.size > passage.size and not passage.lines[0][:1].islower():
                return None
    return None


def _runs_on(first: Passage, second: Passage) -> bool:
    (page, _, top, right, _), (next_page, next_left, next_top, _, _) = first.places[-1], second.places[0]
    elsewhere = next_page == page + 1 or (next_page == page and next_left > right and next_top <= top)
    if not first.full or second.marker or _SENTENCE_END.search(first.lines[-1][-12:]):
        return False
    if second.lines[0][:1].islower():
        return next_page <= page + 2  # a whole page may be a figure
    return elsewhere and first.style == second.style and not second.indented and len(first.lines) > 1
