"""Keeping a long-running process small."""

import sys

_MMAP_THRESHOLD, _ARENA_MAX = -3, -8


def return_freed_memory() -> None:
    """glibc keeps a heap for each thread that ever indexed, and learns to keep large blocks too."""
    import ctypes  # slow to load, and few commands need it

    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_ARENA_MAX, 1)
        mallopt(_MMAP_THRESHOLD, 512 * 1024)
