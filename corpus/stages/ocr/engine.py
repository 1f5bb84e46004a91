"""Calls Tesseract to find the text lines and the orientation of an image."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from corpus.errors import RunError
from corpus.resources.ocr_data import ORIENTATION
from corpus.stages.ocr.scan import OcrLine, OcrWord

os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # Tesseract reads this on import. The workers already use all cores.
import tesserocr
from tesserocr import PSM, PT, RIL

tesserocr.set_leptonica_log_level(tesserocr.LeptLogLevel.NONE)  # It would print harmless errors to the terminal.

_LANGUAGE_BY_SCRIPT = {
    "Han": "zh", "Japanese": "ja", "Hiragana": "ja", "Katakana": "ja", "Korean": "ko", "Hangul": "ko",
    "Cyrillic": "ru", "Arabic": "ar", "Hebrew": "he", "Greek": "el", "Devanagari": "hi",
}  # fmt: skip


class TesseractResult(NamedTuple):
    """The lines that Tesseract found in an image. Coordinates are in pixels, and vertical lines count as stamps."""

    lines: list[OcrLine]

    @property
    def words(self) -> list[OcrWord]:
        return [word for line in self.lines if not line.is_stamp for word in line.words]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def confidence(self) -> float:
        """The mean over all words, where vertical words have none, since the page may be on its side."""
        length = sum(len(word.text) for line in self.lines for word in line.words)
        return sum(word.confidence * len(word.text) for word in self.words) / max(length, 1)

    @property
    def legible_characters(self) -> float:
        """An estimate of how much was read correctly, by which two readings of one image can be compared."""
        return sum(word.confidence**2 * sum(map(str.isalnum, word.text)) for word in self.words)


@lru_cache(maxsize=4)
def _load_api(folder: Path, data_name: str) -> Any:
    try:
        api = tesserocr.PyTessBaseAPI(str(folder), data_name, PSM.OSD_ONLY if data_name == ORIENTATION else PSM.AUTO)
    except RuntimeError:
        raise RunError(
            f"Tesseract cannot load {folder / data_name}.traineddata. Replace it, or use --no-ocr."
        ) from None
    api.SetVariable("debug_file", os.devnull)
    return api


def _set_image(image: Image.Image, dpi: float, folder: Path, data_name: str) -> Any:
    """Return the Tesseract API for the data file `data_name`, with the image loaded into it."""
    api = _load_api(folder, data_name)
    api.SetImageBytes(image.tobytes(), image.width, image.height, 1, image.width)
    api.SetSourceResolution(round(dpi))
    return api


def detect_orientation(image: Image.Image, dpi: float, folder: Path) -> tuple[int, str | None]:
    """Return the anticlockwise rotation in degrees that makes the image upright, and a language for its script.

    The language is None for Latin script.
    """
    detected = _set_image(image, dpi, folder, ORIENTATION).DetectOrientationScript()
    return (detected["orient_deg"], _LANGUAGE_BY_SCRIPT.get(detected["script_name"])) if detected else (0, None)


def recognise(image: Image.Image, dpi: float, folder: Path, data_name: str, is_sparse: bool = False) -> TesseractResult:
    api = _set_image(image, dpi, folder, data_name)
    api.SetPageSegMode(PSM.SPARSE_TEXT if is_sparse else PSM.AUTO)
    api.Recognize()
    lines: list[OcrLine] = []
    iterator = api.GetIterator()
    for word in tesserocr.iterate_level(iterator, RIL.WORD) if iterator else ():
        if (box := word.BoundingBox(RIL.WORD)) is None or word.BlockType() in (PT.HORZ_LINE, PT.VERT_LINE):
            continue
        if word.IsAtBeginningOf(RIL.TEXTLINE) or not lines:
            (left, start), (right, end) = word.Baseline(RIL.TEXTLINE) or ((box[0], box[3]), (box[2], box[3]))
            is_vertical = abs(end - start) > abs(right - left)
            lines.append(OcrLine([], (start + end) / 2, max(word.RowAttributes()["row_height"], 1), is_vertical))
        if not word.Empty(RIL.WORD) and (text := word.GetUTF8Text(RIL.WORD).strip()):
            lines[-1].words.append(OcrWord(text, box, word.Confidence(RIL.WORD) / 100))
    api.Clear()
    return TesseractResult([line for line in lines if line.words])
