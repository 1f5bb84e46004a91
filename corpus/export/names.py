"""The name of each document's file in an export: as its input's, and apart from every other."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import PurePosixPath

LONGEST_NAME = 200  # bytes; file systems allow 255
DEEPEST = 12  # folders
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"\\|?*]|^\.+')  # on some file system, or hidden


def relative_paths(sources: Sequence[str]) -> list[list[str]]:
    """The steps to each source from the folder that holds them all. An archive counts as a folder."""
    paths = [[step for step in source.replace("!/", "/").split("/") if step] for source in sources]
    levels = zip(*(path[:-1] for path in paths), strict=False)
    shared = len(list(takewhile(lambda steps: len(set(steps)) == 1, levels)))
    return [path[shared:] for path in paths]


def file_names(sources: Sequence[str], ending: str) -> dict[str, str]:
    """`a/report.pdf` gets `a/report.ENDING`. Beside `a/report.docx` it gets `a/report.pdf.ENDING`, and where even that
    is taken, some digits as well. Names that differ in case or in the form of an accent are the same to macOS."""
    paths = [list(map(safe, [*path[:-1][:DEEPEST], path[-1]])) for path in relative_paths(sources)]
    folders = {_folded("/".join(path[:depth])) for path in paths for depth in range(1, len(path))}
    names = {
        source: "/".join([*path[:-1], f"{PurePosixPath(path[-1]).stem}.{ending}"])
        for source, path in zip(sources, paths, strict=True)
    }
    for has_digits in (False, True):
        counts = Counter(map(_folded, names.values())) + Counter(folders)
        for source, path in zip(sources, paths, strict=True):
            if counts[_folded(names[source])] > 1:
                names[source] = f"{'/'.join(path)}{f'-{short_hash(source)}' * has_digits}.{ending}"
    return names


def distinct_names(labels: Iterable[str], ending: str) -> dict[str, str]:
    names = {label: safe(label.replace("/", "_")) or "_" for label in labels}
    counts = Counter(map(_folded, names.values()))
    return {
        label: f"{name}{f'-{short_hash(label)}' * (counts[_folded(name)] > 1)}.{ending}"
        for label, name in names.items()
    }


def safe(name: str) -> str:
    return _UNSAFE.sub("_", name).encode()[:LONGEST_NAME].decode(errors="ignore")


def short_hash(text: str) -> str:
    """Stand for a source where only letters and figures may."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
