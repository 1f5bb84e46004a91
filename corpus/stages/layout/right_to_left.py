"""Puts the letters of Hebrew and Arabic words in the order in which they stand on the page, from left to right.

Engines return them in either order. Layout analysis needs one, and `bidi` later converts whole lines to reading order.
"""

from corpus.model.glyphs import StructArray, StructRow
from corpus.stages.layout.characters import DIGIT, MARK, RIGHT_TO_LEFT, character_classes
from corpus.util.jit import inline, kernel

_LAM, _HEH = map(ord, "له")
_ALEFS = tuple(map(ord, "اأإآ"))


@kernel
def reverse_leftward_words(letters: StructArray) -> None:
    """Reverse each sequence of right-to-left letters that advances leftwards, in place."""
    first = 0
    while first < len(letters):
        if not _is_right_to_left(letters[first]):
            first += 1
            continue
        starts, end = [first], first + 1  # A cluster is a letter with its marks, or a ligature.
        while end < len(letters) and _is_right_to_left(letters[end]):
            letter, before = letters[end], letters[end - 1]
            if letter.left > before.left or before.left - letter.right > letter.size:
                break
            if abs(letter.baseline - before.baseline) > 0.5 * letter.size:
                break
            if letter.left < before.left:
                starts.append(end)
            end += 1
        original, position, cluster_end, space = letters[first:end].copy(), first, end, 0
        for start in starts[::-1]:
            cluster = letters[position : position + cluster_end - start]
            cluster[:] = original[start - first : cluster_end - first]
            next_space = cluster[0].space
            _order_ligature(cluster)
            if len(starts) > 1:
                cluster[0].space, space = space, next_space
            position, cluster_end = position + len(cluster), start
        first = end


@inline
def _is_right_to_left(letter: StructRow) -> bool:
    return letter.code >= 0x590 and character_classes(letter.code) & (RIGHT_TO_LEFT | DIGIT) == RIGHT_TO_LEFT


@inline
def _order_ligature(cluster: StructArray) -> None:
    """PDFium gives a ligature from left to right, unless it has its own code. The usual ones are lam-alef and Allah."""
    count = 0
    while count < len(cluster) and not character_classes(cluster[count].code) & MARK:
        count += 1
    is_lam_alef = count == 2 and cluster[0].code == _LAM and cluster[1].code in _ALEFS
    if is_lam_alef or (count > 2 and cluster[count - 2].code == _LAM and cluster[count - 1].code == _HEH):
        for k in range(count // 2):
            cluster[k].code, cluster[count - 1 - k].code = cluster[count - 1 - k].code, cluster[k].code
