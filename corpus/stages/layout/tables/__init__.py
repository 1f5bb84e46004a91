"""Finds the tables of a page.

chunks       the pieces of text that cells are made of
regions      finds where a table may be: in a grid of rules, or in rows of phrases below each other
columns      finds the columns of a region, from its rules where it has them and otherwise from white space
rows         finds its rows and its header in the same way
cells        combines the columns and rows into a grid of cells
validation   decides whether that grid is a table, or a table of contents, a chart, a formula or prose
turned       adds the text that is turned by a quarter to its cells
"""

from collections.abc import Iterator

from corpus.stages.layout.candidate import BlockCandidate
from corpus.stages.layout.lines import BODY, FLOAT
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.tables.regions import find_table_regions
from corpus.stages.layout.tables.structure import build_tables
from corpus.stages.layout.tables.validation import is_table


def extract_tables(layout: PageLayout) -> Iterator[BlockCandidate]:
    """Yield the tables of a page, and change the role of their phrases from BODY to FLOAT."""
    for area, has_caption in find_table_regions(layout):
        for table in build_tables(layout, area):
            if is_table(table, layout, area.is_grid, has_caption) and (layout.roles[table.phrases] == BODY).all():
                layout.roles[table.phrases] = FLOAT
                yield table
