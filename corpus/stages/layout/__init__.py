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

furniture        finds running headers, running footers and page numbers
margin_noise     finds line numbers, watermarks and stamps
segmentation     turns each page into block candidates, with the next five entries
prose            finds the lines of running text
floats, tables   extract figures and tables
lines            joins phrases into lines
paragraphs       groups lines into paragraphs
reading_order    orders the paragraphs and floats
classification   finds captions, footnotes, code, equations and list items
headings         finds the title, the headings and their levels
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
