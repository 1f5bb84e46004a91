"""Reads TEI, as scholarly editions and GROBID write it. Where an editor gives a choice, the corrected text is used."""

import re

from corpus.model.document import Document
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.equations import linearise_mathml
from corpus.stages.read.markup.roles import BLOCK, SKIP, ElementRole, block_role, parse_int
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, element_text, local_name, parse_xml

_ROLES = {
    **roles.assign_role(SKIP, "teiHeader graphic binaryObject"),
    **roles.assign_role(BLOCK, "p ab lg sp speaker figure opener closer byline dateline trailer titlePart epigraph u"),
    **roles.assign_role(BLOCK, "salute signed castItem"),
    **dict.fromkeys(("div", *(f"div{depth}" for depth in range(1, 8)), "listBibl"), roles.SECTION),
    "item": roles.ITEM, "table": roles.TABLE, "figDesc": block_role("caption"), "formula": block_role("equation"),
    "docTitle": block_role("title"), "pb": roles.SPACE, "cb": roles.SPACE, "space": roles.SPACE, "gap": roles.APART,
    "del": roles.STRUCK, "fw": ElementRole("note", "page_header"),
}  # fmt: skip
_STRUCK = re.compile("strike|line-through")
_SCRIPT = re.compile(r"\bsu[pb]")
# These elements may hold a part of a word.
_INLINE_NAMES = frozenset({
    "hi", "emph", "add", "subst", "choice", "corr", "sic", "reg", "orig", "expan", "abbr", "ex", "am", "unclear",
    "supplied", "damage", "seg", "c", "g", "m", "pc", "app", "lem", "rdg",
})  # fmt: skip


def read_tei(source: Source, document: Document) -> None:
    root, builder = parse_xml(source.format.text), BlockBuilder(source)
    # Verse lines and bibliographic fields have no spaces between them.
    for part in [*root.iter("{*}l"), *root.iterfind(".//{*}biblStruct//*")]:
        part.tail = f" {part.tail or ''}"
    if (header := root.find("{*}teiHeader")) is not None:
        people = header.findall(".//{*}titleStmt/{*}author") or header.findall(".//{*}analytic/{*}author/{*}persName")
        metadata = {
            "title": builder.read_text(header.find(".//{*}title"), _get_role),
            "author": "; ".join(element_text(name, " ") for name in people),
        }
        document.metadata |= {key: value for key, value in metadata.items() if value}
        builder.add_block("title", metadata["title"])
        for abstract in header.iter("{*}abstract"):
            builder.read(abstract, _get_role, "abstract")
    builder.read(root, _get_role)
    document.blocks = builder.finish()


def _get_role(element: Element) -> ElementRole | None:
    name, parent = local_name(element), element.getparent()
    parent_name = "" if parent is None else local_name(parent)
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
    if name in ("lb", "pb", "cb") and element.get("break") == "no":
        return SKIP
    if name == "lb":
        return roles.BREAK
    if parent_name == "choice" and element is not min(parent, key=_is_uncorrected):
        return SKIP
    if name == "rdg":  # Without a preferred reading, the first one is used.
        is_first = next(element.itersiblings("{*}rdg", preceding=True), None) is None
        return None if is_first and parent_name == "app" and parent.find("{*}lem") is None else SKIP
    if name == "math":
        return roles.apart_text_role(linearise_mathml(element))
    if name == "formula" and (
        element.get("rend") == "inline" or (parent_name != "div" and (element.tail or "").strip())
    ):
        return roles.APART
    rendition = " ".join(element.get(key, "") for key in ("rend", "rendition", "style"))
    if _STRUCK.search(rendition):
        return roles.STRUCK
    if name == "hi" and (script := _SCRIPT.search(rendition)):
        return roles.SUPERSCRIPT if script[0] == "sup" else roles.SUBSCRIPT
    if parent_name == "listBibl" and name in ("bibl", "biblStruct"):
        return block_role("reference")
    if name in _ROLES or name in _INLINE_NAMES:
        return _ROLES.get(name)
    return roles.APART if roles.touches_previous(element) else None


def _is_uncorrected(element: Element) -> bool:
    return local_name(element) in ("sic", "orig", "abbr", "am")
