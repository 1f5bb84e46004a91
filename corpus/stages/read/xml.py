"""Parses XML and HTML safely: nothing is fetched, and libxml2's limits on entities and nesting apply."""

import html
import re
from typing import Any, TypeAlias

from lxml import etree

from corpus.errors import DocumentError
from corpus.model.text import normalise

Element: TypeAlias = Any  # an lxml element; lxml has no type hints

_EMPTY_TAG = re.compile(r"(?i)<(?!br\b)([a-z][\w:.-]*+)((?:\s[^<>]*)?)/>")
_STRIKE_TAG = re.compile(r"(</?)(?:s|strike)(?=>)")  # libxml2 ends these elements at a paragraph, but not <del>.


class _EmptyResolver(etree.Resolver):  # type: ignore[misc]
    """Resolves every DTD to an empty string.

    When duplicate IDs are allowed (`collect_ids=False`), libxml2 tries to load the DTD that a file names.
    """

    def resolve(self, url: str, public_id: str, context: Any) -> Any:
        return self.resolve_string("", context)


def parse_xml(content: bytes | str) -> Element:
    """Return the root element. A `str` is treated as already decoded, whatever encoding it declares."""
    encoding = "utf-8" if isinstance(content, str) else None
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, collect_ids=False, remove_comments=True, remove_pis=True
    )
    parser.resolvers.add(_EmptyResolver())
    try:
        root = etree.fromstring(content.lstrip().encode() if isinstance(content, str) else content, parser)
    except etree.XMLSyntaxError as error:
        if error.code in (etree.ErrorTypes.ERR_RESOURCE_LIMIT, etree.ErrorTypes.ERR_ENTITY_LOOP):
            raise DocumentError(
                "too_large", f"exceeds a limit on XML entities or nesting: {_first_clause(error.msg)}."
            ) from None
        raise DocumentError("corrupt", f"is not well-formed XML: {error.msg}.") from None
    if root.getroottree().docinfo.doctype:
        _expand_entities(root)
    return root


def _expand_entities(root: Element) -> None:
    """Expand HTML entities and the plain entities that the file declares. Drop those that would have to be fetched."""
    dtd = root.getroottree().docinfo.internalDTD
    declared = {entity.name: entity.content or "" for entity in dtd.iterentities()} if dtd is not None else {}
    for entity in root.iter(etree.Entity):
        text = html.unescape(declared.get(entity.name, entity.text))
        entity.tail = ("" if text == entity.text else text) + (entity.tail or "")
    etree.strip_tags(root, etree.Entity)


def parse_html(text: str) -> Element | None:
    """Return the tree that a browser builds.

    libxml2 is quick and limits the nesting, but it repairs misnested tags in its own way, which moves text into
    hidden elements or menus. Lexbor follows the HTML standard, so it rewrites such a page.
    """
    root, is_misnested = _parse_with_libxml2(text)
    if root is not None and (is_misnested or root.getnext() is not None):  # Text after </html> gets another root.
        from selectolax.lexbor import LexborHTMLParser

        closed = _EMPTY_TAG.sub(r"<\1\2></\1>", text)  # The author of XHTML means <title/> to be closed.
        repaired = LexborHTMLParser(closed.encode(errors="replace")).html or ""
        root, _ = _parse_with_libxml2(_STRIKE_TAG.sub(r"\1del", repaired))
    return root


def _parse_with_libxml2(text: str) -> tuple[Element | None, bool]:
    """Return the root, and whether any tags are misnested."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(text.encode(errors="replace"), parser) if text.strip() else None
    for error in parser.error_log.filter_from_fatals():  # The parser would silently drop the rest of the file.
        raise DocumentError("too_large", f"exceeds a limit on HTML: {_first_clause(error.message)}.")
    if root is not None:
        etree.strip_tags(root, "wbr", "source", "track")  # libxml2 does not know that they are empty.
    return root, bool(parser.error_log.filter_types([etree.ErrorTypes.ERR_TAG_NAME_MISMATCH]))


def local_name(element: Element) -> str:
    """Return the tag without its namespace, or without its prefix if an HTML parser has kept that."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def element_text(element: Element | None, separator: str = "") -> str:
    return normalise(separator.join(element.itertext())) if element is not None else ""


def _first_clause(message: str) -> str:
    return message.partition(",")[0].strip()
