"""Keeps a processor in a child process, so that a crash, a hang or runaway memory use fails only one request.

Ray alone would retry a segfault for ever, has no timeout for a task, and would drop the rest of the task's batch.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

import psutil

from actors.child import DUMP_STACK
from actors.protocol import AbortError, Done, Failure, Guarded

POLL_SECONDS = 0.05
# The limit is on CPU time, because a wall-clock deadline would blame innocent tasks on a busy machine. A wall-clock
# limit this many times longer catches a child that is blocked and uses no CPU.
WALL_FACTOR = 10
MAX_OUTPUT_BYTES = 1_000_000  # Of what the child prints during one request, only the end is kept.
_STACK_HEADINGS = ("Fatal Python error", "Stack (most recent call first)")  # as faulthandler prints them
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_prestarted: list["_ChildProcess"] = []


@dataclass(frozen=True, slots=True)
class GuardLimits:
    stall_seconds: float  # CPU time between two heartbeats
    memory_bytes: int
    niceness: int = 0


class Guard:
    """Runs one request at a time in a child process, which is started on demand and replaced after a failure."""

    def __init__(self, processor: Guarded, limits: GuardLimits) -> None:
        self._processor = processor
        self._limits = limits
        self._folder = os.getcwd()  # Another thread changes it while it starts Ray.
        self._child: _ChildProcess | None = None
        self._is_interrupted = self._is_aborted = False

    def process(self, request: Any, retry: bool = True) -> Done | Failure:
        """With `retry`, a request that crashes or runs out of memory gets a second attempt in a new process."""
        self._is_interrupted = False
        reply = self._attempt(request)
        if retry and isinstance(reply, Failure) and reply.kind in ("crash", "memory"):
            # An earlier request may have damaged or filled the process, or something else may have killed it.
            reply = self._attempt(request)
        return reply

    def interrupt(self) -> None:
        """Make the current request fail. Call this from another thread."""
        self._is_interrupted = True

    def abort(self) -> None:
        """Make the current request and all later ones raise AbortError. Call this from another thread."""
        self._is_aborted = True

    def close(self) -> None:
        if self._child:
            self._child.kill()
            self._child = None

    def _attempt(self, request: Any) -> Done | Failure:
        if not self._child:
            child = _take_child(self._folder)
            child.start(self._processor, self._limits.niceness)
            self._child = child
        reply = self._child.call(request, self._limits, lambda: self._is_interrupted or self._is_aborted)
        if self._is_aborted:
            reply = AbortError("The run was stopped.")
        if not isinstance(reply, Done):
            self.close()
        if isinstance(reply, AbortError):
            raise reply
        return reply


@contextmanager
def prestart_child(*imports: str) -> Iterator[None]:
    """Start the next guard's child now, so that it imports these modules while this process does its own imports."""
    _prestarted.append(_ChildProcess(os.getcwd(), imports))
    try:
        yield
    finally:
        while _prestarted:
            _prestarted.pop().kill()


def _take_child(folder: str) -> "_ChildProcess":
    try:
        return _prestarted.pop()
    except IndexError:
        return _ChildProcess(folder)


