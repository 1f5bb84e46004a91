"""The log file of `--log`."""

import logging
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from corpus.errors import UsageError
from corpus.util.cache import cache_folder

# Tracebacks and the workers' output. They are too long for a terminal, so they go only to the log file.
diagnostics = logging.getLogger("corpus.diagnostics")
diagnostics.propagate = False
diagnostics.setLevel(logging.INFO)
diagnostics.addHandler(logging.NullHandler())


@contextmanager
def log_to_file(path: str | None) -> Iterator[None]:
    """Append the diagnostics to `path`, including the traceback of any error that ends the block."""
    if not path:
        yield
        return
    try:
        handler = logging.FileHandler(os.path.expanduser(path), encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise UsageError(f"Cannot write the log to {path}: {error.strerror}.") from None
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    with log_to(handler):
        yield


@contextmanager
def log_to(handler: logging.Handler) -> Iterator[None]:
    diagnostics.addHandler(handler)
    try:
        yield
    except Exception:
        diagnostics.error("Stopped by an error:\n%s", traceback.format_exc().rstrip())
        raise
    finally:
        diagnostics.removeHandler(handler)
        handler.close()


def log_worker_output(output: str) -> None:
    if output.strip():
        diagnostics.info("A worker printed:\n%s", output.rstrip())


def log_failure(source: str, message: str, traceback_text: str | None) -> None:
    """`message` starts with the file's name, so only the folder is put before it."""
    folder = source.removesuffix(source.rpartition("/")[2])
    diagnostics.error("%s%s", folder, f"{message}\n{traceback_text or ''}".rstrip())


def shorten_paths(traceback_text: str) -> str:
    """Make the file names in a traceback relative to the import path, so that they do not reveal local folders."""
    package_parent = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    roots = sorted({package_parent, *filter(None, sys.path)}, key=len, reverse=True)
    copies_of_stages = f"{re.escape(str(cache_folder()))}/stages/[^/]+"
    return re.sub(f'(?<=File ")(?:{"|".join([copies_of_stages, *map(re.escape, roots)])})/', "", traceback_text)
