"""From pages of glyphs to blocks in reading order.

letters, phrases, drawing           each page, as it is read
furniture                           all pages together
floats, lines, paragraphs, order    each page
kinds, headings                     against the document's body text
flow, blocks                        across columns and pages
"""
