"""Puts a pipeline into the cache: fetched from conda-forge, or copied from a folder or a package."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from corpus.errors import RunError, UsageError
from corpus.nlp import fetch
from corpus.nlp.models import OFFICIAL, Model, model_at, models_folder

Progress = Callable[[str, int, int], None]  # name, bytes so far, bytes in all


def add_model(language: str, source: str | None, progress: Progress) -> Model:
    """Without `source`, the language's official pipeline, unless the cache has one already.

    Processes that add a language at the same time fetch it once, and none sees it half-written.
    """
    name, target = source or OFFICIAL.get(language), models_folder() / language
    if name is None:
        raise UsageError(
            f"There is no official pipeline for {language!r}; there is for {', '.join(sorted(OFFICIAL))}. "
            "Give your own with --from."
        )
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if source or not target.exists():
                with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
                    pipeline = _copied(name, Path(scratch)) or _fetched(name, language, Path(scratch), progress)
                    if target.exists():
                        target.rename(Path(scratch) / "replaced")
                    pipeline.rename(target)
    except OSError as error:
        raise RunError(f"Cannot write to the model cache: {error}. Set CORPUS_CACHE to another folder.") from None
    return model_at(str(target))


def _copied(name: str, scratch: Path) -> Path | None:
    try:
        return Path(shutil.copytree(model_at(name).folder, scratch / "pipeline"))
    except UsageError:
        if name.isidentifier():  # it may be on conda-forge
            return None
        raise


def _fetched(name: str, language: str, scratch: Path, progress: Progress) -> Path:
    command = [sys.executable, "-P", "-m", fetch.__name__, name, str(scratch)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            done, total = map(int, line.split())
            progress(name, done, total)
        message = process.communicate()[1].strip()
    if process.returncode in (fetch.UNKNOWN, fetch.CHANGED):
        raise UsageError(message) if process.returncode == fetch.UNKNOWN else RunError(message)
    if process.returncode:
        raise RunError(
            f"Cannot download {name} ({message}).\n"
            f"On a machine that is online, run `corpus models add {language}`, and copy the folder that it "
            f"names to {models_folder() / language} here. Or pip-install {name} from spaCy's releases, or "
            "run with --config structure, which needs no model."
        )
    return next(scratch.glob("unpacked/site-packages/*/*/config.cfg")).parent
