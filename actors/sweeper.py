"""Clears up after a local Ray when its driver ends, however it ends: `sweeper FOLDER PID...`

After `kill -9` of the driver, Ray's agents stay for a minute to tell a dead server about it.
"""

import shutil
import sys
from contextlib import suppress

import psutil


def main(folder: str, *pids: str) -> None:
    processes = []
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            processes.append(psutil.Process(int(pid)))  # it will not signal another process with this number
    sys.stdin.read()  # until the driver closes it, or dies
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
