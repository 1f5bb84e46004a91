"""Finds the reference lists of an article and splits them into entries, whatever paragraphs layout analysis found."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from corpus.model.document import Block, Box
from corpus.stages.scholarly.sections import classify_heading
from corpus.stages.scholarly.words import exact_pattern, normalise_heading, word_pattern, word_set

MIN_ENTRIES_WITHOUT_HEADING = 5
MIN_INDENT, MAX_INDENT = 3.5, 45.0  # points; a line that starts further to the right is in another column
MAX_MISSES = 3  # blocks in a row that are not entries; after more of them, the list has ended
SHORT_LINE_WIDTH = 0.85  # as a fraction of the widest line; a shorter line may be the last of its entry
ENTRY_NUMBER = re.compile(r"\[(\d{1,3})\] ?|\(?(\d{1,3})(?:[.)] ?| )(?=\D)")
_YEAR = re.compile(rf"(?<![\d/.-])(?:1[5-9]|20)\d\d(?!\d)|\b{exact_pattern('no_date')}|{exact_pattern('unpublished')}")
_NAME = r"(?:[a-z]{1,3} ){0,2}[A-ZÀ-Ž][\w'’‐-]+"
_ENTRY_START = re.compile(
    rf"{_NAME}(?: {_NAME}){{0,2}}(?:, ?[A-ZÀ-Ž](?:\.|[a-z]+[ ,.]|,? )| [A-Z]{{1,3}}[,.( ]|[.,]? \(?\d{{4}})"
    r"|(?:[A-Z]\.[ -]?){1,3} ?\w{2}|[—–_-]{2,}|[—–][.,(]? "
    rf"|(?i:{exact_pattern('same_author')})\.|\[[\w+]{{2,12}}\] "
)
_UNFINISHED_LINE = re.compile(rf"\b(?:[A-Z]\.|{exact_pattern('continuation_words')})$")
_HEADING_AFTER_LIST = re.compile(rf"{word_pattern('after_references', 'notes', 'abstract')}\b")


class _Line(NamedTuple):
    text: str
    separator: str  # the text between the previous line and this one
    box: Box | None
    starts_block: bool
    language: str | None


def split_bibliographies(blocks: Sequence[Block]) -> list[Block]:
    """Return the blocks, with those of each reference list replaced by one `reference` block for each entry."""
    result: list[Block] = []
    copied_until = 0
    for start, end in list(_find_lists_with_heading(blocks)) or _find_list_without_heading(blocks):
        lines = [line for block in blocks[start:end] if _may_hold_entries(block) for line in _split_into_lines(block)]
        entries = [_to_reference_block(entry_lines) for entry_lines in _split_into_entries(lines)]
        dated_count = sum(bool(_YEAR.search(entry.text)) or "http" in entry.text for entry in entries)
        if entries and 2 * dated_count >= len(entries):
            others = [block for block in blocks[start:end] if not _may_hold_entries(block)]
            for block in (*blocks[max(start - 1, 0) : start], *others):
                if block.kind == "heading":
                    block.zone = "bibliography"
            result += [*blocks[copied_until:start], *sorted([*entries, *others], key=lambda block: block.page or 0)]
            copied_until = end
    return [*result, *blocks[copied_until:]]


def _may_hold_entries(block: Block) -> bool:
    """Return whether a block within a reference list is part of it, and not a figure, a subheading or a footnote."""
    if block.zone != "body" or block.kind in ("figure", "caption"):
        return False
    if block.kind == "table":
        return _looks_like_entry(block.text) and max(cell.column for cell in block.cells) <= 1
    is_subheading = block.kind == "heading" and not re.search(r"\d{4}|\w\.|,", block.text)
    return not is_subheading and block.text[0] not in "¹²³⁴⁵⁶⁷⁸⁹"


def _is_list_heading(block: Block) -> bool:
    return (
        block.zone == "body"
        and len(block.text) < 60
        and normalise_heading(block.text) in word_set("references", "sections")
    )


def _find_lists_with_heading(blocks: Sequence[Block]) -> Iterator[tuple[int, int]]:
    """Yield the start and end index of each list under a title such as "References", and make that title a heading."""
    headings = [index for index, block in enumerate(blocks) if _is_list_heading(block)]
    for heading, limit in pairwise([*headings, len(blocks)]):
        start = end = heading + 1
        misses = 0
        for index in range(start, limit):
            block = blocks[index]
            if block.zone != "body" or block.kind in ("figure", "caption"):
                continue
            if (block.kind == "heading" or len(block.text) < 30) and (
                _HEADING_AFTER_LIST.match(normalise_heading(block.text)) or classify_heading(block.text)
            ):
                break
            if _may_hold_entries(block) and (_looks_like_entry(block.text) or block.kind == "reference"):
                end, misses = index + 1, 0
            elif not misses and block.kind != "heading" and end > start and _continues_entry(block, blocks[end - 1]):
                end = index + 1
            else:
                is_new_page = not misses and block.page != blocks[end - 1].page
                misses += 2 if block.kind == "heading" or len(block.text) > 400 or is_new_page else 1
                if misses > MAX_MISSES:
                    break
        if end > start:
            blocks[heading].kind, blocks[heading].level = "heading", blocks[heading].level or 1
            yield start, end


def _continues_entry(block: Block, entry: Block) -> bool:
    if not block.boxes or not entry.boxes:
        return False
    is_adjacent = block.boxes[0].top - entry.boxes[-1].bottom < 5 or block.page != entry.boxes[-1].page
    return is_adjacent and len(block.text) < 300 and not block.cells


def _find_list_without_heading(blocks: Sequence[Block]) -> list[tuple[int, int]]:
    """Return the start and end index of the longest run of entries in the article's second half, if there is one."""
    second_half = [
        (index, block)
        for index, block in enumerate(blocks)
        if 2 * index >= len(blocks) and block.zone == "body" and block.kind != "footnote"
    ]
    runs = groupby(second_half, lambda pair: _looks_like_entry(pair[1].text) and _starts_like_entry(pair[1].text))
    longest = max((list(run) for is_entry, run in runs if is_entry), key=len, default=[])
    return [(longest[0][0], longest[-1][0] + 1)] if len(longest) >= MIN_ENTRIES_WITHOUT_HEADING else []


