"""Splits a mailbox file (mbox, RFC 4155) into its messages.

The standard library's reader needs a path, and splits a message at any line that starts with "From ".
"""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import IO

_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From \S.*\d:\d\d")  # It has a sender and a time.
_HEADER = re.compile(rb">From |[!-9;-~]+:")
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
MAX_LINE_BYTES = 1 << 20


def has_several_messages(file: IO[bytes]) -> bool:
    """A single message may start with a separator too, and is then an ordinary mail."""
    file.seek(0)
    starts = (is_start for _, is_start in _iter_lines(file))
    return next(starts, False) and any(starts)


def iter_messages(file: IO[bytes], max_bytes: int) -> Iterator[tuple[bytes, int]]:
    """Yield each message with its size. A message of more than `max_bytes` has no data."""
    message, size = bytearray(), 0
    for line, is_start in chain(_iter_lines(file), [(b"", True)]):
        if is_start and size:
            yield _ESCAPED_FROM.sub(rb"\1", message) if size <= max_bytes else b"", size
            message, size = bytearray(), 0
        size += len(line)
        if size <= max_bytes:
            message += line


def _iter_lines(file: IO[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Yield each line, and whether it starts a message."""
    for line, following in pairwise(chain(iter(lambda: file.readline(MAX_LINE_BYTES), b""), [b""])):
        yield line, bool(_SEPARATOR.match(line) and _HEADER.match(following))
