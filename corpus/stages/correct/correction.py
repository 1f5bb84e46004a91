"""Corrects the words that OCR misread, and records each change in the document."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from corpus.model.document import Block, Correction, Document, Span
from corpus.stages.correct.lexicon import SpellingLexicon, load_language_model
from corpus.stages.correct.search import Speller
from corpus.util.timing import StageTimer
from corpus.words import LANGUAGES

# A gain says how much more likely a replacement is than the unchanged token, as a base-10 logarithm.
CONFIDENT_GAIN = 2.0
# A text is noisy if at least this share of its words, and at least this many, have a confident correction.
# In a noisy text, doubtful corrections are made too.
MIN_NOISY_SHARE, MIN_NOISY_COUNT = 0.003, 2
MIN_GAIN_IF_NOISY, MIN_GAIN_IF_OCR, MIN_GAIN_IF_CLEAN = -0.8, 0.5, 2.5
MAX_TOKEN_LENGTH = 60  # characters; a token this long is skipped unless it has only letters
TOKENS_PER_HEARTBEAT = 1000
# Spaces, dashes and hyphens separate tokens. The exception is a hyphen that is part of a broken letter, as in "j-ear".
_TOKEN = re.compile(r"(?:[^\s\-–—]|(?<=[j}3\\])-)++")
_TOKEN_CORE = re.compile(r"""[("'“‘«¿¡*\[]*(.*?)(?:[.,;:!?)"”»*’⁰¹²³⁴-⁹]|(?<![j}3\\])'|(?<=\w\w)\])*""", re.DOTALL)


class _Token(NamedTuple):
    start: int
    text: str


class _Change(NamedTuple):
    block: int
    token: _Token
    word: str
    gain: float


def correct(document: Document, all_prose: bool, timer: StageTimer) -> None:
    """Correct the prose that comes from OCR. With `all_prose`, correct born-digital prose too."""
    by_language: defaultdict[str, list[int]] = defaultdict(list)
    for block_index, block in enumerate(document.blocks):
        if block.is_prose and (all_prose or block.ocr) and block.language in LANGUAGES:
            by_language[block.language or ""].append(block_index)
    changes: defaultdict[int, list[_Change]] = defaultdict(list)
    for language, block_indices in by_language.items():
        with timer.loading():
            model = load_language_model(language)
        tokens = {block_index: list(_tokenise(document.blocks[block_index].text)) for block_index in block_indices}
        speller = Speller(
            SpellingLexicon(model, [[token.text for token in block_tokens] for block_tokens in tokens.values()])
        )
        proposed: list[_Change] = []
        for block_index, block_tokens in tokens.items():
            proposed += _propose_changes(block_index, block_tokens, document.blocks[block_index].text, speller, timer)
        confident_count = sum(change.gain >= CONFIDENT_GAIN for change in proposed)
        is_noisy = confident_count >= max(MIN_NOISY_SHARE * sum(map(len, tokens.values())), MIN_NOISY_COUNT)
        for change in proposed:
            if is_noisy:
                min_gain = MIN_GAIN_IF_NOISY
            elif document.blocks[change.block].ocr:
                min_gain = MIN_GAIN_IF_OCR
            else:
                min_gain = MIN_GAIN_IF_CLEAN
            if change.gain > min_gain:
                changes[change.block].append(change)
    corrected_headings = {}
    for block_index in sorted(changes):
        block, old_text = document.blocks[block_index], document.blocks[block_index].text
        document.corrections += _apply_changes(block, changes[block_index])
        if block.kind == "heading":
            corrected_headings[old_text] = block.text
    if corrected_headings:
        for block in document.blocks:
            block.section = [corrected_headings.get(heading, heading) for heading in block.section]


def _tokenise(text: str) -> Iterator[_Token]:
    """Yield the tokens of a text, without the punctuation around them."""
    for match in _TOKEN.finditer(text):
        if match[0].isalpha():
            yield _Token(match.start(), match[0])
        elif len(match[0]) < MAX_TOKEN_LENGTH and (core := _TOKEN_CORE.fullmatch(match[0])) and core[1]:
            yield _Token(match.start() + core.start(1), core[1])


def _propose_changes(
    block_index: int, tokens: Sequence[_Token], text: str, speller: Speller, timer: StageTimer
) -> Iterator[_Change]:
    """Yield the best replacement for each token that has one, however small its gain is."""
    words = ["", *(token.text.lower() for token in tokens), ""]
    for index, token in enumerate(tokens):
        starts_sentence = not index or any(mark in text[max(token.start - 4, 0) : token.start] for mark in ".!?:")
        if suggestion := speller.suggest(token.text, words[index], words[index + 2], starts_sentence):
            yield _Change(block_index, token, *suggestion)
        if not index % TOKENS_PER_HEARTBEAT:
            timer.heartbeat()


def _apply_changes(block: Block, changes: Sequence[_Change]) -> Iterator[Correction]:
    """Apply the changes to the text and the boxes of a block, and yield a record of each change."""
    ends = [change.token.start + len(change.token.text) for change in changes]
    shifts = [0, *accumulate(len(change.word) - len(change.token.text) for change in changes)]
    parts: list[str] = []
    for change, previous_end, shift in zip(changes, [0, *ends], shifts, strict=False):
        parts += block.text[previous_end : change.token.start], change.word
        start = change.token.start + shift
        yield Correction(change.block, start, start + len(change.word), change.word, change.token.text)
    block.text = "".join([*parts, block.text[ends[-1] :]])

    def shift_offset(offset: int) -> int:
        k = bisect_right(ends, offset)
        return min(offset + shifts[k], ends[k] + shifts[k + 1]) if k < len(ends) else offset + shifts[k]

    block.boxes = [box._replace(start=shift_offset(box.start), end=shift_offset(box.end)) for box in block.boxes]
    block.doubts = [Span(*map(shift_offset, doubt)) for doubt in block.doubts]
