"""The language of a document, and of each of its blocks."""

from collections import Counter

import pycld2

from corpus.document import Document

SAMPLE_BLOCKS = 2000  # spread over the document
SAMPLE_CHARACTERS = 2000  # of each block
MIN_LETTERS = 40  # in a block, before it may differ from its document; headings and names mislead
MIN_PERCENT = 80  # of a block that must be in the other language
MIN_STRAY_LETTERS = 200  # in all, for a language with no model at hand: one reference list is "Danish"
_ISO_CODES = {"iw": "he", "jw": "jv", "no": "nb", "zh-Hant": "zh", "sr-ME": "sr"}


def detect_languages(document: Document, forced: str | None, expected: frozenset[str]) -> None:
    """Set the language of the document and of every block. `expected` languages need less evidence."""
    blocks = document.blocks
    body = [block for block in blocks if block.zone != "furniture"] or blocks
    sample = body[:: len(body) // SAMPLE_BLOCKS + 1]
    document.language = forced or _overall(" ".join([block.text[:SAMPLE_CHARACTERS] for block in sample]))
    evidence: Counter[str | None] = Counter()
    for block in blocks:
        block.language = document.language
        if not forced and len(block.text) >= MIN_LETTERS and (own := _confident(block.text, document.language)):
            block.language = own
            evidence[own] += len(block.text)
    strays = {code for code, letters in evidence.items() if letters < MIN_STRAY_LETTERS} - expected
    for block in blocks if strays else ():
        if block.language in strays and block.text[: MIN_LETTERS // 2].isascii():
            block.language = document.language


def _overall(text: str) -> str | None:
    reliable, _, guesses = pycld2.detect(text, isPlainText=True)
    if not reliable:
        guesses = pycld2.detect(text, isPlainText=True, bestEffort=True)[2]
    return _iso(guesses[0][1])


def _confident(text: str, usual: str | None) -> str | None:
    """The block's language, if it is clearly another than the usual one."""
    reliable, letters, ((_, code, percent, _), *_) = pycld2.detect(text[:SAMPLE_CHARACTERS], isPlainText=True)
    own = _iso(code)
    return own if reliable and own != usual and letters >= MIN_LETTERS and percent >= MIN_PERCENT else None


def _iso(code: str) -> str | None:
    return None if code == "un" or code.startswith("xx") or code == "zzp" else _ISO_CODES.get(code, code)
