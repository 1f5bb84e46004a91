"""Puts folders into the cache, safely even when several processes do so at once."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from corpus.errors import RunError, UsageError
from corpus.resources import conda

DownloadProgress = Callable[[str, int, int], None]  # name, bytes so far, total bytes


def ensure_cached(target: Path, fill: Callable[[Path], object], replace: bool = False) -> Path:
    """Return the folder `target`. If it does not exist, `fill` is first called to fill a new, empty folder.

    When several processes do this at the same time, only one calls `fill`, and none sees a half-written folder.
    """
    if target.exists() and not replace:
        return target
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if replace or not target.exists():
                with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
                    (draft := Path(scratch, "new")).mkdir()
                    fill(draft)
                    if target.exists():
                        target.rename(Path(scratch, "old"))
                    draft.rename(target)
    except OSError as error:
        raise RunError(f"Cannot write to the model cache: {error}. Set CORPUS_CACHE to another folder.") from None
    return target


def cached_arrays(folder: Path, build: Callable[[], Sequence[Any]]) -> list[Any]:
    """Return the NumPy arrays that `build` makes. They are stored once, and mapped into memory by every process."""
    import numpy as np

    def save(new: Path) -> None:
        for number, array in enumerate(build()):
            np.save(new / f"{number}.npy", array)

    try:
        ensure_cached(folder, save)
    except RunError:  # The cache is read-only.
        return list(build())
    return [np.asarray(np.load(file, mmap_mode="r")) for file in sorted(folder.glob("*.npy"))]


def download_package(
    name: str, specification: str, platform: str, scratch: Path, progress: DownloadProgress, hint: str
) -> Path:
    """Download a package from conda-forge, and return the folder inside `scratch` into which it was unpacked.

    `hint` tells the user what to do if the download fails.
    """
    command = [sys.executable, "-P", "-m", conda.__name__, specification, platform, str(scratch)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            done, total = map(int, line.split())
            progress(name, done, total)
        message = process.communicate()[1].strip()
    if process.returncode == conda.NOT_FOUND:
        raise UsageError(f"Cannot find {name}: it is not a folder or an installed package, and {message}")
    if process.returncode == conda.BAD_CHECKSUM:
        raise RunError(message)
    if process.returncode:
        raise RunError(f"Cannot download {name} ({message}).\n{hint}")
    return scratch / "unpacked"
