"""Finds the amounts, dates and times in a text."""

from collections.abc import Iterator

from corpus.model.document import Block, Value
from corpus.values.conventions import Conventions
from corpus.values.lexicon import lexicon_of
from corpus.values.reading import Context
from corpus.values.scan import mend_sums, scan
from corpus.values.tokens import Tokens
from corpus.words import LANGUAGES

UNKNOWN_LANGUAGE = "en"  # for a document of figures alone


def first_date(text: str, language: str | None) -> str | None:
    """The first date of a text that has a year and is not in doubt."""
    for code in dict.fromkeys([language if language in LANGUAGES else UNKNOWN_LANGUAGE, UNKNOWN_LANGUAGE]):
        for value in values_in_text(text, code):
            if value.kind == "date" and value.value[0] != "-" and not value.ambiguous:
                return value.value
    return None


def values_in_text(text: str, language: str | None) -> Iterator[Value]:
    lexicon = lexicon_of(language if language in LANGUAGES else UNKNOWN_LANGUAGE)
    return values_in_block(0, Block("paragraph", text), Conventions([text], lexicon))


def values_in_block(number: int, block: Block, conventions: Conventions) -> Iterator[Value]:
    tokens, lexicon = Tokens(mend_sums(block.text)), conventions.lexicon
    section = block.section[-1].lower().lstrip("0123456789. ") if block.section else ""
    only_dates = block.zone == "bibliography" or section in lexicon.bibliography  # the rest is volumes and pages
    for reading in scan(Context(tokens, lexicon, conventions)):
        if only_dates and reading.kind != "date":
            continue
        start, end = tokens.span(reading.first, reading.end)
        text = block.text[start:end]
        ambiguous = reading.ambiguous or text != tokens.text[start:end]
        yield Value(number, start, end, text, reading.kind, reading.value, reading.unit, ambiguous)
