"""One timed run, in a process of its own so that its start-up is real: `python -m corpus.bench.trial FOLDER`."""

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

SAMPLE_SECONDS = 0.5
SAMPLES = 20  # each time that the run doubles in length, at most; looking takes the workers' cores


class Usage(NamedTuple):
    """Of all processes of the run together."""

    second: float
    cores: float
    megabytes: int  # resident; pages that processes share count for each


@dataclass
class Trial:
    seconds: float  # from the start of the process to its end
    receipts: list[Receipt]
    usage: list[Usage]

    @property
    def reports(self) -> list[TaskReport]:
        return [task_report for receipt in self.receipts for task_report in receipt.reports]

    def steady_seconds(self, workers: int) -> float:
        """The part that grows with the corpus: a worker's time from its first pack to its last, without loading.

        Waiting between packs counts, and so does whatever else took the processor.
        """
        by_worker = defaultdict(list)
        for receipt in self.receipts:
            by_worker[receipt.worker].append(receipt)
        spans = [own[-1].ended - own[0].began - sum(pack.seconds["load"] for pack in own) for own in by_worker.values()]
        return fmean(spans) * max(len(spans) / workers, 1)


def run_trial(request: RunRequest, folder: Path) -> Trial:
    (folder / "request.json").write_text(request.to_json())
    began, usage = time.monotonic(), []
    command = [sys.executable, "-P", "-m", "corpus.bench.trial", str(folder)]
    with (folder / "errors").open("w+") as errors, psutil.Popen(command, stderr=errors) as process:
        used: dict[int, float] = {}
        last = began
        while True:
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(max(SAMPLE_SECONDS, (last - began) / SAMPLES))
                break
            before, resident = sum(used.values()), _observe(process, used)
            now = time.monotonic()
            cores = (sum(used.values()) - before) / (now - last)
            usage.append(Usage(round(now - began, 2), round(cores, 2), resident // 10**6))
            last = now
        seconds = time.monotonic() - began
    if process.returncode:
        raise RunError((folder / "errors").read_text().strip())
    return Trial(seconds, pickle.loads((folder / "receipts").read_bytes()), usage)


def _observe(process: psutil.Process, used: dict[int, float]) -> int:
    """Update each process's CPU time, and give their resident memory."""
    resident = 0
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                used[member.pid] = sum(member.cpu_times()[:2])
                resident += member.memory_info().rss
    return resident


class _Recorder(Observer):
    def __init__(self) -> None:
        self.receipts: list[Receipt] = []

    def on_progress(self, receipt: Receipt, statistics: Statistics) -> None:
        self.receipts.append(receipt)


def _main(folder: Path) -> None:
    recorder = _Recorder()
    try:
        driver.run(RunRequest.from_json((folder / "request.json").read_text()), recorder)
    except (UsageError, RunError, AbortError) as error:
        sys.exit(str(error))
    (folder / "receipts").write_bytes(pickle.dumps(recorder.receipts))


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
