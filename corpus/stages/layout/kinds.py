"""Tells captions, footnotes, code, equations and list items from paragraphs."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from corpus.model.glyphs import BOLD, MONOSPACE
from corpus.stages.layout.cues import CAPTION
from corpus.stages.layout.lines import BULLETED
from corpus.stages.layout.passage import Passage

SMALLEST, USUAL_SIZE, LARGEST = 8.5, 12.0, 14.0  # points, of running text
BODY_SAMPLE = 500  # passages
LITTLE_TEXT = 350  # characters
SMALLER = 0.94  # of the body's size: the most that a footnote has
CODE_SIGN_EVERY = 60  # characters, or more often
CAPTION_REACH = 6.0  # em from a caption to its table or figure
_NOTE_MARK = re.compile(r"[⁰¹²³⁴-⁹*†‡§]+|\d{1,3}\.? ?(?=[^\d.,%])")
_RELATION = re.compile(r"[=≈≤≥≡∝∼≠∑∫]|(?<=\s)[<>](?=\s)")
_ADDRESS = re.compile(r"^.{0,3}https?:|@[\w.-]+\.[a-z]{2,}$")  # set in a typewriter font too
_LONE_NUMBER = re.compile(r"-? ?\d{1,3} ?-?")
_CODE_SIGN = re.compile(r"(?<!=)=(?!==)|[{}\\]|</?\w|\w\((?!\w{1,3}\))|[^\W_]_[^\W_]")
_WORD = re.compile(r"[^\W\d_]{3,}")


class Body(NamedTuple):
    """How most of a document's running text is set."""

    size: float
    font_hash: int
    style: int


