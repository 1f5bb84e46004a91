"""Reads PowerPoint presentations. Each slide is a page, with its title first and the speaker's notes last."""

import math
from collections.abc import Iterator, Sequence

from corpus.model.document import Document, Kind
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.office_text import Pictures, finish_blocks, parse_signed
from corpus.stages.read.markup.ooxml import EMU_PER_POINT, TEXT_TAGS, insert_content, locate_picture, read_part
from corpus.stages.read.markup.pptx_text import TITLE_PLACEHOLDERS, TRUE, ShapeRoleMapper
from corpus.stages.read.markup.role_tree import RoleTree, get_attributes
from corpus.stages.read.markup.roles import parse_int
from corpus.stages.read.markup.slide_order import Box, order_boxes
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, local_name

DEFAULT_SLIDE_SIZE = 9_144_000, 6_858_000  # EMU
_FURNITURE_PLACEHOLDERS = ("ftr", "sldNum", "dt", "hdr")
_FALSE = ("0", "false")


def read_pptx(source: Source, document: Document) -> None:
    main_part = "ppt/presentation.xml"
    with ZipPackage(source) as package:
        parts, presentation = package.read_relationships(main_part), package.read_xml(main_part)
        slide_ids = [
            value for slide in presentation.iter("{*}sldId") for key, value in slide.items() if key.endswith("}id")
        ]
        slides = [parts[slide_id][1] for slide_id in slide_ids if slide_id in parts]
        reader = _SlideReader(package, source, presentation)
        for reader.builder.page, name in enumerate(slides, 1):
            reader.read_slide(name)
        document.metadata |= package.read_metadata()
    document.pages, document.blocks = len(slides), finish_blocks(reader.builder, reader.pictures, source)


