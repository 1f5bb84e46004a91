"""The document model: blocks, glyph arrays and text normalisation."""
