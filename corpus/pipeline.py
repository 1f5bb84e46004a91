"""The stages that take one document from its bytes to its annotation, in their order."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress

from corpus.check import check
from corpus.clock import Clock
from corpus.config import Config
from corpus.document import Document
from corpus.errors import DocumentError
from corpus.nlp.annotator import Annotator
from corpus.nlp.language import detect_languages
from corpus.nlp.models import DEFAULT_LANGUAGES, Model
from corpus.nlp.pieces import Piece, pieces_of
from corpus.nlp.tables import Tagged, assemble
from corpus.read import is_pdf, read
from corpus.read.sample import SAMPLE_PDF
from corpus.values import find_values


class Pipeline:
    """Keeps its models loaded. `process` is its three steps in a row; a run may spread the second."""

    def __init__(self, config: Config, models: Mapping[str, Model], password: str | None = None) -> None:
        self._config = config
        self._password = password
        self._annotator = Annotator(models, config.annotate.engine)
        self._has_pdf_kernels = False

    def process(self, document: Document, data: bytes, clock: Clock) -> None:
        """Fill `document`, or raise DocumentError."""
        self.finish(document, [self.tag(self.structure(document, data, clock), clock)], clock)

    def structure(self, document: Document, data: bytes, clock: Clock) -> list[Piece]:
        """The stages that need the whole document. Gives the pieces of text to annotate."""
        config = self._config
        if not self._has_pdf_kernels and is_pdf(data):
            self._has_pdf_kernels = True
            with clock.loading(), suppress(DocumentError):
                self.structure(Document("sample"), SAMPLE_PDF, Clock())
        with clock.stage("read"):
            document.sha256 = hashlib.sha256(data).hexdigest()
            pages = read(data, document, config, self._password)
        if pages is not None:
            with clock.stage("layout"):
                from corpus.layout import find_blocks  # and with it Numba, which plain text does without

                document.blocks = find_blocks(clock.drawn_from("read", pages), config.layout, clock)
        _check_length(document, config.limits.characters)
        with clock.stage("language"):
            detect_languages(document, config.language, DEFAULT_LANGUAGES)
            return pieces_of(document.blocks) if config.annotate.enabled else []

    def tag(self, pieces: Sequence[Piece], clock: Clock) -> Tagged:
        with clock.stage("annotate"):
            return self._annotator.tag(pieces, clock)

    def finish(self, document: Document, tagged: Sequence[Tagged], clock: Clock) -> None:
        if self._config.annotate.enabled:
            with clock.stage("annotate"):
                document.annotation = assemble(tagged, document.blocks)
        if self._config.values.enabled:
            with clock.stage("values"):
                find_values(document, self._config.values, clock)
        if self._config.check.enabled:
            with clock.stage("check"):
                check(document)


def _check_length(document: Document, limit: int) -> None:
    characters = sum(len(block.text) for block in document.blocks)
    if not characters:
        raise DocumentError("empty", "has no visible text.")
    if characters > limit:
        raise DocumentError("too_large", f"has {characters:,} characters; limits.characters is {limit:,}.")
