"""Makes the training data of the layout model, and trains it. docs/layout.md has the commands.

labels    the kinds of text, and how a generated PDF carries its labels in the colours of its text
text      random text
tables    the content of random tables
targets   finds the right labels of a page; `labelled/` has those of real pages
examples  turns pages into examples
fit       fits the weights; `python -m training.layout` runs it
plain     generates plain pages with ReportLab
latex/    generates articles, books, theses and slides with pdfLaTeX
web/      generates reports, brochures, contracts, statements, forms and slides with Chromium

Each generator has a function `generate(seed, count, folder)` that writes FAMILY--NUMBER.pdf files. A family is one
document class or one design, so that whole families can be held out from training.
"""
