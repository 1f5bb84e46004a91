"""The stage that finds amounts, dates and times in prose, and reads tables as numbers.

document     goes through the blocks of one document, using the parsers in `corpus.values`
prose_scale  applies a scale such as "Dollars in millions" to the prose under it
tables       gives each cell its scale, currency, row label and period
doubts       marks the cells whose characters OCR is unsure of
"""

from collections.abc import Sequence

from corpus.model.document import Document
from corpus.stages.base import Context, Stage, Switch
from corpus.stages.values.doubts import flag_doubtful_cells
from corpus.words import LANGUAGES


class FindValues(Stage):
    name = "values"
    fills = ("values",)
    switch = Switch("values.enabled")

    def load(self) -> None:
        from corpus.stages.values.document import find_values

        self._find_values = find_values

    def __call__(self, documents: Sequence[Document], context: Context) -> None:
        from corpus.values.lexicon import load_lexicon

        with context.timer.loading():
            for language in {document.language for document in documents}.intersection(LANGUAGES):
                load_lexicon(language)
        super().__call__(documents, context)

    def process(self, document: Document, context: Context) -> None:
        self._find_values(document, self.config.values, context.timer)
        flag_doubtful_cells(document)
