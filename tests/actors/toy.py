"""A processor whose items say how to misbehave."""

import ctypes
import os
import re
import time
from dataclasses import dataclass

from actors.protocol import AbortError, Done, Split


@dataclass(frozen=True)
class Job:
    action: str
    seconds: float = 0.1


def spin(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass


class Toy:
    def check(self):
        pass

    def process(self, item, heartbeat):
        match item.action:
            case "segfault":
                ctypes.string_at(0)
            case "spin":
                re.match("(a+)+b", "a" * 64)  # in native code, holding the GIL
            case "sleep":
                time.sleep(3600)
            case "hog":
                self.hoard = [b"x" * 10**7 for _ in range(400)]
            case "raise":
                raise KeyError("oops")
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
                return Done(os.getpid())
            case "split":
                return Split([Job("part"), Job("split again")], Job("join"))
            case "split again":
                return Split([Job("inner part")], Job("inner join"))
        return Done(item.action)

    def failed(self, item, fault):
        return Done(fault)

    def stage(self, results):
        return list(results)
