"""Reads formats that are trees of elements. One walker handles them all, and each format maps its elements to roles.

roles           the roles that an element can have
block_builder   walks a tree and collects its text into blocks
equations       writes MathML and Office Math as one line
html            HTML
markdown, rtf   Markdown and RTF, which are first converted to HTML
epub            EPUB
docx            Word documents; `docx_styles` reads their styles and list numbering
pptx            PowerPoint presentations
odf             OpenDocument texts and presentations
jats, tei       JATS articles and TEI texts
"""
