"""Reads a dynamic XFA form. Its pages only ask for another viewer; its real content is XML inside the PDF."""

from collections import defaultdict, deque
from collections.abc import Iterator

from corpus.model.document import Block
from corpus.model.text import normalise
from corpus.stages.read.xml import Element, local_name, parse_xml

_UNSEEN = ("hidden", "invisible", "inactive")  # values of the attribute `presence`
_CONTAINERS = ("template", "subform", "subformSet", "area", "exclGroup", "pageSet", "pageArea")
_FormData = defaultdict[str, deque[str]]  # the values that have not been printed yet, by field name


def read_xfa(xml: bytes) -> list[Block]:
    """Return a paragraph for each text and field of the form, in the order of its template.

    Values are matched to fields by name. Those that are left over, such as the later rows of a repeating section, come
    last, each with its name.
    """
    root = parse_xml(xml)
    data: _FormData = defaultdict(deque)
    leaves = [
        leaf for leaf in root.iterfind("{*}datasets/{*}data//*") if not len(leaf) or leaf.find("{*}body") is not None
    ]
    leaves = [leaf for leaf in leaves if "xhtml" not in leaf.tag]
    for leaf in leaves:
        data[local_name(leaf)].append(_text(leaf))
    lines = [line for template in root.iterfind("{*}template") for line in _iter_lines(template, data)]
    left_over = [
        f"{local_name(leaf)}: {value}"
        for leaf in reversed(leaves)
        if data[local_name(leaf)] and (value := data[local_name(leaf)].pop())
    ]
    return [Block("paragraph", line, 1) for line in [*lines, *reversed(left_over)] if line]


def _iter_lines(container: Element, data: _FormData) -> Iterator[str]:
    for element in container.iterfind("*"):
        kind, name = local_name(element), element.get("name", "")
        if element.get("presence") in _UNSEEN:  # A script may show it. If it has data, that is among what is left over.
            continue
        if kind == "draw":
            yield _text_of_value(element)
        elif kind == "field" and element.find("{*}ui/{*}button") is None:
            value = data[name].popleft() if data[name] else _text_of_value(element)
            yield _format_field(element, value)
        elif kind == "exclGroup":  # One value says which of its radio buttons is on.
            value = data[name].popleft() if data[name] else ""
            yield from (_format_field(button, value) for button in element.iterfind("{*}field"))
        elif kind in _CONTAINERS:
            yield from _iter_lines(element, data)


def _format_field(field: Element, value: str) -> str:
    caption = "".join(map(_text_of_value, field.iterfind("{*}caption")))
    lists = [list(map(_text, items)) for items in field.iterfind("{*}items")]
    if field.find("{*}ui/{*}checkButton") is not None:
        value_if_checked = lists[0][0] if lists and lists[0] else "1"
        return f"{'☒' if value == value_if_checked else '☐'} {caption}".strip()
    if len(lists) == 2:  # A choice list stores a code, and shows a text.
        shown, stored = lists[::-1] if field.find("{*}items").get("save") == "1" else lists
        value = dict(zip(stored, shown, strict=False)).get(value, value)
    return f"{caption.removesuffix(':')}: {value}" if caption and value else caption or value


def _text_of_value(element: Element) -> str:
    return " ".join(_text(value) for value in element.iterfind("{*}value/*") if local_name(value) != "image").strip()


def _text(element: Element) -> str:
    paragraphs = element.findall(".//{*}p") or [element]
    return normalise(" ".join("".join(paragraph.itertext()) for paragraph in paragraphs))
