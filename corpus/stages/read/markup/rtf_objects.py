"""Reads those groups of an RTF file that are not running text: equations, form fields and pictures."""

import re

from lxml import etree

from corpus.stages.read.markup.equations import linearise_office_math
from corpus.stages.read.markup.ooxml import MATH_NAMESPACE
from corpus.stages.read.markup.role_tree import to_xml_text
from corpus.stages.read.markup.rtf_tokens import CLOSE, OPEN, TEXT, Tokens
from corpus.stages.read.markup.word_fields import display_check_box
from corpus.stages.read.xml import local_name

TWIPS_PER_POINT = 20
MAX_EQUATION_DEPTH = 100  # nested groups
UNSET_RESULT = 25  # A form field with this result shows its default.
_CHECK_BOX, _DROP_DOWN = 1, 2
_NUMBERED_WORD = re.compile(rb"\\([a-z]+)(\d{1,9})")


def read_plain_text(group: bytes, encoding: str) -> str:
    parts, has_fallback = [], False
    for word, number, text in Tokens(group):
        parts.append(chr((number or 0) % 0x10000) if word == "u" else text[has_fallback:].decode(encoding, "replace"))
        has_fallback = word == "u"
    return join_surrogates("".join(parts))


def join_surrogates(text: str) -> str:
    """RTF writes each half of a surrogate pair separately."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def read_equation(group: bytes, encoding: str) -> str:
    """Return an equation as one line. RTF writes each element of Office Math as a group, with "m" before its name."""
    stack, previous = [etree.Element("math")], ""
    tokens = Tokens(group)
    for word, _, _ in tokens:
        if word == OPEN:
            stack.append(stack[-1])
        elif word == CLOSE and len(stack) > 1:
            stack.pop()
        elif word == "mmathPict" or len(stack) > MAX_EQUATION_DEPTH:
            tokens.take_group()
        elif word == "mr" or (word[0] == "m" and word[1:] and previous in (OPEN, "*")):
            element = stack[-1] = etree.SubElement(stack[-1], f"{{{MATH_NAMESPACE}}}{word[1:]}")
            if word == "mr":
                element.tag = f"{{{MATH_NAMESPACE}}}t"
                element.text = to_xml_text(read_plain_text(tokens.take_group(), encoding))
            elif local_name(element.getparent()).endswith("Pr"):
                element.set(
                    f"{{{MATH_NAMESPACE}}}val", to_xml_text(read_plain_text(tokens.take_group(), encoding)).strip()
                )
        previous = word if word != TEXT else previous
    return linearise_office_math(stack[0])


def read_form_field(group: bytes, encoding: str) -> str:
    """Return the state of a check box, or the choice in a drop-down list."""
    settings = _read_numbers(group)
    result = settings.get(b"ffres", UNSET_RESULT)
    result = settings.get(b"ffdefres", 0) if result == UNSET_RESULT else result
    if settings.get(b"fftype") == _CHECK_BOX:
        return display_check_box(result == 1)
    tokens = Tokens(group)
    entries = [read_plain_text(tokens.take_group(), encoding) for word, _, _ in tokens if word == "ffl"]
    return "".join(entries[result : result + 1]) if settings.get(b"fftype") == _DROP_DOWN else ""


def measure_picture(group: bytes) -> float:
    """Return the area of a picture in square points."""
    settings = _read_numbers(group)
    width = settings.get(b"picwgoal", 0) * settings.get(b"picscalex", 100) / 100
    height = settings.get(b"pichgoal", 0) * settings.get(b"picscaley", 100) / 100
    return width * height / TWIPS_PER_POINT**2


def _read_numbers(group: bytes) -> dict[bytes, int]:
    return {word: int(number) for word, number in _NUMBERED_WORD.findall(group)}
