"""A dataset, or one document, in the formats of other tools.

To add a format, write a function from a Record to text or bytes, and name it in `formats.FORMATS`.
"""
