"""The stages that take one document from its bytes to its row, in their order."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from corpus.config import Config
from corpus.errors import DocumentError
from corpus.model.document import Document
from corpus.model.glyphs import Page
from corpus.resources.spacy_models import DEFAULT_LANGUAGES, GAZETTEER
from corpus.resources.storage import OCR, Resource
from corpus.stages.annotate.annotator import shared_annotator
from corpus.stages.annotate.pieces import Piece, pieces_of
from corpus.stages.annotate.tables import Tagged, assemble
from corpus.stages.check.checks import check
from corpus.stages.correct.correction import correct
from corpus.stages.ocr.pages import Scanning, scan_pages
from corpus.stages.ocr.scan import Scan, mark_scanned
from corpus.stages.read import read
from corpus.stages.read.sample import SAMPLE_PDF
from corpus.stages.read.source import Source
from corpus.stages.values.document import find_values
from corpus.util.timing import StageTimer
from corpus.values.text import first_date, values_in_text
from corpus.words.detection import detect_languages

if TYPE_CHECKING:
    from corpus.stages.annotate.gazetteer import Gazetteer
    from corpus.stages.fields.template import Template
    from corpus.stages.scholarly.article import Articles


class Pipeline:
    """Keeps its models loaded. `process` is its steps in a row; a run may spread `scan` and `tag` over workers."""

    def __init__(self, config: Config, models: Mapping[str, Resource], password: str | None = None) -> None:
        self._config = config
        self._password = password
        self._ocr_data = models.get(OCR)
        self._annotator = shared_annotator(models, config.annotate.engine)
        self._models = models
        self._has_kernels = False

    def process(self, document: Document, data: bytes, timer: StageTimer) -> None:
        """Fill `document`, or raise DocumentError."""
        self.finish(document, [self.tag(self.pieces(document, data, timer), timer)], timer)

    def pieces(self, document: Document, data: bytes, timer: StageTimer) -> list[Piece]:
        """All that comes before annotation."""
        self.structure(document, self.source(data, document.source, timer))
        return self.prepare(document, timer)

    def source(self, data: bytes, name: str, timer: StageTimer) -> Source:
        return Source(data, name, self._config, timer, self._password)

    def structure(
        self, document: Document, source: Source, scans: Mapping[int, Scan] | None = None, most_scans: float = math.inf
    ) -> None:
        """From bytes to blocks. With more than `most_scans` pages for OCR, raises LongScan unless `scans` has them."""
        timer = source.timer
        with timer.stage("read"):
            document.sha256 = hashlib.sha256(source.data).hexdigest()
            pages = read(source, document)
        if pages is not None:
            self._load_kernels(timer)
            scanning = Scanning(source, document, self._ocr_data)
            with timer.stage("layout"):
                self._lay_out(document, scanning.pages(timer.drawn_from("read", pages), scans, most_scans), timer)
                if scanning.scans or scanning.layers:
                    mark_scanned(document.blocks, scanning.scans, scanning.layers)

    def scan(self, source: Source, numbers: Iterable[int], language: str | None) -> list[Scan]:
        assert self._ocr_data, "LongScan is raised only where there is data"
        with source.timer.stage("ocr"):
            return list(scan_pages(source, numbers, language, self._ocr_data))

    def prepare(self, document: Document, timer: StageTimer) -> list[Piece]:
        """From blocks to the pieces of text to annotate."""
        config = self._config
        _check_length(document, config.limits.characters)
        if config.language or config.detect_language:
            with timer.stage("language"):
                detect_languages(document, config.language, DEFAULT_LANGUAGES)
        if config.scholarly.enabled:
            with timer.stage("scholarly"):
                self._articles.arrange(document)
        everything = config.correct.text == "all"
        if (
            config.correct.text != "none"
            and not document.corrections
            and (everything or any(b.ocr for b in document.blocks))
        ):
            with timer.stage("correct"):
                correct(document, everything, timer)
        return pieces_of(document.blocks) if config.annotate.enabled else []

    def tag(self, pieces: Sequence[Piece], timer: StageTimer) -> Tagged:
        with timer.stage("annotate"):
            return self._annotator.tag(pieces, timer)

    def finish(self, document: Document, tagged: Sequence[Tagged], timer: StageTimer) -> None:
        if self._config.annotate.enabled:
            with timer.loading():
                gazetteers = self._gazetteers
            with timer.stage("annotate"):
                document.annotation = assemble(tagged, document.blocks, gazetteers)
                document.models += document.annotation.models
        if self._config.values.enabled:
            with timer.stage("values"):
                find_values(document, self._config.values, timer)
        if self._config.scholarly.enabled:
            with timer.stage("scholarly"):
                self._articles.read(document, first_date)
        if self._config.fields.templates:
            with timer.loading():
                from corpus.stages.fields.extraction import fill_fields

                templates = self._templates
            with timer.stage("fields"):
                fill_fields(document, templates, values_in_text)
        if self._config.check.enabled:
            with timer.stage("check"):
                check(document)

    @cached_property
    def _articles(self) -> "Articles":
        from corpus.stages.scholarly.article import Articles

        return Articles(self._models)

    @cached_property
    def _templates(self) -> list["Template"]:
        from corpus.stages.fields.template import read_template

        return [read_template(own.name, own.text) for own in self._config.fields.templates]

    @cached_property
    def _gazetteers(self) -> list["Gazetteer"]:
        if not (folders := [self._models[key].folder for key in sorted(self._models) if key.startswith(GAZETTEER)]):
            return []
        from corpus.stages.annotate.gazetteer import Gazetteer

        return list(map(Gazetteer, folders))

    def _lay_out(self, document: Document, pages: Iterator[Page], timer: StageTimer) -> None:
        from corpus.stages.layout.analysis import (  # and with them Numba, which other formats do without
            analyse_pages,
            find_blocks,
            page_blocks,
        )

        settings = self._config.layout
        layouts = analyse_pages(pages, settings)
        document.blocks = find_blocks(layouts, settings, timer) if settings.enabled else page_blocks(layouts)

    def _load_kernels(self, timer: StageTimer) -> None:
        if not self._has_kernels:
            self._has_kernels = True
            with timer.loading(), suppress(DocumentError):
                self.structure(Document("sample"), self.source(SAMPLE_PDF, "sample", StageTimer()))


def _check_length(document: Document, limit: int) -> None:
    characters = sum(len(block.text) for block in document.blocks)
    if not characters:
        raise DocumentError("empty", "has no visible text.")
    if characters > limit:
        raise DocumentError("too_large", f"has {characters:,} characters; limits.characters is {limit:,}.")
