"""The shared folders IN and OUT. Nothing that a request names can leave them, not even by a link."""

import hashlib
import os
import uuid
from contextlib import suppress
from pathlib import Path, PurePosixPath

from corpus.errors import UsageError
from corpus.util.location import Location

WORK = ".corpus"  # in OUT: what workers keep of a request until it is acknowledged


class Folders:
    def __init__(self, inputs: Path, outputs: Path) -> None:
        self._inputs, self._outputs = inputs.resolve(), outputs.resolve()
        if not self._inputs.is_dir():
            raise UsageError(f"{inputs} is not a folder.")
        try:
            (self._outputs / WORK).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"Cannot write to {outputs}: {error.strerror}.") from None

    def input(self, name: str) -> tuple[Path, str]:
        """The file, and its name within IN."""
        own = PurePosixPath(name)
        own = own.relative_to(self._inputs) if own.is_relative_to(self._inputs) else own
        if ".." in own.parts or own.is_absolute() or not own.parts:
            raise UsageError(f"{name!r} is not a file within the folder IN.")
        return _inside(self._inputs, str(own), "IN"), str(own)

    def output(self, name: str) -> Path:
        path = _inside(self._outputs, name, "OUT")
        if path.is_relative_to(self._outputs / WORK):
            raise UsageError(f"The name {WORK} is kept for the workers' own files.")
        return path

    def write(self, path: Path, data: bytes) -> None:
        """Whoever watches OUT sees the whole file or none."""
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = Location(str(self._outputs / WORK / f"{uuid.uuid4().hex}.tmp"))
        try:
            with draft.writing() as stream:
                stream.write(data)
            os.replace(draft.path, path)
        except OSError:
            with suppress(OSError):
                os.unlink(draft.path)
            raise

    def note(self, key: bytes, ending: str) -> Path:
        return self._outputs / WORK / f"{hashlib.sha256(key).hexdigest()[:32]}.{ending}"


def _inside(folder: Path, name: str, called: str) -> Path:
    if "\0" in name or not (path := Path(os.path.realpath(folder / name))).is_relative_to(folder):
        raise UsageError(f"{name!r} leads out of the folder {called}.")
    return path
