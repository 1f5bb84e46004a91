"""Changes an OpenDocument tree into what is displayed: it applies formats, and inserts objects and form values."""

import posixpath
from copy import deepcopy

from lxml import etree

from corpus.stages.read.markup import roles
from corpus.stages.read.markup.equations import linearise_mathml
from corpus.stages.read.markup.odf_styles import OdfStyles
from corpus.stages.read.markup.office_text import FLOATING, TextFormat, object_role, pad_equation
from corpus.stages.read.markup.role_tree import RoleTree, get_attributes
from corpus.stages.read.markup.roles import parse_int
from corpus.stages.read.markup.word_fields import display_check_box
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.xml import Element, element_text, local_name

MAX_COPIES = 10_000  # elements that are added to a document for its repeated rows and cells
_PLAIN = TextFormat()


def accept_changes(root: Element) -> None:
    """Remove deleted text that is stored in place. Most programs store it apart from the body."""
    regions = (deletion.getparent() for deletion in root.iter("{*}deletion"))
    if not (deleted := {get_attributes(region).get("id") for region in regions}):
        return
    ends = {get_attributes(end).get("change-id") for end in root.iter("{*}change-end")}
    open_changes: set[str | None] = set()
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if event == "end":
            element.tail = None if open_changes else element.tail
        elif (name := local_name(element)) == "change-start":
            open_changes |= {get_attributes(element).get("change-id")} & deleted & ends
        elif name == "change-end":
            open_changes.discard(get_attributes(element).get("change-id"))
        elif open_changes:
            element.text = None


def apply_formats(root: Element, styles: OdfStyles, tree: RoleTree) -> None:
    """Write symbols and capitals as they are shown, and put hidden or struck text in elements that leave it out."""
    done: set[Element] = set()

    def get_format(element: Element, outer: TextFormat) -> TextFormat:
        name = local_name(element)
        if name not in ("p", "h", "span") or not (style := get_attributes(element).get("style-name")):
            return outer
        return styles.apply(outer, "text" if name == "span" else "paragraph", style)

    def apply(element: Element, text_format: TextFormat) -> None:
        done.add(element)
        children, role = list(element), text_format.role
        for child in children:
            if local_name(child) == "note" and role:
                tree.replace(child, role, element_text(child.find("{*}note-body")))
            elif local_name(child) != "note" and "anchor-type" not in get_attributes(child):
                apply(child, get_format(child, text_format))
            if role and child.tail:
                child.addnext(tree.add(None, role, _take_tail(child)))
            elif child.tail:
                child.tail = text_format.display(child.tail)
        if role and element.text:
            element.insert(0, tree.add(None, role, element.text))
            element.text = None
        elif element.text:
            element.text = text_format.display(element.text)

    if not styles.change_text():
        return
    for element in list(root.iter("{*}p", "{*}h", "{*}span")):
        if element not in done and (text_format := get_format(element, _PLAIN)) != _PLAIN:
            apply(element, text_format)


def _take_tail(element: Element) -> str:
    tail: str = element.tail
    element.tail = None
    return tail


def repeat_cells(root: Element, tree: RoleTree) -> None:
    """Write out the repeated rows and cells that have text."""
    remaining = MAX_COPIES
    for tag, attribute in (("table-cell", "number-columns-repeated"), ("table-row", "number-rows-repeated")):
        for element in list(root.iter(f"{{*}}{tag}")):
            key = element.tag.removesuffix(tag) + attribute
            if (copies := parse_int(element.get(key)) - 1) and element_text(element):
                if (remaining := remaining - copies * sum(1 for _ in element.iter())) < 0:
                    tree.add(element, roles.unread_role(f"{copies:,} repetitions of a row or a cell"))
                    continue
                del element.attrib[key]
                for _ in range(copies):
                    element.addnext(deepcopy(element))


def fill_forms(root: Element, tree: RoleTree) -> None:
    """Replace each form control by its value."""
    controls = {get_attributes(item).get("id"): item for form in root.iter("{*}form") for item in form}
    for shape in list(root.iter("{*}control")):
        if (control := controls.get(get_attributes(shape).get("control", ""))) is not None:
            is_inline = get_attributes(shape).get("anchor-type") == "as-char"
            tree.replace(shape, None if is_inline else FLOATING, f" {_read_control(control)} ")
    for mark in list(root.iter("{*}fieldmark")):  # These are Word's check boxes and drop-down lists.
        pairs = [(item.get("name"), item.get("value", "")) for item in map(get_attributes, mark)]
        if get_attributes(mark).get("type", "").endswith("CHECKBOX"):
            tree.replace(mark, text=display_check_box(dict(pairs).get("Checkbox_Checked") == "true"))
        else:
            index = parse_int(dict(pairs).get("Dropdown_Selected"), 0, minimum=0)
            entries = [value for name, value in pairs if name == "Dropdown_ListEntry"]
            tree.replace(mark, text="".join(entries[index : index + 1]))


def _read_control(control: Element) -> str:
    name, values = local_name(control), get_attributes(control)
    if name in ("checkbox", "radio"):
        state = values.get("current-state") or values.get("current-selected")
        return display_check_box(state in ("checked", "true")) + values.get("label", "")
    if name == "listbox":
        options = map(get_attributes, control.iterchildren("{*}option"))
        return ", ".join(option.get("label", "") for option in options if option.get("current-selected") == "true")
    if name in ("password", "hidden"):
        return ""
    return values.get("current-value") or values.get("label") or element_text(control, " ") or values.get("value", "")


def insert_objects(root: Element, package: ZipPackage, tree: RoleTree) -> None:
    """Replace each formula and chart by its text, and each other embedded object by a warning."""
    for element in list(root.iter("{*}object", "{*}object-ole")):
        if (frame := element.getparent()) is None:
            continue
        part = posixpath.join(package.resolve_reference("", get_attributes(element).get("href", "?")), "content.xml")
        content = package.read_xml(part) if part in package.names else deepcopy(element)
        for image in frame.findall("{*}image"):  # It is a picture of the object.
            frame.remove(image)
        if (math := next(content.iter("{*}math"), None)) is not None:
            text = linearise_mathml(math)
            if get_attributes(frame).get("anchor-type") == "as-char":
                previous = frame.getprevious()
                before = frame.getparent().text if previous is None else previous.tail or element_text(previous)
                tree.replace(frame, text=pad_equation(text, before or "", frame.tail or element_text(frame.getnext())))
            else:
                tree.replace(element, roles.block_role("equation"), text)
        elif (chart := content.find(".//{*}chart")) is not None:
            tree.replace(element, roles.block_role("figure"), _read_chart(chart))
        else:
            tree.replace(element, object_role(""))


def _read_chart(chart: Element) -> str:
    """Return the titles of a chart, and the rows of its data."""
    titles = [element_text(title, " ") for title in chart.iter("{*}title", "{*}subtitle", "{*}footer")]
    rows = ([element_text(cell.find("{*}p")) for cell in row] for row in chart.iter("{*}table-row"))
    return "; ".join(
        filter(None, [*titles, *(", ".join(text for text in row if text not in ("", "NaN")) for row in rows)])
    )
