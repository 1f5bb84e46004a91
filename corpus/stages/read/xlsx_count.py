"""Refuses an XLSX file with a sheet past limits.cells before the sheet is parsed, which takes far longer.

The count here is a lower bound. The exact count is made while the sheet is read.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from corpus.stages.read.package import ZipPackage
from corpus.stages.read.source import Source
from corpus.stages.read.tables import check_cell_count
from corpus.stages.read.xml import element_text

MIN_CELL_BYTES = len("<c><v>1</v></c>")
_INLINE_TEXT = re.compile(rb"<is><t>[0-9A-Za-z]")
_ESCAPE = re.compile("_x[0-9A-Fa-f]{4}_")  # This is how XLSX writes a control character.
_MAYBE_BLANK = re.compile(rb""" t=(?:"e"|"str"|')""")  # an error, the text of a formula, or an unusual notation


def check_xlsx_cells(package: ZipPackage, source: Source) -> None:
    limit, parts = source.config.limits.cells, package.read_relationships("xl/workbook.xml").values()

    @cache
    def has_no_blank_strings() -> bool:
        tables = (package.read_optional_xml(name) for kind, name in parts if kind == "sharedStrings")
        return all(_ESCAPE.sub("", element_text(string)).strip() for table in tables for string in table)

    for kind, name in parts:
        if kind == "worksheet" and name in package.names and package.size_of(name) > MIN_CELL_BYTES * limit:
            filled = shared = 0
            for xml in _split_between_cells(package.iter_chunks(name)):
                source.timer.heartbeat()
                shared += xml.count(b't="s"')
                filled += xml.count(b"</v>") - xml.count(b"<v></v>")
                filled += len(_INLINE_TEXT.findall(xml)) - len(_MAYBE_BLANK.findall(xml))
                if filled > limit:
                    check_cell_count(filled if filled - shared > limit or has_no_blank_strings() else 0, limit)


def _split_between_cells(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        cells, separator, rest = (rest + chunk).rpartition(b"</c>")
        if not separator:
            return
        yield cells
