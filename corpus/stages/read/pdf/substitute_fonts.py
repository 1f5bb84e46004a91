"""Keeps one document from changing the glyph boxes of the next.

PDFium replaces a font that is not embedded with one of two variable fonts, which all documents of a process share.
Drawing a glyph sets the weight and width of that font, and later glyph boxes are measured with those values.
"""

from contextlib import closing

import pypdfium2
import pypdfium2.raw as raw

from corpus.stages.read.sample import make_pdf

_SANS_SERIF, _SERIF = 32, 34  # font flags
_FONT = b"""<</Type/Font/Subtype/Type1/BaseFont/Unknown%d/FirstChar 65/LastChar 65/Widths[0]
/FontDescriptor<</Flags %d>>>>"""
_FONTS = b"/A %b /B %b" % (_FONT % (1, _SANS_SERIF), _FONT % (2, _SERIF))
_PDF = make_pdf(b"BT /A 1 Tf (A)Tj /B 1 Tf (A)Tj ET", _FONTS)


def reset_substitute_fonts() -> None:
    """Load the outline of one glyph of each font, which sets the font to its normal weight and width."""
    with closing(pypdfium2.PdfDocument(_PDF)) as pdf, closing(pdf[0]) as page:
        for text in page.get_objects():
            raw.FPDFFont_GetGlyphPath(raw.FPDFTextObj_GetFont(text.raw), ord("A"), 1)
