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
from corpus.store.dataset import DOCUMENTS, MANIFEST, OWN_NAMES, Dataset
from corpus.store.parts import open_part
from corpus.util.location import Location

INSIDE = "!/"  # in a source, between a container and its member
CHARACTERS_A_TOKEN = 6
_WILDCARD = re.compile(r"[*?[]")


class Member(NamedTuple):
    """Where a document is inside its input's location: an archive, or a staged file of unpacked members."""

    source: str
    depth: int  # of containers around it
    allowance: int  # bytes that it may unpack to, if it is a container too
    offset: int = 0
    entry: int | None = None  # of a ZIP file, in place of an offset
    is_record: bool = False


class StoredRow(NamedTuple):
    """A row of an earlier output, in the part that is its input's location."""

    source: str
    group: int
    row: int
    characters: float  # on average, in its group


class Single(NamedTuple):
    """One document that a caller hands over, and that gets one row: a container is not opened."""

    source: str
    data: bytes | None = None  # or else it is at its input's location
    is_row: bool = False  # `data` is its row, made with no stage after layout


@dataclass(frozen=True, slots=True)
class Input:
    location: Location
    size: int | None = None  # None for what is not a regular file, or cannot be examined
    modified: int | None = None  # microseconds since the epoch
    within: Member | StoredRow | Single | None = None

    @property
    def source(self) -> str:
        return self.within.source if self.within else str(self.location)


def find_inputs(arguments: Sequence[str], out: Location) -> dict[str, Input]:
    """Every file once, by its source. Folders are searched in depth, except for the run's own output."""
    own = {os.path.realpath((out / name).path) if out.is_local else str(out / name) for name in OWN_NAMES}
    inputs: dict[str, Input] = {}
    for argument in arguments:
        place, found = Location.parse(argument), False
        try:
            is_output = place != out and _is_output(place)
            items = (
                _rows(place) if is_output else _local(place, argument, own) if place.is_local else _remote(place, own)
            )
            for item in items:
                inputs[item.source], found = item, True
        except OSError as error:
            raise UsageError(f"Cannot list {place}: {error}") from None
        if not found and not place.exists():
            raise UsageError(f"{place} {'matches no file' if _WILDCARD.search(argument) else 'does not exist'}.")
    if not inputs:
        raise UsageError("There is no file in " + ", ".join(str(Location.parse(name)) for name in arguments) + ".")
    return inputs


def _is_output(place: Location) -> bool:
    has_parts = not place.is_local or os.path.isdir((place / DOCUMENTS).path)
    return has_parts and (place / MANIFEST).exists() and Dataset(place).settings() is not None


def _rows(place: Location) -> Iterator[Input]:
    """They keep their sources, so that each can still be traced to its file."""
    for location in Dataset(place).parts():
        with open_part(location) as part:
            for group, batch in enumerate(part.groups(["source", "size", "modified", "content"])):
                tokens = pc.mean(pc.struct_field(batch["content"], "tokens")).as_py() or 0
                columns = batch["source"], batch["size"], batch["modified"].cast("int64")
                for row, (source, size, modified) in enumerate(zip(*(own.to_pylist() for own in columns), strict=True)):
                    yield Input(location, size, modified, StoredRow(source, group, row, CHARACTERS_A_TOKEN * tokens))


def _local(place: Location, argument: str, own: set[str]) -> Iterator[Input]:
    if os.path.lexists(place.path):
        paths: Iterable[str] = [place.path]
    else:  # the pattern is the argument alone: the current folder's name may have brackets
        matches = glob.glob(os.path.expanduser(argument), recursive=True)
        paths = map(os.path.abspath, sorted(matches))
    visited: set[tuple[int, int]] = set()  # folders, since links may lead in a circle
    pending = [(path, os.path.realpath(path)) for path in paths][::-1]
    inside = tuple(f"{name}/" for name in own)
    while pending:
        path, real = pending.pop()
        if real in own or real.startswith(inside):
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
                if real not in own:
                    names = sorted(os.listdir(path), reverse=True)
                    pending += [(f"{path.rstrip('/')}/{name}", f"{real}/{name}") for name in names]
        except OSError:  # a broken link or a closed folder: the worker's attempt gives it a row with the cause
            yield Input(Location(path))


def _remote(place: Location, own: set[str]) -> Iterator[Input]:
    from fsspec.utils import glob_translate

    info = place.fs.get_file_info(place.path)
    files = [info] if info.is_file else place.files(recursive=True)
    if not files and (wildcard := _WILDCARD.search(place.path)):
        folder = place._replace(path=place.path[: wildcard.start()].rpartition("/")[0])
        matches = re.compile(f"{glob_translate(place.path)}|{glob_translate(place.path + '/**')}").match
        files = [info for info in folder.files(recursive=True) if matches(info.path)]
    inside = tuple(f"{name}/" for name in own)
    for info in files:
        location = place._replace(path=info.path)
        if not f"{location}/".startswith(inside):
            yield Input(location, info.size, info.mtime_ns and info.mtime_ns // 1000)
