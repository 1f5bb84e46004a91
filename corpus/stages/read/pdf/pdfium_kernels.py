"""Reads a loaded PDFium page into arrays. `table` is `native.API`."""

import math

import numpy as np
import pypdfium2.raw as raw

from corpus.model.glyphs import (
    BOLD,
    CURVED,
    FILLED,
    GLYPH,
    GUESSED_SPACE,
    IMAGE,
    POINT,
    PRINTED_SPACE,
    STROKED,
    StructArray,
    StructRow,
)
from corpus.stages.read.pdf.engine import MAX_POINTS, Matrix, turn_of
from corpus.stages.read.pdf.native import call_double, call_int, call_pointer
from corpus.util.jit import inline, kernel

NAME_BYTES = 128  # the longest font name that the PDF standard allows, and its terminator
MAX_FONTS = 1000  # on a page; the rest share the last number
MAX_MARKS = 4096  # marked pieces of a page's content whose tags are followed
_FILL_AND_STROKE = raw.FPDF_TEXTRENDERMODE_FILL_STROKE  # how bold is made from a font that has none
_HYPHEN, _H, _ZERO = map(ord, "-H0")


@kernel
def read_glyphs(
    table: StructArray, text: int, matrix: Matrix, ranks: StructArray
) -> tuple[StructArray, StructArray, StructArray, bool]:
    """The glyphs of a text page, the names [fonts, NAME_BYTES] and flags [fonts] of their fonts, and whether
    any is Chinese, Japanese or Korean in a font that the file does not hold. `look` is the colour alone."""
    api = table[0]
    a, b, c, d, e, f = matrix
    glyphs = np.empty(max(call_int(api.FPDFText_CountChars, (text,)), 0), GLYPH)
    floats, x, y = np.zeros(6, np.float32), np.zeros(1), np.zeros(1)
    fonts, channels = [np.int64(0) for _ in range(0)], np.zeros(4, np.uint32)
    count = space = last_object = font = style = rotation = colour = rank = 0
    size, embedded, lacks_font = 0.0, True, False
    for i in range(len(glyphs)):
        code = call_int(api.FPDFText_GetUnicode, (text, i))
        unmapped = call_int(api.FPDFText_HasUnicodeMapError, (text, i)) == 1
        if code in (32, 0xA0, 0x3000) or 0x2000 <= code <= 0x200A or (code in (9, 10, 13) and not unmapped):
            guessed = call_int(api.FPDFText_IsGenerated, (text, i)) == 1
            space = max(space, (GUESSED_SPACE if code == 32 else 0) if guessed else PRINTED_SPACE)
            continue
        if 0xDC00 <= code < 0xE000 and count and 0xD800 <= glyphs[count - 1].code < 0xDC00:
            glyphs[count - 1].code = 0x10000 + ((glyphs[count - 1].code - 0xD800) << 10) + code - 0xDC00
            continue
        if code in (2, 0xFFFE) and call_int(api.FPDFText_IsHyphen, (text, i)) == 1:
            code = _HYPHEN

        owner = call_pointer(api.FPDFText_GetTextObject, (text, i))
        if owner and owner != last_object:  # a text object has one font, size and direction
            last_object = owner
            call_int(api.FPDFText_GetMatrix, (text, i, floats))
            scale = call_double(api.FPDFText_GetFontSize, (text, i))
            dx, dy = scale * floats[0], scale * floats[1]
            # The height at right angles to the baseline, so that slanting does not add to it.
            size = abs(scale * (dx * floats[3] - dy * floats[2])) / max(math.hypot(dx, dy), 1e-9)
            rotation = turn_of(a * dx + c * dy, b * dx + d * dy)
            style = BOLD * (call_int(api.FPDFTextObj_GetTextRenderMode, (owner,)) == _FILL_AND_STROKE)
            colour, mark = _fill_colour(api, owner, channels), call_int(api.FPDFPageObj_GetMarkedContentID, (owner,))
            rank = ranks[mark] if 0 <= mark < len(ranks) else 0
            handle = call_pointer(api.FPDFTextObj_GetFont, (owner,))
            if handle not in fonts and len(fonts) < MAX_FONTS:
                fonts.append(handle)
            font = fonts.index(handle) if handle in fonts else MAX_FONTS - 1
            embedded = call_int(api.FPDFFont_GetIsEmbedded, (handle,)) == 1
        lacks_font |= not embedded and 0x3000 <= code < 0xD7B0

        glyph = glyphs[count]
        count += 1
        call_int(api.FPDFText_GetLooseCharBox, (text, i, floats))
        call_int(api.FPDFText_GetCharOrigin, (text, i, x, y))
        x0, y0 = a * floats[0] + c * floats[1] + e, b * floats[0] + d * floats[1] + f
        x1, y1 = a * floats[2] + c * floats[3] + e, b * floats[2] + d * floats[3] + f
        glyph.left, glyph.top, glyph.right, glyph.bottom = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
        glyph.x, glyph.y = a * x[0] + c * y[0] + e, b * x[0] + d * y[0] + f
        glyph.code = code if 0 <= code < 0x110000 else 0xFFFD
        glyph.size, glyph.font, glyph.style, glyph.rotation = size, font, style, rotation
        glyph.font_hash, glyph.rank = colour, rank
        glyph.space, glyph.unmapped, space = space, unmapped, 0

    names, flags = np.zeros((len(fonts) + 1, NAME_BYTES), np.uint8), np.zeros(len(fonts) + 1, np.int32)
    for font, handle in enumerate(fonts):
        call_pointer(api.FPDFFont_GetBaseFontName, (handle, names[font], NAME_BYTES))
        flags[font] = max(call_int(api.FPDFFont_GetFlags, (handle,)), 0)
    return glyphs[:count], names, flags, lacks_font


