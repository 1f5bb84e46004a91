"""A generated PDF carries its labels in the three lowest bits of each channel of its text colours.

No eye can see those bits, and they are cleared before the features are computed. Of the nine, four hold the label.
The other five hold a counter that changes from each block to the next, and in a table from each row to the next.
"""

from typing import Any

from corpus.stages.layout.model.labels import Label

__all__ = ["COLOUR_BITS", "Label", "decode_colours", "encode_colour"]

COLOUR_BITS = 0x070707


def encode_colour(colour: int, label: Label, block: int) -> int:
    """Return a colour (0xRRGGBB) that looks like `colour`, and carries the label and the block's number."""
    bits = label << 5 | block % 32
    return colour & ~COLOUR_BITS | (bits >> 6) << 16 | (bits >> 3 & 7) << 8 | bits & 7


def decode_colours(colours: Any) -> tuple[Any, Any]:
    """Return the label and the block counter of each colour in an array. Plain black and white have no label."""
    bits = (colours >> 16 & 7) << 6 | (colours >> 8 & 7) << 3 | colours & 7
    return (bits >> 5) * (bits >> 5 <= max(Label)), bits & 31
