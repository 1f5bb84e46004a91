"""Downloads and unpacks one conda package: `python -m corpus.resources.conda SPECIFICATION PLATFORM FOLDER`.

Each line of its output has the bytes so far and the total. It runs as a separate process, and exits abruptly, because
rattler's threads sometimes abort an interpreter that shuts down soon after a request.
"""

import asyncio
import hashlib
import os
import sys
from pathlib import Path
from typing import BinaryIO, NoReturn

NOT_FOUND, BAD_CHECKSUM, UNREACHABLE = 3, 4, 5  # exit statuses


async def _download(specification: str, platform: str, folder: Path) -> None:
    import rattler
    from rattler.package_streaming import download_to_writer, extract

    channel = os.environ.get("CORPUS_MODEL_CHANNEL", "conda-forge")
    gateway = rattler.Gateway(cache_dir=folder / "index")
    found = await gateway.query([channel], [rattler.Subdir(platform)], [specification], recursive=False)
    records = [record for records in found for record in records if record.file_name.endswith(".conda")]
    if not records:
        _exit(NOT_FOUND, f"{channel} has no {specification}.")
    record = max(records, key=lambda record: (record.version, record.build_number))
    with (archive := folder / "model.conda").open("wb") as file:
        writer = _ProgressWriter(file, record.size or 0)
        await download_to_writer(rattler.Client(), record.url, writer)
    if writer.digest.digest() != record.sha256:
        _exit(BAD_CHECKSUM, f"The download of {record.file_name} does not match its SHA-256 checksum. Try again.")
    extract(archive, folder / "unpacked")


class _ProgressWriter:
    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file, self._size = file, size
        self.digest = hashlib.sha256()

    def write(self, data: bytes) -> int:
        self.digest.update(data)
        self._file.write(data)
        print(self._file.tell(), self._size, flush=True)
        return len(data)


def _exit(status: int, message: str = "") -> NoReturn:
    print(message, file=sys.stderr, flush=True)
    os._exit(status)


if __name__ == "__main__":
    try:
        asyncio.run(_download(sys.argv[1], sys.argv[2], Path(sys.argv[3])))
    except Exception as error:  # rattler's errors have no common base
        _exit(UNREACHABLE, str(error).partition("\n")[0])
    _exit(0)
