"""Sends folders to every node through Ray's runtime environment. This module needs only the standard library.

Ray stores each folder in the cluster under a hash of its content. A node fetches it from there once, even if it joins
later or has no internet access.
"""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

MAX_UPLOAD_BYTES = 100_000_000  # for one folder; the Jobs API accepts no more
QUIET_ENV = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # Under `uv run`, Ray would upload the current folder.
    "RAY_BACKEND_LOG_LEVEL": "fatal",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
}


@contextmanager
def runtime_environment(folders: Mapping[str, Path]) -> Iterator[dict[str, Any]]:
    """Give a runtime environment that puts each folder on the import path, under its name.

    The folders are copied first, because Ray leaves out whatever a .gitignore file names.
    """
    with tempfile.TemporaryDirectory() as scratch:
        unwanted = shutil.ignore_patterns("__pycache__", ".gitignore")
        copies = [shutil.copytree(folder, f"{scratch}/{name}", ignore=unwanted) for name, folder in folders.items()]
        yield {"py_modules": copies, "env_vars": QUIET_ENV}


def can_upload(folder: Path) -> bool:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) <= MAX_UPLOAD_BYTES


def find_uploaded_folder(name: str) -> Path | None:
    """Return where an uploaded folder is on this node."""
    return next((folder for entry in sys.path if entry and (folder := Path(entry, name)).is_dir()), None)
