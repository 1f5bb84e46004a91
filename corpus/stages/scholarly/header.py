"""Marks the blocks of an article's header, and reads the header from blocks that are marked."""

import re
from collections.abc import Callable, Iterator, Sequence
from string import ascii_lowercase

from corpus.model.document import Abstract, Block, Document, Header, Keywords
from corpus.stages.scholarly.names import byline_names
from corpus.stages.scholarly.sections import role_of
from corpus.stages.scholarly.title import find_authors, find_title, first_page
from corpus.stages.scholarly.words import any_of, folded

DateFinder = Callable[[str, str | None], str | None]  # of a text in a language
MAX_ABSTRACT = 4000  # characters
PROSE = 350  # characters; a longer paragraph after the byline is the abstract or the body
DOI = re.compile(r"\b10\.\d{4,9}/ ?(?:[^\s\"]|(?<=[./_-]) (?=[a-z\d]\S*\d))*[^\s\".,;:)\]>]")
_LABEL_END = r"(?: ?\([^)]{2,12}\))?(?: ?[:.—–-]+ ?| ?$| (?=[A-ZÀ-Þ]))"
_ABSTRACT = re.compile(rf"\W{{0,2}}(?i:{any_of('abstract')}){_LABEL_END}")
_KEYWORDS = re.compile(rf"(?:^\W{{0,2}}|(?<=\. ))(?i:{any_of('keywords')})(?:\b ?[:.—–-]+ ?| ?$|\b (?=[A-ZÀ-Þ]))")
_INSTITUTION = re.compile(rf"\b{any_of('institutions')}\b")
_INTRODUCTION = re.compile(rf"(?:1|i)[. ]|{any_of('introduction', table='sections')}\b")
_AFFILIATION_MARK = re.compile(r"(?:^| )(?:[⁰¹²³⁴-⁹ᵃ-ᶻ*†]+,?|\d\.?(?= [A-ZÀ-Þ][a-z]+ (?!Drive|Street|Road|Avenue))) ?")
_ADDRESS = re.compile(r"[\s,;:–—-]*(?:[Ee]-?mail:? ?)?[{<(]?\S+@\S+|https?:\S+")
_PUBLISHED = re.compile(rf"{any_of('published')}\W{{0,3}}(?:on |el |il )?(.{{4,30}})")
_SUBMITTED = re.compile(any_of("submitted"))
_IMPRINT = re.compile(r"[,(] ?(?:19|20)\d\d[).]|\bPress\b")  # a note that cites a university's book
_IN_ABSTRACTS = ("method", "results", "conclusion")
_SAME_LENGTH = str.maketrans("áéíóúàèìòùçãõäöüÁÉÍÓÚÜÖ", "aeiouaeioucaoaouAEIOUUO")  # so that offsets hold


def mark_header(document: Document) -> None:
    blocks, start = document.blocks, first_page(document.blocks)
    page = [block for block in blocks[:200] if block.page == start][: None if start else 40]
    common = common_words(blocks)
    title = find_title(document, page, common) if page else []
    for block in blocks[:200]:
        if block.kind == "title":
            block.kind, block.level = "heading", 1
    for block in title:
        block.kind, block.level, block.zone = "title", None, "header"
    for block, _ in find_authors(title, page, common) if title else ():
        block.kind, block.level, block.zone = "author" if not block.cells else block.kind, None, "header"
    _mark_abstracts([block for block in blocks if block.zone != "furniture"], start)
    front = [block for block in page if block.zone != "furniture"]
    end = max(
        (k + 1 for k, block in enumerate(front) if block.kind in ("title", "author", "abstract", "keywords")), default=0
    )
    for number, block in enumerate(front):
        is_note = block.kind == "footnote" or (number < end + 3 and block.kind in ("paragraph", "list_item", "heading"))
        if is_note and _is_affiliation(block.text):
            block.kind, block.level, block.zone = "affiliation", None, "header"
        elif number < end and not _is_running_text(block, front[:number]):
            block.zone = "header"
    for block in blocks:
        if start and (block.page or start) < start and block.zone != "furniture":
            block.zone = "header"