def _looks_like_entry(text: str) -> bool:
    """Return whether a text has a year or URL, and starts like an entry or has more capitals and digits than prose."""
    words = text[:600].split()
    has_many_capitals = sum(not word[0].islower() for word in words) > 0.3 * len(words)
    return bool(_YEAR.search(text) or "http" in text) and (has_many_capitals or _starts_like_entry(text))


def _starts_like_entry(text: str) -> bool:
    number = ENTRY_NUMBER.match(text)
    return bool(_ENTRY_START.match(text, number.end() if number else 0))


def _split_into_lines(block: Block) -> Iterator[_Line]:
    if block.cells:
        yield from (
            _Line(row.replace("\t", " ").strip(), " ", None, True, block.language)
            for row in block.text.split("\n")
            if row.strip()
        )
    elif not block.boxes:
        yield _Line(block.text, " ", None, True, block.language)
    else:
        for index, box in enumerate(block.boxes):
            separator = block.text[block.boxes[index - 1].end : box.start].replace("\n", " ") if index else " "
            if box.end > box.start:
                yield _Line(block.text[box.start : box.end].strip(), separator, box, index == 0, block.language)


def _split_into_entries(lines: Sequence[_Line]) -> list[Sequence[_Line]]:
    starts = _find_starts_by_number(lines) or _find_starts_by_indent(lines) or _find_starts_by_text(lines)
    return [lines[start:end] for start, end in pairwise(sorted({0, *starts, len(lines)}))]


