"""Types and helpers that the parsers of numbers, amounts, dates and times share."""

from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from corpus.model.document import ValueKind
from corpus.values.conventions import DocumentConventions
from corpus.values.lexicon import ValueLexicon
from corpus.values.tokens import Tokens


class ParseContext(NamedTuple):
    tokens: Tokens
    lexicon: ValueLexicon
    conventions: DocumentConventions


@dataclass(slots=True)
class ParsedValue:
    """A value that covers the tokens from `start` up to, but not including, `end`."""

    start: int
    end: int
    kind: ValueKind
    value: str
    unit: str | None = None
    ambiguous: bool = False


def to_decimal_string(number: Decimal) -> str:
    """Format a number exactly, without an exponent or trailing zeros after the decimal point."""
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text
