"""Reads the pages of an EPUB in the order of its spine."""

from urllib.parse import unquote

from lxml import etree

from corpus.errors import DocumentError
from corpus.model.document import Document
from corpus.stages.read.formats import detect_format
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.html import read_style_sheets
from corpus.stages.read.markup.html_roles import HtmlRoleMapper
from corpus.stages.read.omissions import quote
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, element_text, local_name, parse_html, parse_xml

MAX_PICTURE_PAGE_SHARE = 0.5  # Up to this share, the pages without text are covers and illustrations.
_PICTURE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")


def read_epub(source: Source, document: Document) -> None:
    builder = BlockBuilder(source)
    with ZipPackage(source) as package:
        rootfile = package.read_xml("META-INF/container.xml").find(".//{*}rootfile")
        name = "" if rootfile is None else rootfile.get("full-path", "")
        book = package.read_xml(name)
        references = package.read_optional_xml("META-INF/encryption.xml").iter("{*}CipherReference")
        encrypted = {unquote(part.get("URI", "")) for part in references}
        items = {item.get("id"): item for item in book.iter("{*}item")}
        for metadata in book.iter("{*}metadata"):
            document.metadata |= package.read_metadata(metadata)
        spine = [items[link.get("idref")] for link in book.iter("{*}itemref") if link.get("idref") in items]
        pictures = []
        for item in spine:
            page = package.resolve_reference(name, item.get("href", ""))
            if page in encrypted:
                raise DocumentError("password", "is an EPUB that is locked by DRM.")
            if page not in package.names:
                source.omissions.add("unread_content", f"the missing page {quote(page)}")
            elif item.get("media-type") in _PICTURE_TYPES or _add_page(package, page, builder):
                pictures.append(page)
            source.timer.heartbeat()
        if len(pictures) > MAX_PICTURE_PAGE_SHARE * len(spine):
            for page in pictures:
                source.omissions.add("unread_content", f"the page {quote(page)}, which is a picture")
    document.blocks = builder.finish(document.metadata.get("title"))
    if pictures and not document.blocks:
        raise DocumentError(
            "empty", "is an EPUB whose pages are pictures. Convert it to PDF, so that OCR can read them."
        )


def _add_page(package: ZipPackage, page: str, builder: BlockBuilder) -> bool:
    """Add the blocks of a page, and return whether the page is only a picture."""

    def read_link(reference: str) -> str:
        name = package.resolve_reference(page, reference)
        return package.read(name).decode("utf-8-sig", "replace") if name in package.names else ""

    if (root := _parse_page(package.read(page))) is None:
        return False
    builder.read(root, HtmlRoleMapper(root, read_style_sheets(root, read_link), has_boilerplate=False))
    has_picture = next(root.iter("img", "image"), None) is not None
    return has_picture and not any(map(element_text, root.iter("body", "text")))


def _parse_page(data: bytes) -> Element | None:
    """Parse a page as XHTML, in which <title/> is a closed element. Fall back to HTML, which some books use instead."""
    try:
        root = parse_xml(data)
    except DocumentError:
        return parse_html(detect_format(data, "page.html").text)
    for element in root.iter(etree.Element):
        element.tag = local_name(element)
        if kind := element.get("{http://www.idpf.org/2007/ops}type"):
            element.set("role", kind)
    return root
