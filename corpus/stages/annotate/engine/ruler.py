"""spaCy's attribute ruler, implemented with bit sets that have one bit for each token of each pattern."""

import re
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from corpus.stages.annotate.engine.batch import DEP, LEMMA, MORPH, POS, TAG, StringTable, TokenBatch, require
from corpus.stages.annotate.engine.lexicon import TokenLexicon, append_rows
from corpus.stages.annotate.engine.matrix import Ints
from corpus.stages.annotate.engine.taggers import normalise_morph
from corpus.util.jit import kernel

Bits = NDArray[np.uint64]
_READABLE_ROWS = {"TAG": TAG, "POS": POS, "DEP": DEP}
_WRITABLE_ROWS = _READABLE_ROWS | {"MORPH": MORPH, "LEMMA": LEMMA}


class RulerPatterns(NamedTuple):
    """The patterns as arrays, indexed by the bit of a pattern's first token. Its other tokens have the next bits."""

    length: Ints  # 0 at a bit where no pattern starts
    target: Ints  # which token of the match is changed
    rule: Ints  # the rule's index; if two rules set the same attribute, the later one wins
    labels: Ints  # [bits, rows of TokenBatch.labels]: the label to set, or -1 for none


class AttributeRulerStep:
    """The step that applies the rules. Build it last, because it has a table of every label that other steps give."""

    def __init__(self, component: Any, lexicon: TokenLexicon, strings: StringTable, lemmas: StringTable) -> None:
        self._lexicon = lexicon
        self._conditions: list[dict[str, Any]] = []
        entries: list[tuple[int, int, int, list[int]]] = []
        for rule_index, rule in enumerate(component.patterns):
            labels = [-1] * len(_WRITABLE_ROWS)
            for name, value in rule["attrs"].items():
                require(name in _WRITABLE_ROWS, f"a rule that sets {name}")
                value = normalise_morph(component.vocab, value) if name == "MORPH" else value
                labels[_WRITABLE_ROWS[name]] = (lemmas if name == "LEMMA" else strings)[value]
            for pattern in rule["patterns"]:
                self._conditions += pattern
                entries.append((len(pattern), rule["index"] % len(pattern), rule_index, labels))
                entries += [(0, 0, 0, labels)] * (len(pattern) - 1)
        for condition in self._conditions:
            require(condition.keys() <= {*_READABLE_ROWS, "LOWER", "IS_SPACE"}, f"the rule pattern {condition}")
            for test in condition.values():
                require(not isinstance(test, dict) or test.keys() <= {"IN", "NOT_IN", "REGEX"}, f"the test {test}")
        self._patterns = RulerPatterns(*(np.array(column, np.int32) for column in zip(*entries, strict=True)))
        self._bits_by_label = {
            row: np.stack([self._match_conditions({name: text}) for text in strings.texts])
            for name, row in _READABLE_ROWS.items()
        }
        tests = [condition["LOWER"] for condition in self._conditions if "LOWER" in condition]
        tests = [test if isinstance(test, dict) else {"IN": [test]} for test in tests]
        self._listed_words = {word for test in tests for word in (*test.get("IN", []), *test.get("NOT_IN", []))}
        self._regex_searches = [re.compile(test["REGEX"]).search for test in tests if "REGEX" in test]
        self._unlisted_word_bits = [
            self._match_conditions({"LOWER": "\0", "IS_SPACE": is_space}) for is_space in (False, True)
        ]
        self._bits_by_word: Bits = np.zeros((0, len(self._unlisted_word_bits[0])), np.uint64)
        self._word_count = 0

    def __call__(self, batch: TokenBatch) -> None:
        if new_words := self._lexicon.texts[self._word_count :]:
            new_bits = list(map(self._match_word, new_words))
            self._bits_by_word = append_rows(self._bits_by_word, self._word_count, new_bits)
            self._word_count += len(new_words)
        satisfied = self._bits_by_word[batch.word_ids]
        for row, table in self._bits_by_label.items():
            satisfied &= table[batch.labels[row]]
        apply_rules(self._patterns, satisfied, batch.bounds, batch.labels)

    def _match_word(self, word: str) -> Bits:
        lower = word.lower()
        if lower in self._listed_words or any(search(lower) for search in self._regex_searches):
            return self._match_conditions({"LOWER": lower, "IS_SPACE": word.isspace()})
        return self._unlisted_word_bits[word.isspace()]

    def _match_conditions(self, token: dict[str, Any]) -> Bits:
        """Return the bit set of the conditions that these token attributes do not rule out."""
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
def apply_rules(patterns: RulerPatterns, satisfied: Bits, bounds: Ints, labels: Ints) -> None:
    """Set the labels of every match. `satisfied` [tokens, 64-bit words] has the conditions that each token meets."""
    winning_rule = np.zeros(labels.shape, np.int32)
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
                        if patterns.labels[first, row] >= 0 and patterns.rule[first] >= winning_rule[row, token]:
                            labels[row, token] = patterns.labels[first, row]
                            winning_rule[row, token] = patterns.rule[first]