def body_of(passages: Sequence[Passage]) -> Body:
    sizes, looks, styles = Counter[float](), Counter[int](), Counter[int]()
    for passage in passages[:: len(passages) // BODY_SAMPLE + 1]:
        if passage.kind == "paragraph":
            is_aside = len(passage.lines) == 1 or _NOTE_MARK.match(passage.text)
            weight = len(passage.text) // (3 if is_aside else 1)
            sizes[round(passage.size * 2) / 2] += weight
            styles[passage.style & (BOLD | MONOSPACE)] += weight
            looks[passage.font_hash] += weight if passage.font_hash else 0
    if not sizes:
        return Body(USUAL_SIZE, 0, 0)
    size, font_hash, style = sizes.most_common(1)[0][0], looks.most_common(1)[0][0], styles.most_common(1)[0][0]
    if sizes[size] < LITTLE_TEXT and not SMALLEST <= size <= LARGEST:  # mostly a title, or the small print
        return Body(USUAL_SIZE, font_hash, 0)
    return Body(size, font_hash, style)


def tell_kinds(page: Sequence[Passage], body: Body) -> None:
    """For the passages of one page, in reading order."""
    floats = [passage for passage in page if passage.kind in ("table", "figure")]
    for passage in page:
        if passage.kind != "paragraph":
            continue
        if label := CAPTION.match(passage.text):
            passage.caption_of = _nearest(passage, floats, "table" if label["table"] else "figure")
            if passage.caption_of or not passage.text.lower().startswith("exhibit"):
                passage.kind = "caption"
        elif passage.style & ~body.style & MONOSPACE and _is_code(passage.text):
            passage.kind = "code"
        elif _is_equation(passage.text):
            passage.kind = "equation"
    _tell_footnotes(page, body)
    _tell_page_numbers(page, body)


def _nearest(caption: Passage, floats: Sequence[Passage], kind: str) -> Passage | None:
    def distance(other: Passage) -> float:
        across = max(other.left - caption.right, caption.left - other.right, 0)
        return across + max(other.top - caption.bottom, caption.top - other.bottom, 0)

    def is_usual(other: Passage) -> bool:
        return other.kind == kind and (other.top > caption.top) == (kind == "table")

    near = [other for other in floats if distance(other) < CAPTION_REACH * caption.size]
    return min(
        near,
        key=lambda other: distance(other) + caption.size * (2 * (other.kind != kind) - is_usual(other)),
        default=None,
    )


def _is_code(text: str) -> bool:
    """A typewriter font alone does not make it code: an annex or an old filing is prose in one."""
    return len(_CODE_SIGN.findall(text)) * CODE_SIGN_EVERY >= len(text) and not _ADDRESS.search(text)


def _is_equation(text: str) -> bool:
    if len(text) > 200 or not _RELATION.search(text):
        return False
    words = _WORD.findall(text)
    return sum(map(len, words)) < 0.35 * len(text.replace(" ", "")) and sum(map(str.islower, words)) < 4


def _tell_footnotes(page: Sequence[Passage], body: Body) -> None:
    """Small text from a mark downwards, with body text above it and none below."""
    running = [passage for passage in page if passage.kind == "paragraph" and passage.size > SMALLER * body.size]
    middle = max((passage.bottom for passage in page), default=0) / 2
    note: Passage | None = None
    for passage in page:
        if passage.kind not in ("paragraph", "equation") or passage.size > SMALLER * body.size:
            note = None
            continue
        goes_on = (
            note
            and abs(note.size - passage.size) < 0.3
            and passage.top - note.top > 0
            and passage.top - note.bottom < note.size
        )
        is_low = passage.top > middle or not passage.text[:1].isdecimal()
        if goes_on or (_NOTE_MARK.match(passage.text) and is_low):
            column = [other for other in running if other.left < passage.right and passage.left < other.right]
            if column and all(other.top < passage.top for other in column):
                passage.kind, note = "footnote", passage


def _tell_page_numbers(page: Sequence[Passage], body: Body) -> None:
    """A text that was set in pages once and then printed anew has its old page numbers anywhere, each alone."""
    numbers = [passage for passage in page if passage.kind == "paragraph" and _LONE_NUMBER.fullmatch(passage.text)]
    for number in numbers if len(numbers) <= 4 else ():
        room = 0.8 * number.size
        near = (other for other in page if other.top < number.bottom + room and number.top - room < other.bottom)
        if number.size < 1.1 * body.size and all(other in numbers for other in near):
            number.kind = "page_footer"


def tell_list_items(passages: Sequence[Passage]) -> None:
    """What starts with a bullet or a number, and is no heading. Its level comes from its indent and its marker."""
    open_lists: list[tuple[float, str]] = []  # the indent and the kind of marker
    last: Passage | None = None
    for passage in passages:
        if passage.kind in ("heading", "title") or (
            passage.kind == "paragraph" and not passage.marker and open_lists and passage.left < open_lists[0][0] + 1
        ):
            open_lists = []
        if passage.kind != "paragraph" or not passage.marker or _is_initial(passage.text):
            continue
        if passage.text[0] in "¹²³⁴⁵⁶⁷⁸⁹":
            passage.kind = "footnote"
            continue
        marker = passage.text[0] if passage.marker == BULLETED else marker_shape(passage.text)
        moved = last and (last.page != passage.page or passage.top < last.top)  # indents no longer compare
        known = [
            k
            for k, (left, own) in enumerate(open_lists)
            if own == marker and (moved or abs(left - passage.left) < passage.size)
        ]
        if known:
            del open_lists[known[-1] :]
        while open_lists and not known and not moved and open_lists[-1][0] > passage.left + 0.5 * passage.size:
            open_lists.pop()
        open_lists.append((passage.left, marker))
        passage.kind, passage.level, last = "list_item", len(open_lists), passage


def marker_shape(text: str) -> str:
    """What 2.3 and 4.1 have in common, or (a) and (b)."""
    marker = re.sub(r"\d+", "1", text.partition(" ")[0])
    return re.sub(
        "[a-z]", "a", re.sub("[A-HJ-UWYZ]", "A", re.sub(r"\b[ivx]+\b", "1ı", re.sub(r"\b[IVX]+\b", "I", marker)))
    )


def _is_initial(text: str) -> bool:
    """J. R. Smith, or a figure such as 4.2 that starts a sentence."""
    return bool(re.match(r"[A-Z]\. [A-Z]\.|\d+\.\d+ [a-z%]", text))
