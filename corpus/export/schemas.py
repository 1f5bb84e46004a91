"""The JSON Schema and the XSD of the exports, made from the dataset's own schema so that they cannot drift apart."""

import json
from typing import Any, get_args

import pyarrow as pa
from lxml import etree
from lxml.builder import ElementMaker

from corpus.export.xml import COLUMNS, LONG, item_name
from corpus.model.document import Cluster
from corpus.store.flat import FLAT
from corpus.store.schema import FORMAT_VERSION, SCHEMA

_XS_URI = "http://www.w3.org/2001/XMLSchema"
_XS = ElementMaker(namespace=_XS_URI, nsmap={"xs": _XS_URI})
_SCALARS = (  # with their names in JSON Schema and in XSD
    (pa.types.is_integer, "integer", "long"),
    (pa.types.is_floating, "number", "float"),
    (pa.types.is_boolean, "boolean", "boolean"),
    (pa.types.is_timestamp, "string", "dateTime"),
    (pa.types.is_string, "string", "string"),
)


def json_schema() -> str:
    whole = _json(pa.struct(field for field in SCHEMA if field.name not in ("sentences", "tokens")))
    sentence = _json(pa.struct(list(FLAT["sentences"].of(pa.RecordBatch.from_pylist([], SCHEMA)).schema)[1:]))
    lists = list(SCHEMA.field("tokens").type)[2:]
    token = _json(pa.struct({"token": pa.int32()} | {field.name: field.type.value_type for field in lists}))
    _extend(
        sentence,
        cluster={"enum": get_args(Cluster)},
        cluster_index={"enum": list(range(len(get_args(Cluster))))},
        tokens={"type": "array", "items": token},
    )
    block, value = (whole["properties"][name]["items"] for name in ("blocks", "values"))
    for holder in (value, block["properties"]["cells"]["items"]):
        _extend(holder, value={"type": ["number", "string", "null"], "description": "A number, or ISO 8601."})
    _extend(block, table={"type": ["object", "null"], "description": "Parent rows, then the row, then the period."})
    _extend(
        whole,
        format={"const": FORMAT_VERSION},
        sentences={"type": "array", "items": sentence},
        columns={"type": "object", "description": "Those of the user's own stages."},
    )
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "A document of Corpus"}
    return json.dumps(head | whole | {"type": "object"}, indent=1) + "\n"


def xsd() -> str:
    fields = [
        pa.field("format", pa.int32()),
        *map(SCHEMA.field, COLUMNS),
        SCHEMA.field("metadata").with_name("columns"),
    ]
    schema = _XS.schema(_element("document", pa.struct(fields)))
    return str(etree.tostring(schema, encoding="unicode", pretty_print=True))


def _json(kind: Any) -> dict[str, Any]:
    if pa.types.is_map(kind):
        return {"type": "object", "additionalProperties": {"type": "string"}}
    if pa.types.is_list(kind):
        items = _json(kind.value_type)
        return {"type": ["array", "null"], "items": items | {"type": items["type"][0]}}
    if pa.types.is_struct(kind):
        record = {"type": ["object", "null"], "properties": {}, "additionalProperties": False}
        return _extend(record, **{field.name: _json(field.type) for field in kind})
    return {"type": [next(name for test, name, _ in _SCALARS if test(kind)), "null"]}


def _extend(record: dict[str, Any], **properties: Any) -> dict[str, Any]:
    record["properties"] |= properties
    record["required"] = list(record["properties"])
    return record


def _element(name: str, kind: Any, **occurs: str) -> Any:
    many = {"maxOccurs": "unbounded"}
    if pa.types.is_map(kind):
        named = _XS.extension(_XS.attribute(name="name", type="xs:string", use="required"), base="xs:string")
        content = [_XS.sequence(_XS.element(_XS.complexType(_XS.simpleContent(named)), name=item_name(name), **many))]
    elif pa.types.is_list(kind):
        content = [_XS.sequence(_element(item_name(name), kind.value_type, **many))]
    elif pa.types.is_struct(kind):
        inner = [field for field in kind if pa.types.is_nested(field.type) or field.name in LONG]
        content = [_XS.sequence(*(_element(field.name, field.type, minOccurs="0") for field in inner))]
        content += [_XS.attribute(name=field.name, type=_xs_type(field.type)) for field in kind if field not in inner]
    else:
        return _XS.element(name=name, type=_xs_type(kind), **occurs)
    return _XS.element(_XS.complexType(*content), name=name, **occurs)


def _xs_type(kind: Any) -> str:
    return next(f"xs:{name}" for test, _, name in _SCALARS if test(kind))
