"""What a worker does with each item, and with the rows of a pack."""

import math
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from actors.protocol import AbortError, Done, Fault, Heartbeat, Split
from corpus.config import Config
from corpus.errors import DocumentError, NotADocumentError, RunError
from corpus.model.document import Document, Problem
from corpus.resources.storage import Resource
from corpus.runs import shares
from corpus.runs.cluster.preflight import NodeNeeds, on_this_node
from corpus.runs.inputs import Input, Member, Single, StoredRow
from corpus.runs.items import SECONDS_A_CHARACTER, Closing, Item, Join, Scanned, ScanShare, Share, Whole
from corpus.runs.kernels import compile_kernels
from corpus.runs.loading import Loader
from corpus.runs.members import CONTAINER, HOLDERS, Unpacker
from corpus.runs.plan import Fingerprints
from corpus.stages.custom import OwnStages
from corpus.stages.ocr.pages import LongScan
from corpus.store.dataset import cannot_write, staged_file
from corpus.store.parts import write_part
from corpus.store.rows import batch_of, document_of, row_of
from corpus.store.tally import Outcome
from corpus.util.location import Location
from corpus.util.startup import skip_pandas
from corpus.util.timing import StageTimer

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
    closes: bool = False  # its row may be that of a container


class Receipt(NamedTuple):
    staged: Location
    size: int
    steps: list[Step]
    seconds: Counter[str]  # by stage, with the writing of the pack
    worker: int  # its process
    began: float  # by that worker's clock
    ended: float


class Result(NamedTuple):
    step: Step
    row: pa.Buffer | None = None


