"""Describes fragments. A fragment is the text that one cell has on one line."""

import numpy as np

from corpus.model.glyphs import StructArray, StructRow
from corpus.stages.layout.characters import LOWER, character_classes
from corpus.stages.layout.lines import marker_kind
from corpus.stages.layout.tables.numbers import has_separator, has_year, is_number
from corpus.stages.layout.tables.words import OPEN
from corpus.util.jit import kernel

FRAGMENT = np.dtype(
    [
        ("left", "f4"),
        ("right", "f4"),
        ("start", "i4"),  # offsets into the text
        ("end", "i4"),
        ("column", "i4"),
        ("end_column", "i4"),
        ("is_number", "?"),
        ("has_year", "?"),
        ("is_continuation", "?"),  # It starts in lower case or with a bracket, and not with a list marker.
        ("has_separator", "?"),  # of decimals or thousands
        ("line", "i4"),  # counted from the first line of the table
        ("first_word", "i4"),
        ("end_word", "i4"),
        ("cell", "i4"),
    ],
    align=True,
)


@kernel
def set_words(fragment: StructRow, words: StructArray, codes: StructArray, first: int, end: int) -> None:
    """Make a fragment hold `words[first:end]`."""
    word, last = words[first], words[end - 1]
    fragment.first_word, fragment.end_word, fragment.start, fragment.end = first, end, word.start, last.end
    fragment.left, fragment.right = word.left, max(word.right, last.right)
    text = codes[word.start : last.end]
    fragment.is_number = is_number(text) or (word.is_placeholder and end - first == 1)
    fragment.has_year, fragment.has_separator = has_year(text), fragment.is_number and has_separator(text)
    fragment.is_continuation = (text[0] == OPEN or character_classes(text[0]) & LOWER != 0) and (
        fragment.is_number or not marker_kind(codes[word.start : word.end]) or end - first == 1
    )


@kernel
def find_fragments(words: StructArray, codes: StructArray) -> StructArray:
    """Return the fragments as the words mark them, before the columns are known."""
    fragments, count = np.zeros(len(words), FRAGMENT), 0
    first = line = 0
    for end in range(1, len(words) + 1):
        if end == len(words) or words[end].starts_fragment:
            line += first > 0 and words[first].line != words[first - 1].line
            set_words(fragments[count], words, codes, first, end)
            fragments[count].line = line
            count, first = count + 1, end
    return fragments[:count]


@kernel
def find_line_starts(fragments: StructArray) -> StructArray:
    """Return the index of the first fragment of each line, and then the number of fragments."""
    starts = np.zeros(fragments[-1].line + 2, np.int32)
    for k, fragment in enumerate(fragments):
        starts[fragment.line + 1] = k + 1
    return starts
