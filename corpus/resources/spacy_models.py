"""Which spaCy pipeline serves which language, and where it is. Nothing here imports spaCy."""

import importlib.metadata
import importlib.util
import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from corpus.errors import UsageError
from corpus.resources.storage import Resource, digest_of
from corpus.util.cache import cache_folder

DEFAULT_LANGUAGES = ("en", "es", "it")
GAZETTEER, DOMAIN = "gazetteer-", "entities-"  # among the models of a run, before a number or a language
_NEWS_LANGUAGES = "ca da de el es fi fr hr it ja ko lt mk nb nl pl pt ro sl sv"
OFFICIAL = {code: f"{code}_core_news_md" for code in _NEWS_LANGUAGES.split()} | {
    "en": "en_core_web_sm",
    "zh": "zh_core_web_md",
}


def models_folder() -> Path:
    return cache_folder() / "models"


def available_models(configured: Mapping[str, str]) -> dict[str, Resource]:
    """By language: the pipeline that the config names, or else the cached one, or else an installed one."""
    packages = sorted((entry.module for entry in importlib.metadata.entry_points(group="spacy_models")), reverse=True)
    places = {name.partition("_")[0]: name for name in reversed(packages) if "_core_" in name}
    places |= {meta.parent.name: str(meta.parent) for meta in models_folder().glob("[a-z]*/meta.json")}
    return {language: model_at(place) for language, place in sorted((places | dict(configured)).items())}


def missing_defaults(at_hand: Mapping[str, Resource], forced: str | None) -> list[str]:
    """The default languages that a run needs, and that the user has not removed."""
    needed = [code for code in DEFAULT_LANGUAGES if forced in (None, code) and code not in at_hand]
    return [code for code in needed if not _removal_note(code).exists()]


def model_at(place: str) -> Resource:
    """The pipeline in this folder, or in the installed package of this name."""
    root, package = Path(place).expanduser(), None
    if not root.is_dir() and place.isidentifier() and (spec := importlib.util.find_spec(place)) and spec.origin:
        root, package = Path(spec.origin).parent, place
    config = next((path for pattern in ("config.cfg", "*/config.cfg") for path in sorted(root.glob(pattern))), None)
    try:
        folder = (config.parent if config else root).absolute()
        meta = json.loads((folder / "meta.json").read_bytes())
        name = f"{meta['lang']}_{meta['name']}-{meta['version']}"
    except (OSError, ValueError, KeyError):
        raise UsageError(f"{place} is neither the folder of a spaCy pipeline nor an installed one.") from None
    return Resource(name, meta.get("license") or "not stated", folder, digest_of(folder), package)


def remove_model(language: str) -> bool:
    """Whether it was in the cache. Runs no longer fetch it by themselves."""
    folder = models_folder() / language
    if not folder.is_dir():
        return False
    _removal_note(language).touch()
    shutil.rmtree(folder)
    return True


def _removal_note(language: str) -> Path:
    return models_folder() / f"{language}.removed"
