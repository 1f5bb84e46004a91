"""Reads articles in JATS, the XML format of PubMed Central and most publishers."""

import re

from corpus.model.document import Document
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.equations import linearise_mathml
from corpus.stages.read.markup.html_roles import HtmlRoleMapper
from corpus.stages.read.markup.roles import BLOCK, SKIP, ElementRole, block_role
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, element_text, local_name, parse_xml

_ROLES = {
    **roles.assign_role(SKIP, "object-id alt-text long-desc annotation journal-meta processing-meta"),
    **roles.assign_role(
        BLOCK,
        """p disp-quote def-item term def fig table-wrap verse-line attrib statement speaker subtitle trans-title
        article-title funding-statement copyright-statement license-p corresp award-group sig""",
    ),
    **roles.assign_role(roles.SECTION, "sec app ack ref-list boxed-text glossary notes sub-article response"),
    **dict.fromkeys(("fn", "table-wrap-foot"), block_role("footnote")),
    "list-item": roles.ITEM, "disp-formula": block_role("equation"), "preformat": block_role("code"),
    "code": block_role("code"), "sup": roles.SUPERSCRIPT, "sub": roles.SUBSCRIPT, "strike": roles.STRUCK,
    "break": roles.BREAK, "table": roles.TABLE, "ref": block_role("reference"),
}  # fmt: skip
_INLINE_TAGS = frozenset({
    "italic", "bold", "sc", "underline", "overline", "monospace", "roman", "sans-serif", "styled-content",
    "named-content",
})  # fmt: skip
# These parts of the front matter are read on their own, or are catalogue data and not text.
_METADATA_TAGS = frozenset({
    "article-id", "article-categories", "article-version", "contrib-group", "aff", "aff-alternatives", "pub-date",
    "pub-history", "history", "volume", "volume-id", "issue", "issue-id", "fpage", "lpage", "page-range",
    "elocation-id", "self-uri", "related-article", "abstract", "trans-abstract", "kwd-group", "counts",
    "custom-meta-group", "title-group", "copyright-year", "copyright-holder",
})  # fmt: skip
_FRONT_TEXT_TAGS = ("title-group", "contrib-group", "aff", "abstract", "trans-abstract", "kwd-group")
_TEX_BODY = re.compile(r"\\begin\{document\}(.*)\\end\{document\}", re.DOTALL)
_LIST_LABELS = {"order": "1.", "alpha-lower": "a.", "alpha-upper": "A.", "roman-lower": "i.", "roman-upper": "I."}
_HTML_MAPPER = HtmlRoleMapper()


def read_jats(source: Source, document: Document) -> None:
    root, builder = parse_xml(source.format.text), BlockBuilder(source)
    for article in root.iter("article"):
        article_meta = article.find("front/article-meta")
        if article_meta is not None:
            document.metadata |= _read_front_matter(article_meta, builder)
        for part in article.xpath("front/*[not(self::article-meta)] | *[not(self::front)]"):
            builder.read(part, _get_role)
        for part in article.iterfind("front/article-meta/*"):  # the authors' notes, the funding, the licence and so on
            if part.tag not in _METADATA_TAGS:
                builder.read(part, _get_role, "footnote")
    if journal := element_text(root.find(".//journal-title")):
        document.metadata["journal"] = journal
    document.blocks = builder.finish()


