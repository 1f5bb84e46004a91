"""Puts a pipeline into the cache: fetched from conda-forge, or copied from a folder or a package."""

import shutil
from pathlib import Path

from corpus.errors import UsageError
from corpus.resources.spacy_models import OFFICIAL, model_at, models_folder
from corpus.resources.storage import Progress, Resource, download_package, ensure_cached

SPACY_SERIES = "3.8.*"


def add_model(language: str, source: str | None, progress: Progress) -> Resource:
    """Without `source`, the language's official pipeline, unless the cache has one already."""
    name, target = source or OFFICIAL.get(language), models_folder() / language
    if name is None:
        raise UsageError(
            f"There is no official pipeline for {language!r}; there is for {', '.join(sorted(OFFICIAL))}. "
            "Give your own with --from."
        )
    ensure_cached(
        target, lambda scratch: _copied(name, scratch) or _fetched(name, language, scratch, progress), bool(source)
    )
    return model_at(str(target))


def _copied(name: str, scratch: Path) -> Path | None:
    try:
        return Path(shutil.copytree(model_at(name).folder, scratch / "pipeline"))
    except UsageError:
        if name.isidentifier():  # it may be on conda-forge
            return None
        raise


def _fetched(name: str, language: str, scratch: Path, progress: Progress) -> Path:
    way_out = (
        f"On a machine that is online, run `corpus models add {language}`, and copy the folder that it "
        f"names to {models_folder() / language} here. Or pip-install {name} from spaCy's releases, or "
        "run with --config structure, which needs no model."
    )
    package = download_package(
        f"the spaCy pipeline {name}", f"spacy-model-{name} {SPACY_SERIES}", "noarch", scratch, progress, way_out
    )
    return next(package.glob("site-packages/*/*/config.cfg")).parent
