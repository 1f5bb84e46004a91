"""Exports a dataset, or one document, in the formats of other tools.

formats        the table of formats
folder         writes the selected documents of a dataset into a folder
names          safe, unique names for the exported files
schemas        the JSON Schema and the XSD of the exports
line_formats   plain text, CoNLL-U, VRT and TextPro
docbin         spaCy's DocBin and Doc
tables, xlsx   flat tables as Parquet, CSV and Excel files
bibtex, html, json, jsonld, markdown, xml   one format each

To add a format, write a function that turns a Record into text or bytes, and list it in `formats.FORMATS`.
"""
