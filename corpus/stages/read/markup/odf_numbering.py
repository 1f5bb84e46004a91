"""Numbers the list items and headings of an OpenDocument file."""

from collections import defaultdict

from corpus.stages.read.markup.numbering import ListCounter, ListLevel, find_format
from corpus.stages.read.markup.odf_styles import OdfStyles
from corpus.stages.read.markup.role_tree import get_attributes
from corpus.stages.read.markup.roles import parse_int
from corpus.stages.read.symbol_fonts import decode_symbols
from corpus.stages.read.xml import Element, local_name

MAX_LEVELS = 10
_ITEMS = ("list-item", "list-header", "numbered-paragraph")


class OdfNumbering:
    def __init__(self, styles: OdfStyles) -> None:
        self._styles = styles
        self._levels: dict[Element | None, dict[int, ListLevel]] = {}
        self._outline = ListCounter()
        self._counters: dict[Element, ListCounter] = {}  # by outermost list, or by the box of a slide
        self._last_levels: dict[tuple[Element, int], ListLevel] = {}
        self._by_id: defaultdict[str | None, ListCounter] = defaultdict(ListCounter)
        self._by_style: dict[str | None, ListCounter] = {}

    def open_list(self, element: Element) -> None:
        """Choose the counter of a list, which may continue an earlier one."""
        if _find_lists(element):
            return
        attributes = get_attributes(element)
        name = attributes.get("style-name")
        if "continue-list" in attributes:
            counter = self._by_id[attributes["continue-list"]]
        elif attributes.get("continue-numbering") == "true" and name in self._by_style:
            counter = self._by_style[name]
        else:
            counter = ListCounter()
        self._counters[element] = self._by_style[name] = self._by_id[attributes.get("id")] = counter

    def next_label(self, paragraph: Element, attributes: dict[str, str]) -> str:
        """Count a paragraph or a heading, and return its label. Only the first paragraph of an item has one."""
        parent = paragraph.getparent()
        is_heading, is_in_item = local_name(paragraph) == "h", local_name(parent) in _ITEMS
        if not (is_heading or is_in_item) or attributes.get("is-list-header") == "true":
            return ""
        name = self._styles.get_properties("paragraph", attributes.get("style-name")).get("list-style-name")
        if not is_in_item:
            if name == "":
                return ""
            depth = parse_int(attributes.get("outline-level")) - 1
            start = _get_start(attributes) if attributes.get("restart-numbering") == "true" else None
            return self._outline.next_label(self._get_levels(self._styles.outline_style), depth, start)
        earlier = next(paragraph.itersiblings("{*}p", "{*}h", "{*}list", preceding=True), None)
        if earlier is not None or local_name(parent) == "list-header":
            return ""
        item = get_attributes(parent)
        if lists := _find_lists(parent):
            counter, depth = self._counters.setdefault(lists[-1], ListCounter()), len(lists) - 1
        else:
            counter, depth = self._by_id[item.get("list-id", "")], parse_int(item.get("level")) - 1
        names = (get_attributes(element).get("style-name") for element in (parent, *lists))
        name = item.get("style-override") or next(filter(None, names), name)
        style = self._styles.list_styles.get(name)
        if style is None and is_heading:
            style, counter = self._styles.outline_style, self._outline
        levels, start = self._get_levels(style), _get_start(item)
        if lists and next(paragraph.iterancestors("{*}presentation"), None) is not None:
            # On a slide, all lists of one box count together, until a level changes its format.
            box, level = lists[-1].getparent(), levels.get(depth, ListLevel())
            counter = self._counters.setdefault(box, ListCounter())
            if start is None and self._last_levels.get((box, depth)) != level:
                start = level.start
            self._last_levels[box, depth] = level
        return counter.next_label(levels, depth, start)

    def _get_levels(self, style: Element | None) -> dict[int, ListLevel]:
        if style not in self._levels:
            elements = [] if style is None else list(style)
            depths = (min(parse_int(get_attributes(element).get("level")), MAX_LEVELS) - 1 for element in elements)
            levels = self._levels[style] = {}
            for depth, element in sorted(zip(depths, elements, strict=True), key=lambda pair: pair[0]):
                levels[depth] = self._read_level(element, depth, levels)
        return self._levels[style]

    def _read_level(self, element: Element, depth: int, outer: dict[int, ListLevel]) -> ListLevel:
        attributes = get_attributes(element)
        if "num-format" not in attributes:
            font = self._styles.find_font(element.find("{*}text-properties"))
            return ListLevel("bullet", decode_symbols(attributes.get("bullet-char", ""), font))
        first = max(depth + 1 - parse_int(attributes.get("display-levels")), 0)
        shown = [k for k in range(first, depth) if outer.get(k, ListLevel()).number_format not in ("none", "bullet")]
        numbers = ".".join(f"%{k + 1}" for k in (*shown, depth)) if attributes["num-format"] else ""
        pattern = attributes.get("num-prefix", "") + numbers + attributes.get("num-suffix", "")
        start = parse_int(attributes.get("start-value"), minimum=0)
        return ListLevel(find_format(attributes["num-format"]), pattern, start)


def _get_start(attributes: dict[str, str]) -> int | None:
    return parse_int(attributes["start-value"], minimum=0) if "start-value" in attributes else None


def _find_lists(element: Element) -> list[Element]:
    """Return the lists around an element, from the inside out. A note or a frame starts anew."""
    lists = []
    for ancestor in element.iterancestors():
        if (name := local_name(ancestor)) == "list":
            lists.append(ancestor)
        elif name not in _ITEMS:
            break
    return lists
