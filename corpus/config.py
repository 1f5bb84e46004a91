"""Settings: a preset or a TOML file, then overrides from the command line, validated as a whole."""

import difflib
import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from corpus.errors import DocumentError, UsageError

_PACKAGE = Path(__file__).parent
_PRESET_FOLDERS = (_PACKAGE.parent / "configs" / "presets", _PACKAGE / "presets")  # a checkout, a wheel
_TEMPLATE_FOLDERS = (_PACKAGE.parent / "configs" / "templates", _PACKAGE / "templates")
FREE_UNPACKED_BYTES = 100_000_000

LanguageCode = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{2,3}$", to_lower=True)]
# A path that a file names lies beside that file, wherever the command is run.
LocalPath = Annotated[str, AfterValidator(lambda path, info: _beside(path, (info.context or {}).get("folder")))]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class ReadSettings(Section):
    pdf_engine: Literal["pdfium", "pdfminer"] = "pdfium"
    text_column: str | None = None  # of JSONL and Parquet; by default text, content or body


class OcrSettings(Section):
    enabled: bool = True


class CorrectSettings(Section):
    text: Literal["ocr", "all", "none"] = "ocr"


class LayoutSettings(Section):
    """Gaps are in em. Unset, each adapts to the text around it."""

    enabled: bool = True
    word_gap: float | None = Field(default=None, gt=0)  # a wider gap between letters is a space
    column_gap: float | None = Field(default=None, gt=0)  # a wider gap between words may part columns or cells
    line_gap: float | None = Field(default=None, gt=0)  # lines whose baselines are further apart are two paragraphs


class GazetteerSettings(Section):
    path: LocalPath
    label: str | None = None  # for entries without one; by default the file's name
    lemma: bool = False  # match lemmas too
    fold: bool = False  # match without case and accents

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str) else given


class ScholarlySettings(Section):
    enabled: bool = False
    references: LocalPath | None = None  # folders from `corpus train`
    roles: LocalPath | None = None


class TemplateSource(Section):
    """Given as a name or a file, and kept as its text, so that it travels with the settings."""

    name: str
    text: str

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, str):
            return given
        shipped = templates()
        file = shipped.get(given) or Path(_beside(given, (info.context or {}).get("folder")))
        try:
            return {"name": file.stem, "text": file.read_text("utf-8-sig")}
        except (OSError, UnicodeError) as error:
            raise ValueError(f"{given} is neither {' nor '.join(shipped)} nor a file in UTF-8 ({error})") from None


class FieldSettings(Section):
    templates: list[TemplateSource] = []  # a document gets the first that fits it


class AnnotateSettings(Section):
    enabled: bool = True
    engine: Literal["arrays", "int8", "spacy"] = "arrays"
    models: dict[LanguageCode, str] = {}  # language -> a pipeline's folder or installed package
    gazetteers: list[GazetteerSettings] = []  # a later one has the last word
    entities: dict[LanguageCode, LocalPath] = {}  # language -> a folder from `corpus train entities`


class ValueSettings(Section):
    enabled: bool = True
    statements: bool = False  # a table of periods that names no currency is in the document's


class CheckSettings(Section):
    enabled: bool = True


class OwnStage(Section):
    """A class of the user's that adds columns: FILE.py:CLASS, or MODULE:CLASS."""

    use: Annotated[str, AfterValidator(lambda use, info: _stage_beside(use, (info.context or {}).get("folder")))]
    options: dict[str, Any] = {}  # for its constructor

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"use": given} if isinstance(given, str) else given


class Limits(Section):
    """Past one of these a document fails, and the run goes on."""

    file_mb: float = Field(default=2000, gt=0)
    pages: int = Field(default=50_000, gt=0)
    characters: int = Field(default=100_000_000, gt=0, le=500_000_000)  # a row's offsets are 32-bit
    memory_mb: int = Field(default=6000, gt=0)
    stall_seconds: float = Field(default=60, gt=0)  # of CPU, without finishing a page or a batch of text
    cells: int = Field(default=8_000_000, gt=0)  # of one table or sheet
    members: int = Field(default=2_000_000, gt=0)  # of one archive, or records of one file
    nesting: int = Field(default=6, gt=0)  # archives, or mail, within each other
    unpack_ratio: float = Field(default=200, gt=0)  # unpacked size to packed, beyond the first 100 MB

    def unpacked_bytes(self, packed: int) -> int:
        return int(FREE_UNPACKED_BYTES + self.unpack_ratio * packed)

    def check_size(self, size: int) -> None:
        if size > self.file_mb * 1e6:
            raise DocumentError("too_large", f"has {size / 1e6:,.1f} MB; limits.file_mb is {self.file_mb:g}.")

    def check_pages(self, count: int) -> None:
        if count > self.pages:
            raise DocumentError("too_large", f"has {count:,} pages; limits.pages is {self.pages:,}.")


