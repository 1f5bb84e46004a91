"""A small graph neural network. In each round, a phrase adds to its state what its neighbours' states say about it."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.model.glyphs import StructArray
from corpus.stages.layout.model.labels import Label
from corpus.stages.layout.model.neighbours import SAME_STYLE
from corpus.util.jit import kernel

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
ROUNDS = 4
SOURCES = SAME_STYLE + 2  # A phrase hears from each column of the graph, and from itself.
# The outputs are a logit for each label, and then these two. In a table, a block is a row.
STARTS_BLOCK, JOINS_RIGHT = len(Label), len(Label) + 1
OUTPUTS = len(Label) + 2


class Activations(NamedTuple):
    logits: Floats
    hidden: Floats  # the first layer
    states: list[Floats]  # before the first round, and after each


@functools.cache
def load_weights() -> Weights:
    with np.load(WEIGHTS_FILE) as file:
        return dict(file)


def run_network(weights: Weights, features: Floats, graph: StructArray) -> Activations:
    hidden = np.maximum(features @ weights["input"] + weights["input_bias"], 0)
    states = [hidden @ weights["state"]]
    for matrix, bias in zip(weights["rounds"], weights["round_biases"], strict=True):
        states.append(_receive_messages(states[-1], states[-1] @ matrix, bias, graph))
    return Activations(states[-1] @ weights["output"] + weights["output_bias"], hidden, states)


@kernel
def _receive_messages(states: Floats, messages: Floats, bias: Floats, graph: StructArray) -> Floats:
    """`messages` has what each phrase says to each kind of neighbour, side by side. Return the new states."""
    count, width = states.shape
    by_style, sizes = np.zeros((count, width), np.float32), np.zeros(count, np.float32)
    for i in range(count):
        first = graph[i, SAME_STYLE]
        sizes[first] += 1
        for k in range(width):
            by_style[first, k] += messages[i, SAME_STYLE * width + k]
    result = np.empty((count, width), np.float32)
    for i in range(count):
        total, first = result[i], graph[i, SAME_STYLE]
        share = np.float32(1) / sizes[first]
        for k in range(width):
            total[k] = bias[k] + messages[i, (SOURCES - 1) * width + k] + by_style[first, k] * share
        for column in range(SAME_STYLE):
            if graph[i, column] >= 0:
                message = messages[graph[i, column], column * width : (column + 1) * width]
                for k in range(width):
                    total[k] += message[k]
        for k in range(width):
            total[k] = states[i, k] + max(total[k], np.float32(0))
    return result
