"""The fast engine: PDFium. It is not thread-safe, so a process reads one page at a time."""

import math
from contextlib import ExitStack

import numpy as np
import pypdfium2
import pypdfium2.raw as raw

from corpus.glyphs import BOLD, GLYPH, GUESSED_SPACE, PRINTED_SPACE, Page, Records
from corpus.jit import kernel
from corpus.read.pdf.engine import Matrix, Refusal, font_style, shown, turn_of
from corpus.read.pdf.metadata import INFO_KEYS
from corpus.read.pdf.native import API, address, call_double, call_int, call_pointer

NAME_BYTES = 128  # the longest font name that the PDF standard allows, and its terminator
MAX_FONTS = 1000  # on a page; the rest share the last number
_FILL_AND_STROKE = raw.FPDF_TEXTRENDERMODE_FILL_STROKE  # how bold is made from a font that has none
_HYPHEN = ord("-")


class PdfiumFile:
    def __init__(self, data: bytes, password: str) -> None:
        try:
            self._pdf = pypdfium2.PdfDocument(data, password or None)
        except pypdfium2.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise PermissionError from None
            raise Refusal(f"PDFium says: {error}") from None

    def __len__(self) -> int:
        return len(self._pdf)

    def info(self) -> dict[str, str]:
        info = {}
        for key in INFO_KEYS:
            try:
                info[key] = self._pdf.get_metadata_value(key)
            except UnicodeDecodeError:
                continue
        return info

    def page(self, number: int) -> Page:
        with ExitStack() as stack:
            if not (page := raw.FPDF_LoadPage(self._pdf.raw, number - 1)):
                raise Refusal(f"PDFium cannot load page {number}.")
            stack.callback(raw.FPDF_ClosePage, page)
            if not (text := raw.FPDFText_LoadPage(page)):
                raise Refusal(f"PDFium cannot load the text of page {number}.")
            stack.callback(raw.FPDFText_ClosePage, text)
            box = raw.FS_RECTF()
            raw.FPDF_GetPageBoundingBox(page, box)
            matrix, width, height = shown((box.left, box.bottom, box.right, box.top), raw.FPDFPage_GetRotation(page))
            glyphs, names, flags, lacks_font = _read_glyphs(API, address(text), matrix)
            objects = (raw.FPDFPage_GetObject(page, i) for i in range(raw.FPDFPage_CountObjects(page)))
            if lacks_font or (not len(glyphs) and raw.FPDF_PAGEOBJ_TEXT in map(raw.FPDFPageObj_GetType, objects)):
                # PDFium leaves out, without a word, the text for which this machine has no font.
                raise Refusal(f"PDFium may lack a font for page {number}.")
            fonts = zip(names.view(f"S{NAME_BYTES}").ravel().tolist(), flags.tolist(), strict=True)
            styles = np.array([font_style(name.decode("latin-1"), flag) for name, flag in fonts], np.uint8)
            glyphs["style"] |= styles[glyphs["font"]]
            return Page(number, width, height, glyphs, blank=raw.FPDFPage_CountObjects(page) == 0)

    def close(self) -> None:
        self._pdf.close()


@kernel
def _read_glyphs(table: Records, text: int, matrix: Matrix) -> tuple[Records, Records, Records, bool]:
    """The glyphs of a text page, the names [fonts, NAME_BYTES] and flags [fonts] of their fonts, and whether
    any is Chinese, Japanese or Korean in a font that the file does not hold."""
    api = table[0]
    a, b, c, d, e, f = matrix
    glyphs = np.empty(max(call_int(api.FPDFText_CountChars, (text,)), 0), GLYPH)
    floats, x, y = np.zeros(6, np.float32), np.zeros(1), np.zeros(1)
    fonts = [np.int64(0) for _ in range(0)]
    count = space = last_object = font = style = turn = 0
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
            turn = turn_of(a * dx + c * dy, b * dx + d * dy)
            style = BOLD * (call_int(api.FPDFTextObj_GetTextRenderMode, (owner,)) == _FILL_AND_STROKE)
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
        glyph.size, glyph.font, glyph.style, glyph.turn = size, font, style, turn
        glyph.space, glyph.unmapped, space = space, unmapped, 0

    names, flags = np.zeros((len(fonts) + 1, NAME_BYTES), np.uint8), np.zeros(len(fonts) + 1, np.int32)
    for font, handle in enumerate(fonts):
        call_pointer(api.FPDFFont_GetBaseFontName, (handle, names[font], NAME_BYTES))
        flags[font] = max(call_int(api.FPDFFont_GetFlags, (handle,)), 0)
    return glyphs[:count], names, flags, lacks_font
