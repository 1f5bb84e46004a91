"""Compares the HTTP server and the queue worker with `corpus run`, on the same PDFs.

It measures throughput after start-up, and the latency for one document of ten pages. With --kills N, it instead sends
N documents through each service while it kills workers, the server and the broker, and then counts the results.
This benchmark needs RabbitMQ.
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
from benchmarks.common import CORPUS, find_pdfs, make_parser, time_command
from benchmarks.rabbit import Rabbit, free_port

SETTINGS = ["--set", "ocr.enabled=false"]
SECONDS_BETWEEN_KILLS = 6.0


class ServiceProcess:
    """A command that can be killed and started again."""

    def __init__(self, log: Path, ready_text: str, *arguments: object) -> None:
        self._log, self._ready_text, self._command = log, ready_text, [*CORPUS, *map(str, arguments), *SETTINGS]
        self.start()

    def start(self) -> None:
        with self._log.open("w") as log:
            self._process = psutil.Popen(self._command, stdout=log, stderr=log)
        while self._ready_text not in self._log.read_text():
            if self._process.poll() is not None:
                sys.exit(self._log.read_text())
            time.sleep(0.05)

    def restart(self) -> None:
        self._process.kill()
        self._process.wait()
        self.start()

    def kill_random_child(self) -> None:
        """Kill one of the service's actors, or the guarded child process of one, at random."""
        with suppress(psutil.Error, IndexError):
            descendants = self._process.children(recursive=True)
            guarded = [
                child
                for child in descendants
                if "actors.child" in child.cmdline() and child.ppid() != self._process.pid
            ]
            random.choice([*guarded, *filter(None, (child.parent() for child in guarded))]).kill()

    def close(self) -> None:
        self._process.terminate()
        self._process.wait()


def process_over_http(url: str, files: Sequence[Path], poll_seconds: float = 0.2, **form: str) -> list[str]:
    """Upload the files, wait for all jobs to end, and return their URLs. Requests are retried if the server is down."""

    def retry(request: Callable[[], httpx.Response]) -> httpx.Response:
        while True:
            with suppress(httpx.TransportError):
                return request().raise_for_status()
            time.sleep(0.2)

    def upload(file: Path) -> str:
        content = {"upfile": (file.name, file.read_bytes())}
        return retry(lambda: client.post(f"{url}/documents", files=content, data=form)).headers["location"]

    def has_ended(uri: str) -> bool:
        return retry(lambda: client.get(f"{uri}/status")).text[0] in "SF"

    with httpx.Client(timeout=120) as client:
        uris = list(map(upload, files))
        for uri in reversed(uris):
            while not has_ended(uri):
                time.sleep(poll_seconds)
    return uris


@contextmanager
def start_http_server(scratch: Path, workers: int) -> Iterator[tuple[str, ServiceProcess]]:
    port = free_port()
    options = ["--port", port, "--state", scratch / "state", "--workers", workers]
    with closing(ServiceProcess(scratch / "server.log", "Serving", "serve", *options)) as server:
        yield f"http://127.0.0.1:{port}", server


@contextmanager
def start_queue_worker(scratch: Path, workers: int) -> Iterator[tuple[Rabbit, ServiceProcess]]:
    """Start a broker, and a worker that reads `scratch/in` and writes `scratch/out`."""
    (scratch / "rabbit").mkdir()
    with closing(Rabbit(scratch / "rabbit")) as rabbit:
        options = [scratch / "in", "-o", scratch / "out", "--broker", rabbit.url, "--workers", workers]
        with closing(ServiceProcess(scratch / "worker.log", "Waiting", "worker", *options)) as worker:
            yield rabbit, worker


def copy_inputs(files: Sequence[Path], scratch: Path, count: int) -> list[Path]:
    """Copy `count` files to `scratch/in`, repeating the files if there are too few."""
    (inputs := scratch / "in").mkdir()
    chosen = itertools.islice(itertools.cycle(files), count)
    return [Path(shutil.copy(file, inputs / f"{number:04}.pdf")) for number, file in enumerate(chosen)]


