"""Code that the trainers share: reading and splitting the data, training a CRF, and scoring."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import pycrfsuite

from corpus.errors import UsageError
from corpus.stages.read.formats import detect_format

T = TypeVar("T")
HELD_OUT_FRACTION = 0.2
MIN_EXAMPLES = 5


class TrainingScore(NamedTuple):
    precision: float
    recall: float
    training_count: int  # the number of training examples
    held_out_count: int  # the number of held-out examples

    @classmethod
    def of(cls, gold: Counter[T], predicted: Counter[T], training_count: int, held_out_count: int) -> "TrainingScore":
        correct = (gold & predicted).total()
        return cls(correct / max(predicted.total(), 1), correct / max(gold.total(), 1), training_count, held_out_count)

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def split_examples(examples: Sequence[T], noun: str) -> tuple[list[T], list[T]]:
    """Return the training set and the held-out set. The same examples always give the same split.

    `noun` names the examples in an error message, in the plural.
    """
    if len(examples) < MIN_EXAMPLES:
        raise UsageError(f"There are {len(examples)} {noun}; training needs at least {MIN_EXAMPLES}.")
    shuffled = random.Random(0).sample(list(examples), len(examples))
    held_out_count = max(round(HELD_OUT_FRACTION * len(shuffled)), 1)
    return shuffled[held_out_count:], shuffled[:held_out_count]


def read_text_file(file: Path) -> str:
    """Return the text of a file, detecting its encoding."""
    try:
        return detect_format(file.read_bytes(), file.name).text
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None


def train_crf(
    sequences: Iterable[tuple[list[list[str]], list[str]]], file: Path, l1_penalty: float, max_iterations: int
) -> None:
    """Train a CRF on pairs of features and labels, and save it. A higher `l1_penalty` gives a smaller file."""
    trainer = pycrfsuite.Trainer(verbose=False)
    for features, labels in sequences:
        trainer.append(features, labels)
    trainer.set_params(
        {"c1": l1_penalty, "c2": 0.05, "max_iterations": max_iterations, "feature.possible_transitions": True}
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    trainer.train(str(file))