@kernel
def add_fonts(glyphs: StructArray, styles: StructArray, looks: StructArray) -> None:
    for glyph in glyphs:
        glyph.style |= styles[glyph.font]
        glyph.font_hash ^= looks[glyph.font]


@inline
def _fill_colour(api: StructRow, owner: int, channels: StructArray) -> int:
    channels[:] = 0
    call_int(api.FPDFPageObj_GetFillColor, (owner, channels, channels[1:], channels[2:], channels[3:]))
    return int(np.int64(channels[0]) << 16 | np.int64(channels[1]) << 8 | np.int64(channels[2]))


@kernel
def read_points(table: StructArray, page: int, matrix: Matrix) -> tuple[StructArray, bool]:
    """The corners of the paths and images, also of those inside forms; and whether there is any text object."""
    api = table[0]
    points, count, has_text = np.empty(MAX_POINTS, POINT), 0, False
    floats, modes, channels = np.zeros(6, np.float32), np.zeros(2, np.int32), np.zeros(4, np.uint32)
    pending = [(np.int64(page), matrix)]
    while pending:
        holder, outer = pending.pop()
        is_page = holder == page
        for i in range(call_int(api.FPDFPage_CountObjects if is_page else api.FPDFFormObj_CountObjects, (holder,))):
            thing = call_pointer(api.FPDFPage_GetObject if is_page else api.FPDFFormObj_GetObject, (holder, i))
            kind = call_int(api.FPDFPageObj_GetType, (thing,))
            has_text |= kind == raw.FPDF_PAGEOBJ_TEXT
            if kind == raw.FPDF_PAGEOBJ_TEXT or count + 2 > MAX_POINTS:
                continue
            call_int(api.FPDFPageObj_GetMatrix, (thing, floats))
            inner = _compose(floats, outer)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                pending.append((thing, inner))
                continue
            first, paint = count, IMAGE if kind == raw.FPDF_PAGEOBJ_IMAGE else CURVED
            if kind == raw.FPDF_PAGEOBJ_PATH:
                call_int(api.FPDFPath_GetDrawMode, (thing, modes, modes[1:]))
                paint = FILLED * (modes[0] != 0) | STROKED * (modes[1] != 0)
                for k in range(min(call_int(api.FPDFPath_CountSegments, (thing,)), MAX_POINTS - count)):
                    segment = call_pointer(api.FPDFPath_GetPathSegment, (thing, k))
                    step = call_int(api.FPDFPathSegment_GetType, (segment,))
                    if step == raw.FPDF_SEGMENT_BEZIERTO:
                        paint |= CURVED
                        break
                    call_int(api.FPDFPathSegment_GetPoint, (segment, floats, floats[1:]))
                    _place(points[count], floats[0], floats[1], inner, step == raw.FPDF_SEGMENT_MOVETO)
                    count += 1
            if paint & (CURVED | IMAGE):
                call_int(api.FPDFPageObj_GetBounds, (thing, floats, floats[1:], floats[2:], floats[3:]))
                _place(points[first], floats[0], floats[1], outer, True)
                _place(points[first + 1], floats[2], floats[3], outer, False)
                count = first + 2
            colour = _fill_colour(api, thing, channels)
            for point in points[first:count]:
                point.paint, point.colour = paint, colour
    return points[:count].copy(), has_text


@inline
def _compose(first: StructArray, then: Matrix) -> Matrix:
    a, b, c, d, e, f = then
    return (
        first[0] * a + first[1] * c, first[0] * b + first[1] * d,
        first[2] * a + first[3] * c, first[2] * b + first[3] * d,
        first[4] * a + first[5] * c + e, first[4] * b + first[5] * d + f,
    )  # fmt: skip


@inline
def _place(point: StructRow, x: float, y: float, matrix: Matrix, starts: bool) -> None:
    a, b, c, d, e, f = matrix
    point.x, point.y, point.starts = a * x + c * y + e, b * x + d * y + f, starts


@kernel
def read_ranks(table: StructArray, page: int, is_tagged: bool) -> StructArray:
    """For each marked piece of a tagged page's content, the level of the heading (H1 to H6) that holds it, or 0."""
    api = table[0]
    ranks, name = np.zeros(MAX_MARKS, np.uint8), np.zeros(3, np.uint16)
    tree = call_pointer(api.FPDF_StructTree_GetForPage, (page,)) if is_tagged else 0
    if not tree:
        return ranks
    tops = range(call_int(api.FPDF_StructTree_CountChildren, (tree,)))
    pending = [(call_pointer(api.FPDF_StructTree_GetChildAtIndex, (tree, i)), 0) for i in tops]
    for _ in range(10 * MAX_MARKS):  # a damaged tree may have a circle
        if not pending:
            break
        element, rank = pending.pop()
        if call_int(api.FPDF_StructElement_GetType, (element, name, 6)) == 6 and name[0] == _H:
            rank = name[1] - _ZERO if 0 < name[1] - _ZERO <= 6 else rank
        for i in range(call_int(api.FPDF_StructElement_CountChildren, (element,))):
            child = call_pointer(api.FPDF_StructElement_GetChildAtIndex, (element, i))
            if child:
                pending.append((child, rank))
            elif rank:
                mark = call_int(api.FPDF_StructElement_GetChildMarkedContentID, (element, i))
                if 0 <= mark < MAX_MARKS:
                    ranks[mark] = rank
    call_pointer(api.FPDF_StructTree_Close, (tree,))
    return ranks
