"""spaCy's attribute ruler, matched with bit sets: one bit for each token of each pattern."""

import re
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from corpus.stages.annotate.engine.batch import DEP, LEMMA, MORPH, POS, TAG, Batch, Strings, require
from corpus.stages.annotate.engine.lexicon import Lexicon, grown
from corpus.stages.annotate.engine.matrix import Ints
from corpus.stages.annotate.engine.taggers import morph_text
from corpus.util.jit import kernel

Bits = NDArray[np.uint64]
_READS = {"TAG": TAG, "POS": POS, "DEP": DEP}
_WRITES = _READS | {"MORPH": MORPH, "LEMMA": LEMMA}


class Patterns(NamedTuple):
    """Indexed by the bit of a pattern's first token; its other tokens have the bits that follow."""

    length: Ints  # 0 at a bit where no pattern starts
    target: Ints  # which token of the match is changed
    rule: Ints  # where two rules set one attribute, the later wins
    labels: Ints  # [bits, rows of Batch.labels]: what is set, or -1


class Ruler:
    """Made after all other steps, since it tabulates every label that they can give."""

    def __init__(self, component: Any, lexicon: Lexicon, strings: Strings, lemmas: Strings) -> None:
        self._lexicon = lexicon
        self._conditions: list[dict[str, Any]] = []
        entries: list[tuple[int, int, int, list[int]]] = []
        for number, rule in enumerate(component.patterns):
            labels = [-1] * len(_WRITES)
            for name, value in rule["attrs"].items():
                require(name in _WRITES, f"a rule that sets {name}")
                value = morph_text(component.vocab, value) if name == "MORPH" else value
                labels[_WRITES[name]] = (lemmas if name == "LEMMA" else strings)[value]
            for pattern in rule["patterns"]:
                self._conditions += pattern
                entries.append((len(pattern), rule["index"] % len(pattern), number, labels))
                entries += [(0, 0, 0, labels)] * (len(pattern) - 1)
        for condition in self._conditions:
            require(condition.keys() <= {*_READS, "LOWER", "IS_SPACE"}, f"the rule pattern {condition}")
            for test in condition.values():
                require(not isinstance(test, dict) or test.keys() <= {"IN", "NOT_IN", "REGEX"}, f"the test {test}")
        self._patterns = Patterns(*(np.array(column, np.int32) for column in zip(*entries, strict=True)))
        self._by_label = {
            row: np.stack([self._bits({name: text}) for text in strings.texts]) for name, row in _READS.items()
        }
        tests = [condition["LOWER"] for condition in self._conditions if "LOWER" in condition]
        tests = [test if isinstance(test, dict) else {"IN": [test]} for test in tests]
        self._named = {word for test in tests for word in (*test.get("IN", []), *test.get("NOT_IN", []))}
        self._searches = [re.compile(test["REGEX"]).search for test in tests if "REGEX" in test]
        self._unnamed = [self._bits({"LOWER": "\0", "IS_SPACE": is_space}) for is_space in (False, True)]
        self._by_word: Bits = np.zeros((0, len(self._unnamed[0])), np.uint64)
        self._words = 0

    def __call__(self, batch: Batch) -> None:
        if new := self._lexicon.texts[self._words :]:
            self._by_word = grown(self._by_word, self._words + len(new))
            self._by_word[self._words : self._words + len(new)] = list(map(self._word_bits, new))
            self._words += len(new)
        satisfied = self._by_word[batch.words]
        for row, table in self._by_label.items():
            satisfied &= table[batch.labels[row]]
        apply_rules(self._patterns, satisfied, batch.bounds, batch.labels)

    def _word_bits(self, word: str) -> Bits:
        lower = word.lower()
        if lower in self._named or any(search(lower) for search in self._searches):
            return self._bits({"LOWER": lower, "IS_SPACE": word.isspace()})
        return self._unnamed[word.isspace()]

    def _bits(self, token: dict[str, Any]) -> Bits:
        """The conditions that these attributes do not rule out."""
        passed = np.ones(-(-len(self._conditions) // 64) * 64, np.bool_)
        for name, value in token.items():
            failed = [n for n, tests in enumerate(self._conditions) if not _passes(value, tests.get(name, value))]
            passed[failed] = False
        passed[len(self._conditions) :] = False
        return np.packbits(passed, bitorder="little").view("<u8")


def _passes(value: Any, test: Any) -> bool:
    if not isinstance(test, dict):
        return bool(value == test)
    listed = value in test.get("IN", [value]) and value not in test.get("NOT_IN", [])
    return listed and ("REGEX" not in test or bool(re.search(test["REGEX"], value)))


@kernel
def apply_rules(patterns: Patterns, satisfied: Bits, bounds: Ints, labels: Ints) -> None:
    """`satisfied` [tokens, words of 64 bits] has the conditions that each token meets."""
    winner = np.zeros(labels.shape, np.int32)
    for text in range(len(bounds) - 1):
        for i in range(bounds[text], bounds[text + 1]):
            for word in range(satisfied.shape[1]):
                bits = satisfied[i, word]
                while bits:
                    first = 64 * word + np.int64(trailing_zeros(bits))
                    bits &= bits - np.uint64(1)
                    matches = 0 < patterns.length[first] <= bounds[text + 1] - i
                    for k in range(1, patterns.length[first] * matches):
                        bit = np.uint64(1) << np.uint64((first + k) % 64)
                        matches &= satisfied[i + k, (first + k) // 64] & bit != 0
                    token = i + patterns.target[first]
                    for row in range(patterns.labels.shape[1] * matches):
                        if patterns.labels[first, row] >= 0 and patterns.rule[first] >= winner[row, token]:
                            labels[row, token] = patterns.labels[first, row]
                            winner[row, token] = patterns.rule[first]
