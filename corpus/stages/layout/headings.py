"""Finds the title and the headings, and gives each heading its level."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from corpus.model.glyphs import BOLD, ITALIC, Bookmark
from corpus.stages.layout.candidate import BlockCandidate
from corpus.stages.layout.classification import BodyStyle, marker_shape
from corpus.stages.layout.keywords import DIVISION_LABEL, SOURCE_NOTE
from corpus.stages.layout.lines import BULLETED

MAX_LINES, MAX_CHARACTERS = 4, 200
MIN_HEADING_SCORE = 2.5  # `_heading_score` gives a heading at least this score.
MIN_TITLE_SCALE = 1.15  # times the body's font size; a title is also larger than any heading
TITLE_SIZE_JUMP = 1.45  # size ratio; a line directly above text that is this much larger only introduces a title
MIN_PROSE_LENGTH = 100  # characters; a longer paragraph is running text
MAX_LENGTH_BEFORE_TITLE = 300  # characters; no longer block comes before a title
MAX_BYLINE_HEIGHT = 150.0  # points below a title
MAX_TAGGED_SHARE = 0.3  # share of a document's text; if the tags call more of it headings, they are not reliable
# Each pair is a font size, as a multiple of the body's, and the score for text that is larger than that.
_SIZE_SCORES = ((1.7, 4.0), (1.28, 3.0), (1.12, 2.0), (1.04, 0.7), (0.93, 0.0), (0.8, -1.0), (0.0, -2.5))
_SECTION_NUMBER = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[A-Z]\.(?:\d+\.?)*|[IVX]+\.) (?=[^\W\d])")
_TITLE_CASE = re.compile(r"(?:[\dA-Z.]+ )?[A-ZÀ-Þ][\w'’-]+(?:,? (?:[A-ZÀ-Þ][\w'’-]*|[a-z&.]{1,4})){0,7}(?<!\.)")
_PAGE_REFERENCE = re.compile(r"[^\W\d_]{2}\W? \d{1,3}$")
_EMAIL = re.compile(r"@[\w-]+\.[a-z]{2}")
_INNER_FULL_STOP = re.compile(r"[a-z]{5}\. [A-Z]")
_NOT_LETTERS = re.compile(r"[\W\d_]+")


def mark_headings(
    candidates: Sequence[BlockCandidate], body: BodyStyle, outline: Mapping[int, Sequence[Bookmark]]
) -> None:
    """Change the kind of each paragraph that is in the outline, or that scores high enough, to heading."""
    in_flow = [
        candidate for candidate in candidates if candidate.kind not in ("page_header", "page_footer", "footnote")
    ]
    tagged_length, total_length = (
        sum(len(candidate.text) for candidate in in_flow if candidate.declared_level >= min_level)
        for min_level in (1, 0)
    )
    if tagged_length > MAX_TAGGED_SHARE * total_length:
        for candidate in in_flow:
            candidate.declared_level = 0
    for index, candidate in enumerate(in_flow):
        if candidate.kind != "paragraph" or len(candidate.lines) > MAX_LINES or not _could_be_heading(candidate):
            continue
        outline_level = _outline_level(candidate, outline.get(candidate.page, ()))
        candidate.declared_level = outline_level or candidate.declared_level
        before, after = (in_flow[k] if 0 <= k < len(in_flow) else None for k in (index - 1, index + 1))
        if outline_level or _heading_score(candidate, before, after, body) >= MIN_HEADING_SCORE:
            candidate.kind = "heading"


def assign_title_and_levels(candidates: Sequence[BlockCandidate], body: BodyStyle) -> None:
    """Choose the title, and give the other headings their levels."""
    headings = [candidate for candidate in candidates if candidate.kind == "heading"]
    if title := _find_title(headings, candidates, body):
        title.kind = "title"
        for heading in _find_author_lines(title, candidates):
            heading.kind = "paragraph"
    _set_levels([heading for heading in headings if heading.kind == "heading"])


def _could_be_heading(candidate: BlockCandidate) -> bool:
    text = candidate.text
    if len(text) > MAX_CHARACTERS or candidate.marker == BULLETED or SOURCE_NOTE.match(text) or "...." in text:
        return False
    letters = len(_NOT_LETTERS.sub("", text))
    return letters >= 2 and letters > 0.4 * len(text.replace(" ", "")) and "@" not in text and "://" not in text


def _outline_level(candidate: BlockCandidate, bookmarks: Sequence[Bookmark]) -> int:
    """Return the level of the bookmark that has the same letters as the candidate, or 0."""
    letters = _NOT_LETTERS.sub("", candidate.text).lower() if bookmarks else ""
    bookmarks = [
        bookmark
        for bookmark in bookmarks
        if bookmark.title[-1:].isdigit() or not _PAGE_REFERENCE.search(candidate.text)
    ]
    return next(
        (bookmark.level for bookmark in bookmarks if _NOT_LETTERS.sub("", bookmark.title).lower() == letters), 0
    )


def _heading_score(
    candidate: BlockCandidate, before: BlockCandidate | None, after: BlockCandidate | None, body: BodyStyle
) -> float:
    return _appearance_score(candidate, body) + _text_score(candidate) + _context_score(candidate, before, after, body)


def _appearance_score(candidate: BlockCandidate, body: BodyStyle) -> float:
    """Score the font size, weight, underlining, font, capitals and tags."""
    text, scale = candidate.text, candidate.size / (body.size or 1)
    score = next(points for min_scale, points in _SIZE_SCORES if scale > min_scale)
    if candidate.style & ~body.style & BOLD:
        score += 2
    elif candidate.underlined:
        score += 1.5
    elif candidate.font_hash not in (0, body.font_hash):  # It has another font or colour.
        score += 0.7 if candidate.style & ITALIC else 1.2
    if text.isupper() and len(text) > 3:
        score += 1.3
    if candidate.declared_level:
        score += 2.0
    return score


def _text_score(candidate: BlockCandidate) -> float:
    """Score the text. A heading is short, may have a number, and is not a sentence or a part of one."""
    text = candidate.text
    numbered = bool(_SECTION_NUMBER.match(text) or DIVISION_LABEL.match(text))
    word_count = text.count(" ") + 1
    score = 1.0 * numbered - 1.0 * (candidate.marker and not numbered)
    score += 0.5 * (word_count <= 8) - 1.0 * (word_count > 14) - 0.7 * max(len(candidate.lines) - 2, 0)
    score -= 3.0 * ((text[0].islower() and not candidate.marker) or text[0] in '(“"') + 2.0 * text.endswith((",", ";"))
    full_stop_penalty = 0.5 if word_count <= 6 and candidate.style & BOLD else 1.8
    # This is an entry in a table of contents.
    score -= 3.0 * bool(_PAGE_REFERENCE.search(text) and _SECTION_NUMBER.match(text))
    score -= 1.5 * bool(_INNER_FULL_STOP.search(text) and not numbered)  # The line also holds the start of a paragraph.
    return score - full_stop_penalty * text.endswith((".", "!")) - 0.3 * text.endswith(":")


def _context_score(
    candidate: BlockCandidate, before: BlockCandidate | None, after: BlockCandidate | None, body: BodyStyle
) -> float:
    """Score the neighbours. A heading has space above it, and the text below starts a sentence and looks different."""
    if after is None or candidate.rotation != after.rotation:
        return -1
    if (
        after.size > TITLE_SIZE_JUMP * candidate.size
        and 0 < after.top - candidate.top < 2.5 * after.size
        and len(after.lines) < 4
    ):
        return -3  # This is the small line above a title.
    score, space_above = 0.0, math.inf
    if (
        before
        and before.page == candidate.page
        and before.kind in ("paragraph", "caption")
        and candidate.top > before.top
    ):
        space_above = (candidate.top - before.bottom) / candidate.size
        score -= 1.0 * (space_above < 0.45 and before.size > 0.8 * candidate.size) + 2.0 * (
            before.kind == "caption" and space_above < 1 and not before.text.endswith(".")
        )
    if after.kind != "paragraph" or after.page != candidate.page:
        return score
    if after.text[:1].islower() and not after.marker:
        return score - 1.5
    score += 0.5 * (after.marker == BULLETED)
    if len(after.text) > MIN_PROSE_LENGTH:
        stands_alone = space_above > 0.7 and len(candidate.lines) == 1 and _TITLE_CASE.fullmatch(candidate.text)
        return score + 0.5 + 1.5 * bool(stands_alone) - 1.5 * (after.size > 1.1 * candidate.size)
    same_font = after.font_hash == candidate.font_hash and abs(after.size - candidate.size) < 0.3
    looks_the_same = (
        same_font and after.text.isupper() == candidate.text.isupper() and candidate.size <= 1.28 * body.size
    )
    if candidate.text.isupper() and candidate.style & BOLD:
        return score - 0.5 * looks_the_same
    return score - 1.5 * (
        looks_the_same and not (_SECTION_NUMBER.match(after.text) and _SECTION_NUMBER.match(candidate.text))
    )


def _find_title(
    headings: Sequence[BlockCandidate], candidates: Sequence[BlockCandidate], body: BodyStyle
) -> BlockCandidate | None:
    """Return the largest heading of the first page, if no running text precedes it and no other heading is as large."""
    on_first_page = [heading for heading in headings if heading.page == candidates[0].page]
    title = max(on_first_page, key=lambda heading: heading.size, default=None)
    if not title or title.size < MIN_TITLE_SCALE * body.size or _SECTION_NUMBER.match(title.text):
        return None
    if any(len(candidate.text) > MAX_LENGTH_BEFORE_TITLE for candidate in candidates[: candidates.index(title)]):
        return None
    return None if any(other is not title and abs(other.size - title.size) < 0.3 for other in headings) else title


def _find_author_lines(title: BlockCandidate, candidates: Sequence[BlockCandidate]) -> list[BlockCandidate]:
    """Return the false headings between the title and the last e-mail address below it. They are authors' names."""
    first = candidates.index(title) + 1
    near = list(
        takewhile(lambda candidate: candidate.top - title.bottom < MAX_BYLINE_HEIGHT, candidates[first : first + 30])
    )
    last = max((k for k, candidate in enumerate(near) if _EMAIL.search(candidate.text)), default=0)
    return [candidate for candidate in near[:last] if candidate.kind == "heading" and candidate.page == title.page]


