"""Finds an article's title and the names under it, by their size and place on its first page."""

import re
from collections.abc import Container, Iterator, Sequence
from statistics import median

from corpus.model.document import Block, Document
from corpus.stages.scholarly.names import byline_names
from corpus.stages.scholarly.words import any_of, folded

MAX_TITLE = 400  # characters
BYLINE_BLOCKS = 14  # under the title
_COVER = re.compile(any_of("cover_sheets"))
_BANNER = re.compile(
    rf"(?:{any_of('banners')}\W*)+$|^{any_of('banners')}(?::| of | de | di |\W+\d)|www\.|https?:|\.(?:org|com)\b"
)
_FRONT = re.compile(rf"{any_of('abstract', 'keywords')}\b|(?:1\.? )?{any_of('introduction', table='sections')}\b")


def first_page(blocks: Sequence[Block]) -> int | None:
    """The article's own, after a repository's cover sheet."""
    pages = sorted({block.page for block in blocks[:200] if block.page})
    if len(pages) < 2:
        return pages[0] if pages else None
    own = [block for block in blocks[:200] if block.page == pages[0]]
    cues = set(_COVER.findall(folded(" ".join(block.text for block in own))))
    is_full = sum(len(block.text) for block in own) > 3000 or any(
        _FRONT.match(folded(block.text[:40])) for block in own
    )
    return pages[1] if len(cues) >= 2 and (not is_full or len(cues) >= 3) else pages[0]


def size_of(block: Block) -> float:
    return median(box.bottom - box.top for box in block.boxes) if block.boxes else 0.0


def find_title(document: Document, page: Sequence[Block], common_words: Container[str]) -> list[Block]:
    """Its blocks: layout may have parted its lines."""
    candidates = [
        block for block in page if block.kind not in ("table", "figure", "footnote") and len(block.text) <= MAX_TITLE
    ]
    if not any(block.boxes for block in page):
        return [block for block in candidates if block.kind == "title"][:1]
    largest = max(map(size_of, candidates), default=0.0) or 1.0
    stated = _letters(document.metadata.get("title", ""))
    running = {
        _letters(block.text) for block in document.blocks if block.zone == "furniture" and block.page != page[0].page
    }
    scored = []
    for block in candidates:
        if size_of(block) < 0.45 * largest or len(_letters(block.text)) < 4 or _is_banner(block):
            continue
        own = _with_neighbours(block, candidates)
        letters, words = _letters(" ".join(part.text for part in own)), sum(len(part.text.split()) for part in own)
        score = (
            3 * size_of(block) / largest + 0.2 * min(words, 6) - 0.05 * max(words - 30, 0) - own[0].boxes[0].top / 400
        )
        score += 1.5 * (len(stated) > 15 and (letters in stated or stated in letters) and len(letters) > 15)
        score += 1.0 * any(byline_names(other.text, common_words) for other in list(_below(own[-1], page))[:3])
        score += (
            0.3 * (block.kind == "title") - 0.7 * (block.zone == "furniture") - 0.5 * (letters in running and words < 5)
        )
        score -= 1.5 * (
            len(byline_names(block.text, common_words)) * 2 >= words - 2 > -1
            and bool(byline_names(block.text, common_words))
        )
        scored.append((score, own))
    return max(scored, key=lambda pair: pair[0])[1] if scored else []


def find_authors(
    title: Sequence[Block], page: Sequence[Block], common_words: Container[str]
) -> list[tuple[Block, list[str]]]:
    """Each block of names, with them. They stand under the title, or failing that just over it."""
    if not title[0].boxes:
        after = page[page.index(title[0]) + 1 :]
        marked = [(block, [block.text]) for block in after if block.kind == "author"]
        return marked or [(block, names) for block in after[:1] if (names := byline_names(block.text, common_words))]
    found: list[tuple[Block, list[str]]] = []
    under = list(_below(title[-1], page))[:BYLINE_BLOCKS]
    taken = 0
    for number, block in enumerate(under):
        if _FRONT.match(folded(block.text[:40])) or (
            len(block.text) > 600 and not byline_names(block.text, common_words)
        ):
            break
        if number < taken or (found and abs(size_of(block) - size_of(found[0][0])) > 0.6):
            continue
        own = _with_neighbours(block, under[number:]) if block.text[-1].isalpha() and "," in block.text else [block]
        if names := _names_in(own, common_words):
            found += [(own[0], names), *((other, list[str]()) for other in own[1:])]
            taken = number + len(own)
    if found:
        return found
    over = [block for block in page if block.boxes and 0 < title[0].boxes[0].top - block.boxes[-1].top < 70]
    return [(block, names) for block in over if not _is_banner(block) and (names := _names_in([block], common_words))]


def _names_in(blocks: Sequence[Block], common_words: Container[str]) -> list[str]:
    """Names may go on from line to line, or have a line each with their institutions between them."""
    if blocks[0].cells:
        return [name for cell in blocks[0].cells if cell.row == 0 for name in byline_names(cell.text, common_words)[:1]]
    lines = [block.text[box.start : box.end] for block in blocks for box in block.boxes]
    running = byline_names(" ".join(lines), common_words)
    first = byline_names(lines[0], common_words) if lines else []
    by_line = byline_names(", ".join(lines), common_words) if "," not in "".join(lines[:1]) else first
    # A name, and then what its bearer is, on each line.
    leading = [
        own[0] for line in lines if (own := byline_names(line, common_words)) and len(", ".join(own)) < 0.7 * len(line)
    ]
    if len(leading) > 1 and sum("@" in line for line in lines) >= len(leading) and "@" in "".join(lines[:2]):
        return leading
    return by_line if len(by_line) > len(running) or (len(first) == 1 and first != running[:1]) else running


def _is_banner(block: Block) -> bool:
    found = _BANNER.search(folded(block.text)) if len(block.text) < 120 else None
    return bool(found and (not found.start() or found[0][0] in ".wh"))


def _below(block: Block, page: Sequence[Block]) -> Iterator[Block]:
    """From the top down. A column of notes at the side is left out."""
    left, bottom = min(box.left for box in block.boxes), block.boxes[-1].top + 2
    placed = (other for other in page if other.boxes and other.kind != "figure" and other.boxes[0].top > bottom)
    for other in sorted(placed, key=lambda other: (round(other.boxes[0].top / 4), other.boxes[0].left)):
        is_aside = max(box.right for box in other.boxes) < left and size_of(other) < 0.55 * size_of(block)
        if not is_aside:
            yield other


def _with_neighbours(block: Block, others: Sequence[Block]) -> list[Block]:
    """With those of its size that follow or precede it as its own lines would."""
    size = size_of(block)
    alike = [
        other
        for other in others
        if other is block or (other.boxes and abs(size_of(other) - size) < 0.3 and not _is_banner(other))
    ]
    alike.sort(key=lambda other: other.boxes[0].top)
    first = end = next(number for number, other in enumerate(alike) if other is block)

    def touch(upper: Block, lower: Block) -> bool:
        a, b = upper.boxes[-1], lower.boxes[0]
        return (
            -2 < b.top - a.bottom < 0.9 * size
            and a.left < b.right
            and b.left < a.right
            and upper.language == lower.language
        )

    while first and touch(alike[first - 1], alike[first]):
        first -= 1
    while end + 1 < len(alike) and touch(alike[end], alike[end + 1]):
        end += 1
    return alike[first : end + 1]


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, folded(text)))
