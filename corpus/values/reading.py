"""What the readers of numbers, amounts, dates and times share."""

from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from corpus.model.document import ValueKind
from corpus.values.conventions import Conventions
from corpus.values.lexicon import Lexicon
from corpus.values.tokens import Tokens


class Context(NamedTuple):
    tokens: Tokens
    lexicon: Lexicon
    conventions: Conventions


@dataclass(slots=True)
class Reading:
    """A value in tokens `first` up to `end`."""

    first: int
    end: int
    kind: ValueKind
    value: str
    unit: str | None = None
    ambiguous: bool = False


def exact(number: Decimal) -> str:
    """With no exponent, and no zeros that say nothing."""
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text
