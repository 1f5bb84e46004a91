"""The stage that finds amounts, dates and times in prose, and reads tables as numbers.

document   goes through the blocks of one document, using the parsers in `corpus.values`
tables     gives each cell its scale, currency, row label and period
"""

from corpus.model.document import Document
from corpus.stages.base import Context, Stage, Switch


class FindValues(Stage):
    name = "values"
    fills = ("values",)
    switch = Switch("values.enabled")

    def load(self) -> None:
        from corpus.stages.values.document import find_values

        self._find_values = find_values

    def process(self, document: Document, context: Context) -> None:
        self._find_values(document, self.config.values, context.timer)
