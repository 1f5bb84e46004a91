"""The pieces of text that a table's cells are made of."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from corpus.model.glyphs import BOLD, StructArray
from corpus.stages.layout.page_layout import PageLayout

NUMBER = re.compile(
    r"[^\w]{0,4}\d[\d.,'’ ]*[^\w]{0,3}(?:[a-zA-Z]{1,2}|\W*\d[\d.,]*\W*|[ ⁰¹²³⁴-⁹*]+)?|[-–—−$€£ ]+%?|n[./]?a\.?", re.I
)
_OPENERS = frozenset({"$", "€", "£", "¥", "US$", "(", "$(", "$ (", "•", "●", "▪", "◦", "·", "<", ">", "≤", "≥"})
_CLOSERS = frozenset({")", "%", ")%", "%)", ") %", "*", "**", "***"})
_GROUPED = re.compile(r"-?\d+(?:[.,]\d+)+ -?\d+(?:[.,]\d+)+")  # two numbers, and not one with a space for thousands
_LEADER = re.compile(r"(?: ?[.…·_]){4,} ?|(?: ?…){2,} ?")
by_left = attrgetter("left")


@dataclass(slots=True)
class Chunk:
    """A phrase, or the part of one that lies in a column."""

    left: float
    right: float
    base: float
    size: float
    text: str
    is_bold: bool
    phrase: int
    first_word: int
    end_word: int
    first_column: int = 0
    end_column: int = 0

    @property
    def is_number(self) -> bool:
        return NUMBER.fullmatch(self.text) is not None


Line = list[Chunk]  # from left to right


def chunks_of(sheet: PageLayout, numbers: StructArray) -> list[Chunk]:
    fields = sheet.phrases[numbers][
        ["left", "right", "base", "size", "start", "end", "style", "first_word", "end_word"]
    ]
    text = sheet.text
    return [
        Chunk(left, right, base, size, text[start:end], bool(style & BOLD), number, first, last)
        for number, (left, right, base, size, start, end, style, first, last) in zip(
            numbers.tolist(), fields.tolist(), strict=True
        )
    ]


def into_lines(chunks: Iterable[Chunk]) -> list[Line]:
    """For chunks that are sorted by baseline."""
    lines: list[Line] = []
    for chunk in chunks:
        if lines and chunk.base - lines[-1][0].base < 0.4 * max(chunk.size, lines[-1][0].size):
            lines[-1].append(chunk)
        else:
            lines.append([chunk])
    for line in lines:
        line.sort(key=by_left)
    return lines


def words_of(chunk: Chunk, sheet: PageLayout) -> list[Chunk]:
    words = sheet.words[chunk.first_word : chunk.end_word][["left", "right", "start", "end"]].tolist()
    return [
        Chunk(
            left, right, chunk.base, chunk.size, sheet.text[start:end], chunk.is_bold, chunk.phrase, number, number + 1
        )
        for number, (left, right, start, end) in enumerate(words, chunk.first_word)
    ]


def fused(a: Chunk, b: Chunk, glue: str = " ") -> Chunk:
    """`a` and the chunk after it as one. If they are of different phrases, it cannot be cut again."""
    words = (a.first_word, b.end_word) if a.phrase == b.phrase else (0, 0)
    return Chunk(a.left, b.right, a.base, a.size, a.text + glue + b.text, a.is_bold, a.phrase, *words)


def cut(chunk: Chunk, borders: Sequence[float], sheet: PageLayout, least_gap: float = 0.0) -> list[Chunk]:
    """The chunk in parts, wherever one of these sorted borders lies between words that are this many em apart."""
    if chunk.end_word - chunk.first_word < 2 or bisect(borders, chunk.left + 1) == bisect(borders, chunk.right - 1):
        return [chunk]
    first, *rest = words_of(chunk, sheet)
    parts = [first]
    for word in rest:
        before = parts[-1]
        parted = bisect(borders, before.right - 1.5) != bisect(borders, word.left + 1.5)
        if parted and word.left - before.right >= least_gap * chunk.size:
            parts.append(word)
        else:
            parts[-1] = fused(before, word)
    return parts


def tidied(line: Line, borders: Sequence[float], sheet: PageLayout) -> Line:
    """A line cut at vertical rules, without dot leaders, and with signs and brackets joined to their numbers."""
    chunks: Line = []
    for whole in line:
        for part in cut(whole, borders, sheet) if borders else (whole,):
            chunks += _parts(part, sheet) if part.end_word - part.first_word > 1 or ".." in part.text else (part,)
    tidy: Line = []
    for chunk in chunks:
        if tidy and _belong_together(tidy[-1], chunk, borders):
            tidy[-1] = fused(tidy[-1], chunk, "" if tidy[-1].text[-1] == "(" or chunk.text[0] == ")" else " ")
        else:
            tidy.append(chunk)
    return tidy


def _belong_together(a: Chunk, b: Chunk, borders: Sequence[float]) -> bool:
    is_sign = a.text in _OPENERS or (b.text in _CLOSERS and a.text[-1] in "0123456789)—")
    return is_sign and bisect(borders, a.right - 1) == bisect(borders, b.left + 1)


def _parts(chunk: Chunk, sheet: PageLayout) -> list[Chunk]:
    """Cut where a phrase has run two cells together: at a leader, before a currency sign, between numbers."""
    text = chunk.text
    if not (" $" in text or _LEADER.search(text) or (text[-1].isdigit() and not any(map(str.isalpha, text)))):
        return [chunk]
    parts: list[Chunk] = []
    apart = True
    for word in words_of(chunk, sheet):
        led = _LEADER.search(word.text)
        if led and word.text[: led.start()]:
            word = replace(
                word, text=word.text[: led.start()], right=min(word.right, word.left + 0.55 * word.size * led.start())
            )
        elif led or (word.text == "." and _LEADER.search(text)):
            if not (rest := word.text[led.end() :] if led else ""):
                apart = True
                continue
            word, apart = replace(word, text=rest, left=word.right - 0.55 * word.size * len(rest)), True
        wide = parts and (
            word.left - parts[-1].right > 0.42 * word.size or _GROUPED.fullmatch(f"{parts[-1].text} {word.text}")
        )
        if apart or (word.text == "$" and parts[-1].is_number) or (wide and word.is_number and parts[-1].is_number):
            parts.append(word)
        else:
            parts[-1] = fused(parts[-1], word)
        apart = bool(led)
    return parts
