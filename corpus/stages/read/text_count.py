"""Refuses a text that is past limits.characters or limits.cells before it is read into blocks, which takes far longer.

The counts here are lower bounds. The exact counts are made during and after reading.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from corpus.errors import DocumentError
from corpus.model.text import TERMINAL_COLOUR, normalise
from corpus.stages.read.tables import check_cell_count
from corpus.util.arrays import Integers, Mask

CHUNK_LENGTH = 200_000  # characters; the arrays of one chunk fit in the CPU's cache
_HANGUL_LETTERS = range(0x1100, 0x1200)  # NFC joins them into syllables.


def check_character_count(count: int, limit: int) -> None:
    if count > limit:
        raise DocumentError("too_large", f"has too many characters; limits.characters is {limit:,}.")


def check_text_length(texts: Iterable[str], limit: int, markup: str) -> None:
    """Raise DocumentError if the texts surely have too many characters. Those of `markup` are not counted."""
    is_kept, count = _without(markup), 0
    for text in texts:
        for units in _iter_code_units(TERMINAL_COLOUR.sub("", text) if "\x1b" in text else text):
            is_visible = is_kept.take(units)
            is_gap = (units[1:-1] == ord(" ")) & is_visible[:-2] & is_visible[2:]
            count += int(np.count_nonzero(is_visible) + np.count_nonzero(is_gap))
            check_character_count(count, limit)


def check_field_count(text: str, delimiter: str, limit: int) -> None:
    """Raise DocumentError if too many fields of a CSV text start with a visible character.

    The count stops at a quotation mark in the middle of a field, because it is then unclear what is inside quotes.
    """
    is_kept, count, is_open = _without(f'"{delimiter}'), 0, False
    previous: Integers = np.array([ord("\n")] * 2, np.uint16)
    for chunk in _iter_code_units(text):
        units = np.concatenate([previous, chunk])
        is_separator, is_quote = (units == ord(delimiter)) | (units == ord("\n")), units == ord('"')
        is_quoted = np.logical_xor.accumulate(is_quote[2:]) ^ is_open
        if (is_quote[2:] & is_quoted & ~is_separator[1:-1] & ~is_quote[1:-1]).any():
            return
        starts_field = (is_separator[1:-1] & ~is_quoted) | (is_separator[:-2] & is_quote[1:-1] & is_quoted)
        count += int(np.count_nonzero(starts_field & is_kept.take(chunk)))
        check_cell_count(count, limit)
        previous, is_open = units[-2:], bool(is_quoted[-1])


def _iter_code_units(text: str) -> Iterator[Integers]:
    for start in range(0, len(text), CHUNK_LENGTH):
        yield np.frombuffer(text[start : start + CHUNK_LENGTH].encode("utf-16-le", "surrogatepass"), np.uint16)


def _without(markup: str) -> Mask:
    is_kept = _find_kept_characters().copy()
    is_kept[list(map(ord, markup))] = False
    return is_kept


@cache
def _find_kept_characters() -> Mask:
    """Return which UTF-16 code units are letters, digits, punctuation or symbols that `normalise` always keeps."""
    characters = list(map(chr, range(0x10000)))
    is_kept = np.array(
        [unicodedata.category(c)[0] in "LNPS" and (c.isascii() or normalise(c) == c) for c in characters]
    )
    is_kept[_HANGUL_LETTERS] = False
    return is_kept
