"""What a processor must do, and the answers that it may give."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol


class Item(Protocol):
    """A small picklable description of work. Payloads stay in files."""

    @property
    def seconds(self) -> float:
        """The estimated work, on one core."""


@dataclass(frozen=True, slots=True)
class Done:
    """The item is finished. A `result` other than None goes to `Processor.stage`."""

    result: Any = None


@dataclass(frozen=True, slots=True)
class Split:
    """The item goes on as `parts`, which any worker may take, and as `join` once they are all finished."""

    parts: Sequence[Item]
    join: Item


@dataclass(frozen=True, slots=True)
class Fault:
    """Why the guarded process gave no answer. `message` completes a sentence about the item."""

    kind: str  # the guard's are crash, timeout, memory, internal and interrupted
    message: str


class AbortError(Exception):
    """The run cannot go on, through no fault of the item at hand."""


class Heartbeat(Protocol):
    def __call__(self, allowance: float = 0.0) -> None:
        """Show that the work is not stuck. The next beat may take `allowance` seconds longer than usual."""


class Guarded(Protocol):
    """A light, picklable object. Whatever it loads in `process` stays loaded for later items."""

    def process(self, item: Any, heartbeat: Heartbeat) -> Done | Split:
        """Do one item inside the guard, calling `beat` after each step."""


class Processor(Guarded, Protocol):
    """What a worker needs around that, outside the guard."""

    def check(self) -> None:
        """Raise AbortError if this machine cannot do the job. Runs outside the guard, before any item."""

    def failed(self, item: Any, fault: Fault) -> Done:
        """Answer for an item on which `process` crashed, hung, raised or outgrew its memory."""

    def stage(self, results: Iterable[Any]) -> Any:
        """Store the results of one pack, and return a small receipt. May run twice for one pack."""
