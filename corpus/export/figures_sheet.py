"""Writes the key figures as a formatted sheet: a row for each report and period, and a column for each item."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import IO, Any, NamedTuple

import pyarrow as pa

from corpus.export import xlsx
from corpus.export.names import to_relative_paths
from corpus.stages.figures.vocabulary import load_vocabulary

SHEET_NAME = "Key figures"
_FIRST_COLUMNS = {"Company": 36, "Period end": 12, "Months": 8, "Currency": 10}  # with their widths in characters
_LAST_COLUMNS = {"To check": 60, "File": 40}
_ITEM_WIDTH, _PAGE_WIDTH = 20, 6
_FROZEN_COLUMNS = 3


class _Style(IntEnum):
    """The index of each format in `_STYLES`."""

    HEADER = 1
    PAGE = 2
    AMOUNT = 3
    DECIMAL = 4
    DOUBTFUL_AMOUNT = 5
    DOUBTFUL_DECIMAL = 6


_STYLES = """
<numFmts><numFmt numFmtId="164" formatCode="#,##0.00##"/></numFmts>
<fonts>
  <font><sz val="11"/><name val="Calibri"/></font>
  <font><b/><sz val="11"/><name val="Calibri"/></font>
  <font><sz val="9"/><color rgb="FF666666"/><name val="Calibri"/></font>
  <font><i/><sz val="11"/><name val="Calibri"/></font>
</fonts>
<fills>
  <fill><patternFill patternType="none"/></fill>
  <fill><patternFill patternType="gray125"/></fill>
  <fill><patternFill patternType="solid"><fgColor rgb="FFE7E6E6"/></patternFill></fill>
  <fill><patternFill patternType="solid"><fgColor rgb="FFFFEB9C"/></patternFill></fill>
</fills>
<borders><border/></borders>
<cellStyleXfs><xf/></cellStyleXfs>
<cellXfs>
  <xf/>
  <xf fontId="1" fillId="2" applyFont="1" applyFill="1" applyAlignment="1"><alignment horizontal="center"/></xf>
  <xf fontId="2" applyFont="1" applyAlignment="1"><alignment horizontal="center"/></xf>
  <xf numFmtId="3" applyNumberFormat="1"/>
  <xf numFmtId="164" applyNumberFormat="1"/>
  <xf numFmtId="3" fontId="3" fillId="3" applyNumberFormat="1" applyFont="1" applyFill="1"/>
  <xf numFmtId="164" fontId="3" fillId="3" applyNumberFormat="1" applyFont="1" applyFill="1"/>
</cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
"""


class _SheetRow(NamedTuple):
    company: str
    source: str
    period_end: str
    months: int | None
    figures: dict[str, dict[str, Any]]  # rows of the flat table, by item


def write_figures_sheet(figures: pa.Table, file: IO[bytes]) -> None:
    built_in = list(load_vocabulary().items)
    found = set(figures["item"].unique().to_pylist())
    items = [*(item for item in built_in if item in found), *sorted(found.difference(built_in))]
    rows = sorted(_pivot(figures), key=lambda row: (row.period_end, row.months or 0), reverse=True)
    rows.sort(key=lambda row: (row.company.casefold(), row.source))
    sources = list(dict.fromkeys(row.source for row in rows))
    files = dict(zip(sources, map("/".join, to_relative_paths(sources) if sources else []), strict=True))

    columns = [_text_cells([row.company for row in rows]), _text_cells([row.period_end for row in rows])]
    columns += [_number_cells([(row.months, 0) for row in rows]), _text_cells(list(map(_list_currencies, rows)))]
    headers = list(_FIRST_COLUMNS.items())
    for item in items:
        cells = [row.figures.get(item, {}) for row in rows]
        columns.append(_number_cells([(cell.get("value"), _choose_style(item, cell)) for cell in cells]))
        columns.append(_number_cells([(cell.get("page"), _Style.PAGE) for cell in cells]))
        headers += [(_to_heading(item), _ITEM_WIDTH), ("Page", _PAGE_WIDTH)]
    columns += [_text_cells(list(map(_list_doubts, rows))), _text_cells([files[row.source] for row in rows])]
    headers += _LAST_COLUMNS.items()

    header = "".join(_text_cells([name for name, _ in headers])).replace("<c ", f'<c s="{_Style.HEADER}" ')
    sheet_start = xlsx.format_sheet_start(header, [width for _, width in headers], _FROZEN_COLUMNS)
    body = pa.array([f"<row>{''.join(cells)}</row>" for cells in zip(*columns, strict=True)], pa.string())
    xlsx.write_sheets(file, SHEET_NAME, sheet_start, [body], _STYLES)


def _pivot(figures: pa.Table) -> Iterator[_SheetRow]:
    """A balance goes into each row whose period ends on its date. If there is none, it has a row of its own."""
    by_end: defaultdict[tuple[str, str, str], defaultdict[int | None, dict[str, Any]]]
    by_end = defaultdict(lambda: defaultdict(dict))
    for figure in figures.to_pylist():
        key = (figure["company"] or "", figure["source"], figure["period_end"])
        by_end[key][figure["period_months"]][figure["item"]] = figure
    for key, by_months in by_end.items():
        balances = by_months.pop(None, {})
        for months, flows in by_months.items() or [(None, {})]:
            yield _SheetRow(*key, months, balances | flows)


def _list_currencies(row: _SheetRow) -> str:
    return ", ".join(sorted({figure["unit"] for figure in row.figures.values() if figure["unit"]}))


def _list_doubts(row: _SheetRow) -> str:
    items_by_reason = defaultdict(list)
    for item, figure in row.figures.items():
        if figure["ambiguous"]:
            items_by_reason[figure["reason"]].append(_to_heading(item))
    return " ".join(f"{', '.join(items)}: {reason}" for reason, items in items_by_reason.items())


def _to_heading(item: str) -> str:
    return item.replace("_", " ").capitalize().replace("Eps ", "EPS ")


def _choose_style(item: str, figure: dict[str, Any]) -> _Style:
    has_decimals = item.startswith("eps_") or "." in figure.get("value", "")
    if figure.get("ambiguous"):
        return _Style.DOUBTFUL_DECIMAL if has_decimals else _Style.DOUBTFUL_AMOUNT
    return _Style.DECIMAL if has_decimals else _Style.AMOUNT


def _text_cells(texts: Sequence[str]) -> list[str]:
    """The texts come from documents. They are stored as strings, which a spreadsheet never runs as formulas."""
    cut = [text[: xlsx.MAX_CELL_CHARACTERS // 2] or None for text in texts]
    cells: list[str] = xlsx.format_text_cells(pa.array(cut, pa.string()), False).to_pylist()
    return cells


def _number_cells(numbers: Sequence[tuple[str | int | None, int]]) -> list[str]:
    return ["<c/>" if number is None else f'<c s="{style}"><v>{number}</v></c>' for number, style in numbers]
