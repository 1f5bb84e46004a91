"""Renders texts and presentations with LibreOffice: it prints them as PDF, and pdftotext reads the pages.

Printing repeats things that a document holds once: running headers and footers, page numbers and the header rows of
long tables. So a line at the top or the bottom of a page is left out if an earlier page had the same line there, apart
from its digits. Slides keep all their lines. They are printed as notes pages, which show the speaker's notes too.
"""

import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

_WRITER, _IMPRESS = "pdf:writer_pdf_Export", "pdf:impress_pdf_Export:"
_IMPRESS += '{"ExportNotesPages":{"type":"boolean","value":"true"},"ExportOnlyNotesPages":{"type":"boolean","value":"true"}}'
_FILTERS = {".docx": _WRITER, ".odt": _WRITER, ".rtf": _WRITER, ".pptx": _IMPRESS, ".odp": _IMPRESS}
SUFFIXES = tuple(_FILTERS)
FILES_PER_START = 100  # LibreOffice ignores the files after about 250.
EDGE_LINES = 3  # lines at the top and at the bottom of a page that may be running text


def render(files: Sequence[Path], scratch: Path) -> Iterator[tuple[Path, str]]:
    command = ["soffice", f"-env:UserInstallation={(scratch / 'profile').as_uri()}", "--headless", "--outdir", scratch]
    # The copies have different names, even if files in different folders have the same one.
    copies = {file: shutil.copyfile(file, scratch / f"{k}{file.suffix.lower()}") for k, file in enumerate(files)}
    for export_filter in (_WRITER, _IMPRESS):
        group = [copy for copy in copies.values() if _FILTERS[copy.suffix] == export_filter]
        for first in range(0, len(group), FILES_PER_START):
            batch = group[first : first + FILES_PER_START]
            subprocess.run([*map(str, command), "--convert-to", export_filter, *batch], capture_output=True)
    for file, copy in copies.items():
        completed = subprocess.run(["pdftotext", "-layout", copy.with_suffix(".pdf"), "-"], capture_output=True)
        if not completed.returncode:
            text = completed.stdout.decode(errors="replace")
            yield file, _drop_running_lines(text) if _FILTERS[copy.suffix] == _WRITER else text


def _drop_running_lines(text: str) -> str:
    kept, seen = [], set[str]()
    for page in text.split("\f"):
        lines = [line for line in page.splitlines() if line.strip()]
        edges = {
            index: re.sub(r"[\d\s]+", "", line)
            for index, line in enumerate(lines)
            if min(index, len(lines) - 1 - index) < EDGE_LINES
        }
        kept += [line for index, line in enumerate(lines) if edges.get(index) not in seen]
        seen.update(edges.values())
    return "\n".join(kept)
