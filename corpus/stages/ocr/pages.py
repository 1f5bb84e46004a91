"""Sets aside the pages of one document that need OCR, has them recognised, and reports those that stay without text."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from corpus.errors import DocumentError, NotADocumentError
from corpus.model.document import Block, Document, ModelUse, Problem
from corpus.model.glyphs import Page, glyphs_to_text
from corpus.resources.ocr_data import ADD_DATA_HINT, NO_OCR_DATA, OCR, POOR_OCR
from corpus.resources.records import Resource
from corpus.stages.ocr.placement import TextPicture, place_pictures
from corpus.stages.ocr.scan import Scan, mark_ocr_blocks
from corpus.stages.read.formats import PDF
from corpus.stages.read.pictures import Picture, only_pictures_error
from corpus.stages.read.source import Source
from corpus.words.detection import clear_language

if TYPE_CHECKING:
    from PIL import Image

    from corpus.stages.ocr.pictures import PictureLoader
    from corpus.stages.ocr.reader import PageReader

MAX_PAGE_SECONDS = 300.0  # Tesseract may take this much longer for one page than limits.stall_seconds allows.
LANGUAGE_SAMPLE_GLYPHS, LANGUAGE_SAMPLE_BLOCKS = 5000, 50
_TEXT_PICTURE = "a picture of text"
# Why a page has no text, most serious first. The first that occurs is why a document without any text fails.
_PAGE_PROBLEMS = {
    NO_OCR_DATA: f"needs OCR, and Tesseract's data for it is missing. {ADD_DATA_HINT[:-1]}",
    "corrupt": "cannot be read",
    "no_unicode_map": "has text in a font that does not say which characters it draws",
    "no_text_layer": "has no text layer (it is a scan or a drawing)",
    "no_text_found": "has no text that OCR can read",
    "blank": "is blank",
}
_Rendered = tuple[int, "Image.Image", float]


class OcrRequest(NamedTuple):
    """The pages of one document that need OCR, and its likely language."""

    pages: list[int]  # A picture counts as a page with a negative number.
    language: str | None
    pictures: Mapping[int, TextPicture]


def recognise_pages(source: Source, request: OcrRequest, data: Resource) -> list[Scan]:
    with source.timer.stage("ocr"):
        reader = _create_reader(source, data)
        images = _render_pages(source, request.pages, request.pictures)
        charts = {number for number, found in request.pictures.items() if found.is_chart}
        return [
            (reader.read_labels if number in charts else reader.read)(number, image, dpi, request.language)
            for number, image, dpi in images
        ]


class PageSorter:
    """Sorts the pages of one document into those that have text and those that need OCR.

    Call its methods in the order in which they are defined.
    """

    def __init__(self, source: Source, document: Document, data: Resource | None) -> None:
        self._source, self._document, self._data = source, document, data
        self._set_aside: list[Page] = []
        self._language_sample: list[Page] = []
        self._has_text = False
        self._scans: dict[int, Scan] = {}
        self._pictures: dict[int, TextPicture] = {}  # by their numbers in the request
        self._prescanned_pages: set[int] = set()  # Their text layer comes from a scanner's OCR.

    def text_pages(self, pages: Iterable[Page]) -> Iterator[Page]:
        """Yield the pages that do not need OCR, and set the others aside."""
        sampled = 0
        for page in self._find_pictures(pages):
            if page.needs_ocr and self._source.config.ocr.enabled:
                self._set_aside.append(page)
                continue
            if sampled < LANGUAGE_SAMPLE_GLYPHS and len(page.glyphs):
                self._language_sample.append(page)
                sampled += len(page.glyphs)
            yield self._without_ocr(page, page.problem)

    def check_embedded_pictures(self) -> None:
        """Set aside those pictures of an office file that show text. This takes the place of `text_pages`."""
        with self._source.timer.stage("ocr"), _create_loader(self._source) as loader:
            for picture in self._source.pictures:
                self._source.timer.heartbeat()
                if found := loader.check_embedded(picture):
                    self._pictures[-len(self._pictures) - 1] = found
                else:
                    self._report_unread(picture)

    def ocr_request(self) -> OcrRequest | None:
        """Return the pages and pictures that were set aside, or None if there are none or OCR is impossible."""
        if not (self._set_aside or self._pictures) or self._data is None:
            return None
        numbers = [*(page.number for page in self._set_aside), *self._pictures]
        request = OcrRequest(numbers, None, self._pictures)
        with self._source.timer.stage("ocr"):
            return request._replace(language=self._guess_language(request, self._data))

    def scanned_pages(self, scans: Mapping[int, Scan]) -> Iterator[Page]:
        """Yield the pages that were set aside, with the text from `scans`. Raises if no page at all has text."""
        if self._set_aside:
            self._record_model()
        for page in self._set_aside:
            yield self._with_ocr(page, scans[page.number]) if self._data else self._without_ocr(page, NO_OCR_DATA)
        self._document.warnings.sort(key=lambda warning: warning.page or 0)
        if not self._has_text:
            raise self._no_text_error()

    def mark_blocks(self, blocks: Sequence[Block]) -> None:
        """Mark the blocks whose text comes from OCR."""
        if self._scans or self._prescanned_pages:
            mark_ocr_blocks(blocks, self._scans, self._prescanned_pages)

    def add_pictures(self, scans: Mapping[int, Scan], lay_out: Callable[[Page], list[Block]]) -> None:
        """Add the text of the pictures to the document's blocks."""
        if self._pictures and self._source.config.ocr.enabled:
            self._record_model()
        contents = []
        for number, found in self._pictures.items():
            if (scan := scans.get(number)) is None:
                self._report_no_ocr(found.picture)
            elif scan.has_text and not scan.is_poor:
                scan = scan._replace(number=1, lines=[line for line in scan.lines if not line.is_stamp])
                blocks = lay_out(scan.to_page())
                mark_ocr_blocks(blocks, {1: scan}, set())
                contents.append((found, blocks))
            elif found.picture.description or not found.is_chart:
                self._report_unread(found.picture._replace(description=found.picture.description or _TEXT_PICTURE))
        if contents:
            self._document.blocks = place_pictures(self._document.blocks, contents)
        if self._source.pictures and not self._document.blocks:
            if self._pictures and self._data is None:
                raise DocumentError(NO_OCR_DATA, f"has only pictures, and {_PAGE_PROBLEMS[NO_OCR_DATA]}.")
            raise only_pictures_error()

    def _find_pictures(self, pages: Iterable[Page]) -> Iterator[Page]:
        """Yield the pages, and set aside their pictures that show text. If one fills its page, the page needs OCR."""
        from pypdfium2 import PdfiumError

        from corpus.stages.read.pdf.scans import find_picture_boxes, is_page_sized

        if not self._source.config.ocr.pictures:
            yield from pages
            return
        with ExitStack() as stack:
            get_loader = cache(lambda: stack.enter_context(_create_loader(self._source)))
            for page in pages:
                if not (page.needs_ocr or page.is_scanned or page.problem) and (boxes := find_picture_boxes(page)):
                    with self._source.timer.stage("ocr"), suppress(PdfiumError):
                        for found in get_loader().find_in_page(page, boxes):
                            is_scan = is_page_sized(found.picture.box, page) and not found.is_chart
                            if is_scan and self._source.config.ocr.enabled:
                                page = page._replace(needs_ocr=True)
                            else:
                                self._pictures[-len(self._pictures) - 1] = found
                yield page

    def _record_model(self) -> None:
        if not any(use.language == OCR for use in self._document.models):
            self._document.models.append(ModelUse(OCR, self._data.name if self._data else None, "tesseract"))

    def _report_no_ocr(self, picture: Picture) -> None:
        if self._source.config.ocr.enabled:
            message = f"A picture{f' on page {picture.page}' if picture.page else ''} {_PAGE_PROBLEMS[NO_OCR_DATA]}."
            self._document.warnings.append(Problem(NO_OCR_DATA, message, picture.page))
        else:
            self._report_unread(picture._replace(description=_TEXT_PICTURE))

    def _report_unread(self, picture: Picture) -> None:
        if picture.description:
            self._source.omissions.add("unread_content", picture.description, picture.page)

    def _guess_language(self, request: OcrRequest, data: Resource) -> str | None:
        """Use the pages with text, or else OCR of a page in the middle. Each page may still have another language."""
        texts = [glyphs_to_text(page.glyphs) for page in self._language_sample]
        texts += [block.text for block in self._document.blocks[:LANGUAGE_SAMPLE_BLOCKS]]
        language, numbers = clear_language(" ".join(texts)), request.pages
        if language is None and len(numbers) > 1 and not self._source.config.language:
            for _, image, dpi in _render_pages(self._source, [numbers[len(numbers) // 2]], request.pictures):
                language = _create_reader(self._source, data).detect_language(image, dpi)
        return language

    def _with_ocr(self, page: Page, scan: Scan) -> Page:
        if scan.missing_language:
            message = f"Page {page.number} was read without Tesseract's data for its language, {scan.missing_language}."
            self._document.warnings.append(Problem(NO_OCR_DATA, f"{message} {ADD_DATA_HINT}", page.number))
        if not scan.has_text:
            return self._without_ocr(page, "no_text_found" if page.problem == "no_text_layer" else page.problem)
        if scan.is_poor:
            message = f"Page {page.number} is hard to read, so much of its text may be wrong or missing."
            self._document.warnings.append(Problem(POOR_OCR, message, page.number))
        exact_glyphs = scan.select_exact_glyphs(page)
        scan = self._scans[page.number] = scan.without_words_at(exact_glyphs)
        page = scan.to_page([exact_glyphs], page.bookmarks)
        self._has_text |= len(page.glyphs) > 0
        return page

    def _without_ocr(self, page: Page, problem: str | None) -> Page:
        if problem:
            message = f"Page {page.number} {_PAGE_PROBLEMS[problem]}."
            self._document.warnings.append(Problem(problem, message, page.number))
        if page.is_scanned:
            self._prescanned_pages.add(page.number)
        self._has_text |= len(page.glyphs) > 0
        return page

    def _no_text_error(self) -> DocumentError:
        for kind, description in _PAGE_PROBLEMS.items():
            if first := next((warning for warning in self._document.warnings if warning.kind == kind), None):
                if self._document.mime == PDF or kind == NO_OCR_DATA:
                    return DocumentError(kind, f"has no text on any page: page {first.page} {description}.")
                cause = "in which OCR finds no text" if self._source.config.ocr.enabled else "and OCR is switched off"
                return NotADocumentError(kind, f"is an image, {cause}.")
        return DocumentError("corrupt", "is a damaged PDF: it has no pages.")


def _create_reader(source: Source, data: Resource) -> "PageReader":
    with source.timer.loading():
        from corpus.stages.ocr.reader import PageReader
    source.timer.heartbeat(MAX_PAGE_SECONDS)
    return PageReader(data.folder, source.config.language)


def _create_loader(source: Source) -> "PictureLoader":
    with source.timer.loading():
        from corpus.stages.ocr.pictures import PictureLoader
    return PictureLoader(source)


def _render_pages(source: Source, numbers: Sequence[int], pictures: Mapping[int, TextPicture]) -> Iterator[_Rendered]:
    """Yield the number, image and resolution of each page and picture."""
    yield from _render_whole_pages(source, [number for number in numbers if number not in pictures])
    with _create_loader(source) as loader:
        for number in filter(pictures.__contains__, numbers):
            source.timer.heartbeat(MAX_PAGE_SECONDS)
            yield number, *loader.render_for_ocr(pictures[number].picture)


def _render_whole_pages(source: Source, numbers: Iterable[int]) -> Iterator[_Rendered]:
    from corpus.stages.ocr.preprocess import choose_dpi
    from corpus.stages.read.images import load_page_image
    from corpus.stages.read.pdf.scans import PdfRenderer

    if source.format.mime == PDF:
        with closing(PdfRenderer(source.data, source.password)) as pdf:
            for number in numbers:
                source.timer.heartbeat(MAX_PAGE_SECONDS)
                dpi = choose_dpi(*pdf.measure_page(number))
                yield number, pdf.render(number, dpi), dpi
        return
    for number in numbers:
        source.timer.heartbeat(MAX_PAGE_SECONDS)
        image, native_dpi = load_page_image(source.data, number)
        dpi = choose_dpi(native_dpi, image.width * 72 / native_dpi, image.height * 72 / native_dpi)
        yield number, image.resize([max(round(side * dpi / native_dpi), 1) for side in image.size]), dpi
