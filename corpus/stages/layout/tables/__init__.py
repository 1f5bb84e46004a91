"""Finds the tables of a page, and their cells.

detection    finds where the tables are
chunks       the pieces of text that cells are made of
columns      finds the columns of a region, from its rules where it has them and otherwise from white space
rows         finds its rows and its header in the same way
cells        combines the columns and rows into a grid of cells
turned       adds the text that is turned by a quarter to its cells
"""
