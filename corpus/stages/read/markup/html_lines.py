"""Finds the paragraphs of a page that was converted from print, where each line has an absolute position."""

from dataclasses import dataclass
from itertools import pairwise

from corpus.stages.read.markup.css import StyleSheet
from corpus.stages.read.markup.table_blocks import BULLETS
from corpus.stages.read.xml import Element, element_text

DEFAULT_FONT_SIZE = 16.0  # pixels
MAX_BASELINE_SHIFT = 0.4  # em; pieces that are nearer than this vertically are on one line
MAX_LINE_STEP = 1.6  # em; the lines of a paragraph are nearer than this
MAX_SENTENCE_STEP = 2.6  # em; a sentence may continue over double spacing
MAX_INDENT = 4.0  # em
MAX_STEP_GROWTH = 1.25  # A step that is this many times the step before it separates paragraphs.
MIN_FULL_LINE = 0.6  # share of the next line's length; a shorter line ends its paragraph
MIN_FULL_LINE_AT_STOP = 0.85  # the same, for a line that ends a sentence
MIN_LINE_WORDS = 4  # Shorter lines are labels, addresses or cells.


@dataclass(slots=True)
class _Line:
    elements: list[Element]
    left: float
    top: float
    size: float
    is_bold: bool
    pieces: list[str]


def find_paragraph_starts(parent: Element, sheet: StyleSheet) -> set[Element]:
    """Return the positioned children of `parent` that start a paragraph. The order of the source is kept."""
    sizes = (sheet.style_of(element).font_size for element in (parent, *parent.iterancestors()))
    inherited_size = next(filter(None, sizes), DEFAULT_FONT_SIZE)
    lines: list[_Line] = []
    for child in parent:
        if (style := sheet.style_of(child)).position is None or not (text := element_text(child)):
            continue
        left, top = style.position
        if lines and abs(top - lines[-1].top) <= MAX_BASELINE_SHIFT * lines[-1].size and left >= lines[-1].left:
            lines[-1].elements.append(child)
            lines[-1].pieces.append(text)
            continue
        is_wrapped = len(child) == 1 and element_text(child[0]) == text
        inner = sheet.style_of(child[0]) if is_wrapped else style
        is_bold = style.is_bold or inner.is_bold or (is_wrapped and child[0].tag in ("b", "strong"))
        lines.append(_Line([child], left, top, inner.font_size or style.font_size or inherited_size, is_bold, [text]))
    starts, last_step = {line.elements[0] for line in lines[:1]}, float("inf")
    for above, line in pairwise(lines):
        step = line.top - above.top
        if step <= MAX_STEP_GROWTH * last_step and _continues(above, line):
            last_step = step
        else:
            starts.add(line.elements[0])
            last_step = float("inf")
    for line in lines:  # The cells of a row stay apart if "100" and "250" could be read as the number "100 250".
        if any(left[-1].isdigit() and right[0].isdigit() for left, right in pairwise(line.pieces)):
            starts.update(line.elements)
    return starts


def _continues(above: _Line, line: _Line) -> bool:
    before, text = " ".join(above.pieces), " ".join(line.pieces)
    is_table_row = len(above.pieces) > 1 and not any(map(str.isalpha, above.pieces[-1])) and not text[0].islower()
    if is_table_row or (above.size, above.is_bold) != (line.size, line.is_bold) or text[0] in BULLETS:
        return False
    ends_sentence = before[-1] in ".!?:"
    is_mid_sentence = text[0].islower() and not ends_sentence
    is_full = len(before) >= (MIN_FULL_LINE_AT_STOP if ends_sentence else MIN_FULL_LINE) * len(text)
    indent = (line.left - above.left) / line.size
    return (
        0 < (line.top - above.top) / line.size <= (MAX_SENTENCE_STEP if is_mid_sentence else MAX_LINE_STEP)
        and -MAX_INDENT <= indent <= (MAX_BASELINE_SHIFT if ends_sentence else MAX_INDENT)
        and (is_mid_sentence or (is_full and len(before.split()) >= MIN_LINE_WORDS))
    )
