"""Keeps a processor in a child process, so that a crash, a hang or a memory blow-up costs one item.

Ray alone would retry a segfault for ever, has no task time-out, and drops the item's batch-mates.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from pathlib import Path

import psutil

from actors.protocol import AbortError, Done, Fault, Guarded, Item, Split

POLL_SECONDS = 0.05
# CPU time is the budget, since a wall deadline blames innocent items on a loaded machine. The wall limit,
# this many times longer, catches a child that is blocked and uses no CPU.
WALL_FACTOR = 10
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_spares: list["_Child"] = []


@dataclass(frozen=True, slots=True)
class Budget:
    stall_seconds: float  # CPU time between two beats
    memory_bytes: int
    niceness: int = 0


class Guard:
    """Runs items one at a time in a child, which is started on demand and replaced after a fault."""

    def __init__(self, processor: Guarded, budget: Budget) -> None:
        self._processor = processor
        self._budget = budget
        self._child: _Child | None = None
        self._is_interrupted = False

    def process(self, item: Item) -> Done | Split | Fault:
        self._is_interrupted = False
        answer = self._attempt(item)
        if isinstance(answer, Fault) and answer.kind in ("crash", "memory"):
            # An earlier item may have damaged or filled the process, or something else killed it.
            answer = self._attempt(item)
        return answer

    def interrupt(self) -> None:
        """From another thread: end the item at hand with a fault."""
        self._is_interrupted = True

    def close(self) -> None:
        if self._child:
            self._child.kill()
            self._child = None

    def _attempt(self, item: Item) -> Done | Split | Fault:
        if not self._child:
            child = _spares.pop() if _spares else _Child()
            child.start(self._processor, self._budget.niceness)
            self._child = child
        answer = self._child.ask(item, self._budget, lambda: self._is_interrupted)
        if not isinstance(answer, Done | Split):
            self.close()
        if isinstance(answer, AbortError):
            raise answer
        return answer


@contextmanager
def head_start(*imports: str) -> Iterator[None]:
    """Starts the child of the next guard now, so that it imports these modules while this process imports its own."""
    _spares.append(_Child(imports))
    try:
        yield
    finally:
        while _spares:
            _spares.pop().kill()


class _Child:
    """The supervisor's end of `actors.child`."""

    def __init__(self, imports: Sequence[str] = ()) -> None:
        self._pipe, theirs = Pipe()
        watched, held = os.pipe()
        self._lifeline = os.fdopen(held, "wb")  # never written: the child dies when it closes
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-m", "actors.child", str(theirs.fileno()), str(watched), *imports],
            pass_fds=(theirs.fileno(), watched),
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the driver; here it would look like a crash
        )
        theirs.close()
        os.close(watched)
        self._process = psutil.Process(self._popen.pid)

    def start(self, processor: Guarded, niceness: int) -> None:
        with suppress(psutil.Error, OSError):
            self._process.nice(niceness := max(self._process.nice(), niceness))
            Path(f"/proc/{self._popen.pid}/autogroup").write_text(str(niceness))  # Linux may share time by session
        try:
            self._pipe.send(processor)
            trouble = self._pipe.recv()
        except (EOFError, OSError):
            trouble = self._death().message
        if trouble:
            self.kill()
            raise AbortError(f"A worker could not start: it {trouble}")

    def ask(self, item: Item, budget: Budget, is_interrupted: Callable[[], bool]) -> Done | Split | Fault | AbortError:
        try:
            self._pipe.send(item)
            answer: Done | Split | Fault | AbortError | float = 0.0
            while isinstance(answer, float):  # a beat, with its allowance
                answer = (
                    self._wait(budget.stall_seconds + answer, budget.memory_bytes, is_interrupted) or self._pipe.recv()
                )
            return answer
        except (EOFError, OSError, psutil.NoSuchProcess):
            return self._death()

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._popen.pid, signal.SIGKILL)
        self._popen.wait()
        self._pipe.close()
        self._lifeline.close()

    def _wait(self, cpu_seconds: float, memory_bytes: int, is_interrupted: Callable[[], bool]) -> Fault | None:
        """Wait for the next message. Wall time is counted in polls, so a suspended machine uses none."""
        first = None
        wall_seconds = cpu_seconds * WALL_FACTOR
        for _ in range(round(wall_seconds / POLL_SECONDS)):
            if is_interrupted():
                return Fault("interrupted", "was cancelled.")
            if self._pipe.poll(POLL_SECONDS):
                return None
            if self._process.memory_info().rss > memory_bytes:
                return Fault("memory", f"needed more than {memory_bytes // 10**6:,} MB of memory.")
            used = sum(self._process.cpu_times()[:2])
            first = used if first is None else first
            if used - first > cpu_seconds:
                return Fault("timeout", f"made no progress in {cpu_seconds:g} s of CPU time.")
        return Fault("timeout", f"made no progress in {wall_seconds:g} s.")

    def _death(self) -> Fault:
        code = self._popen.wait()
        if code == -signal.SIGKILL:
            return Fault("memory", "got its worker killed, most likely for lack of memory.")
        cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        return Fault("crash", f"crashed its worker ({cause}).")
