"""Tell whether two diffs are the same change, though a write puts the time of day in the lines and names it adds."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

# As in `09:30:10` or, in a file's name, `2031-03-05T09-30-10` and `2031-03-05-0930`.
_TIME_OF_DAY = re.compile(r"(?:(?<=\d{4}-\d\d-\d\d[T-])|(?=\d\d:\d\d))(\d\d)[:-]?(\d\d)(?:[:-]\d\d(?:\.\d+)?)?")
_HUNK = re.compile(r"@@ -\d+,(\d+) \+\d+,(\d+) @@")


def current_times() -> list[str]:
    """Return the times, as HHMM, that a write which starts now may record."""
    moments = [datetime.now(UTC) + timedelta(minutes=later) for later in (0, 1)]
    return [f"{each.astimezone(zone):%H%M}" for each in moments for zone in (UTC, None)]


def fingerprint_of(diff: str, times: Collection[str]) -> str:
    return hashlib.sha256(repr(sorted(changed_lines(diff, times).items())).encode()).hexdigest()


def changed_lines(diff: str, times: Collection[str]) -> Counter[tuple[str, str]]:
    """Count a diff's lines, each with its file. Line numbers are left out, and so are `times` in what is added."""

    def without_times(line: str) -> str:
        return _TIME_OF_DAY.sub(lambda found: "" if found[1] + found[2] in times else found[0], line)

    lines, file, left_in_hunk = Counter[tuple[str, str]](), "", 0
    for line in diff.split("\n"):
        if hunk := _HUNK.match(line):
            left_in_hunk = int(hunk[1]) + int(hunk[2])
        elif line.startswith(("+", "-")):
            line = without_times(line) if line[0] == "+" else line
            if not left_in_hunk:
                file = line if line[0] == "-" else file + line
            left_in_hunk = max(left_in_hunk - 1, 0)
            lines[file, line] += 1
    # A timestamp that is renewed within the second is in one diff and not in the other.
    for file, line in list(lines):
        if (bare := without_times(line)) != line and lines[renewed := (file, f"+{bare[1:]}")]:
            lines.subtract([(file, line), renewed])
    return +lines
