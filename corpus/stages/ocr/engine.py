"""Tesseract: the lines and rules of a picture, and which way up it is."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from corpus.errors import RunError
from corpus.resources.ocr_data import ORIENTATION
from corpus.stages.ocr.scan import Edges, Line, Word, confidence_of

os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # read when the library loads; workers fill the cores
import tesserocr
from tesserocr import PSM, PT, RIL

_SCRIPTS = {
    "Han": "zh", "Japanese": "ja", "Hiragana": "ja", "Katakana": "ja", "Korean": "ko", "Hangul": "ko",
    "Cyrillic": "ru", "Arabic": "ar", "Hebrew": "he", "Greek": "el", "Devanagari": "hi",
}  # fmt: skip


class Reading(NamedTuple):
    """In pixels."""

    lines: list[Line]
    rules: list[Edges]

    @property
    def text(self) -> str:
        return " ".join(word.text for line in self.lines for word in line.words)

    @property
    def confidence(self) -> float:
        return confidence_of([word for line in self.lines for word in line.words])


@lru_cache(maxsize=4)
def _api(folder: Path, name: str) -> Any:
    try:
        api = tesserocr.PyTessBaseAPI(str(folder), name, PSM.OSD_ONLY if name == ORIENTATION else PSM.AUTO)
    except RuntimeError:
        raise RunError(f"Tesseract cannot load {folder / name}.traineddata. Replace it, or use --no-ocr.") from None
    api.SetVariable("debug_file", os.devnull)
    return api


def _given(image: Image.Image, dpi: float, folder: Path, name: str) -> Any:
    api = _api(folder, name)
    api.SetImageBytes(image.tobytes(), image.width, image.height, 1, image.width)
    api.SetSourceResolution(round(dpi))
    return api


def orientation(image: Image.Image, dpi: float, folder: Path) -> tuple[int, str | None]:
    """The degrees anticlockwise that turn it upright, and a language for its script if that is not Latin."""
    found = _given(image, dpi, folder, ORIENTATION).DetectOrientationScript()
    return (found["orient_deg"], _SCRIPTS.get(found["script_name"])) if found else (0, None)


def recognise(image: Image.Image, dpi: float, folder: Path, name: str, is_sparse: bool = False) -> Reading:
    api = _given(image, dpi, folder, name)
    api.SetPageSegMode(PSM.SPARSE_TEXT if is_sparse else PSM.AUTO)
    api.Recognize()
    reading, place = Reading([], []), api.GetIterator()
    for word in tesserocr.iterate_level(place, RIL.WORD) if place else ():
        if (box := word.BoundingBox(RIL.WORD)) is None:
            continue
        if word.BlockType() in (PT.HORZ_LINE, PT.VERT_LINE):
            reading.rules.append(box)
            continue
        if word.IsAtBeginningOf(RIL.TEXTLINE) or not reading.lines:
            (_, start), (_, end) = word.Baseline(RIL.TEXTLINE) or ((0, box[3]), (0, box[3]))
            reading.lines.append(Line([], (start + end) / 2, word.RowAttributes()["row_height"]))
        if not word.Empty(RIL.WORD) and (text := word.GetUTF8Text(RIL.WORD).strip()):
            reading.lines[-1].words.append(Word(text, box, word.Confidence(RIL.WORD) / 100))
    api.Clear()
    return reading._replace(lines=[line for line in reading.lines if line.words])
