"""Converts a page's glyphs to letters: upright, of a plausible size, without duplicates, and with their accents."""

import numpy as np

from corpus.model.glyphs import BOLD, GUESSED_SPACE, MONOSPACE, OBLIQUE, StructArray, StructRow
from corpus.stages.layout.characters import (
    CASED_LETTER,
    FIRST_COMBINING_MARK,
    FIRST_UNSPACED,
    MARK,
    RIGHT_TO_LEFT,
    UNSPACED,
    UPPER,
    character_classes,
    to_combining_mark,
)
from corpus.stages.layout.right_to_left import reverse_leftward_words
from corpus.util.jit import inline, kernel

# The coordinates are those of the page after it is rotated so that the letter is upright. See GLYPH for the fields that
# have the same name there.
LETTER = np.dtype(
    [
        ("code", "u4"),
        ("accent", "u4"),  # a combining mark, or 0
        ("left", "f4"),
        ("right", "f4"),
        ("baseline", "f4"),
        ("size", "f4"),
        ("font_hash", "u4"),
        ("colour", "u4"),
        ("rank", "u1"),
        ("style", "u1"),
        ("rotation", "u1"),
        ("space", "u1"),
    ],
    align=True,
)
ASCENT, DESCENT = 0.8, 0.2  # em; the values that fonts declare are too often wrong
CENTRE_HEIGHT = 0.3  # em from the baseline up to the middle of a line
MAX_ACCENT_DISTANCE = 300  # glyphs; some typesetters draw the accents of a line after all of its letters
MIN_DROP_CAP_SCALE = 1.9  # times the size of the text beside it
MIN_GLYPH_WIDTH, MAX_GLYPH_WIDTH = 0.1, 2.5  # em; a mean width outside this range shows that the size is wrong
USUAL_GLYPH_WIDTH = 0.5  # em
MAX_WIDTH_DEVIATION = 10  # times wider or narrower than the font's median; beyond this, a glyph has a different scale
REPLACEMENT_CHARACTER = 0xFFFD
_IS_NARROW = np.array([chr(code) in "filrtI.,()'" for code in range(128)])
_LIGATURE_LETTERS = (ord("f"), ord("t"))  # The ligatures ff and tt hold the same letter twice.
_BULLET, _DOTLESS_I, _F = map(ord, "•ıf")


@inline
def to_upright(x: float, y: float, rotation: int, width: float, height: float) -> tuple[float, float]:
    """Convert a point on the displayed page to the coordinates in which text with this rotation is upright."""
    if rotation == 1:
        return y, width - x
    if rotation == 2:
        return width - x, height - y
    if rotation == 3:
        return height - y, x
    return x, y


@kernel
def extract_letters(glyphs: StructArray, width: float, height: float) -> StructArray:
    """Return a LETTER record for each visible glyph, in drawing order."""
    letters, count = np.empty(len(glyphs), LETTER), 0
    size_factors, styles = _infer_font_corrections(glyphs)
    space = 0
    for i in range(len(glyphs)):
        glyph, letter = glyphs[i], letters[count]
        space = max(space, glyph.space)
        on_page = glyph.right >= 0 and glyph.left <= width and glyph.bottom >= 0 and glyph.top <= height
        letter.code, letter.accent = _clean_code(glyph.code), 0
        if glyph.code == 0 and glyph.right - glyph.left > 0.3 * glyph.size:  # This is most likely a ligature.
            letter.code = REPLACEMENT_CHARACTER
        letter.size, letter.style = glyph.size * size_factors[i], glyph.style | styles[glyph.font]
        letter.font_hash, letter.colour, letter.rank = glyph.font_hash, glyph.colour, glyph.rank
        if not (on_page and letter.code and 0.1 < letter.size < 10_000):
            continue
        letter.rotation = 1 if _is_vertical_text(glyphs, i) else glyph.rotation
        x0, y0 = to_upright(glyph.left, glyph.top, letter.rotation, width, height)
        x1, y1 = to_upright(glyph.right, glyph.bottom, letter.rotation, width, height)
        letter.left, letter.baseline = to_upright(glyph.x, glyph.y, letter.rotation, width, height)
        letter.right = max(x0, x1)
        if letter.rotation != glyph.rotation:
            letter.left, letter.baseline = min(x0, x1), (y0 + y1) / 2 + (ASCENT - 0.5) * letter.size
        elif letter.rotation == OBLIQUE or not min(x0, x1) - letter.size < letter.left <= letter.right:
            letter.left = min(x0, x1)
        elif letter.code == _F:  # The box includes the ink, and an italic f overhangs by the same amount on both sides.
            letter.right -= min(max(letter.left - min(x0, x1), 0.0), 0.2 * letter.size)
        if count and _is_overprint(letters[count - 1], letter):
            letters[count - 1].style |= BOLD
            continue
        letter.space, space = space, 0
        count += 1
    letters = _attach_accents(letters[:count])
    _normalise_drop_caps(letters)
    reverse_leftward_words(letters)
    return letters


