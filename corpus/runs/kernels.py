"""Compiles the Numba kernels once, before workers start, so that they do not each do it."""

import hashlib
import importlib.metadata
import platform
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from corpus.config import Config
from corpus.resources.storage import OCR, Resource, is_for_all
from corpus.stages.read.sample import SAMPLE_PDF
from corpus.util.cache import cache_folder


def compile_kernels(models: Mapping[str, Resource], announce: Callable[[], None]) -> None:
    """Take a small PDF through the pipeline, unless this code has already done so on this machine."""
    models = {language: model for language, model in models.items() if language != OCR and not is_for_all(language)}
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.parent.rglob("*.py"))]
    setting = f"{sys.version} {platform.machine()} {importlib.metadata.version('numba')} {bool(models)}"
    kernels = b"".join(source for source in sources if b"corpus.util.jit" in source)
    done = cache_folder() / "kernels" / hashlib.sha256(setting.encode() + kernels).hexdigest()[:16]
    if done.exists():
        return
    with suppress(OSError):  # without a cache, each worker compiles for itself
        done.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(done.parent / "compiling.lock"):
            if not done.exists():
                announce()
                _process_sample(models)
                done.touch()


def _process_sample(models: Mapping[str, Resource]) -> None:
    from corpus.model.document import Document
    from corpus.pipeline import Pipeline
    from corpus.util.timing import StageTimer

    config = Config.model_validate({"language": min(models, default=None), "annotate": {"enabled": bool(models)}})
    Pipeline(config, models).process(Document("sample"), SAMPLE_PDF, StageTimer())
