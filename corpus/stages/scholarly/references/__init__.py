"""Finds and parses the references of an article.

bibliography   finds the reference lists and splits them into entries
footnotes      finds the full references in footnotes and endnotes
parser         extracts the fields of a reference with a CRF
features       computes the features for that CRF
citations      links the citations in the text to their references
"""
