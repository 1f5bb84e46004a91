"""Mends the words that OCR misread, and records each change.

lexicon   how likely a word is: in the language, in this document, and beside its neighbours
confusions, search   what OCR takes for what, and the words that a token may have been
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from corpus.model.document import Block, Correction, Document
from corpus.stages.correct.lexicon import Lexicon, language_model
from corpus.stages.correct.search import Speller
from corpus.util.timing import StageTimer
from corpus.words import LANGUAGES

# Gains are in powers of ten: how much likelier a word is than the token as it stands.
SURE = 2.0
NOISY = 0.003  # share of a text's words with a sure correction, from which on doubtful ones are made too
MARGIN_IF_NOISY, MARGIN_IF_OCR, MARGIN_IF_CLEAN = -0.8, 0.5, 2.5
# A token is what stands between spaces, dashes and hyphens. Some hyphens are pieces of a broken letter: j-ear.
_TOKEN = re.compile(r"(?:[^\s\-–—]|(?<=[j}3\\])-)++")
_EDGES = re.compile(r"""[("'“‘«¿¡*\[]*(.*?)(?:[.,;:!?)"”»*’⁰¹²³⁴-⁹]|(?<![j}3\\])'|(?<=\w\w)\])*""", re.DOTALL)


class _Token(NamedTuple):
    start: int
    text: str


class _Change(NamedTuple):
    block: int
    token: _Token
    word: str
    gain: float


def correct(document: Document, everything: bool, timer: StageTimer) -> None:
    """The prose that is OCR, or else all of it."""
    by_language: defaultdict[str, list[int]] = defaultdict(list)
    for number, block in enumerate(document.blocks):
        if block.is_prose and (everything or block.ocr) and block.language in LANGUAGES:
            by_language[block.language or ""].append(number)
    changes: defaultdict[int, list[_Change]] = defaultdict(list)
    for language, numbers in by_language.items():
        with timer.loading():
            model = language_model(language)
        tokens = {number: list(_tokens(document.blocks[number].text)) for number in numbers}
        speller = Speller(Lexicon(model, [[token.text for token in own] for own in tokens.values()]))
        found: list[_Change] = []
        for number, own in tokens.items():
            found += _changes(number, own, document.blocks[number].text, speller, timer)
        is_noisy = sum(change.gain >= SURE for change in found) >= max(NOISY * sum(map(len, tokens.values())), 2)
        for change in found:
            is_ocr = document.blocks[change.block].ocr
            if change.gain > (MARGIN_IF_NOISY if is_noisy else MARGIN_IF_OCR if is_ocr else MARGIN_IF_CLEAN):
                changes[change.block].append(change)
    headings = {}
    for number in sorted(changes):
        block, before = document.blocks[number], document.blocks[number].text
        document.corrections += _apply(block, changes[number])
        if block.kind == "heading":
            headings[before] = block.text
    for block in document.blocks if headings else ():
        block.section = [headings.get(heading, heading) for heading in block.section]


def _tokens(text: str) -> Iterator[_Token]:
    for found in _TOKEN.finditer(text):
        if found[0].isalpha():
            yield _Token(found.start(), found[0])
        elif len(found[0]) < 60 and (core := _EDGES.fullmatch(found[0])) and core[1]:
            yield _Token(found.start() + core.start(1), core[1])


def _changes(
    number: int, tokens: Sequence[_Token], text: str, speller: Speller, timer: StageTimer
) -> Iterator[_Change]:
    words = ["", *(token.text.lower() for token in tokens), ""]
    for k, token in enumerate(tokens):
        opens_sentence = not k or any(mark in text[max(token.start - 4, 0) : token.start] for mark in ".!?:")
        if best := speller.best(token.text, words[k], words[k + 2], opens_sentence):
            yield _Change(number, token, *best)
        if not k % 1000:
            timer.heartbeat()


def _apply(block: Block, changes: Sequence[_Change]) -> Iterator[Correction]:
    ends = [change.token.start + len(change.token.text) for change in changes]
    shifts = [0, *accumulate(len(change.word) - len(change.token.text) for change in changes)]
    parts: list[str] = []
    for change, done, shift in zip(changes, [0, *ends], shifts, strict=False):
        parts += block.text[done : change.token.start], change.word
        start = change.token.start + shift
        yield Correction(change.block, start, start + len(change.word), change.word, change.token.text)
    block.text = "".join([*parts, block.text[ends[-1] :]])

    def moved(offset: int) -> int:
        k = bisect_right(ends, offset)
        return min(offset + shifts[k], ends[k] + shifts[k + 1]) if k < len(ends) else offset + shifts[k]

    block.boxes = [box._replace(start=moved(box.start), end=moved(box.end)) for box in block.boxes]
