"""Reads XLSX, XLS, XLSB and ODS files with calamine. Each sheet is a page, and its name is a heading."""

import io
import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain
from typing import Any, NamedTuple

import python_calamine as calamine
from lxml import etree

from corpus.errors import DocumentError
from corpus.model.document import Block, Document
from corpus.model.text import normalise
from corpus.stages.read.finalise import finalise_blocks
from corpus.stages.read.formats import ODS, XLS, XLSX
from corpus.stages.read.grid import MergedCells, grid_to_blocks
from corpus.stages.read.omissions import quote
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.source import Source
from corpus.stages.read.workbook.display import SheetDisplay
from corpus.stages.read.workbook.ods import OdsDisplay
from corpus.stages.read.workbook.xls import XlsDisplay
from corpus.stages.read.workbook.xlsb import XlsbDisplay
from corpus.stages.read.workbook.xlsx import XlsxDisplay
from corpus.stages.read.xlsx_count import check_xlsx_cells

MIN_BYTES_PER_SECOND = 200_000  # sets the time allowed for a sheet, which calamine parses in one call
# olefile raises OSError, and a binary record that is too short raises one of the next two.
_DAMAGE_ERRORS = (calamine.CalamineError, OSError, struct.error, IndexError, etree.XMLSyntaxError)


class Sheet(NamedTuple):
    page: int
    name: str
    rows: Iterator[list[Any]]  # from the top of the sheet
    merges: MergedCells
    text_boxes: list[str]


def read_workbook(source: Source, document: Document) -> None:
    blocks: list[Block] = []
    for page, name, rows, merges, text_boxes in iter_sheets(source, document):
        sheet_blocks = grid_to_blocks(rows, source, page, merges)
        lines = (normalise(line) for text in text_boxes for line in text.splitlines())
        if sheet_blocks := sheet_blocks + [Block("paragraph", line, page) for line in lines if line]:
            blocks += [Block("heading", normalise(name) or str(page), page, level=1), *sheet_blocks]
    document.blocks = finalise_blocks(blocks)


def iter_sheets(source: Source, document: Document, shows_hidden_cells: bool = False) -> Iterator[Sheet]:
    """Yield the visible sheets as they are displayed, and set the document's metadata and number of pages."""
    mime = source.format.mime
    try:
        with ExitStack() as stack:
            # Opening the package also rejects a ZIP bomb.
            package = None if mime == XLS else stack.enter_context(ZipPackage(source))
            if package:
                document.metadata |= package.read_metadata()
                if mime == XLSX:
                    check_xlsx_cells(package, source)
            workbook = stack.enter_context(calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.data)))
            read_display = _open_display(source, package)
            kinds = (calamine.SheetTypeEnum.WorkSheet, calamine.SheetTypeEnum.ChartSheet)
            sheets = [(index, info) for index, info in enumerate(workbook.sheets_metadata) if info.typ in kinds]
            document.pages = len(sheets)
            for page, (index, info) in enumerate(sheets, 1):
                if info.visible != calamine.SheetVisibleEnum.Visible:
                    source.omissions.add("hidden_content", f"the sheet {quote(info.name)}")
                    continue
                source.timer.heartbeat(len(source.data) / MIN_BYTES_PER_SECOND)
                display = read_display(index, info.name)
                if info.typ == calamine.SheetTypeEnum.ChartSheet:
                    yield Sheet(page, info.name, iter(()), {}, display.text_boxes)
                    continue
                if shows_hidden_cells:
                    display.hidden_rows.clear()
                    display.hidden_columns.clear()
                sheet = workbook.get_sheet_by_name(info.name, load_merged_cells=mime != ODS)
                rows, left = _iter_stored_rows(sheet, display)
                merges = display.find_spans(display.merged if mime == ODS else sheet.merged_cell_ranges or [], left)
                yield Sheet(
                    page, info.name, display.apply(rows, left, info.name, source.omissions), merges, display.text_boxes
                )
    except calamine.PasswordError:
        raise DocumentError("password", "is a spreadsheet with a password. Save it without one.") from None
    except _DAMAGE_ERRORS as error:
        raise DocumentError("corrupt", f"is a damaged spreadsheet: {str(error).rstrip('.')}.") from None


def _open_display(source: Source, package: ZipPackage | None) -> Callable[[int, str], SheetDisplay]:
    """Return a function that reads the display of a sheet, given its index and its name."""
    if package is None:
        return XlsDisplay(source.data).read_sheet
    if source.format.mime == ODS:
        return OdsDisplay(package, source.config.limits.cells, source.timer.heartbeat).read_sheet
    return (XlsxDisplay(package) if source.format.mime == XLSX else XlsbDisplay(package)).read_sheet


def _iter_stored_rows(sheet: calamine.CalamineSheet, display: SheetDisplay) -> tuple[Iterator[list[Any]], int]:
    """Return the rows from the top of the sheet, and their first column. They cover cells without a value too."""
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.start else iter(())
    start, height = (sheet.start[1], sheet.end[0] + 1) if sheet.start and sheet.end else (0, 0)
    left = min([start, *map(min, filter(None, display.texts.values()))])
    if left < start:
        rows = ([""] * (start - left) + row for row in rows)
    return chain(rows, ([] for _ in range(height, max(display.texts, default=-1) + 1))), left
