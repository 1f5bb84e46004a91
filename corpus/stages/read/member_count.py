"""Counts the members of a container without unpacking them, so that one past limits.members is refused at once.

Each count is a lower bound. The exact count is made while the container is unpacked.
"""

import io
import json
import struct
import tarfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

import numpy as np

from corpus.stages.read import formats

CHUNK_BYTES = 1 << 20
# A stream is counted only while its start suggests at least this share of the limit. So others are not read twice.
MIN_EXPECTED_SHARE = 0.5
_ZIP64_END = struct.Struct("<4s28xQQ8x4s16x")  # signature, entries, size of the directory, signature of the locator
_ZIP_END_BYTES = 22 + 65_535  # The last record of a ZIP file may have a comment.
_ZIP_ENTRY_BYTES, _ZIP_NAME_LENGTH_AT = 46, 28  # An entry of the directory has a fixed part, and then its name.


def count_zip_members(file: IO[bytes], limit: int) -> int:
    """Count from the directory of a ZIP64 file. Any other ZIP file has few enough entries to list them."""
    file.seek(0)
    if file.read(4) != b"PK\3\4":
        return 0
    tail_start = file.seek(max(file.seek(0, io.SEEK_END) - _ZIP_END_BYTES - _ZIP64_END.size, 0))
    tail = file.read()
    if (end := tail.rfind(b"PK\5\6") - _ZIP64_END.size) < 0:
        return 0
    signature, entries, size, locator = _ZIP64_END.unpack_from(tail, end)
    if (signature, locator) != (b"PK\6\6", b"PK\6\7") or entries <= limit or size > tail_start + end:
        return 0
    file.seek(tail_start + end - size)
    directory = file.read(size)
    if b"[Content_Types].xml" in directory or b"mimetype" in directory:  # It may be a document, not a container.
        return 0
    data = np.frombuffer(directory, np.uint8)
    starts = (data[:-_ZIP_ENTRY_BYTES] == ord("P")).nonzero()[0]
    starts = starts[(data[starts + 1] == ord("K")) & (data[starts + 2] == 1) & (data[starts + 3] == 2)]
    name_lengths = data[starts + _ZIP_NAME_LENGTH_AT] + 256 * data[starts + _ZIP_NAME_LENGTH_AT + 1].astype(int)
    folders = np.count_nonzero(data.take(starts + _ZIP_ENTRY_BYTES + name_lengths - 1, mode="clip") == ord("/"))
    return int(min(entries, len(starts)) - folders)


def count_parquet_rows(file: IO[bytes]) -> int:
    import pyarrow.parquet as pq

    return int(pq.read_metadata(file).num_rows)


def iter_stream_counts(stream: IO[bytes], mime: str | None) -> Iterator[int]:
    """Yield the count so far after each chunk of a tar or JSONL stream."""
    chunks = iter(partial(stream.read, CHUNK_BYTES), b"")
    if mime == formats.TAR:
        return _count_tar_files(chunks)
    return _count_json_lines(chunks) if mime == formats.JSONL else iter(())


def _count_json_lines(chunks: Iterable[bytes]) -> Iterator[int]:
    count, previous = 0, b""
    for chunk in chunks:
        if not previous and not json.detect_encoding(chunk).startswith("utf-8"):
            return
        count += ((previous or b"\n") + chunk).count(b"\n{")
        previous = chunk[-1:]
        yield count


def _count_tar_files(chunks: Iterable[bytes]) -> Iterator[int]:
    """Follow the chain of headers, and stop at the first one that is not plain."""
    count = offset = 0
    block = tarfile.BLOCKSIZE
    for chunk in chunks:
        while offset < len(chunk):
            size = chunk[offset + 124 : offset + 135]
            if not chunk.startswith(b"ustar", offset + 257) or size.strip(b"01234567"):
                yield count
                return
            kind, end = chunk[offset + 156 : offset + 157], offset + block + -(-int(size, 8) // block) * block
            if kind == tarfile.REGTYPE:
                count += 1
            elif kind == tarfile.GNUTYPE_SPARSE or (kind == tarfile.XHDTYPE and b"size=" in chunk[offset:end]):
                yield count
                return
            offset = end
        offset -= len(chunk)
        yield count
