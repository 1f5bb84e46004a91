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

END, NULL = "<eos>", "__NULL__"
_HEADER = re.compile(r"#\s*([^\s:][^:]*?)\s*: ?(.*)")
_BREAK = re.compile("[\t\n\r]")


class TextProError(ValueError):
    """The text is not in TextPro's format, or a change would make it so."""


class Match(NamedTuple):
    start: int
    end: int  # exclusive
    value: Any


class TextPro:
    """A header and columns of tokens. `header` is a plain dict, in the file's order; a column is a list, which has
    None for `__NULL__`. Sentences end at `<eos>` in the column `sentence`, or at an empty line."""

    def __init__(self, columns: Mapping[str, Iterable[str | None]], header: Mapping[str, str] | None = None) -> None:
        self.header = dict(header or {})
        self._columns: dict[str, list[str | None]] = {}
        self._blank_after: set[int] = set()
        for name, values in columns.items():
            self[name] = values

    @classmethod
    def read(cls, path: str | os.PathLike[str], encoding: str = "utf-8-sig") -> Self:
        try:
            return cls.parse(Path(path).read_text(encoding))
        except UnicodeError:
            raise TextProError(f"{path} is not in {encoding.removesuffix('-sig')}; give its `encoding`.") from None
        except TextProError as error:
            raise TextProError(f"{path}: {error}") from None

    @classmethod
    def parse(cls, text: str) -> Self:
        lines = enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1)
        header: dict[str, str] = {}
        for number, line in lines:
            if entry := _HEADER.fullmatch(line):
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
        made = cls({name: [None if row[n] == NULL else row[n] for row in rows] for n, name in enumerate(names)}, header)
        made._blank_after = blank_after - {-1, len(rows) - 1}
        return made

    def write(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(str(self), "utf-8")

    def __str__(self) -> str:
        lines = header_lines(self.header, self.fields)
        for number, row in enumerate(zip(*self._columns.values(), strict=True)):
            lines.append("\t".join(NULL if value is None else value for value in row))
            if not lines[-1].strip() or len(_BREAK.findall(lines[-1])) >= len(row):
                raise TextProError(f"Token {number} is blank, or has a tab or a line break in a value.")
            lines += [""] * (number in self._blank_after)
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
            raise TextProError(f"The column {name} has {len(column)} values, for {len(self)} tokens.")
        self._columns[_checked(name)] = column

    def __delitem__(self, name: str) -> None:
        if name == "sentence":  # so that the sentences are not lost with it
            self._blank_after = {sentence[-1] for sentence in self.sentences()[:-1]}
        del self._columns[name]

    @property
    def fields(self) -> list[str]:
        return list(self._columns)

    def insert(self, position: int, name: str, values: Iterable[object]) -> None:
        _check_free(name, self._columns)
        self[name] = values
        self._columns = _inserted(self._columns, position, name, self._columns.pop(name))

    def rename(self, name: str, new: str) -> None:
        self._columns = _renamed(self._columns, name, _checked(new))

    def insert_key(self, position: int, key: str, value: str) -> None:
        _check_free(key, self.header)
        self.header = _inserted(self.header, position, key, value)

    def rename_key(self, key: str, new: str) -> None:
        self.header = _renamed(self.header, key, new)

    def sentences(self) -> list[range]:
        """The tokens of each."""
        lasts = self._blank_after | {at for at, mark in enumerate(self._columns.get("sentence", ())) if mark == END}
        return [range(*ends) for ends in pairwise(sorted({0, len(self), *(last + 1 for last in lasts)}))]

    def matches(
        self, phrases: Mapping[Any, Any] | Iterable[Any], column: str = "token", fold: bool = False
    ) -> list[Match]:
        """From left to right, the longest phrase that starts at each place, within a sentence.

        A phrase is a sequence of tokens, or a text with spaces between them. `fold` ignores case.
        """

        def words(values: Iterable[str | None]) -> tuple[str | None, ...]:
            return tuple(value.casefold() if fold and value else value for value in values)

        values = phrases if isinstance(phrases, Mapping) else {own: own for own in map(_hashable, phrases)}
        known = {words(own.split() if isinstance(own, str) else own): value for own, value in values.items()}
        lengths, tokens, found = sorted(set(map(len, known)) - {0}, reverse=True), words(self[column]), list[Match]()
        for sentence in self.sentences():
            for start in sentence:
                if not found or start >= found[-1].end:
                    ends = (start + length for length in lengths if start + length <= sentence.stop)
                    if end := next((end for end in ends if tokens[start:end] in known), None):
                        found.append(Match(start, end, known[tokens[start:end]]))
        return found


def header_lines(header: Mapping[str, str], fields: Sequence[str] = ()) -> list[str]:
    lines = [f"# {key}: {value}" for key, value in header.items()]
    for line, key in zip(lines, header, strict=True):
        if not (entry := _HEADER.fullmatch(line)) or entry[1] != key or key.upper() == "FIELDS" or "\r" in line:
            raise TextProError(f"{line!r} cannot stand in the header.")
    return lines + ["# FIELDS: " + "\t".join(fields)] * bool(fields)


def _hashable(phrase: str | Iterable[str]) -> str | tuple[str, ...]:
    return phrase if isinstance(phrase, str) else tuple(phrase)


def _checked(name: str) -> str:
    if name.split() != [name]:
        raise TextProError(f"A column's name is one word, which {name!r} is not.")
    return name


def _check_free(name: str, entries: Mapping[str, Any]) -> None:
    if name in entries:
        raise TextProError(f"{name} is there already.")


def _inserted(entries: Mapping[str, Any], position: int, name: str, value: Any) -> dict[str, Any]:
    pairs = list(entries.items())
    pairs.insert(position, (name, value))
    return dict(pairs)


def _renamed(entries: Mapping[str, Any], name: str, new: str) -> dict[str, Any]:
    if name not in entries:
        raise KeyError(name)
    _check_free(new, entries)
    return {new if own == name else own: value for own, value in entries.items()}
