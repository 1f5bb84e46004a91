"""Changes the tree of a Word part into what is displayed: it accepts tracked changes, and fills in fields."""

from dataclasses import dataclass, field
from itertools import islice

from corpus.stages.read.markup import roles
from corpus.stages.read.markup.docx_styles import find_value, get_attribute, is_on
from corpus.stages.read.markup.role_tree import RoleTree
from corpus.stages.read.markup.roles import parse_int
from corpus.stages.read.markup.word_fields import display_check_box, display_field
from corpus.stages.read.symbol_fonts import UNKNOWN_SIGN, decode_symbol_code
from corpus.stages.read.xml import Element, local_name


def accept_changes(root: Element) -> None:
    """Remove deleted runs, rows and cells. Join each paragraph whose mark is deleted to the next one."""
    joined = []
    for change in list(root.iter("{*}del", "{*}moveFrom", "{*}cellDel")):
        if (parent := change.getparent()) is None:
            continue
        owner, name = parent.getparent(), local_name(parent)
        if name in ("trPr", "tcPr"):
            _remove(owner)
        elif name == "rPr" and local_name(owner) == "pPr":
            joined.append(owner.getparent())
        elif name != "rPr":
            parent.remove(change)
    _join_to_next(joined)


def join_drop_caps(root: Element) -> None:
    """Put each large initial back into its word. Word stores it as a paragraph of its own."""
    frames = (frame for frame in root.iter("{*}framePr") if get_attribute(frame, "dropCap") in ("drop", "margin"))
    _join_to_next([paragraph for frame in frames for paragraph in islice(frame.iterancestors("{*}p"), 1)])


def _join_to_next(paragraphs: list[Element]) -> None:
    for paragraph in reversed(paragraphs):
        content = [child for child in paragraph if local_name(child) != "pPr"]
        following = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt"), None)
        if following is not None and local_name(following) == "p":
            start = 0 if following.find("{*}pPr") is None else 1
            following[start:start] = content
            _remove(paragraph)
        elif paragraph.find(".//{*}r") is None:
            _remove(paragraph)


def _remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def insert_symbols(root: Element) -> None:
    """Turn each inserted symbol into a text element. The font of its run does not change it again."""
    for symbol in root.iter("{*}sym", "{*}symEx"):
        if (code := get_attribute(symbol, "char")) is not None:
            try:
                sign = decode_symbol_code(int(code, 16), get_attribute(symbol, "font") or "")
            except ValueError:
                sign = UNKNOWN_SIGN
            symbol.tag, symbol.text = symbol.getparent().tag.rpartition("}")[0] + "}t", sign
            symbol.set("decoded", "")


def clear_placeholders(root: Element) -> None:
    """Remove the prompt from each content control that nobody has filled in."""
    for flag in root.iter("{*}showingPlcHdr"):
        if (
            is_on(get_attribute(flag, "val") or "")
            and (control := next(flag.iterancestors("{*}sdt"), None)) is not None
        ):
            for text in control.iter("{*}t"):
                text.text = " "


@dataclass(slots=True)
class _Field:
    begin: Element
    code: list[str] = field(default_factory=list)
    is_in_code: bool = True
    has_result: bool = False


def fill_fields(root: Element, tree: RoleTree) -> None:
    """Write the text of fields that store no result. Remove the results of fields that are part of another's code."""
    for simple in list(root.iter("{*}fldSimple")):
        if simple.find(".//{*}t") is None:
            _add_result(simple, get_attribute(simple, "instr") or "", None, tree)
    if next(root.iter("{*}fldChar"), None) is None:
        return
    open_fields: list[_Field] = []
    code_texts: list[Element] = []
    code_depth = 0  # the number of open fields whose code has not ended
    for element in list(root.iter("{*}fldChar", "{*}instrText", "{*}t")):
        if (kind := get_attribute(element, "fldCharType")) == "begin":
            open_fields.append(_Field(element))
            code_depth += 1
        elif not open_fields:
            continue
        elif kind is None:
            if open_fields[-1].is_in_code:
                open_fields[-1].code.append(element.text or "")
            else:
                open_fields[-1].has_result = True
            if code_depth:
                code_texts.append(element)
        else:
            current = open_fields.pop() if kind == "end" else open_fields[-1]
            if current.is_in_code:
                current.is_in_code, code_depth = False, code_depth - 1
            if not code_depth:  # A code that never ends hides nothing.
                while code_texts:
                    code_texts.pop().text = None
                if kind == "end" and not current.has_result:
                    _add_result(element, "".join(current.code), current.begin.find("{*}ffData"), tree)


def _add_result(parent: Element, code: str, form: Element | None, tree: RoleTree) -> None:
    text = display_field(code) if form is None else _read_form_field(form)
    if text is None:
        tree.add(parent, roles.unread_role(f"the field {code.split()[0]}"))
    elif text:
        tree.add(parent, text=text)


def _read_form_field(form: Element) -> str:
    if (box := form.find("{*}checkBox")) is not None:
        checked = find_value(box, "{*}checked")
        return display_check_box(is_on(find_value(box, "{*}default") if checked is None else checked))
    if (menu := form.find("{*}ddList")) is not None:
        index = parse_int(find_value(menu, "{*}result") or find_value(menu, "{*}default"), 0, minimum=0)
        return "".join(get_attribute(entry, "val") or "" for entry in menu.findall("{*}listEntry")[index : index + 1])
    return find_value(form, "{*}textInput/{*}default") or ""
