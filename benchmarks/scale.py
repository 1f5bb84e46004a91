"""Measures the limits of the driver: planning a million files, and scheduling packs whose tasks take no time.

With --limits, it times the refusal of files that are past the default limits instead.
"""

import argparse
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import pyarrow.parquet as pq

from actors.guard import GuardLimits
from actors.local import local_ray
from actors.packing import make_packs
from actors.protocol import Done, Failure, Heartbeat
from benchmarks.common import CORPUS, time_command
from benchmarks.large_files import write_files_past_limits
from corpus.store.dataset import DatasetFolder
from corpus.util.location import Location

DOCUMENT_SECONDS = 0.3


@dataclass(frozen=True)
class EmptyTask:
    seconds: float


@dataclass
class NoOpProcessor:
    """A processor that does no work, and stages an empty file for the driver to publish."""

    staging: Location

    def check_node(self) -> None:
        pass

    def process(self, tasks: Any, heartbeat: Heartbeat) -> Done:
        return Done(tasks)

    def handle_failure(self, task: Any, failure: Failure) -> Done:
        raise AssertionError(failure)

    def write_results(self, results: Iterable[Any]) -> tuple[Location, list[Any]]:
        Path((file := self.staging / uuid.uuid4().hex).path).touch()
        return file, list(results)


def time_scheduling(packs: int, scratch: Path) -> None:
    with DatasetFolder(Location(str(scratch / "ceiling"))).writing({}) as writer, local_ray(2):
        from actors.pool import RayDataExecutor

        results = RayDataExecutor(NoOpProcessor(writer.staging), GuardLimits(60, 10**9), 2).run(
            [[EmptyTask(0)]] * packs
        )
        next(results)
        began, cpu = time.monotonic(), time.process_time()
        for result in results:
            writer.publish(result.receipt[0])
        seconds, cpu = time.monotonic() - began, time.process_time() - cpu
    print(f"scheduling: {packs / seconds:,.0f} packs/s, {1000 * cpu / packs:.1f} ms of driver CPU per pack")


def write_tiny_files(count: int, folder: Path) -> Path:
    for number in range(count):
        if number % 1000 == 0:
            (subfolder := folder / f"{number // 1000:04}").mkdir(parents=True)
        (subfolder / f"document-{number:07}.txt").write_text(f"This is document number {number}.")
    return folder


def time_run(count: int, scratch: Path, until_finished: bool) -> None:
    """Time a real run over tiny files. When the first rows appear, the driver has planned all the files."""
    inputs, dataset = (
        write_tiny_files(count, scratch / f"inputs-{count}"),
        DatasetFolder(Location(str(scratch / f"out-{count}"))),
    )
    command = [*CORPUS, "run", str(inputs), "-o", str(dataset.root), "--config", "structure", "--workers", "2"]
    began, peak = time.monotonic(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as driver:
        while driver.poll() is None and (until_finished or len(dataset.parts()) < 2):
            peak = max(peak, driver.memory_info().rss)
            time.sleep(0.1)
        seconds = time.monotonic() - began
        if driver.poll() is None:
            driver.terminate()
    reached = f"{len(dataset.parts())} parts" if until_finished else "first rows"
    print(f"{count:,} files: {reached} after {seconds:.0f} s, driver {peak / 1e9:.2f} GB")


def time_refusals(scratch: Path) -> None:
    for file in write_files_past_limits(scratch):
        out = scratch / f"out-{file.name}"
        timing = time_command(*CORPUS, "run", file, "-o", out)
        (error,) = pq.read_table(out / "documents", columns=["error"])["error"].to_pylist()
        print(f"{timing.wall:5.1f} s, {timing.cpu:5.1f} s of CPU: {error['message']}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--planned", type=int, default=1_000_000, help="Files in the run that is stopped early.")
    parser.add_argument("--finished", type=int, default=50_000, help="Files in the run that is allowed to finish.")
    parser.add_argument("--packs", type=int, default=3000, help="Packs in the scheduling test.")
    parser.add_argument("--limits", action="store_true", help="Time only the refusal of files past the limits.")
    arguments = parser.parse_args()
    if arguments.limits:
        with tempfile.TemporaryDirectory() as scratch:
            time_refusals(Path(scratch))
        return
    for workers in (2, 1000):
        packs = make_packs([EmptyTask(DOCUMENT_SECONDS)] * 1_000_000, workers)
        print(f"a million documents of {DOCUMENT_SECONDS} s on {workers:,} workers: {len(packs):,} packs")
    with tempfile.TemporaryDirectory() as scratch:
        time_scheduling(arguments.packs, Path(scratch))
        time_run(arguments.finished, Path(scratch), until_finished=True)
        time_run(arguments.planned, Path(scratch), until_finished=False)


if __name__ == "__main__":
    from benchmarks import scale  # Workers must find the classes in a named module, not in __main__.

    scale.main()
