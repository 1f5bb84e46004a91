"""Times each file with Corpus's reader, with MarkItDown (`make peers`), and with only the parser of its format.

Each time is CPU time: the best of three, in a process that has already read the file once.
With --rows, a whole `corpus run` on generated tables is timed instead, with its start-up and its peak memory.
"""

import argparse
import csv
import email
import io
import json
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cmarkgfm
import python_calamine
from lxml import etree

from benchmarks.common import CORPUS, PEER_PYTHON, measure_command
from benchmarks.large_files import TABLE_SHAPES, write_table
from corpus.config import Config
from corpus.model.document import Document
from corpus.stages.read import read
from corpus.stages.read.source import Source
from corpus.util.timing import StageTimer

_MARKITDOWN_SCRIPT = """
import json, sys, time, markitdown
convert, found = markitdown.MarkItDown().convert, {}
for file in sys.argv[1:]:
    for _ in range(4):
        began = time.process_time()
        try:
            convert(file)
        except markitdown.MarkItDownException:
            break
        found[file] = min(time.process_time() - began, found.get(file, 1e9))
        if found[file] > 5:
            break
print(json.dumps(found))
"""


def read_with_corpus(file: Path, data: bytes) -> object:
    return read(Source(data, file.name, Config(), StageTimer()), Document(file.name))


def parse_only(file: Path, data: bytes) -> object:
    """Parse the file with its format's library and build no document. This is a lower bound for a reader."""
    if file.suffix in (".xlsx", ".xls", ".ods"):
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names]
    if data.startswith(b"PK"):
        package = zipfile.ZipFile(io.BytesIO(data))
        return [
            etree.fromstring(package.read(name))
            for name in package.namelist()
            if name.endswith("ml") and package.read(name)
        ]
    text = data.decode(errors="replace")
    parsers: dict[str, Callable[[], object]] = {
        ".html": partial(etree.HTML, data),
        ".xml": partial(etree.XML, data),
        ".md": partial(cmarkgfm.github_flavored_markdown_to_html, text),
        ".csv": lambda: list(csv.reader(io.StringIO(text))),
        ".eml": partial(email.message_from_bytes, data),
    }
    return parsers.get(file.suffix, text.splitlines)()


def best_cpu_seconds(function: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 4 and sum(times) < 5:
        began = time.process_time()
        function()
        times.append(time.process_time() - began)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--rows", type=int, help="Rows of each generated table, such as 500000.")
    arguments = parser.parse_args()
    if not (arguments.files or arguments.rows):
        parser.error("Give some files, or --rows.")
    if arguments.files:
        compare(arguments.files)
    if arguments.rows:
        compare_whole_runs(arguments.rows)


def compare_whole_runs(row_count: int) -> None:
    print(f"{'':16}{'Corpus, CPU s':>15}{'MB':>8}{'MarkItDown, CPU s':>20}{'MB':>8}")
    for name in [*(f"{shape}.csv" for shape in TABLE_SHAPES), "mixed.xlsx"]:
        with tempfile.TemporaryDirectory() as scratch:
            file = write_table(Path(scratch, name), Path(name).stem, row_count)
            timing, memory = measure_command(*CORPUS, "run", file, "-o", Path(scratch, "out"))
            peer_timing, peer_memory = measure_command(PEER_PYTHON, "-m", "markitdown", file)
        print(f"{name:16}{timing.cpu:15.1f}{memory / 1e6:8,.0f}{peer_timing.cpu:20.1f}{peer_memory / 1e6:8,.0f}")


def compare(files: list[Path]) -> None:
    peer_times = json.loads(
        subprocess.run([PEER_PYTHON, "-c", _MARKITDOWN_SCRIPT, *files], check=True, stdout=subprocess.PIPE).stdout
    )
    print(f"{'':40}{'KB':>8}{'Corpus, ms':>12}{'MarkItDown':>12}{'bare parse':>12}")
    for file in files:
        data = file.read_bytes()
        read_time, parse_time = (
            best_cpu_seconds(partial(function, file, data)) for function in (read_with_corpus, parse_only)
        )
        speedup = f"{peer_times[str(file)] / read_time:.1f}x" if str(file) in peer_times else "failed"
        name, kilobytes = file.name[-38:], len(data) / 1000
        print(f"{name:40}{kilobytes:8,.0f}{1000 * read_time:12,.1f}{speedup:>12}{parse_time / read_time:11.2f}x")


if __name__ == "__main__":
    main()
