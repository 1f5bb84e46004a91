"""Corpus turns a heap of documents into one annotated, queryable Parquet dataset."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from corpus.errors import DocumentError, RunError, UsageError

if TYPE_CHECKING:
    from corpus.api.dataset import Dataset, Document, open
    from corpus.api.processing import Processor, process, run
    from corpus.serve.broker.client import send
    from corpus.stages.custom import Stage

__version__ = "0.1.0"
__all__ = [
    "Dataset", "Document", "DocumentError", "Processor", "RunError", "Stage", "UsageError", "open", "process", "run",
    "send",
]  # fmt: skip

# Imported on first use, so that the command line and each worker load only what they need.
_MODULES = {
    "Processor": "api.processing", "process": "api.processing", "run": "api.processing", "Dataset": "api.dataset", "Document": "api.dataset", "open": "api.dataset",
    "Stage": "stages.custom", "send": "serve.broker.client",
}  # fmt: skip

if not TYPE_CHECKING:  # or a type checker would allow any name

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'corpus' has no attribute {name!r}")
        return getattr(import_module(f"corpus.{_MODULES[name]}"), name)
