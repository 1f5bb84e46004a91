"""The notes and periods in a document's labels and headers. These repeat from table to table, so each is read once."""

from functools import cache

from corpus.stages.values.tables.notes import Note, read_note
from corpus.stages.values.tables.periods import Period, read_period
from corpus.stages.values.tables.words import table_words
from corpus.values.conventions import Conventions
from corpus.values.reading import Context
from corpus.values.tokens import Tokens

MAX_TEXT = 600  # characters; of a longer text the end counts, which is nearest to the figures


class Texts:
    def __init__(self, conventions: Conventions) -> None:
        self.conventions = conventions
        self.words = table_words(conventions.lexicon.language)
        self.context = cache(self._context)
        self.note = cache(self._note)
        self.period = cache(self._period)

    def _context(self, text: str) -> Context:
        return Context(Tokens(text[-MAX_TEXT:]), self.conventions.lexicon, self.conventions)

    def _note(self, text: str) -> Note:
        return read_note(self.context(text))

    def _period(self, text: str) -> Period:
        return read_period(self.context(text))
