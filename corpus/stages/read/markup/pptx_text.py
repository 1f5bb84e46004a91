"""Gives roles to the text of a PowerPoint shape, with the formats that it inherits from the layout and the master."""

from collections.abc import Sequence

from corpus.stages.read.markup import roles
from corpus.stages.read.markup.numbering import bullet_label, format_number
from corpus.stages.read.markup.office_text import TextFormat, object_role
from corpus.stages.read.markup.ooxml import TEXT_TAGS, join_scripts
from corpus.stages.read.markup.role_tree import RoleTree
from corpus.stages.read.markup.roles import SKIP, ElementRole, parse_int
from corpus.stages.read.symbol_fonts import decode_symbols, is_symbol_font
from corpus.stages.read.xml import Element, element_text, local_name

TITLE_PLACEHOLDERS = ("title", "ctrTitle")
TRUE = ("1", "true")
_ROLES = {
    **roles.assign_role(SKIP, "pPr rPr spPr nvSpPr nvPicPr blipFill bodyPr lstStyle tblPr tcPr extLst"),
    "br": roles.BREAK, "tbl": roles.TABLE, "tr": roles.ROW, "contentPart": roles.unread_role("handwriting"),
}  # fmt: skip
_NUMBER_FORMATS = {
    "alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman",
    "circleN": "decimalEnclosedCircle", "ea1ChsP": "chineseCounting", "ea1ChtP": "chineseCounting",
}  # fmt: skip
_NUMBER_PATTERNS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


class ShapeRoleMapper:
    def __init__(self, tree: RoleTree, placeholder: str | None, list_styles: Sequence[Element] = ()) -> None:
        """`list_styles` hold the shape's formats for each level of paragraphs. The first has priority."""
        self._tree, self._placeholder, self._list_styles = tree, placeholder, list_styles
        self._counts: dict[int, tuple[object, int]] = {}  # the scheme and the last number of each open level
        self._run_defaults: list[Element] = []

    def __call__(self, element: Element) -> ElementRole | None:
        name = local_name(element)
        if name == "p":
            return self._get_paragraph_role(element)
        if name in ("r", "fld"):
            return self._get_run_role(element)
        if name == "tc":
            self._counts = {}
            is_covered = any(element.get(merge) in TRUE for merge in ("hMerge", "vMerge"))
            spans = parse_int(element.get("rowSpan")), parse_int(element.get("gridSpan"))
            return SKIP if is_covered else ElementRole("cell", spans=spans)
        if name == "oleObj":
            return object_role(element.get("progId", ""))
        if (role := _ROLES.get(name) or self._tree(element)) or element.tag in TEXT_TAGS:
            return role
        return roles.unread_role(f"the element {name}") if (element.text or "").strip() else None

    def _get_format(self, run: Element) -> TextFormat:
        chain = [*run.iterchildren("{*}rPr"), *self._run_defaults]
        settings = {key: value for properties in reversed(chain) for key, value in properties.items()}
        font, baseline = _find_font(chain, "latin"), settings.get("baseline", "").strip("0%")
        return TextFormat(
            font=font if is_symbol_font(font) else "",
            is_struck=settings.get("strike", "noStrike") != "noStrike",
            is_capitals=settings.get("cap") == "all",
            script=(roles.SUBSCRIPT if baseline[0] == "-" else roles.SUPERSCRIPT) if baseline else None,
        )

    def _get_run_role(self, run: Element) -> ElementRole | None:
        text_format, symbol_font = self._get_format(run), _find_font(run.findall("{*}rPr"), "sym")
        if text_format.script:
            join_scripts(run, self._get_format)
        for text in run.iterchildren("{*}t"):
            text.text = text_format.display(text.text or "")
            if symbol_font:  # The font for symbols applies only to the characters of the private use area.
                text.text = "".join(
                    decode_symbols(sign, symbol_font) if sign > "\uf000" else sign for sign in text.text
                )
        return text_format.role

    def _get_paragraph_role(self, element: Element) -> ElementRole:
        chain = element.findall("{*}pPr")
        level = 1 + parse_int(chain[0].get("lvl") if chain else None, 0, minimum=0)
        inherited = [found for style in self._list_styles for found in style.iterchildren(f"{{*}}lvl{level}pPr")]
        self._run_defaults = [found for properties in inherited for found in properties.iterchildren("{*}defRPr")]
        if self._placeholder in TITLE_PLACEHOLDERS:
            return roles.block_role("heading", 1)
        if not element_text(element):
            return roles.BLOCK
        chain += inherited
        bullets = (item.iterchildren("{*}buNone", "{*}buAutoNum", "{*}buChar", "{*}buBlip") for item in chain)
        bullet = next((bullet for found in bullets for bullet in found), None)
        previous = self._counts.get(level)
        self._counts = {depth: count for depth, count in self._counts.items() if depth < level}
        if bullet is None:  # Paragraphs in the body of a slide have bullets unless they turn them off.
            return roles.block_role("list_item", level) if self._placeholder == "body" else roles.BLOCK
        if local_name(bullet) == "buNone":
            return roles.BLOCK
        if local_name(bullet) != "buAutoNum":
            label = bullet_label(decode_symbols(bullet.get("char", ""), _find_font(chain, "buFont")))
            return ElementRole("block", "list_item", level, label)
        style, start = scheme = bullet.get("type", ""), parse_int(bullet.get("startAt"))
        number = previous[1] + 1 if previous and previous[0] == scheme else start
        self._counts[level] = scheme, number
        pattern = next((pattern for ending, pattern in _NUMBER_PATTERNS.items() if style.endswith(ending)), "{}.")
        label = pattern.format(format_number(number, _NUMBER_FORMATS.get(style[:7], "decimal")))
        return ElementRole("block", "list_item", level, label)


def _find_font(chain: Sequence[Element], tag: str) -> str:
    return next((font.get("typeface", "") for item in chain for font in item.iterchildren(f"{{*}}{tag}")), "")