def common_words(blocks: Sequence[Block]) -> set[str]:
    text = " ".join(block.text for block in blocks[:150] if len(block.text) > 200 and "@" not in block.text)
    return {word for word in set(text.replace(",", " ").split()) if word.islower()}


def _is_running_text(block: Block, before: Sequence[Block]) -> bool:
    """Columns may put the start of the body before the end of the header."""
    return any(other.kind == "heading" and _INTRODUCTION.match(folded(other.text)) for other in (*before, block))


def _is_affiliation(text: str) -> bool:
    words = text.split()
    capitals = sum(not word[0].islower() for word in words)
    return (
        bool(_INSTITUTION.search(folded(text[:120])))
        and 2 * capitals > len(words) > 1
        and "©" not in text
        and not DOI.search(text)
        and not _IMPRINT.search(text)
    )


def _mark_abstracts(blocks: Sequence[Block], start: int | None) -> None:
    """After a label, up to keywords or a heading. Abstracts in other languages may stand at the end."""
    room, any_found = 0, False
    for number, block in enumerate(blocks):
        if block.zone == "header" or block.kind in ("table", "figure", "footnote", "caption"):
            continue
        is_near = (block.page or 0) - (start or 0) <= 1 if start else number < 30
        opening = block.text[:80].translate(_SAME_LENGTH)
        label = _ABSTRACT.match(opening) if is_near or number > len(blocks) - 25 else None
        # "Summary" at the end of an article, or with no abstract's word before it, is a section.
        if label and opening.lower().startswith(("summary", "sintesi", "sommario")) and (any_found or not is_near):
            label = None
        if (is_near or room) and _KEYWORDS.match(opening):
            block.kind, block.level, block.zone, room = "keywords", None, "header", 0
            for following in blocks[number + 1 : number + 2] if len(block.text) < 20 else ():
                following.kind, following.level, following.zone = "keywords", None, "header"
        elif label:
            is_alone = label.end() >= len(block.text)
            block.kind, block.zone = "heading" if is_alone else "abstract", "header"
            room, any_found = MAX_ABSTRACT - len(block.text), True
        elif room > len(block.text) * (room < MAX_ABSTRACT - 100) and (
            block.kind != "heading" or _is_of_abstract(block, is_first=blocks[number - 1].kind == "heading")
        ):
            block.kind, block.level, block.zone, room = "abstract", None, "header", room - len(block.text)
        else:
            room = 0
    if not any_found:
        _mark_unlabelled_abstract(blocks[:40])


def _is_of_abstract(heading: Block, is_first: bool) -> bool:
    """A structured abstract has headings of its own, such as "Methods"."""
    return len(heading.text) < 25 and heading.text[0].isalpha() and (is_first or role_of(heading.text) in _IN_ABSTRACTS)


def _mark_unlabelled_abstract(blocks: Sequence[Block]) -> None:
    """The prose between the byline and the keywords, or a first section that follows at once."""
    first = next((k for k, block in enumerate(blocks) if block.kind in ("author", "title")), None)
    stops = (
        k
        for k, b in enumerate(blocks)
        if b.kind == "keywords" or (b.kind == "heading" and _INTRODUCTION.match(folded(b.text)))
    )
    end = next(stops, None)
    prose = [block for block in blocks[first:end] if block.kind == "paragraph" and len(block.text) > PROSE]
    if first is not None and end is not None and len(prose) <= 2:
        for block in prose:
            block.kind, block.zone = "abstract", "header"


