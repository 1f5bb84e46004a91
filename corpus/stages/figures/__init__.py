"""The stage that finds the primary statements of a financial report, and reads their key figures.

extraction  processes one document
vocabulary  loads the label files: the titles, the items and the other words of statements
patterns    normalises labels, and compiles the patterns of a label file
titles      recognises the title of a statement
statements  collects the rows under each title
selection   chooses the primary statements among them
tables      reads the rows of a table, and chooses the column of each period
rows        gives each row the wordings under which it is looked up
items       finds the row of each item in one statement
identities  checks the items against each other
company     finds the company's name
"""

from corpus.config import Config
from corpus.model.cells import cell_columns
from corpus.model.document import Document
from corpus.resources.records import Resources
from corpus.stages.base import Context, Stage, Switch


class FindFigures(Stage):
    name = "figures"
    fills = ("figures",)
    switch = Switch("figures.enabled")

    def __init__(self, config: Config, resources: Resources) -> None:
        super().__init__(config, resources)
        if self.is_enabled and config.figures.labels:  # A mistake in the user's files shows before the run starts.
            from corpus.stages.figures.vocabulary import load_vocabulary

            load_vocabulary(tuple(config.figures.labels))

    @property
    def is_enabled(self) -> bool:
        """The stage is on by default, so switching the values off switches it off too, and is not an error."""
        return super().is_enabled and self.config.values.enabled

    def process(self, document: Document, context: Context) -> None:
        if any(block.cells and "period_end" in cell_columns(block).optional for block in document.blocks):
            with context.timer.loading():
                from corpus.stages.figures.extraction import find_figures
                from corpus.stages.figures.vocabulary import load_vocabulary

                vocabulary = load_vocabulary(tuple(self.config.figures.labels))
            find_figures(document, vocabulary, context.timer)
