"""Compiles the Numba kernels once before the workers start, so that they do not each do it."""

import hashlib
import importlib.metadata
import platform
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from corpus.config import Config
from corpus.pipeline import Pipeline
from corpus.resources.records import Resources
from corpus.stages.read.sample import SAMPLE_PDF
from corpus.util.cache import cache_folder


def compile_kernels(resources: Resources, announce: Callable[[], None] = lambda: None) -> None:
    """Take a small PDF through the pipeline, unless this code has already done so on this machine."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.parent.rglob("*.py"))]
    platform_id = (
        f"{sys.version} {platform.machine()} {importlib.metadata.version('numba')} {bool(resources.pipelines)}"
    )
    kernels = b"".join(source for source in sources if b"corpus.util.jit" in source)
    marker = cache_folder() / "kernels" / hashlib.sha256(platform_id.encode() + kernels).hexdigest()[:16]
    if marker.exists():
        return
    with suppress(OSError):  # Without a cache, each worker compiles for itself.
        marker.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(marker.parent / "compiling.lock"):
            if not marker.exists():
                announce()
                _process_sample(Resources(pipelines=resources.pipelines))
                marker.touch()


def _process_sample(resources: Resources) -> None:
    language = min(resources.pipelines, default=None)
    config = Config.model_validate({"language": language, "annotate": {"enabled": language is not None}})
    Pipeline(config, resources).process_bytes(SAMPLE_PDF, "sample")
