"""Both entrances beside a run, on the same PDFs: throughput when warm, and the time for one document of ten pages.

With --kills N, N documents go through each while workers, the server and the broker are killed, and the results are
counted. Needs RabbitMQ.
"""

import itertools
import json
import random
import re
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from statistics import median

import httpx
import psutil
import pyarrow.dataset

import corpus
from benchmarks.common import CORPUS, parser_for, pdfs_in, timed
from benchmarks.rabbit import Rabbit, free_port

SETTINGS = ["--set", "ocr.enabled=false"]
KILL_SECONDS = 6.0  # between kills


class Service:
    """A command that can be killed and started again."""

    def __init__(self, log: Path, ready: str, *arguments: object) -> None:
        self._log, self._ready, self._command = log, ready, [*CORPUS, *map(str, arguments), *SETTINGS]
        self.start()

    def start(self) -> None:
        with self._log.open("w") as log:
            self._process = psutil.Popen(self._command, stdout=log, stderr=log)
        while self._ready not in self._log.read_text():
            if self._process.poll() is not None:
                sys.exit(self._log.read_text())
            time.sleep(0.05)

    def restart(self) -> None:
        self._process.kill()
        self._process.wait()
        self.start()

    def kill_within(self) -> None:
        """One of its actors, or the guarded process of one."""
        with suppress(psutil.Error, IndexError):
            family = self._process.children(recursive=True)
            guarded = [own for own in family if "actors.child" in own.cmdline() and own.ppid() != self._process.pid]
            random.choice([*guarded, *filter(None, (own.parent() for own in guarded))]).kill()

    def close(self) -> None:
        self._process.terminate()
        self._process.wait()


def through_http(url: str, files: Sequence[Path], pause: float = 0.2, **form: str) -> list[str]:
    """The address of each job, when all have ended. What a server that is down has not accepted is sent again."""

    def insisting(ask: Callable[[], httpx.Response]) -> httpx.Response:
        while True:
            with suppress(httpx.TransportError):
                return ask().raise_for_status()
            time.sleep(0.2)

    def upload(file: Path) -> str:
        content = {"upfile": (file.name, file.read_bytes())}
        return insisting(lambda: client.post(f"{url}/documents", files=content, data=form)).headers["location"]

    def has_ended(uri: str) -> bool:
        return insisting(lambda: client.get(f"{uri}/status")).text[0] in "SF"

    with httpx.Client(timeout=120) as client:
        uris = list(map(upload, files))
        for uri in reversed(uris):
            while not has_ended(uri):
                time.sleep(pause)
    return uris


@contextmanager
def served(scratch: Path, workers: int) -> Iterator[tuple[str, Service]]:
    port = free_port()
    options = ["--port", port, "--state", scratch / "state", "--workers", workers]
    with closing(Service(scratch / "server.log", "Serving", "serve", *options)) as server:
        yield f"http://127.0.0.1:{port}", server


@contextmanager
def queued(scratch: Path, workers: int) -> Iterator[tuple[Rabbit, Service]]:
    """On the folders `in` and `out` of `scratch`."""
    (scratch / "rabbit").mkdir()
    with closing(Rabbit(scratch / "rabbit")) as rabbit:
        options = [scratch / "in", "-o", scratch / "out", "--broker", rabbit.url, "--workers", workers]
        with closing(Service(scratch / "worker.log", "Waiting", "worker", *options)) as worker:
            yield rabbit, worker


def copied(files: Sequence[Path], scratch: Path, count: int) -> list[Path]:
    """So many of them, over again if need be, in the folder `in`."""
    (inputs := scratch / "in").mkdir()
    chosen = itertools.islice(itertools.cycle(files), count)
    return [Path(shutil.copy(file, inputs / f"{number:04}.pdf")) for number, file in enumerate(chosen)]


def seconds_of(work: Callable[[], object]) -> float:
    began = time.monotonic()
    work()
    return time.monotonic() - began


def compare(files: Sequence[Path], scratch: Path, workers: int) -> None:
    began = timed(*CORPUS, "run", scratch / "in", "-o", scratch / "run", "--workers", workers, *SETTINGS)
    # Steady, a run's workers do nothing but the stages; so its start, the loading of models and its end are left out.
    stages = dict(re.findall(r"(\w+) ([\d,.]+) s \(", began.output))
    steady = sum(float(own.replace(",", "")) for name, own in stages.items() if name != "load") / workers
    print(f"run: {began.wall:.1f} s in all, {steady:.1f} s steady")
    rows = pyarrow.dataset.dataset(scratch / "run" / "documents").to_table(["source", "pages"]).to_pylist()
    tens = [Path(row["source"]) for row in rows if row["pages"] == 10]
    with served(scratch, workers) as (url, _):
        seconds = seconds_of(lambda: through_http(url, files, preset="default"))
        print(f"HTTP: {seconds:.1f} s, {steady / seconds:.0%} of that throughput")
        if times := [seconds_of(lambda: through_http(url, [file], 0.01)) for file in tens]:  # noqa: B023
            print(
                f"ten pages, from POST to S: median {median(times):.2f} s, at most {max(times):.2f} s, of {len(times)}"
            )
    with queued(scratch, workers) as (rabbit, _):
        seconds = seconds_of(lambda: corpus.send(scratch / "in", broker=rabbit.url))
        print(f"queue: {seconds:.1f} s, {steady / seconds:.0%} of that throughput")


@contextmanager
def killing(*kills: Callable[[], None]) -> Iterator[None]:
    """Each of them in turn, for as long as the block lasts."""
    done = threading.Event()

    def keep_on() -> int:
        for count, kill in enumerate(itertools.cycle(kills)):
            if done.wait(KILL_SECONDS):
                return count
            kill()
        raise AssertionError

    with ThreadPoolExecutor(1) as thread:
        count = thread.submit(keep_on)
        try:
            yield
        finally:
            done.set()
    print(f"{count.result()} kills")


def survive(files: Sequence[Path], scratch: Path, workers: int) -> None:
    with served(scratch, workers) as (url, server):
        with killing(server.kill_within, server.restart):
            uris = through_http(url, files)
        results = [httpx.get(f"{uri}/json").json() for uri in uris]
        statuses, stored = Counter(own["status"] for own in results), list((scratch / "state" / "jobs").iterdir())
        sources = [own["source"] for own in results]
        print(f"HTTP: {len(set(sources))} documents have a result, in {len(stored)} jobs: {statuses}")
    with queued(scratch, workers) as (rabbit, worker):
        with killing(worker.kill_within, worker.restart, rabbit.restart):
            replies = corpus.send(scratch / "in", broker=rabbit.url, format="json")
        sources = [json.loads(file.read_bytes())["source"] for file in (scratch / "out").glob("*.json")]
        statuses = Counter(own.status for own in replies)
        print(f"queue: {len(set(sources))} documents have a result, in {len(sources)} files; replies: {statuses}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--kills", type=int, metavar="N")
    arguments = parser.parse_args()
    found = pdfs_in(arguments.folders)
    with tempfile.TemporaryDirectory() as folder:
        files = copied(found, Path(folder), arguments.kills or len(found))
        (survive if arguments.kills else compare)(files, Path(folder), arguments.workers)


if __name__ == "__main__":
    main()
