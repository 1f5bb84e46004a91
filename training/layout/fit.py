"""Fits the network's weights to examples, by backpropagation and AdamW."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from corpus.stages.layout.model.labels import Label
from corpus.stages.layout.model.neighbours import SAME_STYLE
from corpus.stages.layout.model.network import OUTPUTS, ROUNDS, SOURCES, STARTS_BLOCK, Weights, run_network
from corpus.stages.layout.model.prediction import softmax
from corpus.util.jit import kernel
from training.layout.examples import Example

HIDDEN_WIDTH, STATE_WIDTH = 96, 48
PAGES_PER_BATCH = 12
LEARNING_RATE, WEIGHT_DECAY, MAX_GRADIENT_NORM = 0.004, 0.05, 1.0
FEATURE_DROPOUT = 0.03  # share of the features that a batch lacks, so that the model relies on no single one
FEATURE_NOISE = 0.4  # standard deviations; generated pages are more regular than real ones
LABEL_SMOOTHING = 0.02
LINK_WEIGHT = 0.7
# Tables and charts have many short phrases, and the other kinds have few.
LABEL_WEIGHTS = {Label.UNKNOWN: 0, Label.HEADING: 3, Label.TITLE: 3, Label.CAPTION: 2, Label.FURNITURE: 1.5}
LABEL_WEIGHTS |= {Label.FOOTNOTE: 1.5, Label.TABLE_BODY: 0.4, Label.FIGURE_TEXT: 0.8, Label.EQUATION: 0.7}


def combine(examples: Sequence[Example]) -> Example:
    """Return one example that holds several pages."""
    offsets = np.cumsum([0, *(len(example.labels) for example in examples)])
    graphs = [
        np.where(example.graph < 0, -1, example.graph + offset)
        for example, offset in zip(examples, offsets, strict=False)
    ]
    features, _, labels, links = (np.concatenate(arrays) for arrays in zip(*examples, strict=True))
    return Example(features.astype(np.float32), np.concatenate(graphs), labels, links)


def fit(examples: Sequence[Example], epochs: int, report: Callable[[int, Weights], None], seed: int = 0) -> Weights:
    random = np.random.default_rng(seed)
    sample = combine(examples[:: len(examples) // 1500 + 1]).features
    mean, deviation = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.15)
    weights = _initialise(len(mean), random)
    moments = {name: np.zeros((2, *array.shape), np.float32) for name, array in weights.items()}
    noise = FEATURE_NOISE * random.standard_normal((50_000, len(mean)), np.float32)
    step, steps = 0, epochs * (len(examples) // PAGES_PER_BATCH)
    for epoch in range(1, epochs + 1):
        order = random.permutation(len(examples))
        for indices in order[: len(order) // PAGES_PER_BATCH * PAGES_PER_BATCH].reshape(-1, PAGES_PER_BATCH):
            batch = combine([examples[index] for index in indices])
            is_kept = random.random(len(mean)) > FEATURE_DROPOUT
            features = (batch.features - mean) * (is_kept / deviation).astype(np.float32)
            features += noise[(random.integers(len(noise)) + np.arange(len(features))) % len(noise)]
            step += 1
            rate = LEARNING_RATE * min(step / 200, 1 - step / steps)
            _update(weights, compute_gradients(weights, batch._replace(features=features))[1], moments, rate, step)
        scale = (1 / deviation)[:, None]  # The first layer takes over the scaling of the features.
        result = weights | {"input": weights["input"] * scale}
        result["input_bias"] = weights["input_bias"] - mean @ result["input"]
        report(epoch, result)
    return result


def _initialise(feature_count: int, random: np.random.Generator) -> dict[str, Any]:
    def matrix(*shape: int, gain: float = 1.0) -> Any:
        return random.standard_normal(shape, np.float32) * (gain / shape[-2] ** 0.5)

    return {
        "input": matrix(feature_count, HIDDEN_WIDTH),
        "input_bias": np.zeros(HIDDEN_WIDTH, np.float32),
        "state": matrix(HIDDEN_WIDTH, STATE_WIDTH),
        "rounds": matrix(ROUNDS, STATE_WIDTH, SOURCES * STATE_WIDTH, gain=0.2),
        "round_biases": np.zeros((ROUNDS, STATE_WIDTH), np.float32),
        "output": matrix(STATE_WIDTH, OUTPUTS, gain=0.1),
        "output_bias": np.zeros(OUTPUTS, np.float32),
    }


def compute_gradients(weights: Weights, batch: Example) -> tuple[float, dict[str, Any]]:
    """Return the loss of a batch, and its gradient for each array of weights."""
    logits, hidden, states = run_network(weights, batch.features, batch.graph)
    importance = np.array([LABEL_WEIGHTS.get(label, 1) for label in Label], np.float32)[batch.labels, None]
    importance /= importance.sum() + 1
    targets = np.eye(len(Label), dtype=np.float32)[batch.labels] * (1 - LABEL_SMOOTHING) + LABEL_SMOOTHING / len(Label)
    labels, link_logits = softmax(logits[:, :STARTS_BLOCK]), logits[:, STARTS_BLOCK:]
    link_importance = importance * LINK_WEIGHT * (batch.links >= 0)
    loss = (link_importance * (np.logaddexp(0, link_logits) - batch.links * link_logits)).sum()
    loss -= (importance * targets * np.log(labels + 1e-12)).sum()
    link_errors = 0.5 + 0.5 * np.tanh(link_logits / 2) - batch.links
    error = np.hstack([importance * (labels - targets), link_importance * link_errors], dtype=np.float32)
    gradients = {"output": states[-1].T @ error, "output_bias": error.sum(axis=0)}
    gradients |= {name: np.empty_like(weights[name]) for name in ("rounds", "round_biases")}
    error = error @ weights["output"].T
    for k in reversed(range(ROUNDS)):
        received = error * (states[k + 1] > states[k])
        sent = _return_to_senders(received, batch.graph)
        gradients["rounds"][k], gradients["round_biases"][k] = states[k].T @ sent, received.sum(axis=0)
        error += sent @ weights["rounds"][k].T
    gradients["state"] = hidden.T @ error
    error = (error @ weights["state"].T) * (hidden > 0)
    return float(loss), gradients | {"input": batch.features.T @ error, "input_bias": error.sum(axis=0)}


@kernel
def _return_to_senders(errors: Any, graph: Any) -> Any:
    """Return the error of each message, given the error of each phrase's sum of messages."""
    count, width = errors.shape
    result = np.zeros((count, SOURCES, width), np.float32)
    by_style, sizes = np.zeros((count, width), np.float32), np.zeros(count, np.float32)
    for i in range(count):
        sizes[graph[i, SAME_STYLE]] += 1
        for column, sender in enumerate(graph[i]):
            if sender >= 0:
                target = by_style[sender] if column == SAME_STYLE else result[sender, column]
                for k in range(width):
                    target[k] += errors[i, k]
    for i in range(count):
        for k in range(width):
            result[i, SAME_STYLE, k] = by_style[graph[i, SAME_STYLE], k] / sizes[graph[i, SAME_STYLE]]
            result[i, SOURCES - 1, k] = errors[i, k]
    return result.reshape(count, SOURCES * width)


def _update(weights: dict[str, Any], gradients: Weights, moments: dict[str, Any], rate: float, step: int) -> None:
    norm = sum(float(np.vdot(gradient, gradient)) for gradient in gradients.values()) ** 0.5
    for name, array in weights.items():
        gradient, (first, second) = gradients[name] * min(MAX_GRADIENT_NORM / (norm + 1e-9), 1), moments[name]
        first += 0.1 * (gradient - first)
        second += 0.01 * (gradient * gradient - second)
        array -= rate * (first / (np.sqrt(second / (1 - 0.99**step)) + 1e-8) + WEIGHT_DECAY * array)
