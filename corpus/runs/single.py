"""Documents that come one at a time, from Python or through a service. They take the path of a run's."""

import math
import os
from collections.abc import Mapping

from corpus.config import Config
from corpus.resources.storage import Resource
from corpus.runs.inputs import Input, Single
from corpus.runs.items import Whole
from corpus.runs.processor import DocumentProcessor
from corpus.util.location import Location

_NOWHERE = Location(os.devnull)  # nothing is split, so nothing is staged


def single_processor(
    config: Config, models: Mapping[str, Resource], password: str | None, most_scans: float = math.inf
) -> DocumentProcessor:
    return DocumentProcessor(config, models, _NOWHERE, most_scans=most_scans, password=password)


def from_bytes(source: str, data: bytes, is_row: bool = False) -> Whole:
    return Whole(Input(_NOWHERE, len(data), None, Single(source, data, is_row)), 0.0)


def from_file(file: Location, source: str | None = None) -> Whole:
    """If it cannot be examined, the attempt to read it says why."""
    size = modified = None
    if not file.is_local:
        info = file.fs.get_file_info(file.path)
        size, modified = info.size or 0, info.mtime_ns and info.mtime_ns // 1000
    elif os.path.isfile(file.path):
        size, modified = (stat := os.stat(file.path)).st_size, stat.st_mtime_ns // 1000
    return Whole(Input(file, size, modified, Single(source or str(file))), 0.0)
