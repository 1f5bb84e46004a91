"""A processor for tests. Each task names an action, such as crashing or hanging."""

import ctypes
import os
import re
import time
from dataclasses import dataclass

from actors.protocol import AbortError, Done, Split


@dataclass(frozen=True)
class ToyTask:
    action: str
    seconds: float = 0.01


def spin(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass


class ToyProcessor:
    def check_node(self):
        pass

    def process(self, tasks, heartbeat):
        results = [self.run_action(task, heartbeat) for task in tasks]
        splits = [result for result in results if isinstance(result, Split)]
        return Done([result for result in results if result not in splits], splits)

    def run_action(self, task, heartbeat):
        match task.action:
            case "segfault":
                ctypes.string_at(0)
            case "spin":
                re.match("(a+)+b", "a" * 64)  # This spins in native code and holds the GIL.
            case "sleep":
                time.sleep(3600)
            case "allocate":
                self.allocated = [b"x" * 10**7 for _ in range(400)]
            case "raise":
                raise KeyError("oops")
            case "print":
                print("x" * 200_000, "printed")
            case "abort":
                raise AbortError("disk full")
            case "long":
                for _ in range(15):
                    spin(0.1)
                    heartbeat()
            case "load":
                heartbeat(60)
                spin(1.5)
            case "pid":
                return os.getpid()
            case "split":
                return Split([ToyTask("subtask"), ToyTask("split again")], ToyTask("merge"))
            case "split again":
                return Split([ToyTask("inner subtask")], ToyTask("inner merge"))
        return task.action

    def handle_failure(self, task, failure):
        return Done([failure])

    def write_results(self, results):
        return [result for batch in results for result in batch]
