"""What Word's styles and numbering say of a paragraph."""

import re
from collections import defaultdict
from typing import NamedTuple

from corpus.model.document import Kind
from corpus.stages.read.markup.roles import numeral, whole_number
from corpus.stages.read.xml import Element

_KINDS: dict[str, Kind] = {
    "title": "title", "caption": "caption", "table caption": "caption", "image caption": "caption",
    "source code": "code", "html preformatted": "code", "code": "code", "bibliography": "reference",
}  # fmt: skip
_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
MAX_LEVELS = 9


def value(parent: Element | None, path: str) -> str | None:
    """The w:val of a descendant. Names match in any namespace, as the strict form of the format has its own."""
    found = None if parent is None else parent.find(path)
    return None if found is None else attribute(found, "val") or ""


def attribute(element: Element, name: str) -> str | None:
    found: str | None = element.get(element.tag[: element.tag.find("}") + 1] + name)
    return found


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


class Style(NamedTuple):
    kind: Kind | None = None
    level: int | None = None
    list_id: str | None = None
    list_level: int = 0

    def under(self, properties: Element | None) -> "Style":
        """With what a paragraph, or a derived style, sets for itself."""
        style = self
        for setting in () if properties is None else properties.iterchildren("{*}outlineLvl", "{*}numPr"):
            if setting.tag.endswith("numPr"):
                level = whole_number(value(setting, "{*}ilvl"), style.list_level, least=0)
                style = style._replace(list_id=value(setting, "{*}numId") or style.list_id, list_level=level)
            elif (level := whole_number(attribute(setting, "val"), MAX_LEVELS, least=0)) < MAX_LEVELS:
                style = style._replace(kind=style.kind or "heading", level=level + 1)
            elif style.kind == "heading":
                style = style._replace(kind=None, level=None)
        return style


def styles_in(root: Element) -> dict[str | None, Style]:
    elements = {attribute(element, "styleId"): element for element in root.iter("{*}style")}
    styles: dict[str | None, Style] = {}
    for name in elements:
        chain = [name]
        while (
            (base := value(elements[chain[-1]], "{*}basedOn")) in elements
            and base not in chain[-50:]
            and len(chain) < 50
        ):
            chain.append(base)
        style = Style()
        for element in map(elements.__getitem__, reversed(chain)):
            shown = (value(element, "{*}name") or "").lower()
            if heading := re.fullmatch(r"heading (\d)", shown):
                style = style._replace(kind="heading", level=int(heading[1]))
            elif shown in _KINDS or shown == "subtitle":
                style = style._replace(kind=_KINDS.get(shown), level=None)
            style = style.under(element.find("{*}pPr"))
        styles[name] = style
    return styles


class Numbering:
    """Counts the paragraphs of each list as they come."""

    def __init__(self, root: Element) -> None:
        self._levels = {
            (attribute(definition, "abstractNumId"), whole_number(attribute(level, "ilvl"), 0, least=0)): level
            for definition in root.iter("{*}abstractNum")
            for level in definition.iterchildren("{*}lvl")
        }
        self._lists = {attribute(own, "numId"): own for own in root.iter("{*}num")}
        self._counts: defaultdict[str | None, dict[int, int]] = defaultdict(dict)

    def label(self, list_id: str | None, depth: int) -> str | None:
        """Empty for a bullet, and None for a paragraph that is in no list."""
        if (own := self._lists.get(list_id)) is None:
            return None
        definition = value(own, "{*}abstractNumId")
        level = self._levels.get((definition, depth))
        if value(level, "{*}numFmt") in ("bullet", "none", None):
            return ""
        counts = self._counts[definition]
        for restart in own.findall("{*}lvlOverride"):  # holds at the list's first paragraph alone
            if start := value(restart, "{*}startOverride"):
                counts[whole_number(attribute(restart, "ilvl"), 0, least=0)] = whole_number(start, least=0) - 1
            own.remove(restart)
        counts[depth] = counts.get(depth, self._start(definition, depth) - 1) + 1
        for deeper in range(depth + 1, MAX_LEVELS):
            counts.pop(deeper, None)

        def number(found: re.Match[str]) -> str:
            k = int(found[1]) - 1
            style = _NUMERALS.get(value(self._levels.get((definition, k)), "{*}numFmt") or "", "1")
            return numeral(counts.get(k, self._start(definition, k)), style)

        return re.sub(r"%([1-9])", number, value(level, "{*}lvlText") or "")

    def _start(self, definition: str | None, depth: int) -> int:
        return whole_number(value(self._levels.get((definition, depth)), "{*}start"), least=0)
