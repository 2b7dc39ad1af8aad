"""Writing for a person: colour where it is welcome, and progress when work takes long."""

import os
import re
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from typing import TextIO

# The lines that a command prints.
Output = Iterator[str]

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
_VIRTUAL_TERMINAL_PROCESSING = 0x4
_BAR_WIDTH = 20
_SECONDS_BETWEEN_LINES = 5


def _enable_escapes(stream: TextIO) -> bool:
    """Say whether a stream is a terminal that obeys escape sequences. A Windows console does so only when asked."""
    if not stream.isatty():
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, console = ctypes.WinDLL("kernel32"), ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        mode = ctypes.c_ulong()
        has_mode = kernel.GetConsoleMode(console, ctypes.byref(mode))
        return bool(has_mode and kernel.SetConsoleMode(console, mode.value | _VIRTUAL_TERMINAL_PROCESSING))
    return True


class Pen:
    def __init__(self, stream: TextIO) -> None:
        self._is_terminal = stream.isatty()
        self.coloured = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb" and _enable_escapes(stream)

    def __call__(self, text: str, style: str | None = None) -> str:
        """A note's own control characters never reach a terminal, where they would be commands."""
        text = _CONTROL.sub("\ufffd", text) if self._is_terminal else text
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.coloured and style and text else text


class Progress:
    """Silent at first. A terminal gets a bar that updates; a log gets a line now and then, and one at the end."""

    def __init__(self) -> None:
        self._in_place = _enable_escapes(sys.stderr)
        self._due = time.monotonic() + (1 if self._in_place else _SECONDS_BETWEEN_LINES)
        # The activity that was last shown.
        self._shown = ""

    def __call__(self, activity: str, done: int, total: int) -> None:
        now = time.monotonic()
        if now >= self._due and done < total:
            count, bar = f"{done:,} of {total:,}", "#" * (_BAR_WIDTH * done // total)
            in_place = f"\r{activity} [{bar:<{_BAR_WIDTH}}] {count}\x1b[K"
            sys.stderr.write(in_place if self._in_place else f"{activity} {count}\n")
            sys.stderr.flush()
            self._due, self._shown = now + (0.1 if self._in_place else _SECONDS_BETWEEN_LINES), activity
        elif done == total and activity == self._shown and not self._in_place:
            sys.stderr.write(f"{activity} {total:,} of {total:,}\n")
            self._shown = ""

    def clear(self) -> None:
        if self._shown and self._in_place:
            sys.stderr.write("\r\x1b[K")


def scope_labels(scopes: Collection[str | None]) -> dict[str | None, str]:
    """Return the label to print for each scope. A list that is all from one store of this project needs none."""
    are_needed = len(set(scopes)) > 1 or "user" in scopes
    return {scope: f"[{scope}] " if scope and are_needed else "" for scope in scopes}


def type_label(type: str | None) -> str | None:
    """Return the label to print for a note's type. Alone, one that has the name of a scope would be read as that."""
    return f"type {type}" if type in ("user", "local", "project") else type


def with_tilde(path: str) -> str:
    """Shorten a path in the user's home folder."""
    home = os.path.expanduser("~")
    return "~" + path.removeprefix(home) if path.startswith(home + os.sep) else path


def render_diff(diff: str, pen: Pen) -> Output:
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        style = "bold" if line[:4] in ("--- ", "+++ ") else {"+": "green", "-": "red", "@": "cyan"}.get(line[:1])
        yield pen(line.removesuffix("\r"), style)


def render_items(lines: Sequence[str], pen: Pen, most: int = 20) -> Output:
    yield from (f"  {pen(line)}" for line in lines[:most])
    if lines[most:]:
        yield pen(f"  and {len(lines) - most:,} more; --json has all", "dim")
