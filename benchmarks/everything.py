"""Every preset, reader, export and entrance, on a small and a large input, beside a peer or a floor.

    python -m benchmarks.everything FOLDER... --formats FILE...

The large input is all the PDFs of the folders, and the small one is that of median size. Needs `make peers`, and
RabbitMQ. `--only` picks parts; `--dataset` has the exports and the search read a larger dataset than that.
"""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

import corpus
from benchmarks import readers, services
from benchmarks.common import CORPUS, parser_for, pdfs_in, run_peer, timed
from corpus.config import presets
from corpus.export.formats import FORMAT_NAMES

PARTS = ("presets", "readers", "exports", "entrances")
QUERIES = (["lemma:company"], ["pos:ADJ lemma:report"], ["pos:NOUN", "--count", "lemma"])


def time_presets(files: Sequence[Path], small: Path, scratch: Path, workers: int) -> None:
    peers = {
        name: [run_peer(name, *own, "--processes", count)[0].wall for own, count in (([small], 1), (files, workers))]
        for name in ("best", "structure")
    }
    print(f"\n{'preset':24}{'small, s':>10}{'glue':>8}{'large, s':>10}{'glue':>8}")
    choices = {name: ["--config", name] for name in presets()} | {"default, int8": ["--set", "annotate.engine=int8"]}
    for number, (name, options) in enumerate(choices.items()):
        run = [*CORPUS, "run", "--no-ocr", *options, "-o"]
        one = min(timed(*run, scratch / f"small-{number}-{again}", small).wall for again in range(2))
        many = timed(*run, scratch / name, scratch / "in").wall
        peer = peers["structure" if name == "structure" else "best"]
        print(f"{name:24}{one:10.2f}{peer[0] / one:7.2f}x{many:10.1f}{peer[1] / many:7.2f}x", flush=True)


def time_exports(small: Path, large: Path, scratch: Path) -> None:
    floor = services.seconds_of(lambda: sum(1 for _ in corpus.open(large)))
    print(f"\nReading all rows of the large dataset on one core takes {floor:.1f} s.")
    print(f"{'export':24}{'small, s':>10}{'large, s':>10}{'peak MB':>10}")
    for name in FORMAT_NAMES:
        one, _ = measured("export", small, "-f", name, "-o", scratch / "export")
        many, peak = measured("export", large, "-f", name, "-o", scratch / "export")
        print(f"{name:24}{one:10.2f}{many:10.1f}{peak:10,.0f}", flush=True)
        shutil.rmtree(scratch / "export", ignore_errors=True)
    for query in QUERIES:
        one, many = (timed(*CORPUS, "search", out, *query).wall for out in (small, large))
        print(f"{' '.join(query):24}{one:10.2f}{many:10.2f}")


def measured(*arguments: object) -> tuple[float, float]:
    """Seconds, and the most megabytes of all its processes together. NaN for a command that is refused."""
    began, peak, process = time.monotonic(), 0, psutil.Popen([*CORPUS, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak = max(peak, sum(own.memory_info().rss for own in (process, *process.children(recursive=True))))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.05)
    return float("nan") if process.returncode else time.monotonic() - began, peak / 1e6


def time_entrances(files: Sequence[Path], small: Path, scratch: Path, workers: int) -> None:
    print()
    services.compare(files, scratch, workers)
    first, again = (services.seconds_of(lambda: corpus.process(small)) for _ in range(2))
    print(f"corpus.process: {first:.2f} s at first, and then {again:.2f} s")
    seconds = services.seconds_of(
        lambda: corpus.run(files, scratch / "api", workers=workers, settings={"ocr.enabled": False})
    )
    print(f"corpus.run: {seconds:.1f} s")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--formats", type=Path, nargs="*", default=[], help="files for the other readers")
    parser.add_argument("--dataset", type=Path)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        files = services.copied(found := pdfs_in(arguments.folders), scratch, len(found))
        small = sorted(files, key=lambda file: file.stat().st_size)[len(files) // 2]
        scholarly = [*CORPUS, "run", "--no-ocr", "--config", "scholarly", "-o"]  # which every export can take
        timed(*scholarly, scratch / "small", small)
        if "presets" in arguments.only:
            time_presets(files, small, scratch, arguments.workers)
        if "readers" in arguments.only and arguments.formats:
            readers.compare(arguments.formats)
        if "exports" in arguments.only:
            if not arguments.dataset:
                timed(*scholarly, scratch / "scholarly", scratch / "in")
            time_exports(scratch / "small", arguments.dataset or scratch / "scholarly", scratch)
        if "entrances" in arguments.only:
            time_entrances(files, small, scratch, arguments.workers)


if __name__ == "__main__":
    main()
