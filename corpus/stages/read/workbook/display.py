"""What a spreadsheet program knows about a sheet besides its values: formats, hidden parts and text boxes."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any

import numpy as np
from python_calamine import CellError

from corpus.stages.read.grid import Displayed, MergedCells, format_plain
from corpus.stages.read.omissions import Omissions, quote
from corpus.stages.read.workbook.number_formats import compile_format

CellRange = tuple[tuple[int, int], tuple[int, int]]  # the (row, column) of the first and the last cell
MAX_COLUMNS = 16_384
MAX_LISTED_RANGES = 10
STRUCK = "\0"  # This takes the place of the format code in a style whose font is struck out.


@dataclass
class SheetDisplay:
    """Rows and columns count from 0 at the corner of the sheet."""

    codes: Sequence[str] = ()  # the format code of each style; it is empty for the General format
    styled: "array[int]" = field(
        default_factory=lambda: array("i")
    )  # row, column and style, for one cell after another
    # These are displayed texts that cannot be derived from the value, by row and column.
    texts: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    struck: list[tuple[int, int, str]] = field(default_factory=list)  # row, column and the text that is left out
    uncalculated: list[tuple[int, int]] = field(default_factory=list)  # formulas that have no stored result
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[CellRange] = field(default_factory=list)  # only for ODS, where calamine does not report them
    text_boxes: list[str] = field(default_factory=list)  # paragraphs

    def add_style(self, row: int, column: int, style: int) -> None:
        if style < len(self.codes) and self.codes[style]:
            self.styled.extend((row, column, style))

    def hide_columns(self, first: int, last: int) -> None:
        self.hidden_columns.update(range(first, min(last + 1, MAX_COLUMNS)))

    def add_formula(self, row: int, column: int, formula: str) -> None:
        """Show a formula in place of its missing result."""
        self.texts[row][column] = f"={formula or '…'}"
        self.uncalculated.append((row, column))

    def apply(self, rows: Iterable[list[Any]], left: int, name: str, omissions: Omissions) -> Iterator[list[Any]]:
        """Yield the rows as they are displayed. They start at the top of the sheet, and at the column `left`."""
        formats = [None if code == STRUCK else compile_format(code) for code in self.codes]
        styled = np.frombuffer(self.styled, np.int32).reshape(-1, 3)
        styled = styled[styled[:, 0] >= 0]
        styled, counts = styled[styled[:, 0].argsort(kind="stable")], np.bincount(styled[:, 0]).tolist()
        cells = zip((styled[:, 1] - left).tolist(), map(formats.__getitem__, styled[:, 2].tolist()), strict=True)
        hidden_columns = self._sort_hidden_columns(left)
        lost_rows, lost_columns = set(), set()
        for number, row in enumerate(rows):
            if number < len(counts):
                for column, display in islice(cells, counts[number]):
                    if 0 <= column < len(row) and (value := row[column]) != "" and type(value) is not CellError:
                        if display is None:
                            self.struck.append((number, column + left, format_plain(value)[1]))
                            row[column] = ""
                        else:
                            row[column] = display(value)
            if number in self.texts:
                _replace_texts(row, self.texts[number], left)
            if number in self.hidden_rows:
                if row.count("") < len(row):
                    lost_rows.add(number)
                continue
            if hidden_columns:
                for column in reversed(hidden_columns[: bisect_left(hidden_columns, left + len(row))]):
                    if row.pop(column - left) != "":
                        lost_columns.add(column)
            yield row
        self._report(lost_rows, lost_columns, f"the sheet {quote(name)}", omissions)

    def find_spans(self, ranges: Iterable[CellRange], left: int) -> MergedCells:
        """Convert merged ranges to spans among the cells that `apply` yields."""
        rows, columns, spans = sorted(self.hidden_rows), self._sort_hidden_columns(left), {}
        for (first_row, first_column), (last_row, last_column) in ranges:
            top, bottom = (row - bisect_left(rows, row) for row in (first_row, last_row + 1))
            start, end = (column - left - bisect_left(columns, column) for column in (first_column, last_column + 1))
            if bottom > top and end > start:
                spans[top, start] = bottom - top, end - start
        return spans

    def _sort_hidden_columns(self, left: int) -> list[int]:
        return sorted(column for column in self.hidden_columns if column >= left)

    def _report(self, rows: set[int], columns: set[int], sheet: str, omissions: Omissions) -> None:
        for noun, numbers, to_name in (("row", rows, lambda row: str(row + 1)), ("column", columns, column_name)):
            if numbers:
                runs = [list(run) for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])]
                names = ["–".join(dict.fromkeys((to_name(run[0][1]), to_name(run[-1][1])))) for run in runs]
                listed = ", ".join(names[:MAX_LISTED_RANGES]) + (", …" if len(names) > MAX_LISTED_RANGES else "")
                omissions.add("hidden_content", f"{noun}{'s' if len(numbers) > 1 else ''} {listed} of {sheet}")
        for row, column, text in self.struck:
            omissions.add("struck_text", f"{quote(text)} in {column_name(column)}{row + 1} of {sheet}")
        if self.uncalculated:
            row, column = self.uncalculated[0]
            omissions.add(
                "unread_content",
                f"the file stores no result for the formulas in {sheet} ({len(self.uncalculated):,}, from "
                f"{column_name(column)}{row + 1} on), so those cells have their formulas as text. To get the results, "
                "open the file in a spreadsheet program, recalculate it and save it",
            )


def _replace_texts(row: list[Any], texts: dict[int, str], left: int) -> None:
    for column, text in texts.items():
        row += [""] * (column - left + 1 - len(row))
        value = row[column - left]
        keeps_value = not isinstance(value, str | Displayed) and not text.startswith("=") and text.strip()
        row[column - left] = Displayed(text, value) if keeps_value else text


def column_name(column: int) -> str:
    return (column_name(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