def _find_starts_by_number(lines: Sequence[_Line]) -> list[int]:
    """Return the indices of the lines that start entries, if the entries are numbered."""
    starts, last_number = [], 0
    for index, line in enumerate(lines):
        if match := ENTRY_NUMBER.match(line.text):
            number = int(match[1] or match[2])
            max_step = 2 if line.starts_block and last_number > 0 else 1  # a new block may skip one number
            if 0 < number - last_number <= max_step:
                starts.append(index)
                last_number = number
    return starts if starts and starts[0] <= 2 and len(starts) >= max(len(lines) / 12, 2) else []


def _find_starts_by_indent(lines: Sequence[_Line]) -> list[int]:
    """Return the indices of the lines that start entries, if the entries have a hanging or a first-line indent.

    Either the indented lines or the others start entries, whichever more often begin as an entry does.
    """
    boxes = [line.box for line in lines if line.box]
    if len(boxes) < len(lines):
        return []
    left_edges = {
        page: sorted({round(box.left) for box in page_boxes})
        for page, page_boxes in groupby(sorted(boxes), lambda box: box.page)
    }
    indented = [any(MIN_INDENT < box.left - left < MAX_INDENT for left in left_edges[box.page]) for box in boxes]
    if not 0.1 < sum(indented) / len(lines) < 0.92:
        return []
    # These are the fractions of lines that begin as an entry does: first among the flush lines, then the indented.
    scores = [
        sum(
            _starts_like_entry(line.text)
            for line, is_indented in zip(lines, indented, strict=True)
            if is_indented == wanted
        )
        / indented.count(wanted)
        for wanted in (False, True)
    ]
    if max(scores) < 0.2:
        return []
    scores[indented[0]] += 0.25  # the first line of the list starts an entry
    starts_are_indented = scores[1] > scores[0]
    starts = [index for index, is_indented in enumerate(indented) if is_indented == starts_are_indented]
    # If a column holds only the end of an entry, its lines show no indent, so the text is checked too.
    return [
        index
        for index in starts
        if not lines[index].text[0].islower()
        or _starts_like_entry(lines[index].text)
        or lines[index - 1].text.endswith(".")
    ]


def _find_starts_by_text(lines: Sequence[_Line]) -> list[int]:
    """Return the indices of the lines that start entries, judging by how each begins and how the previous one ends."""
    max_width = max((line.box.right - line.box.left for line in lines if line.box), default=0.0)
    starts, entry_has_year = [], False
    for index, (previous, line) in enumerate(pairwise(lines), 1):
        entry_has_year |= bool(_YEAR.search(previous.text))
        previous_is_short = (
            previous.box is None or previous.box.right - previous.box.left < SHORT_LINE_WIDTH * max_width
        )
        entry_is_complete = (
            entry_has_year and previous.text[-1] not in ",;:&-–" and not _UNFINISHED_LINE.search(previous.text)
        )
        looks_like_start = _starts_like_entry(line.text)
        if line.box is None:
            is_start = True
        elif (
            line.starts_block
            and not line.text[0].islower()
            and (looks_like_start or (entry_is_complete and previous_is_short))
        ):
            is_start = entry_has_year or previous_is_short
        else:
            is_start = (
                looks_like_start
                and entry_is_complete
                and (previous_is_short or bool(_YEAR.search(line.text[:90]) and previous.text[-1] == "."))
            )
        if is_start:
            starts.append(index)
            entry_has_year = False
    return starts


def _to_reference_block(lines: Sequence[_Line]) -> Block:
    text, boxes = "", []
    for line in lines:
        if text:
            text += line.separator
        if line.box:
            boxes.append(line.box._replace(start=len(text), end=len(text) + len(line.text)))
        text += line.text
    return Block("reference", text, boxes[0].page if boxes else None, boxes, "bibliography", lines[0].language)
