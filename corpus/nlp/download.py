"""Puts a pipeline into the cache: fetched from conda-forge, or copied from a folder or a package."""

import asyncio
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from corpus.errors import RunError, UsageError
from corpus.nlp.models import OFFICIAL, Model, model_at, models_folder

SPACY_SERIES = "3.8.*"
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
    try:
        asyncio.run(_download(name, scratch, progress))
    except (UsageError, RunError):
        raise
    except Exception as error:  # rattler's errors have no common base
        raise RunError(
            f"Cannot download {name} ({str(error).splitlines()[0]}).\n"
            f"On a machine that is online, run `corpus models add {language}`, and copy the folder that it "
            f"names to {models_folder() / language} here. Or pip-install {name} from spaCy's releases, or "
            "run with --config structure, which needs no model."
        ) from None
    return next(scratch.glob("site-packages/*/*/config.cfg")).parent


async def _download(name: str, scratch: Path, progress: Progress) -> None:
    import rattler
    from rattler.package_streaming import download_to_writer, extract

    channel = os.environ.get("CORPUS_MODEL_CHANNEL", "conda-forge")
    gateway = rattler.Gateway(cache_dir=scratch / "index")
    found = await gateway.query([channel], ["noarch"], [f"spacy-model-{name} {SPACY_SERIES}"], recursive=False)
    records = [record for records in found for record in records if record.file_name.endswith(".conda")]
    if not records:
        raise UsageError(f"{name} is not a folder, an installed package, or a pipeline on {channel}.")
    record = max(records, key=lambda record: (record.version, record.build_number))
    archive = scratch / "model.conda"
    with archive.open("wb") as file:
        writer = _Writer(file, lambda done: progress(name, done, record.size or 0))
        await download_to_writer(rattler.Client(), record.url, writer)
    if writer.digest.digest() != record.sha256:
        raise RunError(f"The download of {name} does not match its SHA-256 checksum. Try again.")
    extract(archive, scratch / "unpacked")
    (scratch / "unpacked" / "site-packages").rename(scratch / "site-packages")


class _Writer:
    def __init__(self, file: BinaryIO, report: Callable[[int], None]) -> None:
        self._file, self._report = file, report
        self.digest = hashlib.sha256()

    def write(self, data: bytes) -> int:
        self.digest.update(data)
        self._file.write(data)
        self._report(self._file.tell())
        return len(data)
