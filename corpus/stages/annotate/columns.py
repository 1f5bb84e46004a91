"""What either engine answers for a batch of texts."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

OUTSIDE, BEGIN, INSIDE = range(3)
CHUNK_TAGS = ("O", "B-NP", "I-NP")


class Columns(NamedTuple):
    """The tokens of all texts, end to end. A label that the pipeline does not give is null."""

    counts: NDArray[Any]  # of tokens, for each text
    start: NDArray[Any]  # in the token's own text
    end: NDArray[Any]
    head: NDArray[Any]  # relative to the token
    starts_sentence: NDArray[np.bool_]
    chunk: NDArray[np.int32] | None
    text: pa.Array
    lemma: pa.Array
    pos: pa.Array
    tag: pa.Array
    morph: pa.Array
    dep: pa.Array
    entity: pa.Array  # "B-ORG", "I-ORG" or "O"


class Engine(Protocol):
    name: str

    @property
    def remembered(self) -> int:
        """How many distinct strings it has met, and so keeps in memory."""

    def annotate(self, texts: Sequence[str]) -> Columns:
        """Annotate texts, none of which is empty."""


def chunk_marks(doc: Any) -> NDArray[np.int32]:
    """OUTSIDE, BEGIN or INSIDE for each token of a spaCy Doc."""
    marks = np.full(len(doc), OUTSIDE, np.int32)
    for chunk in doc.noun_chunks:
        marks[chunk.start : chunk.end] = INSIDE
        marks[chunk.start] = BEGIN
    return marks
