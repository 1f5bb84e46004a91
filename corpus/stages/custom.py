"""Runs the user's own stages. Each sees a finished document, and adds columns to its row."""

import importlib.util
import sys
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import pyarrow as pa

from corpus.config import Config, CustomStageSettings
from corpus.errors import DocumentError, RunError, UsageError
from corpus.model.document import Document
from corpus.resources.cache import ensure_cached
from corpus.resources.records import USER_LICENCE, Resource, Resources, content_digest
from corpus.stages.base import Context, Stage
from corpus.util.cache import cache_folder
from corpus.util.log import shorten_paths

if TYPE_CHECKING:
    import corpus

_imported_code: dict[str, bytes] = {}  # the source of each stage module, as it was when this process imported it


class UserStage(Protocol):
    """What users implement, under the name `corpus.Stage`. Each worker creates one, with the configured `options`."""

    columns: ClassVar[Mapping[str, pa.DataType]]

    def __call__(self, document: "corpus.Document", /) -> Mapping[str, Any]:
        """Return a value for each of `columns`. A column that is left out is null."""


class CustomStage(Stage):
    """Adapts entry `number` of the setting `stages` to the pipeline."""

    fills = ("custom_columns",)

    def __init__(self, config: Config, resources: Resources, number: int) -> None:
        super().__init__(config, resources)
        self.settings = config.stages[number]
        self._class = _import_class(self.settings, resources.custom_stages[number])
        self.name, self.columns = self._class.__name__, pa.schema(self._class.columns)

    def load(self) -> None:
        try:
            self._instance = self._class(**self.settings.options)
        except Exception as error:
            raise RunError(f"The stage {self.name} could not be created with its options: {_cause(error)}") from error

    def __call__(self, documents: Sequence[Document], context: Context) -> None:
        assert context.to_public
        for document, public in zip(documents, context.to_public(documents), strict=True):
            try:
                values = self._instance(public)
                if unknown := values.keys() - set(self.columns.names):
                    raise ValueError(f"it returned {', '.join(sorted(unknown))}, which is not in its `columns`")
                row = pa.RecordBatch.from_pylist([values], self.columns)
                document.custom_columns.update(zip(self.columns.names, row.columns, strict=True))
            except Exception as error:
                message = f"failed in the stage {self.name}: {_cause(error)}."
                document.fail(DocumentError("stage", message, shorten_paths(traceback.format_exc())))
            context.timer.heartbeat()


def find_stage_file(settings: CustomStageSettings) -> Path:
    location = settings.use.rpartition(":")[0]
    if location.endswith(".py"):
        return Path(location)
    try:
        spec = importlib.util.find_spec(location)
    except ImportError:
        spec = None
    if not spec or not spec.origin:
        raise UsageError(f"Cannot load the stage {settings.use}: there is no module {location}.")
    return Path(spec.origin)


def cache_stage_code(settings: CustomStageSettings) -> Resource:
    """Copy a stage's file into the cache. As a resource, it is sent to the nodes and enters each row's fingerprint."""
    file, class_name = find_stage_file(settings), settings.use.rpartition(":")[2]
    try:
        code = file.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot load the stage {settings.use}: {error.strerror}.") from None
    digest = content_digest(f"{file.name} {class_name} {settings.options}", code)
    folder = ensure_cached(cache_folder() / "stages" / digest, lambda new: (new / file.name).write_bytes(code))
    return Resource(class_name, USER_LICENCE, folder, digest)


def _import_class(settings: CustomStageSettings, code: Resource) -> type[UserStage]:
    location, _, class_name = settings.use.rpartition(":")
    try:
        if location.endswith(".py"):
            module = _import_file(code.folder / Path(location).name, f"stage_{code.digest}")
        else:
            module = _import_module(location)
        stage_class: type[UserStage] = getattr(module, class_name)
        if not len(pa.schema(stage_class.columns)):
            raise ValueError("it has no columns")
    except Exception as error:
        raise UsageError(f"Cannot load the stage {settings.use}: {_cause(error)}") from error
    return stage_class


def _import_file(file: Path, module_name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(module_name, file)
    assert spec and spec.loader
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _import_module(name: str) -> ModuleType:
    """Import a module, or run it again if its file has been edited since this process imported it."""
    module = importlib.import_module(name)
    code = Path(module.__file__ or "").read_bytes()
    if _imported_code.setdefault(name, code) != code:
        # importlib.reload would trust the bytecode cache, which misses an edit within the same second.
        exec(compile(code, str(module.__file__), "exec"), vars(module))
        _imported_code[name] = code
    return module


def _cause(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    user_frames = [frame for frame in frames if frame.filename.endswith(".py") and frame.filename != __file__]
    where = f" ({Path(user_frames[0].filename).name}, line {user_frames[0].lineno})" if user_frames else ""
    return f"{type(error).__name__}: {error}{where}"
