"""Word documents, with tracked changes accepted."""

from corpus.model.document import Document, Kind
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.docx_styles import Numbering, Style, attribute, is_on, styles_in, value
from corpus.stages.read.markup.flow import Flow
from corpus.stages.read.markup.roles import SKIP, Role, whole_number
from corpus.stages.read.package import Package
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element

_ROLES = {
    **roles.each(SKIP, "pPr rPr tblPr tblGrid tcPr sectPr sdtPr del moveFrom Fallback rt spPr"),
    "tab": roles.SPACE, "ptab": roles.SPACE, "br": roles.BREAK, "cr": roles.BREAK, "tbl": roles.TABLE,
    "noBreakHyphen": Role("text", label="-"), "oMathPara": roles.block("equation"),
    "txbxContent": Role("note", "paragraph"),
}  # fmt: skip
_TEXTS = frozenset(
    f"{{{namespace}}}t"
    for namespace in (
        "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
        "http://schemas.openxmlformats.org/officeDocument/2006/math",
        "http://purl.oclc.org/ooxml/wordprocessingml/main",
    )
)


def read_docx(source: Source, document: Document) -> None:
    flow = Flow(source)
    with Package(source) as package:
        main = next(
            (name for kind, name in package.related("").values() if kind == "officeDocument"), "word/document.xml"
        )
        parts = sorted(package.related(main).values())
        word = _Word({kind: package.optional(name) for kind, name in parts if kind in _Word.PARTS})

        def read_furniture(part: str, kind: Kind) -> None:
            roots = (package.optional(name) for own, name in parts if own == part)
            for root in {"".join(root.itertext()): root for root in roots}.values():
                flow.read(root, word, kind, _TEXTS)

        read_furniture("header", "page_header")
        flow.read(package.xml(main), word, texts=_TEXTS)
        read_furniture("footer", "page_footer")
        document.metadata |= package.metadata()
    document.blocks = flow.blocks(document.metadata.get("title"))


class _Word:
    PARTS = ("styles", "numbering", "footnotes", "endnotes")

    def __init__(self, parts: dict[str, Element]) -> None:
        self._styles = styles_in(parts["styles"]) if "styles" in parts else {}
        self._numbering = Numbering(parts["numbering"]) if "numbering" in parts else None
        self._notes = {
            (f"{kind}Reference", attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            for note in parts.get(f"{kind}s", ())
        }
        self._note_count = 0
        self._names: dict[str, str] = {}

    def __call__(self, element: Element) -> Role | None:
        tag = element.tag
        if (name := self._names.get(tag)) is None:
            name = self._names[tag] = tag.rpartition("}")[2]
        if name == "t":
            return None
        if name == "r":
            return _run(element)
        if name == "p":
            return self._paragraph(element)
        if name == "tc":
            return _cell(element)
        if name == "tr":
            is_deleted = element.find("{*}trPr/{*}del") is not None
            return SKIP if is_deleted else Role("row", is_header=is_on(value(element, "{*}trPr/{*}tblHeader")))
        if (
            name.endswith("noteReference")
            and (note := self._notes.pop((name, attribute(element, "id")), None)) is not None
        ):
            self._note_count += 1
            return Role("note", label=str(self._note_count), content=note)
        if name == "gridBefore" and is_on(attribute(element, "val")):
            return Role("cell", spans=(1, whole_number(attribute(element, "val"))))
        return _ROLES.get(name)

    def _paragraph(self, element: Element) -> Role:
        properties = element[0] if len(element) and element[0].tag.endswith("}pPr") else None
        if properties is None:
            return roles.BLOCK
        style = self._styles.get(value(properties, "{*}pStyle"), Style()).under(properties)
        label = self._numbering.label(style.list_id, style.list_level) if self._numbering and style.list_id else None
        if label is not None and not style.kind:
            return Role("block", "list_item", style.list_level + 1, label)
        return Role("block", style.kind, style.level, label or "")


def _run(element: Element) -> Role | None:
    if not len(element) or not element[0].tag.endswith("}rPr"):
        return None
    role = None
    for setting in element[0].iterchildren("{*}vanish", "{*}vertAlign", "{*}b"):
        own = attribute(setting, "val") or ""
        if own == "superscript":
            role = roles.RAISED if element.find("{*}t") is not None else None
        elif is_on(own) and setting.tag.endswith("}vanish"):
            return SKIP
        elif is_on(own) and setting.tag.endswith("}b"):
            role = role or roles.BOLD
    return role


def _cell(element: Element) -> Role:
    """Word repeats a merged cell in each of its rows."""
    merge = value(element, "{*}tcPr/{*}vMerge")
    if merge in ("", "continue") and _merged_with(element, -1) is not None:
        return SKIP
    down, below = 1, element
    while (
        merge == "restart"
        and (found := _merged_with(below, 1)) is not None
        and value(found, "{*}tcPr/{*}vMerge") != "restart"
    ):
        down, below = down + 1, found
    return Role("cell", spans=(down, _width(element)))


def _merged_with(cell: Element, step: int) -> Element | None:
    """The cell above or below, if that is part of a merged one."""
    row = cell.getparent()
    other = None if row is None else next(row.itersiblings("{*}tr", preceding=step < 0), None)
    if row is None or other is None:
        return None
    start = _indent(row) + sum(map(_width, cell.itersiblings("{*}tc", preceding=True))) - _indent(other)
    for candidate in other.iterchildren("{*}tc"):
        if start == 0:
            return candidate if value(candidate, "{*}tcPr/{*}vMerge") is not None else None
        start -= _width(candidate)
    return None


def _indent(row: Element) -> int:
    return whole_number(value(row, "{*}trPr/{*}gridBefore"), 0, least=0)


def _width(cell: Element) -> int:
    return whole_number(value(cell, "{*}tcPr/{*}gridSpan"))
