"""Writes a table as an Excel workbook, column by column.

The usual libraries write one cell at a time, so exporting a corpus's tokens with them takes longer than the run itself.
This module cannot write a formula. Rows and cells have no references such as "A1". The format allows that, and it means
that a batch of rows can be formatted before its position is known.
"""

import zipfile
from collections.abc import Iterable, Iterator
from string import ascii_uppercase
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MAX_SHEET_ROWS = 1_048_576  # Excel's limit
MAX_SHEET_BYTES = 1_500_000_000  # A member of the ZIP file that is over 2 GB would need ZIP64.
MAX_CELL_CHARACTERS = 32_767  # Excel's limit, in which an emoji counts twice
_PLAIN_NUMBER = r"^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$"
_MAX_DIGITS = 15  # Excel keeps this many significant digits.
_ESCAPES = (
    ("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), (r"\r", "&#13;"), ("_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1"),
    (r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]", "\ufffd"),
)  # fmt: skip
_ANY_ESCAPE = "|".join(pattern for pattern, _ in _ESCAPES)
_SCHEMAS_URL = "http://schemas.openxmlformats.org"
_MAIN_NAMESPACE = f"{_SCHEMAS_URL}/spreadsheetml/2006/main"
_RELS_NAMESPACE = f"{_SCHEMAS_URL}/officeDocument/2006/relationships"
_CONTENT_TYPE_PREFIX = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_COLUMN_WIDTHS = {"source": 40, "text": 50, "title": 50, "row_label": 40, "row_path": 30, "section": 30, "error": 50}
_DEFAULT_COLUMN_WIDTH = 15  # characters


def format_rows(name: str, table: pa.Table) -> pa.Array:
    """Return each row as XML. A `value` that is a decimal becomes a numeric cell."""
    cells, overflows = [], []
    for column_name, column in _select_columns(table).items():
        if column.type == pa.bool_():
            cells.append(_format_value_cells('<c t="b"><v>', column.cast(pa.int8()).cast(pa.string())))
        elif column.type != pa.string():
            cells.append(
                _format_value_cells("<c><v>", pc.if_else(pc.is_finite(column), column, None).cast(pa.string()))
            )
        else:
            column, overflow = _split_long_texts(column)
            overflows += overflow
            cells.append(
                format_text_cells(column, column_name == "value" or (name == "forms" and column_name != "source"))
            )
    return pc.binary_join_element_wise("<row>", *cells, *overflows, "</row>", pa.scalar("", pa.string()))


def write_workbook(file: IO[bytes], name: str, empty_table: pa.Table, batches: Iterable[pa.Array]) -> None:
    """Write batches from `format_rows` as a workbook. Rows that do not fit on one sheet continue on the next."""
    names = list(_select_columns(empty_table))
    header = "".join(format_text_cells(pa.array(names), False).to_pylist())
    widths = [_COLUMN_WIDTHS.get(column, _DEFAULT_COLUMN_WIDTH) for column in names]
    write_sheets(file, name, format_sheet_start(header, widths), batches)


def format_sheet_start(header_cells: str, widths: Iterable[int], frozen_columns: int = 0) -> str:
    """Return the XML of a sheet up to the end of its header row, which stays in view."""
    split = f'xSplit="{frozen_columns}" ' if frozen_columns else ""
    pane = f'<pane {split}ySplit="1" topLeftCell="{ascii_uppercase[frozen_columns]}2" state="frozen"/>'
    columns = "".join(
        f'<col min="{number}" max="{number}" width="{width}" customWidth="1"/>'
        for number, width in enumerate(widths, 1)
    )
    return (
        f'<worksheet xmlns="{_MAIN_NAMESPACE}"><sheetViews><sheetView workbookViewId="0">{pane}</sheetView>'
        f"</sheetViews><cols>{columns}</cols><sheetData><row>{header_cells}</row>"
    )


def write_sheets(file: IO[bytes], name: str, sheet_start: str, batches: Iterable[pa.Array], styles: str = "") -> None:
    """`batches` have the XML of the rows. `styles` is the content of the style sheet, if the cells refer to one."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        chunks, count = _split_into_sheets(batches), 0
        chunk: memoryview | None = None
        while chunk is None:
            count += 1
            with package.open(f"xl/worksheets/sheet{count}.xml", "w") as sheet:
                sheet.write(sheet_start.encode())
                while chunk := next(chunks, memoryview(b"")):
                    sheet.write(chunk)
                sheet.write(b"</sheetData></worksheet>")
        sheet_names = [name, *(f"{name} {number + 1}" for number in range(1, count))]
        for path, text in _build_package_files(sheet_names, styles).items():
            package.writestr(path, f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{text}')


def _split_into_sheets(batches: Iterable[pa.Array]) -> Iterator[memoryview | None]:
    """Yield the bytes of the rows, and None where one sheet ends and the next begins."""
    rows, size = 1, 0
    for batch in batches:
        while len(batch):
            if rows == MAX_SHEET_ROWS or size > MAX_SHEET_BYTES:
                yield None
                rows, size = 1, 0
            fitting, batch = batch[: MAX_SHEET_ROWS - rows], batch[MAX_SHEET_ROWS - rows :]
            _, offsets, data = fitting.buffers()
            first, last = np.frombuffer(offsets, np.int32)[[fitting.offset, fitting.offset + len(fitting)]].tolist()
            yield memoryview(data)[first:last]
            rows, size = rows + len(fitting), size + last - first


def _select_columns(table: pa.Table) -> dict[str, pa.Array]:
    """Return the columns to write. `number` is omitted where `value` holds the same number."""
    has_redundant_number = {"number", "value", "kind"} <= set(table.column_names)
    return {
        name: table[name].combine_chunks()
        for name in table.column_names
        if name != "number" or not has_redundant_number
    }


def _split_long_texts(texts: pa.Array) -> tuple[pa.Array, list[pa.Array]]:
    """Cut the texts to fit a cell. Also return the XML of the overflow cells, which go after the last column."""
    long_rows = pc.indices_nonzero(pc.greater(pc.binary_length(texts), MAX_CELL_CHARACTERS)).to_pylist()
    if not long_rows:
        return texts, []
    first_cells, overflows = texts.to_pylist(), [""] * len(texts)
    for row in long_rows:
        text = first_cells[row]
        step = MAX_CELL_CHARACTERS if max(text) <= "\uffff" else MAX_CELL_CHARACTERS // 2
        first_cells[row], *remainder = (text[start : start + step] for start in range(0, len(text), step))
        overflows[row] = "".join(format_text_cells(pa.array(remainder, pa.string()), False).to_pylist())
    return pa.array(first_cells, pa.string()), [pa.array(overflows)]


def format_text_cells(texts: pa.Array, convert_numbers: bool) -> pa.Array:
    encoded = texts.dictionary_encode()
    distinct = escaped = encoded.dictionary
    if pc.any(pc.match_substring_regex(distinct, _ANY_ESCAPE)).as_py():
        for pattern, replacement in _ESCAPES:
            escaped = pc.replace_substring_regex(escaped, pattern, replacement)
    is_padded = pc.match_substring_regex(distinct, r"^\s|\s$|\n")
    start_tags = pc.if_else(is_padded, '<c t="inlineStr"><is><t xml:space="preserve">', '<c t="inlineStr"><is><t>')
    cells = pc.binary_join_element_wise(start_tags, escaped, "</t></is></c>", "")
    if convert_numbers:
        is_number = pc.match_substring_regex(distinct, _PLAIN_NUMBER)
        is_exact = pc.less_equal(pc.count_substring_regex(pc.utf8_trim(distinct, "-0."), r"\d"), _MAX_DIGITS)
        cells = pc.if_else(pc.and_(is_number, is_exact), _format_value_cells("<c><v>", distinct), cells)
    return cells.take(encoded.indices).fill_null("<c/>")


def _format_value_cells(start_tag: str, values: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(start_tag, values, "</v></c>", "").fill_null("<c/>")


def _build_package_files(sheets: list[str], styles: str) -> dict[str, str]:
    """Return the path and XML of each file that describes the contents of the workbook."""

    def format_relationships(*targets: tuple[str, str]) -> str:
        links = (
            f'<Relationship Id="r{number}" Type="{_RELS_NAMESPACE}/{kind}" Target="{target}"/>'
            for number, (kind, target) in enumerate(targets, 1)
        )
        return f'<Relationships xmlns="{_SCHEMAS_URL}/package/2006/relationships">{"".join(links)}</Relationships>'

    paths = [f"worksheets/sheet{number}.xml" for number in range(1, len(sheets) + 1)]
    parts = dict.fromkeys(paths, "worksheet") | ({"styles.xml": "styles"} if styles else {})
    kinds = {"workbook.xml": "sheet.main"} | parts
    types = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_CONTENT_TYPE_PREFIX}.{kind}+xml"/>'
        for path, kind in kinds.items()
    )
    default = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    sheet_list = "".join(
        f'<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>' for number, name in enumerate(sheets, 1)
    )
    book = f"<bookViews><workbookView/></bookViews><sheets>{sheet_list}</sheets>"
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS_URL}/package/2006/content-types">{default}{types}</Types>',
        "_rels/.rels": format_relationships(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN_NAMESPACE}" xmlns:r="{_RELS_NAMESPACE}">{book}</workbook>',
        "xl/_rels/workbook.xml.rels": format_relationships(*((kind, path) for path, kind in parts.items())),
    } | ({"xl/styles.xml": f'<styleSheet xmlns="{_MAIN_NAMESPACE}">{styles}</styleSheet>'} if styles else {})
