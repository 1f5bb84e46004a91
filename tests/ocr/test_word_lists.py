"""Tests the loading of the word lists that pyspellchecker and symspellpy ship."""

import pytest

from corpus.errors import RunError
from corpus.stages.correct import lexicon
from corpus.words import word_lists

# These bypass the in-memory caches, which other tests may have filled.
load_spellings = word_lists.load_word_list.__wrapped__
load_language_model = lexicon.load_language_model.__wrapped__


@pytest.fixture
def empty_packages(tmp_path, monkeypatch):
    """Make both packages look as if they were installed without their data files."""
    for module in (word_lists, lexicon):
        monkeypatch.setattr(module, "files", lambda package: tmp_path / package)


def test_a_missing_pyspellchecker_list_raises_an_error_that_names_the_file(empty_packages):
    with pytest.raises(RunError, match=r"es\.json\.gz is missing\. Reinstall the package pyspellchecker"):
        load_spellings("es")


def test_a_missing_symspellpy_list_raises_an_error_that_names_the_file(empty_packages):
    with pytest.raises(RunError, match=r"bigramdictionary_en\w+\.txt is missing\. Reinstall the package symspellpy"):
        load_language_model("en")


def test_a_language_that_the_package_does_not_support_has_an_empty_list(empty_packages):
    assert "talo" not in load_spellings("fi")
    assert load_language_model("it").pairs == {}


def test_the_installed_lists_are_found():
    assert "casa" in load_spellings("es")
    assert load_language_model("en").pairs["of the"] > 0
