"""Keeps glyphs that are not text out of the text."""

import numpy as np
import pycld2

from corpus.model.glyphs import StructArray, text_of
from corpus.model.text import normalise
from corpus.util.jit import kernel

MIN_GLYPHS = 12  # of a font; fewer, beside other text, are bullets, check boxes or mathematical signs
WIDE = 0.52  # em; in proportional fonts the signs below stay under this
_NARROW_SIGNS = np.array([chr(code) in "!\"',-.:;" for code in range(128)])


def legible(glyphs: StructArray) -> tuple[StructArray, bool]:
    """The glyphs without those that have no usable Unicode, and whether text was lost that way.

    A font without a map is often in ASCII order all the same, so it is kept if it reads as a language.
    """
    fonts, strays = _doubts(glyphs)
    if not len(fonts) and not strays:
        return glyphs, False
    dropped = glyphs["unmapped"] & ((glyphs["code"] < 32) | (glyphs["code"] > 126))
    is_latin = (glyphs["code"] | 32) - ord("a") < 26
    in_word = dropped & (
        (np.roll(is_latin, 1) & (glyphs["space"] == 0)) | np.roll(is_latin & (glyphs["space"] == 0), -1)
    )
    glyphs["code"][in_word] = 0  # layout tries the ligatures
    dropped &= ~in_word
    lost = False
    for font in fonts:
        own = glyphs["font"] == font
        if not _reads_as_language(glyphs[own]):
            dropped |= own
            lost = True
    return glyphs[~dropped], lost or bool(dropped.all())


@kernel
def _doubts(glyphs: StructArray) -> tuple[StructArray, int]:
    """The fonts that are mostly unmapped or falsely mapped, and the number of unmapped glyphs in any font.

    A false map shows in widths: it calls full stops and commas what are as wide as letters.
    """
    fonts = 1
    for glyph in glyphs:
        fonts = max(fonts, glyph.font + 1)
    total, void, too_wide = np.zeros(fonts), np.zeros(fonts), np.zeros((fonts, 128))
    narrowest, widest = np.full(fonts, np.inf), np.zeros(fonts)
    strays = 0
    for glyph in glyphs:
        font, code = glyph.font, glyph.code
        total[font] += 1
        strays += glyph.unmapped
        void[font] += glyph.unmapped or code < 32 or 0xE000 <= code < 0xF900 or code == 0xFFFD
        if code < 128 and glyph.rotation == 0:
            width = (glyph.right - glyph.x) / glyph.size
            narrowest[font], widest[font] = min(narrowest[font], width), max(widest[font], width)
            too_wide[font, code] += _NARROW_SIGNS[code] and WIDE < width < 1.1
    doubtful = np.zeros(fonts, np.bool_)
    for font in range(fonts):
        if total[font] >= min(MIN_GLYPHS, len(glyphs) / 2):
            proportional = widest[font] > 1.08 * narrowest[font]
            false_map = np.count_nonzero(too_wide[font]) >= 2 and too_wide[font].sum() > 0.25 * total[font]
            doubtful[font] = void[font] > total[font] / 2 or (proportional and false_map)
    return np.flatnonzero(doubtful), strays


def _reads_as_language(glyphs: StructArray) -> bool:
    text = text_of(glyphs)
    plain = sum(" " <= character <= "~" for character in text)
    return plain > 0.9 * len(text) and bool(pycld2.detect(normalise(text), isPlainText=True)[0])
