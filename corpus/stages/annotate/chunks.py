"""Adds verb chunks and prepositional chunks between the noun chunks that the pipeline gives.

As in CoNLL-2000, a verb chunk is a verb with its auxiliaries and the words between them. A prepositional chunk is
only the preposition, without the noun chunk that follows it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus.words import multilingual

_TAGS = ("B-VP", "I-VP", "B-PP", "I-PP")
_NEGATIONS = multilingual("verb_chunks", "negations")
MAX_AUXILIARY_GAP = 3  # tokens between an auxiliary and its verb, as in "has not yet been"


def add_verb_and_preposition_chunks(
    columns: Mapping[str, pa.Array], heads: NDArray[Any], starts_sentence: NDArray[np.bool_]
) -> pa.Array:
    """Return the `chunk` column with VP and PP tags added. `heads` are relative to each token."""
    chunk = columns["chunk"]

    def has_value(name: str, *values: str) -> NDArray[np.bool_]:
        mask: NDArray[np.bool_] = pc.is_in(columns[name], pa.array(values)).to_numpy(zero_copy_only=False)
        return mask

    is_unchunked = has_value("chunk", "O")
    is_verb = is_unchunked & has_value("pos", "VERB", "AUX")
    may_be_inside = is_unchunked & has_value("pos", "VERB", "AUX", "ADV", "PART", "PRON")
    # "to", "not" and "non" start the chunk of the verb that they belong to.
    is_auxiliary = (
        is_unchunked
        & (heads > 0)
        & (
            has_value("dep", "aux", "auxpass", "aux:pass", "neg", "expl", "expl:pass", "expl:pv")
            | has_value("lemma", *_NEGATIONS)
        )
    )
    continues_verb = np.zeros(len(heads), np.bool_)  # whether a token is in the same verb chunk as the previous token
    for distance in range(1, MAX_AUXILIARY_GAP + 2):
        chunk_starts = np.flatnonzero(is_auxiliary & (heads == distance))
        chunk_starts = chunk_starts[
            is_verb[chunk_starts + distance]
            & np.all([may_be_inside[chunk_starts + k] for k in range(distance)], axis=0)
        ]
        for step in range(1, distance + 1):
            continues_verb[chunk_starts + step] = True
    continues_verb[1:] |= (
        is_verb[1:]
        & is_verb[:-1]
        & (has_value("pos", "AUX")[:-1] | (heads[1:] == -1) & has_value("dep", "xcomp")[1:])
        & ~starts_sentence[1:]
    )
    in_verb = is_verb | continues_verb | np.append(continues_verb, False)[1:]
    is_preposition = is_unchunked & ~in_verb & has_value("pos", "ADP") & ~has_value("dep", "prt")
    continues_preposition = is_preposition & np.append(False, is_preposition)[:-1] & ~starts_sentence
    codes = np.where(in_verb, continues_verb, 2 + continues_preposition)
    return pc.if_else(pa.array(in_verb | is_preposition), pa.array(_TAGS).take(codes), chunk)
