"""Computes the features of a page, and runs the network on them."""

from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import MONOSPACE, StructArray
from corpus.stages.layout.model.appearance import describe_appearance
from corpus.stages.layout.model.labels import Label
from corpus.stages.layout.model.mirror import is_right_to_left, mirror_page
from corpus.stages.layout.model.neighbours import describe_neighbours, find_neighbours
from corpus.stages.layout.model.network import JOINS_RIGHT, STARTS_BLOCK, Floats, load_weights, run_network
from corpus.stages.layout.model.statistics import DocumentStatistics
from corpus.stages.layout.model.surroundings import describe_surroundings
from corpus.stages.layout.model.wording import describe_wording
from corpus.stages.layout.page_layout import PageLayout


class Prediction(NamedTuple):
    """Each array has a row for each phrase."""

    labels: Floats  # the probability of each Label
    starts_block: Floats  # the logit that the phrase above it is in another block
    joins_right: Floats  # the logit that the phrase on its right is in the same block


def compute_features(layout: PageLayout, statistics: DocumentStatistics) -> tuple[Floats, StructArray]:
    """Return the features of each phrase, and the graph. The page must have text."""
    phrases, page_size, graph = layout.phrases, (layout.width, layout.height), find_neighbours(layout.phrases)
    groups = (
        describe_wording(phrases, layout.words, layout.codes),
        describe_appearance(phrases, layout.rotation, *page_size, layout.number, layout.repeat_keys, statistics),
        describe_surroundings(phrases, layout.drawing, layout.rotation, *page_size),
        *describe_neighbours(phrases, layout.words, graph),
    )
    return np.concatenate([group.view(np.float32).reshape(len(phrases), -1) for group in groups], axis=1), graph


def predict(layout: PageLayout, statistics: DocumentStatistics) -> Prediction:
    if not len(layout.phrases):
        return Prediction(np.zeros((0, len(Label)), np.float32), *np.zeros((2, 0), np.float32))
    logits = _compute_logits(layout, statistics)
    for view in layout.turned_views:
        is_upright = layout.phrases["rotation"] == view.rotation
        logits[is_upright] = _compute_logits(view, statistics)[is_upright]
    # Code is in a monospaced font. In a typewritten document all text is, and none of it is taken for code.
    logits[layout.phrases["style"] & ~np.uint8(statistics.body_style) & MONOSPACE == 0, Label.CODE] = -np.inf
    return Prediction(softmax(logits[:, :STARTS_BLOCK]), logits[:, STARTS_BLOCK].copy(), logits[:, JOINS_RIGHT].copy())


def _compute_logits(layout: PageLayout, statistics: DocumentStatistics) -> Floats:
    if not is_right_to_left(layout.codes):
        return run_network(load_weights(), *compute_features(layout, statistics)).logits
    logits = run_network(load_weights(), *compute_features(mirror_page(layout), statistics)).logits
    logits[:, JOINS_RIGHT] = logits[layout.phrases["next"], JOINS_RIGHT]
    return logits


def softmax(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds
