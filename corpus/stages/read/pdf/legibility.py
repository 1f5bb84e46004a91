"""Removes glyphs that have no usable Unicode, so that they do not appear as garbage in the text."""

import numpy as np
import pycld2

from corpus.model.glyphs import StructArray, glyphs_to_text
from corpus.model.text import normalise
from corpus.util.jit import kernel

# A font with fewer glyphs than this, on a page with other text, holds bullets, check boxes or math symbols.
MIN_FONT_GLYPHS = 12
MAX_PUNCTUATION_WIDTH = 0.52  # em; in proportional fonts, the punctuation below is narrower
_IS_NARROW_PUNCTUATION = np.array([chr(code) in "!\"',-.:;" for code in range(128)])
MIN_ASCII_SHARE = 0.9  # share of the characters of a font without a Unicode map, if its text is to be kept


def drop_illegible_glyphs(glyphs: StructArray) -> tuple[StructArray, bool]:
    """Return the glyphs that have usable Unicode, and whether any text was lost by dropping the others.

    A font without a Unicode map often uses ASCII codes anyway, so it is kept if its text is in a detectable language.
    """
    suspect_fonts, unmapped_count = _find_suspect_fonts(glyphs)
    if not len(suspect_fonts) and not unmapped_count:
        return glyphs, False
    dropped = glyphs["unmapped"] & ((glyphs["code"] < 32) | (glyphs["code"] > 126))
    is_latin = (glyphs["code"] | 32) - ord("a") < 26
    in_word = dropped & (
        (np.roll(is_latin, 1) & (glyphs["space"] == 0)) | np.roll(is_latin & (glyphs["space"] == 0), -1)
    )
    glyphs["code"][in_word] = 0  # Layout analysis later tries ligatures in place of these glyphs.
    dropped &= ~in_word
    has_lost_text = False
    for font in suspect_fonts:
        in_font = glyphs["font"] == font
        if not _has_detectable_language(glyphs[in_font]):
            dropped |= in_font
            has_lost_text = True
    return glyphs[~dropped], has_lost_text or bool(dropped.all())


@kernel
def _find_suspect_fonts(glyphs: StructArray) -> tuple[StructArray, int]:
    """Return the fonts that are mostly unmapped or wrongly mapped, and the number of unmapped glyphs in all fonts.

    Glyph widths reveal a wrong map: it assigns full stops and commas to glyphs that are as wide as letters.
    """
    font_count = 1
    for glyph in glyphs:
        font_count = max(font_count, glyph.font + 1)
    total, unusable, too_wide = np.zeros(font_count), np.zeros(font_count), np.zeros((font_count, 128))
    narrowest, widest = np.full(font_count, np.inf), np.zeros(font_count)
    unmapped_count = 0
    for glyph in glyphs:
        font, code = glyph.font, glyph.code
        total[font] += 1
        unmapped_count += glyph.unmapped
        unusable[font] += glyph.unmapped or code < 32 or 0xE000 <= code < 0xF900 or code == 0xFFFD
        if code < 128 and glyph.rotation == 0:
            width = (glyph.right - glyph.x) / glyph.size
            narrowest[font], widest[font] = min(narrowest[font], width), max(widest[font], width)
            too_wide[font, code] += _IS_NARROW_PUNCTUATION[code] and MAX_PUNCTUATION_WIDTH < width < 1.1
    is_suspect = np.zeros(font_count, np.bool_)
    for font in range(font_count):
        if total[font] >= min(MIN_FONT_GLYPHS, len(glyphs) / 2):
            is_proportional = widest[font] > 1.08 * narrowest[font]
            has_wrong_map = np.count_nonzero(too_wide[font]) >= 2 and too_wide[font].sum() > 0.25 * total[font]
            is_suspect[font] = unusable[font] > total[font] / 2 or (is_proportional and has_wrong_map)
    return np.flatnonzero(is_suspect), unmapped_count


def _has_detectable_language(glyphs: StructArray) -> bool:
    text = glyphs_to_text(glyphs)
    ascii_count = sum(" " <= character <= "~" for character in text)
    return ascii_count > MIN_ASCII_SHARE * len(text) and bool(pycld2.detect(normalise(text), isPlainText=True)[0])
