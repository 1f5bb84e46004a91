"""Reads one page: finds which way up it is and in which language, and tells stamps from print."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from corpus.resources.ocr_data import LANGUAGES, ORIENTATION
from corpus.stages.ocr import engine
from corpus.stages.ocr.engine import Reading
from corpus.stages.ocr.filler import without_filler
from corpus.stages.ocr.pictures import Picture, prepared, straightened
from corpus.stages.ocr.scan import Edges, Line, Scan, confidence_of

DOUBTFUL = 0.7  # mean confidence under which another direction or script is tried
LEGIBLE, LEGIBLE_IN_COLOUR = 0.4, 0.8  # of a line; less is a signature, a stamp or a picture
PROBE_INCHES = 1.1  # some six lines
SAME_CONFIDENCE = 0.02
# Read without their accents, these languages pass for each other, or for none. So the likelier ones are tried.
_UNSURE = {None: ("es", "it"), "pt": ("es", "pt"), "gl": ("es",), "ca": ("es", "ca"), "la": ("it",), "co": ("it",)}
Detector = Callable[[str], str | None]  # the language of a text, where that is clear


class PageReader:
    def __init__(self, folder: Path, detect: Detector, forced: str | None) -> None:
        self._folder, self._detect, self._forced = folder, detect, forced

    def language_of(self, image: Image.Image, dpi: float) -> str | None:
        picture = straightened(prepared(image, dpi))
        return self._probe(picture, None)[1] if picture and not self._forced else self._forced

    def read(self, number: int, image: Image.Image, dpi: float, language: str | None) -> Scan:
        """`language` is the document's, if that is known. The result depends on no other page."""
        size = image.width * 72 / dpi, image.height * 72 / dpi
        if (picture := straightened(prepared(image, dpi))) is None:
            return Scan(number, size, size, 0.0, [], [], None)
        picture = picture._replace(image=without_filler(picture.image, dpi))
        language = self._forced or language
        reading = self._read(picture, language) if language else None
        if reading is None or reading.confidence < DOUBTFUL:
            probed = self._probe(picture, language)
            if reading is None or probed[0] is not picture or probed[1] != language:
                picture, language = probed
                reading = self._read(picture, language)
        found = self._forced or self._detect(reading.text) or language
        if self._name(found) != self._name(language):
            again = self._read(picture, found)
            if again.confidence > reading.confidence + (SAME_CONFIDENCE if found in _UNSURE else -SAME_CONFIDENCE):
                reading = again
        lines = [line._replace(is_stamp=confidence_of(line.words) < LEGIBLE) for line in reading.lines]
        if picture.coloured is not None:
            coloured = engine.recognise(picture.coloured, dpi, self._folder, self._name(found), is_sparse=True)
            lines += [line._replace(is_stamp=_is_stamp(line, reading.lines)) for line in coloured.lines]
        upright = picture.image.width * 72 / dpi, picture.image.height * 72 / dpi
        missing_language = found if found in LANGUAGES and not self._has(LANGUAGES[found]) else None
        return Scan(number, size, upright, picture.angle, *_in_points(lines, reading, 72 / dpi), missing_language)

    def _probe(self, picture: Picture, language: str | None) -> tuple[Picture, str | None]:
        """From a few lines: the picture upright, and its language."""
        band = self._read(picture, language, _densest_band(picture))
        if band.confidence < DOUBTFUL:
            picture, language, band = self._second_look(picture, language, band)
        found = self._forced or self._detect(band.text) or language
        if band.lines and not self._forced and found in _UNSURE:
            tries = {own: self._read(picture, own, _densest_band(picture)) for own in _UNSURE[found]}
            own, best = max([(found, band), *tries.items()], key=lambda pair: pair[1].confidence)
            found = own if (detected := self._detect(best.text)) in _UNSURE else detected
        return picture, found

    def _second_look(
        self, picture: Picture, language: str | None, band: Reading
    ) -> tuple[Picture, str | None, Reading]:
        """Tesseract's guess at direction and script needs a full page, so upside down is tried too."""
        angle, script = (
            engine.orientation(picture.image, picture.dpi, self._folder) if self._has(ORIENTATION) else (0, None)
        )
        tries = dict.fromkeys([(angle, self._forced or script or language), (180, language)])
        best = picture, language, band
        for turn, own in tries:
            if (turn, own) != (0, language) and best[2].confidence < DOUBTFUL:
                turned = picture.turned(turn) if turn else picture
                reading = self._read(turned, own, _densest_band(turned))
                if reading.confidence > best[2].confidence + 0.1:
                    best = turned, own, reading
        return best

    def _read(self, picture: Picture, language: str | None, part: Image.Image | None = None) -> Reading:
        return engine.recognise(part or picture.image, picture.dpi, self._folder, self._name(language))

    def _name(self, language: str | None) -> str:
        wanted = (LANGUAGES.get(language or "", language or ""), *LANGUAGES.values())
        return next(filter(self._has, wanted), None) or min(self._folder.glob("*.traineddata")).stem

    def _has(self, name: str) -> bool:
        return (self._folder / f"{name}.traineddata").is_file()


def _densest_band(picture: Picture) -> Image.Image:
    """Where light and dark change most often, as they do in print."""
    image, height = picture.image, min(round(PROBE_INCHES * picture.dpi), picture.image.height)
    is_dark = np.asarray(image)[:, ::2] < 128
    changes = np.cumsum(np.count_nonzero(is_dark[:, 1:] != is_dark[:, :-1], axis=1))
    top = int(np.argmax(changes[height - 1 :] - changes[: len(changes) - height + 1]))
    return image.crop((0, top, image.width, top + height))


def _is_stamp(line: Line, printed: list[Line]) -> bool:
    """Coloured text is a heading or a link if it reads well and lies over no other."""
    boxes = (word.box for other in printed if abs(other.base - line.base) < 2 * line.height for word in other.words)
    left, right, middle = line.words[0].box[0], line.words[-1].box[2], line.base - 0.3 * line.height
    covers = any(box[1] < middle < box[3] and left < (box[0] + box[2]) / 2 < right for box in boxes)
    return covers or confidence_of(line.words) < LEGIBLE_IN_COLOUR


def _in_points(lines: list[Line], reading: Reading, scale: float) -> tuple[list[Line], list[Edges]]:
    def scaled(box: Edges) -> Edges:
        return box[0] * scale, box[1] * scale, box[2] * scale, box[3] * scale

    return [
        Line([word._replace(box=scaled(word.box)) for word in words], base * scale, height * scale, is_stamp)
        for words, base, height, is_stamp in lines
    ], list(map(scaled, reading.rules))
