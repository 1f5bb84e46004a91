"""Groups the cells of a table by their form, so that each form is parsed only once.

The form of most cells is their text. The form of a plain number is its shape, in which every digit from 1 to 9 is a 2:
"$1,305.70" has the shape "$2,202.20". Numbers of one shape have the same sign, unit, decimals and order of magnitude,
and all scales are powers of ten. So the value of the shape is the value of each of them, except for the digits, which
`restore_digits` puts back.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from corpus.model.cells import CellColumns
from corpus.stages.values.tables.cells import ParsedCell
from corpus.stages.values.tables.stored import StoredForm, find_stored_forms, parse_typed_cell
from corpus.stages.values.tables.text_parser import TableTextParser
from corpus.util import arrays
from corpus.util.arrays import Groups, Integers
from corpus.util.timing import StageTimer
from corpus.values.amounts import is_year

_TO_SHAPE = bytes.maketrans(b"123456789", b"2" * 9)
_ALL_BUT_NONZERO_DIGITS = bytes(byte for byte in range(256) if byte not in b"123456789")
# Two kinds of number depend on their digits. Four digits may be a year, and a spreadsheet's 1 may be 100%.
_NUMBER_SHAPE = re.compile(r"(?![02]{4}(?: €)?$|-?2$)(?:[-−+($€£][-−+($€£ ]{0,4})?[02][02., ]{0,22}[ %)€]{0,4}")
_DIGIT_SLOT = "#"  # This stands for a digit that is still to be restored. No value contains it.
NO_VALUE = 0  # All cells that have no value share this form.


class CellForms:
    """`ids` and `texts` have each cell's form and parsed text. The other attributes have one element for each form."""

    def __init__(self, cells: CellColumns, indices: Integers, text_parser: TableTextParser, timer: StageTimer) -> None:
        """Parse the cells at `indices`."""
        self._parser, self._timer = text_parser, timer
        self.parsed: list[ParsedCell | None] = [None]
        self._years: list[int] = []
        texts, kind_ids, self._kinds = find_stored_forms(cells, indices)
        self.texts = texts
        shapes = arrays.with_text_bytes(texts, arrays.text_bytes(texts).tobytes().translate(_TO_SHAPE))
        self.ids = self._add_forms(shapes, kind_ids, self._parse_shape)
        self._first_text_form = len(self.parsed)
        others = (self.ids == NO_VALUE).nonzero()[0]
        self.ids[others] = self._add_forms(texts.take(others), kind_ids[others], self._parse_text)
        flags = [
            (True, not isinstance(parsed.value, str), parsed.kind == "money", parsed.kind == "percent", parsed.is_dash)
            if parsed
            else (False,) * 5
            for parsed in self.parsed
        ]
        self.is_parsed, self.is_amount, self.is_money, self.is_percent, self.is_dash = np.array(flags).T
        self.is_amount[self._years] = False

    def restore_digits(self, values: Sequence[str], groups: Groups, form: Integers, texts: pa.Array) -> pa.Array:
        """Return the value of each cell, from the values of groups of cells and the form and the text of each cell."""
        is_shape = form < self._first_text_form
        templates = [
            value.replace("2", _DIGIT_SLOT) if has_slots else value
            for value, has_slots in zip(values, is_shape[groups.firsts].tolist(), strict=True)
        ]
        cell_templates = pa.array(templates, pa.string()).take(groups.ids)
        digits = arrays.text_bytes(texts.filter(is_shape)).tobytes().translate(None, _ALL_BUT_NONZERO_DIGITS)
        data = arrays.text_bytes(cell_templates).copy()
        data[data == ord(_DIGIT_SLOT)] = np.frombuffer(digits, np.uint8)
        return arrays.with_text_bytes(cell_templates, data)

    def _add_forms(
        self, texts: pa.Array, kind_ids: Integers, parse: Callable[[str, StoredForm | None], ParsedCell | None]
    ) -> Integers:
        """Parse each distinct text, add a form for it if it has a value, and return the form of each text."""
        ids, distinct = arrays.encode(texts)
        kinds = self._kinds * len(distinct) if len(self._kinds) == 1 else None
        if kinds is None:
            ids, firsts = arrays.group_by(ids, kind_ids)
            distinct, kinds = texts.take(firsts), [self._kinds[k] for k in kind_ids[firsts].tolist()]
        forms = np.full(len(distinct), NO_VALUE, np.int32)
        for index, text in self._timer.with_heartbeats(enumerate(arrays.iter_values(distinct))):
            if parsed := parse(text, kinds[index]):
                forms[index] = len(self.parsed)
                if is_year(text.rstrip(" $€£")) and parsed.kind in ("number", "money"):  # A header may be "2023 £".
                    self._years.append(len(self.parsed))
                self.parsed.append(parsed)
        return forms[ids]

    def _parse_shape(self, shape: str, stored: StoredForm | None) -> ParsedCell | None:
        if (stored and stored.kind != "number") or not _NUMBER_SHAPE.fullmatch(shape):
            return None
        return self._parse_text(shape, stored) if stored else self._parser.number_cell(shape)

    def _parse_text(self, text: str, stored: StoredForm | None) -> ParsedCell | None:
        return parse_typed_cell(text, stored, self._parser.conventions) if stored else self._parser.cell(text)
