"""Limit the memory use of a long-running process."""

import sys

_MMAP_THRESHOLD, _ARENA_MAX = -3, -8


def return_freed_memory() -> None:
    """Make glibc return freed memory. By default it keeps large blocks, and a heap for each thread that indexed."""
    import ctypes  # slow to load, and few commands need it

    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_ARENA_MAX, 1)
        mallopt(_MMAP_THRESHOLD, 512 * 1024)
