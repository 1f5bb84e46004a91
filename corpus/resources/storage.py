"""Data that a stage loads, such as a spaCy pipeline, and how it gets into the cache."""

import hashlib
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from corpus.errors import RunError, UsageError
from corpus.resources import conda as fetch

HASHED_BYTES = 8_000_000  # larger files (vectors, string tables) count by their size alone
OCR = "ocr"  # among the models of a run, Tesseract's data
Progress = Callable[[str, int, int], None]  # name, bytes so far, bytes in all


@dataclass(frozen=True, slots=True)
class Resource:
    name: str  # with its version
    licence: str
    folder: Path
    digest: str  # of its files, and so the same on every machine
    package: str | None = None  # to import first, since it may define components


def is_for_all(key: str) -> bool:
    """Whether one of a run's models bears on every row. The others are under a language's code, or under OCR."""
    return len(key) > 3


def digest_of(folder: Path, hashed_bytes: int = HASHED_BYTES) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            size = path.stat().st_size
            digest.update(f"{path.relative_to(folder)} {size}".encode())
            digest.update(path.read_bytes() if size < hashed_bytes else b"")
    return digest.hexdigest()[:16]


def ensure_cached(target: Path, make: Callable[[Path], Path], replace: bool = False) -> None:
    """Put the folder that `make` fills, inside a scratch one, in the place of `target`.

    Processes that do so at the same time make it once, and none sees it half-written.
    """
    if target.exists() and not replace:
        return
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if replace or not target.exists():
                with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
                    made = make(Path(scratch))
                    if target.exists():
                        target.rename(Path(scratch) / "replaced")
                    made.rename(target)
    except OSError as error:
        raise RunError(f"Cannot write to the model cache: {error}. Set CORPUS_CACHE to another folder.") from None


def download_package(
    name: str, specification: str, platform: str, scratch: Path, progress: Progress, way_out: str
) -> Path:
    """A package of conda-forge, unpacked."""
    command = [sys.executable, "-P", "-m", fetch.__name__, specification, platform, str(scratch)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            done, total = map(int, line.split())
            progress(name, done, total)
        message = process.communicate()[1].strip()
    if process.returncode == fetch.UNKNOWN:
        raise UsageError(f"Cannot find {name}: it is not a folder or an installed package, and {message}")
    if process.returncode:
        raise RunError(
            message if process.returncode == fetch.CHANGED else f"Cannot download {name} ({message}).\n{way_out}"
        )
    return scratch / "unpacked"
