"""JSON-LD in the terms of schema.org, for one document or a named collection of them."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import orjson

from corpus.export.whole import native
from corpus.model.document import ExtractedField, Reference, Value
from corpus.store.record import Entity, Record

# Whole, so that no reader has to fetch it.
CONTEXT = {
    "@vocab": "https://schema.org/",
    "author": {"@container": "@set"},
    "url": {"@type": "@id"},
    "sameAs": {"@type": "@id"},
}
_THINGS = {
    "PERSON": "Person", "PER": "Person", "ORG": "Organization", "GPE": "Place", "LOC": "Place", "FAC": "Place",
    "EVENT": "Event", "PRODUCT": "Product", "WORK_OF_ART": "CreativeWork", "LAW": "Legislation", "LANGUAGE": "Language",
}  # fmt: skip
_NOT_THINGS = ("DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL")  # `values` reads these
_WORKS = {"article": "ScholarlyArticle", "book": "Book", "incollection": "Chapter", "thesis": "Thesis"}
COLLECTION_END = b"]}\n"


def as_jsonld(record: Record) -> bytes:
    return orjson.dumps({"@context": CONTEXT} | _document(record), option=orjson.OPT_APPEND_NEWLINE)


def as_part(record: Record) -> bytes:
    return orjson.dumps(_document(record))


def collection_start(name: str) -> bytes:
    """Its parts follow, with commas between them, and then COLLECTION_END."""
    return orjson.dumps({"@context": CONTEXT, "@type": "Collection", "name": name, "hasPart": []}).removesuffix(b"]}")


def _document(record: Record) -> dict[str, Any]:
    header, source = record.header, record.source
    uri = quote(source if "://" in source else f"file:///{source.lstrip('/')}", "/:!")
    things = {(entity.text, entity.label): entity for entity in record.entities if entity.label not in _NOT_THINGS}
    amounts = {(value.value, value.unit): value for value in record.values if value.kind in ("money", "quantity")}
    tables = [block for block in record.blocks if block.cells]
    return _node("ScholarlyArticle" if header else "DigitalDocument", {
        "@id": uri,
        "name": record.title or source.rpartition("/")[2],
        "inLanguage": record.language,
        "dateModified": record.modified,
        "encoding": _node("MediaObject", {"encodingFormat": record["mime"], "sha256": record["sha256"]}),
        "author": header and list(map(_person, header.authors)),
        "abstract": header and header.abstract,
        "keywords": header and header.keywords,
        "datePublished": header and header.date,
        "sameAs": header and _doi(header.doi),
        "text": record.text,
        "hasPart": [_node("Table", {"text": block.text, "position": block.page}) for block in tables],
        "mentions": [*map(_thing, things.values()), *map(_amount, amounts.values())],
        "citation": list(map(_work, record.references)),
        "about": list(map(_property, record.fields)),
    })  # fmt: skip


def _thing(entity: Entity) -> dict[str, Any]:
    kind = _THINGS.get(entity.label, "Thing")
    return _node(kind, {"name": entity.text, "identifier": entity.id, "disambiguatingDescription": entity.label})


def _amount(value: Value) -> dict[str, Any]:
    kind, unit = ("MonetaryAmount", "currency") if value.kind == "money" else ("QuantitativeValue", "unitText")
    return _node(kind, {"name": value.text, "value": native(value.kind, value.value), unit: value.unit})


def _work(reference: Reference) -> dict[str, Any]:
    return _node(_WORKS.get(reference.type, "CreativeWork"), {
        "name": reference.title,
        "description": reference.text,
        "author": list(map(_person, reference.authors)),
        "editor": list(map(_person, reference.editors)),
        "datePublished": reference.year,
        "isPartOf": reference.container and _node("CreativeWork", {"name": reference.container}),
        "publisher": reference.publisher and _node("Organization", {"name": reference.publisher}),
        "sameAs": _doi(reference.doi),
        "url": reference.url and quote(reference.url, "%/:?#@!$&'()*+,;=~"),
    })  # fmt: skip


def _property(field: ExtractedField) -> dict[str, Any]:
    return _node(
        "PropertyValue", {"name": field.name, "identifier": f"{field.name}/{field.item}", "value": field.value}
    )


def _person(name: str) -> dict[str, Any]:
    return _node("Person", {"name": name})


def _doi(doi: str | None) -> str | None:
    return doi and f"https://doi.org/{quote(doi)}"


def _node(kind: str, properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"@type": kind} | {name: value for name, value in properties.items() if value}
