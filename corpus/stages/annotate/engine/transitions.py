"""The network that scores the moves of spaCy's parser and entity recogniser."""

from typing import Any, NamedTuple

import numpy as np

from corpus.stages.annotate.engine.batch import require
from corpus.stages.annotate.engine.matrix import Affine, Bools, Floats, Ints, apply_affine, matmul, pack_affine
from corpus.stages.annotate.engine.simd import LANES, fma, load, maximum, splat, store
from corpus.util.jit import inline, kernel


class TransitionScorer(NamedTuple):
    """The network that scores the moves in a state.

    A state is described by a few tokens, each in a slot. A token's contribution to the hidden layer from a slot (its
    projection) does not depend on the state, so it is computed only once. Nearly every token passes through the first
    slots, so their projections are computed in advance. Those of the other slots are computed when first needed.
    """

    reduce: Affine  # from the encoder's width to the hidden width
    project: Affine  # from the hidden width to [slots, 2 pieces, hidden]
    empty: Floats  # [slots * 2 * hidden]: the projection of a slot that holds no token
    bias: Floats  # [2 * hidden]
    output: Affine  # from hidden to moves
    eager_slots: int


class Projections(NamedTuple):
    """The projections of the tokens of one text. The last row is for empty slots."""

    reduced: Floats  # [tokens, hidden]
    values: Floats  # [tokens + 1, slots * 2 * hidden]
    is_known: Bools  # [tokens + 1, slots]


def build_scorer(component: Any, config: dict[str, Any], eager_slots: int) -> TransitionScorer:
    require(
        config["@architectures"] == "spacy.TransitionBasedParser.v2"
        and (config["maxout_pieces"], config["hidden_width"] % (2 * LANES)) == (2, 0)
        and (config["use_upper"], config["extra_state_tokens"]) == (True, False),
        "another kind or shape of transition network",
    )
    model = component.model
    require(not model.attrs["unseen_classes"], "labels that were never trained")
    reduce, lower, upper = model.get_ref("tok2vec").layers[-1], model.get_ref("lower"), model.get_ref("upper")
    lower_weights = lower.get_param("W").transpose(3, 0, 2, 1)  # [inputs, slots, pieces, hidden]
    return TransitionScorer(
        reduce=pack_affine(reduce.get_param("W").T, reduce.get_param("b")),
        project=pack_affine(lower_weights.reshape(len(lower_weights), -1)),
        empty=lower.get_param("pad")[0].transpose(0, 2, 1).ravel(),
        bias=lower.get_param("b").T.ravel(),
        output=pack_affine(upper.get_param("W").T, upper.get_param("b")),
        eager_slots=eager_slots,
    )


def list_moves(component: Any) -> list[tuple[str, str]]:
    """Return the letter and the label of each move, such as ("L", "nsubj") or ("O", "")."""
    names = map(component.moves.get_class_name, range(component.moves.n_moves))
    return [(name[0], name[2:]) for name in names]


@kernel
def project_tokens(network: TransitionScorer, vectors: Floats) -> Projections:
    count, slot_width = len(vectors), len(network.bias)
    reduced, values = apply_affine(network.reduce, vectors), np.empty((count + 1, len(network.empty)), np.float32)
    matmul(reduced, network.project.panels[: network.eager_slots * slot_width // LANES], network.project.bias, values)
    for c in range(0, len(network.empty), LANES):
        store(values, (count, c), load(network.empty, (c,)))
    is_known = np.empty((count + 1, len(network.empty) // slot_width), np.bool_)
    for token in range(count + 1):
        for slot in range(is_known.shape[1]):
            is_known[token, slot] = slot < network.eager_slots or token == count
    return Projections(reduced, values, is_known)


@inline
def _project_slot(network: TransitionScorer, projections: Projections, token: int, slot: int) -> None:
    """Compute one projection, with the same rounding as `matmul`. Four panels at a time keep the CPU busy."""
    panels, slot_width = network.project.panels, len(network.bias)
    for panel in range(slot * slot_width // LANES, (slot + 1) * slot_width // LANES, 4):
        s0 = s1 = s2 = s3 = splat(0)
        for k in range(panels.shape[1]):
            x = splat(projections.reduced[np.uintp(token), k])
            s0, s1 = fma(x, load(panels, (panel, k, 0)), s0), fma(x, load(panels, (panel + 1, k, 0)), s1)
            s2, s3 = fma(x, load(panels, (panel + 2, k, 0)), s2), fma(x, load(panels, (panel + 3, k, 0)), s3)
        store(projections.values, (token, panel * LANES), s0)
        store(projections.values, (token, (panel + 1) * LANES), s1)
        store(projections.values, (token, (panel + 2) * LANES), s2)
        store(projections.values, (token, (panel + 3) * LANES), s3)
    projections.is_known[token, slot] = True


@inline
def score_state(
    network: TransitionScorer, projections: Projections, slots: Ints, hidden: Floats, scores: Floats
) -> None:
    """Score every move in the state whose slots hold these tokens. An empty slot holds -1."""
    width, values = len(hidden), projections.values
    for slot in range(network.eager_slots, len(slots)):
        if not projections.is_known[slots[slot], slot]:
            _project_slot(network, projections, slots[slot], slot)
    for c in range(0, width, LANES):
        first, second = load(network.bias, (c,)), load(network.bias, (width + c,))
        for slot in range(len(slots)):
            row = slots[slot] if slots[slot] >= 0 else len(values) - 1
            first = first + load(values, (row, 2 * slot * width + c))
            second = second + load(values, (row, (2 * slot + 1) * width + c))
        store(hidden, (c,), maximum(first, second))
    panels = network.output.panels
    for panel in range(len(panels)):
        even, odd = load(network.output.bias, (panel * LANES,)), splat(0)  # Two sums can run in parallel.
        for k in range(0, width, 2):
            even = fma(splat(hidden[k]), load(panels, (panel, k, 0)), even)
            odd = fma(splat(hidden[k + 1]), load(panels, (panel, k + 1, 0)), odd)
        store(scores, (panel * LANES,), even + odd)
