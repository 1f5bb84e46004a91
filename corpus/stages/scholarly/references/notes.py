"""The full citations in footnotes. Short ones ("op. cit.", "ibid.") repeat another, and are left out."""

import re
from collections.abc import Iterator

from corpus.model.document import Block, Reference
from corpus.stages.scholarly.references.parser import ReferenceParser
from corpus.stages.scholarly.words import any_of, heading_words, listed

_CAPITAL = "[A-ZÀ-Ž]"
_SURNAME = rf"(?:[a-z]{{1,5}} )?{_CAPITAL}[\w'’‐-]+"
_AUTHOR = (
    rf"(?:(?:{_CAPITAL}[a-z]?\.[ -]?){{1,3}} ?{_SURNAME}|{_SURNAME}(?: {_CAPITAL}\.)* {_SURNAME}"
    rf"|{_SURNAME}(?=, {_CAPITAL}\.)|(?i:{any_of('repeated')})\.)"
    rf"(?: {_SURNAME})?(?=,| \(| [–-] | (?:and|e|y|et|&) |: |\. [“\"])"
)
# A citation starts with a name: at the start of its note or of a sentence, after a semicolon, or after "see".
_START = re.compile(
    rf"(?:^[\d⁰¹²³⁴-⁹*†]*\.? ?|; (?:and |e |y )?|(?<=[\w)»”]{{2}})[.:] "
    rf"|\b(?i:{any_of('lead_ins')}|in|en|da|by)[.,:]* )(?!(?i:{any_of('lead_ins')}) )(?={_AUTHOR})"
)
_YEAR = re.compile(r"\b(?:1[4-9]|20)\d\d\b")
_SHORT = re.compile(rf"(?i)\b{any_of('short_form')}\b")
_END = re.compile(rf"(?:(?<=[\d)])|(?<=\d[sf]{{2}}))(?:\.(?= {_CAPITAL}|$)|;|: (?=[«“\"])|, (?=[a-z]{{3,}} [a-z]+ ))")


def is_note(block: Block) -> bool:
    return block.kind == "footnote" or (
        block.zone == "body"
        and block.is_prose
        and any(heading_words(heading) in listed("notes") for heading in block.section[-1:])
    )


def cited_in(text: str, number: int, parser: ReferenceParser, earlier: Reference | None) -> Iterator[Reference]:
    done = 0
    for start in [found.end() for found in _START.finditer(text)] if _YEAR.search(text) else ():
        if start < done or not (year := _YEAR.search(text, start, start + 500)):
            continue
        if _SHORT.search(text, start, year.start()) or ";" in text[start : year.start()]:
            continue
        ends = (found.start() for found in _END.finditer(text, year.end()) if found.start() - start > 45)
        end = next(ends, len(text))
        reference = parser.parse(text[start:end].rstrip(". "), number, earlier)
        where = reference.container or reference.publisher or reference.place
        if reference.title and reference.year and where and (reference.authors or reference.editors):
            yield (earlier := reference)
            done = end
