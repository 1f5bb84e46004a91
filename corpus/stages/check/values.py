"""Checks that every value is valid for its kind. It drops invalid values, because a wrong value is worse than none."""

import re
from collections.abc import Iterator
from datetime import date

import numpy as np
import pyarrow.compute as pc

from corpus.model.cells import CellColumns, cell_columns
from corpus.model.document import Block, Document, Problem, Value
from corpus.util.arrays import Integers, encode, group_by, iter_values, to_mask

_DECIMAL = r"\d+(?:\.\d+)?"
_NUMBER = re.compile(f"-?{_DECIMAL}")
_WHOLE_NUMBER = f"^{_NUMBER.pattern}$"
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
    cells = cell_columns(block)
    if "value" in cells.optional and len(invalid := _find_invalid_values(cells)):
        for cell in cells.select(invalid):
            yield Problem(
                "bad_value", f"{cell.text!r} in block {block_index} gave {cell.value!r}, which is dropped.", cell.page
            )
        _clear(cells, invalid, "kind", "value", "unit", "ambiguous", "reason")
    for end in cells.get("period_end").unique().to_pylist():
        if end is not None and not is_valid_value("date", end):
            yield Problem(
                "bad_value", f"The period {end} in block {block_index} is not a valid date, and is dropped.", block.page
            )
            _clear(cells, to_mask(pc.equal(cells.get("period_end"), end)).nonzero()[0], "period_end")


def _find_invalid_values(cells: CellColumns) -> Integers:
    """Return the indices of the cells whose value is not valid. Cells that must agree are checked only once."""
    kinds, values, units = map(cells.get, ("kind", "value", "unit"))
    kind_ids, distinct_kinds = encode(kinds)
    has_number_format = np.array([kind not in _FORMATS for kind in distinct_kinds.to_pylist()])[kind_ids]
    is_number = has_number_format & to_mask(pc.match_substring_regex(values, _WHOLE_NUMBER))
    value_ids = np.zeros(len(cells), np.int32)  # All well-formed numbers share one id.
    value_ids[~is_number] = encode(values.filter(~is_number))[0] + 1
    groups = group_by(kind_ids, value_ids, encode(units)[0])
    examples = zip(*(iter_values(array.take(groups.firsts)) for array in (kinds, values, units)), strict=True)
    is_invalid = np.array(
        [value is not None and not is_valid_value(kind, value, unit) for kind, value, unit in examples]
    )
    return is_invalid[groups.ids].nonzero()[0]


def _clear(cells: CellColumns, indices: Integers, *names: str) -> None:
    cells.assign(indices, np.zeros_like(indices), **{name: [None] for name in names})
