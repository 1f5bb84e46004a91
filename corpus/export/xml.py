"""A document and its fields as XML: all that JSON has but sentences and tokens.

A record is an element, with its short values as attributes and its `text` as a child. A list is an element around
its items. What is null or empty is left out.
"""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import orjson
from lxml import etree

from corpus.export.whole import plain
from corpus.store.record import Record
from corpus.store.schema import FORMAT_VERSION, SCHEMA

COLUMNS = [name for name in SCHEMA.names if name not in ("sentences", "tokens")]
LONG = ("text", "abstract", "message")  # elements, and not attributes
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # may be in a file's name, or in its metadata
_ITEMS = {"boxes": "box", "entities": "entity", "section": "heading", "row_path": "label", "metadata": "entry"}


def as_xml(record: Record) -> bytes:
    own = {name: orjson.dumps(record[name], plain).decode() for name in record.row.schema.names[len(SCHEMA) :]}
    values = {"format": FORMAT_VERSION} | {name: record[name] for name in COLUMNS} | {"columns": own}
    root = etree.Element("document")
    _fill(root, values)
    return bytes(etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True))


def item_name(name: str) -> str:
    return _ITEMS.get(name) or name.removesuffix("s")


def xml_text(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isprintable() else _NOT_XML.sub("\ufffd", value)
    if isinstance(value, float):
        return f"{value:.6g}"  # they are stored in 32 bits
    return value.isoformat() if isinstance(value, datetime) else str(value).lower()


def _fill(element: Any, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if value is None:
            continue
        if not isinstance(value, list | dict):
            if name in LONG:
                etree.SubElement(element, name).text = xml_text(value)
            else:
                element.set(name, xml_text(value))
        elif value:
            _fill_child(etree.SubElement(element, name), name, value)


def _fill_child(element: Any, name: str, value: list[Any] | dict[str, Any]) -> None:
    if isinstance(value, list):
        for item in value:
            if isinstance(item, dict):
                _fill(etree.SubElement(element, item_name(name)), item)
            else:
                etree.SubElement(element, item_name(name)).text = xml_text(item)
    elif name in ("metadata", "columns"):
        for key, text in value.items():
            etree.SubElement(element, item_name(name), name=xml_text(key)).text = xml_text(text)
    else:
        _fill(element, value)
