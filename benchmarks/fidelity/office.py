"""Renders texts and presentations with LibreOffice."""

from collections.abc import Iterator, Sequence
from pathlib import Path

SUFFIXES: tuple[str, ...] = ()


def render(files: Sequence[Path], scratch: Path) -> Iterator[tuple[Path, str]]:
    yield from ()
