"""The exit statuses of the commands, and how their errors are reported."""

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
    """Turn an expected error into a message on standard error and an exit status, without a traceback."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # SIGTERM then cleans up in the same way as Ctrl-C.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The terminal's encoding may not cover a file's name.
    try:
        yield
    except (UsageError, RunError, AbortError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(USAGE_ERROR if isinstance(error, UsageError) else RUN_FAILED)
