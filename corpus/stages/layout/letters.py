"""From a page's glyphs to letters: upright, of a believable size, each once, and with their accents."""

import numpy as np

from corpus.model.glyphs import BOLD, MONOSPACE, OBLIQUE, StructArray, StructRow
from corpus.stages.layout.characters import LETTER as IS_LETTER
from corpus.stages.layout.characters import MARK, UNSPACED, UPPER, classes_of, combining_form
from corpus.util.jit import inline, kernel

# Coordinates are those of the page turned so that the letter stands upright.
LETTER = np.dtype(
    [
        ("code", "u4"),
        ("accent", "u4"),
        ("left", "f4"),
        ("right", "f4"),
        ("base", "f4"),
        ("size", "f4"),
        ("font_hash", "u4"),
        ("rank", "u1"),
        ("style", "u1"),
        ("rotation", "u1"),
        ("space", "u1"),
    ],
    align=True,
)
ASCENT, DESCENT = 0.8, 0.2  # em; what fonts state is too often wrong
ACCENT_REACH = 300  # glyphs; some typesetters draw the accents of a line after all of its letters
DROP_CAP = 1.9  # times the size of the text beside it
UNKNOWN = 0xFFFD
_NARROW = np.array([chr(code) in "filrtI.,()'" for code in range(128)])
_BULLET, _DOTLESS_I = ord("•"), ord("ı")


@inline
def upright(x: float, y: float, rotation: int, width: float, height: float) -> tuple[float, float]:
    """A point of the page as shown, in the frame where text of this turn stands upright."""
    if rotation == 1:
        return y, width - x
    if rotation == 2:
        return width - x, height - y
    if rotation == 3:
        return height - y, x
    return x, y


@kernel
def letters_of(glyphs: StructArray, width: float, height: float) -> StructArray:
    letters, count = np.empty(len(glyphs), LETTER), 0
    sizes, styles = _font_corrections(glyphs)
    space = 0
    for i in range(len(glyphs)):
        glyph, letter = glyphs[i], letters[count]
        space = max(space, glyph.space)
        on_page = glyph.right >= 0 and glyph.left <= width and glyph.bottom >= 0 and glyph.top <= height
        letter.code, letter.accent = _readable(glyph.code), 0
        if glyph.code == 0 and glyph.right - glyph.left > 0.3 * glyph.size:  # most likely a ligature
            letter.code = UNKNOWN
        letter.size, letter.style = glyph.size * sizes[glyph.font], glyph.style | styles[glyph.font]
        letter.font_hash, letter.rank = glyph.font_hash, glyph.rank
        if not (on_page and letter.code and 0.1 < letter.size < 10_000):
            continue
        letter.rotation = 1 if _is_set_downwards(glyphs, i) else glyph.rotation
        x0, y0 = upright(glyph.left, glyph.top, letter.rotation, width, height)
        x1, y1 = upright(glyph.right, glyph.bottom, letter.rotation, width, height)
        letter.left, letter.base = upright(glyph.x, glyph.y, letter.rotation, width, height)
        letter.right = max(x0, x1)
        if letter.rotation != glyph.rotation:
            letter.left, letter.base = min(x0, x1), (y0 + y1) / 2 + (ASCENT - 0.5) * letter.size
        elif letter.rotation == OBLIQUE or not min(x0, x1) - letter.size < letter.left <= letter.right:
            letter.left = min(x0, x1)
        if count and _is_overprint(letters[count - 1], letter):
            letters[count - 1].style |= BOLD
            continue
        letter.space, space = space, 0
        count += 1
    letters = _attach_accents(letters[:count])
    _lower_drop_caps(letters)
    return letters


@inline
def _readable(code: int) -> int:
    """0 for what is not a character. Private codes are from symbol fonts, and in text nearly all bullets."""
    if code < 32 or 0x7F <= code < 0xA0 or 0xD800 <= code < 0xE000 or code in (0xFFFE, 0xFFFF, 0xFEFF, 0x200B):
        return 0
    return _BULLET if 0xF000 <= code < 0xF100 else code


