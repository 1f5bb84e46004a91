"""What a template may say. Reading one checks it, and compiles its patterns."""

import re
import tomllib
from importlib import import_module
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic import Field as Setting
from stdnum.util import get_number_modules

from corpus.errors import UsageError
from corpus.stages.fields import patterns
from corpus.stages.fields.patterns import VALUE_KINDS, Vocabulary

TYPES = ("text", "identifier", "area", *VALUE_KINDS)
ANCHOR = "anchor"  # in place of a section: the words that open an item of a group


def _compiled(source: Any, info: ValidationInfo) -> patterns.Pattern:
    if not isinstance(source, str):
        raise ValueError("a pattern is a string")
    pattern: patterns.Pattern = (info.context or {})["vocabulary"].compile(source)
    return pattern


def _known_section(name: str | None, info: ValidationInfo) -> str | None:
    if name not in (known := [ANCHOR, *(info.context or {})["sections"]]):
        raise ValueError(f"there is no section {name!r}, only {', '.join(known)}")
    return name


Pattern = Annotated[patterns.Pattern, PlainValidator(_compiled)]
SectionName = Annotated[str | None, BeforeValidator(_known_section), Setting(alias="in")]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)


class Section(Part):
    start: Pattern | None = Setting(None, alias="from")
    end: Pattern | None = Setting(None, alias="to")
    length: int | None = Setting(None, gt=0)  # the most characters


class Rule(Part):
    find: Pattern
    section: SectionName = None
    when: Pattern | None = None  # in the same sentence
    unless: Pattern | None = None
    not_after: Pattern | None = None
    value: str | None = None  # in place of the capture's; {1} and {2:number} stand for captures
    respectively: bool = False
    doubtful: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_pattern(cls, given: Any) -> Any:
        return {"find": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _check_value(self) -> Self:
        for number, kind in re.findall(r"\{(\d+)(?::(\w+))?\}", self.value or ""):
            if f"c{number}" not in self.find.regex.groupindex or kind not in ("", *TYPES):
                raise ValueError(f"the value {self.value!r} names a capture or a type that does not exist")
        return self


Rules = Annotated[list[Rule], BeforeValidator(lambda given: given if isinstance(given, list) else [given])]


class Field(Part):
    rules: Rules
    type: str = "text"  # or a concept
    section: SectionName = None
    pick: Literal["only", "first", "last", "all", "sum", "largest_amount"] = "only"
    required: bool = False
    check: list[str] = []  # python-stdnum's modules, of which one must accept the value
    replace: list[tuple[Pattern, str]] = []
    shared: bool = False  # by the items that are described together
    inherited: Pattern | None = None  # from the item before, where this is found
    _kinds: list[tuple[str, re.Pattern[str]]] = []

    @model_validator(mode="after")
    def _resolve(self, info: ValidationInfo) -> Self:
        if self.type not in TYPES:
            self._kinds = list((info.context or {})["vocabulary"].kinds_of(self.type))
        if self.pick == "sum" and self.type not in ("money", "number", "area"):
            raise ValueError("only money, numbers and areas have a sum")
        for name in self.check:
            try:
                import_module(f"stdnum.{name}")
            except ImportError:
                known = (vars(module)["__name__"].removeprefix("stdnum.") for module in get_number_modules())
                near = [own for own in known if own[:2] == name[:2]]
                raise ValueError(f"there is no check {name!r}; near it are {', '.join(near) or 'none'}") from None
        return self

    def replaced(self, value: str) -> str:
        for pattern, replacement in self.replace:
            value = pattern.regex.sub(replacement.replace("\\", r"\\"), value)
        return value

    def kind_of(self, words: str) -> str | None:
        return next((kind for kind, pattern in self._kinds if pattern.fullmatch(words)), None)


class Role(Part):
    heading: Pattern | None = None  # stands before the items that have the role
    rules: Rules = []  # each captures a stretch that mentions some of them


class Agents(Part):
    field: str  # of the principal, for the agent's name
    acts_for: Pattern  # stands before the principal
    represented_by: Pattern  # stands before the agent
    also_for_self: Pattern | None = None


class Group(Part):
    anchors: Rules
    fields: dict[str, Field]
    section: SectionName = None
    reach: Literal["paragraph", "next"] = "next"
    named: bool = False  # an anchor is a name, and the same name again is the same item
    together: Pattern | None = None  # all that is between two items which are described together
    each: list[Pattern] = []  # what then opens the description of the first, the second and so on
    roles: dict[str, Role] = {}
    agents: Agents | None = None


class Sum(Part):
    total: str
    parts: list[str]


class Template(Part):
    name: str
    language: str | None = None
    fits: Pattern | None = None
    sections: dict[str, Section] = {}
    fields: dict[str, Field] = {}
    groups: dict[str, Group] = {}
    sums: list[Sum] = []
    _vocabulary: Vocabulary

    @property
    def needs_annotation(self) -> bool:
        return self._vocabulary.has_read_annotation

    @model_validator(mode="after")
    def _check_sums(self, info: ValidationInfo) -> Self:
        self._vocabulary = (info.context or {})["vocabulary"]
        for name in (name for own in self.sums for name in (own.total, *own.parts)):
            if name not in self.fields or self.fields[name].type not in ("money", "number", "area"):
                raise ValueError(f"sums: {name!r} is no field with a number")
        return self


class _Words(BaseModel):
    patterns: dict[str, str] = {}
    concepts: dict[str, Any] = {}
    sections: dict[str, Any] = {}

    @model_validator(mode="after")
    def _check_concepts(self) -> Self:
        def check(place: str, concept: Any) -> None:
            if isinstance(concept, dict) and concept:
                for name, kind in concept.items():
                    check(f"{place}.{name}", kind)
            elif not concept or not isinstance(concept, str | list) or not all(isinstance(own, str) for own in concept):
                raise ValueError(f"{place}: a concept is a pattern, a list of words or a table of concepts")

        for name, concept in self.concepts.items():
            check(f"concepts.{name}", concept)
        return self


def read_template(name: str, source: str) -> Template:
    try:
        values = tomllib.loads(source)
        words = _Words.model_validate(values)
        context = {"vocabulary": Vocabulary(words.patterns, words.concepts), "sections": words.sections}
        rest = {key: value for key, value in values.items() if key not in ("patterns", "concepts")}
        return Template.model_validate({"name": name} | rest, context=context)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"The template {name} is not TOML: {error}") from None
    except ValidationError as invalid:
        lines = [f"{_place(error['loc'])}{error['msg'].removeprefix('Value error, ')}" for error in invalid.errors()]
        raise UsageError("\n  ".join([f"Mistakes in the template {name}:", *lines])) from None


def _place(path: tuple[int | str, ...]) -> str:
    """Rules count from 1."""
    return "".join(f"#{own + 1}" if isinstance(own, int) else f".{own}" for own in path)[1:] + ": " * bool(path)
