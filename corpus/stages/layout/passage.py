"""What layout knows of a block while it is still deciding its kind and its extent."""

from dataclasses import dataclass, field

from corpus.model.document import Kind, Place


@dataclass(slots=True)
class PassageCell:
    row: int
    column: int
    row_span: int
    column_span: int
    is_header: bool
    lines: list[str]
    places: list[Place]  # of its lines, or of the cell itself if it is empty


@dataclass(eq=False, slots=True)
class Passage:
    """A paragraph, table or figure, at first as it stands in one column of one page. Its lines are not yet joined."""

    kind: Kind
    lines: list[str]
    places: list[Place]
    left: float  # in the frame of its own text
    top: float
    right: float
    bottom: float
    size: float = 0.0
    style: int = 0
    font_hash: int = 0
    rank: int = 0  # its level as a heading, by the file's tags or outline
    rotation: int = 0
    marker: int = 0
    indented: bool = False
    full: bool = False
    underlined: bool = False
    level: int | None = None
    cells: list[PassageCell] = field(default_factory=list)
    borders: list[float] = field(default_factory=list)  # between a table's columns
    caption_of: "Passage | None" = None
    text: str = field(init=False)  # good enough to tell its kind by
    page: int = field(init=False)

    def __post_init__(self) -> None:
        self.text, self.page = " ".join(self.lines), self.places[0][0]

    def take(self, other: "Passage") -> None:
        self.lines += other.lines
        self.places += other.places
        self.full = other.full
        self.text += " " + other.text
