"""Gives each box of the finished blocks the edges of its words.

It finds the printed characters inside the box, and aligns them with the box's text. So the steps before it are free to
change a line's text, as when they drop a bullet, a row of filler dashes or a hyphen.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat
from operator import add, itemgetter
from typing import NamedTuple

import numpy as np

from corpus.model.document import Block, Box, Cell
from corpus.model.glyphs import OBLIQUE, StructArray
from corpus.model.text import normalise
from corpus.stages.layout.alignment import CHARACTER, LINE_BOX, align_lines
from corpus.stages.layout.bidi import find_logical_order
from corpus.stages.layout.characters import RIGHT_TO_LEFT, character_classes
from corpus.stages.layout.letters import to_upright
from corpus.stages.layout.phrases import ROTATION_OFFSET
from corpus.util.arrays import find_run_starts
from corpus.util.jit import inline, kernel
from corpus.util.timing import StageTimer

BLOCKS_PER_BATCH = 2000  # Only the text of this many blocks is copied at once.
# A phrase is on a line if its baseline lies between these shares of the line's height, measured from its top.
MIN_BASELINE_DEPTH, MAX_BASELINE_DEPTH = 0.1, 1.4
MAX_LINE_HEIGHT = 2.0  # em of its largest phrase; a higher box is not one line
_ANGLES = np.array([None, 90.0, 180.0, 270.0], object)  # by rotation
_SPACE = ord(" ")
_get_place_and_span = itemgetter(slice(7))


class PrintedText(NamedTuple):
    """What is kept of a page until its blocks are finished. The fields are those of PageLayout."""

    phrases: StructArray
    codes: StructArray
    lefts: StructArray
    width: float
    height: float
    scale: float


def add_word_edges(blocks: Sequence[Block], pages: Mapping[int, PrintedText], timer: StageTimer) -> None:
    for first in range(0, len(blocks), BLOCKS_PER_BATCH):
        elements = list(_iter_elements_with_lines(blocks[first : first + BLOCKS_PER_BATCH]))
        if boxes := [box for element in elements for box in element.boxes]:
            _measure_boxes(elements, boxes, pages)
        timer.heartbeat()


def _iter_elements_with_lines(blocks: Sequence[Block]) -> Iterator[Block | Cell]:
    """Yield the blocks and cells whose boxes are lines. Any other box is marked as having no edges."""
    for block in blocks:
        if block.cells or block.kind == "figure":
            block.boxes = [box._replace(edges="") for box in block.boxes]
            yield from [cell for cell in block.cells if cell.text]
        else:
            yield block


def _measure_boxes(elements: list[Block | Cell], boxes: list[Box], pages: Mapping[int, PrintedText]) -> None:
    texts = [element.text for element in elements]
    text = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    counts = np.array([len(element.boxes) for element in elements])
    fields = list(map(_get_place_and_span, boxes))
    numbers = np.fromiter(chain.from_iterable(fields), np.float64, 7 * len(boxes)).reshape(-1, 7)
    numbers[:, 5:] += np.repeat(lengths.cumsum() - lengths, counts)[:, None]
    order = numbers[:, 0].argsort(kind="stable")
    numbers, lines, edges = numbers[order], np.zeros(len(boxes), LINE_BOX), []
    starts = find_run_starts(numbers[:, 0].astype(int)).tolist()
    for start, end in zip(starts, [*starts[1:], len(boxes)], strict=True):
        page = pages.get(int(numbers[start, 0]))
        edges += _measure_page(page, numbers[start:end], lines[start:end], text) if page else [""] * (end - start)
    places = order.argsort()
    additions = zip(_ANGLES[lines["rotation"][places]].tolist(), np.array(edges, object)[places].tolist(), strict=True)
    boxes = list(map(tuple.__new__, repeat(Box), map(add, fields, additions)))  # Box() is several times slower.
    for element, end, count in zip(elements, counts.cumsum().tolist(), counts.tolist(), strict=True):
        element.boxes = boxes[end - count : end]


def _measure_page(page: PrintedText, boxes: StructArray, lines: StructArray, text: StructArray) -> list[str]:
    """Fill in `lines`, and return the edges of each box."""
    characters, has_right_to_left = _collect_characters(*page, boxes, lines)
    if has_right_to_left:
        for first, end in lines[["first", "last"]].tolist():
            _put_in_logical_order(characters[first:end])
    return str(align_lines(lines, characters, text).data, "ascii").split("\n")[:-1]


def _put_in_logical_order(characters: StructArray) -> None:
    """Do to the printed characters of a line what `clean_line` has done to its text."""
    line = "".join(map(chr, characters["code"].tolist()))
    characters["code"] = [ord(normalise(character)[:1] or character) for character in line]
    characters[:] = characters[find_logical_order(line)]


@kernel
def _collect_characters(
    phrases: StructArray,
    codes: StructArray,
    lefts: StructArray,
    width: float,
    height: float,
    scale: float,
    boxes: StructArray,
    lines: StructArray,
) -> tuple[StructArray, bool]:
    """Fill in a LINE_BOX for each box. Return the characters of all boxes, and whether any is Hebrew or Arabic.

    Each row of `boxes` has the first seven fields of a Box. A box gets the rotation in which it has the most text.
    """
    keys, has_rotation = np.empty(len(phrases)), np.zeros(OBLIQUE + 1, np.bool_)
    for i, phrase in enumerate(phrases):
        keys[i], has_rotation[phrase.rotation] = phrase.rotation * ROTATION_OFFSET + phrase.baseline, True
    room = len(codes) + len(phrases)  # No box has more characters than this.
    characters, found, count = np.empty(3 * room, CHARACTER), np.empty(len(phrases), np.int64), 0
    for k, line in enumerate(lines):
        line.start, line.end, line.first, line.last = boxes[k, 5], boxes[k, 6], count, count
        for rotation in range(OBLIQUE):
            if not has_rotation[rotation]:
                continue
            x0, y0 = to_upright(boxes[k, 1] * scale, boxes[k, 2] * scale, rotation, width, height)
            x1, y1 = to_upright(boxes[k, 3] * scale, boxes[k, 4] * scale, rotation, width, height)
            left, right, top = min(x0, x1), max(x0, x1), rotation * ROTATION_OFFSET + min(y0, y1)
            if count + room > len(characters):
                characters = np.concatenate((characters, characters))
            end = count
            for i in found[: _find_phrases(phrases, keys, left, right, top, abs(y1 - y0), found)]:
                phrase = phrases[i]
                end = _copy_words(codes, lefts, phrase.start, phrase.end, phrase.right, left, right, characters, end)
            if end - count > line.last - line.first:
                line.first, line.last, line.left, line.right, line.rotation = count, end, left, right, rotation
                count = end
    for code in codes:
        if code >= 0x590 and character_classes(code) & RIGHT_TO_LEFT:
            return characters, True
    return characters, False


@inline
def _find_phrases(
    phrases: StructArray, keys: StructArray, left: float, right: float, top: float, height: float, found: StructArray
) -> int:
    """Write the indices of a line's phrases to `found`, from left to right, and return their number."""
    count, size = 0, 0.0
    for i in range(np.searchsorted(keys, top + MIN_BASELINE_DEPTH * height), len(phrases)):
        if keys[i] > top + MAX_BASELINE_DEPTH * height:
            break
        if phrases[i].left <= right and left <= phrases[i].right:
            place, count, size = count, count + 1, max(size, phrases[i].size)
            while place and phrases[found[place - 1]].left > phrases[i].left:
                found[place] = found[place - 1]
                place -= 1
            found[place] = i
    return count if height < MAX_LINE_HEIGHT * size else 0


@inline
def _copy_words(
    codes: StructArray,
    lefts: StructArray,
    start: int,
    end: int,
    phrase_right: float,
    left: float,
    right: float,
    characters: StructArray,
    count: int,
) -> int:
    """Append those words of a phrase that overlap `left` to `right`, and a space. Return the new count."""
    first, last = start, end
    if lefts[start] < left or phrase_right > right:
        for k in range(start, end):
            if codes[k] == _SPACE and lefts[k] <= left:
                first = k + 1
            elif codes[k] == _SPACE and lefts[k + 1] >= right:
                last = k
                break
    edge = following = lefts[last] if last < end else phrase_right
    for k in range(last - 1, first - 1, -1):
        if lefts[k] < following:  # The letters of a ligature, or a letter and its accent, start at the same place.
            edge = following
        character = characters[count + k - first]
        character.code, character.left, character.right, following = codes[k], lefts[k], edge, lefts[k]
    count += max(last - first, 0)
    characters[count].code = _SPACE
    return count + 1
