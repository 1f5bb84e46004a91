"""Detects the language of a document and of each of its blocks."""

from collections import defaultdict
from collections.abc import Collection

import pycld2

from corpus.model.document import Block, Document
from corpus.model.text import normalise
from corpus.words.frequencies import LISTED_LANGUAGES, guess_language

SAMPLE_BLOCKS = 100  # These are spread evenly over the document.
MIN_PROSE_BLOCKS = 10  # With fewer prose blocks than this, headings and tables are sampled too.
SAMPLE_CHARACTERS = 2000  # per block
MIN_LETTERS = 40  # A shorter block keeps the document's language, because headings and names mislead the detector.
MIN_PERCENT = 80  # This much of a block must be in the other language.
# A language that the user has no reason to expect must fill a long block or a fair share of the document,
# because the detector mistakes some line of every long report for Galician or Danish.
MIN_UNEXPECTED_LETTERS, MIN_UNEXPECTED_SHARE = 200, 0.03
# Each key is a small language and its value is a larger relative. The detector mistakes a sentence in the larger one
# for the small one more often than a sentence in the small one really occurs.
_LARGER_RELATIVES = {"ca": "es", "gl": "es", "gn": "es", "co": "it", "ia": "it", "sco": "en"}
_ISO_CODES = {"iw": "he", "jw": "jv", "no": "nb", "zh-Hant": "zh", "sr-ME": "sr"}
_CLD2_CODES = {"nb": "no"}
MAX_SHORT_LENGTH = 400  # characters; CLD2 is often wrong about a shorter text, so its words are looked up too
MIN_KNOWN_SHARE, CERTAIN_KNOWN_SHARE = 0.5, 0.85  # of a short text's words, in the word list of its likeliest language


def detect_languages(document: Document, forced: str | None, expected: Collection[str]) -> None:
    """Set the language of the document and of every block."""
    blocks = document.blocks
    body = [block for block in blocks if block.is_prose and len(block.text) >= MIN_LETTERS]
    if len(body) < MIN_PROSE_BLOCKS:
        body = blocks
    sample = body[:: len(body) // SAMPLE_BLOCKS + 1]
    text = " ".join([block.text[:SAMPLE_CHARACTERS] for block in sample])
    code = None if forced else _detect_main_language(text, expected)
    document.language = forced or _to_iso_code(code)
    blocks_by_language: defaultdict[str, list[Block]] = defaultdict(list)
    for block in blocks:
        block.language = document.language
        if (
            not forced
            and len(blocks) > 1
            and len(block.text) >= MIN_LETTERS
            and block.is_prose
            and (language := _to_iso_code(_detect_other_language(code, block.text, expected)))
        ):
            blocks_by_language[language].append(block)
    for language, language_blocks in blocks_by_language.items():
        lengths = [len(block.text) for block in language_blocks]
        share = sum(lengths) / sum(len(block.text) for block in blocks)
        if language in expected or max(lengths) >= MIN_UNEXPECTED_LETTERS or share >= MIN_UNEXPECTED_SHARE:
            for block in language_blocks:
                block.language = language


def clear_language(text: str) -> str | None:
    """Return the ISO code of the text's language, or None if it cannot be detected reliably."""
    return _to_iso_code(_detect_reliably(normalise(text), min_percent=50))


def _detect_main_language(text: str, expected: Collection[str]) -> str | None:
    """Return CLD2's code for the main language of a text, using its best guess if the result is not reliable."""
    is_short = len(text) < MAX_SHORT_LENGTH
    guess, known_share = guess_language(text, expected) if is_short else ("", 0.0)
    if known_share >= CERTAIN_KNOWN_SHARE and guess in expected:
        return guess
    code = _detect_reliably(text, min_percent=0)
    # The guess is never a language without a word list, so it does not overrule a reliable result for such a language.
    if known_share >= MIN_KNOWN_SHARE and (code is None or _to_iso_code(code) in LISTED_LANGUAGES):
        return _CLD2_CODES.get(guess, guess)
    if code is None:
        code = pycld2.detect(text, isPlainText=True, bestEffort=True)[2][0][1]
        if is_short and code not in expected and text.isascii():  # It is a list of names or codes.
            return None
    if code in _LARGER_RELATIVES and _detect_without_names(text) == _LARGER_RELATIVES[code]:
        return _LARGER_RELATIVES[code]
    return code if _to_iso_code(code) else None


def _detect_without_names(text: str) -> str:
    """Return the language of the lower-case words only, because Galician names make a Spanish deed look Galician."""
    return str(pycld2.detect(" ".join(filter(str.islower, text.split())), isPlainText=True, bestEffort=True)[2][0][1])


def _detect_other_language(document_code: str | None, text: str, expected: Collection[str]) -> str | None:
    """Return the text's language if it is clearly not the document's language, or else None.

    A short text in an unexpected language must also pass a second detection that is biased towards the document's
    language.
    """
    code = _detect_reliably(text[:SAMPLE_CHARACTERS])
    if code in (None, document_code):
        return None
    if code not in expected and _detect_without_names(text[:SAMPLE_CHARACTERS]) == document_code:
        return None
    is_doubtful = bool(document_code) and code not in expected and len(text) < MIN_UNEXPECTED_LETTERS
    return None if is_doubtful and _detect_reliably(text, hintLanguage=document_code) != code else code


def _detect_reliably(text: str, min_percent: int = MIN_PERCENT, **hint: str | None) -> str | None:
    """Return CLD2's code for the text's language, or None if the result is not reliable."""
    reliable, letters, ((_, code, percent, _), *_) = pycld2.detect(text, isPlainText=True, **hint)
    if not reliable or letters < MIN_LETTERS or percent < min_percent:
        return None
    if code in _LARGER_RELATIVES and letters < MIN_UNEXPECTED_LETTERS and not hint:
        return _detect_reliably(text, min_percent, hintLanguage=_LARGER_RELATIVES[code])
    return str(code)


def _to_iso_code(code: str | None) -> str | None:
    """Convert CLD2's code to ISO. Return None for its special codes: unknown, a script alone, and Pig Latin."""
    return None if code in (None, "un", "zzp") or str(code).startswith("xx") else _ISO_CODES.get(str(code), code)
