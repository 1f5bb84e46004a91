"""Finds the tables of a page.

regions    where a table may be: in a grid of rules, or in rows of phrases under each other
columns, rows, cells   the structure of a region, from its rules where it has them and else from white space
judging    whether that structure is a table, or a contents list, a chart or prose
"""

from collections.abc import Iterator

from corpus.stages.layout.lines import BODY, FLOAT
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.tables.cells import Table, table_in
from corpus.stages.layout.tables.judging import is_table
from corpus.stages.layout.tables.regions import candidate_regions


def take_tables(sheet: PageLayout) -> Iterator[Table]:
    """The phrases of each table are taken out of the page's body."""
    for region in candidate_regions(sheet):
        if (table := table_in(region)) and is_table(table, region):
            taken = [chunk.phrase for line in region.lines for chunk in line] + region.absorbed
            if (sheet.roles[taken] == BODY).all():
                sheet.roles[taken] = FLOAT
                yield table
