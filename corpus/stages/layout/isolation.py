"""Keeps a bug in a layout rule from costing a document its text."""

import traceback
from types import TracebackType

from corpus.errors import RunError
from corpus.model.document import TRACEBACK, Problem
from corpus.util.log import shorten_paths

LAYOUT_ERROR = "layout_error"


class RuleGuard:
    """A context manager that turns an exception into a warning: `with guard.page(3): ...`."""

    def __init__(self, warnings: list[Problem]) -> None:
        self._warnings = warnings
        self._page: int | None = None
        self._reported: set[int | None] = set()

    def page(self, number: int | None) -> "RuleGuard":
        """Name the page that the next rule works on, or None for the whole document."""
        self._page = number
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        if not isinstance(error, Exception) or isinstance(error, MemoryError | RunError):
            return False
        if not self._reported:
            self._warnings.append(Problem(TRACEBACK, shorten_paths("".join(traceback.format_exception(error)))))
        if self._page not in self._reported:
            self._reported.add(self._page)
            place = f"Page {self._page}" if self._page else "The document"
            message = f"{place} has its text, but lost some structure because of a bug in Corpus. Please report it."
            self._warnings.append(Problem(LAYOUT_ERROR, message, self._page))
        return True
