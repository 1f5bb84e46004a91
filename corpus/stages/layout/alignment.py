"""Aligns the text of each line with the characters that are printed there, and writes the line's `Box.edges`."""

import math

import numpy as np

from corpus.model.geometry import EDGE_UNITS, FIRST_IDEOGRAPH, LAST_IDEOGRAPH
from corpus.model.glyphs import StructArray
from corpus.util.jit import inline, kernel

CHARACTER = np.dtype([("code", "u4"), ("left", "f4"), ("right", "f4")], align=True)
# Lengths are in the coordinates in which the line is upright.
LINE_BOX = np.dtype(
    [
        ("left", "f4"),
        ("right", "f4"),
        ("start", "i8"),  # offsets into the text
        ("end", "i8"),
        ("first", "i8"),  # offsets into the printed characters; `last` is exclusive
        ("last", "i8"),
        ("rotation", "u1"),
    ],
    align=True,
)
MAX_COMPARISONS = 1_000_000  # pairs of characters for one line; a real line has a few thousand
MAX_DIFFERENT_SHARE = 0.5  # of a line's characters; if more differ from the print, its words get no edges
MAX_EDGE = 9 * EDGE_UNITS  # A word may reach out of an estimated box, but never this far.
_BYTES_PER_WORD = 14  # two numbers, each with a sign, five digits and a separator
_SPACE, _LINE_END, _MINUS, _ZERO = map(ord, " \n-0")


@kernel
def align_lines(lines: StructArray, characters: StructArray, text: StructArray) -> StructArray:
    """Return the edges of all lines as ASCII, with a line end after each."""
    total = 0
    for line in lines:
        total += line.end - line.start
    output, partners, count = np.empty(_BYTES_PER_WORD * total + len(lines), np.uint8), np.empty(total, np.int64), 0
    for line in lines:
        printed, codes = characters[line.first : line.last], text[line.start : line.end]
        if line.right > line.left and (_find_unchanged(codes, printed, partners) or _align(codes, printed, partners)):
            count = _write_edges(codes, printed, partners, line.left, line.right, output, count)
        output[count] = _LINE_END
        count += 1
    return output[:count]


@inline
def _find_unchanged(codes: StructArray, printed: StructArray, partners: StructArray) -> bool:
    """Find the text among the printed characters, and give each code the index of its printed partner."""
    for start in range(len(printed) - len(codes) + 1):
        k = 0
        while k < len(codes) and codes[k] == printed[start + k].code:
            partners[k] = start + k
            k += 1
        if k == len(codes):
            return True
    return False


@kernel
def _align(codes: StructArray, printed: StructArray, partners: StructArray) -> bool:
    """Give each code its partner, or -1, so that there are the fewest edits. The print may have more at both ends."""
    if not 0 < len(codes) * len(printed) <= MAX_COMPARISONS:
        return False
    edits = np.empty((len(codes) + 1, len(printed) + 1), np.int32)
    edits[0] = 0
    for i in range(len(codes)):
        edits[i + 1, 0] = i + 1
        for j in range(len(printed)):
            replaced = edits[i, j] + _replacement_cost(codes[i], printed[j].code)
            edits[i + 1, j + 1] = min(replaced, edits[i, j + 1] + 1, edits[i + 1, j] + 1)
    i, j = len(codes), len(printed) - int(np.argmin(edits[-1, ::-1]))
    if edits[i, j] > MAX_DIFFERENT_SHARE * len(codes) + 1:
        return False
    while i:
        if j and edits[i, j] == edits[i - 1, j - 1] + _replacement_cost(codes[i - 1], printed[j - 1].code):
            partners[i - 1], i, j = j - 1, i - 1, j - 1
        elif j and edits[i, j] == edits[i, j - 1] + 1:
            j -= 1
        else:
            partners[i - 1], i = -1, i - 1
    return True


@inline
def _replacement_cost(code: int, printed_code: int) -> int:
    """A space never stands for a letter, so that costs more than dropping both."""
    return 0 if code == printed_code else 3 if code == _SPACE or printed_code == _SPACE else 1


@inline
def _write_edges(
    codes: StructArray,
    printed: StructArray,
    partners: StructArray,
    line_left: float,
    line_right: float,
    output: StructArray,
    count: int,
) -> int:
    """Write two numbers for each word, and return the new count. A word without any partner gets the whole line."""
    factor, start, previous = EDGE_UNITS / (line_right - line_left), count, 0
    left, right = math.inf, -math.inf
    for k, code in enumerate(codes):
        if code == _SPACE:
            continue
        if partners[k] >= 0:
            left, right = min(left, printed[partners[k]].left), max(right, printed[partners[k]].right)
        if k + 1 == len(codes) or codes[k + 1] == _SPACE or _is_ideograph(code) or _is_ideograph(codes[k + 1]):
            if not left <= right:
                left, right = line_left, line_right
            for position in (left, right):
                edge = math.floor(max(-MAX_EDGE, min((position - line_left) * factor + 0.5, MAX_EDGE)))
                count, previous = _write_number(edge - previous, output, count), edge
            left, right = math.inf, -math.inf
    return max(count - 1, start)  # The last number needs no space after it.


@inline
def _is_ideograph(code: int) -> bool:
    return FIRST_IDEOGRAPH <= code <= LAST_IDEOGRAPH


@inline
def _write_number(number: int, output: StructArray, count: int) -> int:
    """Write a number and a space, and return the new count."""
    if number < 0:
        output[count], number, count = _MINUS, -number, count + 1
    end = count + 1 + (number > 9) + (number > 99) + (number > 999) + (number > 9999)
    for k in range(end - 1, count - 1, -1):
        output[k], number = _ZERO + number % 10, number // 10
    output[end] = _SPACE
    return end + 1
