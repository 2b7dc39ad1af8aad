"""Limit the memory use of a long-running process."""

import gc
import sys

_MMAP_THRESHOLD, _ARENA_MAX = -3, -8
_DEFAULT_GC_THRESHOLD = 700


def return_freed_memory() -> None:
    """Make glibc return freed memory. By default it keeps large blocks, and a heap for each thread that indexed."""
    import ctypes  # slow to load, and few commands need it

    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_ARENA_MAX, 1)
        mallopt(_MMAP_THRESHOLD, 512 * 1024)


def collect_garbage_often() -> None:
    """Undo the high threshold that suits one command. Under it, a server's garbage grows to hundreds of megabytes."""
    gc.set_threshold(_DEFAULT_GC_THRESHOLD)
