"""Runs OCR on one page. A page that reads well is recognised once; for another, the best of a few attempts is kept."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from corpus.model.geometry import boxes_overlap
from corpus.resources.ocr_data import LANGUAGES, ORIENTATION
from corpus.stages.ocr import engine
from corpus.stages.ocr.engine import TesseractResult
from corpus.stages.ocr.preprocess import OcrImage, clean_up, deskew
from corpus.stages.ocr.scan import MIN_SURE_WORD, BoundingBox, OcrLine, OcrWord, Scan, mean_confidence
from corpus.stages.ocr.second_reading import WESTERN_DATA, read_again
from corpus.stages.ocr.signs import restore_signs
from corpus.words import LANGUAGES as EXPECTED_LANGUAGES
from corpus.words.detection import clear_language
from corpus.words.frequencies import guess_language

MIN_PAGE_CONFIDENCE = 0.7  # Below this mean confidence, another orientation or script is tried.
MAX_DOUBTFUL_SHARE = 0.35  # If more of a page's letters are doubtful or unread, it has been read poorly.
MAX_DOUBTFUL_LETTERS = 25  # Fewer are a signature or a stamp on a nearly empty page.
# A line with a lower confidence is a signature, a stamp or part of an image.
MIN_LINE_CONFIDENCE, MIN_COLOURED_LINE_CONFIDENCE = 0.4, 0.8
MAX_STAMP_GAP = 0.7  # inches between the parts of a stamp
MIN_TURN_GAIN = 1.3  # Another orientation or script must give this many times as much legible text.
MIN_LANGUAGE_GAIN = 0.98  # The data for the page's own language is preferred unless it clearly gives less.
LETTER_HEIGHT = 16  # pixels; with larger letters Tesseract is slower, and no more accurate
MIN_SCALE, MAX_SCALE = 0.5, 0.85  # A page is scaled to that height within these bounds.
PROBE_LETTERS = 80  # about two lines of a book
MIN_KNOWN_SHARE = 0.6  # of a text's words, in the word list of its likeliest language
MIN_LANGUAGE_WORDS = 8
MAX_LANGUAGE_CHARACTERS = 2000
_WORD = re.compile(r"\w{3}|\d[.,]\d")  # The frame of a stamp is read as single characters.


class _Reading(NamedTuple):
    page: OcrImage
    language: str | None
    result: TesseractResult

    @property
    def is_good(self) -> bool:
        return self.result.confidence >= MIN_PAGE_CONFIDENCE


class PageReader:
    def __init__(self, folder: Path, forced_language: str | None) -> None:
        self._folder, self._forced_language = folder, forced_language
        # These are for the current page. Each image is kept, so that no other gets its id.
        self._results: dict[tuple[int, str], tuple[Image.Image, TesseractResult]] = {}

    def detect_language(self, image: Image.Image, dpi: float) -> str | None:
        """Return the language of a page, detected from a few of its lines."""
        return self._probe(clean_up(OcrImage(image.convert("L"), None, dpi), image), None)[1]

    def read(self, number: int, image: Image.Image, dpi: float, language: str | None) -> Scan:
        """Run OCR on a page. `language` is the document's language, if known. No other page affects the result."""
        self._results.clear()
        size = image.width * 72 / dpi, image.height * 72 / dpi
        original = OcrImage(image.convert("L"), None, dpi)
        if original.is_blank:
            return Scan(number, size, size, 0.0, [], [], None)
        best = self._read_best(original, clean_up(original, image), self._forced_language or language)
        page, language, result = self._read_in_own_language(best)
        rules = [page.straighten(rule) for rule in page.ink.find_rules()]
        lines = _drop_rules([_straighten(line, page) for line in result.lines], rules)
        if self._choose_data_name(language) in WESTERN_DATA:
            lines = [restore_signs(page, line, language) for line in read_again(page, lines, language)]
        doubt = _measure_doubt(page, lines)
        is_poor = doubt > MAX_DOUBTFUL_SHARE and doubt * len(page.ink.letters) > MAX_DOUBTFUL_LETTERS
        lines = [
            line._replace(is_stamp=True) if mean_confidence(line.words) < MIN_LINE_CONFIDENCE else line
            for line in lines
        ]
        if page.coloured is not None:
            coloured = engine.recognise(page.coloured, dpi, self._folder, self._choose_data_name(language), True)
            marks = [_straighten(line, page) for line in coloured.lines]
            lines += _mark_stamps(marks, lines, MAX_STAMP_GAP * dpi)
        upright_size = page.image.width * 72 / dpi, page.image.height * 72 / dpi
        missing_language = language if language in LANGUAGES and not self._has_data(LANGUAGES[language]) else None
        lines, rules = _scale_lines(lines, 72 / dpi), [_scale_box(rule, 72 / dpi) for rule in rules]
        return Scan(number, size, upright_size, page.angle + page.skew, lines, rules, missing_language, is_poor)

    def read_labels(self, number: int, image: Image.Image, dpi: float, language: str | None) -> Scan:
        """Read the labels of a chart in one pass, and keep the sure ones. They are not worth a second reading."""
        size = image.width * 72 / dpi, image.height * 72 / dpi
        result = engine.recognise(
            image, dpi, self._folder, self._choose_data_name(self._forced_language or language), True
        )
        lines = [
            line._replace(words=[word for word in line.words if word.confidence >= MIN_SURE_WORD and word.text != "|"])
            for line in result.lines
        ]
        return Scan(number, size, size, 0.0, _scale_lines([line for line in lines if line.words], 72 / dpi), [], None)

    def _read_best(self, original: OcrImage, cleaned: OcrImage, language: str | None) -> _Reading:
        """Make attempts until one is good, and return the reading with the most legible text."""
        readings = []
        for page, page_language in self._iter_attempts(original, cleaned, language):
            readings.append(_Reading(page, page_language, self._recognise(page, page_language)))
            if readings[-1].is_good:
                break
        return max(readings, key=lambda reading: reading.result.legible_characters)

    def _iter_attempts(
        self, original: OcrImage, cleaned: OcrImage, language: str | None
    ) -> Iterator[tuple[OcrImage, str | None]]:
        """Yield the ways to read a page, the most promising first. The last is the page as it came."""
        if language:
            yield cleaned, language
        page, language = self._probe(cleaned, language)
        yield page, language
        yield cleaned, language
        yield original, language

    def _read_in_own_language(self, reading: _Reading) -> _Reading:
        """Read the page again if its text turns out to be in another language."""
        page, assumed, result = reading
        language = self._forced_language or _detect_language(result.text) or assumed
        if language in LANGUAGES and self._choose_data_name(language) != self._choose_data_name(assumed):
            retry = self._recognise(page, language)
            if retry.legible_characters >= MIN_LANGUAGE_GAIN * result.legible_characters:
                result = retry
        return _Reading(page, language, result)

    def _probe(self, page: OcrImage, language: str | None) -> tuple[OcrImage, str | None]:
        """Read a few lines, and return the upright page and its language."""
        best = self._read_band(page, language)
        alternatives = self._iter_turns_and_scripts(page, language)
        while not (best.is_good or _detect_language(best.result.text)) and (alternative := next(alternatives, None)):
            other = self._read_band(*alternative)
            is_surer = other.result.confidence > best.result.confidence
            if is_surer and other.result.legible_characters > MIN_TURN_GAIN * best.result.legible_characters:
                best = other
        return best.page, self._forced_language or _detect_language(best.result.text) or best.language

    def _iter_turns_and_scripts(self, page: OcrImage, language: str | None) -> Iterator[tuple[OcrImage, str | None]]:
        """Yield the page upside down, and then as Tesseract's slower detection of orientation and script has it."""
        yield page.rotate(180), language
        if self._has_data(ORIENTATION):
            angle, script_language = engine.detect_orientation(page.image, page.dpi, self._folder)
            if script_language and not self._forced_language:
                language = script_language
            elif not angle % 180:
                return
            yield deskew(page.rotate(angle)) if angle else page, language

    def _read_band(self, page: OcrImage, language: str | None) -> _Reading:
        return _Reading(page, language, self._recognise(page, language, _crop_densest_band(page)))

    def _recognise(self, page: OcrImage, language: str | None, band: Image.Image | None = None) -> TesseractResult:
        """Recognise a page or a band of it, unless an earlier attempt has done so."""
        image, data_name = band or page.image, self._choose_data_name(language)
        if (id(image), data_name) not in self._results:
            self._results[id(image), data_name] = image, self._run_tesseract(page, image, data_name)
        return self._results[id(image), data_name][1]

    def _run_tesseract(self, page: OcrImage, image: Image.Image, data_name: str) -> TesseractResult:
        scale = max(LETTER_HEIGHT / (page.ink.letter_height or LETTER_HEIGHT), MIN_SCALE)
        if scale > MAX_SCALE or data_name not in WESTERN_DATA:  # Other scripts have finer details.
            return engine.recognise(image, page.dpi, self._folder, data_name)
        small = image.resize([max(round(side * scale), 1) for side in image.size], Image.Resampling.HAMMING)
        lines = engine.recognise(small, page.dpi * scale, self._folder, data_name).lines
        return TesseractResult(_scale_lines(lines, 1 / scale))

    def _choose_data_name(self, language: str | None) -> str:
        """Return the name of Tesseract's data file for a language, or of an installed one if that is missing."""
        preferred_names = (LANGUAGES.get(language or "", language or ""), *LANGUAGES.values())
        return next(filter(self._has_data, preferred_names), None) or min(self._folder.glob("*.traineddata")).stem

    def _has_data(self, name: str) -> bool:
        return (self._folder / f"{name}.traineddata").is_file()


