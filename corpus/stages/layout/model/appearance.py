"""Features of a phrase's font, of its position on the page, and of its repetition on other pages."""

import math

import numpy as np

from corpus.model.glyphs import BOLD, MONOSPACE, OBLIQUE, StructArray, StructRow
from corpus.stages.layout.model.features import feature_record, nearness, soft, style_key
from corpus.stages.layout.model.repeats import FIRST_NUMBER, LAST_NUMBER, SAME_PLACE, SAME_TEXT, SAME_TEXT_SHIFTED
from corpus.stages.layout.model.statistics import DocumentStatistics, share_of_nearby_pages
from corpus.util.jit import inline, kernel

APPEARANCE = feature_record(
    """size size_to_body is_larger is_smaller bold italic math scripts monospace body_is_bold body_is_monospace
    has_body_font has_mixed_fonts has_body_colour brightness saturation style_share letter_width
    left right height_on_page near_top near_bottom width width_share off_centre from_left_margin from_right_margin
    from_first_line from_last_line same_left same_right same_centre is_turned is_slanted is_landscape phrase_count
    larger_on_page smaller_on_page larger_above has_body_text
    has_other_pages is_first_page repeats repeats_at_all same_place is_page_number"""
)
IDEOGRAPH_WIDTH = 0.88  # em; such wide characters count as two letters
SIZE_BINS = 100  # Font sizes are counted in bins of half a point.
EDGE_BINS = 1024  # Edges are counted in bins of one point, which wrap around.


@kernel
def describe_appearance(
    phrases: StructArray, rotation: int, width: float, height: float, page: int, repeat_keys: StructArray,
    statistics: DocumentStatistics,
) -> StructArray:  # fmt: skip
    features, edge_counts = np.zeros(len(phrases), APPEARANCE), np.zeros((3, EDGE_BINS))
    left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
    for phrase in phrases:
        if phrase.rotation == rotation:
            left, right = min(left, phrase.left), max(right, phrase.right)
            top, bottom = min(top, phrase.baseline), max(bottom, phrase.baseline)
            for side, x in enumerate(_edges(phrase)):
                edge_counts[side, int(x) % EDGE_BINS] += 1
    for i, phrase in enumerate(phrases):
        feature, em = features[i], statistics.body_size
        _describe_font(feature, phrase, statistics)
        its_width, its_height = (height, width) if phrase.rotation & 1 else (width, height)
        _describe_position(feature, phrase, its_width, its_height)
        feature.is_turned, feature.is_slanted = phrase.rotation != rotation, phrase.rotation == OBLIQUE
        feature.phrase_count = math.log(len(phrases))
        if phrase.rotation == rotation:
            feature.from_left_margin = soft((phrase.left - left) / em)
            feature.from_right_margin = soft((right - phrase.right) / em)
            feature.from_first_line = nearness((phrase.baseline - top) / em)
            feature.from_last_line = nearness((bottom - phrase.baseline) / em)
            same_left, same_right, same_centre = _edges(phrase)
            feature.same_left = _count_edges(edge_counts[0], same_left)
            feature.same_right = _count_edges(edge_counts[1], same_right)
            feature.same_centre = _count_edges(edge_counts[2], same_centre)
        _describe_repetition(feature, repeat_keys[i], page, statistics)
    _compare_sizes(features, phrases, statistics.body_size)
    return features


@inline
def _compare_sizes(features: StructArray, phrases: StructArray, body_size: float) -> None:
    """Set the shares of the page's text that are larger and smaller than each phrase."""
    on_page, above = np.zeros(SIZE_BINS), np.zeros(SIZE_BINS)
    for phrase in phrases:
        on_page[_size_bin(phrase.size)] += phrase.end - phrase.start
    totals = on_page.cumsum()
    for i, phrase in enumerate(phrases):
        feature, size = features[i], _size_bin(phrase.size)
        feature.larger_on_page = math.sqrt(1 - totals[size] / totals[-1])
        feature.smaller_on_page = (totals[size] - on_page[size]) / totals[-1]
        feature.larger_above = math.sqrt(above[size] / totals[-1])
        feature.has_body_text = math.sqrt(on_page[_size_bin(body_size)] / totals[-1])
        for smaller in range(size):
            above[smaller] += phrase.end - phrase.start


