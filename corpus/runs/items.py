"""The kinds of work that a run hands to its workers."""

from dataclasses import dataclass

from corpus.model.document import Problem
from corpus.runs.inputs import Input, Member, StoredRow
from corpus.util.location import Location

# Seconds on one core. They only size packs and choose an executor, so a factor of two does no harm.
SECONDS_A_FILE = 0.002
SECONDS_A_CHARACTER = 5e-6  # annotation
SECONDS_A_SCAN = 1.5  # a page
PDF_CHARACTERS_A_BYTE = 0.25
PDF_TEXT_BYTES = 500_000  # past this, a PDF grows mostly by its images
STRUCTURE_SHARE = 0.15  # of the time, without annotation
_TEXT_ENDINGS = ("txt", "md", "csv", "tsv")


@dataclass(frozen=True, slots=True)
class Whole:
    """A document, from its file to its row."""

    input: Input
    seconds: float
    is_opened: bool = False  # it has attachments, which have their rows


@dataclass(frozen=True, slots=True)
class Closing:
    """The row of a container. It comes after those of its members, and so says that they are all there."""

    input: Input
    mime: str
    problem: Problem
    seconds: float = SECONDS_A_FILE


@dataclass(frozen=True, slots=True)
class ScanShare:
    """Some pages of a long scan, for OCR."""

    input: Input
    numbers: list[int]
    language: str | None
    answer: Location
    fraction: float  # of the document

    @property
    def seconds(self) -> float:
        return SECONDS_A_SCAN * len(self.numbers)


@dataclass(frozen=True, slots=True)
class Scanned:
    """A long scan, from its file and the OCR of its pages to its row."""

    input: Input
    shares: list[ScanShare]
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


Item = Whole | Closing | ScanShare | Scanned | Share | Join


def whole(item: Input, annotates: bool) -> Whole:
    characters: float = item.size or 0
    ending = item.source.rpartition(".")[2].lower()
    if isinstance(item.within, StoredRow):  # alike within a group, so that its rows stay together
        characters = item.within.characters
    elif ending not in _TEXT_ENDINGS and not (isinstance(item.within, Member) and item.within.is_record):
        characters = PDF_CHARACTERS_A_BYTE * min(characters, (characters * PDF_TEXT_BYTES) ** 0.5)
    return Whole(item, SECONDS_A_FILE + characters * SECONDS_A_CHARACTER * (1 if annotates else STRUCTURE_SHARE))
