"""Parses XML and HTML so that nothing is fetched, and entities and nesting meet libxml2's limits."""

import html
from typing import Any, TypeAlias

from lxml import etree

from corpus.errors import DocumentError
from corpus.model.text import normalise

Element: TypeAlias = Any  # of lxml, which has no types


class _Nothing(etree.Resolver):  # type: ignore[misc]
    """Answers for any DTD. Once told to let an ID occur twice, libxml2 asks for the one that a file names."""

    def resolve(self, url: str, public_id: str, context: Any) -> Any:
        return self.resolve_string("", context)


def parse_xml(content: bytes | str) -> Element:
    """A string is text that is already decoded, whatever its declaration says."""
    encoding = "utf-8" if isinstance(content, str) else None
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, collect_ids=False, remove_comments=True, remove_pis=True
    )
    parser.resolvers.add(_Nothing())
    try:
        root = etree.fromstring(content.lstrip().encode() if isinstance(content, str) else content, parser)
    except etree.XMLSyntaxError as error:
        if error.code in (etree.ErrorTypes.ERR_RESOURCE_LIMIT, etree.ErrorTypes.ERR_ENTITY_LOOP):
            raise DocumentError(
                "too_large", f"passes a limit on XML entities or nesting: {_cause(error.msg)}."
            ) from None
        raise DocumentError("corrupt", f"is not well-formed XML: {error.msg}.") from None
    if root.getroottree().docinfo.doctype:
        _expand_entities(root)
    return root


def _expand_entities(root: Element) -> None:
    """Those of HTML, and the plain ones that the file declares. Others would have to be fetched, and are left out."""
    declared = root.getroottree().docinfo.internalDTD
    own = {entity.name: entity.content or "" for entity in declared.iterentities()} if declared is not None else {}
    for entity in root.iter(etree.Entity):
        text = html.unescape(own.get(entity.name, entity.text))
        entity.tail = ("" if text == entity.text else text) + (entity.tail or "")
    etree.strip_tags(root, etree.Entity)


def parse_html(text: str) -> Element | None:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(text.encode(errors="replace"), parser) if text.strip() else None
    for error in parser.error_log.filter_from_fatals():  # what follows would be lost without a word
        raise DocumentError("too_large", f"passes a limit on HTML: {_cause(error.message)}.")
    return root


def text_of(element: Element | None, separator: str = "") -> str:
    return normalise(separator.join(element.itertext())) if element is not None else ""


def _cause(message: str) -> str:
    return message.partition(",")[0].strip()