@inline
def _size_bin(size: float) -> int:
    return int(min(2 * size + 0.5, SIZE_BINS - 1.0))


@inline
def _edges(phrase: StructRow) -> tuple[float, float, float]:
    return np.float64(phrase.left), np.float64(phrase.right), np.float64(phrase.left + phrase.right) / 2


@inline
def _count_edges(counts: StructArray, x: float) -> float:
    return math.log(max(counts[int(x - 0.5) % EDGE_BINS] + counts[int(x + 0.5) % EDGE_BINS], 1.0))


@inline
def _describe_font(feature: StructRow, phrase: StructRow, statistics: DocumentStatistics) -> None:
    scale = math.log(phrase.size / statistics.body_size)
    feature.size, feature.size_to_body = soft(math.log(phrase.size / 10)), soft(scale)
    feature.is_larger, feature.is_smaller = min(max(scale / 0.12, 0.0), 1.0), min(max(-scale / 0.12, 0.0), 1.0)
    feature.bold, feature.italic = phrase.bold_share, phrase.italic_share
    feature.math, feature.scripts = math.sqrt(phrase.math_share), math.sqrt(phrase.script_share)
    feature.monospace = phrase.style & MONOSPACE != 0
    feature.body_is_bold = statistics.body_style & BOLD != 0
    feature.body_is_monospace = statistics.body_style & MONOSPACE != 0
    feature.has_body_font = phrase.font_hash == statistics.body_font
    feature.has_mixed_fonts = not phrase.font_hash and statistics.body_font != 0
    feature.has_body_colour = phrase.colour == statistics.body_colour
    red, green, blue = phrase.colour >> 16 & 255, phrase.colour >> 8 & 255, phrase.colour & 255
    feature.brightness = (red + green + blue) / 765
    feature.saturation = (max(red, green, blue) - min(red, green, blue)) / 255
    index = min(np.searchsorted(statistics.styles, style_key(phrase)), len(statistics.styles) - 1)
    feature.style_share = math.sqrt(statistics.style_shares[index] * (statistics.styles[index] == style_key(phrase)))
    feature.letter_width = min((phrase.right - phrase.left) / phrase.size / (phrase.end - phrase.start), 1.0)
    if feature.letter_width > IDEOGRAPH_WIDTH and phrase.end - phrase.start > 5:
        feature.letter_width /= 2


@inline
def _describe_position(feature: StructRow, phrase: StructRow, width: float, height: float) -> None:
    y = min(max(phrase.baseline / height, 0.0), 1.0)
    feature.left, feature.right = max(phrase.left / width, 0.0), min(phrase.right / width, 1.0)
    feature.height_on_page, feature.near_top, feature.near_bottom = y, math.exp(-12 * y), math.exp(12 * (y - 1))
    feature.width, feature.width_share = soft((phrase.right - phrase.left) / phrase.size), feature.right - feature.left
    feature.off_centre = nearness((phrase.left + phrase.right - width) / 20)
    feature.is_landscape = width > height


@inline
def _describe_repetition(feature: StructRow, row: StructArray, page: int, statistics: DocumentStatistics) -> None:
    feature.has_other_pages = statistics.last_page > statistics.first_page
    feature.is_first_page = statistics.last_page > page == statistics.first_page
    for column in (SAME_TEXT, SAME_TEXT_SHIFTED):
        feature.repeats = max(feature.repeats, share_of_nearby_pages(row[column], page, statistics))
    for column in (FIRST_NUMBER, LAST_NUMBER):
        feature.is_page_number = max(feature.is_page_number, share_of_nearby_pages(row[column], page, statistics))
    feature.repeats_at_all = feature.repeats > 0
    feature.same_place = share_of_nearby_pages(row[SAME_PLACE], page, statistics)