@dataclass
class DocumentProcessor:
    config: Config
    models: Mapping[str, Resource]
    staging: Location
    split_seconds: float = math.inf  # annotation longer than this is shared out
    most_scans: float = math.inf  # and so is the OCR of more pages than this
    needs: NodeNeeds | None = None  # on a cluster
    password: str | None = field(default=None, repr=False)
    _pipeline: "Pipeline | None" = field(default=None, init=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """What it has loaded stays in this process."""
        return {own.name: getattr(self, own.name) for own in fields(self) if own.init}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if not self.config.stages:  # so the process that it arrives in runs no code of the user's
            skip_pandas()

    @property
    def schema(self) -> pa.Schema:
        return self._stages.schema

    def check(self) -> None:
        if self.needs:
            self.needs.check(self.staging, self.models)

    def process(self, item: Item, heartbeat: Heartbeat) -> Done | Split:
        try:
            return self._process(item, StageTimer(heartbeat))
        except RunError as error:  # a model that does not load is no fault of the document
            raise AbortError(str(error)) from None

    def failed(self, item: Item, fault: Fault) -> Done:
        message = fault.message + _WAY_OUT.get(fault.kind, "")
        if isinstance(item, Share | ScanShare):
            self._answer(item, Problem(fault.kind, message))
            return Done()
        document = _blank(item.input)
        _fail(document, DocumentError(fault.kind, message))
        return self._done(document, StageTimer())

    def stage(self, results: Iterable[Result]) -> Receipt:
        steps: list[Step] = []
        seconds: Counter[str] = Counter()

        def batches() -> Iterator[pa.RecordBatch]:
            cpu = time.thread_time()  # not the wall clock, which runs while the guarded process works
            for step, row in results:
                steps.append(step)
                seconds.update(step.seconds)
                if row is not None:
                    yield batch_of(row, self.schema)
            seconds.update({"write": time.thread_time() - cpu})

        staged, began = staged_file(self.staging), time.time()
        with self._staging():
            size = write_part(staged, batches(), seconds, self.schema)
        return Receipt(staged, size, steps, seconds, os.getpid(), began, time.time())

    def _loaded(self, timer: StageTimer) -> "Pipeline":
        if self._pipeline is None:
            with timer.loading():
                from corpus.pipeline import Pipeline

                models = {language: on_this_node(model) for language, model in self.models.items()}
                compile_kernels(models, announce=lambda: None)
                self._pipeline = Pipeline(self.config, models, self.password)
        return self._pipeline

    @cached_property
    def _fingerprints(self) -> Fingerprints:
        return Fingerprints(self.config, self.models)

    @cached_property
    def _stages(self) -> OwnStages:
        return OwnStages(self.config, {key: on_this_node(model) for key, model in self.models.items()})

    @cached_property
    def _loader(self) -> Loader:
        return Loader(self.config.limits)

    def _process(self, item: Item, timer: StageTimer) -> Done | Split:
        pipeline = self._loaded(timer)
        if isinstance(item, Share | ScanShare):
            return self._share(item, pipeline, timer)
        document = _blank(item.input)
        try:
            if isinstance(item, Closing):
                document.mime = item.mime
                raise (NotADocumentError if item.problem.kind == CONTAINER else DocumentError)(*item.problem[:2])
            if isinstance(item, Join):
                with self._staging():
                    document = document_of(batch_of(item.structure.read()))
                    parts = list(map(shares.answer_of, item.shares))
            else:
                if isinstance(item.input.within, StoredRow):
                    with timer.stage("read"):
                        document = self._loader.stored(item.input, document)
                    if document.status != "ok":
                        return self._done(document, timer)
                elif isinstance(own := item.input.within, Single) and own.is_row:
                    document = document_of(batch_of(own.data))
                elif split := self._structure(item, document, pipeline, timer):
                    return split
                pieces = pipeline.prepare(document, timer)
                if SECONDS_A_CHARACTER * sum(len(piece.text) for piece in pieces) > self.split_seconds:
                    with self._staging():
                        return shares.split(item.input, document, pieces, self.staging)
                parts = [pipeline.tag(pieces, timer)]
            pipeline.finish(document, parts, timer)
            return self._done(document, timer)
        except DocumentError as error:
            _fail(document, error)
        return self._done(document, timer)

    def _structure(
        self, item: Whole | Scanned, document: Document, pipeline: "Pipeline", timer: StageTimer
    ) -> Split | None:
        """Gives the document its blocks, unless its members or its scanned pages must be done first."""
        with timer.stage("read"), self._loader.opened(item.input, document) as file:
            unpacker = Unpacker(item.input, self.config, self.staging, timer)
            if split := unpacker.container(file, document):
                return split
            source = pipeline.source(self._loader.whole(file, item.input), document.source, timer)
            source.is_record = bool(isinstance(item.input.within, Member) and item.input.within.is_record)
            if isinstance(item, Whole) and not item.is_opened and (split := unpacker.attachments(source, document)):
                return split
        with self._staging():
            scans = (
                [scan for share in item.shares for scan in shares.scans_of(share)] if isinstance(item, Scanned) else []
            )
        try:
            pipeline.structure(document, source, {scan.number: scan for scan in scans} or None, self.most_scans)
        except LongScan as long:
            return shares.split_scan(item.input, long.numbers, long.language, self.staging)
        return None

    def _share(self, item: Share | ScanShare, pipeline: "Pipeline", timer: StageTimer) -> Done:
        if isinstance(item, Share):
            with self._staging():
                pieces = shares.pieces_in(item)
            self._answer(item, pipeline.tag(pieces, timer))
            return Done(Result(Step(item.source, timer.seconds, fraction=item.fraction)))
        try:
            with timer.stage("read"), self._loader.opened(item.input, _blank(item.input)) as file:
                source = pipeline.source(self._loader.whole(file, item.input), item.input.source, timer)
            self._answer(item, pipeline.scan(source, item.numbers, item.language))
        except DocumentError as error:
            self._answer(item, Problem(error.kind, error.message))
        return Done(Result(Step(item.input.source, timer.seconds, fraction=item.fraction)))

    def _answer(self, item: Share | ScanShare, result: Any) -> None:
        with self._staging():
            if isinstance(item, Share):
                shares.answer(item, result)
            else:
                shares.answer_scan(item, result)

    def _done(self, document: Document, timer: StageTimer) -> Done:
        outcome = Outcome.of(document)
        with timer.stage("write"):
            row = row_of(document, self._fingerprints.of(use.language for use in outcome.models))
        row = self._stages.completed(row, timer).serialize()
        characters = sum(len(block.text) for block in document.blocks if block.is_prose)
        return Done(
            Result(Step(document.source, timer.seconds, outcome, characters, closes=document.mime in HOLDERS), row)
        )

    @contextmanager
    def _staging(self) -> Iterator[None]:
        """Trouble with the output is the run's, and must not be charged to a document."""
        try:
            yield
        except OSError as error:
            raise AbortError(cannot_write(self.staging, error)) from None


def _blank(item: Input) -> Document:
    return Document(item.source, item.size, item.modified)


def _fail(document: Document, error: DocumentError) -> None:
    message = f"{document.source.rpartition('/')[2]} {error.message}".encode(errors="replace").decode()
    document.status, document.error = error.status, Problem(error.kind, message)
    document.header, document.references, document.citations, document.fields = None, [], [], []
    document.blocks, document.corrections, document.values, document.annotation = [], [], [], None
