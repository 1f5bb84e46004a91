"""Gives each number in a table its value, unit, row and period. It works on blocks, and therefore for every format.

table          what applies to a whole table, and the filling of its cells
rows           the label, the parents and the hints of each row
grid           the division of a table into header, row labels and values
cells          the parser for the text of one cell
stored         the relation of a spreadsheet's displayed text to its stored value
forms          the groups of cells that are parsed only once
hints          the scale, currency and unit that a text states
periods        the period that a text states
text_parser    a cache around `hints` and `periods`
surroundings   the hints and the period in the text around a table
headers        the hints and the period of each column
outline        the parent rows of each row
measures       the choice of the hints that apply to one number
words          the words that tables use, for one language
"""

from collections.abc import Sequence

from corpus.model.cells import cell_columns
from corpus.model.document import Block
from corpus.stages.values.tables.grid import TableGrid
from corpus.stages.values.tables.table import TableParser
from corpus.stages.values.tables.text_parser import TableTextParser
from corpus.util.timing import StageTimer
from corpus.values.conventions import DocumentConventions


def parse_tables(
    blocks: Sequence[Block], conventions: DocumentConventions, statements: bool, timer: StageTimer
) -> None:
    """Set the value, unit, row and period of the cells in every table.

    If `statements` is true, a table of periods that names no currency gets the document's main currency.
    """
    text_parser = TableTextParser(conventions)
    previous: TableParser | None = None
    for block_index, block in enumerate(blocks):
        if block.cells:
            grid = TableGrid(cell_columns(block), conventions, timer)
            if any(grid.forms.parsed):
                previous = TableParser(grid, text_parser, blocks, block_index, previous, statements)
                previous.fill(timer)
