"""Sends folders to every node, through Ray's runtime environment.

Ray stores each folder in the cluster under a hash of its content, and a node fetches it from there once,
also a node that joins later or has no internet.
"""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from actors.start import QUIET

MAX_BYTES = 100_000_000  # of a folder; the Jobs API takes no larger upload


@contextmanager
def runtime_environment(folders: Mapping[str, Path]) -> Iterator[dict[str, Any]]:
    """Each folder arrives under its name, on the import path. They are copied first, since Ray leaves out
    whatever a .gitignore names."""
    with tempfile.TemporaryDirectory() as scratch:
        unwanted = shutil.ignore_patterns("__pycache__", ".gitignore")
        copies = [shutil.copytree(folder, f"{scratch}/{name}", ignore=unwanted) for name, folder in folders.items()]
        yield {"py_modules": copies, "env_vars": QUIET}


def fits(folder: Path) -> bool:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) <= MAX_BYTES


def arrived(name: str) -> Path | None:
    """Where a shipped folder is on this node."""
    return next((folder for entry in sys.path if entry and (folder := Path(entry, name)).is_dir()), None)
