"""Finds the models that some settings need, and fetches the default ones that are missing."""

import os
from contextlib import suppress

from corpus.config import Config
from corpus.errors import RunError, UsageError
from corpus.resources.download import add_model
from corpus.resources.ocr_data import add_ocr_data, cached_folder, ocr_models
from corpus.resources.spacy_models import available_models, missing_defaults
from corpus.resources.storage import OCR, Resource
from corpus.runs.extras import extra_models
from corpus.runs.observer import Observer


def gather_models(config: Config, observer: Observer) -> dict[str, Resource]:
    """The data for OCR is large, and a run fetches it only when it meets a scan."""
    return extra_models(config) | (_pipelines(config, observer) if config.annotate.enabled else {}) | ocr_models(config)


def single_models(config: Config, observer: Observer) -> dict[str, Resource]:
    """For documents that come one at a time, any of which may be a scan."""
    if config.ocr.enabled and lacks_ocr_data():
        with suppress(RunError, UsageError):  # the row of a scan says what to do
            observer.downloaded(OCR, add_ocr_data(observer.downloading))
    return gather_models(config, observer)


def lacks_ocr_data() -> bool:
    return not cached_folder().exists() and "TESSDATA_PREFIX" not in os.environ


def _pipelines(config: Config, observer: Observer) -> dict[str, Resource]:
    models = available_models(config.annotate.models)
    for language in missing_defaults(models, config.language):
        models[language] = add_model(language, None, observer.downloading)
        observer.downloaded(language, models[language])
    return {language: model for language, model in models.items() if config.language in (None, language)}
