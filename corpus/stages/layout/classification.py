"""Gives block candidates their kinds from the model's labels, links captions, and nests list items."""

import re
from collections.abc import Sequence

from corpus.model.document import Kind
from corpus.stages.layout.candidate import BlockCandidate
from corpus.stages.layout.keywords import AMBIGUOUS_CAPTION_LABELS, CAPTION, MENTION, PAGE_NUMBER
from corpus.stages.layout.lines import NUMBERED
from corpus.stages.layout.model.labels import Label

MAX_CAPTION_DISTANCE = 6.0  # em from a caption to its table or figure
MAX_UNLABELLED_CAPTION_LENGTH = 200  # characters
MAX_LONE_NUMBERS = 4  # per page; more numbers that stand alone are not page numbers
_MATH_SIGN = re.compile("[=<>+×÷±\u2190-\u22ff]")
_WORD = re.compile(r"[^\W\d_]{3,}|[\u3040-\u9fff]")
_KIND_BY_LABEL: dict[int, Kind] = {
    Label.HEADING: "heading",
    Label.FOOTNOTE: "footnote",
    Label.EQUATION: "equation",
    Label.CODE: "code",
}


def classify_blocks(page: Sequence[BlockCandidate], body_size: float) -> None:
    """Set the kinds of one page's paragraphs. List items stay paragraphs until their parts have been joined."""
    floats = [candidate for candidate in page if candidate.kind in ("table", "figure")]
    for candidate in page:
        if candidate.kind == "paragraph":
            candidate.kind = _KIND_BY_LABEL.get(candidate.label, "paragraph")
            if candidate.kind == "equation" and _is_mostly_words(candidate.text):
                candidate.kind = "paragraph"
            _mark_caption(candidate, floats)
    _mark_old_page_numbers(page, body_size)


def _is_mostly_words(text: str) -> bool:
    return not _MATH_SIGN.search(text) and 2 * sum(map(len, _WORD.findall(text))) > len(text)


def _mark_caption(candidate: BlockCandidate, floats: Sequence[BlockCandidate]) -> None:
    """A caption starts with a label such as "Table 2", or else the model calls it one and a float is near."""
    label = CAPTION.match(candidate.text) if candidate.label != Label.CONTENTS_ENTRY else None
    if label or (candidate.label == Label.CAPTION and _could_be_unlabelled_caption(candidate.text)):
        target = _find_caption_target(candidate, floats, "table" if label and label["table"] else "figure")
        if target or (label and not candidate.text.lower().startswith(AMBIGUOUS_CAPTION_LABELS)):
            candidate.kind, candidate.caption_of = "caption", target


def _could_be_unlabelled_caption(text: str) -> bool:
    return len(text) <= MAX_UNLABELLED_CAPTION_LENGTH and not text[:1].islower() and not MENTION.match(text)


def _find_caption_target(caption: BlockCandidate, floats: Sequence[BlockCandidate], kind: str) -> BlockCandidate | None:
    """Return the table or figure that a caption belongs to, if one is near.

    A float is preferred if it is of the kind that the caption names, and in the usual position: a table below its
    caption, a figure above it.
    """

    def distance(other: BlockCandidate) -> float:
        horizontal_gap = max(other.left - caption.right, caption.left - other.right, 0)
        return horizontal_gap + max(other.top - caption.bottom, caption.top - other.bottom, 0)

    def is_in_usual_position(other: BlockCandidate) -> bool:
        return other.kind == kind and (other.top > caption.top) == (kind == "table")

    near = [other for other in floats if distance(other) < MAX_CAPTION_DISTANCE * caption.size]
    return min(
        near,
        key=lambda other: distance(other) + caption.size * (2 * (other.kind != kind) - is_in_usual_position(other)),
        default=None,
    )


def _mark_old_page_numbers(page: Sequence[BlockCandidate], body_size: float) -> None:
    """Mark numbers that stand alone as page footers.

    A text that was paginated once and then printed again has its old page numbers anywhere on the page.
    """
    numbers = [
        candidate
        for candidate in page
        if candidate.kind in ("paragraph", "heading") and PAGE_NUMBER.fullmatch(candidate.text)
    ]
    if len(numbers) > MAX_LONE_NUMBERS:
        return
    for number in numbers:
        margin = 0.8 * number.size
        near = (other for other in page if other.top < number.bottom + margin and number.top - margin < other.bottom)
        if number.size < 1.1 * body_size and all(other in numbers for other in near):
            number.kind = "page_footer"


def mark_list_items(candidates: Sequence[BlockCandidate]) -> None:
    """Mark the list items. The indent and the marker give each its level."""
    open_lists: list[tuple[float, str]] = []  # Each entry is the indent and the marker's shape.
    last_item: BlockCandidate | None = None
    for candidate in candidates:
        if candidate.kind in ("heading", "title") or (
            candidate.kind == "paragraph"
            and not _is_list_item(candidate)
            and open_lists
            and candidate.left < open_lists[0][0] + 1
        ):
            open_lists = []
        if candidate.kind != "paragraph" or not _is_list_item(candidate):
            continue
        if candidate.text[0] in "¹²³⁴⁵⁶⁷⁸⁹":
            candidate.kind = "footnote"
            continue
        marker = marker_shape(candidate.text) if candidate.marker == NUMBERED else candidate.text[: candidate.marker]
        # In a new column or page, indents cannot be compared with the earlier ones.
        in_new_column = last_item and (last_item.page != candidate.page or candidate.top < last_item.top)
        matches = [
            k
            for k, (left, open_marker) in enumerate(open_lists)
            if open_marker == marker and (in_new_column or abs(left - candidate.left) < candidate.size)
        ]
        if matches:
            del open_lists[matches[-1] :]
        while (
            open_lists
            and not matches
            and not in_new_column
            and open_lists[-1][0] > candidate.left + 0.5 * candidate.size
        ):
            open_lists.pop()
        open_lists.append((candidate.left, marker))
        candidate.kind, candidate.level, last_item = "list_item", len(open_lists), candidate


def marker_shape(text: str) -> str:
    """Return the pattern of the text's marker, which is the same for 2.3 and 4.1, or for (a) and (b)."""
    shape = re.sub(r"\d+", "1", text.partition(" ")[0])
    shape = re.sub(r"\b[IVX]+\b", "I", shape)
    shape = re.sub(r"\b[ivx]+\b", "1ı", shape)  # The last step leaves a dotless i alone.
    shape = re.sub("[A-HJ-UWYZ]", "A", shape)
    return re.sub("[a-z]", "a", shape)


def _is_list_item(candidate: BlockCandidate) -> bool:
    if candidate.label == Label.CONTENTS_ENTRY:
        return False
    if candidate.label == Label.LIST_ITEM:  # Its bullet may be an image. The model knows only scripts with capitals.
        return bool(candidate.marker) or candidate.text[:20].lower() != candidate.text[:20].upper()
    # An initial (J. R. Smith) is no marker, and neither is a number such as 4.2 that starts a sentence.
    return bool(candidate.marker and not re.match(r"[A-Z]\. [A-Z]\.|\d+\.\d+ [a-z%]", candidate.text))
