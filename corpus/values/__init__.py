"""Finds the amounts, dates and times of a document's prose, and reads its tables as numbers.

tokens, lexicon, conventions   the text, the words of its language, and the habits of the document
numbers, amounts, units, durations, dates, times   each reads one kind of value at one place
labels, scan   which numbers are no amounts, and the pass over a text
tables   scale, currency, row and period for each cell
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from corpus.clock import Clock
from corpus.config import ValueSettings
from corpus.document import Block, Document, Value
from corpus.values.conventions import Conventions
from corpus.values.lexicon import lexicon_of
from corpus.values.reading import Context
from corpus.values.scan import mend_sums, scan
from corpus.values.tables import read_tables
from corpus.values.tokens import Tokens
from corpus.words import LANGUAGES

UNKNOWN_LANGUAGE = "en"  # for a document of figures alone
_ISO_DATE = re.compile(r"(?<![\d-])[12]\d{3}-[01]\d-[0-3]\d(?![\d-])")


def find_values(document: Document, settings: ValueSettings, clock: Clock) -> None:
    texts: defaultdict[str, list[str]] = defaultdict(list)
    for block in document.blocks:
        texts[block.language or UNKNOWN_LANGUAGE].append(block.text)
    with clock.loading():
        styles = {code: Conventions(texts[code], lexicon_of(code)) for code in texts if code in LANGUAGES}
    document.values = []
    for number, block in enumerate(document.blocks):
        if block.is_prose:
            conventions = styles.get(block.language or UNKNOWN_LANGUAGE)
            document.values += _values_in(number, block, conventions) if conventions else _iso_dates(number, block)
            if not number % 1000:
                clock.beat()
    if conventions := styles.get(document.language or UNKNOWN_LANGUAGE):
        read_tables(document.blocks, conventions, settings.statements, clock)


def first_date(text: str, language: str | None) -> str | None:
    """The first date of a text that has a year and is not in doubt."""
    for code in dict.fromkeys([language if language in LANGUAGES else UNKNOWN_LANGUAGE, UNKNOWN_LANGUAGE]):
        for value in values_in_text(text, code):
            if value.kind == "date" and value.value[0] != "-" and not value.ambiguous:
                return value.value
    return None


def values_in_text(text: str, language: str | None) -> Iterator[Value]:
    lexicon = lexicon_of(language if language in LANGUAGES else UNKNOWN_LANGUAGE)
    return _values_in(0, Block("paragraph", text), Conventions([text], lexicon))


def _values_in(number: int, block: Block, conventions: Conventions) -> Iterator[Value]:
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


def _iso_dates(number: int, block: Block) -> Iterator[Value]:
    """All that can be read without a language's words: its "5 Millionen" must not become 5."""
    for found in _ISO_DATE.finditer(block.text):
        try:
            yield Value(number, *found.span(), found[0], "date", date.fromisoformat(found[0]).isoformat())
        except ValueError:
            continue