@inline
def _clean_code(code: int) -> int:
    """Return the code point to use for a glyph, or 0 if it is not a character.

    The private-use codes that remain come from unknown symbol fonts, and in text nearly all of them are bullets.
    """
    if code < 32 or 0x7F <= code < 0xA0 or 0xD800 <= code < 0xE000 or code in (0xFFFE, 0xFFFF, 0xFEFF, 0x200B):
        return 0
    return _BULLET if 0xF000 <= code < 0xF100 else code


@kernel
def _infer_font_corrections(glyphs: StructArray) -> tuple[StructArray, StructArray]:
    """Return a size factor for each glyph and a style for each font, both inferred from the widths of the glyphs.

    The factor is needed because bitmap (Type 3) fonts have their own scale. The style is MONOSPACE if the font's narrow
    letters are as wide as the others.
    """
    font_count = 1
    for glyph in glyphs:
        font_count = max(font_count, glyph.font + 1)
    widths, sizes, counts = np.zeros((font_count, 2)), np.zeros((font_count, 2)), np.zeros((font_count, 2))
    for glyph in glyphs:
        narrow = int(glyph.code < 128 and _IS_NARROW[glyph.code])
        widths[glyph.font, narrow] += _advance_width(glyph)
        sizes[glyph.font, narrow] += glyph.size
        counts[glyph.font, narrow] += 1
    is_suspect, styles = np.zeros(font_count, np.bool_), np.zeros(font_count, np.uint8)
    for font in range(font_count):
        width, size = widths[font, 0] + widths[font, 1], sizes[font, 0] + sizes[font, 1]
        is_suspect[font] = _has_wrong_size(width, size)
        wide_width, narrow_width = widths[font, 0] / sizes[font, 0], widths[font, 1] / sizes[font, 1]
        if min(counts[font, 0], counts[font, 1]) >= 4 and abs(wide_width - narrow_width) < 0.02 and wide_width > 0.45:
            styles[font] = MONOSPACE
    factors = _infer_size_factors(glyphs, is_suspect) if is_suspect.any() else np.ones(len(glyphs))
    return factors, styles


@kernel
def _infer_size_factors(glyphs: StructArray, is_suspect: StructArray) -> StructArray:
    """Return a size factor for each glyph. Only the fonts that `is_suspect` marks are corrected.

    A page may draw one font both normally and extremely stretched. So a glyph whose width is far from the median of its
    font is left out of the font's factor, and keeps its size if that size fits its width.
    """
    em_widths = np.zeros(len(glyphs))  # 0 where the glyph has no width or no size
    for i in range(len(glyphs)):
        if glyphs[i].size > 0:
            em_widths[i] = _advance_width(glyphs[i]) / glyphs[i].size
    medians = _median_by_font(glyphs, em_widths, len(is_suspect))
    widths, sizes, is_outlier = np.zeros(len(is_suspect)), np.zeros(len(is_suspect)), np.zeros(len(glyphs), np.bool_)
    for i in range(len(glyphs)):
        font = glyphs[i].font
        if em_widths[i] > 0 and not 1 / MAX_WIDTH_DEVIATION < em_widths[i] / medians[font] < MAX_WIDTH_DEVIATION:
            is_outlier[i] = True
        else:
            widths[font] += _advance_width(glyphs[i])
            sizes[font] += glyphs[i].size
    factors = np.ones(len(glyphs))
    for i in range(len(glyphs)):
        font = glyphs[i].font
        keeps_size = is_outlier[i] and MIN_GLYPH_WIDTH < em_widths[i] < MAX_GLYPH_WIDTH
        if is_suspect[font] and _has_wrong_size(widths[font], sizes[font]) and not keeps_size:
            factors[i] = widths[font] / USUAL_GLYPH_WIDTH / max(sizes[font], 1e-9)
    return factors


@kernel
def _median_by_font(glyphs: StructArray, values: StructArray, font_count: int) -> StructArray:
    """Return the median of the positive values of each font. `values` has one entry for each glyph."""
    counts, seen, medians = np.zeros(font_count), np.zeros(font_count), np.zeros(font_count)
    for i in range(len(glyphs)):
        counts[glyphs[i].font] += values[i] > 0
    for i in np.argsort(values):
        font = glyphs[i].font
        if values[i] > 0 and 2 * seen[font] < counts[font]:
            medians[font] = values[i]
            seen[font] += 1
    return medians


