"""Gives each figure of a table its value, unit, row and period. Works on blocks, and so for every format.

grid, printed   the parts of a table, and what each cell says by itself
notes, periods   what a text says of scale and currency, and of time
surroundings, headers, outline   where such texts stand: around the table, over a column, in a parent row
measures, table   which of them holds for one figure, and the pass over the rows
"""

from collections.abc import Sequence

from corpus.model.document import Block
from corpus.stages.values.tables.grid import Grid
from corpus.stages.values.tables.table import Table
from corpus.stages.values.tables.texts import Texts
from corpus.util.timing import StageTimer
from corpus.values.conventions import Conventions


def read_tables(blocks: Sequence[Block], conventions: Conventions, statements: bool, timer: StageTimer) -> None:
    """With `statements`, a table that names no currency is taken to be in the document's."""
    texts = Texts(conventions)
    earlier: Table | None = None
    for number, block in enumerate(blocks):
        if block.cells:
            grid = Grid(block.cells, conventions)
            if any(grid.printed.values()):
                earlier = Table(grid, texts, blocks, number, earlier, statements)
                earlier.fill(timer)
