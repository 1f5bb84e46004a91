"""Finds the files that the arguments of a run name."""

import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow.compute as pc

from corpus.errors import UsageError
from corpus.store.dataset import RESERVED_NAMES, DatasetFolder
from corpus.store.parts import open_part
from corpus.util.location import Location

MEMBER_SEPARATOR = "!/"  # in a source, between a container and its member
CHARACTERS_PER_TOKEN = 6
_WILDCARD = re.compile(r"[*?[]")


class Member(NamedTuple):
    """Where a document is inside the input's location, which is an archive or a staged file of unpacked members."""

    source: str
    depth: int  # the number of containers around it
    max_unpacked_bytes: int  # if it is a container too
    offset: int = 0
    entry: int | None = None  # its index in a ZIP file, used instead of `offset`
    is_record: bool = False
    is_skipped: bool = False  # Only its start is staged, which shows a format that Corpus does not read.


class StoredRow(NamedTuple):
    """A row of an earlier dataset. The input's location is the row's part."""

    source: str
    group: int
    row: int
    characters: float  # the average for its row group


class Standalone(NamedTuple):
    """A document from the Python API or a service. It gets exactly one row, so a container is not opened."""

    source: str
    data: bytes | None = None  # None if it is at the input's location
    is_row: bool = False  # `data` is a Parquet file with its row, from a worker that only read it.


@dataclass(frozen=True, slots=True)
class Input:
    location: Location
    size: int | None = None  # None for what is not a regular file, or cannot be examined
    modified: int | None = None  # microseconds since the epoch
    within: Member | StoredRow | Standalone | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """This is several times faster than a dataclass's default, and a file of records has millions of inputs."""
        return Input, (self.location, self.size, self.modified, self.within)

    @property
    def source(self) -> str:
        return self.within.source if self.within else str(self.location)

    @property
    def is_record(self) -> bool:
        return isinstance(self.within, Member) and self.within.is_record


def find_inputs(arguments: Sequence[str], out: Location) -> dict[str, Input]:
    """Return each file once, by source. Folders are searched recursively, except for the run's own output."""
    excluded = {os.path.realpath((out / name).path) if out.is_local else str(out / name) for name in RESERVED_NAMES}
    inputs: dict[str, Input] = {}
    for argument in arguments:
        location, found = Location.parse(argument), False
        try:
            if location != out and DatasetFolder(location).is_dataset():
                items = _stored_rows(location)
            elif location.is_local:
                items = _local_files(location, argument, excluded)
            else:
                items = _remote_files(location, excluded)
            for item in items:
                inputs[item.source], found = item, True
        except OSError as error:
            raise UsageError(f"Cannot list {location}: {error}") from None
        if not found and not location.exists():
            raise UsageError(f"{location} {'matches no file' if _WILDCARD.search(argument) else 'does not exist'}.")
    if not inputs:
        raise UsageError("There are no files in " + ", ".join(str(Location.parse(name)) for name in arguments) + ".")
    return inputs


def containers_of(source: str) -> Iterator[str]:
    """Yield the sources of the containers around a member, from the innermost outwards."""
    while source := source.rpartition(MEMBER_SEPARATOR)[0]:
        yield source


def _stored_rows(location: Location) -> Iterator[Input]:
    """Yield the rows of an earlier dataset. They keep their sources, so that each can still be traced to its file."""
    for file in DatasetFolder(location).parts():
        with open_part(file) as part:
            for group, batch in enumerate(part.groups(["source", "size", "modified", "content"])):
                tokens = pc.mean(pc.struct_field(batch["content"], "tokens")).as_py() or 0
                columns = batch["source"], batch["size"], batch["modified"].cast("int64")
                for row, (source, size, modified) in enumerate(
                    zip(*(column.to_pylist() for column in columns), strict=True)
                ):
                    yield Input(file, size, modified, StoredRow(source, group, row, CHARACTERS_PER_TOKEN * tokens))


def _local_files(location: Location, argument: str, excluded: set[str]) -> Iterator[Input]:
    if os.path.lexists(location.path):
        paths: Iterable[str] = [location.path]
    else:  # Only the argument is a pattern, because the current folder's name may have brackets.
        matches = glob.glob(os.path.expanduser(argument), recursive=True)
        paths = map(os.path.abspath, sorted(matches))
    visited: set[tuple[int, int]] = set()  # folders, because links may form a cycle
    pending = [(path, os.path.realpath(path)) for path in paths][::-1]
    excluded_prefixes = tuple(f"{name}/" for name in excluded)
    while pending:
        path, real = pending.pop()
        if real in excluded or real.startswith(excluded_prefixes):
            continue
        try:
            info = os.stat(path)
            if stat.S_ISREG(info.st_mode):
                yield Input(Location(path), info.st_size, info.st_mtime_ns // 1000)
            elif not stat.S_ISDIR(info.st_mode):
                yield Input(Location(path))
            elif (info.st_dev, info.st_ino) not in visited:
                visited.add((info.st_dev, info.st_ino))
                real = os.path.realpath(path)
                if real not in excluded:
                    names = sorted(os.listdir(path), reverse=True)
                    pending += [(f"{path.rstrip('/')}/{name}", f"{real}/{name}") for name in names]
        except OSError:  # This is a broken link or an unreadable folder. A worker will give it a row with the cause.
            yield Input(Location(path))


def _remote_files(location: Location, excluded: set[str]) -> Iterator[Input]:
    from fsspec.utils import glob_translate

    info = location.fs.get_file_info(location.path)
    files = [info] if info.is_file else location.files(recursive=True)
    if not files and (wildcard := _WILDCARD.search(location.path)):
        folder = location._replace(path=location.path[: wildcard.start()].rpartition("/")[0])
        matches = re.compile(f"{glob_translate(location.path)}|{glob_translate(location.path + '/**')}").match
        files = [info for info in folder.files(recursive=True) if matches(info.path)]
    excluded_prefixes = tuple(f"{name}/" for name in excluded)
    for info in files:
        file = location._replace(path=info.path)
        if not f"{file}/".startswith(excluded_prefixes):
            yield Input(file, info.size, info.mtime_ns // 1000 if info.mtime_ns else None)
