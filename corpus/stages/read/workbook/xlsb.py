"""Reads how the sheets of an XLSB file are displayed. The record types are those of [MS-XLSB]."""

from collections.abc import Iterator
from struct import unpack_from

from corpus.stages.read.package import ZipPackage
from corpus.stages.read.workbook.display import STRUCK, SheetDisplay
from corpus.stages.read.workbook.drawings import iter_drawn_texts
from corpus.stages.read.workbook.number_formats import find_format_code

_WORKBOOK = "xl/workbook.bin"
_ROW, _FONT, _FORMAT, _STYLE, _COLUMNS, _SHEET, _CELL_STYLES = 0, 43, 44, 47, 60, 156, 617
_CELLS = (2, 5, 6, 7, 8, 9)  # numbers and texts, typed in or calculated


class XlsbDisplay:
    def __init__(self, package: ZipPackage) -> None:
        self._package, links = package, package.read_relationships(_WORKBOOK)
        sheets = (record for kind, record in self._iter_records(_WORKBOOK) if kind == _SHEET)
        self._parts = [links.get(_read_string(record, 8), ("", ""))[1] for record in sheets]
        self._codes: list[str] = []
        custom, are_fonts_struck = {}, []
        for kind, record in self._iter_records(dict(links.values()).get("styles", "")):
            if kind == _FORMAT:
                custom[unpack_from("<H", record)[0]] = _read_string(record, 2)
            elif kind == _FONT:
                are_fonts_struck.append(bool(record[2] & 0x08))
            elif kind == _CELL_STYLES:  # The styles before this record are named styles, which no cell refers to.
                self._codes.clear()
            elif kind == _STYLE:
                number, font = unpack_from("<HH", record, 2)
                self._codes.append(
                    STRUCK if any(are_fonts_struck[font : font + 1]) else find_format_code(number, custom)
                )

    def read_sheet(self, index: int, name: str) -> SheetDisplay:
        display, row = SheetDisplay(self._codes), 0
        for kind, record in self._iter_records(self._parts[index]):
            if kind in _CELLS:
                column, style = unpack_from("<iH", record)
                display.add_style(row, column, style)
            elif kind == _ROW:
                row = unpack_from("<I", record)[0] & 0xFFFFF
                if record[11] & 0x10:
                    display.hidden_rows.add(row)
            elif kind == _COLUMNS and record[16] & 0x01:
                display.hide_columns(*unpack_from("<II", record))
        display.text_boxes += iter_drawn_texts(self._package, self._parts[index])
        return display

    def _iter_records(self, part: str) -> Iterator[tuple[int, bytes]]:
        data, offset = self._package.read(part) if part in self._package.names else b"", 0
        while offset < len(data):
            kind, offset = _read_varint(data, offset)
            size, offset = _read_varint(data, offset)
            yield kind, data[offset : offset + size]
            offset += size


def _read_varint(data: bytes, offset: int) -> tuple[int, int]:
    """Return a number that has seven bits in each of up to four bytes, and the offset after it."""
    number = 0
    for length in range(4):
        number |= (data[offset + length] & 0x7F) << 7 * length
        if data[offset + length] < 0x80:
            break
    return number, offset + length + 1


def _read_string(record: bytes, offset: int) -> str:
    return record[offset + 4 : offset + 4 + 2 * unpack_from("<I", record, offset)[0]].decode("utf-16-le", "replace")
