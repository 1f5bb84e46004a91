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

from corpus.stages.layout.lines import BODY, FLOAT
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.tables.cells import DetectedTable, build_table
from corpus.stages.layout.tables.regions import find_table_regions
from corpus.stages.layout.tables.turned import add_turned_text
from corpus.stages.layout.tables.validation import is_table


def extract_tables(layout: PageLayout) -> Iterator[DetectedTable]:
    """Yield the tables of a page, and change the role of their phrases from BODY to FLOAT."""
    for region in find_table_regions(layout):
        if (table := build_table(region)) and is_table(table, region):
            phrase_indices = [chunk.phrase for line in region.lines for chunk in line] + region.phrase_indices
            if (layout.roles[phrase_indices] == BODY).all():
                layout.roles[phrase_indices] = FLOAT
                add_turned_text(table, layout)
                yield table
