"""Processes documents that come one at a time, from Python or through a service. They take the path of a run."""

import os

from corpus.config import Config
from corpus.pipeline import NO_SPLIT, SplitLimits
from corpus.resources.records import Resources
from corpus.runs.inputs import Input, Standalone
from corpus.runs.processor import DocumentProcessor
from corpus.runs.tasks import DocumentTask, document_task
from corpus.util.location import Location

_NOWHERE = Location(os.devnull)  # Nothing is split, so nothing is staged.


def standalone_processor(
    config: Config, resources: Resources, password: str | None, limits: SplitLimits = NO_SPLIT, read_only: bool = False
) -> DocumentProcessor:
    return DocumentProcessor(config, resources, _NOWHERE, limits, read_only, password=password)


def task_from_bytes(source: str, data: bytes, is_row: bool = False) -> DocumentTask:
    return document_task(Input(_NOWHERE, len(data), None, Standalone(source, data, is_row)), annotates=True)


def task_from_file(file: Location, source: str | None = None) -> DocumentTask:
    """If the file cannot be examined here, the attempt to read it will say why."""
    size = modified = None
    if not file.is_local:
        info = file.fs.get_file_info(file.path)
        size, modified = info.size or 0, info.mtime_ns // 1000 if info.mtime_ns else None
    elif os.path.isfile(file.path):
        size, modified = (stat := os.stat(file.path)).st_size, stat.st_mtime_ns // 1000
    return document_task(Input(file, size, modified, Standalone(source or str(file))), annotates=True)
