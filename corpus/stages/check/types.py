"""Every value parses as its kind. One that does not is dropped, since no value is better than a wrong one."""

import re
from collections.abc import Iterator
from datetime import date

from corpus.model.document import Block, Document, Problem, Value

_DECIMAL = r"\d+(?:\.\d+)?"
_NUMBER = re.compile(f"-?{_DECIMAL}")
_FORMS = {
    "date": re.compile(r"\d{4}(?:-\d\d(?:-\d\d(?:T[\d:]{8})?)?)?|--\d\d-\d\d"),
    "time": re.compile(r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d"),
    "duration": re.compile(f"P(?=.)(?:{_DECIMAL}[YMWD])*(?:T(?:{_DECIMAL}[HMS])+)?"),
}
_CURRENCY = re.compile("[A-Z]{3}")


def parses(kind: str | None, value: str, unit: str | None = None) -> bool:
    if not _FORMS.get(kind or "", _NUMBER).fullmatch(value):
        return False
    if kind == "date" and len(value) > 4:
        try:
            date.fromisoformat(f"{value.replace('--', '2000-')}-01"[:10])
        except ValueError:
            return False
    return kind != "money" or unit is None or bool(_CURRENCY.fullmatch(unit))


def check_values(document: Document) -> Iterator[Problem]:
    sound = []
    for value in document.values:
        if not _is_in_place(value, document):
            yield Problem("bad_offset", f"The value {value.text!r} was not at its place, and is dropped.")
        elif not parses(value.kind, value.value, value.unit):
            message = f"{value.text!r} gave {value.value!r}, which is no {value.kind}, and is dropped."
            yield Problem("bad_value", message, document.blocks[value.block].page)
        else:
            sound.append(value)
    document.values = sound


def _is_in_place(value: Value, document: Document) -> bool:
    blocks = document.blocks
    return 0 <= value.block < len(blocks) and blocks[value.block].text[value.start : value.end] == value.text


def check_cell_values(number: int, block: Block) -> Iterator[Problem]:
    for cell in block.cells:
        if cell.value is not None and not parses(cell.kind, cell.value, cell.unit):
            yield Problem(
                "bad_value", f"{cell.text!r} in block {number} gave {cell.value!r}, which is dropped.", cell.page
            )
            cell.kind = cell.value = cell.unit = cell.ambiguous = None
    for end in {cell.period_end for cell in block.cells} - {None}:
        if not parses("date", end or ""):
            yield Problem("bad_value", f"The period {end} in block {number} is no date, and is dropped.", block.page)
            for cell in block.cells:
                cell.period_end = None if cell.period_end == end else cell.period_end
