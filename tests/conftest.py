import pytest
from hypothesis import settings

from corpus.nlp.download import add_model
from corpus.nlp.models import DEFAULT_LANGUAGES
from corpus.ocr.data import add_ocr_data
from corpus.runs.kernels import compile_kernels
from tests.mixed import mixed_documents
from tests.support import corpus

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def models():
    found = {language: add_model(language, None, lambda *_: None) for language in DEFAULT_LANGUAGES}
    add_ocr_data(lambda *_: None)
    compile_kernels(found, lambda: None)
    return found


@pytest.fixture(scope="session")
def mixed(tmp_path_factory):
    """A dataset with something in every column, made by two runs so that it has several parts."""
    heap, out = tmp_path_factory.mktemp("mixed"), tmp_path_factory.mktemp("mixed-out")
    settings = ["--config", "legal", "--set", "scholarly.enabled=true"]
    for name, data in mixed_documents().items():
        (heap / name).parent.mkdir(parents=True, exist_ok=True)
        (heap / name).write_bytes(data)
    corpus("run", heap / "acme" / "reports", "-o", out, *settings)
    corpus("run", heap, "-o", out, *settings, expect=3)
    return out
