"""The guarded child process. It receives a processor, and then answers requests until its supervisor exits."""

import faulthandler
import fcntl
import gc
import os
import resource
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from actors.protocol import AbortError, Done, Failure, Guarded

MIN_HEARTBEAT_SECONDS = 0.1  # heartbeats that are closer together than this are not sent
GC_ALLOCATIONS = 100_000  # between collections; at the default of 700, loaded models are scanned over and over
DUMP_STACK = signal.SIGUSR1  # makes the child print where it is


def main(pipe: Connection, supervisor_fd: int, imports: list[str]) -> None:
    _exit_with_supervisor(supervisor_fd)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable(all_threads=False)
    faulthandler.register(DUMP_STACK, all_threads=False)
    gc.set_threshold(GC_ALLOCATIONS)
    with suppress(OSError):  # On Linux, this process is killed first when the machine runs out of memory.
        Path("/proc/self/oom_score_adj").write_text("1000")
    try:
        for name in imports:
            import_module(name)
        processor: Guarded = pipe.recv()
    except Exception as error:
        pipe.send(_internal_failure(error))
        return
    pipe.send(Done())
    quiet_until = 0.0

    def heartbeat(allowance: float = 0.0) -> None:
        nonlocal quiet_until
        if allowance or time.monotonic() > quiet_until:
            quiet_until = 0.0 if allowance else time.monotonic() + MIN_HEARTBEAT_SECONDS
            pipe.send(float(allowance))

    def answer(request: Any) -> Done | Failure | AbortError:
        try:
            return processor.process(request, heartbeat)
        except AbortError as error:
            error.add_note(_full_traceback(error))  # Pickling keeps notes, but not tracebacks.
            return error
        except MemoryError as error:
            return Failure("memory", "needed more memory than the machine has.", _full_traceback(error))
        except Exception as error:
            return _internal_failure(error)

    while True:
        pipe.send(answer(pipe.recv()))


def _exit_with_supervisor(supervisor_fd: int) -> None:
    """End this process when the other end of the pipe closes, which happens however the supervisor dies."""
    if sys.platform == "linux":
        # The kernel sends SIGIO. That signal is fatal, so it also ends native code that holds the GIL.
        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(supervisor_fd, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(supervisor_fd, fcntl.F_SETFL, os.O_ASYNC)

    def watch() -> None:
        os.read(supervisor_fd, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _internal_failure(error: Exception) -> Failure:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    message = f"raised {type(error).__name__} in {Path(frame.filename).name}, line {frame.lineno}: {error}"
    return Failure("internal", message, _full_traceback(error))


def _full_traceback(error: BaseException) -> str:
    """Format the error with all of its causes, including those that `raise ... from None` hides."""
    link: BaseException | None = error
    while link:
        link.__suppress_context__ = False
        link = link.__context__
    return "".join(traceback.format_exception(error))


if __name__ == "__main__":
    main(Connection(int(sys.argv[1])), int(sys.argv[2]), sys.argv[3:])
