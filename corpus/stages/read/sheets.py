"""XLSX, XLS and ODS, through calamine. Each sheet is a page, under its name as a heading."""

import io
from collections.abc import Sequence

import python_calamine as calamine

from corpus.errors import DocumentError
from corpus.model.document import Block, Document
from corpus.model.text import normalise
from corpus.stages.read.formats import ODS, XLS
from corpus.stages.read.grid import Merges, grid_blocks
from corpus.stages.read.markup.roles import whole_number
from corpus.stages.read.outline import finished
from corpus.stages.read.package import Package
from corpus.stages.read.source import Source
from corpus.stages.read.xml import parse_xml

Range = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first cell, and of its last
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
BYTES_A_SECOND = 200_000  # at the least; calamine parses a whole sheet in one call


def read_workbook(source: Source, document: Document) -> None:
    spans = None
    if document.mime != XLS:
        with Package(source) as package:  # also refuses a bomb
            document.metadata |= package.metadata()
            spans = _open_merges(package.read("content.xml")) if document.mime == ODS else None
    blocks: list[Block] = []
    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.data)) as workbook:
            sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
            for page, about in enumerate(sheets, 1):
                source.timer.heartbeat(len(source.data) / BYTES_A_SECOND)
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=spans is None)
                if sheet.start is None:
                    continue
                ranges = sheet.merged_cell_ranges or [] if spans is None else spans.get(about.name, [])
                if own := grid_blocks(sheet.iter_rows(), source, page, _merges(ranges, sheet.start[1])):
                    blocks += [Block("heading", normalise(about.name) or str(page), page, level=1), *own]
    except calamine.PasswordError:
        raise DocumentError("password", "is a spreadsheet with a password. Save it without one.") from None
    except calamine.CalamineError as error:
        raise DocumentError("corrupt", f"is a damaged spreadsheet: {str(error).rstrip('.')}.") from None
    document.pages, document.blocks = len(sheets), finished(blocks)


def _merges(ranges: Sequence[Range], left: int) -> Merges:
    """calamine gives rows from the top of the sheet, and columns from the first that is used."""
    return {
        (row, column - left): (last_row + 1 - row, last_column + 1 - column)
        for (row, column), (last_row, last_column) in ranges
    }


def _open_merges(content: bytes) -> dict[str, list[Range]]:
    """Those of an ODS file by sheet, which calamine does not tell."""
    found: dict[str, list[Range]] = {}
    for sheet in parse_xml(content).iter(f"{_TABLE}table") if b"-spanned=" in content else ():
        ranges, top = found.setdefault(sheet.get(f"{_TABLE}name", ""), []), 0
        for row in sheet.iter(f"{_TABLE}table-row"):
            left = 0
            for cell in row:
                down, across = (
                    whole_number(cell.get(f"{_TABLE}number-{axis}-spanned")) for axis in ("rows", "columns")
                )
                ranges += [((top, left), (top + down - 1, left + across - 1))] * (down * across > 1)
                left += whole_number(cell.get(f"{_TABLE}number-columns-repeated"))
            top += whole_number(row.get(f"{_TABLE}number-rows-repeated"))
    return found
