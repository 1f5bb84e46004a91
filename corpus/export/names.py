"""Names the exported files. Each name is based on the input's name, and is unique within the export."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import PurePosixPath

MAX_NAME_BYTES = 200  # File systems allow 255.
MAX_FOLDER_DEPTH = 12
# This matches characters that some file system forbids, and leading dots, which would hide the file.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"\\|?*]|^\.+')


def to_relative_paths(sources: Sequence[str]) -> list[list[str]]:
    """Return the path components of each source, relative to their common folder. An archive counts as a folder."""
    paths = [[component for component in source.replace("!/", "/").split("/") if component] for source in sources]
    levels = zip(*(path[:-1] for path in paths), strict=False)
    common_depth = len(list(takewhile(lambda components: len(set(components)) == 1, levels)))
    return [path[common_depth:] for path in paths]


def assign_file_names(sources: Sequence[str], extension: str) -> dict[str, str]:
    """Return a unique relative file name for each source.

    `a/report.pdf` becomes `a/report.EXTENSION`. If there is also an `a/report.docx`, it becomes
    `a/report.pdf.EXTENSION`. If that name is taken too, a hash of the source is added.
    """
    paths = [
        list(map(sanitise_file_name, [*path[:-1][:MAX_FOLDER_DEPTH], path[-1]])) for path in to_relative_paths(sources)
    ]
    folders = {_fold_name("/".join(path[:depth])) for path in paths for depth in range(1, len(path))}
    names = {
        source: "/".join([*path[:-1], f"{PurePosixPath(path[-1]).stem}.{extension}"])
        for source, path in zip(sources, paths, strict=True)
    }
    for add_hash in (False, True):
        counts = Counter(map(_fold_name, names.values())) + Counter(folders)
        for source, path in zip(sources, paths, strict=True):
            if counts[_fold_name(names[source])] > 1:
                suffix = f"-{short_hash(source)}" if add_hash else ""
                names[source] = f"{'/'.join(path)}{suffix}.{extension}"
    return names


def name_files_by_label(labels: Iterable[str], extension: str) -> dict[str, str]:
    """Return a unique file name for each label. Names that would collide get a hash of their label."""
    stems = {label: sanitise_file_name(label.replace("/", "_")) or "_" for label in labels}
    counts = Counter(map(_fold_name, stems.values()))
    names = {}
    for label, stem in stems.items():
        suffix = f"-{short_hash(label)}" if counts[_fold_name(stem)] > 1 else ""
        names[label] = f"{stem}{suffix}.{extension}"
    return names


def sanitise_file_name(name: str) -> str:
    """Return `name` with its unsafe characters replaced, and short enough to be a file name."""
    return _UNSAFE.sub("_", name).encode()[:MAX_NAME_BYTES].decode(errors="ignore")


def short_hash(text: str) -> str:
    """Return a hash that can identify a source where only letters and digits are allowed."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _fold_name(name: str) -> str:
    """Return a key for comparing file names. macOS ignores case and the Unicode form of accents."""
    return unicodedata.normalize("NFC", name).casefold()
