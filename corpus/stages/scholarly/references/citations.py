"""Links the citations in the text to their entries: by number, or by a name and a year."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from corpus.model.document import Block, Citation, Reference
from corpus.stages.scholarly.names import surname_of
from corpus.stages.scholarly.references.listing import NUMBER
from corpus.stages.scholarly.words import folded

MAX_RANGE = 30  # entries, in "[3-9]"
LOOK_BACK = 90  # characters from a year to its first author
_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_LIST = r"\d{1,3}(?: ?[-–,;] ?\d{1,3})*"
_BRACKETED, _IN_PARENTHESES = re.compile(rf"\[({_LIST})(?:, pp?\.[^\]]*)?\]"), re.compile(rf"\(({_LIST})\)")
_RAISED = re.compile(r"(?<![^\W\d_])([⁰¹²³⁴-⁹]+(?:[,⁻–-] ?[⁰¹²³⁴-⁹]+)*)")
_YEAR = re.compile(r"\b((?:1[5-9]|20)\d\d)([a-z]?)\b")
# All that may stand between a first author and the year: other names, "et al.", and earlier years.
_BETWEEN = re.compile(
    r"(?:['’]s)?(?:[ ,&/(\[:.;-]|\b(?:et|al|and|e|y|und|de|van|von|di|colleagues)\b|[A-ZÀ-Ž][\w'’-]*+|\d{4}[a-z]?)*+"
)


def find_citations(blocks: Sequence[Block], references: Sequence[Reference]) -> Iterator[Citation]:
    listed = [
        (k, own) for k, own in enumerate(references) if own.block is not None and blocks[own.block].kind == "reference"
    ]
    numbers = {int(found[1] or found[2]): k for k, own in listed if (found := NUMBER.match(own.text))}
    by_year: defaultdict[str, list[tuple[int, list[str], str]]] = defaultdict(list)
    for k, own in listed:
        if own.year and (names := own.authors or own.editors):
            letter = re.search(rf"{own.year}([a-z])\b", own.text)
            by_year[own.year].append((k, [folded(surname_of(name)) for name in names], letter[1] if letter else ""))
    prose = [(number, block.text) for number, block in enumerate(blocks) if block.zone == "body" and block.is_prose]
    has_notes = any(block.kind == "footnote" for block in blocks)
    styles = [_BRACKETED, _IN_PARENTHESES, _RAISED]
    counts = [sum(len(style.findall(text)) for _, text in prose) if numbers else 0 for style in styles]
    style = styles[counts.index(max(counts))]
    # Brackets are citations. Other marks are, where there are enough of them for the list, and more than for notes.
    is_numbered = numbers and (style is _BRACKETED or max(counts) >= len(numbers) / (2 if has_notes else 4))
    for number, text in prose:
        numbered = _by_number(number, text, style, numbers) if is_numbered else ()
        yield from sorted([*numbered, *_by_name(number, text, by_year)])


def _by_number(block: int, text: str, style: re.Pattern[str], numbers: dict[int, int]) -> Iterator[Citation]:
    for found in style.finditer(text):
        ranges = [
            (int(low), int(high or low))
            for low, high in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", found[1].translate(_DIGITS))
        ]
        cited = [own for low, high in ranges for own in range(low, min(high, low + MAX_RANGE) + 1)]
        if all(own in numbers for own in cited):
            yield from (Citation(block, *found.span(), found[0], numbers[own]) for own in cited)


def _by_name(block: int, text: str, by_year: dict[str, list[tuple[int, list[str], str]]]) -> Iterator[Citation]:
    for year in _YEAR.finditer(text):
        left = max(year.start() - LOOK_BACK, 0)
        before = text[left : year.start()]
        plain, matches = "".join(folded(letter)[:1] or letter for letter in before) if by_year.get(year[1]) else "", []
        for number, names, letter in by_year.get(year[1], ()):
            at = plain.rfind(names[0])
            is_word = at >= 0 and not plain[at - 1 : at].isalpha()
            if is_word and year[2] in ("", letter) and _BETWEEN.fullmatch(before, at + len(names[0])):
                between = plain[at + len(names[0]) :]
                if not re.search(r"\d[a-z]?[;,)] *[^\W\d]", between):  # else the year is another author's
                    fits = len(names) > 2 if " al" in between else all(name in between for name in names[1:])
                    matches.append((fits, -at, number))
        best = sorted(matches)[-2:]
        if best and (len(best) == 1 or best[0][:2] != best[1][:2]):  # of two that fit alike, neither is taken
            start = left - best[-1][1]
            yield Citation(block, start, year.end(), text[start : year.end()], best[-1][2])
