import tomllib

import pytest

from corpus.config import Config, load_config, parse_override, presets
from corpus.errors import UsageError


def test_the_default_preset_states_the_defaults():
    assert load_config("default") == Config()
    assert tomllib.loads(presets()["default"].read_text())["limits"].keys() == Config().limits.model_dump().keys()


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[read]\npdf_egnine = 'pdfminer'", "read.pdf_egnine is not a setting. Did you mean read.pdf_engine?"),
        ("[limit]\npages = 3", "limit.pages is not a setting. Did you mean limits.pages?"),
        ("workers = 3", "Did you mean run.workers?"),
        ("[run]\nworkers = 0", "run.workers: Input should be greater than 0"),
        ("language = 'english'", "'english' is not a language code"),
        ("[read", "as TOML"),
    ],
)
def test_an_invalid_setting_is_named_in_the_error(tmp_path, toml, message):
    (tmp_path / "settings.toml").write_text(toml)
    with pytest.raises(UsageError) as raised:
        load_config(str(tmp_path / "settings.toml"))
    assert message in str(raised.value)


def test_a_file_saved_on_windows_is_read(tmp_path):
    (tmp_path / "settings.toml").write_bytes(b"\xef\xbb\xbf[limits]\r\npages = 7\r\n")
    assert load_config(str(tmp_path / "settings.toml")).limits.pages == 7


def test_overrides_are_typed_and_take_precedence_over_the_preset():
    overrides = dict(map(parse_override, ["annotate.enabled=true", "read.pdf_engine=pdfminer", "limits.pages = 5"]))
    config = load_config("structure", overrides)
    assert (config.annotate.enabled, config.read.pdf_engine, config.limits.pages) == (True, "pdfminer", 5)


def test_the_error_for_an_unknown_preset_lists_the_presets():
    with pytest.raises(UsageError, match="default, financial"):
        load_config("structur")
