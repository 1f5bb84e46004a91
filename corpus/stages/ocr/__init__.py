"""Reads scanned pages and pictures of text, and gives the same glyph arrays as a PDF does.

pages           sets aside the pages and pictures of one document that need OCR, and has them recognised
pictures        tells pictures of text from photographs, and renders them
placement       puts the blocks of a picture among those of its document
reader          recognises one page, and finds its orientation and language
engine          the calls to Tesseract
second_reading  has the doubtful words read again by `ppocr`, which runs the networks of PP-OCR
signs           restores signs that both readers get wrong
preprocess      prepares the image of a page; `filler` erases rows of dashes
ink             measures the letters and rules of an image, with the kernels in `components`
scan            the result for one page: glyphs for layout, and the way back to coordinates on the page
"""

from corpus.stages.base import Step, Switch


class Ocr(Step):
    """OCR happens within the reading phase. This class only declares its name and its switch."""

    name = "ocr"
    switch = Switch("ocr.enabled")
