"""Running and timing Corpus and its peers."""

import argparse
import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

from corpus.resources.spacy_models import models_folder
from corpus.store.dataset import DatasetFolder
from corpus.store.statistics import Statistics, dataset_statistics
from corpus.util.location import Location

ROOT = Path(__file__).parent.parent
CORPUS = [sys.executable, "-P", "-m", "corpus"]
PEER_PYTHON = ROOT / ".venv-peers" / "bin" / "python"


class Timing(NamedTuple):
    wall: float
    cpu: float  # of the processes that the command waited for
    output: str


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+", help="searched in depth for PDFs")
    return parser


def pdfs_in(folders: list[Path]) -> list[Path]:
    if not (files := sorted(path for folder in folders for path in folder.rglob("*.pdf"))):
        sys.exit("There is no PDF in those folders.")
    return files


def timed(*command: object) -> Timing:
    """Start-up included. Status 3, for failed documents, is not an error here."""
    cpu, began = _children_cpu(), time.monotonic()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode not in (0, 3):
        sys.exit(done.stderr)
    return Timing(time.monotonic() - began, _children_cpu() - cpu, done.stdout)


def run_corpus(folders: list[Path], out: Path, *options: object) -> tuple[Timing, Statistics]:
    patterns = [folder / "**" / "*.pdf" for folder in folders]
    return timed(*CORPUS, "run", *patterns, "-o", out, *options), dataset_statistics(DatasetFolder(Location(str(out))))


def run_peer(*arguments: object) -> tuple[Timing, Any]:
    if not PEER_PYTHON.exists():
        sys.exit("Run `make peers` first.")
    timing = timed(PEER_PYTHON, ROOT / "benchmarks" / "glue.py", "--models", models_folder(), *arguments)
    return timing, json.loads(timing.output.splitlines()[-1])


def _children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
