"""Gives each number in a table its value, unit, row and period. It works on blocks, and therefore for every format.

Each table is first read alone:

table            what a table states: its columns, its sections, its scale and its currency
rows             the label, the parents and the hints of each row
grid             the division of a table into header, row labels and values
cells            the parser for the text of one cell
stored           the relation of a spreadsheet's displayed text to its stored value
forms            the groups of cells that are parsed only once
hints            the scale, currency and unit that a text states
periods          the period that a text states
text_parser      a cache around `cells`, `hints` and `periods`
surroundings     the hints and the period in the text around a table
headers          the label, the hints and the period of each column
outline          the parent rows of each row
words            the words that tables use, for one language

Then the rest of the document settles what a table leaves open:

report           the order of these steps, and the choice of a scale and a currency
declarations     the scales that are stated once for many pages
fiscal_calendar  the days on which the report's years and quarters end
row_timings      the time that the label of a row and the headings above it name
timeline         the period of each cell
repeats          the figures that are printed in several tables
measures         the choice of the hints that apply to one number
filling          the values of the cells
"""
