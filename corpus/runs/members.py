"""Turns a container into items of work, one a member, within the limits on unpacking.

The members of a ZIP file are read where they are. Any other container can only be read from its start, so one
worker stages its members in the output, and all workers take them from there.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from actors.protocol import AbortError, Split
from corpus.config import Config
from corpus.errors import DocumentError
from corpus.model.document import Document, Problem
from corpus.runs.inputs import INSIDE, Input, Member, Single
from corpus.runs.items import Closing, Whole, whole
from corpus.stages.read import containers, formats
from corpus.stages.read.source import Source
from corpus.store.dataset import cannot_write, staged_file
from corpus.util.location import Location
from corpus.util.timing import StageTimer

CONTAINER = "container"  # the kind of its own row's problem
HOLDERS = (*containers.FORMATS, formats.MAIL)
STAGED_BYTES = 16_000_000  # of members, in one file
SECONDS_A_BYTE = 1e-6  # at the most, for bzip2


class Unpacker:
    def __init__(self, item: Input, config: Config, staging: Location, timer: StageTimer) -> None:
        self._item, self._config, self._staging, self._timer = item, config, staging, timer
        own = item.within if isinstance(item.within, Member) else None
        self._depth = own.depth if own else 0
        self._allowance = own.allowance if own else config.limits.unpacked_bytes(item.size or 0)
        self._most = min(int(config.limits.file_mb * 1e6), self._allowance)
        self._damage: Problem | None = None

    def container(self, file: IO[bytes], document: Document) -> Split | None:
        name = self._item.source.rpartition("/")[2]
        is_record = isinstance(self._item.within, Member) and self._item.within.is_record
        if is_record or not (mime := containers.container_format(file, name)):
            return None
        document.mime = mime
        if isinstance(self._item.within, Single):
            raise DocumentError(CONTAINER, "holds other documents. Hand them over one by one, or use `corpus run`.")
        self._timer.heartbeat(self._most * SECONDS_A_BYTE)
        members = containers.members_of(file, mime, name, self._config.read.text_column, self._most, not self._depth)
        parts = self._parts(members)
        count = f"{len(parts):,} {'record' if mime in (formats.JSONL, formats.PARQUET) else 'member'}"
        problem = Problem(CONTAINER, f"is a container of {count}{'s' * (len(parts) != 1)}, which have their own rows.")
        return Split(parts, Closing(self._item, mime, self._damage or problem))

    def attachments(self, source: Source, document: Document) -> Split | None:
        if not source.data or source.format.mime != formats.MAIL:
            return None
        from corpus.stages.read.mail import attachments

        if isinstance(self._item.within, Single):
            message = "The attachment {} is not read. Hand it over by itself, or use `corpus run`."
            document.warnings += [Problem("attachment", message.format(name)) for name, _ in attachments(source)]
            return None
        parts = self._parts(containers.Member(name, data) for name, data in attachments(source))
        return Split(parts, replace(whole(self._item, annotates=False), is_opened=True)) if parts else None

    def _parts(self, members: Iterator[containers.Member]) -> list[Whole]:
        """What is before the damage in a damaged container is kept. Nothing is, of one that passes a limit."""
        inputs: list[Input] = []
        try:
            inputs.extend(self._staged(self._limited(members)))
        except DocumentError as error:
            if error.kind != "corrupt":
                raise
            self._damage = Problem(error.kind, error.message)
        total = sum(item.size or 0 for item in inputs)
        for number, item in enumerate(inputs):  # nested containers share what is left
            assert isinstance(item.within, Member)
            share = (self._allowance - total) * (item.size or 0) // max(total, 1)
            inputs[number] = replace(item, within=item.within._replace(allowance=share))
        return [whole(item, self._config.annotate.enabled) for item in inputs]

    def _limited(self, members: Iterator[containers.Member]) -> Iterator[containers.Member]:
        limits, total = self._config.limits, 0
        for count, member in enumerate(members, 1):
            total += member.size or len(member.data)
            if self._depth >= limits.nesting:
                raise DocumentError("too_large", f"is inside {self._depth} containers, which is limits.nesting.")
            if count > limits.members:
                raise DocumentError("too_large", f"has over {limits.members:,} members, which is limits.members.")
            if total > self._allowance:
                allowed = f"{self._allowance / 1e6:,.0f} MB"
                raise DocumentError(
                    "too_large", f"unpacks to over {allowed}, which is what limits.unpack_ratio allows."
                )
            if not count % 1000 or len(member.data) > STAGED_BYTES:
                self._timer.heartbeat(self._most * SECONDS_A_BYTE)
            yield member

    def _staged(self, members: Iterator[containers.Member]) -> Iterator[Input]:
        names: Counter[str] = Counter()
        file, gathered = staged_file(self._staging), bytearray()
        try:
            for member in members:
                name = member.name.removeprefix("./").lstrip("/").encode(errors="backslashreplace").decode()
                name = name.replace(INSIDE, "!_/")
                while names[name]:  # an archive may have one name twice
                    names[name] += 1
                    name = f"{name}~{names[name]}"
                names[name] += 1
                place = Member(
                    self._item.source + INSIDE + name, self._depth + 1, 0, len(gathered), member.entry, member.is_record
                )
                location = file if member.entry is None else self._item.location
                yield Input(location, member.size or len(member.data), self._item.modified, place)
                gathered += member.data
                if len(gathered) > STAGED_BYTES:
                    self._write(file, gathered)
                    file, gathered = staged_file(self._staging), bytearray()
        finally:
            self._write(file, gathered)

    def _write(self, file: Location, data: bytearray) -> None:
        try:
            file.write(data)
        except OSError as error:
            raise AbortError(cannot_write(self._staging, error)) from None