def header_of(document: Document, first_date: DateFinder) -> Header:
    blocks, start = document.blocks, first_page(document.blocks)
    page = [block for block in blocks[:200] if block.page == start]
    titles = [block for block in blocks if block.kind == "title"]
    title = re.sub(r"(?: ?[*∗†‡]| [¹²³])+$", "", " ".join(block.text for block in titles))
    common = common_words(blocks)
    bylines = [block for block in blocks if block.kind == "author"]
    found = (
        [pair for pair in find_authors(titles, page[: None if start else 40], common) if pair[0].zone == "header"]
        if titles
        else []
    )
    if [id(block) for block, _ in found if not block.cells] != list(map(id, bylines)):  # a trained model chose others
        found = [(block, byline_names(block.text, ())) for block in bylines]
    affiliations = [part for block in blocks if block.kind == "affiliation" for part in _affiliations(block.text)]
    authors, affiliations = _without_letters([name for _, names in found for name in names], affiliations)
    abstracts, keywords = _abstracts(blocks), _keywords(blocks)
    text = " ".join(
        block.text
        for block in page[:60]
        if block.zone != "bibliography" and (block.zone != "body" or len(block.text) < PROSE)
    )
    doi = DOI.search(document.metadata.get("doi", "")) or DOI.search(text)
    return Header(
        title=title or None,
        authors=list(dict.fromkeys(authors)),
        affiliations=list(dict.fromkeys(affiliations)),
        abstract=next(
            (own.text for own in abstracts if own.language == document.language),
            abstracts[0].text if abstracts else None,
        ),
        keywords=list(dict.fromkeys(word for own in keywords for word in own.words)),
        doi=doi[0].replace(" ", "") if doi else None,
        date=next(filter(None, (first_date(own, document.language) for own in _dating(document, page))), None),
        abstracts=abstracts,
        keyword_lists=keywords,
    )


def _dating(document: Document, page: Sequence[Block]) -> Iterator[str]:
    """What may date the article, the surest first: the words after "published", the file's word, the running heads."""
    short = [block for block in page[:60] if len(block.text) < PROSE and block.zone != "bibliography"]
    yield from _PUBLISHED.findall(" ".join(block.text for block in short).lower())
    yield document.metadata.get("date", "")
    for block in short:
        is_about = block.zone == "furniture" or (block.zone == "header" and block.kind in ("paragraph", "heading"))
        if is_about and not _SUBMITTED.search(folded(block.text)):
            yield block.text


def _affiliations(text: str) -> list[str]:
    parts = (part.strip(" ,;.–—-") for part in _AFFILIATION_MARK.split(_ADDRESS.sub("", text)))
    return [part for part in parts if len(part) > 5]


def _without_letters(authors: list[str], affiliations: list[str]) -> tuple[list[str], list[str]]:
    """Raised letters that lead from names to affiliations are read as plain ones: "Rochaa" and "a Faculty"."""
    letters = {own[0] for own in affiliations if re.match(r"[a-h] [A-ZÀ-Þ]", own)}
    if "a" in letters and authors and all(name[-1] in ascii_lowercase[: len(letters) + 1] for name in authors):
        authors = [name[:-1].rstrip() for name in authors]
    return authors, [own[2:] if own[0] in letters and own[1] == " " else own for own in affiliations]


def _abstracts(blocks: Sequence[Block]) -> list[Abstract]:
    groups: list[list[Block]] = []
    is_open = False
    for block in (block for block in blocks if block.zone != "furniture" and block.kind != "footnote"):
        if block.kind == "abstract":
            is_new = not is_open or _ABSTRACT.match(block.text[:80].translate(_SAME_LENGTH))
            groups += [[]] if is_new else []
            groups[-1].append(block)
        is_open = block.kind == "abstract"
    abstracts = []
    for group in groups:
        text = " ".join(block.text for block in group)
        plain = text.translate(_SAME_LENGTH)
        label, tail = _ABSTRACT.match(plain), _KEYWORDS.search(plain)
        language = max(group, key=lambda block: len(block.text)).language
        abstracts.append(Abstract(language, text[label.end() if label else 0 : tail.start() if tail else None].strip()))
    return abstracts


def _keywords(blocks: Sequence[Block]) -> list[Keywords]:
    """A list is in the language of the abstract before it."""
    lists: list[Keywords] = []
    language = None
    for block in blocks:
        language = block.language if block.kind == "abstract" and len(block.text) > 150 else language
        label = _KEYWORDS.search(block.text.translate(_SAME_LENGTH)) if block.kind in ("abstract", "keywords") else None
        if label or block.kind == "keywords":
            text = block.text[label.end() if label else 0 :]
            separator = next((mark for mark in (";", "|", "·", "•", ",", " – ", ". ") if mark in text), ";")
            if words := [word for part in text.split(separator) if (word := part.strip(" ."))]:
                lists.append(Keywords(language or block.language, words))
    return lists
