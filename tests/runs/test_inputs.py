import pytest

from corpus.errors import UsageError
from corpus.runs.inputs import find_inputs
from corpus.util.location import Location


@pytest.fixture
def find(tmp_path, monkeypatch):
    root = tmp_path / "a [1]"
    for name in ("a.pdf", "b[2].txt", "deep/er/c.pdf", "out/documents/part.parquet", "out/corpus.json"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    (root / "deep" / "circle").symlink_to(root / "deep")
    monkeypatch.chdir(root)
    return lambda *names: sorted(path.removeprefix(f"{root}/") for path in find_inputs(names, Location.parse("out")))


def test_a_folder_is_searched_recursively_and_the_output_is_skipped(find):
    assert find(".") == ["a.pdf", "b[2].txt", "deep/er/c.pdf"]


def test_globs_and_names_give_each_file_once(find):
    assert find("*/er/*.pdf", "./a.pdf", "*.pdf", "b[2].txt", "deep/../a.pdf") == ["a.pdf", "b[2].txt", "deep/er/c.pdf"]


@pytest.mark.parametrize(("name", "message"), [("typo.pdf", "does not exist"), ("*.doc", "matches no file")])
def test_an_input_that_matches_nothing_is_a_usage_error(find, name, message):
    with pytest.raises(UsageError, match=message):
        find("a.pdf", name)
