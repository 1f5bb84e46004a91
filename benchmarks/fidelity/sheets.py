"""Renders spreadsheets with LibreOffice, which saves the displayed text of each cell in a flat OpenDocument file.

Hidden sheets, rows and columns, comments, and the data behind charts are not displayed, so they are left out. The
region is English Canada, where a date that follows the regional settings is displayed as in ISO 8601.
"""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from lxml import etree

from corpus.stages.read.xml import Element

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
FILES_PER_START = 100
_TABLE, _STYLE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "style"))


def render(files: Sequence[Path], scratch: Path) -> Iterator[tuple[Path, str]]:
    copies = [Path(shutil.copy(file, scratch / f"{number}{file.suffix}")) for number, file in enumerate(files)]
    command = [
        "soffice",
        f"-env:UserInstallation={(scratch / 'profile').as_uri()}",
        "--headless",
        "--convert-to",
        "fods",
    ]
    for first in range(0, len(copies), FILES_PER_START):
        subprocess.run(
            [*command, "--outdir", scratch, *copies[first : first + FILES_PER_START]],
            capture_output=True,
            env=os.environ | {"LC_ALL": "en_CA.UTF-8"},
        )
    for file, copy in zip(files, copies, strict=True):
        if (result := copy.with_suffix(".fods")).exists():
            yield file, "\n".join(_iter_workbook(etree.parse(result, etree.XMLParser(huge_tree=True)).getroot()))


def _iter_workbook(root: Element) -> Iterator[str]:
    hidden_properties = root.iterfind(f".//{_STYLE}table-properties[@{_TABLE}display='false']")
    hidden_styles = {properties.getparent().get(f"{_STYLE}name") for properties in hidden_properties}
    for chart in list(root.iterfind(".//{*}object/{*}document")):
        chart[:] = chart.findall(".//{*}chart//{*}title")
    etree.strip_elements(root, "{*}annotation", with_tail=False)
    for space in root.iter("{*}s", "{*}tab", "{*}line-break"):
        space.text = " "
    for sheet in root.iterfind("{*}body/{*}spreadsheet/{*}table"):
        if sheet.get(f"{_TABLE}style-name") not in hidden_styles and (text := "\n".join(_iter_sheet(sheet))).strip():
            yield from (sheet.get(f"{_TABLE}name"), text)


def _iter_sheet(sheet: Element) -> Iterator[str]:
    columns = sheet.iter(f"{_TABLE}table-column")
    is_visible = [_is_visible(column) for column in columns for _ in range(_count(column, "columns"))]
    yield from map(_read_text, sheet.iterfind(f"{_TABLE}shapes"))
    for row in filter(_is_visible, sheet.iter(f"{_TABLE}table-row")):
        left = 0
        for cell in row:
            right = left + _count(cell, "columns")
            if text := _read_text(cell):
                yield from [text] * (sum(is_visible[left:right]) * _count(row, "rows"))
            left = right


def _read_text(element: Element) -> str:
    return "\n".join("".join(paragraph.itertext()) for paragraph in element.iter("{*}p"))


def _is_visible(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility") in (None, "visible")


def _count(element: Element, axis: str) -> int:
    return int(element.get(f"{_TABLE}number-{axis}-repeated", 1))
