"""Joins lines into one text, and decides each line-end hyphen by evidence."""

import re
import string
from collections import Counter
from collections.abc import Container, Sequence
from functools import cached_property, partial
from itertools import islice, pairwise

import pycld2

from corpus.model.document import Box, Place
from corpus.model.text import normalise
from corpus.util.timing import StageTimer
from corpus.words.word_lists import spellings

_HYPHENS = ("-", "\u2010", "\xad")
_SIGNS = ".,;:!?()[]\"'“”‘’«»"
_PLAIN_ENDS = frozenset(string.ascii_letters + string.digits + ".,;:)")
_box = partial(tuple.__new__, Box)  # there is one for every line and cell, and Box() is three times slower
_LIGATURES = ("fi", "fl", "ff", "ffi", "ffl", "ti", "tt", "ft")
_BROKEN_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]*\ufffd(?:[^\W\d_]|\ufffd)*")
_FIRST_WORD = re.compile(r"[^\W\d_]*")
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder"})  # "pre- and post-tax"
_UNSPACED = re.compile("[\u2e80-\ua4cf\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]")
SAMPLE_LINES = 300
MAX_WORD = 60  # characters looked at on each side of a break


class Vocabulary:
    """How the document spells its words where no line end is in the way."""

    def __init__(self, texts: Sequence[Sequence[str]], timer: StageTimer) -> None:
        self._timer = timer
        self._texts = texts  # each as its lines

    @cached_property
    def language(self) -> Container[str]:
        """The words of the document's language, if there is a list of them."""
        sample = " ".join(islice((line for lines in self._texts for line in lines), SAMPLE_LINES))
        language = pycld2.detect(normalise(sample), isPlainText=True, bestEffort=True)[2][0][1]
        with self._timer.stage("load"):
            return spellings(language)

    @cached_property
    def words(self) -> Counter[str]:
        text = " ".join([line for lines in self._texts for line in lines])
        words: Counter[str] = Counter()
        for word, count in Counter(text.lower().split()).items():
            words[word.strip(_SIGNS)] += count
        for _, tail in self._breaks:
            words[tail] -= 1
        return words

    @cached_property
    def compounds(self) -> Counter[tuple[str, str]]:
        """The parts on both sides of each hyphen inside a line."""
        compounds: Counter[tuple[str, str]] = Counter()
        for word, count in self.words.items():
            if "-" in word:
                parts = word.split("-")
                compounds.update({pair: count for pair in pairwise(parts) if all(pair)})
        return compounds

    @cached_property
    def prefixes(self) -> set[str]:
        return {head for head, _ in self.compounds}

    @cached_property
    def hyphenates(self) -> bool:
        """Whether the typesetter breaks words at all. If not, a line ends only at a word's own hyphen."""
        broken = sum(self.words[head + tail] > self.compounds[head, tail] for head, tail in self._breaks)
        compound = sum(self.compounds[pair] > 0 for pair in self._breaks)
        return broken >= compound

    @cached_property
    def _breaks(self) -> list[tuple[str, str]]:
        return [
            (head.lower(), tail.lower())
            for lines in self._texts
            for line, following in pairwise(lines)
            if line.endswith(_HYPHENS)
            for head, tail in [_halves(line, following)]
        ]


def _with_ligatures(line: str, vocabulary: Vocabulary) -> str:
    """Put the ligature that makes a word in place of each glyph that the font does not name."""

    def mended(match: re.Match[str]) -> str:
        words = (match[0].replace("\ufffd", ligature) for ligature in _LIGATURES)
        known = (word for word in words if vocabulary.words[word.lower()] > 0 or word.lower() in vocabulary.language)
        return next(known, match[0]) if len(match[0]) > 1 else ""

    return " ".join(_BROKEN_WORD.sub(mended, line).split())


def join_lines(lines: Sequence[str], places: Sequence[Place], vocabulary: Vocabulary | None) -> tuple[str, list[Box]]:
    """The text, and where each line is in it. Without a vocabulary the line breaks are kept."""
    if vocabulary and "\ufffd" in "".join(lines):
        lines = [_with_ligatures(line, vocabulary) for line in lines]
    parts: list[str] = []
    boxes, start, last = [], 0, len(lines) - 1
    for number, line in enumerate(lines):
        if number == last or not vocabulary:
            text, glue = line.rstrip("\xad "), "\n" * (number < last)
        elif line[-1:] in _PLAIN_ENDS:
            text, glue = line, " "
        else:
            text, glue = _line_end(line, lines[number + 1], vocabulary)
        end = start + len(text)
        parts += text, glue
        boxes.append(_box((*places[number], start, end)))
        start = end + len(glue)
    return "".join(parts), boxes


def joined(lines: Sequence[str], vocabulary: Vocabulary) -> str:
    """For lines that have no place on a page."""
    return "".join([*("".join(_line_end(*pair, vocabulary)) for pair in pairwise(lines)), *lines[-1:]])


def _line_end(line: str, following: str, vocabulary: Vocabulary) -> tuple[str, str]:
    """The line as it enters the text, and what stands between it and the next."""
    last = line[-1:]
    if not last or not following:
        return line.rstrip("\xad"), " " * bool(last)
    if last == "\xad":
        return line[:-1], ""
    if last in _HYPHENS and line[-2:-1].isalnum():
        head, tail = _halves(line, following)
        if tail in _CONJUNCTIONS and not vocabulary.words[(head + tail).lower()]:
            return line, " "
        return line if _keeps_hyphen(head, tail, vocabulary) else line[:-1], ""
    if last in "–—/" and line[-2:-1].isalnum():
        return line, ""
    if last > "\u2e7f" and _UNSPACED.match(last) and _UNSPACED.match(following):
        return line, ""
    return line, " "


def _halves(line: str, following: str) -> tuple[str, str]:
    head = _FIRST_WORD.match(line[-2:-MAX_WORD:-1])
    tail = _FIRST_WORD.match(following)
    return head[0][::-1] if head else "", tail[0] if tail else ""


def _keeps_hyphen(head: str, tail: str, vocabulary: Vocabulary) -> bool:
    if not head or not tail:  # 1990-1995, β2-agonist
        return True
    capitalised = tail[0].isupper() != head[-1].isupper() and len(head) > 1  # Anglo-Saxon, DNA-based
    head, tail = head.lower(), tail.lower()
    closed, hyphenated = vocabulary.words[head + tail], vocabulary.compounds[head, tail]
    if closed or hyphenated:
        return hyphenated > closed
    if capitalised or len(head) == 1:
        return True
    if head + tail in vocabulary.language:
        return False
    if not vocabulary.hyphenates:
        return True
    head_is_word = head in vocabulary.prefixes or (
        len(head) > 3 and (vocabulary.words[head] > 0 or head in vocabulary.language)
    )
    return head_is_word and len(tail) > 3 and (vocabulary.words[tail] > 0 or tail in vocabulary.language)
