"""The first phase of the pipeline: from the bytes of a file to its blocks, through a reader, OCR and layout."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from corpus.config import Config
from corpus.errors import DocumentError
from corpus.model.document import Block, Document
from corpus.model.glyphs import Page
from corpus.resources.records import Resources
from corpus.stages.base import Step
from corpus.stages.ocr.pages import OcrRequest, PageSorter, recognise_pages
from corpus.stages.ocr.scan import Scan
from corpus.stages.read import read
from corpus.stages.read.sample import SAMPLE_PDF
from corpus.stages.read.source import Source
from corpus.util.timing import StageTimer


class ReadDocument(Step):
    name = "read"
    fills = ("blocks",)

    def __init__(self, config: Config, resources: Resources) -> None:
        super().__init__(config, resources)
        self._are_kernels_loaded = False

    def __call__(
        self,
        document: Document,
        source: Source,
        scans: Mapping[int, Scan] | None = None,
        max_ocr_pages: float = math.inf,
    ) -> OcrRequest | None:
        """Give the document its blocks, or raise DocumentError.

        If more than `max_ocr_pages` need OCR, a request for them is returned instead. The caller has them recognised
        elsewhere, and calls again with a new document and the `scans`.
        """
        try:
            with source.timer.stage("read"):
                document.sha256 = hashlib.sha256(source.data).hexdigest()
                pages = read(source, document)
            if pages is None and not source.pictures:  # The format has no printed pages, so the reader made the blocks.
                return None
            self._load_kernels(source.timer)
            with source.timer.stage("layout"):
                timed_pages = None if pages is None else source.timer.timed("read", pages)
                return self._lay_out(document, source, timed_pages, scans, max_ocr_pages)
        finally:
            document.warnings += source.omissions.take_warnings()

    def recognise(self, source: Source, request: OcrRequest) -> list[Scan]:
        assert self.resources.ocr_data, "OCR is requested only when there is data for it"
        return recognise_pages(source, request, self.resources.ocr_data)

    def _lay_out(
        self,
        document: Document,
        source: Source,
        pages: Iterator[Page] | None,
        scans: Mapping[int, Scan] | None,
        max_ocr_pages: float,
    ) -> OcrRequest | None:
        # This imports Numba, which the other formats do not need.
        from corpus.stages.layout.analysis import LayoutAnalysis

        sorter = PageSorter(source, document, self.resources.ocr_data)
        analysis = LayoutAnalysis(self.config.layout, source.timer, document.warnings)
        if pages is None:
            sorter.check_embedded_pictures()
        else:
            analysis.add_pages(sorter.text_pages(pages))
        if scans is None and (request := sorter.ocr_request()):
            if len(request.pages) > max_ocr_pages:
                return request
            scans = {scan.number: scan for scan in self.recognise(source, request)}

        def find_blocks(analysis: LayoutAnalysis, pages: Iterable[Page]) -> list[Block]:
            analysis.add_pages(pages)
            blocks = analysis.find_blocks()
            analysis.place_words(blocks)
            return blocks

        if pages is not None:
            document.blocks = find_blocks(analysis, sorter.scanned_pages(scans or {}))
            sorter.mark_blocks(document.blocks)
        sorter.add_pictures(
            scans or {}, lambda page: find_blocks(LayoutAnalysis(self.config.layout, source.timer, []), [page])
        )
        return None

    def _load_kernels(self, timer: StageTimer) -> None:
        """Read a tiny PDF once, so that the time to load the kernels does not count against a real document."""
        if not self._are_kernels_loaded:
            self._are_kernels_loaded = True
            with timer.loading(), suppress(DocumentError):
                self(Document("sample"), Source(SAMPLE_PDF, "sample", self.config, StageTimer()))
