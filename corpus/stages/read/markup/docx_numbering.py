"""Reads Word's list definitions, and numbers paragraphs with them."""

from collections import defaultdict
from typing import NamedTuple

from corpus.stages.read.markup.docx_styles import Styles, find_value, get_attribute, is_on
from corpus.stages.read.markup.numbering import ListCounter, ListLevel, find_format
from corpus.stages.read.markup.roles import parse_int
from corpus.stages.read.xml import Element


class _WordList(NamedTuple):
    counter: ListCounter  # Lists with the same definition continue each other's numbers.
    levels: dict[int, ListLevel]
    restarts: dict[int, int]  # the number of the list's first item at each depth where it does not continue
    style_depths: dict[str | None, int]


class ListNumbering:
    """Numbers the paragraphs of each list in document order."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._definitions = {get_attribute(item, "abstractNumId"): item for item in root.iter("{*}abstractNum")}
        self._list_styles = {find_value(item, "{*}styleLink"): item for item in self._definitions.values()}
        self._instances = {get_attribute(instance, "numId"): instance for instance in root.iter("{*}num")}
        self._counters: defaultdict[Element, ListCounter] = defaultdict(ListCounter)
        self._lists: dict[str, _WordList] = {}

    def next_label(self, list_id: str, depth: int | None, style: str | None) -> tuple[int, str] | None:
        """Count a paragraph and return its depth and label. Return None if the paragraph is not in a list."""
        if list_id == "0" or list_id not in self._instances:
            return None
        if list_id not in self._lists:
            self._lists[list_id] = self._read_list(self._instances[list_id])
        counter, levels, restarts, style_depths = self._lists[list_id]
        if depth is None:
            names = (get_attribute(element, "styleId") for element in reversed(self._styles.find_chain(style)))
            depth = next((style_depths[name] for name in names if name in style_depths), 0)
        return depth, counter.next_label(levels, depth, restarts.pop(depth, None))

    def _find_definition(self, instance: Element | None) -> Element | None:
        return self._definitions.get(find_value(instance, "{*}abstractNumId"))

    def _read_list(self, instance: Element) -> _WordList:
        definition = self._find_definition(instance)
        if name := find_value(definition, "{*}numStyleLink"):
            linked = self._find_definition(self._instances.get(self._styles.get_paragraph_style(name).list_id))
            definition = self._list_styles.get(name, linked)
        elements = [*([] if definition is None else definition.iter("{*}lvl")), *instance.iter("{*}lvl")]
        levels = {_get_depth(element): self._read_level(element) for element in elements}
        restarts = {}
        for override in instance.iterchildren("{*}lvlOverride"):
            if (start := find_value(override, "{*}startOverride")) and (depth := _get_depth(override)) in levels:
                restarts[depth] = parse_int(start, minimum=0)
                levels[depth] = levels[depth]._replace(start=restarts[depth])
        style_depths = {find_value(element, "{*}pStyle"): _get_depth(element) for element in elements}
        return _WordList(self._counters[definition], levels, restarts, style_depths)

    def _read_level(self, element: Element) -> ListLevel:
        number_format = find_value(element, "{*}numFmt") or "decimal"
        if number_format == "custom":
            number_format = find_format(get_attribute(element.find("{*}numFmt"), "format") or "1")
        text_format, restart = (
            self._styles.get_format(None, element.find("{*}rPr")),
            find_value(element, "{*}lvlRestart"),
        )
        pattern = "" if text_format.is_hidden else find_value(element, "{*}lvlText") or ""
        return ListLevel(
            number_format,
            text_format.display(pattern) if number_format == "bullet" else pattern,
            parse_int(find_value(element, "{*}start"), minimum=0),
            is_on(find_value(element, "{*}isLgl")),
            parse_int(restart, minimum=0) if restart else None,
            find_value(element, "{*}rPr/{*}lang") or self._styles.language,
        )


def _get_depth(element: Element) -> int:
    return parse_int(get_attribute(element, "ilvl"), 0, minimum=0)
