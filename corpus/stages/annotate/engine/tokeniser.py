"""Applies the rules of a spaCy tokeniser without spaCy, which is slow to import.

The algorithm is the one in spaCy's guide "Linguistic Features". The text is cut at white space. Prefixes, suffixes and
infixes are split off each part, unless it is a special case. A last pass finds the special cases that those rules have
split apart, such as ":)" in "fine:)".
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from corpus.stages.annotate.engine.batch import require

# A run of other characters with the one space that may follow it, or a run of white space.
_RUN = re.compile(r"(\S+)( ?)|(\s+)")
_RULES = ("prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match")


class Token(NamedTuple):
    text: str
    norm: str | None = None  # Only a special case sets it: "'s" has the norm "is" or "us".
    space_after: bool = False


class Tokeniser:
    def __init__(self, nlp: Any) -> None:
        from spacy.attrs import NORM, ORTH, intify_attr
        from spacy.tokenizer import Tokenizer

        source = nlp.tokenizer
        require(type(source) is Tokenizer, "a custom tokeniser")
        rules = [getattr(source, name) or re.compile("(?!)").search for name in _RULES]
        require(all(isinstance(getattr(rule, "__self__", None), re.Pattern) for rule in rules), "a custom tokeniser")
        self._find_prefix, self._find_suffix, _, self._is_token, self._is_url = rules
        self._find_infixes = source.infix_finditer
        self._special_cases: dict[str, list[Token]] = {}
        # The tokens into which the other rules would split a special case, by the first of them.
        self._split_cases: dict[str, set[tuple[str, ...]]] = {}
        for text in source.rules:
            if not source.faster_heuristics or " " in text or self._has_affix(text):
                pattern = tuple(token.text for token in self.split(text))
                self._split_cases.setdefault(pattern[0], set()).add(pattern)
        for text, parts in source.rules.items():
            parts = [{intify_attr(name): value for name, value in part.items()} for part in parts]
            self._special_cases[text] = [Token(part[ORTH], part.get(NORM)) for part in parts]

    def adjacent_pairs(self) -> set[tuple[str, str]]:
        """Return the pairs of tokens that `join_special_cases` may look at together, even across a space."""
        return {pair for patterns in self._split_cases.values() for pattern in patterns for pair in pairwise(pattern)}

    def split(self, text: str) -> list[Token]:
        """Do the first pass."""
        tokens: list[Token] = []
        for word, space, white_space in _RUN.findall(text):
            tokens += self._split_word(word or white_space)
            if space:
                tokens[-1] = tokens[-1]._replace(space_after=True)
        return tokens

    def join_special_cases(self, tokens: list[Token]) -> list[Token]:
        """Do the last pass. Of two matches that overlap, the longer one wins, and then the earlier one."""
        matches = [
            (-len(pattern), start)
            for start, token in enumerate(tokens)
            for pattern in self._split_cases.get(token.text, ())
            if pattern == tuple(following.text for following in tokens[start : start + len(pattern)])
        ]
        if not matches:
            return tokens
        covered: set[int] = set()  # A match that has lost still blocks the shorter ones.
        winners = []
        for negative_length, start in sorted(matches):
            span = range(start, start - negative_length)
            if span[0] not in covered and span[-1] not in covered:
                winners.append((span.start, span.stop))
            covered.update(span)
        tokens = tokens.copy()
        for start, end in sorted(winners, reverse=True):
            *leading, last = tokens[start:end]
            text = "".join(token.text + " " if token.space_after else token.text for token in leading) + last.text
            if parts := self._special_cases.get(text):
                tokens[start:end] = [*parts[:-1], parts[-1]._replace(space_after=last.space_after)]
        return tokens

    def _has_affix(self, text: str) -> bool:
        has_infix = self._find_infixes and any(self._find_infixes(text))
        return bool(has_infix or _length(self._find_prefix(text)) or _length(self._find_suffix(text)))

    def _split_word(self, word: str) -> list[Token]:
        special_cases = self._special_cases
        before: list[Token] = []
        after: list[Token] = []
        while word and word not in special_cases and not self._is_token(word):
            start = _length(self._find_prefix(word))
            end = len(word)
            if not (start and word[start:] in special_cases):
                end -= _length(self._find_suffix(word[start:]))
                if end < len(word) and word[:end] in special_cases:
                    start = 0
            if start:
                before.append(Token(word[:start]))
            if end < len(word):
                after.insert(0, Token(word[end:]))
            elif not start:
                break
            word = word[start:end]
        return [*before, *(special_cases.get(word) or map(Token, self._split_infixes(word))), *after]

    def _split_infixes(self, word: str) -> Iterator[str]:
        infixes = [infix for infix in self._find_infixes(word) if infix.start()] if self._find_infixes else []
        if infixes and (self._is_token(word) or self._is_url(word)):
            infixes = []
        cuts = [0, *(position for infix in infixes for position in infix.span()), len(word)]
        return (word[start:end] for start, end in pairwise(cuts) if start < end)


def _length(match: re.Match[str] | None) -> int:
    return match.end() - match.start() if match else 0
