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

from actors.guard import Budget
from actors.packing import pack
from actors.protocol import Beat, Done, Fault
from actors.start import local_ray
from benchmarks.common import CORPUS
from corpus.location import Location
from corpus.store.dataset import Dataset

USUAL_DOCUMENT = 0.3  # seconds


@dataclass(frozen=True)
class Nothing:
    seconds: float


@dataclass
class StandIn:
    """Does no work, and stages an empty file for the driver to publish."""

    staging: Location

    def check(self) -> None:
        pass

    def process(self, item: Any, beat: Beat) -> Done:
        return Done(item)

    def failed(self, item: Any, fault: Fault) -> Done:
        raise AssertionError(fault)

    def stage(self, results: Iterable[Any]) -> tuple[Location, list[Any]]:
        Path((file := self.staging / uuid.uuid4().hex).path).touch()
        return file, list(results)


def scheduling(packs: int, scratch: Path) -> None:
    with Dataset(Location(str(scratch / "ceiling"))).writing({}) as writer, local_ray(2):
        from actors.pool import Pool

        results = Pool(StandIn(writer.staging), Budget(60, 10**9), 2).run([[Nothing(0)]] * packs)
        next(results)
        began, cpu = time.monotonic(), time.process_time()
        for result in results:
            writer.publish(result.receipt[0])
        seconds, cpu = time.monotonic() - began, time.process_time() - cpu
    print(f"scheduling: {packs / seconds:,.0f} packs/s, {1000 * cpu / packs:.1f} ms of the driver's CPU a pack")


def planning(files: int, scratch: Path) -> None:
    """A real run over tiny files, and a rerun."""
    for number in range(files):
        file = scratch / "heap" / f"{number // 1000:04}" / f"document-{number:07}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"This is document number {number}.")
    out = scratch / "out"
    for name in ("run", "rerun"):
        command = [*CORPUS, "run", scratch / "heap", "-o", out, "--config", "structure", "--workers", "2"]
        began, peak = time.monotonic(), 0
        with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as driver:
            while driver.poll() is None:
                peak = max(peak, driver.memory_info().rss)
                time.sleep(0.1)
        parts = len(Dataset(Location(str(out))).parts())
        seconds = time.monotonic() - began
        assert driver.returncode == 0
        print(f"{name} of {files:,} files: {seconds:.0f} s, driver {peak / 1e9:.2f} GB, {parts} parts")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=1_000_000)
    parser.add_argument("--packs", type=int, default=3000)
    arguments = parser.parse_args()
    for workers in (2, 1000):
        packs = pack([Nothing(USUAL_DOCUMENT)] * 1_000_000, workers)
        print(f"a million documents of {USUAL_DOCUMENT} s on {workers:,} workers: {len(packs):,} packs")
    with tempfile.TemporaryDirectory() as scratch:
        scheduling(arguments.packs, Path(scratch))
        planning(arguments.files, Path(scratch))


if __name__ == "__main__":
    from benchmarks import scale  # so that workers find its classes by name

    scale.main()
