"""Runs each round on this machine, with or without Ray."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from actors.guard import GuardLimits
from actors.local import local_ray
from actors.processes import ProcessExecutor
from actors.protocol import BatchProcessor, Task
from actors.rounds import Executor
from actors.worker import PackResult

# Ray costs some seconds, so it is used by choice only for a round that lasts this long.
MIN_RAY_ROUND_SECONDS = 300.0
# Without Ray, this process writes every worker's results. With many workers that would slow them down.
MAX_WORKERS_WITHOUT_RAY = 8
RAY_START_SECONDS = 5.0  # to start Ray and a pool


class LocalExecutor:
    """The size of a job shows only as it runs, since a small file may be an archive of thousands, or a long scan.

    So each round is decided separately.
    """

    def __init__(
        self, processor: BatchProcessor, limits: GuardLimits, workers: int, prefers_ray: bool, preload: str
    ) -> None:
        """With `prefers_ray`, the first round that can be shared uses Ray. `preload` is as for `local_ray`."""
        self.workers = workers
        self._processor, self._limits, self._prefers_ray, self._preload = processor, limits, prefers_ray, preload
        self._stack = ExitStack()
        self._processes = ProcessExecutor(processor, limits, workers)
        self._pool: Executor | None = None

    def uses_ray(self, seconds: float) -> bool:
        """Return whether a round with this much work goes to Ray."""
        enough = MIN_RAY_ROUND_SECONDS if self.workers <= MAX_WORKERS_WITHOUT_RAY else 4 * RAY_START_SECONDS
        return self._prefers_ray or (self.workers > 1 and seconds / self.workers >= enough)

    def run(self, packs: Sequence[Sequence[Task]]) -> Iterator[PackResult]:
        seconds = sum(task.seconds for pack in packs for task in pack)
        if not self.uses_ray(seconds) or (len(packs) == 1 and not self._prefers_ray):
            yield from self._processes.run(packs)
            return
        self._processes.release_memory()
        self._pool = self._pool or self._start_ray()
        self._prefers_ray = False
        yield from self._pool.run(packs)

    def close(self) -> None:
        with self._stack:
            self._processes.close()

    def _start_ray(self) -> Executor:
        self._stack.enter_context(local_ray(self.workers, preload=f"actors.pool,{self._preload}"))
        from actors.pool import RayDataExecutor
        from actors.ray_patches import without_data_helper_actors

        self._stack.enter_context(without_data_helper_actors())
        return RayDataExecutor(self._processor, self._limits, self.workers)
