"""Exports the chosen documents of a dataset into a folder."""

import functools
import gc
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import pyarrow.compute as pc

from actors.capacity import affordable_workers
from corpus.errors import RunError, UsageError
from corpus.export import linked
from corpus.export.formats import FLAT_FORMATS, FORMATS, Format, checked_format
from corpus.export.names import distinct_names, file_names, relative_paths
from corpus.export.tables import write_table
from corpus.store.dataset import DOCUMENTS, Dataset
from corpus.store.flat import TABLES
from corpus.store.record import checked_table
from corpus.store.selection import Selection, Shard, in_order
from corpus.util.process_pool import processes

WORKER_BYTES = 1_000_000_000
POOL_BYTES = 4_000_000  # of Parquet, some 300,000 tokens; for fewer, processes do not repay their start
UNGROUPED = "ungrouped"


class Exported(NamedTuple):
    documents: int
    files: int
    left_out: int = 0  # the format has nothing to say of them: they failed, or have no references, say


def export(
    dataset: Dataset,
    chosen: Selection,
    name: str,
    folder: Path,
    tables: Sequence[str] = (),
    group_by: str | None = None,
    workers: int | None = None,
) -> Exported:
    name = checked_format(name)
    _check(dataset, chosen, name, folder, tables, group_by)
    try:
        if name in FLAT_FORMATS:
            return _export_tables(chosen, name, folder, tables)
        size = sum(info.size for info in (dataset.root / DOCUMENTS).files())
        workers = min(workers or (affordable_workers(WORKER_BYTES) if size > POOL_BYTES else 1), len(chosen.shards))
        kind = FORMATS[name]
        if group_by:
            return _export_collections(chosen, _collections(chosen, group_by), folder, workers)
        if kind.one_file:
            with _replacing(folder / kind.one_file) as file:
                file.write(kind.head)
                count = sum(bool(file.write(data)) for _, data in _made(chosen, kind, workers))
            return Exported(count, 1, len(chosen) - count)
        names = file_names(_all_sources(chosen), kind.ending)
        tasks = [(shard, [folder / names[source] for source in shard.sources]) for shard in chosen.shards]
        count = sum(_each(functools.partial(_write_files, kind), tasks, workers))
        return Exported(count, count, len(chosen) - count)
    except OSError as error:
        raise RunError(f"Cannot export to {folder}: {error}") from None


def _check(
    dataset: Dataset, chosen: Selection, name: str, folder: Path, tables: Sequence[str], group_by: str | None
) -> None:
    if name in FORMATS and (stage := FORMATS[name].needs):
        dataset.require(stage, f"The format {name}")
    if tables and name not in FLAT_FORMATS:
        raise UsageError(f"Tables are chosen for {', '.join(FLAT_FORMATS)}; {name} has whole documents.")
    if group_by and name != "jsonld":
        raise UsageError("Only jsonld has collections to group documents into.")
    for table in tables:
        checked_table(table)
    if dataset.root.is_local and folder.resolve().is_relative_to(Path(dataset.root.path, DOCUMENTS).resolve()):
        raise UsageError(f"{folder} holds the dataset's own files. Choose another folder.")
    if dataset.root.is_local and folder.resolve() == Path(dataset.root.path).resolve():
        raise UsageError(f"{folder} is the dataset itself. Choose another folder, such as {folder / name}.")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Give a folder to export into.")
    if not len(chosen):
        raise UsageError(f"No document of {dataset.root} is chosen, so there is nothing to export.")


def _export_tables(chosen: Selection, kind: str, folder: Path, tables: Sequence[str]) -> Exported:
    for name in tables or TABLES:
        with _replacing(folder / f"{name}.{kind}") as file:
            write_table(kind, name, chosen.empty_table(name), functools.partial(chosen.tables, name), file)
    return Exported(len(chosen), len(tables or TABLES))


def _all_sources(chosen: Selection) -> list[str]:
    """Also of the documents that are not chosen, so that a filter does not change the names."""
    return [source for shard in Selection(chosen.parts).shards for source in shard.sources]


def _collections(chosen: Selection, group_by: str) -> dict[str, str]:
    """The name of each source's collection."""
    if group_by == "folder":
        sources = _all_sources(chosen)
        paths = zip(sources, relative_paths(sources), strict=True)
        return {source: path[0] if path[1:] else ["", *source.split("/")][-2] or UNGROUPED for source, path in paths}
    found: dict[str, str | None] = {}
    for shard in chosen.shards:
        values = pc.map_lookup(shard.read(["metadata"])["metadata"], group_by, "first").to_pylist()
        found |= dict(zip(shard.sources, values, strict=True))
    if not any(found.values()):
        raise UsageError(f"Documents are grouped by `folder` or by a key of their metadata, and none has {group_by!r}.")
    return {source: value or UNGROUPED for source, value in found.items()}


def _export_collections(chosen: Selection, collections: Mapping[str, str], folder: Path, workers: int) -> Exported:
    names = distinct_names(set(collections.values()), "jsonld")
    drafts: dict[str, Path] = {}
    count = 0
    folder.mkdir(parents=True, exist_ok=True)
    for source, data in _made(chosen, FORMATS["jsonld"]._replace(writer="linked:as_part"), workers):
        if data:  # there may be more collections than files can be open
            name, count = collections[source], count + 1
            is_new, draft = name not in drafts, drafts.setdefault(name, _draft(folder / names[name]))
            with draft.open("wb" if is_new else "ab") as file:
                file.write((linked.collection_start(name) if is_new else b",\n") + data)
    for name, draft in drafts.items():
        with draft.open("ab") as file:
            file.write(linked.COLLECTION_END)
        draft.replace(folder / names[name])
    return Exported(count, len(drafts), len(chosen) - count)


def _made(chosen: Selection, kind: Format, workers: int) -> Iterator[tuple[str, bytes]]:
    return (pair for pairs in _each(functools.partial(_make, kind), chosen.shards, workers) for pair in pairs)


def _each(work: Any, tasks: Sequence[Any], workers: int) -> Iterator[Any]:
    if workers == 1:
        yield from map(work, tasks)
        return
    with processes(workers) as pool:
        yield from in_order(pool, workers, work, tasks)


def _make(kind: Format, shard: Shard) -> list[tuple[str, bytes]]:
    with _uncollected():
        return [(record.source, kind.of(record)) for record in shard.records()]


def _write_files(kind: Format, task: tuple[Shard, list[Path]]) -> int:
    files = [(path, data) for path, (_, data) in zip(task[1], _make(kind, task[0]), strict=True) if data]
    for path, data in files:
        with _replacing(path) as file:
            file.write(data)
    return len(files)


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file has its name only when it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft(path)
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _draft(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}")


@contextmanager
def _uncollected() -> Iterator[None]:
    """A document is a million small objects with no cycles, which the collector would go through again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
