"""Reads HTML, from web pages with boilerplate (menus, banners, footers) to filings that use tables for layout."""

from collections.abc import Callable, Mapping

from corpus.model.document import Document
from corpus.model.text import normalise
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.css import StyleSheet, is_for_screen
from corpus.stages.read.markup.html_roles import HtmlRoleMapper
from corpus.stages.read.markup.html_row_tables import join_row_tables
from corpus.stages.read.markup.inline_xbrl import TaggedNumber, find_tagged_cells
from corpus.stages.read.markup.roles import ElementRole, RoleMapper
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, element_text, parse_html

_METADATA_KEYS = {"author": "author", "description": "description", "keywords": "keywords", "generator": "producer"}
_METADATA_KEYS |= {"article:published_time": "created", "dc.date": "date", "dc.creator": "author"}


def read_html(source: Source, document: Document) -> None:
    builder = BlockBuilder(source)
    document.metadata |= add_html(source.format.text, builder)
    document.blocks = builder.finish(document.metadata.get("title"))


def add_html(text: str, builder: BlockBuilder, has_boilerplate: bool = True) -> dict[str, str]:
    """Add the blocks of an HTML text to `builder`, and return the page's metadata."""
    if (root := parse_html(text)) is None:
        return {}
    join_row_tables(root)
    mapper = HtmlRoleMapper(root, read_style_sheets(root), has_boilerplate)
    builder.check_length(root, mapper, len(text))
    tagged_cells = find_tagged_cells(root, text)
    builder.read(root, _with_tags(mapper, tagged_cells) if tagged_cells else mapper)
    meta_tags = (
        (meta.get("name") or meta.get("property") or "", meta.get("content", "")) for meta in root.iterfind("head/meta")
    )
    metadata = {
        _METADATA_KEYS[name.lower()]: normalise(content)
        for name, content in meta_tags
        if name.lower() in _METADATA_KEYS
    }
    return {key: value for key, value in (metadata | {"title": element_text(root.find("head/title"))}).items() if value}


def _with_tags(mapper: RoleMapper, tagged_cells: Mapping[Element, TaggedNumber]) -> RoleMapper:
    def find_role(element: Element) -> ElementRole | None:
        role = mapper(element)
        return role._replace(tagged=tagged_cells[element]) if role and element in tagged_cells else role

    return find_role


def read_style_sheets(page: Element, read_link: Callable[[str], str] = lambda _: "") -> StyleSheet:
    """Return the rules of a page. `read_link` returns the text of a style sheet that the page links to."""
    return StyleSheet(
        element.text or "" if element.tag == "style" else read_link(element.get("href", ""))
        for element in page.iter("style", "link")
        if element.get("rel", "stylesheet").lower() == "stylesheet"
        and is_for_screen(element.get("media", ""))
        and next(element.iterancestors("noscript", "template"), None) is None
    )
