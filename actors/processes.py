"""The executor without Ray. Threads of this process supervise the guarded child processes, so it starts at once."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from queue import LifoQueue

from actors.guard import GuardLimits
from actors.protocol import BatchProcessor, Task
from actors.worker import PackResult, Worker


class ProcessExecutor:
    def __init__(self, processor: BatchProcessor, limits: GuardLimits, workers: int = 1) -> None:
        self.workers = workers
        self._all = [Worker(processor, limits) for _ in range(workers)]  # Each starts its child when first used.
        self._idle: LifoQueue[Worker] = LifoQueue()  # The one that worked last is taken first, since it is loaded.
        for worker in self._all:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(workers)

    def run(self, packs: Sequence[Sequence[Task]]) -> Iterator[PackResult]:
        futures = as_completed([self._threads.submit(self._run_pack, pack) for pack in packs])
        return (future.result() for future in futures)

    def release_memory(self) -> None:
        """End the child processes, which must be idle. They are started again if more packs come."""
        for worker in self._all:
            worker.close()

    def close(self) -> None:
        for worker in self._all:
            worker.abort()
        self._threads.shutdown(cancel_futures=True)
        self.release_memory()

    def _run_pack(self, pack: Sequence[Task]) -> PackResult:
        worker = self._idle.get()
        try:
            return worker.run_pack(pack)
        finally:
            self._idle.put(worker)
