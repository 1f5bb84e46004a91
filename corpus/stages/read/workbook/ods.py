"""Reads how the sheets of an ODS file are displayed. The file stores each cell's displayed text beside its value."""

import io
from collections.abc import Callable

from lxml import etree

from corpus.stages.read.markup.inline_text import format_superscript
from corpus.stages.read.markup.roles import parse_int
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.tables import check_cell_count
from corpus.stages.read.workbook.display import MAX_COLUMNS, SheetDisplay
from corpus.stages.read.xml import Element

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_SHEET, _ROW, _COLUMN, _PARAGRAPH = f"{_TABLE}table", f"{_TABLE}table-row", f"{_TABLE}table-column", f"{_TEXT}p"
_SPACES = (f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break")
MAX_ROWS = 1 << 20


class OdsDisplay:
    def __init__(self, package: ZipPackage, max_cells: int, heartbeat: Callable[[], None]) -> None:
        self._sheets: dict[str, SheetDisplay] = {}
        self._struck_styles: set[str] = set()
        self._raised_styles: set[str] = set()
        self._column_styles: list[str | None] = []
        self._max_cells, self._cell_count = max_cells, 0
        display, top = SheetDisplay(), 0
        tags = (f"{_STYLE}style", _SHEET, _ROW, _COLUMN, f"{_TABLE}shapes")
        content = io.BytesIO(package.read("content.xml"))
        for _, element in etree.iterparse(content, tag=tags, resolve_entities=False, remove_comments=True):
            if element.tag == _ROW:
                count = parse_int(element.get(f"{_TABLE}number-rows-repeated"))
                self._read_row(element, range(top, min(top + count, MAX_ROWS)), display)
                top += count
                if not top % 10_000:
                    heartbeat()
            elif element.tag == _COLUMN:
                first = len(self._column_styles)
                count = min(parse_int(element.get(f"{_TABLE}number-columns-repeated")), MAX_COLUMNS - first)
                self._column_styles += [element.get(f"{_TABLE}default-cell-style-name")] * count
                if _is_hidden(element):
                    display.hide_columns(first, first + count - 1)
            elif element.tag == _SHEET:
                self._sheets[element.get(f"{_TABLE}name", "")] = display
                display, top, self._column_styles, self._cell_count = SheetDisplay(), 0, [], 0
            elif element.tag == f"{_STYLE}style":
                self._read_style(element)
            else:
                display.text_boxes += [self._read_text(part, []) for part in element.iter(_PARAGRAPH)]
            element.clear()

    def read_sheet(self, index: int, name: str) -> SheetDisplay:
        return self._sheets.get(name, SheetDisplay())

    def _read_style(self, style: Element) -> None:
        for properties in style.iterfind(f"{_STYLE}text-properties"):
            if properties.get(f"{_STYLE}text-line-through-style", "none") != "none":
                self._struck_styles.add(style.get(f"{_STYLE}name", ""))
            if properties.get(f"{_STYLE}text-position", "0").startswith(("super", *"123456789")):
                self._raised_styles.add(style.get(f"{_STYLE}name", ""))

    def _read_row(self, row: Element, rows: range, display: SheetDisplay) -> None:
        left, has_content = 0, False
        for cell in row:
            count = parse_int(repeated) if (repeated := cell.get(f"{_TABLE}number-columns-repeated")) else 1
            if len(cell) or cell.get(f"{_TABLE}formula"):
                has_content = True
                self._read_cell(cell, rows, range(left, min(left + count, MAX_COLUMNS)), display)
            left += count
        if has_content and _is_hidden(row):
            display.hidden_rows.update(rows)

    def _read_cell(self, cell: Element, rows: range, columns: range, display: SheetDisplay) -> None:
        top, left = rows.start, columns.start
        height, width = cell.get(f"{_TABLE}number-rows-spanned"), cell.get(f"{_TABLE}number-columns-spanned")
        if height or width:
            display.merged.append(((top, left), (top + parse_int(height) - 1, left + parse_int(width) - 1)))
        paragraphs: list[str] = []
        struck: list[str] = []
        for child in cell:
            if child.tag == _PARAGRAPH:
                paragraphs.append(self._read_text(child, struck))
            elif child.tag != f"{_OFFICE}annotation":
                display.text_boxes += [self._read_text(part, []) for part in child.iter(_PARAGRAPH)]
        text, value = " ".join(paragraphs), cell.get(f"{_OFFICE}value")
        if not paragraphs and (formula := cell.get(f"{_TABLE}formula")) and not cell.get(f"{_OFFICE}value-type"):
            display.add_formula(top, left, formula.partition("=")[2])
        if self._struck_styles and text:
            default_style = self._column_styles[left] if left < len(self._column_styles) else None
            if cell.get(f"{_TABLE}style-name", default_style) in self._struck_styles:
                text, struck = "", [text]
        if struck:
            display.struck.append((top, left, " ".join(struck)))
        is_plain_string = len(cell) == 1 and not len(cell[0]) and cell.get(f"{_OFFICE}value-type") == "string"
        if paragraphs and text != value and (struck or not is_plain_string or cell.get(f"{_TABLE}formula")):
            self._cell_count += len(rows) * len(columns)
            check_cell_count(self._cell_count, self._max_cells)
            for row in rows:
                display.texts[row].update(dict.fromkeys(columns, text))

    def _read_text(self, element: Element, struck: list[str]) -> str:
        """Return the displayed text of a paragraph or a span, and add its struck-out parts to `struck`."""
        text: str = element.text or ""
        for child in element:
            part, style = (
                " " if child.tag in _SPACES else self._read_text(child, struck),
                child.get(f"{_TEXT}style-name"),
            )
            if style in self._struck_styles:
                struck.append(part)
                part = " "
            text += (format_superscript(part, text) if style in self._raised_styles else part) + (child.tail or "")
        return text


def _is_hidden(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility") in ("collapse", "filter")
