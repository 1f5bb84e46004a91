"""Processes one request from a queue. This module never talks to the broker."""

import codecs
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
from corpus.serve.broker.folders import SharedFolders
from corpus.serve.broker.messages import ErrorDetails, QueueReply, QueueRequest
from corpus.serve.config_resolver import ConfigResolver, RequestOptions
from corpus.serve.tasks import DATASET_FORMAT, ServiceResult, ServiceTask
from corpus.serve.worker_pool import WorkerPool
from corpus.store.dataset import DatasetFolder
from corpus.store.lock import DatasetBusyError
from corpus.store.manifest import MANIFEST
from corpus.store.record import validate_table_name
from corpus.store.writer import DOCUMENTS
from corpus.util.location import Location

# The guard contains the crashes that a document causes. So if a whole worker dies this many times during the same
# request, it is no coincidence, and the request is rejected.
MAX_ATTEMPTS = 10
MAX_VALIDATION_ERRORS = 5  # A reply lists at most this many.
MAX_REJECTION_LENGTH = 1000  # characters
LOCK_RETRY_SECONDS = 0.1
_PARQUET_MAGIC = b"PAR1"
_BAD_PATH_ERRNOS = (errno.ENAMETOOLONG, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.ELOOP)


class Delivery(NamedTuple):
    """A message as the broker delivered it."""

    step: str  # the step whose queue the message came from
    body: bytes
    correlation_id: str | None
    reply_to: str | None
    is_redelivered: bool

    @property
    def key(self) -> bytes:
        """Return a key that identifies the request. It is the same in every delivery and at every step."""
        return repr((self.correlation_id, self.reply_to)).encode() + self.body