@inline
def _advance_width(glyph: StructRow) -> float:
    width: float = glyph.bottom - glyph.top if glyph.rotation & 1 else glyph.right - glyph.left
    return width


@inline
def _has_wrong_size(total_width: float, total_size: float) -> bool:
    return total_width > 0 and not MIN_GLYPH_WIDTH < total_width / total_size < MAX_GLYPH_WIDTH


@inline
def _is_vertical_text(glyphs: StructArray, i: int) -> bool:
    """Return whether glyph `i` is in vertical Chinese or Japanese: upright glyphs, one below the other.

    Such text is read like text that is rotated by a quarter turn.
    """
    if glyphs[i].code < FIRST_UNSPACED or glyphs[i].rotation != 0 or not character_classes(glyphs[i].code) & UNSPACED:
        return False
    stacked = 0
    for j in range(max(i - 2, 0), min(i + 2, len(glyphs) - 1)):
        above, below = glyphs[j], glyphs[j + 1]
        if abs(below.x - above.x) < 0.3 * above.size and 0.3 < (below.y - above.y) / above.size < 1.6:
            stacked += 1 + (j in (i - 1, i))
    return stacked >= 3


@inline
def _is_overprint(first: StructRow, second: StructRow) -> bool:
    """Return whether `second` draws `first` again to imitate bold.

    The letters of a ligature are not overprints, although they have exactly the same box.
    """
    shift = abs(second.left - first.left) + abs(second.baseline - first.baseline)
    same = first.code == second.code and first.rotation == second.rotation
    return bool(
        same and shift < 0.3 * (first.right - first.left) and (shift > 0 or first.code not in _LIGATURE_LETTERS)
    )


@kernel
def _attach_accents(letters: StructArray) -> StructArray:
    """Attach each accent that is drawn over a letter to that letter."""
    kept = np.ones(len(letters), np.bool_)
    for i in range(len(letters)):
        accent = letters[i]
        mark, base_class = to_combining_mark(accent.code), CASED_LETTER
        if character_classes(accent.code) == MARK | RIGHT_TO_LEFT:  # Engines put it before or after its letter.
            mark, base_class = accent.code, RIGHT_TO_LEFT
        if not mark:
            continue
        middle = (accent.left + max(accent.right, accent.left + 0.1 * accent.size)) / 2
        for step in range(2, 2 * MAX_ACCENT_DISTANCE):
            j = i + (step // 2 if step % 2 == 0 else -(step // 2))
            if not 0 <= j < len(letters):
                continue
            letter = letters[j]
            is_under = (
                letter.left < middle < letter.right and abs(letter.baseline - accent.baseline) < 0.5 * letter.size
            )
            if is_under and character_classes(letter.code) & base_class and not (letter.accent or _is_mark(letter)):
                letter.accent, kept[i] = mark, False
                letter.code = ord("i") if letter.code == _DOTLESS_I else letter.code
                if j == i + 1:
                    letter.space = accent.space
                break
    for i in range(1, len(letters)):
        if _is_mark(letters[i]):
            _align_mark(letters[i], letters[i - 1])
    return letters if kept.all() else letters[kept]


@inline
def _is_mark(letter: StructRow) -> bool:
    return letter.code >= FIRST_COMBINING_MARK and character_classes(letter.code) & MARK != 0


@inline
def _align_mark(mark: StructRow, letter: StructRow) -> None:
    """Give a combining mark the position and size of the letter before it, if that letter is near."""
    if abs(mark.left - letter.left) < 1.5 * letter.size and abs(mark.baseline - letter.baseline) < letter.size:
        mark.left, mark.right, mark.baseline, mark.size = letter.left, letter.right, letter.baseline, letter.size
        mark.space = 0


@kernel
def _normalise_drop_caps(letters: StructArray) -> None:
    """Turn each drop cap (a large initial) into an ordinary letter of the first line beside it."""
    for i in range(len(letters) - 1):
        cap, following = letters[i], letters[i + 1]
        if cap.size < MIN_DROP_CAP_SCALE * following.size or not character_classes(cap.code) & UPPER:
            continue
        is_alone = i == 0 or letters[i - 1].size < 0.8 * cap.size or abs(letters[i - 1].baseline - cap.baseline) > 1
        is_beside = -0.5 < (following.left - cap.right) / following.size < 1.5
        if is_alone and is_beside and 0.5 * following.size < cap.baseline - following.baseline < cap.size:
            cap.baseline, cap.size, cap.style, cap.right = (
                following.baseline,
                following.size,
                following.style,
                following.left,
            )
            if following.space == GUESSED_SPACE:
                following.space = 0