def _detect_language(text: str) -> str | None:
    """Words are looked up first, because that needs few of them, and survives the loss of some accents."""
    language, known_share = guess_language(text[:MAX_LANGUAGE_CHARACTERS], EXPECTED_LANGUAGES)
    is_clear = known_share >= MIN_KNOWN_SHARE and sum(map(str.isalpha, text.split())) >= MIN_LANGUAGE_WORDS
    return language if is_clear else clear_language(text)


def _crop_densest_band(page: OcrImage) -> Image.Image:
    """Return the narrowest horizontal band that has PROBE_LETTERS letters, or the whole page if it has fewer."""
    middles = np.sort(page.ink.letters[:, 1] + page.ink.letters[:, 3]) / 2
    if len(middles) <= PROBE_LETTERS:
        return page.image
    first = int(np.argmin(middles[PROBE_LETTERS:] - middles[:-PROBE_LETTERS]))
    margin = 1.3 * page.ink.letter_height  # for ascenders and descenders
    top, bottom = middles[first] - margin, middles[first + PROBE_LETTERS] + margin
    return page.image.crop((0, max(round(top), 0), page.image.width, min(round(bottom), page.image.height)))


def _straighten(line: OcrLine, page: OcrImage) -> OcrLine:
    baseline = page.straighten((line.words[0].box[0], line.baseline, line.words[-1].box[2], line.baseline))[1]
    return line._replace(words=[word._replace(box=page.straighten(word.box)) for word in line.words], baseline=baseline)


