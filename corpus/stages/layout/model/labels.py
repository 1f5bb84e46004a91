"""The kinds of text that the model tells apart."""

from enum import IntEnum


class Label(IntEnum):
    UNKNOWN = 0  # The text is not used for training.
    PARAGRAPH = 1  # also abstracts, authors, addresses, dates, signatures, quotations and the notes under a table
    HEADING = 2  # A heading that runs into its paragraph on the same line is part of that paragraph.
    TITLE = 3
    LIST_ITEM = 4  # with its bullet or number
    TABLE_BODY = 5
    TABLE_HEADER = 6
    CAPTION = 7
    FOOTNOTE = 8  # also authors' notes and copyright lines at the foot of a first page
    EQUATION = 9  # a displayed one, with its number
    FIGURE_TEXT = 10  # axis labels, legends, and the words in diagrams and logos
    FURNITURE = 11  # running headers and footers, page numbers and line numbers
    CODE = 12
    CONTENTS_ENTRY = 13  # of a table of contents or an index
    REFERENCE = 14  # an entry of a bibliography
