"""The words of each language, apart from logic: one TOML file a language, and `common.toml` for signs.

A list of words is one string, with commas between its entries.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent
LANGUAGES = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml") if path.stem != "common"))


@cache
def words_of(name: str) -> dict[str, Any]:
    """The tables of one file, with each string as a list of its entries."""
    words: dict[str, Any] = _listed(tomllib.loads((_FOLDER / f"{name}.toml").read_text("utf-8")))
    return words


def _listed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _listed(inner) for key, inner in value.items()}
    if isinstance(value, str):
        return [entry for part in value.split(",") if (entry := " ".join(part.split()))]
    return value
