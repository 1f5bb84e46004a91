"""Parses cells, and the hints and periods in labels and headers. They repeat across tables, so results are cached."""

import re
from functools import lru_cache, partial

from corpus.stages.values.tables.cells import parse_cell, parse_number_cell
from corpus.stages.values.tables.hints import UnitHints, parse_hints
from corpus.stages.values.tables.periods import PeriodText, parse_period
from corpus.stages.values.tables.words import load_table_words
from corpus.values.base import ParseContext
from corpus.values.conventions import DocumentConventions
from corpus.values.tokens import Tokens

MAX_TEXT_LENGTH = 600  # characters; only the end of a longer text is parsed, because it is nearest to the numbers.
CACHED_TEXTS = 5000  # Each takes a few KB, and a large table may have another label in every row.
_DIGIT = re.compile(r"\d")
_TIMELESS = PeriodText()


class TableTextParser:
    def __init__(self, conventions: DocumentConventions) -> None:
        self.conventions = conventions
        self.words = load_table_words(conventions.lexicon.language)
        self.context = lru_cache(CACHED_TEXTS)(self._make_context)
        self.cell = lru_cache(CACHED_TEXTS)(partial(parse_cell, conventions=conventions))
        self.number_cell = lru_cache(CACHED_TEXTS)(partial(parse_number_cell, conventions=conventions))
        self.hints = lru_cache(CACHED_TEXTS)(self._parse_hints)
        self.time = lru_cache(CACHED_TEXTS)(self._parse_time)

    def tokens(self, text: str) -> Tokens:
        return self.context(text).tokens

    def _make_context(self, text: str) -> ParseContext:
        return ParseContext(Tokens(text[-MAX_TEXT_LENGTH:]), self.conventions.lexicon, self.conventions)

    def _parse_hints(self, text: str) -> UnitHints:
        return parse_hints(self.context(text))

    def _parse_time(self, text: str) -> PeriodText:
        context = self.context(text)
        is_timeless = self.words.time_words.isdisjoint(context.tokens.words) and not _DIGIT.search(text)
        return _TIMELESS if is_timeless else parse_period(context)
