"""Groups items into packs: the units that a worker takes, stores and reports."""

from collections.abc import Iterable

from actors.protocol import Item

SHORTEST = 4.0  # seconds; handing out a pack costs some milliseconds, and each becomes a file
LONGEST = 60.0  # seconds; the most that a worker loses when it is killed
PACKS_A_JOB = 2000  # long jobs get longer packs, and so fewer and larger files
LAST = 0.07  # of the usual pack; they shrink to this at the end, so that workers finish together
TAPER = 4  # a pack is at most 1 / TAPER of a worker's share of what is left


def pack(items: Iterable[Item], workers: int, seconds: float | None = None) -> list[list[Item]]:
    """Pack items, largest first, into about `seconds` of work each (by default, to suit the job)."""
    ordered = sorted(items, key=lambda item: -item.seconds)
    left = sum(item.seconds for item in ordered)
    usual = seconds or min(max(left / PACKS_A_JOB, SHORTEST), LONGEST)
    packs: list[list[Item]] = []
    room = 0.0
    for item in ordered:
        if not packs or item.seconds > room:
            packs.append([])
            room = usual if workers == 1 else min(usual, max(left / (TAPER * workers), LAST * usual))
        packs[-1].append(item)
        room -= item.seconds
        left -= item.seconds
    return packs
