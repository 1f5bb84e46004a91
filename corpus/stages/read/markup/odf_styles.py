"""Reads the styles of an OpenDocument file, with inheritance."""

from corpus.stages.read.markup import roles
from corpus.stages.read.markup.office_text import TextFormat
from corpus.stages.read.markup.role_tree import get_attributes
from corpus.stages.read.symbol_fonts import is_symbol_font
from corpus.stages.read.xml import Element

MAX_STYLE_CHAIN = 50  # the number of styles that are followed through style:parent-style-name


class OdfStyles:
    def __init__(self, *roots: Element) -> None:
        """If several of the `roots` define a style, the last has priority."""
        self._styles: dict[tuple[str | None, str | None], Element] = {}
        self._fonts: dict[str | None, str] = {}
        self.list_styles: dict[str | None, Element] = {}
        self.outline_style = next(roots[0].iter("{*}outline-style"), None)
        for root in roots:
            for element in root.iter("{*}style", "{*}font-face", "{*}list-style"):
                attributes = get_attributes(element)
                if element.tag.endswith("font-face"):
                    self._fonts[attributes.get("name")] = attributes.get("font-family", "")
                elif element.tag.endswith("list-style"):
                    self.list_styles[attributes.get("name")] = element
                else:
                    self._styles[attributes.get("family"), attributes.get("name")] = element
        self._properties: dict[tuple[str, str | None], dict[str, str]] = {}
        self._formats: dict[tuple[TextFormat, str, str], TextFormat] = {}

    def get_properties(self, family: str, name: str | None) -> dict[str, str]:
        """Return the attributes of a style and of its property elements, including those that it inherits."""
        if (key := (family, name)) not in self._properties:
            properties: dict[str, str] = {}
            for _ in range(MAX_STYLE_CHAIN):
                if name is None or (style := self._styles.get((family, name))) is None:
                    break
                for element in (style, *style):
                    properties = get_attributes(element) | properties
                    if font := self.find_font(element):
                        properties.setdefault("font", font)
                name = get_attributes(style).get("parent-style-name")
            self._properties[key] = properties
        return self._properties[key]

    def find_font(self, text_properties: Element | None) -> str:
        attributes = get_attributes(text_properties)
        name = attributes.get("font-name", "")
        return self._fonts.get(name) or name or attributes.get("font-family", "")

    def apply(self, outer: TextFormat, family: str, name: str) -> TextFormat:
        """Return the format of text that has a style, inside text of the format `outer`."""
        if (key := (outer, family, name)) not in self._formats:
            properties, result = self.get_properties(family, name), outer
            if font := properties.get("font"):
                result = result._replace(font=font if is_symbol_font(font) else "")
            if display := properties.get("display"):
                result = result._replace(is_hidden=display == "none")
            if line := properties.get("text-line-through-style"):
                result = result._replace(
                    is_struck=line != "none" and properties.get("text-line-through-type") != "none"
                )
            if transform := properties.get("text-transform"):
                result = result._replace(is_capitals=transform == "uppercase")
            self._formats[key] = result
        return self._formats[key]

    def change_text(self) -> bool:
        """Return whether any style hides, strikes or replaces characters. In most documents, none does."""
        plain = TextFormat()
        return any(self.apply(plain, family, name) != plain for family, name in self._styles if family and name)

    def get_span_role(self, name: str | None) -> roles.ElementRole | None:
        properties = self.get_properties("text", name)
        if position := properties.get("text-position", "").partition(" ")[0].strip("0.%"):
            return roles.SUBSCRIPT if position.startswith(("-", "sub")) else roles.SUPERSCRIPT
        return roles.BOLD if properties.get("font-weight") == "bold" else None
