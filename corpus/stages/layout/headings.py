"""Adds the headings that a file declares to those of the model, chooses the title, and sets the levels."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from corpus.model.glyphs import BOLD, ITALIC, Bookmark
from corpus.stages.layout.candidate import BlockCandidate
from corpus.stages.layout.classification import marker_shape
from corpus.stages.layout.keywords import DIVISION_LABEL
from corpus.stages.layout.lines import BULLETED
from corpus.stages.layout.model.labels import Label

MAX_LINES, MAX_CHARACTERS = 4, 200
MIN_TITLE_SCALE = 1.15  # times the body's font size; a title is also larger than any heading
MAX_LENGTH_BEFORE_TITLE = 300  # characters; no longer block comes before a title
MAX_TAGGED_SHARE = 0.3  # share of a document's text; if the tags call more of it headings, they are not reliable
_SECTION_NUMBER = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[A-Z]\.(?:\d+\.?)*|[IVX]+\.) (?=[^\W\d])")
_PAGE_REFERENCE = re.compile(r"[^\W\d_]{2}\W? \d{1,3}$")
_NOT_LETTERS = re.compile(r"[\W\d_]+")


def mark_declared_headings(candidates: Sequence[BlockCandidate], outline: Mapping[int, Sequence[Bookmark]]) -> None:
    """Change the kind of each paragraph that the outline or the tags call a heading."""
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
    for candidate in in_flow:
        if (candidate.declared_level or outline.get(candidate.page)) and _could_be_heading(candidate):
            outline_level = _outline_level(candidate, outline.get(candidate.page, ()))
            candidate.declared_level = outline_level or candidate.declared_level
            if outline_level or (candidate.declared_level and not candidate.text.endswith((".", ",", ";"))):
                candidate.kind = "heading"


def assign_title_and_levels(candidates: Sequence[BlockCandidate], body_size: float) -> None:
    """Choose the title, and give the other headings their levels."""
    headings = [candidate for candidate in candidates if candidate.kind == "heading"]
    if title := _find_title(headings, candidates, body_size):
        title.kind = "title"
    _set_levels([heading for heading in headings if heading is not title])


def _could_be_heading(candidate: BlockCandidate) -> bool:
    is_short = len(candidate.lines) <= MAX_LINES and len(candidate.text) <= MAX_CHARACTERS
    is_entry = candidate.marker == BULLETED or candidate.label == Label.CONTENTS_ENTRY
    return (
        candidate.kind in ("paragraph", "heading")
        and is_short
        and not is_entry
        and any(map(str.isalpha, candidate.text))
    )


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


def _find_title(
    headings: Sequence[BlockCandidate], candidates: Sequence[BlockCandidate], body_size: float
) -> BlockCandidate | None:
    """Return the largest heading of the first page, if no running text precedes it and no other heading is as large."""
    on_first_page = [heading for heading in headings if heading.page == candidates[0].page]
    title = max(on_first_page, key=lambda heading: heading.size, default=None)
    if not title or title.size < MIN_TITLE_SCALE * body_size or _SECTION_NUMBER.match(title.text):
        return None
    if any(len(candidate.text) > MAX_LENGTH_BEFORE_TITLE for candidate in candidates[: candidates.index(title)]):
        return None
    return None if any(other is not title and abs(other.size - title.size) < 0.3 for other in headings) else title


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
