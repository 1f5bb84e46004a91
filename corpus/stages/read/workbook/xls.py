"""Reads how the sheets of an XLS file are displayed. The record types are those of [MS-XLS]."""

import io
from collections.abc import Iterator
from struct import unpack_from

import olefile

from corpus.stages.read.workbook.display import STRUCK, SheetDisplay
from corpus.stages.read.workbook.number_formats import find_format_code

_BOF, _EOF, _CONTINUE, _SHEET, _FONT, _FORMAT, _STYLE = 0x809, 0x0A, 0x3C, 0x85, 0x31, 0x41E, 0xE0
_ROW, _COLUMNS, _NUMBERS, _OBJECT, _TEXT_BOX, _CHART_TEXT = 0x208, 0x7D, 0xBD, 0x5D, 0x1B6, 0x100D
_CELLS = (0x203, 0x27E, 0x06, 0xFD, 0x204)  # two kinds of number, a formula, and two kinds of text
_BIFF8, _COMMENT = 0x600, 0x19  # the version since Excel 97; a type of object
_MISSING_FONT = 4  # Fonts are numbered without this number.


class XlsDisplay:
    def __init__(self, data: bytes) -> None:
        with olefile.OleFileIO(io.BytesIO(data)) as file:
            self._stream: bytes = file.openstream("Workbook" if file.exists("Workbook") else "Book").read()
        self._is_unicode = unpack_from("<H", self._stream, 4)[0] >= _BIFF8
        self._offsets: list[int] = []
        self._codes: list[str] = []
        custom, are_fonts_struck = {}, []
        for kind, record in self._iter_records(0):
            if kind == _SHEET:
                self._offsets.append(unpack_from("<I", record)[0])
            elif kind == _FONT:
                are_fonts_struck.append(bool(record[2] & 0x08))
                if len(are_fonts_struck) == _MISSING_FONT:
                    are_fonts_struck.append(False)
            elif kind == _FORMAT:
                code = _decode(record[4:]) if self._is_unicode else record[3:].decode("cp1252", "replace")
                custom[unpack_from("<H", record)[0]] = code
            elif kind == _STYLE:
                font, number = unpack_from("<HH", record)
                self._codes.append(
                    STRUCK if any(are_fonts_struck[font : font + 1]) else find_format_code(number, custom)
                )

    def read_sheet(self, index: int, name: str) -> SheetDisplay:
        display, is_comment, missing_characters = SheetDisplay(self._codes), False, 0
        for kind, record in self._iter_records(self._offsets[index]):
            if kind in _CELLS:
                display.add_style(*unpack_from("<HHH", record))
            elif kind == _NUMBERS:
                row, first = unpack_from("<HH", record)
                for column, offset in enumerate(range(4, len(record) - 2, 6), first):
                    display.add_style(row, column, unpack_from("<H", record, offset)[0])
            elif kind == _ROW and record[12] & 0x20:
                display.hidden_rows.add(unpack_from("<H", record)[0])
            elif kind == _COLUMNS and record[8] & 0x01:
                display.hide_columns(*unpack_from("<HH", record))
            elif kind == _OBJECT:
                is_comment = record[4] == _COMMENT
            elif kind == _TEXT_BOX and not is_comment:
                missing_characters = unpack_from("<H", record, 10)[0]
                display.text_boxes.append("")
            elif kind == _CONTINUE and missing_characters > 0:
                display.text_boxes[-1] += (text := _decode(record)[:missing_characters])
                missing_characters -= len(text)
            elif kind == _CHART_TEXT and self._is_unicode:
                display.text_boxes.append(_decode(record[3:]))
        return display

    def _iter_records(self, offset: int) -> Iterator[tuple[int, bytes]]:
        """Yield the records of the workbook's header or of one sheet, with those of the charts in it."""
        depth = 0
        while offset + 4 <= len(self._stream):
            kind, size = unpack_from("<HH", self._stream, offset)
            depth += (kind == _BOF) - (kind == _EOF)
            if not depth:
                return
            if depth == 1 or kind not in _CELLS:  # A chart has copies of its values.
                yield kind, self._stream[offset + 4 : offset + 4 + size]
            offset += 4 + size


def _decode(string: bytes) -> str:
    """The first byte says whether a character has one byte or two."""
    return string[1:].decode("utf-16-le" if string[0] & 1 else "latin-1", "replace")
