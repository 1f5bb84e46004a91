"""A worker's use of the staging folder in the output."""

from collections.abc import Iterator
from contextlib import contextmanager

from actors.protocol import AbortError
from corpus.store.writer import describe_write_error
from corpus.util.location import Location


@contextmanager
def abort_on_write_error(staging: Location) -> Iterator[None]:
    """A problem with the output ends the run. It must never be blamed on a document."""
    try:
        yield
    except OSError as error:
        raise AbortError(describe_write_error(staging, error)) from error
