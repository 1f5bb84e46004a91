"""Reads HTML, from web pages with boilerplate (menus, banners, footers) to filings that use tables for layout."""

import re

from corpus.model.document import Document
from corpus.model.text import normalise
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.roles import BLOCK, BOLD, FURNITURE, SKIP, ElementRole, block_role, parse_int
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, element_text, parse_html

# An element whose class, id or role suggests boilerplate must hold less than this share of the page's text.
MAX_BOILERPLATE_SHARE = 0.5
_ROLES = {
    **roles.assign_role(
        SKIP,
        """head script style template noscript svg select button iframe object rt rp annotation ix:header""",
    ),
    **roles.assign_role(
        BLOCK,
        """p div section article main body blockquote address center dl dt dd figure form fieldset legend details
        summary hr header footer aside nav hgroup""",
    ),
    **{f"h{level}": block_role("heading", level) for level in range(1, 7)},
    **dict.fromkeys(("caption", "figcaption"), block_role("caption")),
    **dict.fromkeys(("ul", "menu", "dir"), ElementRole("list")),
    "li": roles.ITEM, "pre": block_role("code"), "br": roles.BREAK, "sup": roles.SUPERSCRIPT, "b": BOLD, "strong": BOLD,
    "table": ElementRole("layout"), "tr": roles.ROW,
}  # fmt: skip
_BOILERPLATE_ARIA_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "search", "complementary", "menu", "menubar", "dialog"}
)
_BOILERPLATE_NAME = re.compile(
    r"(?i)(?:^|[\s_-])(?:nav|navbar|navbox|navigation|menu|sidebar|footer|breadcrumbs?|cookies?|masthead|share|social|"
    r"advert|ads|toc|editsection|skip|pagination|newsletter|catlinks|noprint)(?:$|[\s_-])"
)
_NOTES_NAME = re.compile(r"(?i)\b(?:doc-)?(?:foot|end)notes?\b(?!-)")
_HIDDEN_STYLE = re.compile(r"(?i)display\s*:\s*none")
_BOLD_STYLE = re.compile(r"(?i)font-weight\s*:\s*(?:bold|[6-9]00)|font\s*:\s*bold")
_SUPERSCRIPT_STYLE = re.compile(r"(?i)vertical-align\s*:\s*super")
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
    mapper = HtmlRoleMapper(root if has_boilerplate else None)
    builder.check_length(root, mapper, len(text))
    builder.read(root, mapper)
    meta_tags = (
        (meta.get("name") or meta.get("property") or "", meta.get("content", "")) for meta in root.iterfind("head/meta")
    )
    metadata = {
        _METADATA_KEYS[name.lower()]: normalise(content)
        for name, content in meta_tags
        if name.lower() in _METADATA_KEYS
    }
    return {key: value for key, value in (metadata | {"title": element_text(root.find("head/title"))}).items() if value}


class HtmlRoleMapper:
    def __init__(self, page: Element | None = None) -> None:
        """Create a mapper. If `page` is given, the mapper also detects that page's boilerplate."""
        self._page = page
        main_elements = [] if page is None else page.findall(".//main") or page.findall(".//*[@role='main']")
        self._main_ancestors = set(main_elements[0].iterancestors()) if len(main_elements) == 1 else set()
        self._main = main_elements[0] if main_elements else None
        self._page_length: int | None = None

    def __call__(self, element: Element) -> ElementRole | None:
        tag, attributes = element.tag, element.attrib
        role = _ROLES.get(tag)
        if role is SKIP:
            return SKIP
        style = attributes.get("style")
        if (style and _HIDDEN_STYLE.search(style)) or "hidden" in attributes:
            return SKIP
        if tag in ("td", "th"):
            spans = parse_int(attributes.get("rowspan")), parse_int(attributes.get("colspan"))
            return ElementRole("cell", spans=spans, is_header=tag == "th")
        if tag == "tr":
            parent = element.getparent()
            return ElementRole("row", is_header=parent is not None and parent.tag == "thead")
        names = " ".join([attributes.get(name, "") for name in ("class", "id", "role")]) if attributes else ""
        if self._page is not None and self._is_boilerplate(element, names):
            return SKIP if "editsection" in names else FURNITURE
        if len(names) > 2 and role and _NOTES_NAME.search(names):
            return block_role("footnote")
        if tag == "ol":
            return ElementRole(
                "list",
                level=parse_int(attributes.get("start"), minimum=0),
                label=f"{attributes.get('type', '1')[:1]}.",
            )
        if tag == "a" and "footnote-back" in names:
            return SKIP
        if tag == "math":
            return ElementRole("text", label=f" {element.get('alttext')} ") if "alttext" in attributes else None
        if style and role in (None, BLOCK):
            if _BOLD_STYLE.search(style):
                return ElementRole("block", is_bold=True) if role else BOLD
            return roles.SUPERSCRIPT if role is None and _SUPERSCRIPT_STYLE.search(style) else role
        return role

    def _is_boilerplate(self, element: Element, names: str) -> bool:
        tag = element.tag
        if self._main_ancestors:
            if element is self._main or element in self._main_ancestors:
                return False
            if element.getparent() in self._main_ancestors:
                return True
        if tag == "nav":
            return True
        if tag in ("header", "footer", "aside"):
            is_content = next(element.iterancestors("article", "main", "section"), None) is not None
            return not is_content and not _NOTES_NAME.search(names) and element.find(".//h1") is None
        if len(names) <= 2 or not (element.get("role") in _BOILERPLATE_ARIA_ROLES or _BOILERPLATE_NAME.search(names)):
            return False
        if tag not in _ROLES:  # An inline element is part of a sentence, so it is kept whatever its class.
            return "editsection" in names
        self._page_length = self._page_length or len(element_text(self._page))
        return (
            tag[0] != "h"
            and element.find(".//h1") is None
            and len(element_text(element)) < MAX_BOILERPLATE_SHARE * self._page_length
        )
