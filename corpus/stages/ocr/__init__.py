"""Reads pages that have no usable text with Tesseract, and gives the same glyph arrays as a PDF does.

pages      sets aside the pages of one document that need OCR, and has them recognised
reader     recognises one page, and finds its orientation and language
engine     the calls to Tesseract
preprocess, filler   preparing the image of a page
scan       the result for one page: glyphs for layout, and the way back to coordinates on the page
"""

from corpus.stages.base import Step, Switch


class Ocr(Step):
    """OCR happens within the reading phase. This class only declares its name and its switch."""

    name = "ocr"
    switch = Switch("ocr.enabled")
