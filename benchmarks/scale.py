"""What the driver can carry: planning a million files, and packs a second with work that takes no time."""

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

from actors.guard import GuardLimits
from actors.local import local_ray
from actors.packing import make_packs
from actors.protocol import Done, Failure, Heartbeat
from benchmarks.common import CORPUS
from corpus.store.dataset import DatasetFolder
from corpus.util.location import Location

USUAL_DOCUMENT = 0.3  # seconds


@dataclass(frozen=True)
class Nothing:
    seconds: float


@dataclass
class StandIn:
    """Does no work, and stages an empty file for the driver to publish."""

    staging: Location

    def check_node(self) -> None:
        pass

    def process(self, item: Any, heartbeat: Heartbeat) -> Done:
        return Done(item)

    def handle_failure(self, item: Any, fault: Failure) -> Done:
        raise AssertionError(fault)

    def write_results(self, results: Iterable[Any]) -> tuple[Location, list[Any]]:
        Path((file := self.staging / uuid.uuid4().hex).path).touch()
        return file, list(results)


def scheduling(packs: int, scratch: Path) -> None:
    with DatasetFolder(Location(str(scratch / "ceiling"))).writing({}) as writer, local_ray(2):
        from actors.pool import RayDataExecutor

        results = RayDataExecutor(StandIn(writer.staging), GuardLimits(60, 10**9), 2).run([[Nothing(0)]] * packs)
        next(results)
        began, cpu = time.monotonic(), time.process_time()
        for result in results:
            writer.publish(result.receipt[0])
        seconds, cpu = time.monotonic() - began, time.process_time() - cpu
    print(f"scheduling: {packs / seconds:,.0f} packs/s, {1000 * cpu / packs:.1f} ms of the driver's CPU a pack")


def tiny_files(count: int, folder: Path) -> Path:
    for number in range(count):
        if number % 1000 == 0:
            (inner := folder / f"{number // 1000:04}").mkdir(parents=True)
        (inner / f"document-{number:07}.txt").write_text(f"This is document number {number}.")
    return folder


def run(count: int, scratch: Path, to_the_end: bool) -> None:
    """A real run over tiny files. The driver has planned them all by the time that the first rows are there."""
    heap, dataset = tiny_files(count, scratch / f"heap-{count}"), DatasetFolder(Location(str(scratch / f"out-{count}")))
    command = [*CORPUS, "run", str(heap), "-o", str(dataset.root), "--config", "structure", "--workers", "2"]
    began, peak = time.monotonic(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as driver:
        while driver.poll() is None and (to_the_end or len(dataset.parts()) < 2):
            peak = max(peak, driver.memory_info().rss)
            time.sleep(0.1)
        seconds = time.monotonic() - began
        if driver.poll() is None:
            driver.terminate()
    reached = f"{len(dataset.parts())} parts" if to_the_end else "first rows"
    print(f"{count:,} files: {reached} after {seconds:.0f} s, driver {peak / 1e9:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--planned", type=int, default=1_000_000, help="files in the run that is stopped early")
    parser.add_argument("--finished", type=int, default=50_000, help="files in the run that goes to its end")
    parser.add_argument("--packs", type=int, default=3000)
    arguments = parser.parse_args()
    for workers in (2, 1000):
        packs = make_packs([Nothing(USUAL_DOCUMENT)] * 1_000_000, workers)
        print(f"a million documents of {USUAL_DOCUMENT} s on {workers:,} workers: {len(packs):,} packs")
    with tempfile.TemporaryDirectory() as scratch:
        scheduling(arguments.packs, Path(scratch))
        run(arguments.finished, Path(scratch), to_the_end=True)
        run(arguments.planned, Path(scratch), to_the_end=False)


if __name__ == "__main__":
    from benchmarks import scale  # so that workers find its classes by name

    scale.main()
