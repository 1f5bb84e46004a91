"""The kinds of work that a run hands to its workers."""

from dataclasses import dataclass

from corpus.location import Location
from corpus.run.inputs import Input

# Seconds on one core. They only size packs and choose an executor, so a factor of two does no harm.
SECONDS_A_FILE = 0.002
SECONDS_A_CHARACTER = 5e-6  # annotation
PDF_CHARACTERS_A_BYTE = 0.25
PDF_TEXT_BYTES = 500_000  # past this, a PDF grows mostly by its images
STRUCTURE_SHARE = 0.15  # of the time, without annotation


@dataclass(frozen=True, slots=True)
class Whole:
    """A document, from its file to its row."""

    input: Input
    seconds: float


@dataclass(frozen=True, slots=True)
class Share:
    """Some pieces of a long document's text, to annotate."""

    source: str
    pieces: Location
    seconds: float
    fraction: float  # of the document

    @property
    def answer(self) -> Location:
        return self.pieces._replace(path=f"{self.pieces.path}.answer")


@dataclass(frozen=True, slots=True)
class Join:
    """Puts a long document's row together from its structure and its annotated shares."""

    input: Input
    structure: Location
    shares: list[Share]
    seconds: float


def whole(item: Input, annotates: bool) -> Whole:
    characters: float = item.size or 0
    if item.location.path[-4:].lower() != ".txt":
        characters = PDF_CHARACTERS_A_BYTE * min(characters, (characters * PDF_TEXT_BYTES) ** 0.5)
    return Whole(item, SECONDS_A_FILE + characters * SECONDS_A_CHARACTER * (1 if annotates else STRUCTURE_SHARE))
