"""Compares the text that Corpus reads with an independent rendering, word by word and number by number.

compare   counts the words that are lost and invented
pdf       renders PDFs with pdftotext
office    renders texts and presentations with LibreOffice
sheets    renders spreadsheets with LibreOffice
web       renders HTML with Chromium

Each renderer has `SUFFIXES`, and a function `render(files, scratch)` that yields each file with its displayed text.
"""
