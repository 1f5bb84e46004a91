"""Reads TEI, as scholarly editions and GROBID write it. Where an editor gives a choice, the corrected text is used."""

from corpus.model.document import Document
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.roles import BLOCK, SKIP, ElementRole, block_role, parse_int
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, element_text, parse_xml

_ROLES = {
    **roles.assign_role(SKIP, "teiHeader del rdg graphic fw"),
    **roles.assign_role(BLOCK, "p ab lg sp speaker figure opener closer byline dateline trailer titlePart epigraph u"),
    **dict.fromkeys(("div", *(f"div{depth}" for depth in range(1, 8)), "listBibl"), roles.SECTION),
    "item": roles.ITEM, "table": roles.TABLE, "figDesc": block_role("caption"), "formula": block_role("equation"),
    "docTitle": block_role("title"), "pb": roles.SPACE, "cb": roles.SPACE,
}  # fmt: skip


def read_tei(source: Source, document: Document) -> None:
    root, builder = parse_xml(source.format.text), BlockBuilder(source)
    # Verse lines and bibliographic fields have no spaces between them.
    for part in [*root.iter("{*}l"), *root.iterfind(".//{*}biblStruct//*")]:
        part.tail = f" {part.tail or ''}"
    if (header := root.find("{*}teiHeader")) is not None:
        people = header.findall(".//{*}titleStmt/{*}author") or header.findall(".//{*}analytic/{*}author/{*}persName")
        metadata = {
            "title": element_text(header.find(".//{*}title")),
            "author": "; ".join(element_text(name, " ") for name in people),
        }
        document.metadata |= {key: value for key, value in metadata.items() if value}
        builder.add_block("title", metadata["title"])
        for abstract in header.iter("{*}abstract"):
            builder.read(abstract, _get_role, "abstract")
    builder.read(root, _get_role)
    document.blocks = builder.finish()


def _get_role(element: Element) -> ElementRole | None:
    name, parent = element.tag.rpartition("}")[2], element.getparent()
    parent_name = "" if parent is None else parent.tag.rpartition("}")[2]
    if name == "head":
        return ElementRole(
            "block", "caption" if parent_name in ("figure", "table") else "heading", label=element.get("n", "")
        )
    if name == "list":
        is_numbered = element.get("type") == "ordered" or "numbered" in element.get("rend", "")
        return ElementRole("list", label="1." if is_numbered else "")
    if name == "row":
        return ElementRole("row", is_header=element.get("role") in ("label", "head"))
    if name == "cell":
        spans = parse_int(element.get("rows")), parse_int(element.get("cols"))
        return ElementRole("cell", spans=spans, is_header=element.get("role") == "label")
    if name == "note":
        return ElementRole("note", label=element.get("n", ""))
    if name == "lb":
        return SKIP if element.get("break") == "no" else roles.BREAK
    if parent_name == "choice" and name in ("sic", "orig", "abbr"):
        return SKIP
    if name == "hi":
        return roles.SUPERSCRIPT if element.get("rend", "").startswith("sup") else None
    return block_role("reference") if parent_name == "listBibl" and name in ("bibl", "biblStruct") else _ROLES.get(name)
