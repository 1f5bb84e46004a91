"""Compares the text that Corpus reads with an independent rendering, word by word and number by number.

A word is *lost* if only the rendering has it, and *invented* if only Corpus has it. Documents with an error or a
warning are counted apart, because their differences are not silent. OCR is off.
This needs pdftotext, LibreOffice and Chromium.
"""

import argparse
import hashlib
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow.dataset

from benchmarks.common import CORPUS, time_command
from benchmarks.fidelity import office, pdf, sheets, web
from benchmarks.fidelity.compare import Difference, compare_texts

RENDERERS = (pdf, office, sheets, web)
FILES_PER_RUN = 2000  # A command line has a limited length.
LISTED_WORDS = 12


def render_all(files: Sequence[Path], cache: Path) -> dict[Path, str]:
    """Return the displayed text of each file that its renderer can open."""
    cached = {file: cache / f"{hashlib.sha256(file.read_bytes()).hexdigest()}.txt" for file in files}
    for renderer in RENDERERS:
        missing = [file for file in files if file.suffix.lower() in renderer.SUFFIXES and not cached[file].exists()]
        if missing:
            with tempfile.TemporaryDirectory() as scratch:
                for file, text in renderer.render(missing, Path(scratch)):
                    cached[file].write_text(text, errors="replace")
    return {file: path.read_text() for file, path in cached.items() if path.exists()}


def read_all(files: Sequence[Path], out: Path) -> Iterator[tuple[Path, str, bool]]:
    """Yield each file with its text, and whether its row has an error or a warning."""
    for first in range(0, len(files), FILES_PER_RUN):
        time_command(*CORPUS, "run", *files[first : first + FILES_PER_RUN], "-o", out, "--config=structure", "--no-ocr")
    for batch in pyarrow.dataset.dataset(out / "documents").to_batches(["source", "error", "warnings", "blocks"]):
        for row in batch.to_pylist():
            text = "\n".join(block["text"] for block in row["blocks"] or ())
            yield Path(row["source"]), text, bool(row["error"] or row["warnings"])


def print_table(differences: dict[Path, Difference], warned: Counter[str]) -> None:
    by_suffix = defaultdict(list)
    for file, difference in differences.items():
        by_suffix[file.suffix.lower()].append(difference)
    print("format   silent files       words    lost  invented  of them numbers: lost  invented  files that warn")
    for suffix, group in sorted(by_suffix.items()):
        total = max(sum(difference.total for difference in group), 1)
        sides: list[Counter[str]] = [Counter(), Counter()]
        for difference in group:
            sides[0].update(difference.lost)
            sides[1].update(difference.invented)
        lost, invented = (side.total() / total for side in sides)
        numbers = [sum(count for word, count in side.items() if word[0].isdigit()) / total for side in sides]
        print(
            f"{suffix:8} {len(group):12,} {total:11,} {lost:7.3%} {invented:9.3%} {numbers[0]:22.3%} {numbers[1]:9.3%}"
            f" {warned[suffix]:16,}"
        )


def print_worst(differences: dict[Path, Difference], count: int) -> None:
    by_size = sorted(differences.items(), key=lambda item: -item[1].lost.total() - item[1].invented.total())
    for file, (total, lost, invented) in by_size[:count]:
        print(f"{file}: {total:,} words")
        for name, words in (("lost", lost), ("invented", invented)):
            print(f"  {name} {words.total():,}:", *(f"{word}*{n}" for word, n in words.most_common(LISTED_WORDS)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", type=Path, nargs="+", help="Files, or folders to search recursively.")
    parser.add_argument("--worst", type=int, default=0, help="List this many of the files that differ most.")
    parser.add_argument("--all", action="store_true", help="Also compare the files that have a warning.")
    parser.add_argument("--cache", type=Path, help="A folder that keeps the renderings between runs.")
    arguments = parser.parse_args()
    suffixes = {suffix for renderer in RENDERERS for suffix in renderer.SUFFIXES}
    found = {file.resolve() for path in arguments.paths for file in (path, *path.rglob("*")) if file.is_file()}
    differences, warned = {}, Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        cache = arguments.cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        rendered = render_all(sorted(file for file in found if file.suffix.lower() in suffixes), cache)
        for file, text, has_warned in read_all(list(rendered), Path(scratch) / "out"):
            warned[file.suffix.lower()] += has_warned
            if file in rendered and (arguments.all or not has_warned):  # Attachments have rows too.
                differences[file] = compare_texts(text, rendered[file])
    print_worst(differences, arguments.worst)
    print_table(differences, warned)


if __name__ == "__main__":
    main()
