"""The cores and memory that this machine, or the container that we are in, makes available."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

_CGROUP = Path("/sys/fs/cgroup")


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # There is no cgroup, or its limit is "max".
        quota, period = (_CGROUP / "cpu.max").read_text().split()
        count = min(count, max(1, round(int(quota) / int(period))))
    return count


def available_memory() -> int:
    available = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        available = min(available, int((_CGROUP / "memory.max").read_text()))
    return available


def affordable_workers(worker_bytes: int) -> int:
    return max(1, min(cores(), available_memory() // worker_bytes))
