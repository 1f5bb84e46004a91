"""Holds what is known about a block while its kind and its extent are still being decided."""

from dataclasses import dataclass, field

import numpy as np

from corpus.model.document import Kind, Place
from corpus.model.glyphs import StructArray

# The ranges of rows and columns exclude their ends.
CELL = np.dtype(
    [(name, "i4") for name in ("row", "end_row", "column", "end_column", "line_count")] + [("is_header", "?")],
    align=True,
)


@dataclass(eq=False, slots=True)
class TableCells:
    """The cells of a table in row-major order, and their lines one after the other. An empty cell has one line."""

    records: StructArray  # of the type CELL
    lines: list[str]
    boxes: StructArray  # [lines, 4], on the displayed page and in the unit of the file
    pages: list[int]  # of each line
    is_numeric: bool  # Most rows of its body are rows of numbers.


@dataclass(eq=False, slots=True)
class BlockCandidate:
    """A paragraph, table or figure whose lines are not yet joined. At first it lies in one column of one page."""

    kind: Kind
    lines: list[str]
    places: list[Place]
    left: float  # The box is in the coordinates in which the candidate's text is upright.
    top: float
    right: float
    bottom: float
    size: float = 0.0
    style: int = 0
    font_hash: int = 0
    declared_level: int = 0  # the heading level that the file's tags or outline give it, or 0
    rotation: int = 0
    marker: int = 0  # BULLETED or NUMBERED if it starts with a list marker
    indented: bool = False
    reaches_margin: bool = False  # Its last line is as long as the column allows.
    label: int = 0  # the Label that the model gives it
    level: int | None = None
    cells: TableCells | None = None
    borders: list[float] = field(default_factory=list)  # the x positions between a table's columns
    phrases: list[int] = field(default_factory=list)  # of a table or figure: indices into the phrases of its first page
    caption_of: "BlockCandidate | None" = None
    text: str = field(init=False)  # The lines are simply joined with spaces, which is enough to classify it.
    page: int = field(init=False)

    def __post_init__(self) -> None:
        self.text, self.page = " ".join(self.lines), self.places[0][0]

    def extend(self, other: "BlockCandidate") -> None:
        """Append the lines of a candidate that continues this one."""
        self.lines += other.lines
        self.places += other.places
        self.reaches_margin = other.reaches_margin
        self.text += " " + other.text
