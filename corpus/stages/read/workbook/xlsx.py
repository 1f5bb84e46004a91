"""Reads how the sheets of an XLSX file are displayed.

A sheet may have millions of cells, and calamine parses it too. So its XML is only searched for what matters here.
"""

import html
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

import numpy as np
import numpy.typing as npt

from corpus.stages.read.markup.inline_text import format_subscript, format_superscript
from corpus.stages.read.markup.roles import parse_int
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.workbook.display import STRUCK, SheetDisplay, column_name
from corpus.stages.read.workbook.drawings import iter_drawn_texts
from corpus.stages.read.workbook.number_formats import find_format_code
from corpus.stages.read.xml import Element, parse_xml

_WORKBOOK = "xl/workbook.xml"
_PREFIX = re.compile(rb"<(\w+:)worksheet\b")
_ROW_OR_CELL = re.compile(rb"<(row|c)(?=[\s/>])([^<>]*)>")
_POSITION = re.compile(rb'\sr="([A-Z]{0,3})(\d{1,7})"')
_CELL = rb'<c r="([A-Z]{1,3})(\d{1,7})"'
_STYLED_CELL = rb'%s[^<>]*? s="(%%s)"[^<>/]*+>' % _CELL
_FORMULA = rb"%s[^<>]*>\s*<f\b[^<>]*?(?:/>|>([^<]*)</f>)\s*" % _CELL
_NO_RESULT = re.compile(
    rb'(?=<c (?![^<>]* t="str"[^<>]*>\s*<f\b[^<>]*>(?:[^<]*</f>)?\s*<v))%s(?:<v ?/>|<v></v>)?\s*</c>' % _FORMULA
)
_ZERO_RESULT = re.compile(_FORMULA + rb"<v>0</v>")
_OTHER_RESULT = re.compile(rb"(?:</f>|<f\b[^<>]*/>)\s*<v>(?!0?<)")
_SHARED_STRING = re.compile(_CELL + rb'[^<>]* t="s"[^<>]*>\s*<v>(\d{1,9})<')
_INLINE_RUNS = re.compile(_CELL + rb"[^<>]*>\s*(<is>\s*<r>.*?</is>)", re.DOTALL)
_ROW_OR_COLUMNS = re.compile(rb'<(row|col) (?=[^<>]*\b(?:hidden="(?:1|true)"|(?:ht|width)="0"))([^<>]*)>')
_NUMBER_ATTRIBUTE = re.compile(rb'\b(r|min|max)="(\d{1,7})"')
_RUN_STYLES = (b"strike", b"vertAlign")


