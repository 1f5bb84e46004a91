"""Finds the tables of a page, and their cells.

These modules find where the tables are:

detection      from the labels of the model
grids          in grids of rules
chunks         lists the phrases in a box
area           holds the result

`structure` turns an area into tables, in these steps:

turned         adds text that is turned by a quarter
words          puts the words into lines, with `leaders` and `numbers`
fragments      groups them into the texts that one cell has on one line
columns        finds the columns, with `extents`
rules          relates the drawn rules to lines and columns
lines          sums up each line
stacks         separates stacked tables, and leaves out titles and notes
header_lines   decides where the header ends
header         arranges the header in tiers, with `header_spans`
rows           finds the rows of the body
cells          combines the header, the columns and the rows

Later, `joining` joins the parts of a table across pages, and `block` builds its block.
"""
