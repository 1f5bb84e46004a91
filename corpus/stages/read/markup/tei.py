"""Texts in TEI, as editions and GROBID write it. Of an editor's choices, the corrected reading is taken."""

from corpus.model.document import Document
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.flow import Flow
from corpus.stages.read.markup.roles import BLOCK, SKIP, Role, block, whole_number
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, parse_xml, text_of

_ROLES = {
    **roles.each(SKIP, "teiHeader del rdg graphic fw"),
    **roles.each(BLOCK, "p ab lg sp speaker figure opener closer byline dateline trailer titlePart epigraph u"),
    **dict.fromkeys(("div", *(f"div{depth}" for depth in range(1, 8)), "listBibl"), roles.SECTION),
    "item": roles.ITEM, "table": roles.TABLE, "figDesc": block("caption"), "formula": block("equation"),
    "docTitle": block("title"), "pb": roles.SPACE, "cb": roles.SPACE,
}  # fmt: skip


def read_tei(source: Source, document: Document) -> None:
    root, flow = parse_xml(source.format.text), Flow(source)
    for part in [*root.iter("{*}l"), *root.iterfind(".//{*}biblStruct//*")]:  # verses and fields have no spaces
        part.tail = f" {part.tail or ''}"
    if (header := root.find("{*}teiHeader")) is not None:
        people = header.findall(".//{*}titleStmt/{*}author") or header.findall(".//{*}analytic/{*}author/{*}persName")
        found = {
            "title": text_of(header.find(".//{*}title")),
            "author": "; ".join(text_of(name, " ") for name in people),
        }
        document.metadata |= {key: value for key, value in found.items() if value}
        flow.add("title", found["title"])
        for abstract in header.iter("{*}abstract"):
            flow.read(abstract, _role, "abstract")
    flow.read(root, _role)
    document.blocks = flow.blocks()


def _role(element: Element) -> Role | None:
    name, parent = element.tag.rpartition("}")[2], element.getparent()
    around = "" if parent is None else parent.tag.rpartition("}")[2]
    if name == "head":
        return Role("block", "caption" if around in ("figure", "table") else "heading", label=element.get("n", ""))
    if name == "list":
        is_numbered = element.get("type") == "ordered" or "numbered" in element.get("rend", "")
        return Role("list", label="1." * is_numbered)
    if name == "row":
        return Role("row", is_header=element.get("role") in ("label", "head"))
    if name == "cell":
        spans = whole_number(element.get("rows")), whole_number(element.get("cols"))
        return Role("cell", spans=spans, is_header=element.get("role") == "label")
    if name == "note":
        return Role("note", label=element.get("n", ""))
    if name == "lb":
        return SKIP if element.get("break") == "no" else roles.BREAK
    if around == "choice" and name in ("sic", "orig", "abbr"):
        return SKIP
    if name == "hi":
        return roles.RAISED if element.get("rend", "").startswith("sup") else None
    return block("reference") if around == "listBibl" and name in ("bibl", "biblStruct") else _ROLES.get(name)
