"""Reads formats that are trees of elements. One walker handles them all, and each format maps its elements to roles.

roles           the roles that an element can have
block_builder   walks a tree and collects its text into blocks
inline_text     joins raised, lowered and separate pieces of a line so that they do not fuse
table_blocks    makes a table from the blocks of its cells, or unwraps a table that arranges the page
equations       writes MathML and Office Math as one line
html            HTML; `html_roles` maps its elements, with `html_boilerplate`, `html_embedded` and `html_lines`
css, style      find the CSS declarations of an element, and interpret them
markdown, rtf   Markdown and RTF, which are first converted to HTML
epub            EPUB
docx            Word documents; `docx_styles` reads their styles and list numbering
pptx            PowerPoint presentations
odf             OpenDocument texts and presentations
jats, tei       JATS articles and TEI texts
"""
