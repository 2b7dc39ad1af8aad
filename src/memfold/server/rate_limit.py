"""Limit the requests of each token or address, across all of a server's workers."""

import multiprocessing
import time
from zlib import adler32, crc32

from memfold.errors import MemfoldError

_SLOTS = 2**16


class RateLimit:
    """Allows `rate` requests a second for each key, in bursts of up to twice that.

    It is kept in memory that the workers share. There is no lock, since a race only lets one more request through.
    """

    def __init__(self, rate: int, *, is_shared: bool = False) -> None:
        self._rate = rate
        self._busy_until = multiprocessing.RawArray("d", _SLOTS) if is_shared else [0.0] * _SLOTS

    def count(self, key: str) -> None:
        # Each key has two slots and goes by the less busy, so another key that shares one does not slow it.
        now, slots = time.monotonic(), [hashed(key.encode()) % _SLOTS for hashed in (crc32, adler32)]
        busy_until = max(min(self._busy_until[slot] for slot in slots), now) + 1 / self._rate
        if busy_until > now + 2:
            raise MemfoldError("rate-limited", f"the limit is {self._rate} requests a second. Slow down, and retry.")
        for slot in slots:
            self._busy_until[slot] = max(self._busy_until[slot], busy_until)
