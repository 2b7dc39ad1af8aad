"""Regular expressions from other tools' settings. Anyone may have written them, so matching has a time limit."""

import math
import re
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

_MAX_PATTERNS, MAX_LENGTH = 5000, 1000
_MAX_REPEATS = 20_000
# Each match adds to the time that is left, so that ordinary patterns never run out in a large store.
_SECONDS, _SECONDS_PER_MATCH = 0.25, 20e-6
# Literal text, perhaps with an anchor or a final `.*`. It cannot be slow.
_LITERAL = r"\^?(?:[^\\.^$*+?{}\[\]|()]|\\\W)*+(?:\.\*)?"


class Patterns:
    """Makes the patterns of one settings file, which share a time limit.

    One that is invalid, or is used after the time has run out, matches nothing, and `report` is told why.
    """

    def __init__(self, report: Callable[[str], None]) -> None:
        self.report, self.seconds_left = report, _SECONDS

    def within_limit(self, written: list[str]) -> list[str]:
        """Return the patterns, or none if there are too many."""
        if len(written) > _MAX_PATTERNS:
            self.report(f"it has over {_MAX_PATTERNS:,} patterns")
            return []
        return written

    def compile(self, written: list[str], flags: int = 0) -> list["Pattern"]:
        return [Pattern(each, flags, self) for each in self.within_limit(written)]


class Pattern:
    def __init__(self, written: str, flags: int, group: Patterns) -> None:
        self._written, self._flags, self._group = written, flags, group

    def search(self, text: str) -> Any:
        return self._match("search", text)

    def fullmatch(self, text: str) -> Any:
        return self._match("fullmatch", text)

    def _match(self, method: str, text: str) -> Any:
        if self._literal:
            return getattr(self._literal, method)(text)
        group, started = self._group, time.thread_time()
        try:
            if group.seconds_left <= 0:
                raise TimeoutError
            return self._compiled and getattr(self._compiled, method)(text, timeout=group.seconds_left)
        except (TimeoutError, MemoryError):
            group.seconds_left = -math.inf
            group.report("its patterns take too long to match")
            return None
        finally:
            group.seconds_left += _SECONDS_PER_MATCH - (time.thread_time() - started)

    @cached_property
    def _literal(self) -> re.Pattern[str] | None:
        """Most patterns are literal, and need not wait for `regex` to load."""
        is_literal = len(self._written) <= MAX_LENGTH and re.fullmatch(_LITERAL, self._written)
        return re.compile(self._written, self._flags) if is_literal else None

    @cached_property
    def _compiled(self) -> Any:
        import regex

        try:
            if len(self._written) <= MAX_LENGTH and _repeats_in(self._written) <= _MAX_REPEATS:
                return regex.compile(self._written, self._flags, cache_pattern=False)
        except (regex.error, RecursionError, ValueError, KeyError):
            pass
        self._group.report(f"its pattern `{self._written[:80]}` is not a regular expression that memfold can use")
        return None


def _repeats_in(pattern: str) -> int:
    """Return the most copies of anything that counts such as `{8}` could ask for. Compiling makes each copy."""
    counts = re.findall(r"\{(\d+)", re.sub(r"#.*\n|\s", "", pattern))
    return math.prod(max(int(count), 1) for count in counts)
