"""The shared folders IN and OUT. A request cannot name a path outside them, even through a symbolic link."""

import hashlib
import os
import uuid
from contextlib import suppress
from pathlib import Path, PurePosixPath

from corpus.errors import UsageError
from corpus.util.location import Location

STATE_FOLDER = ".corpus"  # the subfolder of OUT where workers keep a request's state until it is acknowledged


class SharedFolders:
    def __init__(self, inputs: Path, outputs: Path) -> None:
        self._inputs, self._outputs = inputs.resolve(), outputs.resolve()
        if not self._inputs.is_dir():
            raise UsageError(f"{inputs} is not a folder.")
        try:
            (self._outputs / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"Cannot write to {outputs}: {error.strerror}.") from None

    def resolve_input(self, name: str) -> tuple[Path, str]:
        """Return the real path of an input file, and its path relative to IN."""
        path = PurePosixPath(name)
        if path.is_relative_to(self._inputs):
            path = path.relative_to(self._inputs)
        if ".." in path.parts or path.is_absolute() or not path.parts:
            raise UsageError(f"{name!r} is not a file within the folder IN.")
        return _resolve_inside(self._inputs, str(path), "IN"), str(path)

    def resolve_output(self, name: str) -> Path:
        path = _resolve_inside(self._outputs, name, "OUT")
        if path.is_relative_to(self._outputs / STATE_FOLDER):
            raise UsageError(f"The name {STATE_FOLDER} is reserved for the workers' own files.")
        return path

    def write(self, path: Path, data: bytes) -> None:
        """Write a file atomically, so that a program that watches OUT never sees an incomplete file."""
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary = Location(str(self._outputs / STATE_FOLDER / f"{uuid.uuid4().hex}.tmp"))
        try:
            with temporary.writing() as stream:
                stream.write(data)
            os.replace(temporary.path, path)
        except OSError:
            with suppress(OSError):
                os.unlink(temporary.path)
            raise

    def state_file(self, key: bytes, extension: str) -> Path:
        """Return the path of a file that holds state for the request with this key.

        The extension is `reply` for the finished reply, `row` for the row that awaits annotation, or the name of a
        step for the file that counts the attempts at that step.
        """
        return self._outputs / STATE_FOLDER / f"{hashlib.sha256(key).hexdigest()[:32]}.{extension}"


def _resolve_inside(folder: Path, name: str, folder_label: str) -> Path:
    """Return the real path of `name` in `folder`. Raise UsageError if it lies outside the folder."""
    if "\0" in name or not (path := Path(os.path.realpath(folder / name))).is_relative_to(folder):
        raise UsageError(f"{name!r} leads out of the folder {folder_label}.")
    return path
