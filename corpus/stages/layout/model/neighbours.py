"""The graph of a page: the neighbours of each phrase, and features of how the phrase lies beside them."""

import math

import numpy as np

from corpus.model.glyphs import StructArray, StructRow
from corpus.stages.layout.model.features import feature_record, nearness, soft, style_key
from corpus.util.jit import inline, kernel

# These are the columns of the graph. SAME_STYLE holds the first phrase with the same font and size.
LEFT, RIGHT, ABOVE, BELOW, DRAWN_BEFORE, DRAWN_AFTER, SAME_STYLE = range(7)
MAX_SEARCHED = 300  # phrases, in the search for the one above or below
HORIZONTAL_PAIR = feature_record("exists gap is_near size same_font same_weight baseline_shift drawn_together")
VERTICAL_PAIR = feature_record(
    """exists pitch is_near pitch_change pitch_to_usual size same_font same_weight same_colour left_shift right_shift
    same_left same_right same_centre drawn_together room_for_word"""
)
USUAL_PITCH = 1.2  # em; this applies to a page without running text


@kernel
def find_neighbours(phrases: StructArray) -> StructArray:
    """Return the graph, with -1 where a phrase has no neighbour."""
    graph = np.full((len(phrases), SAME_STYLE + 1), -1, np.int64)
    drawn, styles = np.empty(len(phrases), np.int64), np.empty(len(phrases), np.int64)
    for i, phrase in enumerate(phrases):
        if phrase.next >= 0:
            graph[i, RIGHT], graph[phrase.next, LEFT] = phrase.next, i
        graph[i, ABOVE], graph[i, BELOW] = _find_vertical(phrases, i, -1), _find_vertical(phrases, i, 1)
        drawn[i], styles[i] = phrase.first_drawn, style_key(phrase) << 14 | i % (1 << 14)
    order = np.argsort(drawn)
    for k in range(1, len(order)):
        graph[order[k], DRAWN_BEFORE], graph[order[k - 1], DRAWN_AFTER] = order[k - 1], order[k]
    first = -1
    for i in np.argsort(styles):
        first = i if first < 0 or styles[i] >> 14 != styles[first] >> 14 else first
        graph[i, SAME_STYLE] = first
    return graph


@inline
def _find_vertical(phrases: StructArray, i: int, step: int) -> int:
    """Return the phrase on the nearest line above (a step of -1) or below that overlaps phrase `i` most."""
    phrase, best, best_overlap = phrases[i], -1, 0.0
    for j in range(i + step, min(max(i + step * MAX_SEARCHED, -1), len(phrases)), step):
        other = phrases[j]
        if other.rotation != phrase.rotation:
            break
        if best >= 0 and abs(other.baseline - phrases[best].baseline) > 0.5 * other.size:
            break
        overlap = min(phrase.right, other.right) - max(phrase.left, other.left)
        if overlap > best_overlap and abs(other.baseline - phrase.baseline) > 0.4 * min(phrase.size, other.size):
            best, best_overlap = j, overlap
    return best


@kernel
def describe_neighbours(
    phrases: StructArray, words: StructArray, graph: StructArray
) -> tuple[StructArray, StructArray]:
    """Return the features of each phrase with those on its left and right, and with those above and below it."""
    horizontal, vertical = np.zeros((len(phrases), 2), HORIZONTAL_PAIR), np.zeros((len(phrases), 2), VERTICAL_PAIR)
    usual_pitch = _measure_usual_pitch(phrases, graph)
    for i, (left, right, above, below) in enumerate(graph[:, :DRAWN_BEFORE]):
        if left >= 0:
            _describe_horizontal(horizontal[i, 0], phrases[left], phrases[i])
        if right >= 0:
            _describe_horizontal(horizontal[i, 1], phrases[i], phrases[right])
        if above >= 0:
            _describe_vertical(vertical[i, 0], phrases, words, graph, above, i, usual_pitch)
        if below >= 0:
            _describe_vertical(vertical[i, 1], phrases, words, graph, i, below, usual_pitch)
    return horizontal, vertical


@inline
def _measure_usual_pitch(phrases: StructArray, graph: StructArray) -> float:
    """Return the commonest distance between long lines, in em."""
    counts = np.zeros(60)
    for i, phrase in enumerate(phrases):
        if graph[i, BELOW] >= 0 and phrase.end - phrase.start > 25:
            counts[min(int(20 * (phrases[graph[i, BELOW]].baseline - phrase.baseline) / phrase.size + 0.5), 59)] += 1
    counts[:16] = counts[59] = 0
    return counts.argmax() / 20 if counts.any() else USUAL_PITCH


@inline
def _describe_horizontal(feature: StructRow, a: StructRow, b: StructRow) -> None:
    em = max(a.size, b.size)
    feature.exists, feature.gap, feature.is_near = 1, soft((b.left - a.right) / em), nearness((b.left - a.right) / em)
    feature.size, feature.baseline_shift = soft(3 * math.log(a.size / b.size)), nearness(a.baseline - b.baseline)
    feature.same_font, feature.same_weight = a.font_hash == b.font_hash, 1 - abs(a.bold_share - b.bold_share)
    feature.drawn_together = 0 < b.first_drawn - a.last_drawn <= 2 or 0 < a.first_drawn - b.last_drawn <= 2


@inline
def _describe_vertical(
    feature: StructRow, phrases: StructArray, words: StructArray, graph: StructArray, upper: int, lower: int,
    usual_pitch: float,
) -> None:  # fmt: skip
    a, b = phrases[upper], phrases[lower]
    em, pitch, other_pitch, margin = min(a.size, b.size), b.baseline - a.baseline, np.inf, max(a.right, b.right)
    for outer, inner in ((graph[upper, ABOVE], upper), (graph[lower, BELOW], lower)):
        if outer >= 0:
            other_pitch = min(other_pitch, abs(phrases[outer].baseline - phrases[inner].baseline))
            margin = max(margin, phrases[outer].right) if abs(phrases[outer].size - a.size) < 0.5 else margin
    feature.exists, feature.pitch, feature.is_near = 1, soft(pitch / em), nearness(max(pitch / em - 1, 0.0) * 2)
    feature.pitch_change = math.tanh(4 * (pitch - min(other_pitch, pitch * 1.2)) / em) * (other_pitch < np.inf)
    feature.pitch_to_usual = math.tanh(3 * (pitch / max(a.size, b.size) - usual_pitch))
    feature.size = math.tanh(6 * math.log(a.size / b.size))
    feature.same_font, feature.same_weight = a.font_hash == b.font_hash, 1 - abs(a.bold_share - b.bold_share)
    feature.same_colour = a.colour == b.colour
    feature.left_shift, feature.right_shift = soft((b.left - a.left) / em), soft((b.right - a.right) / em)
    feature.same_left, feature.same_right = nearness(b.left - a.left), nearness(b.right - a.right)
    feature.same_centre = nearness((a.left + a.right - b.left - b.right) / 2)
    feature.drawn_together = 0 < b.first_drawn - a.last_drawn <= 2
    word = words[b.first_word]  # If it would have fitted on the line above, that line was ended on purpose.
    feature.room_for_word = math.tanh((margin - a.right - (word.right - word.left)) / em - 0.5)
