"""Cuts a document's prose into the pieces that are annotated, each on its own."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpus.model.document import Block

MAX_PIECE = 10_000  # characters; memory grows with the longest text, and few paragraphs are half of this
MAX_UNSPACED = 1000  # characters; the tokeniser's time is quadratic in the length of a word
_LONG_WORD = re.compile(rf"(?<!\S)\S{{{MAX_UNSPACED}}}")
# Each finds the last place to cut, from the best kind to the worst.
_CUTS = [re.compile(f".*{cut}", re.DOTALL) for cut in (r"\w{3}[.!?][\"”’)]?(?= [^a-z])", "[。！？]", r"\S(?= )")]


class Piece(NamedTuple):
    block: int
    start: int
    text: str
    language: str | None


def pieces_of(blocks: Sequence[Block]) -> list[Piece]:
    return [
        Piece(number, start, block.text[start:end], block.language)
        for number, block in enumerate(blocks)
        if block.is_annotated
        for start, end in _spans(block.text)
    ]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        window = text[start : start + MAX_PIECE + 1]
        long_word = _LONG_WORD.search(window) if len(window) > MAX_UNSPACED else None
        length = long_word.end() if long_word else min(len(window), MAX_PIECE)
        if length < len(window):
            cuts = (cut.match(window, length // 2, length + 1) for cut in _CUTS)
            length = next((found.end() for found in cuts if found and found.end() <= length), length)
        yield start, start + len(window[:length].rstrip())
        start += length + (window[length : length + 1] == " ")
