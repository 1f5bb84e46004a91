"""Groups tasks into packs, and the tasks of a pack into batches.

A pack is what a worker takes from the driver and stores as one file. A batch is what it processes in one call.
"""

from collections.abc import Iterable, Iterator

from actors.protocol import Task

MIN_PACK_SECONDS = 4.0  # Handing out a pack costs some milliseconds, and each pack becomes a file.
MAX_PACK_SECONDS = 60.0  # This is the most work that a worker loses when it is killed.
PACKS_PER_JOB = 2000  # Long jobs get longer packs, and so fewer and larger files.
LAST_PACK_SHARE = 0.07  # Packs shrink to this share of their usual size, so that the workers finish together.
TAPER = 4  # A pack is at most 1 / TAPER of one worker's share of the remaining work.
BATCH_SECONDS = 0.5  # A batch that fails is repeated task by task, so it should be short.
MAX_BATCHED_TASK_SECONDS = 0.05  # A longer task gains nothing from a batch, and runs alone.


def make_packs(tasks: Iterable[Task], workers: int, seconds: float | None = None) -> list[list[Task]]:
    """Group tasks, longest first, into packs of about `seconds` of work. The default suits the size of the job."""
    ordered = sorted(tasks, key=lambda task: -task.seconds)
    remaining = sum(task.seconds for task in ordered)
    usual = seconds or min(max(remaining / PACKS_PER_JOB, MIN_PACK_SECONDS), MAX_PACK_SECONDS)
    packs: list[list[Task]] = []
    room = 0.0
    for task in ordered:
        if not packs or task.seconds > room:
            packs.append([])
            room = usual if workers == 1 else min(usual, max(remaining / (TAPER * workers), LAST_PACK_SHARE * usual))
        packs[-1].append(task)
        room -= task.seconds
        remaining -= task.seconds
    return packs


def make_batches(tasks: Iterable[Task]) -> Iterator[list[Task]]:
    """Group consecutive short tasks. The order is kept."""
    batch: list[Task] = []
    seconds = 0.0
    for task in tasks:
        cost = task.seconds if task.seconds <= MAX_BATCHED_TASK_SECONDS else float("inf")
        if batch and seconds + cost > BATCH_SECONDS:
            yield batch
            batch, seconds = [], 0.0
        batch.append(task)
        seconds += cost
    if batch:
        yield batch
