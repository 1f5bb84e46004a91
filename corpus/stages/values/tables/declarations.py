"""Finds the scales that a report states once for many pages: "Dollars in millions, unless otherwise noted"."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from corpus.model.document import Block
from corpus.stages.values.tables.hints import UnitHints
from corpus.stages.values.tables.text_parser import TableTextParser

MAX_LINE_LENGTH = 160  # characters; a longer block is not a running head, or a note under a heading.
MAX_SENTENCE_REACH = 200  # characters on each side of the scale
BLOCKS_TO_TABLE = 8  # A scale that is this near to the next table, without prose between them, is only for that table.
MIN_PROSE_LENGTH = 200  # characters
_PART_NUMBER = re.compile(r"(?:\d+[A-C]?|[IV]+)[.:\s]")
_AMOUNT = re.compile(r"[$€£] ?\d|\d[.,]\d")


class Declaration(NamedTuple):
    """A scale that holds for the blocks from `start` up to, but not including, `end`."""

    start: int
    end: int
    hints: UnitHints
    covers_prose: bool


class Declarations:
    def __init__(self, blocks: Sequence[Block], text_parser: TableTextParser) -> None:
        self._blocks, self._text_parser = blocks, text_parser
        found = list(self._find_all())
        ends = [declaration.start for declaration in found[1:]] + [len(blocks)]
        self.all = [self._limit(declaration, end) for declaration, end in zip(found, ends, strict=False)]

    def at(self, block_index: int) -> Declaration | None:
        position = bisect_right(self.all, block_index, key=lambda declaration: declaration.start)
        return self.all[position - 1] if position and block_index < self.all[position - 1].end else None

    def _find_all(self) -> Iterator[Declaration]:
        words, page_start, last_start = self._text_parser.words, 0, 0
        for index, block in enumerate(self._blocks):
            if block.page != self._blocks[page_start].page:
                page_start = index
            if block.cells or block.kind == "footnote" or not (sentence := self._find_sentence(block.text)):
                continue
            hints, tokens = self._text_parser.hints(sentence), self._text_parser.tokens(sentence)
            if not hints.scale or _AMOUNT.search(sentence):
                continue
            is_line, is_furniture = len(block.text) <= MAX_LINE_LENGTH, block.zone == "furniture"
            is_general = words.declarations.occurs_in(tokens) and not sentence.endswith(":")
            is_note = is_line and block.text.endswith(")") and (block.text[0] == "(" or block.kind == "heading")
            if (is_furniture and is_line) or is_general or is_note:
                is_sentence = is_general and block.text.endswith(".")
                is_for_table = not is_sentence and block.kind != "page_footer" and self._introduces_table(index)
                if not is_for_table:
                    covers_prose = words.tables_only.isdisjoint(tokens.words)
                    last_start = max(page_start, last_start) if is_furniture and block.page else index
                    yield Declaration(last_start, index, replace(hints, category=None), covers_prose)

    def _find_sentence(self, text: str) -> str | None:
        """Return the first sentence that may state a scale."""
        words = self._text_parser.words
        if not any(map(text.lower().__contains__, words.scale_stems)) or not (
            found := words.scale_statement.search(text)
        ):
            return None
        before = text[max(found.start() - MAX_SENTENCE_REACH, 0) : found.start()].rpartition(". ")[2]
        return before + text[found.start() : found.end() + MAX_SENTENCE_REACH].partition(". ")[0]

    def _introduces_table(self, index: int) -> bool:
        """Return whether a table or a figure follows before any prose does."""
        for block in self._blocks[index + 1 : index + 1 + BLOCKS_TO_TABLE]:
            if block.kind in ("table", "figure") or len(block.text) > MIN_PROSE_LENGTH:
                return block.kind in ("table", "figure")
        return False

    def _limit(self, declaration: Declaration, end: int) -> Declaration:
        """End a declaration at the next part of the report, or else at `end`."""
        for index in range(declaration.end + 1, end):
            if self._starts_part(self._blocks[index]):
                return declaration._replace(end=index)
        return declaration._replace(end=end)

    def _starts_part(self, block: Block) -> bool:
        """Return whether a block is a heading such as "Item 2. Properties" or "Signatures"."""
        if block.zone == "furniture" or len(block.text) > MAX_LINE_LENGTH:
            return False
        first, _, rest = block.text.partition(" ")
        is_part = first.lower().rstrip(".:") in self._text_parser.words.report_parts
        return is_part and (block.kind == "heading" or bool(_PART_NUMBER.match(rest)))
