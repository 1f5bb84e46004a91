"""Builds, splits and merges chunks, which are the pieces of text that a table's cells are made of."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from corpus.model.glyphs import BOLD, StructArray
from corpus.stages.layout.keywords import NOT_AVAILABLE
from corpus.stages.layout.letters import DESCENT
from corpus.stages.layout.lines import BODY
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.tables.area import Bounds

CHARACTER_WIDTH = 0.55  # em; this average locates a character inside a word
# This matches a numeric cell, and also a dash or "n/a" in the place of a number.
NUMBER = re.compile(
    r"[^\w]{0,4}\d[\d.,'’ ]*[^\w]{0,3}(?:[a-zA-Z]{1,2}|\W*\d[\d.,]*\W*|[ ⁰¹²³⁴-⁹*]+)?|[-–—−$€£ ]+%?|" + NOT_AVAILABLE,
    re.I,
)
_NUMBER_PREFIXES = frozenset({"$", "€", "£", "¥", "US$", "(", "$(", "$ (", "•", "●", "▪", "◦", "·", "<", ">", "≤", "≥"})
_NUMBER_SUFFIXES = frozenset({")", "%", ")%", "%)", ") %", "*", "**", "***"})
# This is two numbers, not one number with a space as its thousands separator.
_TWO_NUMBERS = re.compile(r"-?\d+(?:[.,]\d+)+ -?\d+(?:[.,]\d+)+")
# A leader is a row of dots that leads from a label to its value.
_DOT_LEADER = re.compile(r"(?: ?[.…·_]){4,} ?|(?: ?…){2,} ?")
_by_left = attrgetter("left")


@dataclass(slots=True)
class Chunk:
    """A phrase, or the part of one that lies in a column."""

    left: float
    right: float
    baseline: float
    size: float
    text: str
    is_bold: bool
    phrase: int  # the index of its phrase in the page
    first_word: int
    end_word: int
    first_column: int = 0
    end_column: int = 0
    height: float = 0.0  # of turned text; upright text is as high as its size

    @property
    def top(self) -> float:
        return self.bottom - (self.height or self.size)

    @property
    def bottom(self) -> float:
        return self.baseline + DESCENT * self.size

    @property
    def is_number(self) -> bool:
        return NUMBER.fullmatch(self.text) is not None


ChunkLine = list[Chunk]  # The chunks are sorted from left to right.


def phrases_to_chunks(layout: PageLayout, phrase_indices: StructArray) -> list[Chunk]:
    """Return one chunk for each of the phrases with these indices."""
    fields = layout.phrases[phrase_indices][
        ["left", "right", "baseline", "size", "start", "end", "style", "first_word", "end_word"]
    ]
    text = layout.text
    return [
        Chunk(left, right, baseline, size, text[start:end], bool(style & BOLD), index, first_word, end_word)
        for index, (left, right, baseline, size, start, end, style, first_word, end_word) in zip(
            phrase_indices.tolist(), fields.tolist(), strict=True
        )
    ]


def group_into_lines(chunks: Iterable[Chunk]) -> list[ChunkLine]:
    """Group chunks, which must be sorted by baseline, into lines."""
    lines: list[ChunkLine] = []
    for chunk in chunks:
        if lines and chunk.baseline - lines[-1][0].baseline < 0.4 * max(chunk.size, lines[-1][0].size):
            lines[-1].append(chunk)
        else:
            lines.append([chunk])
    for line in lines:
        line.sort(key=_by_left)
    return lines


def mask_inside(layout: PageLayout, box: Bounds) -> StructArray:
    """Return a mask of the body phrases whose centre is in the box."""
    x, y = layout.centres
    return (x > box[0]) & (x < box[2]) & (y > box[1]) & (y < box[3]) & (layout.roles == BODY)


def find_lines_in(layout: PageLayout, box: Bounds) -> list[ChunkLine]:
    return group_into_lines(phrases_to_chunks(layout, np.flatnonzero(mask_inside(layout, box))))


def _split_into_words(chunk: Chunk, layout: PageLayout) -> list[Chunk]:
    words = layout.words[chunk.first_word : chunk.end_word][["left", "right", "start", "end"]].tolist()
    return [
        Chunk(
            left,
            right,
            chunk.baseline,
            chunk.size,
            layout.text[start:end],
            chunk.is_bold,
            chunk.phrase,
            index,
            index + 1,
        )
        for index, (left, right, start, end) in enumerate(words, chunk.first_word)
    ]


def merge_chunks(a: Chunk, b: Chunk, separator: str = " ") -> Chunk:
    """Merge `a` and the chunk after it. If they come from different phrases, the result cannot be split again."""
    word_range = (a.first_word, b.end_word) if a.phrase == b.phrase else (0, 0)
    return Chunk(a.left, b.right, a.baseline, a.size, a.text + separator + b.text, a.is_bold, a.phrase, *word_range)


def split_at_borders(chunk: Chunk, borders: Sequence[float], layout: PageLayout, min_gap: float = 0.0) -> list[Chunk]:
    """Split a chunk wherever one of the sorted `borders` lies between two words at least `min_gap` em apart."""
    if chunk.end_word - chunk.first_word < 2 or bisect(borders, chunk.left + 1) == bisect(borders, chunk.right - 1):
        return [chunk]
    first, *rest = _split_into_words(chunk, layout)
    parts = [first]
    for word in rest:
        before = parts[-1]
        has_border = bisect(borders, before.right - 1.5) != bisect(borders, word.left + 1.5)
        if has_border and word.left - before.right >= min_gap * chunk.size:
            parts.append(word)
        else:
            parts[-1] = merge_chunks(before, word)
    return parts


def clean_chunks(line: ChunkLine, borders: Sequence[float], layout: PageLayout) -> ChunkLine:
    """Split a line at vertical rules, remove its dot leaders, and join symbols and brackets to their numbers."""
    chunks: ChunkLine = []
    for original in line:
        parts = split_at_borders(original, borders, layout) if borders else [original]
        for part in parts:
            if part.end_word - part.first_word > 1 or ".." in part.text:
                chunks += _split_joined_cells(part, layout)
            else:
                chunks.append(part)
    cleaned: ChunkLine = []
    for chunk in chunks:
        if cleaned and _belong_together(cleaned[-1], chunk, borders):
            cleaned[-1] = merge_chunks(
                cleaned[-1], chunk, "" if cleaned[-1].text[-1] == "(" or chunk.text[0] == ")" else " "
            )
        else:
            cleaned.append(chunk)
    return cleaned


def _belong_together(a: Chunk, b: Chunk, borders: Sequence[float]) -> bool:
    is_affix = a.text in _NUMBER_PREFIXES or (b.text in _NUMBER_SUFFIXES and a.text[-1] in "0123456789)—")
    return is_affix and bisect(borders, a.right - 1) == bisect(borders, b.left + 1)


def _split_joined_cells(chunk: Chunk, layout: PageLayout) -> list[Chunk]:
    """Split a phrase that holds several cells: at a dot leader, before a currency symbol, and between numbers."""
    text = chunk.text
    if not (" $" in text or _DOT_LEADER.search(text) or (text[-1].isdigit() and not any(map(str.isalpha, text)))):
        return [chunk]
    parts: list[Chunk] = []
    starts_cell = True
    for word in _split_into_words(chunk, layout):
        leader = _DOT_LEADER.search(word.text)
        if leader and word.text[: leader.start()]:
            word = replace(
                word,
                text=word.text[: leader.start()],
                right=min(word.right, word.left + CHARACTER_WIDTH * word.size * leader.start()),
            )
        elif leader or (word.text == "." and _DOT_LEADER.search(text)):
            if not (rest := word.text[leader.end() :] if leader else ""):
                starts_cell = True
                continue
            word, starts_cell = (
                replace(word, text=rest, left=word.right - CHARACTER_WIDTH * word.size * len(rest)),
                True,
            )
        is_separate = bool(parts) and (
            word.left - parts[-1].right > 0.42 * word.size or _TWO_NUMBERS.fullmatch(f"{parts[-1].text} {word.text}")
        )
        if (
            starts_cell
            or (word.text == "$" and parts[-1].is_number)
            or (is_separate and word.is_number and parts[-1].is_number)
        ):
            parts.append(word)
        else:
            parts[-1] = merge_chunks(parts[-1], word)
        starts_cell = bool(leader)
    return parts
