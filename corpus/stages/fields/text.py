"""A document as one string for patterns to read, and the way back from it to the blocks."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus.model.document import Block, Document, Value

Span = tuple[int, int]
MORE = "\uf8ff"  # the rest of a marked span, after its mark
_PLAIN = np.array([ord(unicodedata.normalize("NFD", chr(code))[0]) for code in range(0x250)] + [*range(0x250, 0x2020)])
_PLAIN[[*map(ord, "‘’“”«»–—‐‑\t")]] = [*map(ord, '\'\'""""---- ')]
_FILLER = re.compile(r"[-=_*.](?:(?<=\.)(?: ?\.){3,}|(?<!\.)(?: ?[-=_*]){2,} ?)")
_SPACED = re.compile(r" (?<!\S\S )(?<=[A-Z] )(?:[A-Z] ){2,}[A-Z]\b")
_CLOSING = re.compile(r"[^()]{0,10}\)")
_SENTENCE_END = re.compile(r"\.(?<![\s.]\w\.)(?<!\s[A-Z][a-z]\.)(?<!Inc\.)(?<!Ltd\.)(?<!Sra\.)\"? +(?=[A-Z])|\n")


def mark_of(layer: int) -> str:
    return chr(0xE000 + layer)


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)


def _text(codes: NDArray[Any]) -> str:
    return codes.astype(np.uint32).tobytes().decode("utf-32-le")


def _plain(codes: NDArray[np.uint32]) -> NDArray[Any]:
    return np.where(codes < len(_PLAIN), _PLAIN.take(codes, mode="clip"), codes)


def without_accents(text: str) -> str:
    """Of the same length, and with plain quotes and dashes."""
    return _text(_plain(_codes(text)))


class Text:
    """A line for each paragraph, without furniture, filler dashes and letter spacing.

    `printed` and `plain`, which is without accents, have the same offsets.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self._numbers = [k for k, block in enumerate(document.blocks) if block.zone != "furniture" and block.text]
        blocks = [document.blocks[number] for number in self._numbers]
        self._starts = [0, *accumulate(len(block.text) + 1 for block in blocks)]
        glues = [*(" " if _runs_on(*pair) else "\n" for pair in pairwise(blocks)), "\n"]
        codes = _codes("".join(block.text + glue for block, glue in zip(blocks, glues, strict=False)))
        plain = _plain(codes)
        is_kept, whole = np.ones(len(codes), np.bool_), _text(plain)
        for found in _FILLER.finditer(whole):
            is_kept[found.start() + (found[0][0] == ".") : found.end()] = False
        for found in _SPACED.finditer(whole):
            is_kept[found.start() : found.end() : 2] = False
        self._origins = np.flatnonzero(is_kept)
        self._codes = plain[is_kept]
        self.printed, self.plain = _text(codes[is_kept]), _text(self._codes)
        self._views: dict[tuple[str, ...], str] = {(): self.plain}

    def view(self, layers: tuple[str, ...]) -> str:
        """`plain`, with the spans of each layer marked. Where two overlap, the first layer has the place."""
        if layers not in self._views:
            codes = self._codes.copy()
            for number, layer in enumerate(layers):
                for start, end in self._spans(self._layer(layer)):
                    if end > start and (not number or codes[start:end].max() < ord(mark_of(0))):
                        codes[start:end] = ord(MORE)
                        codes[start] = ord(mark_of(number))
            self._views[layers] = _text(codes)
        return self._views[layers]

    def values_in(self, start: int, end: int) -> list[tuple[Span, Value]]:
        """Those that start there."""
        spans, values = self._values
        first, last = bisect_right(spans, (start, 0)), bisect_right(spans, (end, 0))
        return list(zip(spans[first:last], values[first:last], strict=True))

    def sentence_at(self, offset: int) -> Span:
        ends = self._sentence_ends
        at = min(bisect_right(ends, offset), len(ends) - 1)
        return ends[at - 1], ends[at]

    def place_of(self, start: int, end: int) -> tuple[int, int, int]:
        """Block, start and end. A span that runs into the next block is cut short."""
        first, last = int(self._origins[start]), int(self._origins[end - 1]) + 1
        at = bisect_right(self._starts, first) - 1
        return self._numbers[at], first - self._starts[at], min(last, self._starts[at + 1] - 1) - self._starts[at]

    @cached_property
    def _sentence_ends(self) -> list[int]:
        return [0, *(found.end() for found in _SENTENCE_END.finditer(self.plain))]

    @cached_property
    def _values(self) -> tuple[list[Span], list[Value]]:
        """One that is said again in brackets, as "ten euros (10 €)", is one value."""
        values: list[Value] = []
        for value in self.document.values:
            block = self.document.blocks[value.block]
            first = values[-1] if values and values[-1].block == value.block else None
            if first and block.text[first.end : value.start].strip() == "(" and value.kind in (first.kind, "number"):
                closing = _CLOSING.match(block.text, value.end)
                differs = value.value != first.value and value.unit in (first.unit, None)
                values[-1] = first._replace(end=closing.end() if closing else value.end, ambiguous=differs)
            elif block.zone != "furniture":
                values.append(value)
        return list(self._spans(value[:3] for value in values)), values

    def _spans(self, places: Iterable[tuple[int, int, int]]) -> Iterator[Span]:
        block, start, end = np.array([*places], np.int64).reshape(-1, 3).T
        offsets = np.array(self._starts)[np.searchsorted(self._numbers, block)]
        return zip(*np.searchsorted(self._origins, [offsets + start, offsets + end]).tolist(), strict=True)

    def _layer(self, layer: str) -> Iterable[tuple[int, int, int]]:
        name, *wanted = layer.split(":")
        if not wanted:
            return (value[:3] for value in self._values[1] if value.kind == name)
        if not (annotation := self.document.annotation):
            return ()
        table, column = (annotation.entities, "label") if name == "entity" else (annotation.tokens, name)
        fits = pc.equal(pc.utf8_lower(table[column]), wanted[0].lower())
        if wanted[1:]:
            fits = pc.and_(fits, pc.equal(pc.utf8_lower(table["lemma"]), wanted[1].lower()).take(table["head"]))
        found = table.select(["block", "start", "end"]).filter(fits)
        return zip(*(own.to_pylist() for own in found.columns), strict=True)


def _runs_on(first: Block, second: Block) -> bool:
    """A stamp or a wide line pitch may have cut a sentence in two."""
    is_open = first.text[-1].isalnum() or first.text[-1] in ",;"
    return (
        is_open and first.is_prose and (second.text[0].islower() or (len(first.text) > 45 and first.text[-1].islower()))
    )
