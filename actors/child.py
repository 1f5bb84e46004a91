"""The guarded process: receives a processor, then answers items until its supervisor is gone."""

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

from actors.protocol import AbortError, Done, Fault, Guarded, Item, Split

BEAT_SECONDS = 0.1  # beats closer together than this are not sent
GC_ALLOCATIONS = 100_000  # between collections; at the default of 700, loaded models are scanned over and over


def main(pipe: Connection, lifeline: int, imports: list[str]) -> None:
    _die_with_supervisor(lifeline)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.set_threshold(GC_ALLOCATIONS)
    with suppress(OSError):  # Linux: when the machine runs out of memory, this process goes first
        Path("/proc/self/oom_score_adj").write_text("1000")
    try:
        for name in imports:
            import_module(name)
        processor: Guarded = pipe.recv()
    except Exception as error:
        pipe.send(_describe(error))
        return
    pipe.send(None)
    quiet_until = 0.0

    def heartbeat(allowance: float = 0.0) -> None:
        nonlocal quiet_until
        if allowance or time.monotonic() > quiet_until:
            quiet_until = 0.0 if allowance else time.monotonic() + BEAT_SECONDS
            pipe.send(float(allowance))

    def answer(item: Item) -> Done | Split | Fault | AbortError:
        try:
            return processor.process(item, heartbeat)
        except AbortError as error:
            return error
        except MemoryError:
            return Fault("memory", "needed more memory than the machine has.")
        except Exception as error:
            return Fault("internal", _describe(error))

    while True:
        pipe.send(answer(pipe.recv()))


def _die_with_supervisor(lifeline: int) -> None:
    """End this process when the other end of the pipe closes, as it does however its holder dies."""
    if sys.platform == "linux":
        # The kernel sends SIGIO, which is fatal and so also ends native code that holds the GIL.
        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def watch() -> None:
        os.read(lifeline, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _describe(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"raised {type(error).__name__} in {Path(place.filename).name}, line {place.lineno}: {error}"


if __name__ == "__main__":
    main(Connection(int(sys.argv[1])), int(sys.argv[2]), sys.argv[3:])
