"""Verb and prepositional chunks, between the noun chunks that the pipeline gives.

As in CoNLL-2000, a verb chunk is a verb with its auxiliaries and the words between them, and a prepositional chunk
is the preposition alone, before its noun chunk.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_TAGS = pa.array(["B-VP", "I-VP", "B-PP", "I-PP"])
MAX_BETWEEN = 3  # tokens between an auxiliary and its verb: "has not yet been"


def with_verbs_and_prepositions(
    columns: Mapping[str, pa.Array], heads: NDArray[Any], opens: NDArray[np.bool_]
) -> pa.Array:
    """`heads` are relative to each token, and `opens` marks the start of each sentence."""
    chunk = columns["chunk"]

    def among(name: str, *values: str) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = pc.is_in(columns[name], pa.array(values)).to_numpy(zero_copy_only=False)
        return found

    is_free = among("chunk", "O")
    is_verb = is_free & among("pos", "VERB", "AUX")
    may_be_inside = is_free & among("pos", "VERB", "AUX", "ADV", "PART", "PRON")
    # "to", "not" and "non" open the chunk of the verb that they belong to.
    is_helper = (
        is_free
        & (heads > 0)
        & (
            among("dep", "aux", "auxpass", "aux:pass", "neg", "expl", "expl:pass", "expl:pv")
            | among("lemma", "non", "no")
        )
    )
    joins = np.zeros(len(heads), np.bool_)  # the token before
    for distance in range(1, MAX_BETWEEN + 2):
        firsts = np.flatnonzero(is_helper & (heads == distance))
        firsts = firsts[
            is_verb[firsts + distance] & np.all([may_be_inside[firsts + k] for k in range(distance)], axis=0)
        ]
        for step in range(1, distance + 1):
            joins[firsts + step] = True
    joins[1:] |= (
        is_verb[1:]
        & is_verb[:-1]
        & (among("pos", "AUX")[:-1] | (heads[1:] == -1) & among("dep", "xcomp")[1:])
        & ~opens[1:]
    )
    in_verb = is_verb | joins | np.append(joins, False)[1:]
    is_preposition = is_free & ~in_verb & among("pos", "ADP") & ~among("dep", "prt")
    goes_on = is_preposition & np.append(False, is_preposition)[:-1] & ~opens
    codes = np.where(in_verb, joins, 2 + goes_on)
    return pc.if_else(pa.array(in_verb | is_preposition), _TAGS.take(codes), chunk)
