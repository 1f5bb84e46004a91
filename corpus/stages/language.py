"""The stage that sets the language of each document and of each of its blocks."""

from corpus.model.document import Document
from corpus.resources.spacy_models import DEFAULT_LANGUAGES
from corpus.stages.base import Context, Stage
from corpus.words.detection import detect_languages


class DetectLanguage(Stage):
    name = "language"
    fills = ("language",)

    @property
    def is_enabled(self) -> bool:
        return bool(self.config.language or self.config.detect_language)

    def process(self, document: Document, context: Context) -> None:
        detect_languages(document, self.config.language, DEFAULT_LANGUAGES)
