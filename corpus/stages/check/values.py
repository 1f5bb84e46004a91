"""Checks that every value is valid for its kind. It drops invalid values, because a wrong value is worse than none."""

import re
from collections.abc import Iterator
from datetime import date

from corpus.model.document import Block, Document, Problem, Value

_DECIMAL = r"\d+(?:\.\d+)?"
_NUMBER = re.compile(f"-?{_DECIMAL}")
_FORMATS = {
    "date": re.compile(r"\d{4}(?:-\d\d(?:-\d\d(?:T[\d:]{8})?)?)?|--\d\d-\d\d"),
    "time": re.compile(r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d"),
    "duration": re.compile(f"P(?=.)(?:{_DECIMAL}[YMWD])*(?:T(?:{_DECIMAL}[HMS])+)?"),
}
_CURRENCY = re.compile("[A-Z]{3}")


def is_valid_value(kind: str | None, value: str, unit: str | None = None) -> bool:
    if not _FORMATS.get(kind or "", _NUMBER).fullmatch(value):
        return False
    if kind == "date" and len(value) > 4:
        try:
            date.fromisoformat(f"{value.replace('--', '2000-')}-01"[:10])
        except ValueError:
            return False
    return kind != "money" or unit is None or bool(_CURRENCY.fullmatch(unit))


def check_values(document: Document) -> Iterator[Problem]:
    valid_values = []
    for value in document.values:
        if not _matches_text(value, document):
            yield Problem(
                "bad_offset", f"The value {value.text!r} did not match the text at its offsets, and is dropped."
            )
        elif not is_valid_value(value.kind, value.value, value.unit):
            message = f"{value.text!r} gave {value.value!r}, which is not a valid {value.kind} value, and is dropped."
            yield Problem("bad_value", message, document.blocks[value.block].page)
        else:
            valid_values.append(value)
    document.values = valid_values


def _matches_text(value: Value, document: Document) -> bool:
    blocks = document.blocks
    return 0 <= value.block < len(blocks) and blocks[value.block].text[value.start : value.end] == value.text


def check_cell_values(block_index: int, block: Block) -> Iterator[Problem]:
    for cell in block.cells:
        if cell.value is not None and not is_valid_value(cell.kind, cell.value, cell.unit):
            yield Problem(
                "bad_value", f"{cell.text!r} in block {block_index} gave {cell.value!r}, which is dropped.", cell.page
            )
            cell.kind = cell.value = cell.unit = cell.ambiguous = None
    for end in {cell.period_end for cell in block.cells} - {None}:
        if not is_valid_value("date", end or ""):
            yield Problem(
                "bad_value", f"The period {end} in block {block_index} is not a valid date, and is dropped.", block.page
            )
            for cell in block.cells:
                if cell.period_end == end:
                    cell.period_end = None