class _HeadingFormat(NamedTuple):
    """How a heading is numbered and formatted. Headings with the same format have the same level."""

    numbering: str
    size: float
    style: int
    is_uppercase: bool


def _set_levels(headings: Sequence[BlockCandidate]) -> None:
    """Set each heading's level.

    A heading in a new format is one level below the heading before it, unless it is larger or the file's tags or
    outline say otherwise.
    """
    open_headings: list[tuple[_HeadingFormat, int]] = []
    for heading in headings:
        heading_format = _read_format(heading, open_headings)
        matches = [
            k
            for k, (other, _) in enumerate(open_headings)
            if other == heading_format
            or (
                heading_format.numbering
                and other.numbering == heading_format.numbering
                and abs(other.size - heading_format.size) <= 1
            )
        ]
        if heading.declared_level:
            open_headings = [entry for entry in open_headings if entry[1] < heading.declared_level]
        elif matches:
            del open_headings[matches[0] :]
        else:
            while open_headings and _outranks(heading_format, open_headings[-1][0]):
                open_headings.pop()
        heading.level = open_headings[-1][1] + 1 if open_headings else 1
        open_headings.append(
            (heading_format, max(heading.level, heading.declared_level) if heading.declared_level else heading.level)
        )
        heading.level = len(open_headings)


def _read_format(heading: BlockCandidate, open_headings: Sequence[tuple[_HeadingFormat, int]]) -> _HeadingFormat:
    text, numbering = heading.text, ""
    if DIVISION_LABEL.match(text):
        numbering = text.partition(" ")[0].lower()
    elif _SECTION_NUMBER.match(text):
        numbering = marker_shape(text).rstrip(".")
        if (
            text[1] == "."
            and numbering == "I"
            and text[0] != "I"
            and all(other.numbering != "I" for other, _ in open_headings)
        ):
            numbering = "A"  # Here V or X is a letter, not a Roman numeral.
    return _HeadingFormat(numbering, round(heading.size * 2) / 2, heading.style & (BOLD | ITALIC), text.isupper())


def _outranks(current: _HeadingFormat, other: _HeadingFormat) -> bool:
    """Return whether a heading in the first format closes the section of a heading in the other."""
    if abs(current.size - other.size) > 0.5:
        return current.size > other.size
    if current.numbering and other.numbering:
        return other.numbering.startswith(current.numbering)
    return (
        current[2:] == other[2:]
        and (not other.numbering or "." not in other.numbering)
        and "." not in current.numbering
    )
