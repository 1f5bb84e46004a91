"""The OCR stage of one document: holds back the pages without text, has them read, and reports those that stay so."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from corpus.errors import DocumentError, NotADocumentError
from corpus.model.document import Document, ModelUse, Problem
from corpus.model.glyphs import Page, text_of
from corpus.resources.ocr_data import NO_OCR_DATA, WAY_OUT
from corpus.resources.storage import OCR, Resource
from corpus.stages.ocr.scan import Scan
from corpus.stages.read.formats import PDF
from corpus.stages.read.source import Source
from corpus.words.detection import clear_language

if TYPE_CHECKING:
    from PIL import Image

    from corpus.stages.ocr.reader import PageReader

PAGE_SECONDS = 300.0  # the most that Tesseract may take for one page, beyond the usual limit
SAMPLE_GLYPHS = 5000
_WITHOUT_TEXT = {  # by gravity: the first that applies is why a document without any text fails
    NO_OCR_DATA: f"needs OCR, and Tesseract's data for it is missing. {WAY_OUT[:-1]}",
    "corrupt": "cannot be read",
    "no_unicode_map": "has text in a font that does not say which characters it draws",
    "no_text_layer": "has no text layer (it is a scan or a drawing)",
    "no_text_found": "has no text that OCR can read",
    "blank": "is blank",
}


@dataclass
class LongScan(Exception):  # noqa: N818
    """There are more pages for OCR than the caller wants read in one go. It may read them, and call again."""

    numbers: list[int]
    language: str | None


def scan_pages(source: Source, numbers: Iterable[int], language: str | None, data: Resource) -> Iterator[Scan]:
    reader = _reader(source, data)
    for number, picture, dpi in _pictures(source, numbers):
        yield reader.read(number, picture, dpi, language)


def _reader(source: Source, data: Resource) -> "PageReader":
    with source.timer.loading():
        from corpus.stages.ocr.reader import PageReader
    source.timer.heartbeat(PAGE_SECONDS)
    return PageReader(data.folder, clear_language, source.config.language)


def _pictures(source: Source, numbers: Iterable[int]) -> Iterator[tuple[int, "Image.Image", float]]:
    from corpus.stages.ocr.pictures import best_dpi
    from corpus.stages.read.images import picture_of
    from corpus.stages.read.pdf.scans import Pictures

    if source.format.mime == PDF:
        with closing(Pictures(source.data, source.password)) as pdf:
            for number in numbers:
                source.timer.heartbeat(PAGE_SECONDS)
                dpi = best_dpi(*pdf.measure(number))
                yield number, pdf.draw(number, dpi), dpi
        return
    for number in numbers:
        source.timer.heartbeat(PAGE_SECONDS)
        picture, native = picture_of(source.data, number)
        dpi = best_dpi(native, picture.width * 72 / native, picture.height * 72 / native)
        yield number, picture.resize([max(round(side * dpi / native), 1) for side in picture.size]), dpi


class Scanning:
    def __init__(self, source: Source, document: Document, data: Resource | None) -> None:
        self._source, self._document, self._data = source, document, data
        self.scans: dict[int, Scan] = {}
        self.layers: set[int] = set()  # the pages whose text is a scanner's

    def pages(self, pages: Iterable[Page], given: Mapping[int, Scan] | None, most: float) -> Iterator[Page]:
        """Those that were read by OCR come last. Raises LongScan for more than `most`, unless they are `given`."""
        held: list[Page] = []
        sample: list[Page] = []
        has_text = False
        for page in pages:
            if page.needs_ocr and self._source.config.ocr.enabled:
                held.append(page)
                continue
            sample += [page] * (sum(len(own.glyphs) for own in sample) < SAMPLE_GLYPHS and len(page.glyphs) > 0)
            has_text |= len(page.glyphs) > 0
            yield self._as_it_is(page, page.problem)
        for page in self._scanned(held, sample, given, most) if held else ():
            has_text |= len(page.glyphs) > 0
            yield page
        self._document.warnings.sort(key=lambda warning: warning.page or 0)
        if not has_text:
            raise self._failure()

    def _scanned(
        self, held: Sequence[Page], sample: Sequence[Page], given: Mapping[int, Scan] | None, most: float
    ) -> Iterator[Page]:
        self._document.models.append(ModelUse(OCR, self._data.name if self._data else None, "tesseract"))
        if self._data is None:
            yield from (self._as_it_is(page, NO_OCR_DATA) for page in held)
            return
        if given is None:
            numbers = [page.number for page in held]
            with self._source.timer.stage("ocr"):
                language = self._language(sample, numbers, self._data)
            if len(numbers) > most:
                raise LongScan(numbers, language)
            with self._source.timer.stage("ocr"):
                given = {scan.number: scan for scan in scan_pages(self._source, numbers, language, self._data)}
        for page in held:
            scan = given[page.number]
            if scan.missing_language:
                message = f"Page {page.number} was read without Tesseract's data for its language, {scan.missing_language}. {WAY_OUT}"
                self._document.warnings.append(Problem(NO_OCR_DATA, message, page.number))
            if scan.has_text:
                self.scans[page.number] = scan
                yield scan.page(page._replace(glyphs=page.glyphs[:0]) if page.is_scanned else page)
            else:
                yield self._as_it_is(page, "no_text_found" if page.problem == "no_text_layer" else page.problem)

    def _language(self, sample: Sequence[Page], numbers: Sequence[int], data: Resource) -> str | None:
        """That of the pages with text, or else of one in the middle. Each page may still turn out to have another."""
        language = clear_language(" ".join(text_of(page.glyphs) for page in sample))
        if language is None and len(numbers) > 2:
            for _, picture, dpi in _pictures(self._source, [numbers[len(numbers) // 2]]):
                language = _reader(self._source, data).language_of(picture, dpi)
        return language

    def _as_it_is(self, page: Page, trouble: str | None) -> Page:
        if trouble:
            self._document.warnings.append(
                Problem(trouble, f"Page {page.number} {_WITHOUT_TEXT[trouble]}.", page.number)
            )
        if page.is_scanned:
            self.layers.add(page.number)
        return page

    def _failure(self) -> DocumentError:
        for kind, trouble in _WITHOUT_TEXT.items():
            if first := next((warning for warning in self._document.warnings if warning.kind == kind), None):
                if self._document.mime != PDF and kind != NO_OCR_DATA:
                    cause = (
                        "in which OCR finds no text" if self._source.config.ocr.enabled else "and OCR is switched off"
                    )
                    return NotADocumentError(kind, f"is an image, {cause}.")
                return DocumentError(kind, f"has no text on any page: page {first.page} {trouble}.")
        return DocumentError("corrupt", "is a damaged PDF: it has no pages.")
