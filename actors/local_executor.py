"""Runs each round on this machine, with or without Ray."""

from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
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
POOL_START_SECONDS = 2.0  # to start another pool on it


class LocalExecutor:
    """The size of a job shows only as it runs, since a small file may be an archive of thousands, or a long scan.

    So each round is decided separately. While Ray starts, workers without Ray already take the first packs.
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
        seconds = [sum(task.seconds for task in pack) for pack in packs]
        if not self.uses_ray(sum(seconds)) or (len(packs) == 1 and not self._prefers_ray):
            yield from self._processes.run(packs)
            return
        waiting = self.workers * (POOL_START_SECONDS if self._pool else RAY_START_SECONDS)
        head_start = 1
        while head_start < len(packs) // 2 and sum(seconds[:head_start]) < waiting:
            head_start += 1
        pending = set(self._processes.submit(packs[:head_start]))
        self._pool = self._pool or self._start_ray()
        for result in self._pool.run(packs[head_start:]):
            self._prefers_ray = False
            yield result
            for future in [future for future in pending if future.done()]:
                pending.remove(future)
                yield future.result()
                if not pending:
                    self._processes.release_memory()
        yield from (future.result() for future in as_completed(pending))

    def close(self) -> None:
        with self._stack:
            self._processes.close()

    def _start_ray(self) -> Executor:
        self._stack.enter_context(local_ray(self.workers, preload=f"actors.pool,{self._preload}"))
        from actors.pool import RayDataExecutor
        from actors.ray_patches import without_data_helper_actors

        self._stack.enter_context(without_data_helper_actors())
        return RayDataExecutor(self._processor, self._limits, self.workers)
