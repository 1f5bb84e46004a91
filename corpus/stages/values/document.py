"""Finds the values in a document's prose, and reads its tables as numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from corpus.config import ValueSettings
from corpus.model.document import Block, Document, Value
from corpus.stages.values.tables import read_tables
from corpus.util.timing import StageTimer
from corpus.values.conventions import Conventions
from corpus.values.lexicon import lexicon_of
from corpus.values.text import UNKNOWN_LANGUAGE, values_in_block
from corpus.words import LANGUAGES

_ISO_DATE = re.compile(r"(?<![\d-])[12]\d{3}-[01]\d-[0-3]\d(?![\d-])")


def find_values(document: Document, settings: ValueSettings, timer: StageTimer) -> None:
    texts: defaultdict[str, list[str]] = defaultdict(list)
    for block in document.blocks:
        texts[block.language or UNKNOWN_LANGUAGE].append(block.text)
    with timer.loading():
        styles = {code: Conventions(texts[code], lexicon_of(code)) for code in texts if code in LANGUAGES}
    document.values = []
    for number, block in enumerate(document.blocks):
        if block.is_prose:
            conventions = styles.get(block.language or UNKNOWN_LANGUAGE)
            document.values += values_in_block(number, block, conventions) if conventions else _iso_dates(number, block)
            if not number % 1000:
                timer.heartbeat()
    if conventions := styles.get(document.language or UNKNOWN_LANGUAGE):
        read_tables(document.blocks, conventions, settings.statements, timer)


def _iso_dates(number: int, block: Block) -> Iterator[Value]:
    """All that can be read without a language's words: its "5 Millionen" must not become 5."""
    for found in _ISO_DATE.finditer(block.text):
        try:
            yield Value(number, *found.span(), found[0], "date", date.fromisoformat(found[0]).isoformat())
        except ValueError:
            continue
