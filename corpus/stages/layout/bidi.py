"""Turns a line that has Hebrew or Arabic from the order in which it is seen into that in which it is read."""

import re

from corpus.model.text import normalise

_LETTERS = "\u05d0-\u05f4\u0608-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_MARKS = "\u0591-\u05c7\u064b-\u065f\u0670"
_RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_OTHER_LETTER = f"[^\\W\\d_{_LETTERS}]"
_LEFT_TO_RIGHT = re.compile(_OTHER_LETTER)
# What keeps its own order inside right-to-left text: a Latin phrase, a number, a letter with its marks.
_UNIT = re.compile(
    rf"\d*{_OTHER_LETTER}(?:[^{_LETTERS}]*(?:{_OTHER_LETTER}|\d))?|\d+(?:[.,:/]\d+)*|.[{_MARKS}]*", re.DOTALL
)
_STRETCH = re.compile(f"[{_LETTERS}](?:[\\W\\d]*[{_LETTERS}])*[{_MARKS}]*")


def logical_order(line: str) -> str:
    letters = len(_RIGHT_TO_LEFT.findall(line))
    if not letters:
        return line
    if letters >= len(_LEFT_TO_RIGHT.findall(line)):
        return _reverse(line)
    return _STRETCH.sub(lambda stretch: _reverse(stretch[0]), line)


def _reverse(text: str) -> str:
    return "".join(reversed(_UNIT.findall(text)))


def clean_line(line: str) -> str:
    """In reading order and normal form, but for a final soft hyphen, which says how the next line joins."""
    return line if line.isascii() else normalise(logical_order(line)) + "\xad" * line.endswith("\xad")
