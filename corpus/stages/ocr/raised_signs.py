"""Restores the raised signs in "m²", "5º" and "2ª". Tesseract does not know them, and reads "m?", "5%" or "20"."""

import re

import numpy as np

from corpus.stages.ocr.components import find_components
from corpus.stages.ocr.preprocess import OcrImage
from corpus.stages.ocr.scan import OcrLine, OcrWord

LANGUAGES_WITH_ORDINAL_SIGNS = ("es", "pt")
MIN_LIFT = 0.3  # heights of the word; the space under a raised sign is at least this high
MIN_SIGN_SIDE = 0.2  # heights of the word; a full stop or a quotation mark is smaller
_SQUARE = re.compile(r"(?P<base>\(?[\d.,]*[ck]?m)(?P<sign>[?*2”])(?P<rest>\W*)")
# An ordinal sign follows a small number, or the first letter of an abbreviation.
_ORDINAL = re.compile(r"(?P<base>\(?(?:\d{1,2}|[nA-Z])\.?)(?P<sign>[%*°”\"?0oa9]{1,2}?)(?P<rest>[-.,;:)]*)")


def restore_raised_signs(page: OcrImage, line: OcrLine, language: str | None) -> OcrLine:
    """Return a straightened line in which the signs are restored wherever the image shows one."""
    words = []
    for word in line.words:
        match, sign = _SQUARE.fullmatch(word.text), "²"
        if not match and language in LANGUAGES_WITH_ORDINAL_SIGNS and (match := _ORDINAL.fullmatch(word.text)):
            base = match["base"].strip("(.")
            sign = "ª" if match["sign"] == "a" or (base.isalpha() and base.lower() != "n") else "º"
        if match and _ends_in_raised_sign(page, word):
            word = word._replace(text=match["base"] + sign + match["rest"])
        words.append(word)
    return line._replace(words=words)


def _ends_in_raised_sign(page: OcrImage, word: OcrWord) -> bool:
    levels = np.asarray(page.crop_straight(word.box))
    is_ink = levels < (int(levels.min()) + int(np.median(levels.max(axis=0)))) // 2
    patches = find_components(is_ink, 1)
    if not len(patches):
        return False
    height = patches[:, 3].max() - patches[:, 1].min()
    large = patches[(patches[:, 2:4] - patches[:, :2]).min(axis=1) >= MIN_SIGN_SIDE * height]
    if len(large) < 2:
        return False
    left, _, right, bottom, _ = large[large[:, 2].argmax()]
    baseline = large[large[:, 0].argmin(), 3]
    is_clear_below = not is_ink[round(baseline - MIN_LIFT * height / 2) : baseline, (left + right) // 2].any()
    return bool(baseline - bottom >= MIN_LIFT * height and is_clear_below)
