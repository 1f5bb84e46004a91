"""PowerPoint: each slide is a page, with its title first and the speaker's notes last."""

from corpus.model.document import Document
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.flow import Flow
from corpus.stages.read.markup.roles import SKIP, Role, numeral, whole_number
from corpus.stages.read.package import Package
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, text_of

_TEXTS = frozenset(
    {"{http://schemas.openxmlformats.org/drawingml/2006/main}t", "{http://purl.oclc.org/ooxml/drawingml/main}t"}
)
_ROLES = {
    **roles.each(SKIP, "pPr rPr spPr nvSpPr nvPicPr blipFill bodyPr lstStyle tcPr Fallback timing extLst"),
    "br": roles.BREAK, "tbl": roles.TABLE, "tr": roles.ROW,
}  # fmt: skip
_TITLES, _FURNITURE = ("title", "ctrTitle"), ("ftr", "sldNum", "dt", "hdr")
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def read_pptx(source: Source, document: Document) -> None:
    flow, main = Flow(source), "ppt/presentation.xml"
    with Package(source) as package:
        parts = package.related(main)
        ids = [
            value for slide in package.xml(main).iter("{*}sldId") for key, value in slide.items() if key.endswith("}id")
        ]
        slides = [parts[own][1] for own in ids if own in parts]
        for flow.page, name in enumerate(slides, 1):
            shapes = [shape for tree in package.xml(name).iter("{*}spTree") for shape in tree]
            for shape in sorted(shapes, key=lambda shape: _placeholder(shape) not in _TITLES):
                place = _placeholder(shape)
                flow.read(shape, _Slide(place), "page_footer" if place in _FURNITURE else "paragraph", _TEXTS)
            for kind, part in package.related(name).values():
                if kind == "diagramData":
                    flow.read(package.optional(part), _Slide(None), texts=_TEXTS)
                elif kind == "chart":
                    flow.add("figure", " ".join(map(text_of, package.optional(part).iter(*_TEXTS, "{*}v"))))
                for shape in package.optional(part).iter("{*}sp") if kind == "notesSlide" else ():
                    if _placeholder(shape) == "body":
                        flow.read(shape, _Slide(None), "footnote", _TEXTS)
        document.metadata |= package.metadata()
    document.pages, document.blocks = len(slides), flow.blocks()


def _placeholder(shape: Element) -> str | None:
    found = shape.find("*/{*}nvPr/{*}ph")
    return None if found is None else found.get("type", "body")


class _Slide:
    def __init__(self, placeholder: str | None) -> None:
        self._placeholder = placeholder
        self._counts: dict[int, int] = {}

    def __call__(self, element: Element) -> Role | None:
        name = element.tag.rpartition("}")[2]
        if name == "p":
            return self._paragraph(element)
        if name == "r":
            properties = element.find("{*}rPr")
            return roles.RAISED if properties is not None and whole_number(properties.get("baseline"), 0, 0) else None
        if name == "tc":
            is_covered = any(element.get(merge) in ("1", "true") for merge in ("hMerge", "vMerge"))
            spans = whole_number(element.get("rowSpan")), whole_number(element.get("gridSpan"))
            return SKIP if is_covered else Role("cell", spans=spans)
        return _ROLES.get(name)

    def _paragraph(self, element: Element) -> Role:
        if self._placeholder in _TITLES:
            return roles.block("heading", 1)
        properties = element.find("{*}pPr")
        level = 1 + whole_number(None if properties is None else properties.get("lvl"), 0, least=0)
        settings = {} if properties is None else {child.tag.rpartition("}")[2]: child for child in properties}
        self._counts = {depth: count for depth, count in self._counts.items() if depth <= level}
        if (numbered := settings.get("buAutoNum")) is not None and text_of(element):
            self._counts[level] = self._counts.get(level, whole_number(numbered.get("startAt")) - 1) + 1
            style = numbered.get("type", "")
            number = numeral(self._counts[level], _NUMERALS.get(style[:7], "1"))
            return Role("block", "list_item", level, number + (")" if "Paren" in style else "."))
        # The body of a slide has bullets unless it says otherwise.
        has_bullet = "buChar" in settings or (self._placeholder == "body" and "buNone" not in settings)
        return roles.block("list_item", level) if has_bullet else roles.BLOCK
