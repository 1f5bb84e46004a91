"""Articles in JATS, the XML of PubMed Central and of most publishers."""

from corpus.model.document import Document
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.flow import Flow
from corpus.stages.read.markup.html import Html
from corpus.stages.read.markup.roles import BLOCK, SKIP, Role, block
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, parse_xml, text_of

_ROLES = {
    **roles.each(SKIP, "object-id alt-text graphic annotation front-stub"),
    **roles.each(BLOCK, "p disp-quote def-item term def fig table-wrap verse-line attrib statement"),
    **roles.each(roles.SECTION, "sec app ack ref-list boxed-text glossary notes sub-article"),
    **dict.fromkeys(("fn", "table-wrap-foot"), block("footnote")),
    "list-item": roles.ITEM, "disp-formula": block("equation"), "preformat": block("code"), "code": block("code"),
    "sup": roles.RAISED, "break": roles.BREAK, "table": roles.TABLE, "ref": block("reference"),
}  # fmt: skip
_LISTS = {"order": "1.", "alpha-lower": "a.", "alpha-upper": "A.", "roman-lower": "i.", "roman-upper": "I."}
_TABLE_PARTS = Html()


def read_jats(source: Source, document: Document) -> None:
    root, flow = parse_xml(source.format.text), Flow(source)
    for article in root.iter("article"):
        about = article.find("front/article-meta")
        if about is not None:
            document.metadata |= _read_front(about, flow)
        for part in article.iterchildren("body", "back", "floats-group", "sub-article"):
            flow.read(part, _role)
    if journal := text_of(root.find(".//journal-title")):
        document.metadata["journal"] = journal
    document.blocks = flow.blocks()


def _read_front(about: Element, flow: Flow) -> dict[str, str]:
    title = text_of(about.find("title-group/article-title"))
    people = [person for person in about.iter("contrib") if person.get("contrib-type", "author") == "author"]
    names = [
        " ".join(text_of(person.find(f".//{part}")) for part in ("given-names", "surname", "collab")).strip()
        for person in people
    ]
    flow.add("title", title)
    for name in names:
        flow.add("author", name)
    for affiliation in about.iter("aff"):
        flow.add("affiliation", text_of(affiliation, " ").replace(" ,", ","))
    for abstract in about.iterchildren("abstract", "trans-abstract"):
        flow.read(abstract, _role, "abstract")
    keywords = "; ".join(map(text_of, about.iter("kwd")))
    flow.add("keywords", keywords)
    doi, year = (text_of(about.find(path)) for path in ("article-id[@pub-id-type='doi']", "pub-date/year"))
    found = {"title": title, "author": "; ".join(filter(None, names)), "keywords": keywords, "doi": doi, "date": year}
    return {key: value for key, value in found.items() if value}


def _role(element: Element) -> Role | None:
    tag, parent = element.tag, element.getparent()
    around = "" if parent is None else parent.tag
    if tag in ("tr", "td", "th"):
        return _TABLE_PARTS(element)
    if tag == "label":  # it goes before the title or the caption beside it
        following = element.getnext()
        is_taken = following is not None and following.tag in ("title", "caption", "p")
        return SKIP if is_taken else Role("text", label=f" {text_of(element)} ")
    previous = element.getprevious()
    label = text_of(previous) if previous is not None and previous.tag == "label" else ""
    if tag == "caption":
        return Role("block", "caption", label=label)
    if around == "caption" and tag in ("title", "p"):
        return Role("text", label=f"{text_of(element)} ")
    if tag == "title":
        return Role("block", "heading", label=label)
    if tag == "p":
        return Role("block", label=label)
    if tag == "element-citation":  # it has no punctuation of its own
        return Role("text", label=text_of(element, " "))
    if tag == "name":
        return Role("text", label=text_of(element, " "))
    if tag == "fn" and around in ("p", "td", "th"):
        return Role("note", label=text_of(element.find("label")))
    if tag == "tex-math" and around == "alternatives":
        return SKIP
    return Role("list", label=_LISTS.get(element.get("list-type", ""), "")) if tag == "list" else _ROLES.get(tag)