class XlsxDisplay:
    def __init__(self, package: ZipPackage) -> None:
        self._package = package
        workbook, links = package.read_optional_xml(_WORKBOOK), package.read_relationships(_WORKBOOK)
        self._parts = {
            sheet.get("name"): links[link][1]
            for sheet in workbook.iterfind("{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and link in links
        }
        by_kind = dict(links.values())
        self._codes = _read_codes(package.read_optional_xml(by_kind.get("styles")))
        styles = b"|".join(b"%d" % style for style, code in enumerate(self._codes) if code)
        self._styled_cell = re.compile(_STYLED_CELL % styles) if styles else None
        self._rich_strings = self._read_rich_strings(by_kind.get("sharedStrings", ""))
        # Libraries that cannot calculate store 0 as every result, and ask for a calculation when the file is opened.
        self._may_have_false_zeros = any(
            settings.get("fullCalcOnLoad") in ("1", "true") for settings in workbook.iterfind("{*}calcPr")
        )

    def read_sheet(self, index: int, name: str) -> SheetDisplay:
        display = SheetDisplay(self._codes)
        if (part := self._parts.get(name, "")) not in self._package.names:
            return display
        zeros, are_zeros_false = [], self._may_have_false_zeros
        for xml in _iter_rows(self._package.iter_chunks(part)):
            if self._styled_cell and (cells := self._styled_cell.findall(xml)):
                display.styled.frombytes(_to_numbers(cells).tobytes())
            _find_hidden(xml, display)
            self._find_rich_text(xml, display)
            if b"</f>" in xml or b"<f " in xml:
                _add_formulas(_NO_RESULT.findall(xml), display)
                if are_zeros_false := are_zeros_false and not _OTHER_RESULT.search(xml):
                    zeros += _ZERO_RESULT.findall(xml)
        if are_zeros_false:
            _add_formulas(zeros, display)
        display.text_boxes += iter_drawn_texts(self._package, part)
        return display

    def _read_rich_strings(self, part: str) -> dict[int, tuple[str, str]]:
        xml = self._package.read(part) if part in self._package.names else b""
        if not any(style in xml for style in _RUN_STYLES):
            return {}
        strings = enumerate(parse_xml(xml).iterfind("{*}si"))
        return {index: texts for index, string in strings if (texts := _read_runs(string))}

    def _find_rich_text(self, xml: bytes, display: SheetDisplay) -> None:
        found = []
        if self._rich_strings:
            found += [
                (letters, row, self._rich_strings.get(int(index)))
                for letters, row, index in _SHARED_STRING.findall(xml)
            ]
        if any(style in xml for style in _RUN_STYLES):
            found += [(letters, row, _read_runs(parse_xml(runs))) for letters, row, runs in _INLINE_RUNS.findall(xml)]
        for letters, number, texts in found:
            if texts:
                row, column = int(number) - 1, _to_column(letters)
                display.texts[row][column], struck = texts
                if struck:
                    display.struck.append((row, column, struck))


def _read_codes(styles: Element) -> list[str]:
    custom = {
        int(number): code.get("formatCode", "")
        for code in styles.iterfind("{*}numFmts/{*}numFmt")
        if (number := code.get("numFmtId", "")).isdecimal()
    }
    struck_fonts = {str(index) for index, font in enumerate(styles.iterfind("{*}fonts/{*}font")) if _is_struck(font)}
    return [
        STRUCK
        if style.get("fontId") in struck_fonts
        else find_format_code(parse_int(style.get("numFmtId"), 0, 0), custom)
        for style in styles.iterfind("{*}cellXfs/{*}xf")
    ]


def _is_struck(font: Element) -> bool:
    return any(strike.get("val") not in ("0", "false") for strike in font.iter("{*}strike"))


def _read_runs(string: Element) -> tuple[str, str] | None:
    """Return the displayed and the struck-out text of a string, or None if the styles of its runs do not matter."""
    text = plain = string.findtext("{*}t") or ""
    struck = ""
    for run in string.iterfind("{*}r"):
        plain += (part := re.sub("_x00[01][0-9A-F]_", " ", run.findtext("{*}t") or ""))
        position = next((element.get("val") for element in run.iter("{*}vertAlign")), None)
        if _is_struck(run):
            text, struck = f"{text} ", struck + part
        elif position == "superscript":
            text += format_superscript(part, text)
        else:
            text += format_subscript(part, text) if position == "subscript" else part
    return None if text == plain else (text, struck.strip())


def _iter_rows(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Yield the XML of a sheet in pieces that end with a row. In them, each row and cell starts with its position."""
    pending: list[bytes] = []
    prefix, row, column = None, 0, 0

    def add_position(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        attributes = tag[2].replace(b"'", b'"')
        stated, others = _POSITION.search(attributes), re.sub(rb"\s+", b" ", _POSITION.sub(b"", attributes))
        if tag[1] == b"row":
            row, column = int(stated[2]) if stated else row + 1, -1
            return b'<row r="%d"%s>' % (row, others)
        column = _to_column(stated[1]) if stated else column + 1
        return b'<c r="%s%d"%s>' % (column_name(column).encode(), int(stated[2]) if stated else row, others)

    for chunk in chunks:
        if prefix is None:
            prefix = found[1] if (found := _PREFIX.search(chunk)) else b""
        start, row_end, rest = chunk.rpartition(b"</%srow>" % prefix)
        if row_end:
            xml, pending = b"".join([*pending, start, row_end]), []
            if prefix:
                xml = xml.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
            is_usual = xml.count(b'<c r="') == xml.count(b"<c ") and b"<c>" not in xml
            yield xml if is_usual else _ROW_OR_CELL.sub(add_position, xml)
        pending.append(rest)


def _to_numbers(cells: list[tuple[bytes, bytes, bytes]]) -> npt.NDArray[np.int32]:
    """Convert the letters, row number and style of each cell to its row, column and style."""
    fields = list(chain.from_iterable(cells))
    rows, styles = (np.fromstring(b" ".join(fields[first::3]), np.int32, sep=" ") for first in (1, 2))
    return np.column_stack([rows - 1, np.fromiter(map(_to_column, fields[::3]), np.int32), styles])


def _find_hidden(xml: bytes, display: SheetDisplay) -> None:
    if b"hidden=" in xml or b'ht="0"' in xml or b'width="0"' in xml:
        for tag, attributes in _ROW_OR_COLUMNS.findall(xml):
            numbers = {name: int(number) - 1 for name, number in _NUMBER_ATTRIBUTE.findall(attributes)}
            if tag == b"row":
                display.hidden_rows.update(numbers.values())  # A row has only one of these attributes.
            else:
                display.hide_columns(numbers.get(b"min", 0), numbers.get(b"max", -1))


def _add_formulas(cells: list[tuple[bytes, bytes, bytes]], display: SheetDisplay) -> None:
    for letters, row, formula in cells:
        display.add_formula(int(row) - 1, _to_column(letters), html.unescape(formula.decode(errors="replace")))


@cache
def _to_column(letters: bytes) -> int:
    return 26 * (_to_column(letters[:-1]) + 1) + letters[-1] - ord("A") if letters else -1
