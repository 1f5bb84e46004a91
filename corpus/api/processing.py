"""The ways to process documents from Python: one in this process, many as a run, or within a Ray Data pipeline."""

import functools
import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pyarrow as pa

from actors.guard import Guard
from actors.protocol import AbortError, Done, Fault
from corpus.api import dataset as opened
from corpus.api.dataset import Dataset, Document
from corpus.config import Config, load_config
from corpus.errors import DocumentError, RunError, UsageError
from corpus.runs import driver
from corpus.runs.executors import budget_of
from corpus.runs.gathering import single_models
from corpus.runs.observer import Observer
from corpus.runs.processor import DocumentProcessor
from corpus.runs.request import Request
from corpus.runs.single import from_bytes, from_file, single_processor
from corpus.store.rows import batch_of
from corpus.util.location import Location
from corpus.util.process_pool import processes

Path: TypeAlias = str | os.PathLike[str]
Settings: TypeAlias = Mapping[str, Any] | None  # by dotted key, as for --set
_ONE_AT_A_TIME = threading.Lock()  # PDFium and the engine are not thread-safe


def process(
    document: Path | bytes,
    *,
    name: str | None = None,
    config: Path = "default",
    settings: Settings = None,
    password: str | None = None,
) -> Document:
    """One file, URI or content, in this process and without Ray. Models stay loaded for the next call.

    `name` becomes its source. Raises DocumentError where a run would give a row that is not `ok`.
    """
    if isinstance(document, bytes | bytearray | memoryview):
        item = from_bytes(name or "document", bytes(document))
    else:
        item = from_file(Location.parse(os.fspath(document)), name)
    with _ONE_AT_A_TIME:
        processor = _processor(load_config(os.fspath(config), settings).model_dump_json(), _password(password))
        try:
            done = processor.process(item, lambda allowance=0.0: None)
        except AbortError as error:
            raise RunError(str(error)) from None
    assert isinstance(done, Done)
    result = Document(batch_of(done.result.row, processor.schema))
    if result.error:
        raise DocumentError(result.error.kind, result.error.message)
    return result


def run(
    inputs: Path | Sequence[Path],
    out: Path,
    *,
    config: Path = "default",
    settings: Settings = None,
    workers: int | None = None,
    sequential: bool = False,
    address: str | None = None,
    retry_failed: bool = False,
    password: str | None = None,
) -> Dataset:
    """As `corpus run`. A document that fails has a row that says so, and raises nothing.

    The run has a process of its own, so it leaves this one's environment and any Ray in it alone.
    """
    if sequential and (workers or address):
        raise UsageError("A run is either sequential, or has workers or an address.")
    names = [os.fspath(own) for own in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    loaded = load_config(os.fspath(config), {**(settings or {}), **({"run.workers": workers} if workers else {})})
    request = Request(names, os.fspath(out), loaded, sequential, retry_failed, _password(password), address)
    with processes(1) as pool:
        try:
            pool.submit(driver.run, request, Observer()).result()
        except (AbortError, RunError, UsageError) as error:
            raise (UsageError if isinstance(error, UsageError) else RunError)(str(error)) from None
    return opened.open(out)


class Processor:
    """For `map_batches` of Ray Data: from the columns `bytes` and `path` to the rows of a dataset.

    As in a run, a document that crashes or hangs its reader gets a failed row, and costs no other.
    """

    def __init__(self, config: Path = "default", settings: Settings = None, password: str | None = None) -> None:
        loaded = load_config(os.fspath(config), settings)
        self._processor = single_processor(loaded, single_models(loaded, Observer()), _password(password))
        self._guard = Guard(self._processor, budget_of(loaded.limits))

    def __call__(self, batch: pa.Table | Mapping[str, Any]) -> pa.Table:
        table = batch if isinstance(batch, pa.Table) else pa.table({key: list(own) for key, own in batch.items()})
        if not {"bytes", "path"} <= set(table.column_names):
            raise UsageError("A batch needs `bytes` and `path`, as read_binary_files(..., include_paths=True) gives.")
        rows = []
        for path, data in zip(table["path"].to_pylist(), table["bytes"], strict=True):
            answer = self._guard.process(item := from_bytes(path, data.as_py() or b""))
            done = self._processor.failed(item, answer) if isinstance(answer, Fault) else answer
            assert isinstance(done, Done)
            rows.append(batch_of(done.result.row, self._processor.schema))
        return pa.Table.from_batches(rows, self._processor.schema)

    def __del__(self) -> None:
        if guard := getattr(self, "_guard", None):
            guard.close()


@functools.lru_cache(maxsize=8)
def _processor(settings: str, password: str | None) -> DocumentProcessor:
    config = Config.model_validate_json(settings)
    return single_processor(config, single_models(config, Observer()), password)


def _password(given: str | None) -> str | None:
    return given or os.environ.get("CORPUS_PDF_PASSWORD")