class RequestHandler:
    def __init__(
        self,
        resolver: ConfigResolver,
        pool: WorkerPool,
        folders: SharedFolders,
        steps: Collection[str],
        default_format: str,
    ) -> None:
        self._resolver, self._pool, self._folders = resolver, pool, folders
        self._steps, self._default_format = steps, default_format
        self._is_dataset_prepared = False

    def handle(self, delivery: Delivery) -> QueueReply | str:
        """Process a request. Return its reply, or the name of the step whose queue it must go to next.

        Raise RunError or AbortError if this worker cannot continue, so that another worker gets the request.
        """
        reply_file, request = self._folders.state_file(delivery.key, "reply"), None
        try:
            if delivery.is_redelivered and reply_file.exists():  # Only the acknowledgement was missing.
                with suppress(FileNotFoundError):
                    return QueueReply.model_validate_json(reply_file.read_bytes())
            request = QueueRequest.model_validate_json(delivery.body.removeprefix(codecs.BOM_UTF8))
            with self._folders.state_file(delivery.key, delivery.step).open("ab") as attempts:  # one byte each
                if attempts.tell() >= MAX_ATTEMPTS:
                    return _build_rejection(
                        request, "poison", f"The request was started {MAX_ATTEMPTS} times, but never finished."
                    )
                attempts.write(b".")
            outcome = self._process(request, delivery)
            if isinstance(outcome, QueueReply):
                self._folders.write(reply_file, outcome.model_dump_json().encode())
            return outcome
        except ValidationError as invalid:
            problems = invalid.errors()[:MAX_VALIDATION_ERRORS]
            causes = (f"{'.'.join(map(str, problem['loc'])) or 'the body'}: {problem['msg']}" for problem in problems)
            return _build_rejection(None, "malformed", "; ".join(causes))
        except UsageError as error:
            return _build_rejection(request, "refused", str(error))
        except OSError as error:
            if error.errno in _BAD_PATH_ERRNOS:
                return _build_rejection(
                    request, "refused", f"The result's file name cannot be used in OUT: {error.strerror}."
                )
            with suppress(OSError):  # The request is not to blame, so its count of attempts is reset.
                self._folders.state_file(delivery.key, delivery.step).unlink()
            raise RunError(f"Cannot write to the folder OUT: {error}") from None

    def delete_state(self, delivery: Delivery, is_finished: bool) -> None:
        """Delete the state files that a request no longer needs. Call this after the message is acknowledged."""
        extensions = [delivery.step]
        if is_finished:
            extensions += ["reply", "row"]
        for extension in extensions:
            with suppress(OSError):
                self._folders.state_file(delivery.key, extension).unlink()

    def _process(self, request: QueueRequest, delivery: Delivery) -> QueueReply | str:
        file, source = self._folders.resolve_input(request.file)
        stages = request.stages
        if isinstance(stages, list):
            stages = ",".join(stages) or "read"  # An empty list asks for reading only.
        options = RequestOptions(request.preset, request.template, stages)
        task, result_name = self._build_task(request, options, file, source)
        target, row_file = self._folders.resolve_output(result_name), self._folders.state_file(delivery.key, "row")
        task = replace(task, does_ocr="ocr" in self._steps, read_only="annotate" not in self._steps)
        try:
            # The row file is missing if the request was delivered twice and the other delivery has finished. A row
            # file from release 0.1 is not Parquet. In both cases, the input file is read again.
            with suppress(FileNotFoundError):
                if delivery.step == "annotate" and (stored_row := row_file.read_bytes()).startswith(_PARQUET_MAGIC):
                    task = replace(task, data=stored_row, is_row=True)
            if not task.is_row:
                task = replace(task, data=_read_input(file, task))
            result = self._pool.run(task)
        except DocumentError as error:
            result = self._pool.processor.handle_failure(task, Failure(error.kind, error.message))
        if result.status in ("ocr", "annotate"):
            if result.data:
                self._folders.write(row_file, result.data)
            return result.status
        has_result = result.data or not result.error
        if has_result:
            self._folders.write(target, result.data)
        else:
            target.unlink(missing_ok=True)  # Remove the result of an earlier version of the file.
        return _build_reply(request, result, result_name if has_result else None)

    def _build_task(
        self, request: QueueRequest, options: RequestOptions, file: Path, source: str
    ) -> tuple[ServiceTask, str]:
        """Return the task, still without the file's content, and the path of its result relative to OUT."""
        resolved, format_name = (
            self._resolver.resolve(options),
            validate_result_format(request.format or self._default_format),
        )
        if format_name == DATASET_FORMAT:
            self._prepare_dataset(task := ServiceTask(str(file), b"", resolved))
            return task, f"{DATASET_FORMAT}/{DOCUMENTS}/{short_hash(source)}.parquet"
        task = ServiceTask(source, b"", resolved, format_name, validate_table_name(request.table or "tokens"))
        resolved.require(FORMATS[format_name].required_stage if format_name in FORMATS else None, format_name)
        extension = FORMATS[format_name].extension if format_name in FORMATS else f"{task.table}.{format_name}"
        # Other options give another result, which must not replace one that a client has not read yet.
        return task, f"{source}.{_options_hash(options)}.{extension}" if any(options) else f"{source}.{extension}"

    def _prepare_dataset(self, task: ServiceTask) -> None:
        """Create or migrate OUT/dataset before this worker first writes to it."""
        dataset = DatasetFolder(Location(str(self._folders.resolve_output(DATASET_FORMAT))))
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
    """Return the hash that goes into a result's file name. The hashed text must never change."""
    preset, template, stages = options
    return short_hash(f"Choice({preset=}, {template=}, {stages=})")[:8]


def validate_result_format(format_name: str) -> str:
    """Return the normalised name of an export format or of `dataset`. Raise UsageError for any other name."""
    return DATASET_FORMAT if format_name.lower() == DATASET_FORMAT else validate_format(format_name)


def _read_input(file: Path, task: ServiceTask) -> bytes:
    try:
        if not file.is_file():  # Opening a named pipe would block forever.
            raise DocumentError("vanished", "is not a file in the folder IN.")
        task.resolved.config.limits.check_size(file.stat().st_size)
        return file.read_bytes()
    except OSError as error:
        raise DocumentError("unreadable", f"cannot be read: {error.strerror}.") from None


def _build_reply(request: QueueRequest, result: ServiceResult, result_name: str | None) -> QueueReply:
    error = {"kind": result.error.kind, "message": result.error.message} if result.error else None
    details = {"status": result.status, "error": error, "pages": result.pages, "review": result.review}
    return QueueReply.model_validate({"file": request.file, "result": result_name} | details)


def _build_rejection(request: QueueRequest | None, kind: str, reason: str) -> QueueReply:
    error = ErrorDetails(kind=kind, message=reason[:MAX_REJECTION_LENGTH])
    return QueueReply(file=request.file if request else None, status="rejected", error=error)
