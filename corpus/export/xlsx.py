"""Writes a table as a workbook, column by column.

The libraries take a cell at a time, and need longer for a corpus's tokens than the run did. Nothing here can write a
formula. Rows and cells carry no references, which is allowed, so a piece can be made before its place is known.
"""

import zipfile
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SHEET_ROWS = 1_048_576  # Excel's limit
SHEET_BYTES = 1_500_000_000  # over 2 GB, a member of the file would need ZIP64
CELL_CHARACTERS = 32_767  # Excel's limit, in which an emoji counts twice
_PLAIN_NUMBER = r"^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$"
_MOST_DIGITS = 15  # that Excel keeps
_ESCAPES = (
    ("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), (r"\r", "&#13;"), ("_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1"),
    (r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]", "\ufffd"),
)  # fmt: skip
_ANY_ESCAPE = "|".join(pattern for pattern, _ in _ESCAPES)
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _RELATED = f"{_SCHEMAS}/spreadsheetml/2006/main", f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_FROZEN = '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" state="frozen"/></sheetView></sheetViews>'  # noqa: E501
_WIDE = {"source": 40, "text": 50, "title": 50, "row_label": 40, "row_path": 30, "section": 30, "error": 50}


def rows_of(name: str, table: pa.Table) -> pa.Array:
    """Each row as XML. A value that is a decimal becomes a number, so the column `number` is not needed."""
    cells, rests = [], []
    for column, own in _shown(table).items():
        if own.type == pa.bool_():
            cells.append(_around('<c t="b"><v>', own.cast(pa.int8()).cast(pa.string())))
        elif own.type != pa.string():
            cells.append(_around("<c><v>", pc.if_else(pc.is_finite(own), own, None).cast(pa.string())))
        else:
            own, rest = _fitted(own)
            rests += rest
            cells.append(_texts(own, column == "value" or (name == "forms" and column != "source")))
    return pc.binary_join_element_wise("<row>", *cells, *rests, "</row>", pa.scalar("", pa.string()))


def write_workbook(file: IO[bytes], name: str, empty: pa.Table, pieces: Iterable[pa.Array]) -> None:
    """What one sheet cannot hold goes on in another."""
    names = list(_shown(empty))
    header = "".join(_texts(pa.array(names), False).to_pylist())
    widths = (
        f'<col min="{n}" max="{n}" width="{_WIDE.get(own, 15)}" customWidth="1"/>' for n, own in enumerate(names, 1)
    )
    start = f'<worksheet xmlns="{_MAIN}">{_FROZEN}<cols>{"".join(widths)}</cols><sheetData><row>{header}</row>'
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        chunks, count = _by_sheet(pieces), 0
        chunk: memoryview | None = None
        while chunk is None:
            count += 1
            with package.open(f"xl/worksheets/sheet{count}.xml", "w") as sheet:
                sheet.write(start.encode())
                while chunk := next(chunks, memoryview(b"")):
                    sheet.write(chunk)
                sheet.write(b"</sheetData></worksheet>")
        for path, text in _frame([name, *(f"{name} {number + 1}" for number in range(1, count))]).items():
            package.writestr(path, f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{text}')


def _by_sheet(pieces: Iterable[pa.Array]) -> Iterator[memoryview | None]:
    """The bytes of the rows, with None where a sheet ends and another begins."""
    rows, size = 1, 0
    for piece in pieces:
        while len(piece):
            if rows == SHEET_ROWS or size > SHEET_BYTES:
                yield None
                rows, size = 1, 0
            own, piece = piece[: SHEET_ROWS - rows], piece[SHEET_ROWS - rows :]
            _, offsets, data = own.buffers()
            first, last = np.frombuffer(offsets, np.int32)[[own.offset, own.offset + len(own)]].tolist()
            yield memoryview(data)[first:last]
            rows, size = rows + len(own), size + last - first


def _shown(table: pa.Table) -> dict[str, pa.Array]:
    is_twice = {"number", "value", "kind"} <= set(table.column_names)
    return {name: table[name].combine_chunks() for name in table.column_names if name != "number" or not is_twice}


def _fitted(texts: pa.Array) -> tuple[pa.Array, list[pa.Array]]:
    """A text too long for a cell goes on in further cells, after the last column."""
    long = pc.indices_nonzero(pc.greater(pc.binary_length(texts), CELL_CHARACTERS)).to_pylist()
    if not long:
        return texts, []
    firsts, rests = texts.to_pylist(), [""] * len(texts)
    for row in long:
        text = firsts[row]
        step = CELL_CHARACTERS if max(text) <= "\uffff" else CELL_CHARACTERS // 2
        firsts[row], *more = (text[at : at + step] for at in range(0, len(text), step))
        rests[row] = "".join(_texts(pa.array(more, pa.string()), False).to_pylist())
    return pa.array(firsts, pa.string()), [pa.array(rests)]


def _texts(texts: pa.Array, has_numbers: bool) -> pa.Array:
    encoded = texts.dictionary_encode()
    distinct = escaped = encoded.dictionary
    if pc.any(pc.match_substring_regex(distinct, _ANY_ESCAPE)).as_py():
        for pattern, replacement in _ESCAPES:
            escaped = pc.replace_substring_regex(escaped, pattern, replacement)
    is_padded = pc.match_substring_regex(distinct, r"^\s|\s$|\n")
    opening = pc.if_else(is_padded, '<c t="inlineStr"><is><t xml:space="preserve">', '<c t="inlineStr"><is><t>')
    cells = pc.binary_join_element_wise(opening, escaped, "</t></is></c>", "")
    if has_numbers:
        is_number = pc.match_substring_regex(distinct, _PLAIN_NUMBER)
        is_exact = pc.less_equal(pc.count_substring_regex(pc.utf8_trim(distinct, "-0."), r"\d"), _MOST_DIGITS)
        cells = pc.if_else(pc.and_(is_number, is_exact), _around("<c><v>", distinct), cells)
    return cells.take(encoded.indices).fill_null("<c/>")


def _around(opening: str, values: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(opening, values, "</v></c>", "").fill_null("<c/>")


def _frame(sheets: list[str]) -> dict[str, str]:
    """The parts that say what the package holds."""

    def related(*targets: tuple[str, str]) -> str:
        links = (
            f'<Relationship Id="r{n}" Type="{_RELATED}/{kind}" Target="{to}"/>'
            for n, (kind, to) in enumerate(targets, 1)
        )
        return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'

    paths = [f"worksheets/sheet{number}.xml" for number in range(1, len(sheets) + 1)]
    kinds = {"workbook.xml": "sheet.main"} | dict.fromkeys(paths, "worksheet")
    types = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_TYPE}.{kind}+xml"/>' for path, kind in kinds.items()
    )
    default = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(sheets, 1))
    book = f"<bookViews><workbookView/></bookViews><sheets>{listed}</sheets>"
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{default}{types}</Types>',
        "_rels/.rels": related(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATED}">{book}</workbook>',
        "xl/_rels/workbook.xml.rels": related(*(("worksheet", path) for path in paths)),
    }
