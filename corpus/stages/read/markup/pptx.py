"""Reads PowerPoint presentations. Each slide is a page, with its title first and the speaker's notes last."""

from corpus.model.document import Document
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.roles import SKIP, ElementRole, format_numeral, parse_int
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, element_text

_TEXT_TAGS = frozenset(
    {"{http://schemas.openxmlformats.org/drawingml/2006/main}t", "{http://purl.oclc.org/ooxml/drawingml/main}t"}
)
_ROLES = {
    **roles.assign_role(SKIP, "pPr rPr spPr nvSpPr nvPicPr blipFill bodyPr lstStyle tcPr Fallback timing extLst"),
    "br": roles.BREAK, "tbl": roles.TABLE, "tr": roles.ROW,
}  # fmt: skip
_TITLE_PLACEHOLDERS, _FURNITURE_PLACEHOLDERS = ("title", "ctrTitle"), ("ftr", "sldNum", "dt", "hdr")
_NUMERAL_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def read_pptx(source: Source, document: Document) -> None:
    builder, main_part = BlockBuilder(source), "ppt/presentation.xml"
    with ZipPackage(source) as package:
        parts = package.read_relationships(main_part)
        slide_ids = [
            value
            for slide in package.read_xml(main_part).iter("{*}sldId")
            for key, value in slide.items()
            if key.endswith("}id")
        ]
        slides = [parts[slide_id][1] for slide_id in slide_ids if slide_id in parts]
        for builder.page, name in enumerate(slides, 1):
            shapes = [shape for tree in package.read_xml(name).iter("{*}spTree") for shape in tree]
            for shape in sorted(shapes, key=lambda shape: _get_placeholder_type(shape) not in _TITLE_PLACEHOLDERS):
                placeholder = _get_placeholder_type(shape)
                builder.read(
                    shape,
                    _ShapeRoleMapper(placeholder),
                    "page_footer" if placeholder in _FURNITURE_PLACEHOLDERS else "paragraph",
                    _TEXT_TAGS,
                )
            for kind, part in package.read_relationships(name).values():
                if kind == "diagramData":
                    builder.read(package.read_optional_xml(part), _ShapeRoleMapper(None), text_tags=_TEXT_TAGS)
                elif kind == "chart":
                    builder.add_block(
                        "figure", " ".join(map(element_text, package.read_optional_xml(part).iter(*_TEXT_TAGS, "{*}v")))
                    )
                elif kind == "notesSlide":
                    for shape in package.read_optional_xml(part).iter("{*}sp"):
                        if _get_placeholder_type(shape) == "body":
                            builder.read(shape, _ShapeRoleMapper(None), "footnote", _TEXT_TAGS)
        document.metadata |= package.read_metadata()
    document.pages, document.blocks = len(slides), builder.finish()


def _get_placeholder_type(shape: Element) -> str | None:
    found = shape.find("*/{*}nvPr/{*}ph")
    return None if found is None else found.get("type", "body")


class _ShapeRoleMapper:
    def __init__(self, placeholder: str | None) -> None:
        self._placeholder = placeholder
        self._counts: dict[int, int] = {}

    def __call__(self, element: Element) -> ElementRole | None:
        name = element.tag.rpartition("}")[2]
        if name == "p":
            return self._get_paragraph_role(element)
        if name == "r":
            properties = element.find("{*}rPr")
            return roles.SUPERSCRIPT if properties is not None and parse_int(properties.get("baseline"), 0, 0) else None
        if name == "tc":
            is_covered = any(element.get(merge) in ("1", "true") for merge in ("hMerge", "vMerge"))
            spans = parse_int(element.get("rowSpan")), parse_int(element.get("gridSpan"))
            return SKIP if is_covered else ElementRole("cell", spans=spans)
        return _ROLES.get(name)

    def _get_paragraph_role(self, element: Element) -> ElementRole:
        if self._placeholder in _TITLE_PLACEHOLDERS:
            return roles.block_role("heading", 1)
        properties = element.find("{*}pPr")
        level = 1 + parse_int(None if properties is None else properties.get("lvl"), 0, minimum=0)
        settings = {} if properties is None else {child.tag.rpartition("}")[2]: child for child in properties}
        self._counts = {depth: count for depth, count in self._counts.items() if depth <= level}
        if (auto_number := settings.get("buAutoNum")) is not None and element_text(element):
            self._counts[level] = self._counts.get(level, parse_int(auto_number.get("startAt")) - 1) + 1
            style = auto_number.get("type", "")
            number = format_numeral(self._counts[level], _NUMERAL_STYLES.get(style[:7], "1"))
            return ElementRole("block", "list_item", level, number + (")" if "Paren" in style else "."))
        # Paragraphs in the body of a slide have bullets unless they turn them off.
        has_bullet = "buChar" in settings or (self._placeholder == "body" and "buNone" not in settings)
        return roles.block_role("list_item", level) if has_bullet else roles.BLOCK
