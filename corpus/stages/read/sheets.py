"""Reads XLSX, XLS, XLSB and ODS files with calamine. Each sheet is a page, and its name is a heading."""

import io
from collections.abc import Sequence

import python_calamine as calamine

from corpus.errors import DocumentError
from corpus.model.document import Block, Document
from corpus.model.text import normalise
from corpus.stages.read.finalise import finalise_blocks
from corpus.stages.read.formats import ODS, XLS, XLSX
from corpus.stages.read.grid import MergedCells, grid_to_blocks
from corpus.stages.read.markup.roles import parse_int
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.source import Source
from corpus.stages.read.xlsx_count import check_xlsx_cells
from corpus.stages.read.xml import parse_xml

CellRange = tuple[tuple[int, int], tuple[int, int]]  # the (row, column) of the first and the last cell
_TABLE_NS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
MIN_BYTES_PER_SECOND = 200_000  # sets the time allowed for a sheet, which calamine parses in one call


def read_workbook(source: Source, document: Document) -> None:
    ods_ranges = None
    if document.mime != XLS:
        with ZipPackage(source) as package:  # Opening the package also rejects a ZIP bomb.
            document.metadata |= package.read_metadata()
            if document.mime == XLSX:
                check_xlsx_cells(package, source)
            ods_ranges = _read_ods_merged_ranges(package.read("content.xml")) if document.mime == ODS else None
    blocks: list[Block] = []
    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.data)) as workbook:
            sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
            for page, sheet_info in enumerate(sheets, 1):
                source.timer.heartbeat(len(source.data) / MIN_BYTES_PER_SECOND)
                sheet = workbook.get_sheet_by_name(sheet_info.name, load_merged_cells=ods_ranges is None)
                if sheet.start is None:
                    continue
                ranges = sheet.merged_cell_ranges or [] if ods_ranges is None else ods_ranges.get(sheet_info.name, [])
                if sheet_blocks := grid_to_blocks(
                    sheet.iter_rows(), source, page, _to_merged_cells(ranges, sheet.start[1])
                ):
                    blocks += [Block("heading", normalise(sheet_info.name) or str(page), page, level=1), *sheet_blocks]
    except calamine.PasswordError:
        raise DocumentError("password", "is a spreadsheet with a password. Save it without one.") from None
    except calamine.CalamineError as error:
        raise DocumentError("corrupt", f"is a damaged spreadsheet: {str(error).rstrip('.')}.") from None
    document.pages, document.blocks = len(sheets), finalise_blocks(blocks)


def _to_merged_cells(ranges: Sequence[CellRange], left: int) -> MergedCells:
    """Convert merged ranges to spans. calamine counts rows from the sheet's top, but columns from the first in use."""
    return {
        (row, column - left): (last_row + 1 - row, last_column + 1 - column)
        for (row, column), (last_row, last_column) in ranges
    }


def _read_ods_merged_ranges(content: bytes) -> dict[str, list[CellRange]]:
    """Return the merged ranges of an ODS file by sheet name, because calamine does not report them."""
    ranges_by_sheet: dict[str, list[CellRange]] = {}
    if b"-spanned=" not in content:
        return ranges_by_sheet
    for sheet in parse_xml(content).iter(f"{_TABLE_NS}table"):
        ranges, top = ranges_by_sheet.setdefault(sheet.get(f"{_TABLE_NS}name", ""), []), 0
        for row in sheet.iter(f"{_TABLE_NS}table-row"):
            left = 0
            for cell in row:
                row_span, column_span = (
                    parse_int(cell.get(f"{_TABLE_NS}number-{axis}-spanned")) for axis in ("rows", "columns")
                )
                if row_span * column_span > 1:
                    ranges.append(((top, left), (top + row_span - 1, left + column_span - 1)))
                left += parse_int(cell.get(f"{_TABLE_NS}number-columns-repeated"))
            top += parse_int(row.get(f"{_TABLE_NS}number-rows-repeated"))
    return ranges_by_sheet
