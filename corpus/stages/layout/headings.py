"""Finds the title and the headings, and gives each heading its level."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from corpus.model.glyphs import BOLD, ITALIC, Bookmark
from corpus.stages.layout.cues import DIVISION, SOURCE_NOTE
from corpus.stages.layout.kinds import Body, marker_shape
from corpus.stages.layout.lines import BULLETED
from corpus.stages.layout.passage import Passage

MAX_LINES, MAX_CHARACTERS = 4, 200
ENOUGH = 2.5  # of the evidence that `_evidence` adds up
TITLE_SIZE = 1.15  # times the body's, and larger than any heading
_SECTION_NUMBER = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[A-Z]\.(?:\d+\.?)*|[IVX]+\.) (?=[^\W\d])")
KICKER = 1.45  # times its size
PROSE = 100  # characters
MAX_TAGGED = 0.3  # of a document's text; with more in headings, its tags are not sound
_SIZES = ((1.7, 4.0), (1.28, 3.0), (1.12, 2.0), (1.04, 0.7), (0.93, 0.0), (0.8, -1.0), (0.0, -2.5))  # times the body's
_TITLE_CASE = re.compile(r"(?:[\dA-Z.]+ )?[A-ZÀ-Þ][\w'’-]+(?:,? (?:[A-ZÀ-Þ][\w'’-]*|[a-z&.]{1,4})){0,7}(?<!\.)")
_PAGE_REFERENCE = re.compile(r"[^\W\d_]{2}\W? \d{1,3}$")
BYLINE_HEIGHT = 150.0  # points under a title
_EMAIL = re.compile(r"@[\w-]+\.[a-z]{2}")
_INNER_STOP = re.compile(r"[a-z]{5}\. [A-Z]")
_NOT_LETTERS = re.compile(r"[\W\d_]+")


def tell_headings(passages: Sequence[Passage], body: Body, outline: Mapping[int, Sequence[Bookmark]]) -> None:
    flow = [passage for passage in passages if passage.kind not in ("page_header", "page_footer", "footnote")]
    tagged, text = (sum(len(passage.text) for passage in flow if passage.rank >= least) for least in (1, 0))
    for passage in flow if tagged > MAX_TAGGED * text else ():
        passage.rank = 0
    for number, passage in enumerate(flow):
        if passage.kind != "paragraph" or len(passage.lines) > MAX_LINES or not _could_be_heading(passage):
            continue
        listed = _outline_level(passage, outline.get(passage.page, ()))
        passage.rank = listed or passage.rank
        before, after = (flow[k] if 0 <= k < len(flow) else None for k in (number - 1, number + 1))
        if listed or _evidence(passage, before, after, body) >= ENOUGH:
            passage.kind = "heading"


def rank_headings(passages: Sequence[Passage], body: Body) -> None:
    """Pick the title, and give the other headings their levels."""
    headings = [passage for passage in passages if passage.kind == "heading"]
    if title := _title(headings, passages, body):
        title.kind = "title"
        for heading in _byline(title, passages):
            heading.kind = "paragraph"
    _set_levels([heading for heading in headings if heading.kind == "heading"])


def _could_be_heading(passage: Passage) -> bool:
    text = passage.text
    if len(text) > MAX_CHARACTERS or passage.marker == BULLETED or SOURCE_NOTE.match(text) or "...." in text:
        return False
    letters = len(_NOT_LETTERS.sub("", text))
    return letters >= 2 and letters > 0.4 * len(text.replace(" ", "")) and "@" not in text and "://" not in text


def _outline_level(passage: Passage, bookmarks: Sequence[Bookmark]) -> int:
    letters = _NOT_LETTERS.sub("", passage.text).lower() if bookmarks else ""
    bookmarks = [mark for mark in bookmarks if mark.title[-1:].isdigit() or not _PAGE_REFERENCE.search(passage.text)]
    return next((mark.level for mark in bookmarks if _NOT_LETTERS.sub("", mark.title).lower() == letters), 0)


def _evidence(passage: Passage, before: Passage | None, after: Passage | None, body: Body) -> float:
    return _looks(passage, body) + _wording(passage) + _place(passage, before, after, body)


def _looks(passage: Passage, body: Body) -> float:
    text, scale = passage.text, passage.size / (body.size or 1)
    score = next(worth for least, worth in _SIZES if scale > least)
    if passage.style & ~body.style & BOLD:
        score += 2
    elif passage.underlined:
        score += 1.5
    elif passage.font_hash not in (0, body.font_hash):  # another font or colour
        score += 0.7 if passage.style & ITALIC else 1.2
    return score + 1.3 * (text.isupper() and len(text) > 3) + 2.0 * bool(passage.rank)


def _wording(passage: Passage) -> float:
    """A heading is short, may have a number, and is no sentence or part of one."""
    text = passage.text
    numbered = bool(_SECTION_NUMBER.match(text) or DIVISION.match(text))
    words = text.count(" ") + 1
    score = 1.0 * numbered - 1.0 * (passage.marker and not numbered)
    score += 0.5 * (words <= 8) - 1.0 * (words > 14) - 0.7 * max(len(passage.lines) - 2, 0)
    score -= 3.0 * ((text[0].islower() and not passage.marker) or text[0] in '(“"') + 2.0 * text.endswith((",", ";"))
    stop = 0.5 if words <= 6 and passage.style & BOLD else 1.8
    score -= 3.0 * bool(_PAGE_REFERENCE.search(text) and _SECTION_NUMBER.match(text))  # an entry of the contents
    score -= 1.5 * bool(_INNER_STOP.search(text) and not numbered)  # it runs into its paragraph
    return score - stop * text.endswith((".", "!")) - 0.3 * text.endswith(":")


def _place(passage: Passage, before: Passage | None, after: Passage | None, body: Body) -> float:
    """A heading has room above it, and under it text that starts afresh and looks different."""
    if after is None or passage.rotation != after.rotation:
        return -1
    if after.size > KICKER * passage.size and 0 < after.top - passage.top < 2.5 * after.size and len(after.lines) < 4:
        return -3  # the small line over a title
    score, room = 0.0, math.inf
    if before and before.page == passage.page and before.kind in ("paragraph", "caption") and passage.top > before.top:
        room = (passage.top - before.bottom) / passage.size
        score -= 1.0 * (room < 0.45 and before.size > 0.8 * passage.size) + 2.0 * (
            before.kind == "caption" and room < 1 and not before.text.endswith(".")
        )
    if after.kind != "paragraph" or after.page != passage.page:
        return score
    if after.text[:1].islower() and not after.marker:
        return score - 1.5
    score += 0.5 * (after.marker == BULLETED)
    if len(after.text) > PROSE:
        stands_alone = room > 0.7 and len(passage.lines) == 1 and _TITLE_CASE.fullmatch(passage.text)
        return score + 0.5 + 1.5 * bool(stands_alone) - 1.5 * (after.size > 1.1 * passage.size)
    same_font = after.font_hash == passage.font_hash and abs(after.size - passage.size) < 0.3
    alike = same_font and after.text.isupper() == passage.text.isupper() and passage.size <= 1.28 * body.size
    if passage.text.isupper() and passage.style & BOLD:
        return score - 0.5 * alike
    return score - 1.5 * (alike and not (_SECTION_NUMBER.match(after.text) and _SECTION_NUMBER.match(passage.text)))


def _title(headings: Sequence[Passage], flow: Sequence[Passage], body: Body) -> Passage | None:
    """The largest heading of the first page, if no running text comes before it and no other heading is as large."""
    opening = [heading for heading in headings if heading.page == flow[0].page]
    title = max(opening, key=lambda heading: heading.size, default=None)
    if not title or title.size < TITLE_SIZE * body.size or _SECTION_NUMBER.match(title.text):
        return None
    if any(len(passage.text) > 300 for passage in flow[: flow.index(title)]):
        return None
    return None if any(other is not title and abs(other.size - title.size) < 0.3 for other in headings) else title


def _byline(title: Passage, passages: Sequence[Passage]) -> list[Passage]:
    """What looks like headings between a title and the last e-mail address under it is authors' names."""
    first = passages.index(title) + 1
    near = list(takewhile(lambda passage: passage.top - title.bottom < BYLINE_HEIGHT, passages[first : first + 30]))
    last = max((k for k, passage in enumerate(near) if _EMAIL.search(passage.text)), default=0)
    return [passage for passage in near[:last] if passage.kind == "heading" and passage.page == title.page]


