"""Runs and times Corpus and the baseline script."""

import argparse
import json
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from corpus.resources.spacy_models import models_folder
from corpus.store.dataset import DatasetFolder
from corpus.store.statistics import Statistics, dataset_statistics
from corpus.util.location import Location

ROOT = Path(__file__).parent.parent
CORPUS = [sys.executable, "-P", "-m", "corpus"]
PEER_PYTHON = ROOT / ".venv-peers" / "bin" / "python"


class Timing(NamedTuple):
    wall: float
    cpu: float  # seconds, including the child processes that the command waited for
    output: str


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+", help="Folders to search recursively for PDFs.")
    return parser


def find_pdfs(folders: list[Path]) -> list[Path]:
    if not (files := sorted(path for folder in folders for path in folder.rglob("*.pdf"))):
        sys.exit("There is no PDF in those folders.")
    return files


def time_command(*command: object) -> Timing:
    """Run a command and time it, including its start-up. Exit status 3 (some documents failed) is accepted."""
    cpu, began = _children_cpu_seconds(), time.monotonic()
    completed = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if completed.returncode not in (0, 3):
        sys.exit(completed.stderr)
    return Timing(time.monotonic() - began, _children_cpu_seconds() - cpu, completed.stdout)


def measure_command(*command: object) -> tuple[Timing, int]:
    """Run a command. Return its time, and the peak of the memory of all its processes together, in bytes."""
    cpu, began, peak = _children_cpu_seconds(), time.monotonic(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(process.memory_info().rss for process in [run, *run.children(recursive=True)]))
            time.sleep(0.03)
        if run.returncode:
            sys.exit(f"This command failed: {' '.join(map(str, command))}")
    return Timing(time.monotonic() - began, _children_cpu_seconds() - cpu, ""), peak


def run_corpus(folders: list[Path], out: Path, *options: object) -> tuple[Timing, Statistics]:
    patterns = [folder / "**" / "*.pdf" for folder in folders]
    return time_command(*CORPUS, "run", *patterns, "-o", out, *options), dataset_statistics(
        DatasetFolder(Location(str(out)))
    )


def run_baseline(*arguments: object) -> tuple[Timing, Any]:
    if not PEER_PYTHON.exists():
        sys.exit("The environment for the baseline script is missing. Run `make peers` first.")
    timing = time_command(PEER_PYTHON, ROOT / "benchmarks" / "baseline.py", "--models", models_folder(), *arguments)
    return timing, json.loads(timing.output.splitlines()[-1])


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
