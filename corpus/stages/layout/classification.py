"""Classifies block candidates as captions, footnotes, code, equations or list items."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from corpus.model.glyphs import BOLD, MONOSPACE
from corpus.stages.layout.candidate import BlockCandidate
from corpus.stages.layout.keywords import AMBIGUOUS_CAPTION_LABELS, CAPTION
from corpus.stages.layout.lines import BULLETED

MIN_BODY_SIZE, DEFAULT_BODY_SIZE, MAX_BODY_SIZE = 8.5, 12.0, 14.0  # points
BODY_SAMPLE_SIZE = 500  # candidates
MIN_BODY_LENGTH = 350  # characters; with less text, an unusual font size is not taken as the body's
MAX_FOOTNOTE_SCALE = 0.94  # times the body's font size
CHARACTERS_PER_CODE_SYMBOL = 60  # Code has at least one symbol of `_CODE_SYMBOL` in this many characters.
MAX_CAPTION_DISTANCE = 6.0  # em from a caption to its table or figure
MAX_LONE_NUMBERS = 4  # per page; more numbers that stand alone are not page numbers
MAX_EQUATION_LENGTH = 200  # characters
_FOOTNOTE_MARK = re.compile(r"[⁰¹²³⁴-⁹*†‡§]+|\d{1,3}\.? ?(?=[^\d.,%])")
_RELATION = re.compile(r"[=≈≤≥≡∝∼≠∑∫]|(?<=\s)[<>](?=\s)")
_URL_OR_EMAIL = re.compile(r"^.{0,3}https?:|@[\w.-]+\.[a-z]{2,}$")  # Addresses are often in a monospace font too.
_LONE_NUMBER = re.compile(r"-? ?\d{1,3} ?-?")
_CODE_SYMBOL = re.compile(r"(?<!=)=(?!==)|[{}\\]|</?\w|\w\((?!\w{1,3}\))|[^\W_]_[^\W_]")
_WORD = re.compile(r"[^\W\d_]{3,}")


class BodyStyle(NamedTuple):
    """The font size, font and style of most of a document's running text."""

    size: float
    font_hash: int
    style: int


