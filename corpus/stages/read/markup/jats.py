"""Reads articles in JATS, the XML format of PubMed Central and most publishers."""

from corpus.model.document import Document
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.html import HtmlRoleMapper
from corpus.stages.read.markup.roles import BLOCK, SKIP, ElementRole, block_role
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, element_text, parse_xml

_ROLES = {
    **roles.assign_role(SKIP, "object-id alt-text graphic annotation front-stub"),
    **roles.assign_role(BLOCK, "p disp-quote def-item term def fig table-wrap verse-line attrib statement"),
    **roles.assign_role(roles.SECTION, "sec app ack ref-list boxed-text glossary notes sub-article"),
    **dict.fromkeys(("fn", "table-wrap-foot"), block_role("footnote")),
    "list-item": roles.ITEM, "disp-formula": block_role("equation"), "preformat": block_role("code"),
    "code": block_role("code"),
    "sup": roles.SUPERSCRIPT, "break": roles.BREAK, "table": roles.TABLE, "ref": block_role("reference"),
}  # fmt: skip
_LIST_LABELS = {"order": "1.", "alpha-lower": "a.", "alpha-upper": "A.", "roman-lower": "i.", "roman-upper": "I."}
_HTML_MAPPER = HtmlRoleMapper()


def read_jats(source: Source, document: Document) -> None:
    root, builder = parse_xml(source.format.text), BlockBuilder(source)
    for article in root.iter("article"):
        article_meta = article.find("front/article-meta")
        if article_meta is not None:
            document.metadata |= _read_front_matter(article_meta, builder)
        for part in article.iterchildren("body", "back", "floats-group", "sub-article"):
            builder.read(part, _get_role)
    if journal := element_text(root.find(".//journal-title")):
        document.metadata["journal"] = journal
    document.blocks = builder.finish()


def _read_front_matter(article_meta: Element, builder: BlockBuilder) -> dict[str, str]:
    """Add the title, authors, affiliations, abstracts and keywords as blocks, and return the article's metadata."""
    title = element_text(article_meta.find("title-group/article-title"))
    people = [person for person in article_meta.iter("contrib") if person.get("contrib-type", "author") == "author"]
    names = [
        " ".join(element_text(person.find(f".//{part}")) for part in ("given-names", "surname", "collab")).strip()
        for person in people
    ]
    builder.add_block("title", title)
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
    if tag == "label":  # A label is written by the title, caption or paragraph that follows it.
        following = element.getnext()
        belongs_to_next = following is not None and following.tag in ("title", "caption", "p")
        return SKIP if belongs_to_next else ElementRole("text", label=f" {element_text(element)} ")
    previous = element.getprevious()
    label = element_text(previous) if previous is not None and previous.tag == "label" else ""
    if tag == "caption":
        return ElementRole("block", "caption", label=label)
    if parent_tag == "caption" and tag in ("title", "p"):
        return ElementRole("text", label=f"{element_text(element)} ")
    if tag == "title":
        return ElementRole("block", "heading", label=label)
    if tag == "p":
        return ElementRole("block", label=label)
    if tag == "element-citation":  # This element has no punctuation between its fields.
        return ElementRole("text", label=element_text(element, " "))
    if tag == "name":
        return ElementRole("text", label=element_text(element, " "))
    if tag == "fn" and parent_tag in ("p", "td", "th"):
        return ElementRole("note", label=element_text(element.find("label")))
    if tag == "tex-math" and parent_tag == "alternatives":
        return SKIP
    return (
        ElementRole("list", label=_LIST_LABELS.get(element.get("list-type", ""), ""))
        if tag == "list"
        else _ROLES.get(tag)
    )
