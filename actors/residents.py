"""Guards in plain, long-lived Ray actors, for a service. A pool of Ray Data lives for one execution only."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ray
from ray.exceptions import RayError

from actors.guard import Budget, Guard
from actors.protocol import AbortError, Done, Fault, Guarded, Item, Split

RETRIES = 5  # of an item whose actor or node is lost. What the item itself does, the guard catches.


class Resident:
    """As a Guard, on whichever node has a CPU for it."""

    def __init__(self, processor: Guarded, budget: Budget) -> None:
        # The second thread is for `interrupt`.
        options = {"num_cpus": 1, "max_restarts": -1, "max_task_retries": RETRIES, "max_concurrency": 2}
        self._actor: Any = ray.remote(Guard).options(**options).remote(processor, budget)

    def process(self, item: Item) -> Done | Split | Fault:
        with _explained():
            answer: Done | Split | Fault = ray.get(self._actor.process.remote(item))
        return answer

    def interrupt(self) -> None:
        self._actor.interrupt.remote()

    def close(self) -> None:
        ray.kill(self._actor)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except RayError as error:
        cause = getattr(error, "cause", None)
        raise AbortError(str(cause) if isinstance(cause, AbortError) else f"Ray could not go on: {error}") from None
