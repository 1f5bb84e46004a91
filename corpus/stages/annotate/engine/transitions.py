"""The network that scores the moves of spaCy's parser and entity recogniser."""

from typing import Any, NamedTuple

import numpy as np

from corpus.stages.annotate.engine.batch import require
from corpus.stages.annotate.engine.matrix import Affine, Floats, Ints, apply_affine, matmul, pack_affine
from corpus.stages.annotate.engine.simd import LANES, fma, load, maximum, splat, store
from corpus.util.jit import inline, kernel


class TransitionScorer(NamedTuple):
    """The network that scores the moves in a state.

    A state is described by a few tokens, each in a slot. Each token's contribution to the hidden layer from each slot
    (its projection) is computed in advance.
    """

    reduce: Affine  # from the encoder's width to the hidden width
    project: Affine  # from the hidden width to [slots, 2 pieces, hidden]
    empty: Floats  # [slots * 2 * hidden]: the projection of a slot that holds no token
    bias: Floats  # [2 * hidden]
    output: Affine  # from hidden to moves


def build_scorer(component: Any, config: dict[str, Any]) -> TransitionScorer:
    require(
        config["@architectures"] == "spacy.TransitionBasedParser.v2"
        and (config["maxout_pieces"], config["hidden_width"] % LANES) == (2, 0)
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
    )


def list_moves(component: Any) -> list[tuple[str, str]]:
    """Return the letter and the label of each move, such as ("L", "nsubj") or ("O", "")."""
    names = map(component.moves.get_class_name, range(component.moves.n_moves))
    return [(name[0], name[2:]) for name in names]


@kernel
def project_tokens(network: TransitionScorer, vectors: Floats) -> Floats:
    """Return the projections, with shape [tokens + 1, slots * 2 * hidden]. The last row is for empty slots."""
    projections = np.empty((len(vectors) + 1, len(network.empty)), np.float32)
    matmul(apply_affine(network.reduce, vectors), network.project.panels, network.project.bias, projections)
    for c in range(0, len(network.empty), LANES):
        store(projections, (len(vectors), c), load(network.empty, (c,)))
    return projections


@inline
def score_state(network: TransitionScorer, projections: Floats, slots: Ints, hidden: Floats, scores: Floats) -> None:
    """Score every move in the state whose slots hold these tokens. An empty slot holds -1."""
    width = len(hidden)
    for c in range(0, width, LANES):
        first, second = load(network.bias, (c,)), load(network.bias, (width + c,))
        for slot in range(len(slots)):
            row = slots[slot] if slots[slot] >= 0 else len(projections) - 1
            first = first + load(projections, (row, 2 * slot * width + c))
            second = second + load(projections, (row, (2 * slot + 1) * width + c))
        store(hidden, (c,), maximum(first, second))
    panels = network.output.panels
    for panel in range(len(panels)):
        even, odd = load(network.output.bias, (panel * LANES,)), splat(0)  # Two sums can run in parallel.
        for k in range(0, width, 2):
            even = fma(splat(hidden[k]), load(panels, (panel, k, 0)), even)
            odd = fma(splat(hidden[k + 1]), load(panels, (panel, k + 1, 0)), odd)
        store(scores, (panel * LANES,), even + odd)
