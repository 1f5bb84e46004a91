"""Finds the amounts, dates and times in a text."""

import re
from collections.abc import Iterator

from corpus.model.document import Block, Value
from corpus.values.base import ParseContext, ParsedValue
from corpus.values.conventions import DocumentConventions
from corpus.values.lexicon import load_lexicon
from corpus.values.scan import fix_ocr_digits, scan
from corpus.values.tokens import Tokens
from corpus.words import LANGUAGES

FALLBACK_LANGUAGE = "en"  # It applies where the language is unknown, as in a document that has only numbers.
MAX_CONTENTS_TOKENS = 25  # A longer block is not one entry of a table of contents.
_LABEL = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,2})?")


def first_date(text: str, language: str | None) -> str | None:
    """Return the first date in a text that has a year and is not ambiguous."""
    for code in dict.fromkeys([language if language in LANGUAGES else FALLBACK_LANGUAGE, FALLBACK_LANGUAGE]):
        for value in values_in_text(text, code):
            if value.kind == "date" and value.value[0] != "-" and not value.ambiguous:
                return value.value
    return None


def values_in_text(text: str, language: str | None) -> Iterator[Value]:
    lexicon = load_lexicon(language if language in LANGUAGES else FALLBACK_LANGUAGE)
    return values_in_block(0, Block("paragraph", text), DocumentConventions([text], lexicon))


def values_in_block(block_index: int, block: Block, conventions: DocumentConventions) -> Iterator[Value]:
    tokens, lexicon = Tokens(fix_ocr_digits(block.text)), conventions.lexicon
    section = block.section[-1].lower().lstrip("0123456789. ") if block.section else ""
    # In a bibliography, the numbers other than dates are volumes and pages.
    only_dates = block.zone == "bibliography" or section in lexicon.bibliography
    for parsed in scan(ParseContext(tokens, lexicon, conventions)):
        if only_dates and parsed.kind != "date":
            continue
        if parsed.kind == "number" and not conventions.is_single_block and _is_block_label(block, tokens, parsed):
            continue
        start, end = tokens.span(parsed.start, parsed.end)
        text = block.text[start:end]
        ambiguous = parsed.ambiguous or text != tokens.text[start:end]
        yield Value(block_index, start, end, text, parsed.kind, parsed.value, parsed.unit, ambiguous)


def _is_block_label(block: Block, tokens: Tokens, parsed: ParsedValue) -> bool:
    """Return whether a number's place in its block shows that it is a page number, or the number of the block."""
    if parsed.end > parsed.start + 1 or not _LABEL.fullmatch(tokens.words[parsed.start]):
        return False
    if parsed.start == 0:
        return tokens.count == 1 or block.kind == "footnote"
    # An entry of a table of contents ends with its page, and has no full stop.
    is_last = parsed.end == tokens.count <= MAX_CONTENTS_TOKENS and tokens.words[parsed.start].isdigit()
    before = tokens.words[parsed.start - 1]
    return is_last and (before[-1].isalnum() or before in ")|")
