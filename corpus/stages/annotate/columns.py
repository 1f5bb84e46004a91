"""The interface of an annotation engine, and the columns that it returns for a batch of texts."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

OUTSIDE, BEGIN, INSIDE = range(3)
CHUNK_TAGS = ("O", "B-NP", "I-NP")


class TokenColumns(NamedTuple):
    """The tokens of all texts, concatenated. A label that the pipeline does not give is null."""

    counts: NDArray[Any]  # the number of tokens in each text
    start: NDArray[Any]  # the character offset in the text that the token belongs to
    end: NDArray[Any]
    head: NDArray[Any]  # the head's index minus the token's index
    starts_sentence: NDArray[np.bool_]
    chunk: NDArray[np.int32] | None
    text: pa.Array
    lemma: pa.Array
    pos: pa.Array
    tag: pa.Array
    morph: pa.Array
    dep: pa.Array
    entity: pa.Array  # "B-ORG", "I-ORG" or "O"


class AnnotationEngine(Protocol):
    name: str

    @property
    def cached_string_count(self) -> int:
        """Return the number of distinct strings that the engine has seen and keeps in memory."""

    def annotate(self, texts: Sequence[str]) -> TokenColumns:
        """Annotate the texts. No text may be empty."""


def read_chunk_marks(doc: Any) -> NDArray[np.int32]:
    """Return OUTSIDE, BEGIN or INSIDE for each token of a spaCy Doc, according to its noun chunks."""
    marks = np.full(len(doc), OUTSIDE, np.int32)
    for chunk in doc.noun_chunks:
        marks[chunk.start : chunk.end] = INSIDE
        marks[chunk.start] = BEGIN
    return marks
