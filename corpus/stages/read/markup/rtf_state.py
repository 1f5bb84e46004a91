"""The formats of characters and paragraphs in RTF, which last until the end of their group."""

from dataclasses import dataclass

from corpus.stages.read.markup import roles
from corpus.stages.read.markup.office_text import TextFormat, find_shift
from corpus.stages.read.markup.rtf_story import Story

MAX_LEVELS = 9  # Word has nine outline levels and nine list levels.
DEFAULT_SHIFT = 6  # half points
FORMAT_WORDS = frozenset({
    "f", "af", "dbch", "loch", "hich", "plain", "pard", "dropcapli", "b", "v", "strike", "striked", "caps", "super",
    "sub", "nosupersub", "up", "dn", "deleted", "mvf", "uc", "outlinelevel", "ls", "ilvl", "intbl", "itap",
})  # fmt: skip
_SCRIPTS = {"super": roles.SUPERSCRIPT, "sub": roles.SUBSCRIPT, "nosupersub": None}


@dataclass(slots=True)
class Field:
    code: list[str]
    form_value: str = ""
    has_result: bool = False


@dataclass(slots=True)
class Group:
    story: Story
    capture: list[str] | None = None  # It takes the text instead of the story, as for a label or a field's code.
    field: Field | None = None
    font: int | None = None  # None stands for the default font.
    other_font: int | None = None  # the font for characters of two bytes
    is_double_byte: bool = False
    fallback_length: int = 1  # the number of characters that follow each \u for readers without Unicode
    text_format: TextFormat = TextFormat()  # noqa: RUF009
    is_deleted: bool = False
    is_drop_cap: bool = False  # The paragraph is only the large initial of the next one.
    level: int = 0  # the heading level, or 0
    list_number: int = 0
    list_level: int = 0
    table_depth: int = 0

    def set_format(self, word: str, number: int | None) -> None:
        """Apply one of FORMAT_WORDS."""
        is_on, value = number != 0, number or 0
        match word:
            case "f":
                self.font = number
            case "af" if self.is_double_byte:
                self.other_font = number
            case "dbch" | "loch" | "hich":
                self.is_double_byte = word == "dbch"
            case "plain":
                self.text_format, self.is_deleted = TextFormat(), False
                self.font, self.other_font, self.is_double_byte = None, None, False
            case "pard":
                self.level = self.list_number = self.list_level = self.table_depth = 0
                self.is_drop_cap = False
            case "dropcapli":
                self.is_drop_cap = is_on
            case "b":
                self.text_format = self.text_format._replace(is_bold=is_on)
            case "v":
                self.text_format = self.text_format._replace(is_hidden=is_on)
            case "strike" | "striked":
                self.text_format = self.text_format._replace(is_struck=is_on)
            case "caps":
                self.text_format = self.text_format._replace(is_capitals=is_on)
            case "super" | "sub" | "nosupersub":
                self.text_format = self.text_format._replace(script=_SCRIPTS[word] if is_on else None)
            case "up" | "dn":
                distance = DEFAULT_SHIFT if number is None else number
                self.text_format = self.text_format._replace(shift=find_shift(distance if word == "up" else -distance))
            case "deleted" | "mvf":
                self.is_deleted = is_on
            case "uc":
                self.fallback_length = max(value, 0)
            case "outlinelevel" if 0 <= value < MAX_LEVELS:
                self.level = value + 1
            case "ls":
                self.list_number = value
            case "ilvl":
                self.list_level = min(max(value, 0), MAX_LEVELS - 1)
            case "intbl":
                self.table_depth = self.table_depth or 1
            case "itap":
                self.table_depth = max(value, 0)
