"""A guard in a long-lived Ray actor, for a service. The actor pool of Ray Data lives for only one execution."""

from typing import Any

import ray
from ray.exceptions import RayError

from actors.guard import Guard, GuardLimits
from actors.protocol import AbortError, Done, Failure, Guarded

RETRIES = 5  # for a request whose actor or node is lost; the guard catches what the request itself does


class ServiceActor:
    """Has the methods of a Guard, and runs on any node that has a free CPU."""

    def __init__(self, processor: Guarded, limits: GuardLimits) -> None:
        # The second thread is for `interrupt`.
        options = {"num_cpus": 1, "max_restarts": -1, "max_task_retries": RETRIES, "max_concurrency": 2}
        self._actor: Any = ray.remote(Guard).options(**options).remote(processor, limits)

    def process(self, request: Any) -> Done | Failure:
        try:
            reply: Done | Failure = ray.get(self._actor.process.remote(request))
        except RayError as error:
            if isinstance(cause := getattr(error, "cause", None), AbortError):
                raise cause from None
            raise AbortError(f"Ray could not continue: {error}") from error
        return reply

    def interrupt(self) -> None:
        self._actor.interrupt.remote()

    def close(self) -> None:
        ray.kill(self._actor)
