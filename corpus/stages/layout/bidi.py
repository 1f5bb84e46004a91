"""Converts lines that contain Hebrew or Arabic from visual order to logical (reading) order."""

import re

from corpus.model.text import normalise

_SOFT_HYPHEN = "\xad"
_RTL_LETTERS = "\u05d0-\u05f4\u0608-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RTL_MARKS = "\u0591-\u05c7\u064b-\u065f\u0670"
_RIGHT_TO_LEFT = re.compile(f"[{_RTL_LETTERS}]")
_OTHER_LETTER = f"[^\\W\\d_{_RTL_LETTERS}]"
_LEFT_TO_RIGHT = re.compile(_OTHER_LETTER)
# These units keep their inner order in right-to-left text: a Latin phrase, a number, a letter with its marks.
_UNREVERSED_UNIT = re.compile(
    rf"\d*{_OTHER_LETTER}(?:[^{_RTL_LETTERS}]*(?:{_OTHER_LETTER}|\d))?|\d+(?:[.,:/]\d+)*|.[{_RTL_MARKS}]*", re.DOTALL
)
_RTL_RUN = re.compile(f"[{_RTL_LETTERS}](?:[\\W\\d]*[{_RTL_LETTERS}])*[{_RTL_MARKS}]*")


def to_logical_order(line: str) -> str:
    rtl_count = len(_RIGHT_TO_LEFT.findall(line))
    if not rtl_count:
        return line
    if rtl_count >= len(_LEFT_TO_RIGHT.findall(line)):
        return _reverse(line)
    return _RTL_RUN.sub(lambda run: _reverse(run[0]), line)


def _reverse(text: str) -> str:
    """Reverse the text, but keep the order inside each Latin phrase, number and letter with marks."""
    return "".join(reversed(_UNREVERSED_UNIT.findall(text)))


def clean_line(line: str) -> str:
    """Return the line in logical order and normalised. A final soft hyphen stays: it says how the next line joins."""
    if line.isascii():
        return line
    text = normalise(to_logical_order(line))
    return text + _SOFT_HYPHEN if line.endswith(_SOFT_HYPHEN) else text
