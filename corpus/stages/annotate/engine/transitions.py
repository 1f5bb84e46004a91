"""The network that scores the moves of spaCy's parser and entity recogniser."""

from typing import Any, NamedTuple

import numpy as np

from corpus.stages.annotate.engine.batch import require
from corpus.stages.annotate.engine.lanes import LANES, fma, larger, load, splat, store
from corpus.stages.annotate.engine.matrix import Affine, Floats, Ints, affine, apply, multiply
from corpus.util.jit import inline, kernel


class Scorer(NamedTuple):
    """A state is a few tokens, each in a slot. Their shares of the hidden layer are computed beforehand."""

    reduce: Affine  # from the encoder's width to the hidden width
    shares: Affine  # from there to [slots, 2 pieces, hidden]
    empty: Floats  # [slots * 2 * hidden]: the share of a slot that holds no token
    bias: Floats  # [2 * hidden]
    output: Affine  # from hidden to moves


def scorer(component: Any, config: dict[str, Any]) -> Scorer:
    require(
        config["@architectures"] == "spacy.TransitionBasedParser.v2"
        and (config["maxout_pieces"], config["hidden_width"] % LANES) == (2, 0)
        and (config["use_upper"], config["extra_state_tokens"]) == (True, False),
        "another kind or shape of transition network",
    )
    model = component.model
    require(not model.attrs["unseen_classes"], "labels that were never trained")
    reduce, lower, upper = model.get_ref("tok2vec").layers[-1], model.get_ref("lower"), model.get_ref("upper")
    shares = lower.get_param("W").transpose(3, 0, 2, 1)  # [inputs, slots, pieces, hidden]
    return Scorer(
        reduce=affine(reduce.get_param("W").T, reduce.get_param("b")),
        shares=affine(shares.reshape(len(shares), -1)),
        empty=lower.get_param("pad")[0].transpose(0, 2, 1).ravel(),
        bias=lower.get_param("b").T.ravel(),
        output=affine(upper.get_param("W").T, upper.get_param("b")),
    )


def moves(component: Any) -> list[tuple[str, str]]:
    """The letter and the label of each move: ("L", "nsubj"), ("O", "")."""
    names = map(component.moves.get_class_name, range(component.moves.n_moves))
    return [(name[0], name[2:]) for name in names]


@kernel
def token_shares(network: Scorer, vectors: Floats) -> Floats:
    """[tokens + 1, slots * 2 * hidden]. The last row is for empty slots."""
    shares = np.empty((len(vectors) + 1, len(network.empty)), np.float32)
    multiply(apply(network.reduce, vectors), network.shares.panels, network.shares.bias, shares)
    for c in range(0, len(network.empty), LANES):
        store(shares, (len(vectors), c), load(network.empty, (c,)))
    return shares


@inline
def score_state(network: Scorer, shares: Floats, slots: Ints, hidden: Floats, scores: Floats) -> None:
    """Score every move, in the state whose slots hold these tokens (-1: none)."""
    width = len(hidden)
    for c in range(0, width, LANES):
        first, second = load(network.bias, (c,)), load(network.bias, (width + c,))
        for slot in range(len(slots)):
            row = slots[slot] if slots[slot] >= 0 else len(shares) - 1
            first = first + load(shares, (row, 2 * slot * width + c))
            second = second + load(shares, (row, (2 * slot + 1) * width + c))
        store(hidden, (c,), larger(first, second))
    panels = network.output.panels
    for panel in range(len(panels)):
        even, odd = load(network.output.bias, (panel * LANES,)), splat(0)  # two chains keep the CPU busy
        for k in range(0, width, 2):
            even = fma(splat(hidden[k]), load(panels, (panel, k, 0)), even)
            odd = fma(splat(hidden[k + 1]), load(panels, (panel, k + 1, 0)), odd)
        store(scores, (panel * LANES,), even + odd)
