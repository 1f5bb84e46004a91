"""EPUB: the pages of its spine, in order."""

from lxml import etree

from corpus.errors import DocumentError
from corpus.model.document import Document
from corpus.stages.read.markup.flow import Flow
from corpus.stages.read.markup.html import Html
from corpus.stages.read.package import Package
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, parse_html, parse_xml


def read_epub(source: Source, document: Document) -> None:
    flow = Flow(source)
    with Package(source) as package:
        rootfile = package.xml("META-INF/container.xml").find(".//{*}rootfile")
        name = "" if rootfile is None else rootfile.get("full-path", "")
        book = package.xml(name)
        locked = {part.get("URI") for part in package.optional("META-INF/encryption.xml").iter("{*}CipherReference")}
        files = {item.get("id"): package.beside(name, item.get("href", "")) for item in book.iter("{*}item")}
        for about in book.iter("{*}metadata"):
            document.metadata |= package.metadata(about)
        for page in filter(None, (files.get(reference.get("idref")) for reference in book.iter("{*}itemref"))):
            if page in locked:
                raise DocumentError("password", "is an EPUB that is locked by DRM.")
            if (root := _page(package.read(page))) is not None:
                flow.read(root, Html())
            source.timer.heartbeat()
    document.blocks = flow.blocks(document.metadata.get("title"))


def _page(data: bytes) -> Element | None:
    """XHTML, where <title/> is closed; or else the HTML that some books have in its place."""
    try:
        root = parse_xml(data)
    except DocumentError:
        return parse_html(data.decode(errors="replace"))
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
        if kind := element.get("{http://www.idpf.org/2007/ops}type"):
            element.set("role", kind)
    return root
