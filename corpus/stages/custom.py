"""The user's own stages. Each sees a finished document, and adds columns to its row."""

import hashlib
import importlib.util
import sys
import traceback
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import pyarrow as pa

from corpus.config import Config, OwnStage
from corpus.errors import DocumentError, RunError, UsageError
from corpus.resources.storage import Resource, ensure_cached
from corpus.store.flat import FLAT
from corpus.store.schema import SCHEMA, with_columns
from corpus.util.cache import cache_folder
from corpus.util.timing import StageTimer

if TYPE_CHECKING:
    from corpus.api.dataset import Document

_KEY = "stage-{:03}"  # among the models of a run


class Stage(Protocol):
    """Made once in each worker, with the `options` of the settings."""

    columns: ClassVar[Mapping[str, pa.DataType]]

    def __call__(self, document: "Document", /) -> Mapping[str, Any]:
        """A value for each of `columns`. One that is left out is null."""


def stage_models(config: Config) -> dict[str, Resource]:
    """As a model, a stage's code goes to the nodes of a cluster, and a change to it makes a rerun do all again."""
    return {_KEY.format(number): _as_model(stage) for number, stage in enumerate(config.stages)}


def _as_model(stage: OwnStage) -> Resource:
    place, _, name = stage.use.rpartition(":")
    try:
        spec = None if place.endswith(".py") else importlib.util.find_spec(place)
        file = Path(spec.origin if spec and spec.origin else place)
        code = file.read_bytes()
    except (OSError, ImportError):
        raise UsageError(f"The stage {stage.use} is in no file and no module that can be imported.") from None
    digest = hashlib.sha256(f"{file.name} {name} {stage.options}".encode() + code).hexdigest()[:16]

    def make(scratch: Path) -> Path:
        (scratch / digest).mkdir()
        (scratch / digest / file.name).write_bytes(code)
        return scratch / digest

    ensure_cached(folder := cache_folder() / "stages" / digest, make)
    return Resource(name, "yours", folder, digest)


class OwnStages:
    def __init__(self, config: Config, models: Mapping[str, Resource]) -> None:
        self._settings = config.stages
        self._classes = [_class_of(own, models[_KEY.format(number)]) for number, own in enumerate(config.stages)]
        fields = list[pa.Field]()
        for own, kind in zip(self._settings, self._classes, strict=True):
            taken = {*SCHEMA.names, *FLAT["documents"].of(pa.RecordBatch.from_pylist([], SCHEMA)).column_names}
            for name, column in kind.columns.items():
                if name.lower() in taken or any(field.name.lower() == name.lower() for field in fields):
                    raise UsageError(f"The stage {own.use} has a column {name}, and that name is taken.")
                fields.append(pa.field(name, column))
        self.schema = with_columns(fields)

    def completed(self, row: pa.RecordBatch, timer: StageTimer) -> pa.RecordBatch:
        """A stage sees the columns of those before it. A row that is not `ok` gets nulls."""
        if not self._classes:
            return row
        from corpus.api.dataset import Document

        for number, kind in enumerate(self._classes):
            columns = pa.schema(kind.columns)
            made = pa.RecordBatch.from_pylist([{}], columns)
            if row["status"][0].as_py() == "ok":
                with timer.loading():
                    stage = self._made[number]
                try:
                    with timer.stage(kind.__name__):
                        values = stage(Document(row))
                        if unknown := values.keys() - set(columns.names):
                            raise ValueError(f"{', '.join(sorted(unknown))} is not among its columns")
                        made = pa.RecordBatch.from_pylist([values], columns)
                except Exception as error:
                    raise DocumentError("stage", f"failed in the stage {kind.__name__}: {_cause(error)}") from None
            row = pa.record_batch([*row.columns, *made.columns], pa.schema([*row.schema, *columns], SCHEMA.metadata))
        return row

    @cached_property
    def _made(self) -> list[Stage]:
        try:
            return [kind(**own.options) for kind, own in zip(self._classes, self._settings, strict=True)]
        except Exception as error:
            raise RunError(f"A stage could not be made with its options: {_cause(error)}") from None


def _class_of(stage: OwnStage, model: Resource) -> type[Stage]:
    place, _, name = stage.use.rpartition(":")
    try:
        if place.endswith(".py"):
            spec = importlib.util.spec_from_file_location(f"stage_{model.digest}", model.folder / Path(place).name)
            assert spec and spec.loader
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
        else:
            module = importlib.import_module(place)
        kind: type[Stage] = getattr(module, name)
        if not len(pa.schema(kind.columns)):
            raise ValueError("it has no columns")
    except Exception as error:
        raise UsageError(f"Cannot load the stage {stage.use}: {_cause(error)}") from None
    return kind


def _cause(error: Exception) -> str:
    own = [frame for frame in traceback.extract_tb(error.__traceback__)[1:] if frame.filename.endswith(".py")]
    place = f" ({Path(own[0].filename).name}, line {own[0].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"