class _ChildProcess:
    """The supervisor's side of `actors.child`."""

    def __init__(self, folder: str, imports: Sequence[str] = ()) -> None:
        self._pipe, child_pipe = Pipe()
        watched_fd, held_fd = os.pipe()
        self._keep_alive = os.fdopen(held_fd, "wb")  # Nothing is written here. The child exits when it closes.
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "actors.child", str(child_pipe.fileno()), str(watched_fd), *imports],
            pass_fds=(child_pipe.fileno(), watched_fd),
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Ctrl-C is meant for the driver. In the child it would look like a crash.
        )
        child_pipe.close()
        os.close(watched_fd)
        assert self._popen.stdout
        self._stdout, self._output = self._popen.stdout, b""
        os.set_blocking(self._stdout.fileno(), False)
        self._process = psutil.Process(self._popen.pid)

    def start(self, processor: Guarded, niceness: int) -> None:
        with suppress(psutil.Error, OSError):
            self._process.nice(niceness := max(self._process.nice(), niceness))
            # Linux may share CPU time by session, and the child has its own.
            Path(f"/proc/{self._popen.pid}/autogroup").write_text(str(niceness))
        try:
            self._pipe.send(processor)
            while not self._pipe.poll(POLL_SECONDS):
                self._read_output()
            reply = self._pipe.recv()
        except (EOFError, OSError):
            reply = self._exit_failure()
        if isinstance(reply, Failure):
            error = AbortError(f"A worker could not start: it {reply.message}")
            error.add_note(self._take_output() + reply.traceback)
            self.kill()
            raise error

    def call(
        self, request: Any, limits: GuardLimits, is_interrupted: Callable[[], bool]
    ) -> Done | Failure | AbortError:
        reply: Done | Failure | AbortError | float = 0.0
        try:
            self._pipe.send(request)
            while isinstance(reply, float):  # A heartbeat is sent as its allowance in seconds.
                failure = self._wait(limits.stall_seconds + reply, limits.memory_bytes, is_interrupted)
                reply = self._with_current_stack(failure) if failure else self._pipe.recv()
        except (EOFError, OSError, psutil.NoSuchProcess):
            reply = self._exit_failure()
        if isinstance(reply, AbortError):
            reply.add_note(self._take_output())
            return reply
        return replace(reply, output=self._take_output())

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._popen.pid, signal.SIGKILL)
        self._popen.wait()
        for file in (self._pipe, self._keep_alive, self._stdout):
            file.close()

    def _wait(self, cpu_seconds: float, memory_bytes: int, is_interrupted: Callable[[], bool]) -> Failure | None:
        """Wait for the next message. Wall time is counted in polls, so a suspended machine uses none."""
        first_cpu = None
        wall_seconds = cpu_seconds * WALL_FACTOR
        for _ in range(round(wall_seconds / POLL_SECONDS)):
            if is_interrupted():
                return Failure("interrupted", "was cancelled.")
            if self._pipe.poll(POLL_SECONDS):
                return None
            self._read_output()  # The child would block on a full pipe.
            if self._process.memory_info().rss > memory_bytes:
                return Failure("memory", f"needed more than {memory_bytes // 10**6:,} MB of memory.")
            cpu = sum(self._process.cpu_times()[:2])
            if first_cpu is None:
                first_cpu = cpu
            if cpu - first_cpu > cpu_seconds:
                return Failure("timeout", f"made no progress in {cpu_seconds:g} s of CPU time.")
        return Failure("timeout", f"made no progress in {wall_seconds:g} s.")

    def _with_current_stack(self, failure: Failure) -> Failure:
        """Ask the child, which is still running, where it is."""
        if failure.kind == "interrupted":
            return failure
        self._popen.send_signal(DUMP_STACK)
        time.sleep(2 * POLL_SECONDS)
        return replace(failure, traceback=self._take_stack())

    def _exit_failure(self) -> Failure:
        code = self._popen.wait()
        if code == -signal.SIGKILL:
            return Failure("memory", "got its worker killed, most likely for lack of memory.")
        cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        return Failure("crash", f"crashed its worker ({cause}).", self._take_stack())

    def _read_output(self) -> None:
        with suppress(BlockingIOError):
            self._output = (self._output + os.read(self._stdout.fileno(), MAX_OUTPUT_BYTES))[-MAX_OUTPUT_BYTES:]

    def _take_output(self) -> str:
        self._read_output()
        output, self._output = self._output, b""
        return output.decode(errors="replace")

    def _take_stack(self) -> str:
        """Remove and return the stack that faulthandler printed at the end of the output, if it did."""
        self._read_output()
        for heading in _STACK_HEADINGS:
            if (start := self._output.rfind(heading.encode())) >= 0:
                self._output, stack = self._output[:start], self._output[start:]
                return stack.decode(errors="replace").partition("\nExtension modules:")[0]
        return ""
