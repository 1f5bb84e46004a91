"""The stages that take one document from its bytes to its row, in their order."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from corpus.check import check
from corpus.clock import Clock
from corpus.config import Config
from corpus.correct import correct
from corpus.document import Document
from corpus.errors import DocumentError
from corpus.glyphs import Page
from corpus.models import OCR, Model
from corpus.nlp.annotator import shared_annotator
from corpus.nlp.language import detect_languages
from corpus.nlp.models import DEFAULT_LANGUAGES, GAZETTEER
from corpus.nlp.pieces import Piece, pieces_of
from corpus.nlp.tables import Tagged, assemble
from corpus.ocr.scan import Scan, mark_scanned
from corpus.read import read
from corpus.read.sample import SAMPLE_PDF
from corpus.read.source import Source
from corpus.scanning import Scanning, scan_pages
from corpus.values import find_values, first_date, values_in_text

if TYPE_CHECKING:
    from corpus.fields.template import Template
    from corpus.nlp.gazetteer import Gazetteer
    from corpus.scholarly import Articles


class Pipeline:
    """Keeps its models loaded. `process` is its steps in a row; a run may spread `scan` and `tag` over workers."""

    def __init__(self, config: Config, models: Mapping[str, Model], password: str | None = None) -> None:
        self._config = config
        self._password = password
        self._ocr_data = models.get(OCR)
        self._annotator = shared_annotator(models, config.annotate.engine)
        self._models = models
        self._has_kernels = False

    def process(self, document: Document, data: bytes, clock: Clock) -> None:
        """Fill `document`, or raise DocumentError."""
        self.finish(document, [self.tag(self.pieces(document, data, clock), clock)], clock)

    def pieces(self, document: Document, data: bytes, clock: Clock) -> list[Piece]:
        """All that comes before annotation."""
        self.structure(document, self.source(data, document.source, clock))
        return self.prepare(document, clock)

    def source(self, data: bytes, name: str, clock: Clock) -> Source:
        return Source(data, name, self._config, clock, self._password)

    def structure(
        self, document: Document, source: Source, scans: Mapping[int, Scan] | None = None, most_scans: float = math.inf
    ) -> None:
        """From bytes to blocks. With more than `most_scans` pages for OCR, raises LongScan unless `scans` has them."""
        clock = source.clock
        with clock.stage("read"):
            document.sha256 = hashlib.sha256(source.data).hexdigest()
            pages = read(source, document)
        if pages is not None:
            self._load_kernels(clock)
            scanning = Scanning(source, document, self._ocr_data)
            with clock.stage("layout"):
                self._lay_out(document, scanning.pages(clock.drawn_from("read", pages), scans, most_scans), clock)
                if scanning.scans or scanning.layers:
                    mark_scanned(document.blocks, scanning.scans, scanning.layers)

    def scan(self, source: Source, numbers: Iterable[int], language: str | None) -> list[Scan]:
        assert self._ocr_data, "LongScan is raised only where there is data"
        with source.clock.stage("ocr"):
            return list(scan_pages(source, numbers, language, self._ocr_data))

    def prepare(self, document: Document, clock: Clock) -> list[Piece]:
        """From blocks to the pieces of text to annotate."""
        config = self._config
        _check_length(document, config.limits.characters)
        if config.language or config.detect_language:
            with clock.stage("language"):
                detect_languages(document, config.language, DEFAULT_LANGUAGES)
        if config.scholarly.enabled:
            with clock.stage("scholarly"):
                self._articles.arrange(document)
        everything = config.correct.text == "all"
        if (
            config.correct.text != "none"
            and not document.corrections
            and (everything or any(b.ocr for b in document.blocks))
        ):
            with clock.stage("correct"):
                correct(document, everything, clock)
        return pieces_of(document.blocks) if config.annotate.enabled else []

    def tag(self, pieces: Sequence[Piece], clock: Clock) -> Tagged:
        with clock.stage("annotate"):
            return self._annotator.tag(pieces, clock)

    def finish(self, document: Document, tagged: Sequence[Tagged], clock: Clock) -> None:
        if self._config.annotate.enabled:
            with clock.loading():
                gazetteers = self._gazetteers
            with clock.stage("annotate"):
                document.annotation = assemble(tagged, document.blocks, gazetteers)
                document.models += document.annotation.models
        if self._config.values.enabled:
            with clock.stage("values"):
                find_values(document, self._config.values, clock)
        if self._config.scholarly.enabled:
            with clock.stage("scholarly"):
                self._articles.read(document, first_date)
        if self._config.fields.templates:
            with clock.loading():
                from corpus.fields import fill_fields

                templates = self._templates
            with clock.stage("fields"):
                fill_fields(document, templates, values_in_text)
        if self._config.check.enabled:
            with clock.stage("check"):
                check(document)

    @cached_property
    def _articles(self) -> "Articles":
        from corpus.scholarly import Articles

        return Articles(self._models)

    @cached_property
    def _templates(self) -> list["Template"]:
        from corpus.fields.template import read_template

        return [read_template(own.name, own.text) for own in self._config.fields.templates]

    @cached_property
    def _gazetteers(self) -> list["Gazetteer"]:
        if not (folders := [self._models[key].folder for key in sorted(self._models) if key.startswith(GAZETTEER)]):
            return []
        from corpus.nlp.gazetteer import Gazetteer

        return list(map(Gazetteer, folders))

    def _lay_out(self, document: Document, pages: Iterator[Page], clock: Clock) -> None:
        from corpus.layout import find_blocks, page_blocks  # and with them Numba, which other formats do without

        settings = self._config.layout
        document.blocks = find_blocks(pages, settings, clock) if settings.enabled else page_blocks(pages, settings)

    def _load_kernels(self, clock: Clock) -> None:
        if not self._has_kernels:
            self._has_kernels = True
            with clock.loading(), suppress(DocumentError):
                self.structure(Document("sample"), self.source(SAMPLE_PDF, "sample", Clock()))


def _check_length(document: Document, limit: int) -> None:
    characters = sum(len(block.text) for block in document.blocks)
    if not characters:
        raise DocumentError("empty", "has no visible text.")
    if characters > limit:
        raise DocumentError("too_large", f"has {characters:,} characters; limits.characters is {limit:,}.")
