"""Compiles the Numba kernels once for each cache and CPU, so that the workers do not each do it."""

import importlib.util
import logging
import os
import platform
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from corpus.config import Config
from corpus.pipeline import Pipeline
from corpus.resources.records import Resources
from corpus.stages.read.sample import VARIED_SAMPLE_PDF
from corpus.util.cache import cache_folder
from corpus.util.kernel_cache import describe_target, hash_parts, source_digest

_PACKAGE = Path(__file__).parent.parent


def _log_compiling() -> None:
    logging.getLogger("corpus").warning(
        "Compiling code for the CPU of %s. This is needed only once, and takes a minute or two.", platform.node()
    )


def compile_kernels(
    resources: Resources, announce: Callable[[], None] = _log_compiling, engine: str = "arrays"
) -> None:
    """Take a small PDF through the pipeline, unless this code has already done so on this CPU.

    If another process is doing so, wait for it. Two marker files record the work. One is named after the sizes and
    times of the source files, which are quick to check. The other is named after the content of the kernels, so it
    still holds after the code has been copied or another part of it has changed.
    """
    folder, sources = cache_folder() / "kernels", sorted(_list_sources(str(_PACKAGE)))
    numba_spec = importlib.util.find_spec("numba")
    assert numba_spec and numba_spec.origin
    variant = (sys.version, describe_target(), engine if resources.pipelines else None)
    quick_marker = folder / f"checked-{hash_parts(*variant, *map(_stamp_file, [numba_spec.origin, *sources]))}"
    if quick_marker.exists():
        return
    marker = folder / f"compiled-{hash_parts(*variant, _hash_kernels(sources))}"
    with suppress(OSError):  # Without a cache, each worker compiles for itself.
        if not marker.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "compiling.lock"):
                if not marker.exists():
                    announce()
                    _process_sample(Resources(pipelines=resources.pipelines), engine)
                    marker.touch()
        quick_marker.touch()


def _list_sources(folder: str) -> Iterator[str]:
    for entry in os.scandir(folder):
        if entry.name.endswith(".py"):
            yield entry.path
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _list_sources(entry.path)


def _stamp_file(path: str) -> str:
    status = os.stat(path)
    return f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _hash_kernels(sources: list[str]) -> str:
    from importlib.metadata import version

    with_kernels = (path for path in map(Path, sources) if b"\nfrom corpus.util.jit import" in path.read_bytes())
    return hash_parts(version("numba"), *map(source_digest, with_kernels))


def _process_sample(resources: Resources, engine: str) -> None:
    language = min(resources.pipelines, default=None)
    annotate = {"enabled": language is not None, "engine": engine}
    config = Config.model_validate({"language": language, "annotate": annotate})
    Pipeline(config, resources).process_bytes(VARIED_SAMPLE_PDF, "sample")
    from corpus.stages.ocr.components import compile_ink_kernels

    compile_ink_kernels()