class RunSettings(Section):
    workers: int | None = Field(default=None, gt=0)
    pack_seconds: float | None = Field(default=None, gt=0)
    split_seconds: float | None = Field(default=None, gt=0)


class Config(Section):
    language: LanguageCode | None = None
    detect_language: bool = True
    read: ReadSettings = ReadSettings()
    layout: LayoutSettings = LayoutSettings()
    ocr: OcrSettings = OcrSettings()
    correct: CorrectSettings = CorrectSettings()
    annotate: AnnotateSettings = AnnotateSettings()
    scholarly: ScholarlySettings = ScholarlySettings()
    values: ValueSettings = ValueSettings()
    fields: FieldSettings = FieldSettings()
    check: CheckSettings = CheckSettings()
    stages: list[OwnStage] = []
    limits: Limits = Limits()
    run: RunSettings = RunSettings()

    def result_settings(self) -> dict[str, Any]:
        """The settings that all rows of one output must share, by dotted key.

        Models, gazetteers, templates and stages are left out: a change to one redoes the rows, by their fingerprint.
        """
        apart: dict[str, Any] = dict.fromkeys(("limits", "run", "fields", "stages"), True)
        shared = self.model_dump(exclude=apart | {"annotate": {"models", "gazetteers", "entities"}})
        return dict(_flatten(shared))


def presets() -> dict[str, Path]:
    return {path.stem: path for folder in _PRESET_FOLDERS for path in sorted(folder.glob("*.toml"))}


def templates() -> dict[str, Path]:
    return {path.stem: path for folder in _TEMPLATE_FOLDERS for path in sorted(folder.glob("*.toml"))}


def load_config(name: str = "default", overrides: Mapping[str, Any] | None = None) -> Config:
    """Read a preset or a file, and apply overrides given by dotted key."""
    values = _read(name)
    for key, value in (overrides or {}).items():
        *sections, last = key.split(".")
        table = values
        for section in sections:
            table = table.setdefault(section, {})
            if not isinstance(table, dict):
                raise UsageError(f"Cannot set {key}: {section} is a value, not a section.")
        table[last] = value
    try:
        return Config.model_validate(values, context={"folder": Path(name).expanduser().parent})
    except ValidationError as invalid:
        lines = [line for error in invalid.errors() for line in _explain(error)]
        raise UsageError("\n  ".join([f"Wrong settings (config {name}):", *lines])) from None


def parse_override(assignment: str) -> tuple[str, Any]:
    """Split KEY=VALUE. The value is TOML where it parses as TOML, and a bare string otherwise."""
    key, equals, text = assignment.partition("=")
    if not equals:
        raise UsageError(f"--set takes KEY=VALUE, not {assignment!r}.")
    try:
        return key.strip(), tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), text.strip()


def _read(name: str) -> dict[str, Any]:
    path = presets().get(name) or Path(name).expanduser()
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        raise UsageError(f"{name} is neither a file nor a preset ({', '.join(presets())}).") from None
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {path} as TOML in UTF-8: {error}") from None
    # A model folder that a file names lies beside that file, wherever the command is run.
    for key, value in list(_flatten(values)):
        if key.startswith("annotate.models.") and (folder := path.parent / str(value)).is_dir():
            values["annotate"]["models"][key.split(".")[2]] = str(folder.resolve())
    return values


def _beside(path: str, folder: Path | None) -> str:
    own = Path(path).expanduser()
    return os.path.abspath(folder / own if folder and (folder / own).exists() else own)


def _stage_beside(use: str, folder: Path | None) -> str:
    place, _, name = use.rpartition(":")
    if not place or not name.isidentifier():
        raise ValueError("a stage is FILE.py:CLASS or MODULE:CLASS")
    return f"{_beside(place, folder)}:{name}" if place.endswith(".py") else use


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping) and value:
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _explain(error: Mapping[str, Any]) -> Iterator[str]:
    place = ".".join(str(part) for part in error["loc"] if part != "[key]")
    if error["type"] == "string_pattern_mismatch":
        yield f"{place}: {error['input']!r} is not a language code such as en, es or it."
    elif error["type"] != "extra_forbidden":
        yield f"{place}: {error['msg']}, not {error['input']!r}."
    else:
        known = [key for key, _ in _flatten(Config().model_dump())]
        for key, _ in _flatten({place: error["input"]}):
            (nearest,) = difflib.get_close_matches(key.lower(), known, n=1, cutoff=0)
            yield f"{key} is not a setting. Did you mean {nearest}?"
