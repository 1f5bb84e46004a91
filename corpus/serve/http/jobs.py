"""The jobs of the HTTP service, as folders. A job exists once its folder has its name, and is on the disk by then.

`upload` and `job.json` are there from the start, and `log` grows. `result.parquet` and then `status` end it.
"""

import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple

from filelock import FileLock, Timeout

from corpus.errors import UsageError
from corpus.serve.config_resolver import RequestOptions
from corpus.util.location import Location

ID = "[0-9a-f]{32}"
QUEUED, RUNNING, SUCCEEDED, FAILED = "Q:queued", "R:running", "S:succeeded", "F:failed"


class Job(NamedTuple):
    folder: Path
    name: str  # of the uploaded file
    options: RequestOptions
    accepted: float  # seconds since the epoch

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def upload(self) -> Path:
        return self.folder / "upload"

    @property
    def result(self) -> Location:
        return Location(str(self.folder / "result.parquet"))

    @property
    def log(self) -> Path:
        return self.folder / "log"

    @property
    def end(self) -> str | None:
        """SUCCEEDED or FAILED, once it is."""
        with suppress(FileNotFoundError):
            return (self.folder / "status").read_text()
        return None

    def note(self, *lines: str) -> None:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        with self.log.open("a", encoding="utf-8") as log:
            log.writelines(f"{now} {' '.join(line.splitlines())}\n" for line in lines)

    def finish(self, status: str, part: bytes | None) -> None:
        if part:
            self.result.write(part)
        Location(str(self.folder / "status")).write(status.encode())


class Jobs:
    def __init__(self, root: Path) -> None:
        self._jobs, self._scratch = root / "jobs", root / ".scratch"
        self._jobs.mkdir(mode=0o700, exist_ok=True)
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._scratch.mkdir(mode=0o700)

    def add(self, name: str, content: IO[bytes], options: RequestOptions) -> Job:
        draft = Job(self._scratch / secrets.token_hex(16), name, options, time.time())
        draft.folder.mkdir()
        try:
            with Location(str(draft.upload)).writing() as stream:
                shutil.copyfileobj(content, stream)
            with Location(str(draft.folder / "job.json")).writing() as stream:
                stream.write(
                    json.dumps({"name": name, "choice": options._asdict(), "accepted": draft.accepted}).encode()
                )
            draft.note(f"Accepted {name}, of {draft.upload.stat().st_size:,} bytes.")
            _sync(draft.folder)
            job = draft._replace(folder=draft.folder.rename(self._jobs / draft.id))
        except OSError:
            shutil.rmtree(draft.folder, ignore_errors=True)
            raise
        _sync(self._jobs)
        return job

    def get(self, id: str) -> Job | None:
        with suppress(FileNotFoundError):
            if re.fullmatch(ID, id):
                about = json.loads((self._jobs / id / "job.json").read_bytes())
                return Job(self._jobs / id, about["name"], RequestOptions(**about["choice"]), about["accepted"])
        return None

    def unfinished(self) -> list[Job]:
        found = (self.get(folder.name) for folder in self._jobs.iterdir() if not (folder / "status").exists())
        return sorted(filter(None, found), key=lambda job: job.accepted)

    def remove(self, job: Job) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(job.folder.rename(self._scratch / job.id), ignore_errors=True)


@contextmanager
def kept_in(root: Path) -> Iterator[Jobs]:
    lock = FileLock(root / "server.lock")
    try:
        root.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
        jobs = Jobs(root)
    except Timeout:
        raise UsageError(f"Another server keeps its jobs in {root}. Choose another --state.") from None
    except OSError as error:
        raise UsageError(f"Cannot keep jobs in {root}: {error.strerror}. Choose another --state.") from None
    try:
        yield jobs
    finally:
        lock.release()


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
