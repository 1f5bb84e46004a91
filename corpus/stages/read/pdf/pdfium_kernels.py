"""Numba kernels that read the text of a loaded PDFium page into arrays. Their argument `api_table` is `native.API`."""

import math

import numpy as np
import pypdfium2.raw as raw

from corpus.model.glyphs import BOLD, GLYPH, GUESSED_SPACE, PRINTED_SPACE, StructArray
from corpus.stages.read.pdf.engine import Matrix, direction_to_rotation
from corpus.stages.read.pdf.native import call_double, call_int, call_pointer
from corpus.stages.read.pdf.pdfium_objects import read_colour
from corpus.util.jit import kernel

FONT_NAME_BYTES = 128  # the longest font name that the PDF standard allows, plus its terminator
MAX_FONTS = 1000  # fonts per page; further fonts share the last index
MAX_CONTENT_IDS = 4096  # marked-content IDs per page whose structure tags are read
# This mode imitates bold in a font that has no bold face.
_FILL_AND_STROKE = raw.FPDF_TEXTRENDERMODE_FILL_STROKE
_HYPHEN, _H, _ZERO, _IDEOGRAPH_ONE = map(ord, "-H0一")


@kernel
def read_glyphs(
    api_table: StructArray, text_page: int, matrix: Matrix, heading_levels: StructArray, texts: StructArray
) -> tuple[StructArray, StructArray, StructArray, StructArray]:
    """Return the glyphs of a text page, the index in `texts` of each one's text object, and the fonts' names and flags.

    The names have the shape [fonts, FONT_NAME_BYTES], and the flags have the shape [fonts]. `font_hash` holds only the
    colour until `apply_fonts` is called.
    """
    api = api_table[0]
    a, b, c, d, e, f = matrix
    glyphs = np.empty(max(call_int(api.FPDFText_CountChars, (text_page,)), 0), GLYPH)
    floats, x, y = np.zeros(6, np.float32), np.zeros(1), np.zeros(1)
    fonts, channels = [np.int64(0) for _ in range(0)], np.zeros(4, np.uint32)
    count = space = last_object = font = style = rotation = colour = heading_level = 0
    size, owner, owners = 0.0, 0, np.empty(len(glyphs), np.int32)
    by_handle = np.argsort(texts.handle)
    handles = texts.handle[by_handle]
    for i in range(len(glyphs)):
        code = call_int(api.FPDFText_GetUnicode, (text_page, i))
        unmapped = call_int(api.FPDFText_HasUnicodeMapError, (text_page, i)) == 1
        if code in (32, 0xA0, 0x3000) or 0x2000 <= code <= 0x200A or (code in (9, 10, 13) and not unmapped):
            guessed = call_int(api.FPDFText_IsGenerated, (text_page, i)) == 1
            space = max(space, (GUESSED_SPACE if code == 32 else 0) if guessed else PRINTED_SPACE)
            continue
        # Join the two halves of a UTF-16 surrogate pair.
        if 0xDC00 <= code < 0xE000 and count and 0xD800 <= glyphs[count - 1].code < 0xDC00:
            glyphs[count - 1].code = 0x10000 + ((glyphs[count - 1].code - 0xD800) << 10) + code - 0xDC00
            continue
        if code in (2, 0xFFFE) and call_int(api.FPDFText_IsHyphen, (text_page, i)) == 1:
            code = _HYPHEN

        text_object = call_pointer(api.FPDFText_GetTextObject, (text_page, i))
        if text_object and text_object != last_object:  # A text object has one font, size and direction.
            last_object = text_object
            call_int(api.FPDFText_GetMatrix, (text_page, i, floats))
            scale = call_double(api.FPDFText_GetFontSize, (text_page, i))
            dx, dy = scale * floats[0], scale * floats[1]
            # The size is measured at right angles to the baseline, so that slanting does not increase it.
            size = abs(scale * (dx * floats[3] - dy * floats[2])) / max(math.hypot(dx, dy), 1e-9)
            rotation = direction_to_rotation(a * dx + c * dy, b * dx + d * dy)
            style = BOLD * (call_int(api.FPDFTextObj_GetTextRenderMode, (text_object,)) == _FILL_AND_STROKE)
            colour, content_id = (
                read_colour(api.FPDFPageObj_GetFillColor, text_object, channels),
                call_int(api.FPDFPageObj_GetMarkedContentID, (text_object,)),
            )
            heading_level = heading_levels[content_id] if 0 <= content_id < len(heading_levels) else 0
            handle = call_pointer(api.FPDFTextObj_GetFont, (text_object,))
            if handle not in fonts and len(fonts) < MAX_FONTS:
                fonts.append(handle)
            font = fonts.index(handle) if handle in fonts else MAX_FONTS - 1
            owner = by_handle[min(np.searchsorted(handles, text_object), len(texts) - 1)]

        owners[count] = owner
        glyph = glyphs[count]
        count += 1
        call_int(api.FPDFText_GetLooseCharBox, (text_page, i, floats))
        call_int(api.FPDFText_GetCharOrigin, (text_page, i, x, y))
        x0, y0 = a * floats[0] + c * floats[1] + e, b * floats[0] + d * floats[1] + f
        x1, y1 = a * floats[2] + c * floats[3] + e, b * floats[2] + d * floats[3] + f
        glyph.left, glyph.top, glyph.right, glyph.bottom = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
        glyph.x, glyph.y = a * x[0] + c * y[0] + e, b * x[0] + d * y[0] + f
        glyph.code = code if 0 <= code < 0x110000 else 0xFFFD
        glyph.size, glyph.font, glyph.style, glyph.rotation = size, font, style, rotation
        glyph.font_hash, glyph.colour, glyph.rank = colour, colour, heading_level
        glyph.space, glyph.unmapped, space = space, unmapped, 0

    names, flags = np.zeros((len(fonts) + 1, FONT_NAME_BYTES), np.uint8), np.zeros(len(fonts) + 1, np.int32)
    for font, handle in enumerate(fonts):
        call_pointer(api.FPDFFont_GetBaseFontName, (handle, names[font], FONT_NAME_BYTES))
        flags[font] = max(call_int(api.FPDFFont_GetFlags, (handle,)), 0)
    return glyphs[:count], owners[:count], names, flags


