"""Relates the displayed text of a spreadsheet's cell to its stored value.

The text has the symbol, and the value has the exact digits. The two may also differ by a power of ten: 0.052 is
displayed as 5.2%, and 8120000 as 8,120. That power is found by comparing them. So the result is the same for a cell of
an earlier dataset, whose value has already been scaled.
"""

import re
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus.model.cells import CellColumns
from corpus.model.document import ValueKind
from corpus.stages.values.tables.cells import ParsedCell, parse_cell
from corpus.util import arrays
from corpus.util.arrays import Integers
from corpus.values.conventions import DocumentConventions

MIN_SCALE_POWER = 3  # A format divides a number by thousands.
_TO_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_ALL_BUT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")
_ONE_NUMBER = re.compile(r"([^0]*?)([.,]?0(?:[0.,' ]*0)?)([^0]*)")


class StoredForm(NamedTuple):
    """What the cells of a spreadsheet have in common if they differ only in their digits."""

    kind: ValueKind
    display: str = ""  # the displayed text with 1 for the number, such as "$1"; empty if the text is the plain value
    decimals: int = 0  # the displayed decimal places
    scale: int = 1  # The stored value is this many times the displayed number.
    shows_zero: bool = False


def find_stored_forms(cells: CellColumns, indices: Integers) -> tuple[pa.Array, Integers, list[StoredForm | None]]:
    """Return the text to parse for each cell, an id for each cell, and the forms that the ids stand for.

    For a typed cell, the text to parse is its exact value in the displayed scale. Other cells have no form.
    """
    texts, is_typed = cells.text.take(indices), cells.is_typed[indices]
    if not is_typed.any():
        return texts, np.zeros(len(indices), np.int8), [None]
    values = pc.if_else(is_typed, pc.coalesce(cells.get("value").take(indices), texts), texts)
    kind_ids, kinds = arrays.encode(pc.fill_null(cells.get("kind").take(indices), "number"))
    forms: list[StoredForm | None] = [None, *map(StoredForm, kinds.to_pylist())]
    ids = np.where(is_typed, kind_ids + 1, 0)
    is_number = np.array([form == StoredForm("number") for form in forms])[ids]
    is_formatted = is_number & arrays.to_mask(pc.not_equal(values, texts))
    if is_formatted.any():
        numbers, form_ids, new_forms = _compare(texts.filter(is_formatted), values.filter(is_formatted))
        ids[is_formatted] = form_ids + len(forms)
        return pc.replace_with_mask(values, is_formatted, numbers), ids, [*forms, *new_forms]
    return values, ids, forms


def _compare(texts: pa.Array, values: pa.Array) -> tuple[pa.Array, Integers, list[StoredForm]]:
    """Return the values in the displayed scale, the id of each one's form, and the forms."""
    data = arrays.text_bytes(texts).tobytes()
    mask_ids, masks = arrays.encode(arrays.with_text_bytes(texts, data.translate(_TO_ZEROS)))
    # Fractions, telephone numbers and the like do not match. They are taken at their stored value.
    matches = [_ONE_NUMBER.fullmatch(mask) for mask in masks.to_pylist()]
    is_comparable = np.array([found is not None for found in matches])[mask_ids]
    lengths = np.array([mask.count("0") for mask in masks.to_pylist()])[mask_ids]
    offsets = pa.py_buffer(np.append(0, lengths.cumsum()).astype(np.int32))
    digits = pa.StringArray.from_buffers(len(texts), offsets, pa.py_buffer(data.translate(None, _ALL_BUT_DIGITS)))
    displayed = pc.if_else(is_comparable, digits, "0").cast(pa.float64()).to_numpy()
    stored = np.abs(values.cast(pa.float64()).to_numpy())
    is_known = (displayed > 0) & (stored > 0) & np.isfinite(displayed + stored)
    shift = np.rint(np.log10(np.where(is_known, stored, 1) / np.where(is_known, displayed, 1))).astype(int)
    percent = np.array([2 if found and "%" in found[0] else 0 for found in matches])[mask_ids]
    # An ODS file has the separators of its author. The one that explains more of the numbers is the decimal separator.
    candidates = [
        np.array([found[2].partition(point)[2].count("0") if found else 0 for found in matches])[mask_ids]
        for point in ".,"
    ]
    decimals = max(candidates, key=lambda places: np.count_nonzero(is_known & (shift + places + percent == 0)))
    powers = np.where(is_known, shift + decimals, -percent)
    shows_zero = is_comparable & (displayed == 0) & (stored >= 1)
    is_shifted = powers != 0
    if is_shifted.any():
        pairs = zip(arrays.iter_values(values.filter(is_shifted)), powers[is_shifted].tolist(), strict=True)
        shifted = [f"{Decimal(value).scaleb(-power).normalize():f}" for value, power in pairs]
        values = pc.replace_with_mask(values, is_shifted, pa.array(shifted, pa.string()))
    groups, forms = arrays.group_by(mask_ids, powers - powers.min(), shows_zero), []
    for first in groups.firsts.tolist():
        found, power = matches[mask_ids[first]], int(powers[first])
        display = f"{found[1]}1{found[3]}" if found else ""
        scale = 10**power if power >= MIN_SCALE_POWER else 1
        forms.append(StoredForm("number", display, int(decimals[first]), scale, bool(shows_zero[first])))
    return values, groups.ids, forms


def parse_typed_cell(text: str, form: StoredForm, conventions: DocumentConventions) -> ParsedCell:
    """Parse the value of a spreadsheet's cell. Its decimal separator is a point in every language."""
    if form.kind in ("date", "time", "duration"):
        return ParsedCell(form.kind, text, is_complete=True)
    number = Decimal(text)
    if not form.display:
        return ParsedCell("number", number, decimals=len(text.partition(".")[2]), is_typed=True)
    plain = ParsedCell("number", number, decimals=form.decimals, is_complete=form.shows_zero, scale=form.scale)
    one = None if form.display == "1" else parse_cell(form.display, conventions)
    if one is None or isinstance(one.value, str) or (form.scale > 1 and one.kind == "quantity"):
        # Without a percent sign, a small number in a column of percentages may still be a fraction.
        return plain._replace(is_typed=True)
    factor = abs(one.value).normalize()
    if factor.as_tuple().digits != (1,):
        return plain
    if form.shows_zero or (one.is_complete and form.scale > 1):
        return plain._replace(kind=one.kind, value=number * form.scale, unit=one.unit, is_complete=True)
    return plain._replace(kind=one.kind, value=number * factor, unit=one.unit, is_complete=one.is_complete)