def time_call(function: Callable[[], object]) -> float:
    began = time.monotonic()
    function()
    return time.monotonic() - began


def compare(files: Sequence[Path], scratch: Path, workers: int) -> None:
    timing = time_command(*CORPUS, "run", scratch / "in", "-o", scratch / "run", "--workers", workers, *SETTINGS)
    # The steady time of a run is the time in its stages. It excludes start-up, the loading of models, and shutdown.
    stages = dict(re.findall(r"(\w+) ([\d,.]+) s \(", timing.output))
    steady = sum(float(text.replace(",", "")) for name, text in stages.items() if name != "load") / workers
    print(f"run: {timing.wall:.1f} s in all, {steady:.1f} s steady")
    rows = pyarrow.dataset.dataset(scratch / "run" / "documents").to_table(["source", "pages"]).to_pylist()
    ten_page_files = [Path(row["source"]) for row in rows if row["pages"] == 10]
    with start_http_server(scratch, workers) as (url, _):
        seconds = time_call(lambda: process_over_http(url, files, preset="default"))
        print(f"HTTP: {seconds:.1f} s, {steady / seconds:.0%} of that throughput")
        if times := [time_call(lambda: process_over_http(url, [file], 0.01)) for file in ten_page_files]:  # noqa: B023
            print(
                f"ten pages, from POST to S: median {median(times):.2f} s, at most {max(times):.2f} s, of {len(times)}"
            )
    with start_queue_worker(scratch, workers) as (rabbit, _):
        seconds = time_call(lambda: corpus.send(scratch / "in", broker=rabbit.url))
        print(f"queue: {seconds:.1f} s, {steady / seconds:.0%} of that throughput")


@contextmanager
def kill_repeatedly(*kills: Callable[[], None]) -> Iterator[None]:
    """Call the kill functions in turn, in a background thread, until the `with` block ends."""
    done = threading.Event()

    def kill_until_done() -> int:
        for count, kill in enumerate(itertools.cycle(kills)):
            if done.wait(SECONDS_BETWEEN_KILLS):
                return count
            kill()
        raise AssertionError

    with ThreadPoolExecutor(1) as thread:
        count = thread.submit(kill_until_done)
        try:
            yield
        finally:
            done.set()
    print(f"{count.result()} kills")


def run_with_kills(files: Sequence[Path], scratch: Path, workers: int) -> None:
    """Send the files through each service while its processes are killed, and count the results."""
    with start_http_server(scratch, workers) as (url, server):
        with kill_repeatedly(server.kill_random_child, server.restart):
            uris = process_over_http(url, files)
        results = [httpx.get(f"{uri}/json").json() for uri in uris]
        statuses = Counter(result["status"] for result in results)
        stored = list((scratch / "state" / "jobs").iterdir())
        sources = [result["source"] for result in results]
        print(f"HTTP: {len(set(sources))} documents have a result, in {len(stored)} jobs: {statuses}")
    with start_queue_worker(scratch, workers) as (rabbit, worker):
        with kill_repeatedly(worker.kill_random_child, worker.restart, rabbit.restart):
            replies = corpus.send(scratch / "in", broker=rabbit.url, format="json")
        sources = [json.loads(file.read_bytes())["source"] for file in (scratch / "out").glob("*.json")]
        statuses = Counter(reply.status for reply in replies)
        print(f"queue: {len(set(sources))} documents have a result, in {len(sources)} files; replies: {statuses}")


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--kills", type=int, metavar="N", help="Send N documents while processes are killed.")
    arguments = parser.parse_args()
    found = find_pdfs(arguments.folders)
    with tempfile.TemporaryDirectory() as folder:
        files = copy_inputs(found, Path(folder), arguments.kills or len(found))
        if arguments.kills:
            run_with_kills(files, Path(folder), arguments.workers)
        else:
            compare(files, Path(folder), arguments.workers)


if __name__ == "__main__":
    main()
