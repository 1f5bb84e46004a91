"""Holds what is known about a block while its kind and its extent are still being decided."""

from dataclasses import dataclass, field

from corpus.model.document import Kind, Place


@dataclass(slots=True)
class CellCandidate:
    row: int
    column: int
    row_span: int
    column_span: int
    is_header: bool
    lines: list[str]
    places: list[Place]  # the places of its lines, or the place of the cell itself if it is empty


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
    cells: list[CellCandidate] = field(default_factory=list)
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
