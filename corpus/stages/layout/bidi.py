"""Converts lines that contain Hebrew or Arabic from visual order to logical (reading) order."""

import re
from unicodedata import is_normalized

from corpus.model.text import normalise

_SOFT_HYPHEN = "\xad"
_RTL_LETTERS = "\u05d0-\u05f4\u0608-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RTL_MARKS = "\u0591-\u05c7\u064b-\u065f\u0670"
_RIGHT_TO_LEFT = re.compile(f"[{_RTL_LETTERS}]")
# These are right-to-left letters and presentation forms.
_NEEDS_CLEANING = re.compile("[\u0590-\u08ff\u2f00-\u2fd5\ufb00-\ufefc]")
_OTHER_LETTER = f"[^\\W\\d_{_RTL_LETTERS}]"
_LEFT_TO_RIGHT = re.compile(_OTHER_LETTER)
# These units keep their inner order in right-to-left text: a Latin phrase, a number, a letter with its marks.
_UNREVERSED_UNIT = re.compile(
    rf"\d*{_OTHER_LETTER}(?:[^{_RTL_LETTERS}]*(?:{_OTHER_LETTER}|\d))?|\d+(?:[.,:/]\d+)*|.[{_RTL_MARKS}]*", re.DOTALL
)
_RTL_RUN = re.compile(f"[{_RTL_LETTERS}](?:[\\W\\d]*[{_RTL_LETTERS}])*[{_RTL_MARKS}]*")


def to_logical_order(line: str) -> str:
    return "".join(map(line.__getitem__, find_logical_order(line))) if _RIGHT_TO_LEFT.search(line) else line


def find_logical_order(line: str) -> list[int]:
    """Return the indices of a line's characters in logical order."""
    rtl_count = len(_RIGHT_TO_LEFT.findall(line))
    if rtl_count and rtl_count >= len(_LEFT_TO_RIGHT.findall(line)):
        return _reverse(line, 0, len(line))
    order = list(range(len(line)))
    for run in _RTL_RUN.finditer(line):
        order[run.start() : run.end()] = _reverse(line, *run.span())
    return order


def _reverse(line: str, start: int, end: int) -> list[int]:
    """Reverse the indices of a span, but keep the order inside each Latin phrase, number and letter with marks."""
    units = list(_UNREVERSED_UNIT.finditer(line, start, end))
    return [index for unit in reversed(units) for index in range(*unit.span())]


def is_clean(text: str) -> bool:
    """Return whether `clean_line` would leave each line of a page's text as it is."""
    return text.isascii() or (text.isprintable() and not _NEEDS_CLEANING.search(text) and is_normalized("NFC", text))


def clean_line(line: str) -> str:
    """Return the line in logical order and normalised. A final soft hyphen stays: it says how the next line joins."""
    if line.isascii():
        return line
    text = normalise(to_logical_order(line))
    return text + _SOFT_HYPHEN if line.endswith(_SOFT_HYPHEN) else text
