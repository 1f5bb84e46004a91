"""Reads the pages of an EPUB in the order of its spine."""

from lxml import etree

from corpus.errors import DocumentError
from corpus.model.document import Document
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.html import HtmlRoleMapper
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, parse_html, parse_xml


def read_epub(source: Source, document: Document) -> None:
    builder = BlockBuilder(source)
    with ZipPackage(source) as package:
        rootfile = package.read_xml("META-INF/container.xml").find(".//{*}rootfile")
        name = "" if rootfile is None else rootfile.get("full-path", "")
        book = package.read_xml(name)
        encrypted = {
            part.get("URI") for part in package.read_optional_xml("META-INF/encryption.xml").iter("{*}CipherReference")
        }
        files = {item.get("id"): package.resolve_reference(name, item.get("href", "")) for item in book.iter("{*}item")}
        for metadata in book.iter("{*}metadata"):
            document.metadata |= package.read_metadata(metadata)
        for page in filter(None, (files.get(reference.get("idref")) for reference in book.iter("{*}itemref"))):
            if page in encrypted:
                raise DocumentError("password", "is an EPUB that is locked by DRM.")
            if (root := _parse_page(package.read(page))) is not None:
                builder.read(root, HtmlRoleMapper())
            source.timer.heartbeat()
    document.blocks = builder.finish(document.metadata.get("title"))


def _parse_page(data: bytes) -> Element | None:
    """Parse a page as XHTML, in which <title/> is a closed element. Fall back to HTML, which some books use instead."""
    try:
        root = parse_xml(data)
    except DocumentError:
        return parse_html(data.decode(errors="replace"))
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
        if kind := element.get("{http://www.idpf.org/2007/ops}type"):
            element.set("role", kind)
    return root
