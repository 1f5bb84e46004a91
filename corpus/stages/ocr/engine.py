"""Calls Tesseract to find the text lines, the ruling lines and the orientation of an image."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from corpus.errors import RunError
from corpus.resources.ocr_data import ORIENTATION
from corpus.stages.ocr.scan import BoundingBox, OcrLine, OcrWord, mean_confidence

os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # Tesseract reads this on import. The workers already use all cores.
import tesserocr
from tesserocr import PSM, PT, RIL

_LANGUAGE_BY_SCRIPT = {
    "Han": "zh", "Japanese": "ja", "Hiragana": "ja", "Katakana": "ja", "Korean": "ko", "Hangul": "ko",
    "Cyrillic": "ru", "Arabic": "ar", "Hebrew": "he", "Greek": "el", "Devanagari": "hi",
}  # fmt: skip


class TesseractResult(NamedTuple):
    """The text lines and ruling lines that Tesseract found in an image. Coordinates are in pixels."""

    lines: list[OcrLine]
    rules: list[BoundingBox]

    @property
    def text(self) -> str:
        return " ".join(word.text for line in self.lines for word in line.words)

    @property
    def confidence(self) -> float:
        return mean_confidence([word for line in self.lines for word in line.words])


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
    result, iterator = TesseractResult([], []), api.GetIterator()
    words = tesserocr.iterate_level(iterator, RIL.WORD) if iterator else ()
    for word in words:
        if (box := word.BoundingBox(RIL.WORD)) is None:
            continue
        if word.BlockType() in (PT.HORZ_LINE, PT.VERT_LINE):
            result.rules.append(box)
            continue
        if word.IsAtBeginningOf(RIL.TEXTLINE) or not result.lines:
            (_, start), (_, end) = word.Baseline(RIL.TEXTLINE) or ((0, box[3]), (0, box[3]))
            result.lines.append(OcrLine([], (start + end) / 2, word.RowAttributes()["row_height"]))
        if not word.Empty(RIL.WORD) and (text := word.GetUTF8Text(RIL.WORD).strip()):
            result.lines[-1].words.append(OcrWord(text, box, word.Confidence(RIL.WORD) / 100))
    api.Clear()
    return result._replace(lines=[line for line in result.lines if line.words])
