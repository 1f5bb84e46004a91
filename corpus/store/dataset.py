"""An output folder, and the only two ways in which its table changes: a part is added, or replaced whole.

Workers write into `.staging`, and only the run that holds the lock moves files into `documents`. A published
part is never merged or deleted: that would break readers, and a kill in between would double rows.
"""

import json
import shlex
import time
import uuid
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc

from corpus.errors import RunError, UsageError
from corpus.store import lock
from corpus.store.parts import open_part, write_part
from corpus.store.schema import FORMAT_VERSION, SCHEMA
from corpus.util.location import Location

MANIFEST, DOCUMENTS, STAGING = "corpus.json", "documents", ".staging"
OWN_NAMES = (MANIFEST, DOCUMENTS, STAGING, lock.NAME)


class Dataset:
    def __init__(self, root: Location) -> None:
        self.root = root

    @classmethod
    @contextmanager
    def reading(cls, name: str) -> Iterator[Self]:
        """Open what a user names as a dataset. It may still be being written."""
        dataset = cls(Location.parse(name))
        try:
            if dataset.settings() is None:
                raise UsageError(f"{dataset.root} is not the output of a run.")
            yield dataset
        except BrokenPipeError:
            raise
        except OSError as error:
            raise UsageError(f"Cannot read {dataset.root}: {error}") from None

    def settings(self) -> dict[str, Any] | None:
        """What its rows were made with; None if this is not an output folder."""
        try:
            manifest = json.loads((self.root / MANIFEST).read())
            version, settings = manifest["format"], dict(manifest["settings"])
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, KeyError, TypeError):
            raise UsageError(f"{self.root / MANIFEST} was not written by Corpus. Choose another output.") from None
        if version > FORMAT_VERSION:
            raise UsageError(f"{self.root} has format {version}, which needs a newer Corpus.")
        return settings

    def require(self, stage: str, purpose: str) -> None:
        if not (self.settings() or {}).get(f"{stage}.enabled"):
            way_out = f"corpus run {shlex.quote(str(self.root))} -o NEW" + " --config scholarly" * (
                stage == "scholarly"
            )
            raise UsageError(
                f"{purpose} needs the stage `{stage}`, which {self.root} was made without. Add it: {way_out}"
            )

    def parts(self) -> list[Location]:
        folder = self.root / DOCUMENTS
        return sorted(folder / info.base_name for info in folder.files() if info.base_name.endswith(".parquet"))

    @contextmanager
    def writing(self, settings: Mapping[str, Any], schema: pa.Schema = SCHEMA) -> Iterator["Writer"]:
        """Open for one run, creating it if need be. Trouble with the disk becomes a RunError."""
        settings = {**settings, **{f"column.{field.name}": str(field.type) for field in list(schema)[len(SCHEMA) :]}}
        try:
            self._check(settings)
            self.root.fs.create_dir(self.root.path)
        except OSError as error:
            raise UsageError(f"Cannot use {self.root} as the output: {error}") from None
        try:
            with lock.locked(self.root) as check_lock:
                self._check(settings)
                self._clear_staging()
                try:
                    yield self._prepare(settings, Writer(self.root, check_lock, schema))
                finally:
                    with suppress(OSError, RunError):  # the next run clears it
                        check_lock()
                        self._clear_staging()
        except OSError as error:
            raise RunError(cannot_write(self.root, error)) from None

    def _check(self, settings: Mapping[str, Any]) -> None:
        earlier = self.settings()
        if earlier is None and (self.root / DOCUMENTS).files(recursive=True):
            raise UsageError(f"{self.root / DOCUMENTS} holds files that Corpus did not write. Choose another output.")
        if earlier is not None and earlier != settings:
            changes = [
                f"{key} was {json.dumps(earlier.get(key))}, now {json.dumps(settings.get(key))}"
                for key in sorted({*earlier, *settings})
                if earlier.get(key) != settings.get(key)
            ]
            raise UsageError(
                f"{self.root} was made with other settings: {'; '.join(changes)}. "
                "Use the same settings, or choose another output."
            )

    def _prepare(self, settings: Mapping[str, Any], writer: "Writer") -> "Writer":
        self.root.fs.create_dir(writer.staging.path)
        if self.settings() is None:
            draft = writer.staging / MANIFEST
            draft.write(manifest_of(settings))
            draft.move(self.root / MANIFEST)
        if not self.parts():  # so that readers find the schema from the start
            self.root.fs.create_dir((self.root / DOCUMENTS).path)
            writer.publish_merged([])
        return writer

    def _clear_staging(self) -> None:
        if (self.root / STAGING).exists():
            self.root.fs.delete_dir((self.root / STAGING).path)


class Writer:
    def __init__(self, root: Location, check_lock: Callable[[], None], schema: pa.Schema) -> None:
        self._schema = schema
        self._run = f"{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{uuid.uuid4().hex[:6]}"
        self._documents, self._check_lock, self._published = root / DOCUMENTS, check_lock, 0
        self.staging = root / STAGING / self._run

    def publish(self, staged: Location, replacing: Location | None = None) -> None:
        self._check_lock()
        self._published += 1
        staged.move(replacing or self._documents / f"part-{self._run}-{self._published:06}.parquet")

    def publish_merged(self, staged: Sequence[Location]) -> None:
        self.publish(self._rewrite(staged, ()))
        for file in staged:
            file.remove()

    def drop_rows(self, part: Location, sources: Collection[str]) -> None:
        self.publish(self._rewrite([part], sources), replacing=part)

    def _rewrite(self, files: Sequence[Location], without: Collection[str]) -> Location:
        target, dropped = staged_file(self.staging), pa.array(list(without), pa.string())
        seconds: Counter[str] = Counter()

        def batches() -> Iterator[pa.RecordBatch]:
            for file in files:
                with open_part(file) as part:
                    seconds.update(part.seconds)
                    for batch in part.groups():
                        kept = batch.filter(pc.invert(pc.is_in(batch["source"], dropped))) if without else batch
                        yield kept.cast(self._schema)

        write_part(target, batches(), seconds, self._schema)
        return target


def manifest_of(settings: Mapping[str, Any]) -> bytes:
    return json.dumps({"format": FORMAT_VERSION, "settings": settings}, indent=2).encode()


def staged_file(staging: Location) -> Location:
    """A new name. It does not end in .parquet, so that no reader's glob finds a half-written file."""
    return staging / f"{uuid.uuid4().hex}.staged"


def cannot_write(place: Location, error: OSError) -> str:
    return f"Cannot write to {place}: {error}. What is done is safe; mend this and run the same command again."
