"""Finds the lists of references, and cuts them into entries whatever paragraphs layout saw in them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from corpus.model.document import Block, Box
from corpus.stages.scholarly.sections import role_of
from corpus.stages.scholarly.words import any_of, heading_words, listed

MIN_UNHEADED = 5  # entries of a list without a heading
INDENT, COLUMN = 3.5, 45.0  # points: the least indent, and the most
YEAR = re.compile(r"(?<![\d/.-])(?:1[5-9]|20)\d\d(?!\d)|\bn\. ?d\.|\bs\. ?d\.|in press|forthcoming")
NUMBER = re.compile(r"\[(\d{1,3})\] ?|\(?(\d{1,3})(?:[.)] ?| )(?=\D)")
_NAME = r"(?:[a-z]{1,3} ){0,2}[A-ZÀ-Ž][\w'’‐-]+"
_ENTRY_START = re.compile(
    rf"{_NAME}(?: {_NAME}){{0,2}}(?:, ?[A-ZÀ-Ž](?:\.|[a-z]+[ ,.]|,? )| [A-Z]{{1,3}}[,.( ]|[.,]? \(?\d{{4}})"
    r"|(?:[A-Z]\.[ -]?){1,3} ?\w{2}|[—–_-]{2,}|[—–][.,(]? |(?i:id|ead|idem)\.|\[[\w+]{2,12}\] "
)
_AFTER = re.compile(rf"{any_of('after_references', 'notes', 'abstract')}\b")


class _Line(NamedTuple):
    text: str
    glue: str  # between it and the line before
    box: Box | None
    opens_block: bool
    language: str | None


def with_entries(blocks: Sequence[Block]) -> list[Block]:
    """The blocks, with a `reference` for each entry in place of the lists' own."""
    result: list[Block] = []
    done = 0
    for first, end in list(_headed(blocks)) or _unheaded(blocks):
        own = [block for block in blocks[first:end] if _is_of_list(block)]
        entries = [_entry(lines) for lines in _cut([line for block in own for line in _lines(block)])]
        if 2 * sum(bool(YEAR.search(entry.text)) or "http" in entry.text for entry in entries) >= len(entries) > 0:
            others = [block for block in blocks[first:end] if not _is_of_list(block)]
            for block in (*blocks[max(first - 1, 0) : first], *others):
                block.zone = "bibliography" if block.kind == "heading" else block.zone
            result += [*blocks[done:first], *sorted([*entries, *others], key=lambda block: block.page or 0)]
            done = end
    return [*result, *blocks[done:]]


def _is_of_list(block: Block) -> bool:
    if block.zone != "body" or block.kind in ("figure", "caption"):
        return False
    if block.kind == "table":
        return _looks_like_entry(block.text) and max(cell.column for cell in block.cells) <= 1
    return (
        not (block.kind == "heading" and not re.search(r"\d{4}|\w\.|,", block.text))
        and block.text[0] not in "¹²³⁴⁵⁶⁷⁸⁹"
    )


def _is_list_heading(block: Block) -> bool:
    return (
        block.zone == "body" and len(block.text) < 60 and heading_words(block.text) in listed("references", "sections")
    )


def _headed(blocks: Sequence[Block]) -> Iterator[tuple[int, int]]:
    starts = [number for number, block in enumerate(blocks) if _is_list_heading(block)]
    for start, limit in pairwise([*starts, len(blocks)]):
        end, misses = start + 1, 0
        for number in range(start + 1, limit):
            block = blocks[number]
            if block.zone != "body" or block.kind in ("figure", "caption"):
                continue
            if (block.kind == "heading" or len(block.text) < 30) and (
                _AFTER.match(heading_words(block.text)) or role_of(block.text)
            ):
                break
            if _is_of_list(block) and (_looks_like_entry(block.text) or block.kind == "reference"):
                end, misses = number + 1, 0
            elif not misses and block.kind != "heading" and end > start + 1 and _is_rest(block, blocks[end - 1]):
                end = number + 1
            else:
                is_new_page = not misses and block.page != blocks[end - 1].page
                misses += 1 + (block.kind == "heading" or len(block.text) > 400 or is_new_page)
                if misses > 3:
                    break
        if end > start + 1:
            blocks[start].kind, blocks[start].level = "heading", blocks[start].level or 1
            yield start + 1, end


def _is_rest(block: Block, entry: Block) -> bool:
    if not block.boxes or not entry.boxes:
        return False
    is_close = block.boxes[0].top - entry.boxes[-1].bottom < 5 or block.page != entry.boxes[-1].page
    return is_close and len(block.text) < 300 and not block.cells


