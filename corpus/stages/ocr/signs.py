"""Restores the signs that OCR regularly misreads.

Tesseract does not know the raised signs in "m²", "5º" and "2ª", and reads "m?", "5%" or "20". Without letters around
it, a capital I looks like several other characters. The space after a comma is easily lost.
"""

import re
from collections.abc import Iterator

import numpy as np

from corpus.stages.ocr.components import find_components
from corpus.stages.ocr.preprocess import OcrImage
from corpus.stages.ocr.scan import OcrLine, OcrWord

LANGUAGES_WITH_ORDINAL_SIGNS = ("es", "pt")
MIN_LIFT = 0.3  # heights of the word; the space under a raised sign is at least this high
MIN_SIGN_SIDE = 0.2  # heights of the word; a full stop or a quotation mark is smaller
MAX_INK_LEVEL = 0.6  # between the darkest and the brightest pixel of a word
_MISREAD_I = re.compile(r"(?<=[A-Z]\.[A-Z]\.)[!|l](?=\.)|(?<=^[A-Z]\.)[!|](?=\.)")  # in an abbreviation, such as F.B.I.
_LOST_SPACE = re.compile(r"(?<=\w,)(?=[^\W\d_])")
_SQUARE = re.compile(r"(?P<base>\(?[\d.,]*[ck]?m)(?P<sign>[?*2”])(?P<rest>\W*)")
# An ordinal sign follows a small number, or the first letter of an abbreviation.
_ORDINAL = re.compile(r"(?P<base>\(?(?:\d{1,2}|[nA-Z])\.?)(?P<sign>[%*+°”\"?0oa9]{1,2}?)(?P<rest>[-.,;:)]*)")


def restore_signs(page: OcrImage, line: OcrLine, language: str | None) -> OcrLine:
    """Return a straightened line in which the signs are restored wherever the image shows one."""
    words: list[OcrWord] = []
    for word in line.words:
        match, sign = _SQUARE.fullmatch(word.text), "²"
        if not match and language in LANGUAGES_WITH_ORDINAL_SIGNS and (match := _ORDINAL.fullmatch(word.text)):
            base = match["base"].strip("(.")
            is_feminine = match["sign"] in ("a", "*") if base.isdigit() else base.lower() != "n"
            sign = "ª" if is_feminine else "º"
        # The first circle of a real percent sign is raised too.
        if match and _has_raised_sign(page, word, must_be_last=match["sign"] == "%"):
            word = word._replace(text=match["base"] + sign + match["rest"])
        words += _split_at_commas(word._replace(text=_MISREAD_I.sub("I", word.text)))
    return line._replace(words=words)


def _split_at_commas(word: OcrWord) -> Iterator[OcrWord]:
    left, top, right, bottom = word.box
    letter_width = (right - left) / len(word.text)
    for text in _LOST_SPACE.split(word.text):
        yield OcrWord(text, (left, top, left + letter_width * len(text), bottom), word.confidence)
        left += letter_width * len(text)


def _has_raised_sign(page: OcrImage, word: OcrWord, must_be_last: bool) -> bool:
    levels = np.asarray(page.crop_straight(word.box))
    is_ink = levels < levels.min() + MAX_INK_LEVEL * np.ptp(levels)
    patches = find_components(is_ink, 1)
    if not len(patches):
        return False
    height = patches[:, 3].max() - patches[:, 1].min()
    large = patches[(patches[:, 2:4] - patches[:, :2]).min(axis=1) >= MIN_SIGN_SIDE * height]
    if len(large) < 2:
        return False
    (*_, baseline, _), *others = large[large[:, 2].argsort()].tolist()
    return any(
        baseline - bottom >= MIN_LIFT * height and not is_ink[bottom + 1 : baseline, (left + right) // 2].any()
        for left, _, right, bottom, _ in (others[-1:] if must_be_last else others)
    )
