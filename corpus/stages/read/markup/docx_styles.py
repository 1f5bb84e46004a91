"""Reads Word's styles and list numbering, which give a paragraph its kind, level and label."""

import re
from collections import defaultdict
from typing import NamedTuple

from corpus.model.document import Kind
from corpus.stages.read.markup.roles import format_numeral, parse_int
from corpus.stages.read.xml import Element

_STYLE_KINDS: dict[str, Kind] = {
    "title": "title", "caption": "caption", "table caption": "caption", "image caption": "caption",
    "source code": "code", "html preformatted": "code", "code": "code", "bibliography": "reference",
}  # fmt: skip
_NUMERAL_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
MAX_LEVELS = 9  # Word has nine outline levels and nine list levels.
MAX_STYLE_CHAIN = 50  # the number of styles that are followed through w:basedOn


def find_value(parent: Element | None, path: str) -> str | None:
    """Return the w:val of a descendant, "" if it has none, or None if there is no such descendant.

    Names match in any namespace, because Strict OOXML uses a different one.
    """
    found = None if parent is None else parent.find(path)
    return None if found is None else get_attribute(found, "val") or ""


def get_attribute(element: Element, name: str) -> str | None:
    """Return an attribute that is in the same namespace as its element."""
    found: str | None = element.get(element.tag[: element.tag.find("}") + 1] + name)
    return found


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


class ParagraphStyle(NamedTuple):
    kind: Kind | None = None
    level: int | None = None
    list_id: str | None = None
    list_level: int = 0

    def with_properties(self, properties: Element | None) -> "ParagraphStyle":
        """Return this style overridden by the properties of a paragraph or a derived style."""
        if properties is None:
            return self
        style = self
        for setting in properties.iterchildren("{*}outlineLvl", "{*}numPr"):
            if setting.tag.endswith("numPr"):
                level = parse_int(find_value(setting, "{*}ilvl"), style.list_level, minimum=0)
                style = style._replace(list_id=find_value(setting, "{*}numId") or style.list_id, list_level=level)
            elif (level := parse_int(get_attribute(setting, "val"), MAX_LEVELS, minimum=0)) < MAX_LEVELS:
                style = style._replace(kind=style.kind or "heading", level=level + 1)
            elif style.kind == "heading":
                style = style._replace(kind=None, level=None)
        return style


def read_styles(root: Element) -> dict[str | None, ParagraphStyle]:
    """Return the styles by their ID, with inheritance resolved."""
    elements = {get_attribute(element, "styleId"): element for element in root.iter("{*}style")}
    styles: dict[str | None, ParagraphStyle] = {}
    for name in elements:
        chain = [name]
        while (
            (base := find_value(elements[chain[-1]], "{*}basedOn")) in elements
            and base not in chain[-MAX_STYLE_CHAIN:]
            and len(chain) < MAX_STYLE_CHAIN
        ):
            chain.append(base)
        style = ParagraphStyle()
        for element in map(elements.__getitem__, reversed(chain)):
            display_name = (find_value(element, "{*}name") or "").lower()
            if heading := re.fullmatch(r"heading (\d)", display_name):
                style = style._replace(kind="heading", level=int(heading[1]))
            elif display_name in _STYLE_KINDS or display_name == "subtitle":
                style = style._replace(kind=_STYLE_KINDS.get(display_name), level=None)
            style = style.with_properties(element.find("{*}pPr"))
        styles[name] = style
    return styles


class ListNumbering:
    """Numbers the paragraphs of each list in document order."""

    def __init__(self, root: Element) -> None:
        self._levels = {
            (get_attribute(definition, "abstractNumId"), parse_int(get_attribute(level, "ilvl"), 0, minimum=0)): level
            for definition in root.iter("{*}abstractNum")
            for level in definition.iterchildren("{*}lvl")
        }
        self._lists = {get_attribute(instance, "numId"): instance for instance in root.iter("{*}num")}
        self._counts: defaultdict[str | None, dict[int, int]] = defaultdict(dict)

    def next_label(self, list_id: str | None, depth: int) -> str | None:
        """Count a paragraph and return its label: "" for a bullet, or None if the paragraph is not in a list."""
        if (instance := self._lists.get(list_id)) is None:
            return None
        definition = find_value(instance, "{*}abstractNumId")
        level = self._levels.get((definition, depth))
        if find_value(level, "{*}numFmt") in ("bullet", "none", None):
            return ""
        counts = self._counts[definition]
        for restart in instance.findall("{*}lvlOverride"):  # An override applies only to the list's first paragraph.
            if start := find_value(restart, "{*}startOverride"):
                counts[parse_int(get_attribute(restart, "ilvl"), 0, minimum=0)] = parse_int(start, minimum=0) - 1
            instance.remove(restart)
        counts[depth] = counts.get(depth, self._get_start_number(definition, depth) - 1) + 1
        for deeper in range(depth + 1, MAX_LEVELS):
            counts.pop(deeper, None)

        def format_placeholder(match: re.Match[str]) -> str:
            index = int(match[1]) - 1
            style = _NUMERAL_STYLES.get(find_value(self._levels.get((definition, index)), "{*}numFmt") or "", "1")
            return format_numeral(counts.get(index, self._get_start_number(definition, index)), style)

        return re.sub(r"%([1-9])", format_placeholder, find_value(level, "{*}lvlText") or "")

    def _get_start_number(self, definition: str | None, depth: int) -> int:
        return parse_int(find_value(self._levels.get((definition, depth)), "{*}start"), minimum=0)
