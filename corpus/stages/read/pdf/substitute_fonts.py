"""Keeps one document from changing the glyph boxes of the next.

PDFium replaces a font that is not embedded with one of two variable fonts, which all documents of a process share.
Drawing a glyph sets the weight and width of that font, and later glyph boxes are measured with those values.
"""

from contextlib import closing

import pypdfium2
import pypdfium2.raw as raw

_SANS_SERIF, _SERIF = 32, 34  # font flags
_FONT = b"""<</Type/Font/Subtype/Type1/BaseFont/Unknown%d/FirstChar 65/LastChar 65/Widths[0]
/FontDescriptor<</Flags %d>>>>"""
_PDF = b"""%%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Contents 4 0 R/Resources<</Font<</A %b/B %b>>>>>>endobj
4 0 obj<</Length 34>>stream
BT /A 1 Tf (A)Tj /B 1 Tf (A)Tj ET
endstream endobj
trailer<</Root 1 0 R>>""" % (_FONT % (1, _SANS_SERIF), _FONT % (2, _SERIF))


def reset_substitute_fonts() -> None:
    """Outline one glyph of each font at its normal weight and width."""
    with closing(pypdfium2.PdfDocument(_PDF)) as pdf, closing(pdf[0]) as page:
        for text in page.get_objects():
            raw.FPDFFont_GetGlyphPath(raw.FPDFTextObj_GetFont(text.raw), ord("A"), 1)
