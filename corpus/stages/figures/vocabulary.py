"""Loads the built-in label files in `corpus/words/figures/` and those of the user. docs/figures.md has their format."""

import re
import tomllib
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import AfterValidator, BaseModel, StringConstraints, ValidationError

from corpus.config import LabelFile
from corpus.errors import UsageError
from corpus.model.document import StatementKind
from corpus.stages.figures.patterns import CACHED_TEXTS, check_pattern, compile_patterns, join_words, to_words
from corpus.words import FOLDER

# corpus/words/figures/en.toml has examples of each list.
WordList = Literal[
    "qualifiers", "consolidated", "parent_only", "parent_before_title", "not_in_title", "not_near_title",
    "not_before_title", "not_after_title", "notes_title", "notes_reference", "registrant", "after_company",
    "legal_forms", "name_connectors", "notes_column", "not_a_figure_column", "whole_column", "part_column", "ignored",
    "total", "attribution", "exception", "per_share", "share_count", "dilution", "share_class", "hundredths",
    "continuing", "discontinued", "negative", "positive",
]  # fmt: skip
_Pattern = Annotated[str, AfterValidator(check_pattern)]
_Word = Annotated[str, StringConstraints(pattern=r"^[a-z]+$")]
_ItemName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]
_NUMBERING = re.compile(r"[a-z]|[ivx]+")  # as in "IV." or "(A + B)"


class _ItemEntry(BaseModel, extra="forbid"):
    statement: Literal["income", "balance", "cash_flow"] | None = None
    labels: list[_Pattern] = []
    not_with: _Pattern | None = None
    not_under: _Pattern | None = None
    not_above: _Pattern | None = None
    not_below: _Pattern | None = None
    last: bool | None = None
    per_share: bool | None = None
    reported: bool | None = None


class _FileContent(BaseModel, extra="forbid"):
    titles: dict[StatementKind, _Pattern] = {}
    words: dict[WordList, _Pattern] = {}
    synonyms: dict[_Word, list[str]] = {}
    items: dict[_ItemName, _ItemEntry] = {}


class Item(NamedTuple):
    name: str
    statement: StatementKind
    labels: list[re.Pattern[str]]  # the best first
    not_with: re.Pattern[str]
    not_under: re.Pattern[str]
    not_above: re.Pattern[str]
    not_below: re.Pattern[str]
    last: bool  # Of several rows with equally good labels, the last one counts, and not the first.
    per_share: bool
    reported: bool  # If this is false, the item only serves to find or check others.


class Vocabulary:
    """Titles and word lists apply to the result of `to_words`. The patterns of items apply to that of `to_key`."""

    def __init__(self, built_in: Sequence[_FileContent], added: Sequence[_FileContent]) -> None:
        files = [*built_in, *added]
        self.titles: dict[StatementKind, re.Pattern[str]] = {
            kind: compile_patterns([file.titles[kind] for file in files if kind in file.titles])
            for kind in get_args(StatementKind)
        }
        self.words: dict[WordList, re.Pattern[str]] = {
            name: compile_patterns([file.words[name] for file in files if name in file.words])
            for name in get_args(WordList)
        }
        self._synonyms = {
            key: f"{word} "
            for file in files
            for word, phrases in file.synonyms.items()
            for phrase in phrases
            if (key := self._drop_ignored(to_words(phrase)))
        }
        longest_first = sorted(self._synonyms, key=len, reverse=True)
        self._synonym = re.compile(rf"(?<!\S)(?:{'|'.join(longest_first)})")
        self.to_key = lru_cache(CACHED_TEXTS)(self._to_key)
        names = dict.fromkeys(name for file in files for name in file.items)
        self.items = {name: self._compile_item(name, built_in, added) for name in names}

    def has(self, name: WordList, words: str) -> bool:
        return self.words[name].search(words) is not None

    def is_only(self, name: WordList, words: str) -> bool:
        return self.words[name].fullmatch(words) is not None

    def _to_key(self, text: str) -> str:
        """Return the words of a text without articles, prepositions and numbering, and with synonyms unified."""
        return self._synonym.sub(lambda found: self._synonyms[found[0]], self._drop_ignored(to_words(text)))

    def _drop_ignored(self, words: str) -> str:
        return join_words(
            word for word in words.split() if not _NUMBERING.fullmatch(word) and not self.is_only("ignored", f"{word} ")
        )

    def _compile_item(self, name: str, built_in: Sequence[_FileContent], added: Sequence[_FileContent]) -> Item:
        languages, additions = (
            [file.items[name] for file in files if name in file.items] for files in (built_in, added)
        )
        entries = [*languages, *additions]
        options = {key: value for entry in entries for key, value in entry if value is not None}
        if "statement" not in options:
            raise UsageError(f"The new item {name} of a label file needs `statement`: income, balance or cash_flow.")
        # The user's labels come first. The lists of the languages rank side by side.
        ranks = [[label] for entry in reversed(additions) for label in entry.labels]
        for rank in range(max((len(entry.labels) for entry in languages), default=0)):
            ranks.append([entry.labels[rank] for entry in languages if rank < len(entry.labels)])

        def compile_exception(key: str) -> re.Pattern[str]:
            return compile_patterns([pattern for entry in entries if (pattern := getattr(entry, key))], self.to_key)

        return Item(
            name,
            options["statement"],
            [compile_patterns(patterns, self.to_key) for patterns in ranks],
            compile_exception("not_with"),
            compile_exception("not_under"),
            compile_exception("not_above"),
            compile_exception("not_below"),
            options.get("last", False),
            options.get("per_share", False),
            options.get("reported", True),
        )


@lru_cache(maxsize=8)
def load_vocabulary(added: tuple[LabelFile, ...] = ()) -> Vocabulary:
    """Raise UsageError if one of the user's files has a mistake."""
    paths = sorted((FOLDER / "figures").glob("*.toml"))
    built_in = [_parse_file(path.name, path.read_text("utf-8")) for path in paths]
    return Vocabulary(built_in, [_parse_file(file.name, file.text) for file in added])


def _parse_file(name: str, text: str) -> _FileContent:
    try:
        return _FileContent.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"The label file {name} is not TOML: {error}") from None
    except ValidationError as invalid:
        lines = [
            f"{'.'.join(part for part in error['loc'] if isinstance(part, str) and part != '[key]')}: "
            + error["msg"].removeprefix("Value error, ")
            for error in invalid.errors()
        ]
        raise UsageError("\n  ".join([f"Mistakes in the label file {name}:", *lines])) from None
