"""Renders PDFs with Poppler's pdftotext."""

import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

SUFFIXES = (".pdf",)


def render(files: Sequence[Path], scratch: Path) -> Iterator[tuple[Path, str]]:
    for file in files:
        completed = subprocess.run(["pdftotext", "-cropbox", file, "-"], capture_output=True)
        if not completed.returncode:
            yield file, completed.stdout.decode(errors="replace")
