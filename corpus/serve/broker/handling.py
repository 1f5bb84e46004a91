"""What comes of one message: a reply, or the queue that it must go on to. Nothing here talks to the broker."""

import errno
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from actors.protocol import Failure
from corpus.errors import DocumentError, RunError, UsageError
from corpus.export.formats import FORMATS, validate_format
from corpus.export.names import short_hash
from corpus.serve.broker.folders import Folders
from corpus.serve.broker.messages import Reply, Request, Trouble
from corpus.serve.config_resolver import ConfigResolver, RequestOptions
from corpus.serve.tasks import DATASET_FORMAT, ServiceResult, ServiceTask
from corpus.serve.worker_pool import WorkerPool
from corpus.store.dataset import DatasetFolder
from corpus.store.lock import DatasetBusyError
from corpus.store.manifest import MANIFEST
from corpus.store.record import validate_table_name
from corpus.store.writer import DOCUMENTS
from corpus.util.location import Location

MOST_ATTEMPTS = 10  # the guard catches what a document does, so this many ends of whole workers are no chance
LOCK_RETRY_SECONDS = 0.1
_BAD_NAMES = (errno.ENAMETOOLONG, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.ELOOP)


class Message(NamedTuple):
    step: str  # whose queue it came from
    body: bytes
    correlation_id: str | None
    reply_to: str | None
    is_redelivered: bool

    @property
    def key(self) -> bytes:
        """The same in every delivery, and at every step."""
        return repr((self.correlation_id, self.reply_to)).encode() + self.body