class _Form(NamedTuple):
    """Headings of one form have one level."""

    numbering: str
    size: float
    style: int
    capitals: bool


def _set_levels(headings: Sequence[Passage]) -> None:
    """A new form is one level below the heading before it, unless it is larger or the file says otherwise."""
    above: list[tuple[_Form, int]] = []
    for heading in headings:
        form = _form(heading, above)
        same = [
            k
            for k, (other, _) in enumerate(above)
            if other == form
            or (form.numbering and other.numbering == form.numbering and abs(other.size - form.size) <= 1)
        ]
        if heading.rank:
            above = [entry for entry in above if entry[1] < heading.rank]
        elif same:
            del above[same[0] :]
        else:
            while above and _outranks(form, above[-1][0]):
                above.pop()
        heading.level = above[-1][1] + 1 if above else 1
        above.append((form, max(heading.level, heading.rank) if heading.rank else heading.level))
        heading.level = len(above)


def _form(heading: Passage, above: Sequence[tuple[_Form, int]]) -> _Form:
    text, numbering = heading.text, ""
    if DIVISION.match(text):
        numbering = text.partition(" ")[0].lower()
    elif _SECTION_NUMBER.match(text):
        numbering = marker_shape(text).rstrip(".")
        if text[1] == "." and numbering == "I" and text[0] != "I" and all(form.numbering != "I" for form, _ in above):
            numbering = "A"  # V or X as a letter
    return _Form(numbering, round(heading.size * 2) / 2, heading.style & (BOLD | ITALIC), text.isupper())


def _outranks(form: _Form, other: _Form) -> bool:
    if abs(form.size - other.size) > 0.5:
        return form.size > other.size
    if form.numbering and other.numbering:
        return other.numbering.startswith(form.numbering)
    return form[2:] == other[2:] and (not other.numbering or "." not in other.numbering) and "." not in form.numbering
