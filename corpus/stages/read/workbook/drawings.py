"""Reads the text that is drawn over a sheet of an XLSX or XLSB file: text boxes, shapes, diagrams and chart titles."""

from collections.abc import Iterator

from corpus.stages.read.package import ZipPackage
from corpus.stages.read.xml import Element


def iter_drawn_texts(package: ZipPackage, sheet_part: str) -> Iterator[str]:
    for kind, drawing in package.read_relationships(sheet_part).values():
        if kind == "drawing":
            yield from _iter_paragraphs(package.read_optional_xml(drawing))
            for inner_kind, part in package.read_relationships(drawing).values():
                if inner_kind in ("chart", "diagramData"):
                    yield from _iter_paragraphs(package.read_optional_xml(part))


def _iter_paragraphs(root: Element) -> Iterator[str]:
    for paragraph in root.iter("{*}p"):
        # A fallback repeats the content, or is a notice for older programs.
        is_fallback = next(paragraph.iterancestors("{*}Fallback"), None) is not None
        shapes = paragraph.iterancestors("{*}sp", "{*}grpSp")
        if not is_fallback and not any(shape.find("*/{*}cNvPr[@hidden='1']") is not None for shape in shapes):
            yield "".join(part.text or " " for part in paragraph.iter("{*}t", "{*}br"))
