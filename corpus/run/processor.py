"""What a worker does with each item, and with the rows of a pack."""

import math
import os
import stat
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from actors.protocol import AbortError, Beat, Done, Fault, Split
from corpus.clock import Clock
from corpus.config import Config
from corpus.document import Document, Problem
from corpus.errors import DocumentError, NotADocumentError, RunError
from corpus.location import Location
from corpus.nlp.models import Model
from corpus.run import shares
from corpus.run.inputs import Input
from corpus.run.items import SECONDS_A_CHARACTER, Join, Share, Whole
from corpus.run.kernels import compile_kernels
from corpus.run.nodes import NodeNeeds, on_this_node
from corpus.run.plan import Fingerprints
from corpus.store.dataset import cannot_write, staged_file
from corpus.store.parts import write_part
from corpus.store.rows import batch_of, document_of, row_of
from corpus.store.tally import Outcome

if TYPE_CHECKING:
    from corpus.pipeline import Pipeline

_WAY_OUT = {
    "memory": " Raise limits.memory_mb and rerun with --retry-failed.",
    "timeout": " Raise limits.stall_seconds and rerun with --retry-failed.",
}


class Step(NamedTuple):
    """Work on one item. The step that finishes a document has its outcome."""

    source: str
    seconds: Mapping[str, float]  # by stage
    outcome: Outcome | None = None
    characters: int = 0  # of prose in the finished document
    fraction: float = 0.0  # of the document, for a share


class Receipt(NamedTuple):
    staged: Location
    size: int
    steps: list[Step]
    seconds: Counter[str]  # by stage, with the writing of the pack
    worker: int  # its process
    began: float  # by that worker's clock
    ended: float


class _Result(NamedTuple):
    step: Step
    row: pa.Buffer | None = None


@dataclass
class DocumentProcessor:
    config: Config
    models: Mapping[str, Model]
    staging: Location
    split_seconds: float = math.inf  # annotation longer than this is shared out
    needs: NodeNeeds | None = None  # on a cluster
    password: str | None = field(default=None, repr=False)
    _pipeline: "Pipeline | None" = field(default=None, init=False, repr=False)

    def check(self) -> None:
        if self.needs:
            self.needs.check(self.staging, self.models)

    def process(self, item: Whole | Share | Join, beat: Beat) -> Done | Split:
        try:
            return self._process(item, Clock(beat))
        except RunError as error:  # a model that does not load is no fault of the document
            raise AbortError(str(error)) from None

    def failed(self, item: Whole | Share | Join, fault: Fault) -> Done:
        message = fault.message + _WAY_OUT.get(fault.kind, "")
        if isinstance(item, Share):
            with self._staging():
                shares.answer(item, Problem(fault.kind, message))
            return Done()
        document = _blank(item.input)
        _fail(document, DocumentError(fault.kind, message))
        return self._done(document, Clock())

    def stage(self, results: Iterable[_Result]) -> Receipt:
        steps: list[Step] = []
        seconds: Counter[str] = Counter()

        def batches() -> Iterator[pa.RecordBatch]:
            cpu = time.thread_time()  # not the wall clock, which runs while the guarded process works
            for step, row in results:
                steps.append(step)
                seconds.update(step.seconds)
                if row is not None:
                    yield batch_of(row)
            seconds.update({"write": time.thread_time() - cpu})

        staged, began = staged_file(self.staging), time.time()
        with self._staging():
            size = write_part(staged, batches(), seconds)
        return Receipt(staged, size, steps, seconds, os.getpid(), began, time.time())

    def _loaded(self, clock: Clock) -> "Pipeline":
        if self._pipeline is None:
            with clock.loading():
                from corpus.pipeline import Pipeline

                models = {language: on_this_node(model) for language, model in self.models.items()}
                compile_kernels(models, announce=lambda: None)
                self._pipeline = Pipeline(self.config, models, self.password)
        return self._pipeline

    @cached_property
    def _fingerprints(self) -> Fingerprints:
        return Fingerprints(self.config, self.models)

    def _process(self, item: Whole | Share | Join, clock: Clock) -> Done | Split:
        pipeline = self._loaded(clock)
        if isinstance(item, Share):
            with self._staging():
                pieces = shares.pieces_in(item)
            tagged = pipeline.tag(pieces, clock)
            with self._staging():
                shares.answer(item, tagged)
            return Done(_Result(Step(item.source, clock.seconds, fraction=item.fraction)))
        document = _blank(item.input)
        try:
            if isinstance(item, Join):
                with self._staging():
                    document = document_of(item.structure.read())
                    parts = list(map(shares.answer_of, item.shares))
            else:
                with clock.stage("read"):
                    data = self._load(item.input, document)
                pieces = pipeline.structure(document, data, clock)
                if SECONDS_A_CHARACTER * sum(len(piece.text) for piece in pieces) > self.split_seconds:
                    with self._staging():
                        return shares.split(item.input, document, pieces, self.staging)
                parts = [pipeline.tag(pieces, clock)]
            pipeline.finish(document, parts, clock)
        except DocumentError as error:
            _fail(document, error)
        return self._done(document, clock)

    def _load(self, item: Input, document: Document) -> bytes:
        limit = self.config.limits.file_mb
        if item.size and item.size > limit * 1e6:
            raise DocumentError("too_large", f"has {item.size / 1e6:,.1f} MB; limits.file_mb is {limit:g}.")
        try:
            if item.size is None:
                mode = os.stat(item.location.path).st_mode
                if stat.S_ISDIR(mode):
                    os.listdir(item.location.path)
                if not stat.S_ISREG(mode):  # opening a pipe would wait for ever
                    raise NotADocumentError("unsupported", "is not a regular file.")
            return item.location.read()
        except OSError as error:
            document.size = document.modified = None  # so that a rerun tries again once the file is there
            if isinstance(error, FileNotFoundError):
                raise DocumentError("vanished", "no longer exists, or is a broken link.") from None
            raise DocumentError("unreadable", f"cannot be read: {error.strerror or error}.") from None

    def _done(self, document: Document, clock: Clock) -> Done:
        outcome = Outcome.of(document)
        with clock.stage("write"):
            row = row_of(document, self._fingerprints.of(use.language for use in outcome.models))
        characters = sum(len(block.text) for block in document.blocks if block.is_prose)
        return Done(_Result(Step(document.source, clock.seconds, outcome, characters), row))

    @contextmanager
    def _staging(self) -> Iterator[None]:
        """Trouble with the output is the run's, and must not be charged to a document."""
        try:
            yield
        except OSError as error:
            raise AbortError(cannot_write(self.staging, error)) from None


def _blank(item: Input) -> Document:
    return Document(str(item.location), item.size, item.modified)


def _fail(document: Document, error: DocumentError) -> None:
    message = f"{document.source.rpartition('/')[2]} {error.message}".encode(errors="replace").decode()
    document.status, document.error = error.status, Problem(error.kind, message)
    document.blocks, document.values, document.annotation = [], [], None
