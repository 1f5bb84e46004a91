"""Cleans up after a local Ray when its driver exits for any reason: `cleanup.py FOLDER PID...`

After `kill -9` of the driver, Ray's agents would stay for a minute, trying to reach a server that is gone.
"""

import shutil
import sys
from contextlib import suppress

import psutil


def main(folder: str, *pids: str) -> None:
    processes = []
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            processes.append(psutil.Process(int(pid)))  # psutil will not signal a later process with the same id.
    sys.stdin.read()  # This returns when the driver closes the pipe or dies.
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
