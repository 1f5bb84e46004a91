"""Makes the training data of the layout model, and trains it. docs/layout.md has the commands.

labels    the kinds of text, and how a generated PDF carries its labels in the colours of its text
text      random text
tables    the content of random tables
latex/    generates articles, books, theses and slides with pdfLaTeX
web/      generates reports, brochures, contracts, statements, forms and slides with Chromium

Each generator has a function `generate(seed, count, folder)` that writes FAMILY--NUMBER.pdf files. A family is one
document class or one design, and whole families are held out from training.
"""
