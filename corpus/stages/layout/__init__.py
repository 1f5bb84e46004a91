"""Layout analysis: turns pages of glyphs into blocks in reading order. `analysis` runs the two passes.

The first pass works on each page as it is read:

bullets          adds glyphs for drawn bullets
letters          converts glyphs to upright letters
right_to_left    orders the letters of Hebrew and Arabic words
overprint        merges text that is printed over itself
phrases          groups letters into words and phrases
drawing          finds rules, grids and graphics
page_layout      holds the result

The second pass works on the whole document, in this order:

model            measures the document, and gives each phrase a label with a learned model
segmentation     turns each page into block candidates, with the next six entries
furniture        finds running headers and footers, page numbers, line numbers, watermarks and stamps
tables           extracts the tables
figures          extracts the figures
lines            joins phrases into lines
paragraphs       groups lines into paragraphs
reading_order    orders the paragraphs and floats
classification   gives the paragraphs their kinds, links captions, and nests list items
headings         adds the headings that the file declares, and finds the title and the levels
continuation     joins blocks that continue in another column or on another page
blocks           builds the blocks of the document model
word_edges       gives their boxes the edges of their words, with `alignment`

Shared modules are bidi (right-to-left text), candidate (BlockCandidate), characters (character classes),
isolation (errors in rules) and keywords (patterns for labels such as "Table 2").

The package uses these terms from typography:

em          a length equal to the font size
pitch       the distance between the baselines of two lines
rule        a drawn horizontal or vertical line
gutter      the white space between two columns
float       a table or a figure
furniture   text that belongs to the page and not to the content, such as a page number
"""
