"""What the trainers share."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import pycrfsuite

from corpus.errors import UsageError
from corpus.stages.read.formats import recognise

T = TypeVar("T")
HELD_BACK = 0.2
LEAST = 5  # examples


class Score(NamedTuple):
    precision: float
    recall: float
    trained_on: int
    held_back: int

    @classmethod
    def of(cls, wanted: Counter[T], found: Counter[T], trained_on: int, held_back: int) -> "Score":
        right = (wanted & found).total()
        return cls(right / max(found.total(), 1), right / max(wanted.total(), 1), trained_on, held_back)

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def parted(examples: Sequence[T], what: str) -> tuple[list[T], list[T]]:
    """Those to train on, and those to hold back: the same for the same examples."""
    if len(examples) < LEAST:
        raise UsageError(f"There are {len(examples)} {what}; training needs at least {LEAST}.")
    shuffled = random.Random(0).sample(list(examples), len(examples))
    cut = max(round(HELD_BACK * len(shuffled)), 1)
    return shuffled[cut:], shuffled[:cut]


def text_in(file: Path) -> str:
    try:
        return recognise(file.read_bytes(), file.name).text
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None


def train_crf(
    sequences: Iterable[tuple[list[list[str]], list[str]]], file: Path, sparseness: float, rounds: int
) -> None:
    """`sparseness` is the weight of the L1 penalty, which keeps the file small."""
    trainer = pycrfsuite.Trainer(verbose=False)
    for features, labels in sequences:
        trainer.append(features, labels)
    trainer.set_params({"c1": sparseness, "c2": 0.05, "max_iterations": rounds, "feature.possible_transitions": True})
    file.parent.mkdir(parents=True, exist_ok=True)
    trainer.train(str(file))
