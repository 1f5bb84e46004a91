"""The language of a document, and of each of its blocks."""

from collections import defaultdict
from collections.abc import Collection

import pycld2

from corpus.model.document import Block, Document
from corpus.model.text import normalise

SAMPLE_BLOCKS = 100  # spread over the document
MIN_BLOCKS = 10  # of prose; with fewer, headings and tables have a say too
SAMPLE_CHARACTERS = 2000  # of each block
MIN_LETTERS = 40  # in a block, before it may differ from its document; headings and names mislead
MIN_PERCENT = 80  # of a block that must be in the other language
# A language that the user has no reason to expect must fill a long block or a fair share of the document:
# the detector takes some line of every long report for Galician or Danish.
STRAY_LETTERS, STRAY_SHARE = 200, 0.03
# A sentence of Spanish is taken for one of these more often than such a sentence really occurs.
_LARGER_RELATIVES = {"ca": "es", "gl": "es", "gn": "es", "co": "it", "ia": "it", "sco": "en"}
_ISO_CODES = {"iw": "he", "jw": "jv", "no": "nb", "zh-Hant": "zh", "sr-ME": "sr"}


def detect_languages(document: Document, forced: str | None, expected: Collection[str]) -> None:
    """Set the language of the document and of every block."""
    blocks = document.blocks
    body = [block for block in blocks if block.is_prose and len(block.text) >= MIN_LETTERS]
    body = body if len(body) >= MIN_BLOCKS else blocks
    sample = body[:: len(body) // SAMPLE_BLOCKS + 1]
    code = None if forced else _overall(" ".join([block.text[:SAMPLE_CHARACTERS] for block in sample]))
    document.language = forced or _iso(code)
    others: defaultdict[str, list[Block]] = defaultdict(list)
    for block in blocks:
        block.language = document.language
        if (
            not forced
            and len(block.text) >= MIN_LETTERS
            and block.is_prose
            and (own := _iso(_other_than(code, block.text, expected)))
        ):
            others[own].append(block)
    for own, found in others.items():
        lengths = [len(block.text) for block in found]
        share = sum(lengths) / sum(len(block.text) for block in blocks)
        if own in expected or max(lengths) >= STRAY_LETTERS or share >= STRAY_SHARE:
            for block in found:
                block.language = own


def clear_language(text: str) -> str | None:
    return _iso(_clear(normalise(text), least_percent=50))


def _overall(text: str) -> str | None:
    code = _clear(text, least_percent=0) or pycld2.detect(text, isPlainText=True, bestEffort=True)[2][0][1]
    if code in _LARGER_RELATIVES and _without_names(text) == _LARGER_RELATIVES[code]:
        return _LARGER_RELATIVES[code]
    return code if _iso(code) else None


def _without_names(text: str) -> str:
    """The language of the words in lower case: Galician names make a Spanish deed look Galician."""
    return str(pycld2.detect(" ".join(filter(str.islower, text.split())), isPlainText=True, bestEffort=True)[2][0][1])


def _other_than(usual: str | None, text: str, expected: Collection[str]) -> str | None:
    """The text's language, if it is clearly not the usual one.

    A short text in an unexpected language must stand a second look, biased towards the usual language.
    """
    code = _clear(text[:SAMPLE_CHARACTERS])
    if code in (None, usual):
        return None
    if code not in expected and _without_names(text[:SAMPLE_CHARACTERS]) == usual:
        return None
    doubtful = usual and code not in expected and len(text) < STRAY_LETTERS
    return None if doubtful and _clear(text, hintLanguage=usual) != code else code


def _clear(text: str, least_percent: int = MIN_PERCENT, **hint: str | None) -> str | None:
    reliable, letters, ((_, code, percent, _), *_) = pycld2.detect(text, isPlainText=True, **hint)
    if not reliable or letters < MIN_LETTERS or percent < least_percent:
        return None
    if code in _LARGER_RELATIVES and letters < STRAY_LETTERS and not hint:
        return _clear(text, least_percent, hintLanguage=_LARGER_RELATIVES[code])
    return str(code)


def _iso(code: str | None) -> str | None:
    """None for the detector's own codes: unknown, a script without a language, Pig Latin."""
    return None if code in (None, "un", "zzp") or str(code).startswith("xx") else _ISO_CODES.get(str(code), code)
