"""Reads the pages that have no usable text, through Tesseract, into the same glyphs that a PDF gives.

data   Tesseract's languages, and where they are
pictures, engine, reader   a page made ready; the words on it; and both together, with direction and language
scan   what was read, as glyphs for layout, and the way back to the page as shown
"""
