"""Publishes staged packs, gathering small ones so that a large corpus does not end as a heap of tiny files."""

import time

from corpus.store.dataset import Writer
from corpus.util.location import Location

SMALL_BYTES = 500_000  # larger packs are published as they are, since the driver must not re-encode the corpus
GATHERED_BYTES = 16_000_000
# A small pack waits at most this share of the run so far, within these bounds: a kill undoes that much.
WAIT_SHARE, SHORTEST_WAIT, LONGEST_WAIT = 0.1, 1.0, 60.0


class Publisher:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._waiting: list[Location] = []
        self._bytes = 0
        self._started = self._flushed = time.monotonic()

    def add(self, staged: Location, size: int) -> None:
        if size >= SMALL_BYTES:
            self._writer.publish(staged)
        else:
            self._waiting.append(staged)
            self._bytes += size
        now = time.monotonic()
        patience = min(max(WAIT_SHARE * (now - self._started), SHORTEST_WAIT), LONGEST_WAIT)
        if self._bytes >= GATHERED_BYTES or now - self._flushed >= patience:
            self.flush()

    def flush(self) -> None:
        # Forgotten first: after an interrupt in the middle, a second flush must not publish them again.
        waiting, self._waiting, self._bytes = self._waiting, [], 0
        if len(waiting) == 1:
            self._writer.publish(waiting[0])
        elif waiting:
            self._writer.publish_merged(waiting)
        self._flushed = time.monotonic()
