"""Stores an object so that its NumPy arrays are memory-mapped when it is loaded.

Loading then copies nothing, and all processes on a machine share one copy of the arrays.
"""

import mmap
import pickle
from pathlib import Path
from typing import Any

ALIGNMENT = 64  # bytes; a cache line


def save(value: object, folder: Path) -> None:
    buffers: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    spans = []
    with (folder / "arrays").open("wb") as file:
        for buffer in buffers:
            spans.append((file.tell(), file.tell() + file.write(buffer.raw())))
            file.write(bytes(-file.tell() % ALIGNMENT))
        file.write(bytes(1))  # An empty file cannot be mapped.
    (folder / "object").write_bytes(pickle.dumps((pickled, spans)))


def load(folder: Path) -> Any:
    """Load what `save` wrote. Writing to an array changes only this process's copy."""
    pickled, spans = pickle.loads((folder / "object").read_bytes())
    with (folder / "arrays").open("rb") as file:
        memory = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    return pickle.loads(pickled, buffers=[memory[start:end] for start, end in spans])
