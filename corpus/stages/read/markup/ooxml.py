"""Prepares the parts of Word and PowerPoint files: it chooses among alternatives, and inserts charts and equations."""

from collections.abc import Callable, Mapping
from itertools import islice

from corpus.stages.read.markup import roles
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.charts import iter_diagram_items, read_chart
from corpus.stages.read.markup.equations import linearise_office_math
from corpus.stages.read.markup.office_text import FLOATING, TextFormat, pad_equation, parse_signed
from corpus.stages.read.markup.role_tree import TEXT_TAG, RoleTree, get_attributes
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.pictures import Picture
from corpus.stages.read.xml import Element, local_name

EMU_PER_POINT = 12_700
CROP_UNITS = 100_000  # in the width or the height of a picture
MAX_EMPTY_NEIGHBOURS = 8  # Elements without text, such as bookmarks, may lie between an equation and the next word.
MATH_NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/math"
_STRICT_MATH_NAMESPACE = "http://purl.oclc.org/ooxml/officeDocument/math"
TEXT_TAGS = frozenset(
    {TEXT_TAG}
    | {f"{{http://schemas.openxmlformats.org/{name}/2006/main}}t" for name in ("wordprocessingml", "drawingml")}
    | {f"{{http://purl.oclc.org/ooxml/{name}/main}}t" for name in ("wordprocessingml", "drawingml")}
)
_READABLE = [f"{{*}}{name}" for name in ("t", "sym", "chart", "relIds", "oleObj", "numFmt", "textpath", "contentPart")]


def read_part(package: ZipPackage, name: str, is_optional: bool = True) -> Element:
    """Parse a part. Of each set of alternatives, only the first that has readable content is kept."""
    root = package.read_optional_xml(name) if is_optional else package.read_xml(name)
    for alternatives in list(root.iter("{*}AlternateContent")):
        branches = list(alternatives)
        readable = (branch for branch in branches if next(branch.iter(*_READABLE), None) is not None)
        chosen = next(readable, branches[0] if branches else ())
        for child in list(chosen):
            alternatives.addprevious(child)
        alternatives.clear()
    return root


def insert_content(root: Element, name: str, package: ZipPackage, tree: RoleTree) -> None:
    """Replace the equations, charts and diagrams of the part `name` by their text."""
    links = None
    for element in list(root.iter("{*}oMathPara", "{*}oMath", "{*}chart", "{*}relIds")):
        kind = local_name(element)
        if kind.startswith("oMath"):
            parent = element.getparent()
            if parent is not None and len(element):  # Otherwise it was part of an equation that is already replaced.
                role = roles.block_role("equation") if kind == "oMathPara" else None
                tree.replace(element, role, _read_equation(element))
            continue
        links = links or package.read_relationships(name)
        _, target = links.get(get_attributes(element).get("id" if kind == "chart" else "dm", ""), ("", ""))
        if target not in package.names:
            tree.replace(element, roles.unread_role(f"a {'chart' if kind == 'chart' else 'diagram'} without its data"))
            continue
        content, node = read_part(package, target), tree.replace(element, FLOATING)
        if kind == "chart":
            tree.add(node, roles.block_role("figure"), read_chart(content))
        else:
            for level, text in iter_diagram_items(content):
                tree.add(node, roles.block_role("list_item", level), text)


def locate_picture(
    shape: Element, links: Mapping[str, tuple[str, str]], size: tuple[float, float], builder: BlockBuilder
) -> Picture | None:
    """Describe the image that fills a shape of this size in points, if the shape has exactly one."""
    images = list(shape.iter("{*}blip", "{*}imagedata"))
    attributes = get_attributes(images[0]) if len(images) == 1 else {}
    if (link := links.get(attributes.get("embed") or attributes.get("id", ""))) is None:
        return None
    cut = get_attributes(shape.find(".//{*}srcRect"))
    left, top, right, bottom = (max(parse_signed(cut.get(side)), 0) / CROP_UNITS for side in "ltrb")
    if max(left + right, top + bottom) >= 1:
        return None
    return Picture(builder.page, (0, 0, *size), link[1], (left, top, right, bottom), builder.position)


def _read_equation(equation: Element) -> str:
    for element in equation.iter(f"{{{_STRICT_MATH_NAMESPACE}}}*"):
        element.tag = f"{{{MATH_NAMESPACE}}}{local_name(element)}"
        if (value := get_attributes(element).get("val")) is not None:
            element.set(f"{{{MATH_NAMESPACE}}}val", value)
    parent = equation.getparent()
    holder = parent if local_name(parent) == "m" else equation  # PowerPoint wraps each equation in an element.
    before, after = (_find_neighbour_text(holder, preceding) for preceding in (True, False))
    return pad_equation(linearise_office_math(equation), before, after)


def _find_neighbour_text(element: Element, preceding: bool) -> str:
    siblings = islice(element.itersiblings(preceding=preceding), MAX_EMPTY_NEIGHBOURS)
    return next(filter(None, ("".join(sibling.itertext("{*}t", with_tail=False)) for sibling in siblings)), "")


def join_scripts(run: Element, get_format: Callable[[Element], TextFormat]) -> None:
    """Move the text of the next runs into a raised or lowered run if they continue it, as in an exponent "-" "3"."""
    if run.find("{*}t") is None:
        return
    text_format = get_format(run)
    for following in run.itersiblings():
        is_text = following.tag == run.tag and all(local_name(child) in ("rPr", "t") for child in following)
        if not is_text or get_format(following) != text_format:
            return
        run.extend(following.findall("{*}t"))