@kernel
def _font_corrections(glyphs: StructArray) -> tuple[StructArray, StructArray]:
    """What only widths betray of each font: a factor for its size, as bitmap (Type 3) fonts have a scale of
    their own; and MONOSPACE, if its narrow letters are as wide as the rest."""
    fonts = 1
    for glyph in glyphs:
        fonts = max(fonts, glyph.font + 1)
    widths, sizes, counts = np.zeros((fonts, 2)), np.zeros((fonts, 2)), np.zeros((fonts, 2))
    for glyph in glyphs:
        narrow = int(glyph.code < 128 and _NARROW[glyph.code])
        widths[glyph.font, narrow] += glyph.bottom - glyph.top if glyph.rotation & 1 else glyph.right - glyph.left
        sizes[glyph.font, narrow] += glyph.size
        counts[glyph.font, narrow] += 1
    factors, styles = np.ones(fonts), np.zeros(fonts, np.uint8)
    for font in range(fonts):
        width, size = widths[font, 0] + widths[font, 1], sizes[font, 0] + sizes[font, 1]
        if width > 0 and not 0.1 < width / size < 2.5:
            factors[font] = 2 * width / max(size, 1e-9)
        wide, narrow_width = widths[font, 0] / sizes[font, 0], widths[font, 1] / sizes[font, 1]
        if min(counts[font, 0], counts[font, 1]) >= 4 and abs(wide - narrow_width) < 0.02 and wide > 0.45:
            styles[font] = MONOSPACE
    return factors, styles


@inline
def _is_set_downwards(glyphs: StructArray, i: int) -> bool:
    """Vertical Chinese or Japanese: upright glyphs, one under the other. It reads like text turned once."""
    if glyphs[i].code < 0x2E80 or glyphs[i].rotation != 0 or not classes_of(glyphs[i].code) & UNSPACED:
        return False
    stacked = 0
    for j in range(max(i - 2, 0), min(i + 2, len(glyphs) - 1)):
        above, below = glyphs[j], glyphs[j + 1]
        if abs(below.x - above.x) < 0.3 * above.size and 0.3 < (below.y - above.y) / above.size < 1.6:
            stacked += 1 + (j in (i - 1, i))
    return stacked >= 3


@inline
def _is_overprint(first: StructRow, second: StructRow) -> bool:
    """Bold faked by drawing a glyph again. The letters of a ligature share one box, to the last bit."""
    shift = abs(second.left - first.left) + abs(second.base - first.base)
    same = first.code == second.code and first.rotation == second.rotation
    return bool(same and shift < 0.3 * (first.right - first.left) and (shift > 0 or first.code not in (102, 116)))


@kernel
def _attach_accents(letters: StructArray) -> StructArray:
    """Give each accent that is drawn over a letter to that letter."""
    kept = np.ones(len(letters), np.bool_)
    for i in range(len(letters)):
        accent = letters[i]
        mark = combining_form(accent.code)
        if not mark:
            continue
        middle = (accent.left + accent.right) / 2
        for step in range(2, 2 * ACCENT_REACH):
            j = i + (step // 2 if step % 2 == 0 else -(step // 2))
            if not 0 <= j < len(letters):
                continue
            letter = letters[j]
            under = letter.left < middle < letter.right and abs(letter.base - accent.base) < 0.5 * letter.size
            if under and classes_of(letter.code) & IS_LETTER and not letter.accent:
                letter.accent, kept[i] = mark, False
                letter.code = ord("i") if letter.code == _DOTLESS_I else letter.code
                if j == i + 1:
                    letter.space = accent.space
                break
    for i in range(1, len(letters)):
        if letters[i].code >= 0x300 and classes_of(letters[i].code) & MARK:
            _take_place_of(letters[i], letters[i - 1])
    return letters if kept.all() else letters[kept]


@inline
def _take_place_of(mark: StructRow, letter: StructRow) -> None:
    if abs(mark.left - letter.left) < 1.5 * letter.size and abs(mark.base - letter.base) < letter.size:
        mark.left, mark.right, mark.base, mark.size = letter.left, letter.right, letter.base, letter.size
        mark.space = 0


@kernel
def _lower_drop_caps(letters: StructArray) -> None:
    """Make a large initial an ordinary letter of the line whose top it shares."""
    for i in range(len(letters) - 1):
        cap, following = letters[i], letters[i + 1]
        if cap.size < DROP_CAP * following.size or not classes_of(cap.code) & UPPER:
            continue
        alone = i == 0 or letters[i - 1].size < 0.8 * cap.size or abs(letters[i - 1].base - cap.base) > 1
        beside = -0.5 < (following.left - cap.right) / following.size < 1.5
        if alone and beside and 0.5 * following.size < cap.base - following.base < cap.size:
            cap.base, cap.size, cap.style, cap.right = (following.base, following.size, following.style, following.left)
            following.space *= following.space > 1
