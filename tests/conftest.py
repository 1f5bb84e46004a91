import pytest
from hypothesis import settings

from corpus.nlp.download import add_model
from corpus.nlp.models import DEFAULT_LANGUAGES
from corpus.ocr.data import add_ocr_data
from corpus.run.kernels import compile_kernels

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def models():
    found = {language: add_model(language, None, lambda *_: None) for language in DEFAULT_LANGUAGES}
    add_ocr_data(lambda *_: None)
    compile_kernels(found, lambda: None)
    return found
