"""Takes apart an HTML table that holds a whole page, as accounts that were saved from a spreadsheet do.

Such a table has titles, paragraphs and several tables of figures in one grid.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

MIN_PARAGRAPH_LENGTH = 80  # characters
MIN_PARAGRAPHS = 2
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_NOTE_NUMBER = re.compile(r"\d\d?\.?")

RowTexts = Sequence[str]  # the texts of a row's cells that are not empty


def is_page(rows: Sequence[RowTexts]) -> bool:
    """Return whether a table starts with a title, and has both paragraphs and figures under a header of years."""
    has_paragraphs = sum(map(_is_paragraph, rows)) >= MIN_PARAGRAPHS
    return has_paragraphs and len(next(filter(None, rows))) == 1 and any(map(_has_years, rows))


def split_page(rows: Sequence[RowTexts]) -> Iterator[range]:
    """Yield the rows of each part of a page. A part is either a table or one line of text."""
    starts = [k for k in range(1, len(rows)) if _starts_part(rows[k], rows[k - 1])]
    for start, end in pairwise([0, *starts, len(rows)]):
        grid_rows = [k for k in range(start, end) if len(rows[k]) > 1 and not _is_note_heading(rows[k])]
        first = grid_rows[0] if len(grid_rows) > 1 else end
        yield from (range(k, k + 1) for k in range(start, first))
        yield range(first, end)


def _starts_part(row: RowTexts, above: RowTexts) -> bool:
    if _has_years(row):
        is_upper_tier = len(above) > 1 and above[-1][:1].isalpha()  # such as "Three months ended"
        return not is_upper_tier
    return _is_paragraph(row) or _is_paragraph(above) or _is_note_heading(row)


def _is_paragraph(row: RowTexts) -> bool:
    return len(row) == 1 and len(row[0]) >= MIN_PARAGRAPH_LENGTH and row[0].endswith(".")


def _is_note_heading(row: RowTexts) -> bool:
    return len(row) == 2 and bool(_NOTE_NUMBER.fullmatch(row[0])) and row[1][:1].isalpha()


def _has_years(row: RowTexts) -> bool:
    """Return whether a row ends with a year and the year before it."""
    return len(row) > 1 and all(map(_YEAR.fullmatch, row[-2:])) and int(row[-2]) - int(row[-1]) == 1
