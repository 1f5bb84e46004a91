"""Runs OCR on one page: finds its orientation and its language, and separates stamps from printed text."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from corpus.resources.ocr_data import LANGUAGES, ORIENTATION
from corpus.stages.ocr import engine
from corpus.stages.ocr.engine import TesseractResult
from corpus.stages.ocr.filler import remove_filler
from corpus.stages.ocr.preprocess import OcrImage, deskew, separate_colours
from corpus.stages.ocr.scan import BoundingBox, OcrLine, Scan, mean_confidence

MIN_PAGE_CONFIDENCE = 0.7  # Below this mean confidence, another orientation or script is tried.
# A line with a lower confidence is a signature, a stamp or part of an image.
MIN_LINE_CONFIDENCE, MIN_COLOURED_LINE_CONFIDENCE = 0.4, 0.8
PROBE_INCHES = 1.1  # about six lines
CONFIDENCE_TOLERANCE = 0.02  # Confidences that differ by less than this count as equal.
MIN_RETRY_GAIN = 0.1  # Another orientation or script must raise the confidence by this much.
# When OCR drops their accents, these languages are mistaken for each other, or no language is detected.
# So for each detected language, the more likely alternatives are tried.
_CONFUSABLE_LANGUAGES = {
    None: ("es", "it"),
    "pt": ("es", "pt"),
    "gl": ("es",),
    "ca": ("es", "ca"),
    "la": ("it",),
    "co": ("it",),
}
LanguageDetector = Callable[[str], str | None]  # It returns the language of a text, or None if that is unclear.


class PageReader:
    def __init__(self, folder: Path, detect: LanguageDetector, forced_language: str | None) -> None:
        self._folder, self._detect, self._forced_language = folder, detect, forced_language

    def detect_language(self, image: Image.Image, dpi: float) -> str | None:
        """Return the language of a page, detected from a few of its lines unless a language is forced."""
        page_image = deskew(separate_colours(image, dpi))
        return self._probe(page_image, None)[1] if page_image and not self._forced_language else self._forced_language

    def read(self, number: int, image: Image.Image, dpi: float, language: str | None) -> Scan:
        """Run OCR on a page. `language` is the document's language, if known. No other page affects the result."""
        size = image.width * 72 / dpi, image.height * 72 / dpi
        if (page_image := deskew(separate_colours(image, dpi))) is None:
            return Scan(number, size, size, 0.0, [], [], None)
        page_image = page_image._replace(image=remove_filler(page_image.image, dpi))
        language = self._forced_language or language
        result = self._recognise(page_image, language) if language else None
        if result is None or result.confidence < MIN_PAGE_CONFIDENCE:
            probed = self._probe(page_image, language)
            if result is None or probed[0] is not page_image or probed[1] != language:
                page_image, language = probed
                result = self._recognise(page_image, language)
        page_language = self._forced_language or self._detect(result.text) or language
        if self._choose_data_name(page_language) != self._choose_data_name(language):
            retry = self._recognise(page_image, page_language)
            margin = CONFIDENCE_TOLERANCE if page_language in _CONFUSABLE_LANGUAGES else -CONFIDENCE_TOLERANCE
            if retry.confidence > result.confidence + margin:
                result = retry
        lines = [line._replace(is_stamp=mean_confidence(line.words) < MIN_LINE_CONFIDENCE) for line in result.lines]
        if page_image.coloured is not None:
            coloured = engine.recognise(
                page_image.coloured, dpi, self._folder, self._choose_data_name(page_language), is_sparse=True
            )
            lines += [line._replace(is_stamp=_is_stamp(line, result.lines)) for line in coloured.lines]
        upright_size = page_image.image.width * 72 / dpi, page_image.image.height * 72 / dpi
        missing_language = (
            page_language if page_language in LANGUAGES and not self._has_data(LANGUAGES[page_language]) else None
        )
        return Scan(
            number, size, upright_size, page_image.angle, *_to_points(lines, result, 72 / dpi), missing_language
        )

    def _probe(self, page_image: OcrImage, language: str | None) -> tuple[OcrImage, str | None]:
        """Read a few lines, and return the upright page and its language."""
        band_result = self._recognise(page_image, language, _crop_densest_band(page_image))
        if band_result.confidence < MIN_PAGE_CONFIDENCE:
            page_image, language, band_result = self._retry_orientation(page_image, language, band_result)
        page_language = self._forced_language or self._detect(band_result.text) or language
        if band_result.lines and not self._forced_language and page_language in _CONFUSABLE_LANGUAGES:
            attempts = {
                code: self._recognise(page_image, code, _crop_densest_band(page_image))
                for code in _CONFUSABLE_LANGUAGES[page_language]
            }
            best_language, best = max(
                [(page_language, band_result), *attempts.items()], key=lambda pair: pair[1].confidence
            )
            detected = self._detect(best.text)
            page_language = best_language if detected in _CONFUSABLE_LANGUAGES else detected
        return page_image, page_language

    def _retry_orientation(
        self, page_image: OcrImage, language: str | None, band_result: TesseractResult
    ) -> tuple[OcrImage, str | None, TesseractResult]:
        """Try other orientations and scripts, and return the best page, language and result.

        Tesseract needs a full page to detect orientation and script, so a rotation by 180 degrees is also tried.
        """
        angle, script_language = 0, None
        if self._has_data(ORIENTATION):
            angle, script_language = engine.detect_orientation(page_image.image, page_image.dpi, self._folder)
        attempts = dict.fromkeys([(angle, self._forced_language or script_language or language), (180, language)])
        best = page_image, language, band_result
        for rotation, candidate_language in attempts:
            if (rotation, candidate_language) != (0, language) and best[2].confidence < MIN_PAGE_CONFIDENCE:
                rotated = page_image.rotate(rotation) if rotation else page_image
                result = self._recognise(rotated, candidate_language, _crop_densest_band(rotated))
                if result.confidence > best[2].confidence + MIN_RETRY_GAIN:
                    best = rotated, candidate_language, result
        return best

    def _recognise(
        self, page_image: OcrImage, language: str | None, crop: Image.Image | None = None
    ) -> TesseractResult:
        return engine.recognise(
            crop or page_image.image, page_image.dpi, self._folder, self._choose_data_name(language)
        )

    def _choose_data_name(self, language: str | None) -> str:
        """Return the name of Tesseract's data file for a language, or of an installed one if that is missing."""
        preferred_names = (LANGUAGES.get(language or "", language or ""), *LANGUAGES.values())
        return next(filter(self._has_data, preferred_names), None) or min(self._folder.glob("*.traineddata")).stem

    def _has_data(self, name: str) -> bool:
        return (self._folder / f"{name}.traineddata").is_file()


