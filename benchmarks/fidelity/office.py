"""Renders texts and presentations with LibreOffice: it prints them as PDF, and pdftotext reads the pages.

Printing repeats things that a document holds once: running headers and footers, page numbers and the header rows of
long tables. So the first and last lines of a page are left out if one of the two pages before has the same lines, apart
from their digits. Slides keep all their lines. They are printed as notes pages, which show the speaker's notes too.

Some differences remain by design. LibreOffice prints tracked deletions, the prompts of empty form fields, today's date
in date fields, and the scales of charts instead of their values. It also breaks words in narrow cells.
"""

import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

_WRITER, _IMPRESS = "pdf:writer_pdf_Export", "pdf:impress_pdf_Export:"
_IMPRESS += (
    '{"ExportNotesPages":{"type":"boolean","value":"true"},"ExportOnlyNotesPages":{"type":"boolean","value":"true"}}'
)
_FILTERS = {".docx": _WRITER, ".odt": _WRITER, ".rtf": _WRITER, ".pptx": _IMPRESS, ".odp": _IMPRESS}
SUFFIXES = tuple(_FILTERS)
FILES_PER_START = 100  # LibreOffice ignores the files after about 250.
EDGE_LINES = 3  # lines at the top and at the bottom of a page that may be running text


def render(files: Sequence[Path], scratch: Path) -> Iterator[tuple[Path, str]]:
    command = ["soffice", f"-env:UserInstallation={(scratch / 'profile').as_uri()}", "--headless"]
    # The copies have different names, even if files in different folders have the same one.
    copies = {file: shutil.copyfile(file, scratch / f"{k}{file.suffix.lower()}") for k, file in enumerate(files)}
    for export_filter in (_WRITER, _IMPRESS):
        group = [copy for copy in copies.values() if _FILTERS[copy.suffix] == export_filter]
        for first in range(0, len(group), FILES_PER_START):
            batch = group[first : first + FILES_PER_START]
            subprocess.run([*command, "--convert-to", export_filter, "--outdir", scratch, *batch], capture_output=True)
    for file, copy in copies.items():
        completed = subprocess.run(["pdftotext", "-layout", copy.with_suffix(".pdf"), "-"], capture_output=True)
        if not completed.returncode:
            text = completed.stdout.decode(errors="replace")
            yield file, _drop_running_lines(text) if _FILTERS[copy.suffix] == _WRITER else text


def _drop_running_lines(text: str) -> str:
    pages = [[line for line in page.splitlines() if line.strip()] for page in text.split("\f")]
    keys = [[re.sub(r"[\d\s]+", "", line) for line in lines] for lines in pages]
    kept = []
    for index, lines in enumerate(pages):
        earlier = keys[max(index - 2, 0) : index]  # Left and right pages may differ.
        top = max((_count_same_lines(keys[index], other) for other in earlier), default=0)
        bottom = max((_count_same_lines(keys[index][::-1], other[::-1]) for other in earlier), default=0)
        kept += lines[top : len(lines) - bottom]
    return "\n".join(kept)


def _count_same_lines(first: list[str], second: list[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, first[:EDGE_LINES], second))))