def _unheaded(blocks: Sequence[Block]) -> list[tuple[int, int]]:
    """The longest run of entries in the second half."""
    later = [
        (k, block)
        for k, block in enumerate(blocks)
        if 2 * k >= len(blocks) and block.zone == "body" and block.kind != "footnote"
    ]
    runs = groupby(later, lambda pair: _looks_like_entry(pair[1].text) and bool(_starts_entry(pair[1].text)))
    run = max((list(own) for is_entry, own in runs if is_entry), key=len, default=[])
    return [(run[0][0], run[-1][0] + 1)] if len(run) >= MIN_UNHEADED else []


def _looks_like_entry(text: str) -> bool:
    """Dated, and with more capitals and figures than prose has."""
    words = text[:600].split()
    is_dense = sum(not word[0].islower() for word in words) > 0.3 * len(words)
    return bool(YEAR.search(text) or "http" in text) and (is_dense or bool(_starts_entry(text)))


def _starts_entry(text: str) -> re.Match[str] | None:
    number = NUMBER.match(text)
    return _ENTRY_START.match(text, number.end() if number else 0)


def _lines(block: Block) -> Iterator[_Line]:
    if block.cells:
        yield from (
            _Line(row.replace("\t", " ").strip(), " ", None, True, block.language)
            for row in block.text.split("\n")
            if row.strip()
        )
    elif not block.boxes:
        yield _Line(block.text, " ", None, True, block.language)
    else:
        for number, box in enumerate(block.boxes):
            glue = block.text[block.boxes[number - 1].end : box.start].replace("\n", " ") if number else " "
            if box.end > box.start:
                yield _Line(block.text[box.start : box.end].strip(), glue, box, not number, block.language)


def _cut(lines: Sequence[_Line]) -> list[Sequence[_Line]]:
    starts = _by_numbers(lines) or _by_indents(lines) or _by_wording(lines)
    return [lines[first:end] for first, end in pairwise(sorted({0, *starts, len(lines)}))]


def _by_numbers(lines: Sequence[_Line]) -> list[int]:
    starts, last = [], 0
    for number, line in enumerate(lines):
        if (found := NUMBER.match(line.text)) and 0 < int(found[1] or found[2]) - last <= 1 + (
            line.opens_block and last > 0
        ):
            starts.append(number)
            last = int(found[1] or found[2])
    return starts if starts and starts[0] <= 2 and len(starts) >= max(len(lines) / 12, 2) else []


def _by_indents(lines: Sequence[_Line]) -> list[int]:
    """Entries hang, or have their first line indented: whichever kind of line reads more like a start."""
    boxes = [line.box for line in lines if line.box]
    if len(boxes) < len(lines):
        return []
    lefts = {
        page: sorted({round(box.left) for box in own}) for page, own in groupby(sorted(boxes), lambda box: box.page)
    }
    indented = [any(INDENT < box.left - left < COLUMN for left in lefts[box.page]) for box in boxes]
    if not 0.1 < sum(indented) / len(lines) < 0.92:
        return []
    fits = [
        sum(bool(_starts_entry(line.text)) for line, own in zip(lines, indented, strict=True) if own == side)
        / indented.count(side)
        for side in (False, True)
    ]
    if max(fits) < 0.2:
        return []
    fits[indented[0]] += 0.25  # the list itself starts with an entry
    starts = [number for number, own in enumerate(indented) if own == (fits[1] > fits[0])]
    # A column that has only the rest of an entry shows no indent.
    return [
        k
        for k in starts
        if not lines[k].text[0].islower() or _starts_entry(lines[k].text) or lines[k - 1].text.endswith(".")
    ]


def _by_wording(lines: Sequence[_Line]) -> list[int]:
    width = max((line.box.right - line.box.left for line in lines if line.box), default=0.0)
    starts, is_dated = [], False
    for number, (above, line) in enumerate(pairwise(lines), 1):
        is_dated |= bool(YEAR.search(above.text))
        is_short = above.box is None or above.box.right - above.box.left < 0.85 * width
        has_ended = (
            is_dated and above.text[-1] not in ",;:&-–" and not re.search(r"\b(?:[A-Z]\.|and|[Ii]n)$", above.text)
        )
        reads_as_start = bool(_starts_entry(line.text))
        if line.box is None or (
            line.opens_block and not line.text[0].islower() and (reads_as_start or (has_ended and is_short))
        ):
            is_start = line.box is None or is_dated or is_short
        else:
            is_start = (
                reads_as_start
                and has_ended
                and (is_short or bool(YEAR.search(line.text[:90]) and above.text[-1] == "."))
            )
        if is_start:
            starts.append(number)
            is_dated = False
    return starts


def _entry(lines: Sequence[_Line]) -> Block:
    text, boxes = "", []
    for line in lines:
        text += line.glue if text else ""
        boxes += [line.box._replace(start=len(text), end=len(text) + len(line.text))] if line.box else []
        text += line.text
    return Block("reference", text, boxes[0].page if boxes else None, boxes, "bibliography", lines[0].language)
