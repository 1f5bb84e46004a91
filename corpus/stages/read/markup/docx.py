"""Reads Word documents as if all tracked changes were accepted."""

from corpus.model.document import Document, Kind
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.docx_styles import (
    ListNumbering,
    ParagraphStyle,
    find_value,
    get_attribute,
    is_on,
    read_styles,
)
from corpus.stages.read.markup.roles import SKIP, ElementRole, parse_int
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element

_ROLES = {
    **roles.assign_role(SKIP, "pPr rPr tblPr tblGrid tcPr sectPr sdtPr del moveFrom Fallback rt spPr"),
    "tab": roles.SPACE, "ptab": roles.SPACE, "br": roles.BREAK, "cr": roles.BREAK, "tbl": roles.TABLE,
    "noBreakHyphen": ElementRole("text", label="-"), "oMathPara": roles.block_role("equation"),
    "txbxContent": ElementRole("note", "paragraph"),
}  # fmt: skip
_TEXT_TAGS = frozenset(
    f"{{{namespace}}}t"
    for namespace in (
        "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
        "http://schemas.openxmlformats.org/officeDocument/2006/math",
        "http://purl.oclc.org/ooxml/wordprocessingml/main",
    )
)


def read_docx(source: Source, document: Document) -> None:
    builder = BlockBuilder(source)
    with ZipPackage(source) as package:
        main_part = next(
            (name for kind, name in package.read_relationships("").values() if kind == "officeDocument"),
            "word/document.xml",
        )
        parts = sorted(package.read_relationships(main_part).values())
        mapper = _DocxRoleMapper(
            {kind: package.read_optional_xml(name) for kind, name in parts if kind in _DocxRoleMapper.PARTS}
        )

        def read_furniture(part: str, kind: Kind) -> None:
            roots = (package.read_optional_xml(name) for part_type, name in parts if part_type == part)
            for root in {"".join(root.itertext()): root for root in roots}.values():
                builder.read(root, mapper, kind, _TEXT_TAGS)

        read_furniture("header", "page_header")
        builder.read(package.read_xml(main_part), mapper, text_tags=_TEXT_TAGS)
        read_furniture("footer", "page_footer")
        document.metadata |= package.read_metadata()
    document.blocks = builder.finish(document.metadata.get("title"))


class _DocxRoleMapper:
    PARTS = ("styles", "numbering", "footnotes", "endnotes")

    def __init__(self, parts: dict[str, Element]) -> None:
        self._styles = read_styles(parts["styles"]) if "styles" in parts else {}
        self._numbering = ListNumbering(parts["numbering"]) if "numbering" in parts else None
        self._notes = {
            (f"{kind}Reference", get_attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            for note in parts.get(f"{kind}s", ())
        }
        self._note_count = 0
        self._local_names: dict[str, str] = {}

    def __call__(self, element: Element) -> ElementRole | None:
        tag = element.tag
        if (name := self._local_names.get(tag)) is None:
            name = self._local_names[tag] = tag.rpartition("}")[2]
        if name == "t":
            return None
        if name == "r":
            return _get_run_role(element)
        if name == "p":
            return self._get_paragraph_role(element)
        if name == "tc":
            return _get_cell_role(element)
        if name == "tr":
            is_deleted = element.find("{*}trPr/{*}del") is not None
            return (
                SKIP if is_deleted else ElementRole("row", is_header=is_on(find_value(element, "{*}trPr/{*}tblHeader")))
            )
        if (
            name.endswith("noteReference")
            and (note := self._notes.pop((name, get_attribute(element, "id")), None)) is not None
        ):
            self._note_count += 1
            return ElementRole("note", label=str(self._note_count), content=note)
        if name == "gridBefore" and is_on(get_attribute(element, "val")):
            return ElementRole("cell", spans=(1, parse_int(get_attribute(element, "val"))))
        return _ROLES.get(name)

    def _get_paragraph_role(self, element: Element) -> ElementRole:
        properties = element[0] if len(element) and element[0].tag.endswith("}pPr") else None
        if properties is None:
            return roles.BLOCK
        style = self._styles.get(find_value(properties, "{*}pStyle"), ParagraphStyle()).with_properties(properties)
        label = (
            self._numbering.next_label(style.list_id, style.list_level) if self._numbering and style.list_id else None
        )
        if label is not None and not style.kind:
            return ElementRole("block", "list_item", style.list_level + 1, label)
        return ElementRole("block", style.kind, style.level, label or "")


def _get_run_role(element: Element) -> ElementRole | None:
    if not len(element) or not element[0].tag.endswith("}rPr"):
        return None
    role = None
    for setting in element[0].iterchildren("{*}vanish", "{*}vertAlign", "{*}b"):
        setting_value = get_attribute(setting, "val") or ""
        if setting_value == "superscript":
            role = roles.SUPERSCRIPT if element.find("{*}t") is not None else None
        elif is_on(setting_value) and setting.tag.endswith("}vanish"):
            return SKIP
        elif is_on(setting_value) and setting.tag.endswith("}b"):
            role = role or roles.BOLD
    return role


def _get_cell_role(element: Element) -> ElementRole:
    """Return a cell's role. Word repeats a vertically merged cell in each of its rows, and the repeats are skipped."""
    merge = find_value(element, "{*}tcPr/{*}vMerge")
    if merge in ("", "continue") and _find_merged_neighbour(element, -1) is not None:
        return SKIP
    row_span, below = 1, element
    while (
        merge == "restart"
        and (next_cell := _find_merged_neighbour(below, 1)) is not None
        and find_value(next_cell, "{*}tcPr/{*}vMerge") != "restart"
    ):
        row_span, below = row_span + 1, next_cell
    return ElementRole("cell", spans=(row_span, _get_column_span(element)))


def _find_merged_neighbour(cell: Element, step: int) -> Element | None:
    """Return the cell above (`step` is -1) or below (`step` is 1) if it is part of a merged cell."""
    row = cell.getparent()
    other_row = None if row is None else next(row.itersiblings("{*}tr", preceding=step < 0), None)
    if row is None or other_row is None:
        return None
    start = (
        _count_skipped_columns(row)
        + sum(map(_get_column_span, cell.itersiblings("{*}tc", preceding=True)))
        - _count_skipped_columns(other_row)
    )
    for candidate in other_row.iterchildren("{*}tc"):
        if start == 0:
            return candidate if find_value(candidate, "{*}tcPr/{*}vMerge") is not None else None
        start -= _get_column_span(candidate)
    return None


def _count_skipped_columns(row: Element) -> int:
    return parse_int(find_value(row, "{*}trPr/{*}gridBefore"), 0, minimum=0)


def _get_column_span(cell: Element) -> int:
    return parse_int(find_value(cell, "{*}tcPr/{*}gridSpan"))
