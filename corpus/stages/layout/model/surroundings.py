"""Features of the rules, fills and graphics around a phrase."""

import math

import numpy as np

from corpus.model.glyphs import StructArray, StructRow
from corpus.stages.layout.drawing import BAR_MARK, CURVE_MARK, IMAGE_MARK, PageDrawing
from corpus.stages.layout.letters import CENTRE_HEIGHT, to_upright
from corpus.stages.layout.model.features import feature_record, nearness, soft
from corpus.util.jit import inline, kernel

SURROUNDINGS = feature_record(
    """rule_above rule_above_length rule_above_overhang rule_below rule_below_length rule_below_overhang rules_match
    rule_left rule_right dividers in_grid grid_dividers grid_area on_fill fill_height fill_width
    in_graphic near_graphic graphic_is_above graphic_is_below curves bars images graphic_area"""
)
MAX_SEARCHED = 300  # shapes of each kind
MIN_GRAPHIC_SIZE = 18.0  # points; a smaller one is a bullet or an ornament


@kernel
def describe_surroundings(
    phrases: StructArray, drawing: PageDrawing, rotation: int, width: float, height: float
) -> StructArray:
    features = np.zeros(len(phrases), SURROUNDINGS)
    page_width, rule_ys = height if rotation & 1 else width, drawing.horizontals[:, 0].copy()
    for i, phrase in enumerate(phrases):
        feature, x, y = features[i], (phrase.left + phrase.right) / 2, phrase.baseline - CENTRE_HEIGHT * phrase.size
        half_width = (phrase.right - phrase.left) / 2
        if phrase.rotation == rotation:
            _describe_horizontals(feature, phrase, drawing.horizontals, np.searchsorted(rule_ys, y), page_width)
            _describe_verticals(feature, phrase, drawing.verticals[:MAX_SEARCHED], y)
        else:
            its_width, its_height = (height, width) if phrase.rotation & 1 else (width, height)
            x, y = to_upright(x, y, (rotation - phrase.rotation % 4) % 4, its_width, its_height)
            half_width = 0.0
        for left, top, right, bottom, dividers in drawing.grids[:MAX_SEARCHED]:
            if left < x < right and top < y < bottom:
                feature.in_grid, feature.grid_dividers = 1, soft(dividers)
                feature.grid_area = math.sqrt((right - left) * (bottom - top) / (width * height))
        for left, top, right, bottom, _ in drawing.fills[:MAX_SEARCHED]:
            if left < x < right and top < y < bottom:
                feature.on_fill, feature.fill_height = 1, soft((bottom - top) / phrase.size)
                feature.fill_width = min((right - left) / page_width, 1.0)
        _describe_graphic(feature, drawing.graphics[:MAX_SEARCHED], x, y, half_width, width * height)
    return features


@inline
def _describe_horizontals(
    feature: StructRow, phrase: StructRow, rules: StructArray, first_below: int, width: float
) -> None:
    above, below = _find_rule(phrase, rules, first_below - 1, -1), _find_rule(phrase, rules, first_below, 1)
    length = phrase.right - phrase.left
    if above >= 0:
        y, left, right = rules[above]
        feature.rule_above = nearness(max((phrase.baseline - y) / phrase.size - 0.8, 0.0))
        feature.rule_above_length = min((right - left) / width, 1.0)
        feature.rule_above_overhang = soft((right - left - length) / phrase.size)
    if below >= 0:
        y, left, right = rules[below]
        feature.rule_below = nearness((y - phrase.baseline) / phrase.size)
        feature.rule_below_length = min((right - left) / width, 1.0)
        feature.rule_below_overhang = soft((right - left - length) / phrase.size)
        if above >= 0:
            feature.rules_match = nearness((abs(rules[above, 1] - left) + abs(rules[above, 2] - right)) / 4)


@inline
def _find_rule(phrase: StructRow, rules: StructArray, first: int, step: int) -> int:
    for k in range(first, min(max(first + step * MAX_SEARCHED, -1), len(rules)), step):
        if rules[k, 1] < phrase.right and phrase.left < rules[k, 2]:
            return k
    return -1


@inline
def _describe_verticals(feature: StructRow, phrase: StructRow, rules: StructArray, y: float) -> None:
    for x, top, bottom in rules:
        if top < y < bottom:
            feature.dividers += 1
            if x < phrase.left + 1:
                feature.rule_left = max(feature.rule_left, nearness((phrase.left - x) / phrase.size / 3))
            else:
                feature.rule_right = max(feature.rule_right, nearness(max(x - phrase.right, 0.0) / phrase.size / 3))
    feature.dividers = soft(feature.dividers)


@inline
def _describe_graphic(
    feature: StructRow, graphics: StructArray, x: float, y: float, half_width: float, page_area: float
) -> None:
    """Describe the nearest graphic."""
    best = 150.0  # points
    for graphic in graphics:
        left, top, right, bottom = graphic[:4]
        distance = max(left - x - half_width, x - half_width - right, 0.0) + max(top - y, y - bottom, 0.0)
        if distance < best and min(right - left, bottom - top) > MIN_GRAPHIC_SIZE:
            best, weight = distance, nearness(distance / 25)
            feature.in_graphic, feature.near_graphic = left < x < right and top < y < bottom, weight
            feature.graphic_is_above, feature.graphic_is_below = weight * (bottom < y), weight * (top > y)
            feature.curves, feature.bars = weight * soft(graphic[CURVE_MARK]), weight * soft(graphic[BAR_MARK])
            feature.images = weight * (graphic[IMAGE_MARK] > 0)
            feature.graphic_area = weight * min(math.sqrt((right - left) * (bottom - top) / page_area), 1.0)
