"""Reads, changes and writes the tab-separated files of TextPro.

>>> table = TextPro.parse("# FILE: a.txt\\n# FIELDS: token\\tsentence\\nVia\\t-\\nAppia\\t<eos>\\n")
>>> table["site"] = [None] * len(table)
>>> table.matches({("via", "appia"): "ROAD"}, fold=True)
[Match(start=0, end=2, value='ROAD')]
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

__all__ = ["Match", "TextPro", "TextProError"]

SENTENCE_END, NULL = "<eos>", "__NULL__"
_HEADER_LINE = re.compile(r"#\s*([^\s:][^:]*?)\s*: ?(.*)")
_TAB_OR_LINE_BREAK = re.compile("[\t\n\r]")


class TextProError(ValueError):
    """The text is not in TextPro's format, or a change would make the table invalid."""


class Match(NamedTuple):
    start: int
    end: int  # exclusive
    value: Any


class TextPro:
    """A TextPro file: a header, and a table with one row per token.

    `header` is a plain dict, in the order of the file. A column is a list, in which None stands for `__NULL__`.
    A sentence ends at `<eos>` in the column `sentence`, or at an empty line.
    """

    def __init__(self, columns: Mapping[str, Iterable[str | None]], header: Mapping[str, str] | None = None) -> None:
        self.header = dict(header or {})
        self._columns: dict[str, list[str | None]] = {}
        self._blank_after: set[int] = set()  # the tokens that are followed by an empty line
        for name, values in columns.items():
            self[name] = values

    @classmethod
    def read(cls, path: str | os.PathLike[str], encoding: str = "utf-8-sig") -> Self:
        try:
            return cls.parse(Path(path).read_text(encoding))
        except UnicodeError:
            raise TextProError(
                f"{path} is not encoded in {encoding.removesuffix('-sig')}. Pass its `encoding`."
            ) from None
        except TextProError as error:
            raise TextProError(f"{path}: {error}") from None

    @classmethod
    def parse(cls, text: str) -> Self:
        lines = enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1)
        header: dict[str, str] = {}
        for number, line in lines:
            if entry := _HEADER_LINE.fullmatch(line):
                if entry[1].upper() == "FIELDS":
                    break
                header[entry[1]] = entry[2]
            elif line.strip() and not line.startswith("#"):
                raise TextProError(f"line {number} comes before `# FIELDS:`, and is not `# KEY: value`.")
        else:
            raise TextProError("there is no line `# FIELDS:`.")
        names, rows, blank_after = entry[2].split(), list[list[str]](), set()
        if not names or len(set(names)) < len(names):
            raise TextProError(f"line {number} must name each column once.")
        for number, line in lines:
            if not line.strip():
                blank_after.add(len(rows) - 1)
            elif len(row := line.split("\t")) >= len(names) and not any(row[len(names) :]):
                rows.append(row)
            else:
                raise TextProError(f"line {number} has {len(row)} columns between tabs, not {len(names)}.")
        table = cls(
            {name: [None if row[column] == NULL else row[column] for row in rows] for column, name in enumerate(names)},
            header,
        )
        table._blank_after = blank_after - {-1, len(rows) - 1}
        return table

    def write(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(str(self), "utf-8")

    def __str__(self) -> str:
        if not self._columns:
            raise TextProError("A table without columns cannot be written. Add a column first.")
        lines = format_header(self.header, self.fields)
        for number, row in enumerate(zip(*self._columns.values(), strict=True)):
            lines.append("\t".join(NULL if value is None else value for value in row))
            if not lines[-1].strip() or len(_TAB_OR_LINE_BREAK.findall(lines[-1])) >= len(row):
                raise TextProError(f"Token {number} is blank, or has a tab or a line break in a value.")
            if number in self._blank_after:
                lines.append("")
        return "\n".join([*lines, ""])

    def __len__(self) -> int:
        return len(next(iter(self._columns.values()), ()))

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def __getitem__(self, name: str) -> list[str | None]:
        return self._columns[name]

    def __setitem__(self, name: str, values: Iterable[object]) -> None:
        """Replace a column, or add one at the end."""
        column = [None if value is None else str(value) for value in values]
        if self._columns and len(column) != len(self):
            raise TextProError(f"The column {name} has {len(column)} values, but the table has {len(self)} tokens.")
        self._columns[_validate_column_name(name)] = column

    def __delitem__(self, name: str) -> None:
        if name == "sentence":  # Keep the sentence boundaries as empty lines.
            self._blank_after = {sentence[-1] for sentence in self.sentences()[:-1]}
        del self._columns[name]

    @property
    def fields(self) -> list[str]:
        return list(self._columns)

    def insert(self, position: int, name: str, values: Iterable[object]) -> None:
        _check_name_unused(name, self._columns)
        self[name] = values
        self._columns = _insert_entry(self._columns, position, name, self._columns.pop(name))

    def rename(self, name: str, new: str) -> None:
        self._columns = _rename_entry(self._columns, name, _validate_column_name(new))

    def insert_key(self, position: int, key: str, value: str) -> None:
        _check_name_unused(key, self.header)
        self.header = _insert_entry(self.header, position, key, value)

    def rename_key(self, key: str, new: str) -> None:
        self.header = _rename_entry(self.header, key, new)

    def sentences(self) -> list[range]:
        """Return the range of token indices of each sentence."""
        last_tokens = self._blank_after | {
            index for index, marker in enumerate(self._columns.get("sentence", ())) if marker == SENTENCE_END
        }
        return [range(*ends) for ends in pairwise(sorted({0, len(self), *(last + 1 for last in last_tokens)}))]

    def matches(
        self, phrases: Mapping[Any, Any] | Iterable[Any], column: str = "token", fold: bool = False
    ) -> list[Match]:
        """Find phrases from left to right, taking the longest one at each token. A match stays within one sentence.

        A phrase is a sequence of tokens, or a string with spaces between the tokens. If `fold` is true, case is
        ignored.
        """

        def to_key(values: Iterable[str | None]) -> tuple[str | None, ...]:
            return tuple(value.casefold() if fold and value else value for value in values)

        values = phrases if isinstance(phrases, Mapping) else {phrase: phrase for phrase in map(_to_hashable, phrases)}
        value_by_key = {
            to_key(phrase.split() if isinstance(phrase, str) else phrase): value for phrase, value in values.items()
        }
        lengths = sorted(set(map(len, value_by_key)) - {0}, reverse=True)
        tokens, matches = to_key(self[column]), list[Match]()
        for sentence in self.sentences():
            for start in sentence:
                if not matches or start >= matches[-1].end:
                    ends = (start + length for length in lengths if start + length <= sentence.stop)
                    if end := next((end for end in ends if tokens[start:end] in value_by_key), None):
                        matches.append(Match(start, end, value_by_key[tokens[start:end]]))
        return matches


def format_header(header: Mapping[str, str], fields: Sequence[str] = ()) -> list[str]:
    lines = [f"# {key}: {value}" for key, value in header.items()]
    for line, key in zip(lines, header, strict=True):
        entry = _HEADER_LINE.fullmatch(line)
        if not entry or entry[1] != key or key.upper() == "FIELDS" or "\n" in line or "\r" in line:
            raise TextProError(
                f"{line!r} is not a valid header line. A key cannot be empty or FIELDS, contain a colon, or start or "
                "end with a space, and neither a key nor a value can contain a line break."
            )
    if fields:
        lines.append("# FIELDS: " + "\t".join(fields))
    return lines


def _to_hashable(phrase: str | Iterable[str]) -> str | tuple[str, ...]:
    return phrase if isinstance(phrase, str) else tuple(phrase)


def _validate_column_name(name: str) -> str:
    if name.split() != [name]:
        raise TextProError(f"{name!r} is not a valid column name. Use one word, without spaces.")
    return name


def _check_name_unused(name: str, entries: Mapping[str, Any]) -> None:
    if name in entries:
        raise TextProError(f"The name {name} is already in use. Choose another name.")


def _insert_entry(entries: Mapping[str, Any], position: int, name: str, value: Any) -> dict[str, Any]:
    pairs = list(entries.items())
    pairs.insert(position, (name, value))
    return dict(pairs)


def _rename_entry(entries: Mapping[str, Any], name: str, new: str) -> dict[str, Any]:
    if name not in entries:
        raise KeyError(name)
    _check_name_unused(new, entries)
    return {new if key == name else key: value for key, value in entries.items()}
