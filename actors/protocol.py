"""What a processor must implement, and what it may return."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol


class Task(Protocol):
    """A small, picklable description of work. Large data stays in files."""

    @property
    def seconds(self) -> float:
        """The estimated time on one core."""


@dataclass(frozen=True, slots=True)
class Split:
    """A task that continues as `subtasks`, which any worker may take, and then as `merge` once they have finished."""

    subtasks: Sequence[Task]
    merge: Task


@dataclass(frozen=True, slots=True)
class Done:
    """The reply to a request that did not fail."""

    result: Any = None
    splits: Sequence[Split] = ()
    output: str = ""  # what the child process printed meanwhile; the guard fills this in


@dataclass(frozen=True, slots=True)
class Failure:
    """Why the child process gave no result. `message` completes a sentence that starts with the task's name."""

    kind: str  # the guard uses crash, timeout, memory, internal and interrupted
    message: str
    traceback: str = ""
    output: str = ""


class AbortError(Exception):
    """The run cannot continue, and the current task is not to blame."""


class Heartbeat(Protocol):
    def __call__(self, allowance: float = 0.0) -> None:
        """Show that the work is not stuck. The next heartbeat may take `allowance` seconds longer than usual."""


class Guarded(Protocol):
    """A small, picklable object that runs in the child process. What it loads stays loaded for later requests."""

    def process(self, request: Any, heartbeat: Heartbeat, /) -> Done:
        """Handle one request, calling `heartbeat` after each step."""


class BatchProcessor(Guarded, Protocol):
    """A guarded object whose requests are lists of tasks. The methods below run outside the child process."""

    def check_node(self) -> None:
        """Raise AbortError if this machine cannot do the job. It is called before the first task."""

    def handle_failure(self, task: Any, failure: Failure) -> Done:
        """Return the result for a task on which `process` crashed, hung, raised or used too much memory."""

    def write_results(self, results: Iterable[Any]) -> Any:
        """Store the results of one pack and return a small receipt. Ray may call this twice for the same pack."""
