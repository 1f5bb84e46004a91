"""The token columns that the engine's steps read and fill."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from corpus.stages.annotate.engine.matrix import Flags, Floats, Ints

TAG, POS, MORPH, DEP, LEMMA, ENTITY = range(6)  # the rows of `Batch.labels`


class UnsupportedError(Exception):
    """The pipeline has a part that the engine would not reproduce exactly."""


def require(condition: object, part: str) -> None:
    if not condition:
        raise UnsupportedError(part)


def layers(model: Any, name: str) -> list[Any]:
    """The layers of a Thinc model that have this name, in the order in which they run."""
    return [layer for layer in model.walk(order="dfs_pre") if layer.name == name]


class Strings(dict[str, int]):
    """Numbers strings as they are first looked up. 0 is the empty string: no label."""

    def __init__(self) -> None:
        super().__init__({"": 0})
        self.texts = [""]

    def __missing__(self, text: str) -> int:
        number = self[text] = len(self.texts)
        self.texts.append(text)
        return number

    def numbers(self, texts: Iterable[str]) -> Ints:
        return np.array([self[text] for text in texts], np.int32)


@dataclass(slots=True)
class Batch:
    """The tokens of several texts, end to end. Text `t` has tokens `bounds[t]` to `bounds[t + 1]`."""

    bounds: Ints
    words: Ints  # numbers in the lexicon
    spaced: Flags  # followed by a space
    is_space: Flags
    labels: Ints = field(init=False)  # [6, tokens]; lemmas have a table of strings to themselves
    heads: Ints = field(init=False)
    sentence_starts: Flags = field(init=False)
    vectors: Floats = field(init=False)  # [tokens, width], from the shared encoder

    def __post_init__(self) -> None:
        count = len(self.words)
        self.labels = np.zeros((6, count), np.int32)
        self.heads = np.arange(count, dtype=np.int32)
        self.sentence_starts = np.zeros(count, np.bool_)
        self.sentence_starts[self.bounds[:-1]] = True

    def fill(self, row: int, labels: Ints, overwrite: bool) -> None:
        """Set a row of labels; without `overwrite`, only where an earlier step left none."""
        np.copyto(self.labels[row], labels, where=overwrite or self.labels[row] == 0)


Step = Callable[[Batch], None]
