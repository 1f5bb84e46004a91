"""How a command ends."""

import io
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from actors.protocol import AbortError
from corpus.errors import RunError, UsageError

RUN_FAILED, USAGE_ERROR, SOME_FAILED, INTERRUPTED = 1, 2, 3, 130


@contextmanager
def report_errors() -> Iterator[None]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # end as tidily as on Ctrl-C
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name may not fit the terminal's encoding
    try:
        yield
    except (UsageError, RunError, AbortError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(USAGE_ERROR if isinstance(error, UsageError) else RUN_FAILED)
