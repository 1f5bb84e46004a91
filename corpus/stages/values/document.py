"""Finds the values in a document's prose, and parses the cells of its tables."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from corpus.config import ValueSettings
from corpus.model.document import Block, Document, Value
from corpus.stages.values.prose_scale import scale_prose
from corpus.stages.values.tables.declarations import Declarations
from corpus.stages.values.tables.report import parse_tables
from corpus.stages.values.tables.text_parser import TableTextParser
from corpus.util.timing import StageTimer
from corpus.values.conventions import DocumentConventions
from corpus.values.lexicon import load_lexicon
from corpus.values.text import FALLBACK_LANGUAGE, values_in_block
from corpus.words import LANGUAGES

BLOCKS_PER_HEARTBEAT = 1000
_ISO_DATE = re.compile(r"(?<![\d-])[12]\d{3}-[01]\d-[0-3]\d(?![\d-])")


def find_values(document: Document, settings: ValueSettings, timer: StageTimer) -> None:
    texts: defaultdict[str, list[str]] = defaultdict(list)
    for block in document.blocks:
        texts[block.language or FALLBACK_LANGUAGE].append(block.text)
    conventions_by_language = {
        code: DocumentConventions(texts[code], load_lexicon(code)) for code in texts if code in LANGUAGES
    }
    document.values = []
    for block_index, block in enumerate(document.blocks):
        if block.is_prose:
            if conventions := conventions_by_language.get(block.language or FALLBACK_LANGUAGE):
                document.values += values_in_block(block_index, block, conventions)
            else:
                document.values += _find_iso_dates(block_index, block)
            if block_index % BLOCKS_PER_HEARTBEAT == 0:
                timer.heartbeat()
    conventions = conventions_by_language.get(document.language or FALLBACK_LANGUAGE)
    has_tables = any(block.cells for block in document.blocks)
    if conventions and (has_tables or any(value.kind == "money" for value in document.values)):
        text_parser = TableTextParser(conventions)
        declarations = Declarations(document.blocks, text_parser)
        scale_prose(document.values, document.blocks, declarations, text_parser)
        parse_tables(document.blocks, text_parser, declarations, settings.statements, timer)


def _find_iso_dates(block_index: int, block: Block) -> Iterator[Value]:
    """Yield the ISO dates of a block in a language that has no data file.

    Nothing else is safe to parse without the words of the language: "5 Millionen" must not become 5.
    """
    for found in _ISO_DATE.finditer(block.text):
        try:
            yield Value(block_index, *found.span(), found[0], "date", date.fromisoformat(found[0]).isoformat())
        except ValueError:
            continue
