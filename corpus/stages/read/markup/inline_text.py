"""Joins the pieces of a line, so that pieces that are displayed apart, raised or lowered do not fuse."""

import re

# These marks are noncharacters. They stand in the text until its block is complete and what follows them is known.
GAP = "\ufdd0"  # a visible gap, which becomes a space unless punctuation makes that needless
LINE_END = "\ufdd1"  # the end of a printed line, where a word may be hyphenated
_SUBSCRIPT_END = "\ufdd2"

MAX_EXPONENT_LENGTH = 3  # characters; a longer number is a list of note marks
_SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
TO_SUPERSCRIPT = str.maketrans("0123456789+-−", f"{_SUPERSCRIPT_DIGITS}⁺⁻⁻")
_FROM_SUPERSCRIPT = str.maketrans(_SUPERSCRIPT_DIGITS, "0123456789")
_TO_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_NUMERIC_SUPERSCRIPT = re.compile(r"[\d,+−–()\- ]*\d[\d,)]*")
_CHARGE = re.compile(r"\d[+−–-]")
# text that can take an exponent, as in m² or 10³
_EXPONENT_BASE = re.compile(r"(?:^|[^\w])(?:10|[a-zµ]{1,2}|\d+[a-z]{1,2})$")
# Ordinals and abbreviations have raised endings, as in 21^st, 2^o, XIX^e and M^me.
_RAISED_ENDING = re.compile(
    r"(?<![\w.,])(?:[\d,]*\d\^(?:[^\W\d_]{2,4}|[aeoªº])|(?:[IVXLC]+|[A-Z][a-z]?)\^(?:[a-zè]{2,4}|[eor]))$"
)
_SIMPLE_SCRIPT = re.compile(r"[^\W\d]+|\d+(?:\.\d+)?")
_OPERATOR = re.compile(r"[+−=/]|\b\w-\w\b")
# No space is needed inside brackets, before closing punctuation, or at a hyphen or slash that joins two words.
_NEEDED_GAP = re.compile(rf"(?<=[^\s(\[{{“‘{GAP}])(?<![^\W\d][-/]){GAP}++(?=[^\s)\]}}”’',.;:!?%/]|[.,]\d)(?!-[^\W\d])")
_FRACTION = re.compile(rf"(?<![{_SUPERSCRIPT_DIGITS}])([{_SUPERSCRIPT_DIGITS}]+) ?[/⁄∕] ?(\d+){_SUBSCRIPT_END}")
_SUBSCRIPT_BEFORE_DIGIT = re.compile(rf"(?<!\d)\d+{_SUBSCRIPT_END}(?=[.,]?\d)")


def format_superscript(text: str, before: str) -> str:
    """Format superscript text as for a PDF: digits become superscript characters, and a space precedes a note mark.

    Other exponents follow a caret, as in 2^(n+1).
    """
    text, before = text.replace(GAP, ""), before[-12:].replace(_SUBSCRIPT_END, "").replace(GAP, "")
    mark = text.strip()
    if _CHARGE.fullmatch(mark):
        return text.replace("–", "−").translate(TO_SUPERSCRIPT)
    if _NUMERIC_SUPERSCRIPT.fullmatch(mark[:40]):
        is_exponent = _EXPONENT_BASE.search(before[-8:]) and len(mark) <= MAX_EXPONENT_LENGTH
        return ("" if is_exponent else " ") + re.sub("^–", "−", text).translate(TO_SUPERSCRIPT)
    if mark[:1] in ("[", "(", "*", "†"):
        return f" {text}"
    if not any(map(str.isalnum, mark)) or _RAISED_ENDING.search(f"{before}^{mark}"[-20:]):
        return text
    has_base = (before[-1:].isalnum() or before.endswith((")", "]"))) and not text[0].isspace()
    is_phrase = len(mark) > 1 and mark.replace(" ", "").isalpha() and len(before) > 2 and before[-3:].isalpha()
    return f"^{_group(text)}{GAP}" if has_base and not is_phrase else f"{GAP}{text}{GAP}"


def format_subscript(text: str, before: str) -> str:
    """Write a subscript as ordinary text, as in CO2, unless it would lengthen a number or be read as a sum."""
    mark, follows_digit = text.strip(), before.rstrip(_SUBSCRIPT_END + GAP)[-1:].isdecimal()
    if follows_digit and mark.isdecimal():
        return text.translate(_TO_SUBSCRIPT)
    if mark and (follows_digit or (before[-1:].isalpha() and _OPERATOR.search(mark))):
        return f"_{_group(text)}{GAP}"
    return text + _SUBSCRIPT_END if text[-1:].isdecimal() else text


def resolve_marks(text: str) -> str:
    """Replace the marks in a complete text. A raised and a lowered number around a slash become a fraction."""
    if _SUBSCRIPT_END in text:
        text = _FRACTION.sub(lambda match: f"{GAP}{match[1].translate(_FROM_SUPERSCRIPT)}/{match[2]}{GAP}", text)
        text = _SUBSCRIPT_BEFORE_DIGIT.sub(lambda match: match[0].translate(_TO_SUBSCRIPT), text)
        text = text.replace(_SUBSCRIPT_END, "")
    return _NEEDED_GAP.sub(" ", text).replace(GAP, "") if GAP in text else text


def _group(text: str) -> str:
    mark, space = text.strip(), text[len(text.rstrip()) :]
    return (mark if _SIMPLE_SCRIPT.fullmatch(mark) else f"({mark})") + space