@kernel
def apply_fonts(glyphs: StructArray, styles: StructArray, font_hashes: StructArray) -> None:
    """Combine the style and the hash of each glyph's font into the glyph, in place."""
    for glyph in glyphs:
        glyph.style |= styles[glyph.font]
        glyph.font_hash ^= font_hashes[glyph.font]


@kernel
def restore_spaces(glyphs: StructArray, owners: StructArray, texts: StructArray) -> None:
    """PDFium leaves out a text object that is only a space. Mark that space on the glyph that follows it."""
    for i in range(1, len(glyphs)):
        before, glyph, owner = glyphs[i - 1], glyphs[i], owners[i]
        if owner == owners[i - 1] + 2 and texts[owner - 1].has_no_width and not glyph.rotation:
            x = texts[owner - 1].box[0]
            if before.x < x <= glyph.x + 0.01 and x > before.right - 0.3 * before.size:
                glyph.space = PRINTED_SPACE


@kernel
def lacks_cjk_font(api_table: StructArray, texts: StructArray) -> bool:
    """Return whether text has no width because its font is for Chinese, Japanese or Korean and is not installed.

    PDFium silently leaves such text out. It differs from a space in that its font's ideographs are one em wide, and in
    that it is vertical or has more such text beside it.
    """
    api, width = api_table[0], np.zeros(1, np.float32)
    for i in np.flatnonzero(texts.has_no_width):
        text, following = texts[i], texts[min(i + 1, len(texts) - 1)]
        font = call_pointer(api.FPDFTextObj_GetFont, (text.handle,))
        if call_int(api.FPDFFont_GetIsEmbedded, (font,)) == 0:
            call_int(api.FPDFFont_GetGlyphWidth, (font, _IDEOGRAPH_ONE, np.float32(1), width))
            has_glyph = call_pointer(api.FPDFFont_GetGlyphPath, (font, _IDEOGRAPH_ONE, np.float32(1)))
            is_in_row = following.has_no_width and following.box[0] > text.box[0] and following.box[3] == text.box[3]
            if not has_glyph and (width[0] < -0.99 or (width[0] > 0.99 and is_in_row)):
                return True
    return False


@kernel
def read_heading_levels(api_table: StructArray, page: int, is_tagged: bool) -> StructArray:
    """Return the heading level (1 to 6 for the tags H1 to H6, or else 0) of each marked-content ID of a page."""
    api = api_table[0]
    heading_levels, name = np.zeros(MAX_CONTENT_IDS, np.uint8), np.zeros(3, np.uint16)
    tree = call_pointer(api.FPDF_StructTree_GetForPage, (page,)) if is_tagged else 0
    if not tree:
        return heading_levels
    root_indexes = range(call_int(api.FPDF_StructTree_CountChildren, (tree,)))
    pending = [(call_pointer(api.FPDF_StructTree_GetChildAtIndex, (tree, i)), 0) for i in root_indexes]
    for _ in range(10 * MAX_CONTENT_IDS):  # The loop is bounded because a damaged tree may have a cycle.
        if not pending:
            break
        element, heading_level = pending.pop()
        if call_int(api.FPDF_StructElement_GetType, (element, name, 6)) == 6 and name[0] == _H:
            heading_level = name[1] - _ZERO if 0 < name[1] - _ZERO <= 6 else heading_level
        for i in range(call_int(api.FPDF_StructElement_CountChildren, (element,))):
            child = call_pointer(api.FPDF_StructElement_GetChildAtIndex, (element, i))
            if child:
                pending.append((child, heading_level))
            elif heading_level:
                content_id = call_int(api.FPDF_StructElement_GetChildMarkedContentID, (element, i))
                if 0 <= content_id < MAX_CONTENT_IDS:
                    heading_levels[content_id] = heading_level
    call_pointer(api.FPDF_StructTree_Close, (tree,))
    return heading_levels
