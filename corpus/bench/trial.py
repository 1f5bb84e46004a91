"""Times one run. It runs in a new process, so that the time includes a real start-up.

That process is `python -m corpus.bench.trial FOLDER`.
"""

import pickle
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import psutil

from actors.protocol import AbortError
from corpus.errors import RunError, UsageError
from corpus.runs import driver
from corpus.runs.observer import Observer
from corpus.runs.request import RunRequest
from corpus.runs.results import Receipt, TaskReport
from corpus.store.statistics import Statistics

# Polling the processes takes CPU time from the workers, so the interval grows with the length of the run.
MIN_POLL_SECONDS = 0.5
MAX_POLLS_PER_DOUBLING = 20  # each time that the run doubles in length


class ResourceUsage(NamedTuple):
    """The CPU and memory use of all the run's processes together, at one moment."""

    second: float
    cores: float
    megabytes: int  # resident memory; a page that several processes share is counted once for each


@dataclass
class Trial:
    seconds: float  # from the start of the process to its end
    receipts: list[Receipt]
    usage: list[ResourceUsage]

    @property
    def reports(self) -> list[TaskReport]:
        return [task_report for receipt in self.receipts for task_report in receipt.reports]

    def steady_seconds(self, workers: int) -> float:
        """Return the part of the time that grows with the corpus.

        This is a worker's time from its first pack to its last, without loading. It includes waiting between packs, and
        time that other programs took on the CPU.
        """
        by_worker = defaultdict(list)
        for receipt in self.receipts:
            by_worker[receipt.worker].append(receipt)
        spans = [
            packs[-1].ended - packs[0].began - sum(pack.seconds["load"] for pack in packs)
            for packs in by_worker.values()
        ]
        return fmean(spans) * max(len(spans) / workers, 1)


def run_trial(request: RunRequest, folder: Path) -> Trial:
    (folder / "request.json").write_text(request.to_json())
    began, usage = time.monotonic(), []
    command = [sys.executable, "-P", "-m", "corpus.bench.trial", str(folder)]
    with (folder / "errors").open("w+") as errors, psutil.Popen(command, stderr=errors) as process:
        cpu_seconds: dict[int, float] = {}
        last_poll = began
        while True:
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(max(MIN_POLL_SECONDS, (last_poll - began) / MAX_POLLS_PER_DOUBLING))
                break
            cpu_before, resident = sum(cpu_seconds.values()), _poll_processes(process, cpu_seconds)
            now = time.monotonic()
            cores = (sum(cpu_seconds.values()) - cpu_before) / (now - last_poll)
            usage.append(ResourceUsage(round(now - began, 2), round(cores, 2), resident // 10**6))
            last_poll = now
        seconds = time.monotonic() - began
    if process.returncode:
        raise RunError((folder / "errors").read_text().strip())
    return Trial(seconds, pickle.loads((folder / "receipts").read_bytes()), usage)


def _poll_processes(process: psutil.Process, cpu_seconds: dict[int, float]) -> int:
    """Update each process's CPU time, and return their total resident memory in bytes."""
    resident = 0
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                cpu_seconds[member.pid] = sum(member.cpu_times()[:2])
                resident += member.memory_info().rss
    return resident


class _ReceiptRecorder(Observer):
    def __init__(self) -> None:
        self.receipts: list[Receipt] = []

    def on_progress(self, receipt: Receipt, statistics: Statistics) -> None:
        self.receipts.append(receipt)


def _main(folder: Path) -> None:
    recorder = _ReceiptRecorder()
    try:
        driver.run(RunRequest.from_json((folder / "request.json").read_text()), recorder)
    except (UsageError, RunError, AbortError) as error:
        sys.exit(str(error))
    (folder / "receipts").write_bytes(pickle.dumps(recorder.receipts))


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
