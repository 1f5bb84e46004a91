"""The patterns of a template: regular expressions with {names} in them, and <<captures>>."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, get_args

from corpus.model.document import ValueKind
from corpus.stages.fields.text import MORE, mark_of, without_accents

Concept = str | list[str] | Mapping[str, "Concept"]  # its words; kinds that are their own words; or named kinds
VALUE_KINDS = get_args(ValueKind)
_NAME = re.compile(r"\{([^\W\d][^{}]*)\}")
_ANNOTATION = re.compile(r"(?:entity|lemma|pos):[^:]+|dep:[^:]+(?::[^:]+)?")


class Pattern(NamedTuple):
    regex: re.Pattern[str]
    layers: tuple[str, ...]  # the values and annotations that it asks for, each a mark in the text that it reads


class Vocabulary:
    """What the names in patterns stand for. Raises ValueError."""

    def __init__(self, patterns: Mapping[str, str], concepts: Mapping[str, Concept]) -> None:
        self._patterns = {"marked": f"[{mark_of(0)}-{mark_of(99)}]", **patterns}
        self.has_read_annotation = False  # in any pattern so far
        self._kinds: dict[str, dict[str, str]] = {}
        for name, concept in concepts.items():
            self._add(name, concept)

    def _add(self, name: str, concept: Concept) -> dict[str, str]:
        if isinstance(concept, str):
            kinds = {name: concept}
        elif isinstance(concept, list):
            kinds = {word: re.escape(word) for word in sorted(concept, key=len, reverse=True)}
        else:
            kinds = {kind: words for own in concept.items() for kind, words in self._add(*own).items()}
        self._kinds[name] = kinds
        self._patterns.setdefault(name, rf"\b(?:{'|'.join(kinds.values())})\b")
        return kinds

    def kinds_of(self, concept: str) -> Iterator[tuple[str, re.Pattern[str]]]:
        """The most specific concepts that are a `concept`, with their words."""
        if concept not in self._kinds:
            raise ValueError(f"{concept!r} is neither a type nor a concept")
        return ((kind, self.compile(words).regex) for kind, words in self._kinds[concept].items())

    def compile(self, source: str) -> Pattern:
        layers: list[str] = []
        captures = iter(range(1, 100))
        expanded = re.sub("<<", lambda _: f"(?P<c{next(captures)}>", self._expand(source, layers, ()))
        try:
            return Pattern(re.compile(without_accents(expanded.replace(">>", ")")), re.IGNORECASE), tuple(layers))
        except re.error as error:
            raise ValueError(f"{error.msg}, in {source!r}") from None

    def _expand(self, source: str, layers: list[str], within: tuple[str, ...]) -> str:
        def meaning(found: re.Match[str]) -> str:
            name = found[1]
            if name in within:
                raise ValueError(f"{{{name}}} is defined by itself")
            if name in self._patterns:
                return f"(?:{self._expand(self._patterns[name], layers, (*within, name))})"
            if name not in VALUE_KINDS and not _ANNOTATION.fullmatch(name):
                raise ValueError(f"{{{name}}} is no pattern, concept, kind of value or annotation")
            self.has_read_annotation |= name not in VALUE_KINDS
            layers.extend([] if name in layers else [name])
            return f"(?:{mark_of(layers.index(name))}{MORE}*+)"

        return _NAME.sub(meaning, re.sub(r"\n\s*", "", source))