def _measure_doubt(page: OcrImage, lines: list[OcrLine]) -> float:
    """Return the share of the page's letters that are in a doubtful word, or in no word."""
    words = [word for line in lines if not line.is_stamp for word in line.words]
    sure_length = sum(len(word.text) for word in words if word.confidence >= MIN_SURE_WORD)
    sure_share = sure_length / max(sum(len(word.text) for word in words), 1)
    return 1 - sure_share * (1 - page.measure_unread_share(lines))


def _drop_rules(lines: list[OcrLine], rules: list[BoundingBox]) -> list[OcrLine]:
    """Return the lines without the ruling lines of a table that were read as the character "|"."""

    def is_text(word: OcrWord) -> bool:
        return word.text != "|" or not any(boxes_overlap(word.box, rule) for rule in rules)

    lines = [line._replace(words=list(filter(is_text, line.words))) for line in lines]
    return [line for line in lines if line.words]


def _mark_stamps(coloured: list[OcrLine], printed: list[OcrLine], max_gap: float) -> list[OcrLine]:
    """Return the coloured lines that can be read at all. A line that is near a stamp is a part of it."""
    stamps = [word.box for line in coloured if _is_stamp(line, printed) for word in line.words]
    return [
        line._replace(is_stamp=all(any(boxes_overlap(word.box, box, max_gap) for box in stamps) for word in line.words))
        for line in coloured
        if mean_confidence(line.words) >= MIN_LINE_CONFIDENCE and any(_WORD.search(word.text) for word in line.words)
    ]


def _is_stamp(line: OcrLine, printed: list[OcrLine]) -> bool:
    """Return whether a coloured line is a stamp. If it is legible and covers no text, it is a heading or a link."""
    boxes = (
        word.box for other in printed if abs(other.baseline - line.baseline) < 2 * line.height for word in other.words
    )
    left, right, middle = line.words[0].box[0], line.words[-1].box[2], line.baseline - 0.3 * line.height
    covers = any(box[1] < middle < box[3] and left < (box[0] + box[2]) / 2 < right for box in boxes)
    return line.is_stamp or covers or mean_confidence(line.words) < MIN_COLOURED_LINE_CONFIDENCE


def _scale_lines(lines: list[OcrLine], scale: float) -> list[OcrLine]:
    return [
        OcrLine([word._replace(box=_scale_box(word.box, scale)) for word in words], y * scale, height * scale, is_stamp)
        for words, y, height, is_stamp in lines
    ]


def _scale_box(box: BoundingBox, scale: float) -> BoundingBox:
    return box[0] * scale, box[1] * scale, box[2] * scale, box[3] * scale
