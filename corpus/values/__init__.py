"""Finds the amounts, dates and times of a document's prose, and reads its tables as numbers.

tokens, lexicon, conventions   the text, the words of its language, and the habits of the document
numbers, amounts, units, durations, dates, times   each reads one kind of value at one place
labels, scan   which numbers are no amounts, and the pass over a text
tables   scale, currency, row and period for each cell
"""
