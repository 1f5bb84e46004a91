"""Reads formats that are trees of elements. One walker handles them all, and each format maps its elements to roles.

roles           the roles that an element can have
block_builder   walks a tree and collects its text into blocks
inline_text     joins raised, lowered and separate pieces of a line so that they do not fuse
table_blocks    makes a table from the blocks of its cells, or unwraps a table that arranges the page
equations       writes MathML and Office Math as one line
html            HTML; `html_roles` maps its elements, with `html_boilerplate`, `html_embedded` and `html_lines`
css, style      find the CSS declarations of an element, and interpret them
markdown        Markdown, which is first converted to HTML
epub            EPUB
docx*           Word documents
pptx*           PowerPoint presentations
odf*            OpenDocument texts and presentations
rtf*            RTF, which is first converted to a tree
ooxml, charts   what Word and PowerPoint files share
office_text     character formats, pictures and embedded objects of all office formats
numbering       counts and formats the numbers of lists
word_fields     the text of fields that store no result
slide_order     the reading order of a slide's boxes
role_tree       makes elements for content that a file stores elsewhere
jats, tei       JATS articles and TEI texts
"""
