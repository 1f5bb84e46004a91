"""Generates labelled PDFs by printing random HTML, CSS and SVG with Chromium.

    python -m training.layout.web FOLDER --count 800 --seed 1

It needs these Debian packages: chromium, fonts-liberation, fonts-crosextra-carlito, fonts-crosextra-caladea,
fonts-open-sans, fonts-lato, fonts-roboto-unhinted and fonts-dejavu-core.

theme      the random design of one document
writer     writes labelled elements in that design
prose      blocks of running text: headings, paragraphs, lists, notes and contents
business   blocks of letters, forms and contracts
maths      equations as a word processor sets them
tables     tables and financial statements
canvas     draws SVG; `charts` and `diagrams` use it
figures    figures with their captions
furniture  running headers and footers
pages      pages whose text flows through columns
grids      designed pages and slides, which are grids of frames
families   the kinds of document, and the blocks of each
printing   prints the documents
"""

from training.layout.web.printing import generate

__all__ = ["generate"]