class _SlideReader:
    def __init__(self, package: ZipPackage, source: Source, presentation: Element) -> None:
        self.builder, self.pictures = BlockBuilder(source), Pictures(source)
        self._package, self._source, self._tree = package, source, RoleTree()
        size, (width, height) = get_attributes(presentation.find("{*}sldSz")), DEFAULT_SLIDE_SIZE
        self._slide_size = parse_int(size.get("cx"), width), parse_int(size.get("cy"), height)
        self._templates: dict[str, tuple[Element, dict[str, str]]] = {}
        self._read_backgrounds: set[Element] = set()

    def read_slide(self, name: str) -> None:
        slide, links = self._load(name, is_optional=False)
        if slide.get("show") in _FALSE:
            self._source.omissions.add("hidden_content", f"slide {self.builder.page}", self.builder.page)
            return
        layout, layout_links = self._load_template(links.get("slideLayout", ""))
        master, _ = self._load_template(layout_links.get("slideMaster", ""))
        titles, boxes, footers, pictures = [], [], [], []
        for box in self._iter_boxes(slide.find(".//{*}spTree"), (layout, master)):
            placeholder = _get_placeholder(box.shape).get("type")
            if box.shape.find("{*}blipFill") is not None or box.shape.find("{*}spPr/{*}blipFill") is not None:
                pictures.append((box.shape, box.width, box.height))
            if placeholder in TITLE_PLACEHOLDERS:
                titles.append(box)
            elif placeholder in _FURNITURE_PLACEHOLDERS or not box.text.strip():
                footers.append(box)  # A shape without text has no place in the order, but it may give a warning.
            else:
                boxes.append(box)
        if slide.find("{*}cSld/{*}bg//{*}blip") is not None and not titles and not boxes:
            pictures.append((slide.find("{*}cSld/{*}bg"), *self._slide_size))
        for box in titles + order_boxes(boxes):
            self._read_shape(box.shape, "paragraph", (layout, master))
        for shape, width, height in pictures:
            size = width / EMU_PER_POINT, height / EMU_PER_POINT
            picture = locate_picture(shape, self._package.read_relationships(name), size, self.builder)
            self.pictures.add(width * height / math.prod(self._slide_size), self.builder.page, picture)
        for box in footers:
            self._read_shape(box.shape, "page_footer", (layout, master))
        for upper, template in ((slide, layout), (layout, master)):
            if upper.get("showMasterSp") in _FALSE:
                break
            self._read_background(template)
        for shape in self._load(links.get("notesSlide", ""))[0].iter("{*}sp"):
            if _get_placeholder(shape).get("type", "body") == "body":
                self.builder.read(shape, ShapeRoleMapper(self._tree, None), "footnote", TEXT_TAGS)

    def _load(self, name: str, is_optional: bool = True) -> tuple[Element, dict[str, str]]:
        """Return a part, and the parts that it refers to by their type."""
        root = read_part(self._package, name, is_optional)
        insert_content(root, name, self._package, self._tree)
        return root, dict(self._package.read_relationships(name).values()) if name else {}

    def _load_template(self, name: str) -> tuple[Element, dict[str, str]]:
        if name not in self._templates:
            self._templates[name] = self._load(name)
        return self._templates[name]

    def _read_background(self, template: Element) -> None:
        """Read the fixed text of a layout or a master, on the first slide that shows it."""
        if template not in self._read_backgrounds:
            self._read_backgrounds.add(template)
            for box in self._iter_boxes(template.find(".//{*}spTree"), ()):
                if box.text.strip() and not _get_placeholder(box.shape):
                    self._read_shape(box.shape, "page_footer", ())

    def _read_shape(self, shape: Element, kind: Kind, templates: Sequence[Element]) -> None:
        for number in shape.iterfind(".//{*}fld[@type='slidenum']/{*}t"):  # A template stores only a prompt here.
            number.text = number.text if (number.text or "").isdigit() else str(self.builder.page)
        placeholder = _get_placeholder(shape).get("type")
        styles = [style for item in _find_chain(shape, templates) for style in item.iterfind("{*}txBody/{*}lstStyle")]
        if placeholder and placeholder not in _FURNITURE_PLACEHOLDERS and templates:
            name = "title" if placeholder in TITLE_PLACEHOLDERS else "body"
            styles += templates[-1].findall(f"{{*}}txStyles/{{*}}{name}Style")
        self.builder.read(shape, ShapeRoleMapper(self._tree, placeholder, styles), kind, TEXT_TAGS)

    def _iter_boxes(self, group: Element | None, templates: Sequence[Element]) -> Iterator[Box]:
        """Yield the visible shapes of a group, with their places in the coordinates of the group's parent."""
        if group is None:
            return
        frame = group.find("{*}grpSpPr/{*}xfrm")
        left, top, width, height = _read_frame(frame, "off", "ext")
        inner_left, inner_top, inner_width, inner_height = _read_frame(frame, "chOff", "chExt")
        x_scale, y_scale = width / inner_width if inner_width else 1, height / inner_height if inner_height else 1
        for shape in group:
            if get_attributes(shape.find("*/{*}cNvPr")).get("hidden") in TRUE:
                self.builder.read(shape, lambda _: roles.HIDDEN, text_tags=TEXT_TAGS)
                continue
            is_group = local_name(shape) == "grpSp"
            for box in self._iter_boxes(shape, templates) if is_group else [_make_box(shape, templates)]:
                x, y = left + (box.left - inner_left) * x_scale, top + (box.top - inner_top) * y_scale
                yield Box(box.shape, box.text, x, y, box.width * x_scale, box.height * y_scale)


def _make_box(shape: Element, templates: Sequence[Element]) -> Box:
    chain = _find_chain(shape, templates)
    frame = next(
        (found for item in chain for path in ("{*}xfrm", "{*}spPr/{*}xfrm") for found in item.iterfind(path)), None
    )
    return Box(shape, "".join(shape.itertext(*TEXT_TAGS, with_tail=False)), *_read_frame(frame, "off", "ext"))


def _read_frame(frame: Element | None, offset: str, extent: str) -> tuple[int, int, int, int]:
    values = (
        {}
        if frame is None
        else get_attributes(frame.find(f"{{*}}{offset}")) | get_attributes(frame.find(f"{{*}}{extent}"))
    )
    x, y, width, height = (parse_signed(values.get(name)) for name in ("x", "y", "cx", "cy"))
    return x, y, width, height


def _get_placeholder(shape: Element) -> dict[str, str]:
    found = shape.find("*/{*}nvPr/{*}ph")
    return {} if found is None else {"type": found.get("type", "body"), "idx": found.get("idx", "0")}


def _find_chain(shape: Element, templates: Sequence[Element]) -> list[Element]:
    """Return a shape and the placeholders that it inherits from: in the layout by index, and in the master by type."""
    chain = [shape]
    for template, key in zip(templates, ("idx", "type"), strict=False):
        if wanted := _get_placeholder(chain[-1]).get(key):
            wanted = {"ctrTitle": "title", "subTitle": "body"}.get(wanted, wanted)
            chain += [other for other in template.iter("{*}sp") if _get_placeholder(other).get(key) == wanted][:1]
    return chain