def _crop_densest_band(page_image: OcrImage) -> Image.Image:
    """Return the horizontal band in which light and dark alternate most often, as they do in printed text."""
    image, height = page_image.image, min(round(PROBE_INCHES * page_image.dpi), page_image.image.height)
    is_dark = np.asarray(image)[:, ::2] < 128
    changes = np.cumsum(np.count_nonzero(is_dark[:, 1:] != is_dark[:, :-1], axis=1))
    top = int(np.argmax(changes[height - 1 :] - changes[: len(changes) - height + 1]))
    return image.crop((0, top, image.width, top + height))


def _is_stamp(line: OcrLine, printed: list[OcrLine]) -> bool:
    """Return whether a coloured line is a stamp. If it is legible and covers no text, it is a heading or a link."""
    boxes = (
        word.box for other in printed if abs(other.baseline - line.baseline) < 2 * line.height for word in other.words
    )
    left, right, middle = line.words[0].box[0], line.words[-1].box[2], line.baseline - 0.3 * line.height
    covers = any(box[1] < middle < box[3] and left < (box[0] + box[2]) / 2 < right for box in boxes)
    return covers or mean_confidence(line.words) < MIN_COLOURED_LINE_CONFIDENCE


def _to_points(lines: list[OcrLine], result: TesseractResult, scale: float) -> tuple[list[OcrLine], list[BoundingBox]]:
    """Return the text lines and the ruling lines, converted from pixels to points."""

    def scale_box(box: BoundingBox) -> BoundingBox:
        return box[0] * scale, box[1] * scale, box[2] * scale, box[3] * scale

    return [
        OcrLine([word._replace(box=scale_box(word.box)) for word in words], baseline * scale, height * scale, is_stamp)
        for words, baseline, height, is_stamp in lines
    ], list(map(scale_box, result.rules))