class Handler:
    def __init__(
        self, resolver: ConfigResolver, pool: WorkerPool, folders: Folders, steps: Collection[str], format: str
    ) -> None:
        self._resolver, self._pool, self._folders, self._steps, self._format = resolver, pool, folders, steps, format
        self._is_dataset_prepared = False

    def handle(self, message: Message) -> Reply | str:
        """Raises RunError or AbortError where this worker cannot go on, and another should have the message."""
        kept, request = self._folders.note(message.key, "reply"), None
        try:
            if message.is_redelivered and kept.exists():  # all was done but the acknowledgement
                with suppress(FileNotFoundError):
                    return Reply.model_validate_json(kept.read_bytes())
            request = Request.model_validate_json(message.body.removeprefix(b"\xef\xbb\xbf"))
            with self._folders.note(message.key, message.step).open("ab") as attempts:
                if attempts.tell() >= MOST_ATTEMPTS:
                    return _rejected(request, "poison", f"It was begun {MOST_ATTEMPTS} times, and never finished.")
                attempts.write(b".")
            outcome = self._carry_out(request, message)
            if isinstance(outcome, Reply):
                self._folders.write(kept, outcome.model_dump_json().encode())
            return outcome
        except ValidationError as invalid:
            causes = (f"{'.'.join(map(str, own['loc'])) or 'the body'}: {own['msg']}" for own in invalid.errors()[:5])
            return _rejected(None, "malformed", "; ".join(causes))
        except UsageError as error:
            return _rejected(request, "refused", str(error))
        except OSError as error:
            if error.errno in _BAD_NAMES:
                return _rejected(request, "refused", f"Its result cannot have its name in OUT: {error.strerror}.")
            with suppress(OSError):  # no fault of the message, so it is not held against it
                self._folders.note(message.key, message.step).unlink()
            raise RunError(f"Cannot write to the folder OUT: {error}") from None

    def forget(self, message: Message, is_finished: bool) -> None:
        """Once it is acknowledged."""
        for ending in (message.step, *(("reply", "row") if is_finished else ())):
            with suppress(OSError):
                self._folders.note(message.key, ending).unlink()

    def _carry_out(self, request: Request, message: Message) -> Reply | str:
        file, source = self._folders.input(request.file)
        stages = ",".join(request.stages) or "read" if isinstance(request.stages, list) else request.stages
        options = RequestOptions(request.preset, request.template, stages)
        task, result = self._task(request, options, file, source)
        target, row = self._folders.output(result), self._folders.note(message.key, "row")
        task = replace(task, does_ocr="ocr" in self._steps, read_only="annotate" not in self._steps)
        try:
            # A row is missing if the message came twice and the other one is finished. The file is then read again.
            # So it is if the row is not Parquet, as in the format of release 0.1.
            with suppress(FileNotFoundError):
                if message.step == "annotate" and (stored := row.read_bytes()).startswith(b"PAR1"):
                    task = replace(task, data=stored, is_row=True)
            answer = self._pool.run(task if task.is_row else replace(task, data=_content(file, task)))
        except DocumentError as error:
            answer = self._pool.processor.handle_failure(task, Failure(error.kind, error.message))
        if answer.status in ("ocr", "annotate"):
            if answer.data:
                self._folders.write(row, answer.data)
            return answer.status
        has_result = answer.data or not answer.error
        if has_result:
            self._folders.write(target, answer.data)
        else:
            target.unlink(missing_ok=True)  # that of an earlier version of the file
        return _reply(request, answer, result if has_result else None)

    def _task(self, request: Request, options: RequestOptions, file: Path, source: str) -> tuple[ServiceTask, str]:
        """With the name of its result."""
        resolved, name = self._resolver.resolve(options), checked_result_format(request.format or self._format)
        if name == DATASET_FORMAT:
            self._prepare_dataset(task := ServiceTask(str(file), b"", resolved))
            return task, f"{DATASET_FORMAT}/{DOCUMENTS}/{short_hash(source)}.parquet"
        task = ServiceTask(source, b"", resolved, name, validate_table_name(request.table or "tokens"))
        resolved.require(FORMATS[name].required_stage if name in FORMATS else None, name)
        ending = FORMATS[name].extension if name in FORMATS else f"{task.table}.{name}"
        # Other choices give another result, which must not replace one that a client has yet to read.
        return task, f"{source}.{_options_hash(options)}.{ending}" if any(options) else f"{source}.{ending}"

    def _prepare_dataset(self, task: ServiceTask) -> None:
        """Create or migrate OUT/dataset before this worker first writes to it."""
        dataset = DatasetFolder(Location(str(self._folders.output(DATASET_FORMAT))))
        while not self._is_dataset_prepared or not (dataset.root / MANIFEST).exists():
            schema = self._pool.processor.document_processor(task).schema
            try:
                dataset.prepare_for_workers(task.resolved.config.dataset_settings(), schema)
                self._is_dataset_prepared = True
            except DatasetBusyError:  # Another worker is doing the same.
                time.sleep(LOCK_RETRY_SECONDS)
            except UsageError as error:  # The request is not to blame, so it must stay in the queue.
                raise RunError(str(error)) from None


def _options_hash(options: RequestOptions) -> str:
    """This is part of the names of results, so the hashed text must never change."""
    preset, template, stages = options
    return short_hash(f"Choice({preset=}, {template=}, {stages=})")[:8]


def checked_result_format(name: str) -> str:
    return DATASET_FORMAT if name.lower() == DATASET_FORMAT else validate_format(name)


def _content(file: Path, task: ServiceTask) -> bytes:
    try:
        if not file.is_file():  # opening a pipe would wait for ever
            raise DocumentError("vanished", "is not a file in the folder IN.")
        task.resolved.config.limits.check_size(file.stat().st_size)
        return file.read_bytes()
    except OSError as error:
        raise DocumentError("unreadable", f"cannot be read: {error.strerror}.") from None


def _reply(request: Request, answer: ServiceResult, result: str | None) -> Reply:
    error = answer.error and {"kind": answer.error.kind, "message": answer.error.message}
    about = {"status": answer.status, "error": error, "pages": answer.pages, "review": answer.review}
    return Reply.model_validate({"file": request.file, "result": result} | about)


def _rejected(request: Request | None, kind: str, message: str) -> Reply:
    return Reply(
        file=request.file if request else None, status="rejected", error=Trouble(kind=kind, message=message[:1000])
    )