def _read_front_matter(article_meta: Element, builder: BlockBuilder) -> dict[str, str]:
    """Add the title, authors, affiliations, abstracts and keywords as blocks, and return the article's metadata."""
    title = builder.read_text(article_meta.find("title-group/article-title"), _get_role)
    people = [person for person in article_meta.iter("contrib") if person.get("contrib-type", "author") == "author"]
    names = [
        " ".join(element_text(person.find(f".//{part}")) for part in ("given-names", "surname", "collab")).strip()
        for person in people
    ]
    builder.add_block("title", title)
    for subtitle in article_meta.xpath("title-group/*[not(self::article-title or self::alt-title)]"):
        builder.read(subtitle, _get_role)
    for name in names:
        builder.add_block("author", name)
    for affiliation in article_meta.iter("aff"):
        builder.add_block("affiliation", element_text(affiliation, " ").replace(" ,", ","))
    for abstract in article_meta.iterchildren("abstract", "trans-abstract"):
        builder.read(abstract, _get_role, "abstract")
    keywords = "; ".join(map(element_text, article_meta.iter("kwd")))
    builder.add_block("keywords", keywords)
    doi, year = (element_text(article_meta.find(path)) for path in ("article-id[@pub-id-type='doi']", "pub-date/year"))
    metadata = {
        "title": title,
        "author": "; ".join(filter(None, names)),
        "keywords": keywords,
        "doi": doi,
        "date": year,
    }
    return {key: value for key, value in metadata.items() if value}


def _get_role(element: Element) -> ElementRole | None:
    tag, parent = element.tag, element.getparent()
    parent_tag = "" if parent is None else parent.tag
    if tag in ("tr", "td", "th"):
        return _HTML_MAPPER(element)
    if tag.rpartition("}")[2] == "math":
        return roles.apart_text_role(linearise_mathml(element))
    if parent_tag == "alternatives" and element is not min(parent, key=_rank_alternative):
        return SKIP
    if tag == "tex-math":
        body = _TEX_BODY.search(element.text or "")
        return roles.apart_text_role((body[1] if body else element.text or "").strip().strip("$"))
    if tag in ("graphic", "inline-graphic") and _is_only_form(element):
        return roles.unread_role(f"the picture of a {'formula' if 'formula' in parent_tag else 'table'}")
    if tag in _METADATA_TAGS and parent_tag in ("front-stub", "permissions", "article-meta"):
        return BLOCK if tag in _FRONT_TEXT_TAGS else SKIP
    if tag == "label":  # A label is written by the title, caption or paragraph that follows it.
        following = element.getnext()
        belongs_to_next = following is not None and following.tag in ("title", "caption", "p")
        return SKIP if belongs_to_next else ElementRole("text", label=f" {element_text(element)} ")
    previous = element.getprevious()
    label = element_text(previous) if previous is not None and previous.tag == "label" else ""
    if tag == "caption":
        return ElementRole("block", "caption", label=label)
    if parent_tag == "caption" and tag in ("title", "p"):
        return roles.APART
    if tag == "title":
        return ElementRole("block", "heading", label=label)
    if tag == "p":
        return ElementRole("block", label=label)
    if parent_tag in ("element-citation", "name", "person-group") and not (parent.text or "").strip():
        return roles.APART  # These elements have no punctuation between their fields.
    if tag == "article-title" and parent_tag != "title-group":
        return roles.APART if roles.touches_previous(element) else None
    if tag == "fn" and parent_tag in ("p", "td", "th", "title", "article-title"):
        return ElementRole("note", label=element_text(element.find("label")))
    if tag == "list":
        return ElementRole("list", label=_LIST_LABELS.get(element.get("list-type", ""), ""))
    if tag in _ROLES or tag in _INLINE_TAGS:
        return _ROLES.get(tag)
    return roles.APART if roles.touches_previous(element) else None


def _rank_alternative(element: Element) -> int:
    """Rank the forms of a formula or a table. The lowest is read."""
    name = local_name(element)
    return {"math": 0, "table": 0, "graphic": 2, "inline-graphic": 2, "media": 2}.get(name, 1)


def _is_only_form(graphic: Element) -> bool:
    """Return whether a graphic is all that there is of a formula or a table."""
    parent = graphic.getparent()
    has_text = (parent.text or "").strip() or parent.xpath("table | alternatives | tex-math | *[local-name()='math']")
    return parent.tag in ("disp-formula", "inline-formula", "table-wrap") and not has_text
