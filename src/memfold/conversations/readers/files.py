"""Finding logs. Every search does this, so paths are plain strings."""

import os
from collections.abc import Iterator


def named_folder(variable: str, default: str) -> str:
    """Return the absolute path that an environment variable names, or else the default."""
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or default))


def entries_in(folder: str) -> list[os.DirEntry[str]]:
    """List a folder. One that is missing or unreadable counts as empty."""
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def folders_in(folder: str) -> list[str]:
    return [entry.path for entry in entries_in(folder) if os.path.isdir(entry)]


def logs_under(folder: str, suffixes: str | tuple[str, ...], depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield the path and stamp of each regular file with one of the suffixes, down to `depth` levels of subfolders."""
    for entry in entries_in(folder):
        try:
            if entry.name.endswith(suffixes) and entry.is_file():
                yield entry.path, stamp_of(entry.stat())
            elif depth and entry.is_dir():
                yield from logs_under(entry.path, suffixes, depth - 1)
        except OSError:  # it was deleted just now, or is a loop of links
            continue


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ino}"
