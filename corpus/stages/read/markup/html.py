"""HTML, from web pages with their chrome to filings that are set in tables."""

import re

from corpus.model.document import Document
from corpus.model.text import normalise
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.flow import Flow
from corpus.stages.read.markup.roles import BLOCK, BOLD, FURNITURE, SKIP, Role, block, whole_number
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, parse_html, text_of

MAX_CHROME = 0.5  # of the page's text, in an element that only its class calls chrome
_ROLES = {
    **roles.each(
        SKIP,
        """head script style template noscript svg select button iframe object rt rp annotation ix:header""",
    ),
    **roles.each(
        BLOCK,
        """p div section article main body blockquote address center dl dt dd figure form fieldset legend details
        summary hr header footer aside nav hgroup""",
    ),
    **{f"h{level}": block("heading", level) for level in range(1, 7)},
    **dict.fromkeys(("caption", "figcaption"), block("caption")),
    **dict.fromkeys(("ul", "menu", "dir"), Role("list")),
    "li": roles.ITEM, "pre": block("code"), "br": roles.BREAK, "sup": roles.RAISED, "b": BOLD, "strong": BOLD,
    "table": Role("layout"), "tr": roles.ROW,
}  # fmt: skip
_CHROME_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "search", "complementary", "menu", "menubar", "dialog"}
)
_CHROME_NAME = re.compile(
    r"(?i)(?:^|[\s_-])(?:nav|navbar|navbox|navigation|menu|sidebar|footer|breadcrumbs?|cookies?|masthead|share|social|"
    r"advert|ads|toc|editsection|skip|pagination|newsletter|catlinks|noprint)(?:$|[\s_-])"
)
_NOTES_NAME = re.compile(r"(?i)\b(?:doc-)?(?:foot|end)notes?\b(?!-)")
_HIDDEN = re.compile(r"(?i)display\s*:\s*none")
_BOLD = re.compile(r"(?i)font-weight\s*:\s*(?:bold|[6-9]00)|font\s*:\s*bold")
_RAISED = re.compile(r"(?i)vertical-align\s*:\s*super")
_METADATA = {"author": "author", "description": "description", "keywords": "keywords", "generator": "producer"}
_METADATA |= {"article:published_time": "created", "dc.date": "date", "dc.creator": "author"}


def read_html(source: Source, document: Document) -> None:
    flow = Flow(source)
    document.metadata |= add_html(source.format.text, flow)
    document.blocks = flow.blocks(document.metadata.get("title"))


def add_html(text: str, flow: Flow, has_chrome: bool = True) -> dict[str, str]:
    """Gives the page's metadata."""
    if (root := parse_html(text)) is None:
        return {}
    flow.read(root, Html(root if has_chrome else None))
    names = (
        (meta.get("name") or meta.get("property") or "", meta.get("content", "")) for meta in root.iterfind("head/meta")
    )
    metadata = {_METADATA[name.lower()]: normalise(content) for name, content in names if name.lower() in _METADATA}
    return {key: value for key, value in (metadata | {"title": text_of(root.find("head/title"))}).items() if value}


class Html:
    def __init__(self, page: Element | None = None) -> None:
        """With a `page`, its chrome is told from its content."""
        self._page = page
        mains = [] if page is None else page.findall(".//main") or page.findall(".//*[@role='main']")
        self._around_main = set(mains[0].iterancestors()) if len(mains) == 1 else set()
        self._main = mains[0] if mains else None
        self._length: int | None = None

    def __call__(self, element: Element) -> Role | None:
        tag, attributes = element.tag, element.attrib
        role = _ROLES.get(tag)
        if role is SKIP:
            return SKIP
        style = attributes.get("style")
        if (style and _HIDDEN.search(style)) or "hidden" in attributes:
            return SKIP
        if tag in ("td", "th"):
            spans = whole_number(attributes.get("rowspan")), whole_number(attributes.get("colspan"))
            return Role("cell", spans=spans, is_header=tag == "th")
        if tag == "tr":
            parent = element.getparent()
            return Role("row", is_header=parent is not None and parent.tag == "thead")
        names = " ".join([attributes.get(name, "") for name in ("class", "id", "role")]) if attributes else ""
        if self._page is not None and self._is_chrome(element, names):
            return SKIP if "editsection" in names else FURNITURE
        if len(names) > 2 and role and _NOTES_NAME.search(names):
            return block("footnote")
        if tag == "ol":
            return Role(
                "list",
                level=whole_number(attributes.get("start"), least=0),
                label=f"{attributes.get('type', '1')[:1]}.",
            )
        if tag == "a" and "footnote-back" in names:
            return SKIP
        if tag == "math":
            return Role("text", label=f" {element.get('alttext')} ") if "alttext" in attributes else None
        if style and role in (None, BLOCK):
            if _BOLD.search(style):
                return Role("block", is_bold=True) if role else BOLD
            return roles.RAISED if role is None and _RAISED.search(style) else role
        return role

    def _is_chrome(self, element: Element, names: str) -> bool:
        tag = element.tag
        if self._around_main:
            if element is self._main or element in self._around_main:
                return False
            if element.getparent() in self._around_main:
                return True
        if tag == "nav":
            return True
        if tag in ("header", "footer", "aside"):
            is_content = next(element.iterancestors("article", "main", "section"), None) is not None
            return not is_content and not _NOTES_NAME.search(names) and element.find(".//h1") is None
        if len(names) <= 2 or not (element.get("role") in _CHROME_ROLES or _CHROME_NAME.search(names)):
            return False
        if tag not in _ROLES:  # a word in a sentence stays, whatever its class
            return "editsection" in names
        self._length = self._length or len(text_of(self._page))
        return tag[0] != "h" and element.find(".//h1") is None and len(text_of(element)) < MAX_CHROME * self._length