def find_body_style(candidates: Sequence[BlockCandidate]) -> BodyStyle:
    sizes, fonts, styles = Counter[float](), Counter[int](), Counter[int]()
    for candidate in candidates[:: len(candidates) // BODY_SAMPLE_SIZE + 1]:
        if candidate.kind == "paragraph":
            is_aside = len(candidate.lines) == 1 or _FOOTNOTE_MARK.match(candidate.text)
            weight = len(candidate.text) // 3 if is_aside else len(candidate.text)
            sizes[round(candidate.size * 2) / 2] += weight
            styles[candidate.style & (BOLD | MONOSPACE)] += weight
            fonts[candidate.font_hash] += weight if candidate.font_hash else 0
    if not sizes:
        return BodyStyle(DEFAULT_BODY_SIZE, 0, 0)
    size, font_hash, style = sizes.most_common(1)[0][0], fonts.most_common(1)[0][0], styles.most_common(1)[0][0]
    if (
        sizes[size] < MIN_BODY_LENGTH and not MIN_BODY_SIZE <= size <= MAX_BODY_SIZE
    ):  # The text is mostly a title or small print.
        return BodyStyle(DEFAULT_BODY_SIZE, font_hash, 0)
    return BodyStyle(size, font_hash, style)


def classify_blocks(page: Sequence[BlockCandidate], body: BodyStyle) -> None:
    """Find the captions, code, equations, footnotes and old page numbers of one page, which is in reading order."""
    floats = [candidate for candidate in page if candidate.kind in ("table", "figure")]
    for candidate in page:
        if candidate.kind != "paragraph":
            continue
        if label := CAPTION.match(candidate.text):
            candidate.caption_of = _find_caption_target(candidate, floats, "table" if label["table"] else "figure")
            if candidate.caption_of or not candidate.text.lower().startswith(AMBIGUOUS_CAPTION_LABELS):
                candidate.kind = "caption"
        elif candidate.style & ~body.style & MONOSPACE and _is_code(candidate.text):
            candidate.kind = "code"
        elif _is_equation(candidate.text):
            candidate.kind = "equation"
    _mark_footnotes(page, body)
    _mark_old_page_numbers(page, body)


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


def _is_code(text: str) -> bool:
    """Return whether monospace text is code. The font is not enough: an annex or an old filing may use it for prose."""
    return len(_CODE_SYMBOL.findall(text)) * CHARACTERS_PER_CODE_SYMBOL >= len(text) and not _URL_OR_EMAIL.search(text)


def _is_equation(text: str) -> bool:
    if len(text) > MAX_EQUATION_LENGTH or not _RELATION.search(text):
        return False
    words = _WORD.findall(text)
    return sum(map(len, words)) < 0.35 * len(text.replace(" ", "")) and sum(map(str.islower, words)) < 4


def _mark_footnotes(page: Sequence[BlockCandidate], body: BodyStyle) -> None:
    """Mark footnotes: small text from a footnote mark downwards, with body text above it and none below."""
    body_paragraphs = [
        candidate
        for candidate in page
        if candidate.kind == "paragraph" and candidate.size > MAX_FOOTNOTE_SCALE * body.size
    ]
    middle = max((candidate.bottom for candidate in page), default=0) / 2
    note: BlockCandidate | None = None
    for candidate in page:
        if candidate.kind not in ("paragraph", "equation") or candidate.size > MAX_FOOTNOTE_SCALE * body.size:
            note = None
            continue
        continues_note = (
            note
            and abs(note.size - candidate.size) < 0.3
            and candidate.top - note.top > 0
            and candidate.top - note.bottom < note.size
        )
        is_low = candidate.top > middle or not candidate.text[:1].isdecimal()
        if continues_note or (_FOOTNOTE_MARK.match(candidate.text) and is_low):
            in_column = [
                other for other in body_paragraphs if other.left < candidate.right and candidate.left < other.right
            ]
            if in_column and all(other.top < candidate.top for other in in_column):
                candidate.kind, note = "footnote", candidate


def _mark_old_page_numbers(page: Sequence[BlockCandidate], body: BodyStyle) -> None:
    """Mark numbers that stand alone as page footers.

    A text that was paginated once and then printed again has its old page numbers anywhere on the page.
    """
    numbers = [
        candidate for candidate in page if candidate.kind == "paragraph" and _LONE_NUMBER.fullmatch(candidate.text)
    ]
    if len(numbers) > MAX_LONE_NUMBERS:
        return
    for number in numbers:
        margin = 0.8 * number.size
        near = (other for other in page if other.top < number.bottom + margin and number.top - margin < other.bottom)
        if number.size < 1.1 * body.size and all(other in numbers for other in near):
            number.kind = "page_footer"


def mark_list_items(candidates: Sequence[BlockCandidate]) -> None:
    """Mark each paragraph that starts with a bullet or a number as a list item. Indent and marker give its level."""
    open_lists: list[tuple[float, str]] = []  # Each entry is the indent and the marker's shape.
    last_item: BlockCandidate | None = None
    for candidate in candidates:
        if candidate.kind in ("heading", "title") or (
            candidate.kind == "paragraph"
            and not candidate.marker
            and open_lists
            and candidate.left < open_lists[0][0] + 1
        ):
            open_lists = []
        if candidate.kind != "paragraph" or not candidate.marker or _has_false_marker(candidate.text):
            continue
        if candidate.text[0] in "¹²³⁴⁵⁶⁷⁸⁹":
            candidate.kind = "footnote"
            continue
        marker = candidate.text[0] if candidate.marker == BULLETED else marker_shape(candidate.text)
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


def _has_false_marker(text: str) -> bool:
    """Return whether the marker is really an initial (J. R. Smith), or a number such as 4.2 that starts a sentence."""
    return bool(re.match(r"[A-Z]\. [A-Z]\.|\d+\.\d+ [a-z%]", text))
