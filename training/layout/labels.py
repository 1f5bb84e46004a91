"""A generated PDF carries its labels in the three lowest bits of each channel of its text colours.

No eye can see those bits, and they are cleared before the features are computed. Of the nine, four hold the label.
The other five hold a counter that changes from each block to the next, and in a table from each row to the next.
"""

from enum import IntEnum
from typing import Any

COLOUR_BITS = 0x070707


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


def encode_colour(colour: int, label: Label, block: int) -> int:
    """Return a colour (0xRRGGBB) that looks like `colour`, and carries the label and the block's number."""
    bits = label << 5 | block % 32
    return colour & ~COLOUR_BITS | (bits >> 6) << 16 | (bits >> 3 & 7) << 8 | bits & 7


def decode_colours(colours: Any) -> tuple[Any, Any]:
    """Return the label and the block counter of each colour in an array. Plain black and white have no label."""
    bits = (colours >> 16 & 7) << 6 | (colours >> 8 & 7) << 3 | colours & 7
    return (bits >> 5) * (bits >> 5 <= max(Label)), bits & 31
