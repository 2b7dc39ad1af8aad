"""Line diffs for history: compute the hunks of a change, render them, and revert them."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from memfold.markdown.line_diff import differences
from memfold.markdown.log_file import drop_empty_section
from memfold.markdown.text import BOM, Lines, as_utf8, encode_like, encoding_of

_LIST_ITEM_OR_ROW = re.compile(r"\s*(?:[-*+]|\d+[.)])\s|\|")


class Hunk(NamedTuple):
    """Adjacent changed lines, with their line endings. `line` counts from 0 in the new file."""

    line: int
    removed: list[str]
    added: list[str]
    # Checksums of the lines above, nearest first. Their text is not kept, since it may be purged later.
    above: list[int]


def decoded(data: bytes) -> str:
    """Return a file's text in the form that hunks have, which keeps any invalid bytes."""
    return as_utf8(data).decode(errors="surrogateescape")


def split(data: bytes | None) -> list[str]:
    *lines, rest = (data or b"").decode(errors="surrogateescape").split("\n")
    return [f"{line}\n" for line in lines] + [rest] * bool(rest)


def join(lines: Sequence[str]) -> bytes:
    return "".join(lines).encode(errors="surrogateescape")


def _stripped(line: str) -> str:
    return line.rstrip().removeprefix(BOM)


def _checksum(line: str) -> int:
    """Return a line's checksum. An index line's covers only its link's target, so it survives rewording."""
    target = re.match(r"\s*[-*+] \[.*?\]\(([^)]*)", line)
    return zlib.crc32(join([target[1] if target else _stripped(line)]))


def _common_length(before: bytes, after: bytes, *, at_end: bool) -> int:
    """Return the length in bytes of the whole lines that both start or end with, without splitting a long file."""
    low, high = 0, min(len(before), len(after))
    while low < high:
        middle = (low + high + 1) // 2
        if at_end:
            same = before.endswith(after[-middle : len(after) - low], 0, len(before) - low)
        else:
            same = before.startswith(after[low:middle], low)
        low, high = (middle, high) if same else (low, middle - 1)
    if at_end:
        return len(after) - (after.find(b"\n", len(after) - low) + 1 or len(after))
    return after.rfind(b"\n", 0, low) + 1


def hunks_between(before: bytes | None, after: bytes | None) -> list[Hunk]:
    before, after = before or b"", after or b""
    if after and not before:
        return [Hunk(0, [], split(after), [])]
    if encoding_of(before) == encoding_of(after):  # the lines of a UTF-16 file are kept as text too
        before, after = as_utf8(before), as_utf8(after)
    head = _common_length(before, after, at_end=False)
    tail = _common_length(before[head:], after[head:], at_end=True)
    old, new = split(before[head : len(before) - tail]), split(after[head : len(after) - tail])
    first = after.count(b"\n", 0, head)
    preceding = split(after[max(0, head - 4000) : head])[-16:]
    checksum = cache(_checksum)
    hunks = []
    for old_start, old_end, start, end in differences(old, new):
        above = [line for line in preceding + new[max(0, start - 16) : start] if line.strip()][:-9:-1]
        hunks.append(Hunk(first + start, old[old_start:old_end], new[start:end], [*map(checksum, above)]))
    return hunks


def text_in(hunks: Sequence[Hunk]) -> str:
    """Return all the lines that these hunks removed or added."""
    return "\n".join("".join(lines) for hunk in hunks for lines in (hunk.removed, hunk.added))


class FileDiff(NamedTuple):
    path: str
    existed: bool
    exists: bool
    moved_from: str | None
    hunks: list[Hunk]


def render(files: Sequence[FileDiff]) -> str:
    """Return a unified diff without context lines. A moved file shows only what changed in it."""
    by_path, sources = {file.path: file for file in files}, {file.moved_from for file in files}
    parts = []
    for path, existed, exists, moved_from, hunks in files:
        old = path if existed else None
        if moved_from in by_path:
            before = revert(None, by_path[moved_from].hunks)
            after = join([line for each in hunks for line in each.added])
            old, hunks = moved_from, hunks_between(before, after)
        if path not in sources:
            parts.append(_render_file(old, path if exists else None, hunks))
    return "".join(parts)


def _render_file(old: str | None, new: str | None, hunks: Sequence[Hunk]) -> str:
    out = [f"--- {f'a/{old}' if old else '/dev/null'}\n", f"+++ {f'b/{new}' if new else '/dev/null'}\n"]
    if any("\0" in line for hunk in hunks for line in hunk.removed + hunk.added):
        return "".join(out) + "Binary files differ\n"
    shift = 0
    for line, removed, added, _ in hunks:
        out.append(f"@@ -{line - shift + bool(removed)},{len(removed)} +{line + bool(added)},{len(added)} @@\n")
        signed = [f"-{text}" for text in removed] + [f"+{text}" for text in added]
        out += [text if text.endswith("\n") else f"{text}\n\\ No newline at end of file\n" for text in signed]
        shift += len(added) - len(removed)
    return join(out).decode(errors="replace")


def revert(data: bytes | None, hunks: Sequence[Hunk]) -> bytes:
    """Return a file's content before a change. `data` must be exactly what the change left."""
    # A change that created the file, or changed its encoding, recorded raw bytes. Any other recorded UTF-8 text.
    if data and hunks and encoding_of(data) != "utf-8" and encoding_of(join(hunks[0].added)) == "utf-8":
        return encode_like(data, revert(as_utf8(data), hunks))
    lines, reverted, done = split(data), [], 0
    for hunk in hunks:
        reverted += lines[done : hunk.line] + hunk.removed
        done = hunk.line + len(hunk.added)
    return join(reverted + lines[done:])


def revert_lines(text: str, hunks: Sequence[Hunk], own_headings: Collection[str]) -> str:
    """Revert a change's lines in an index or a log that has changed since, wherever those lines are now.

    Later changes may have put lines under a heading that this one added. So a heading is removed only when its
    section is empty, and only if it is a date or one of `own_headings`.
    """
    file = _SearchableLines(text)
    for hunk in reversed(hunks):
        removed, added = [_stripped(line) for line in hunk.removed], [_stripped(line) for line in hunk.added]
        kept, is_replacement = set(removed), any(removed)
        own = [
            line
            for line in added
            if line and line not in kept and (_LIST_ITEM_OR_ROW.match(line) or line[0] == " " or is_replacement)
        ]
        restored = _missing(removed, file.counts, set(added))
        at, deleted = file.position_of(hunk), 0
        # Two log entries may share a line. A line that occurs only once shows which entry is this change's.
        at = next((file.nearest(line, at) for line in own if file.counts[line] == 1), at)
        for line in reversed(own):
            if file.counts[line]:
                deleted, at = deleted + 1, file.nearest(line, at)
                file.delete(at)
        if own and not deleted:
            continue  # someone has reworded or removed it since, so leave their version
        if restored:
            file.insert(at, restored)
        elif deleted:
            file.drop_empty_section(at, own_headings, with_gap="" in added)
    return str(file.lines)


def _missing(removed: list[str], present: Counter[str], added: Collection[str]) -> list[str]:
    """Return the removed lines that are not already back. A continuation line goes with the line above it."""
    missing, is_missing = [], True
    for line in filter(None, removed):
        if not line[0].isspace() or _LIST_ITEM_OR_ROW.match(line):
            is_missing = not present[line] and line not in added
        if is_missing:
            missing.append(line)
    return missing


class _SearchableLines:
    """A file's lines while they are edited. The cost of a search is the distance to its result."""

    def __init__(self, text: str) -> None:
        self.lines = Lines(text)
        self._texts = [_stripped(line) for line in self.lines.all()]
        self._checksums = [*map(_checksum, self._texts)]
        self.counts, self._checksum_counts = Counter(self._texts), Counter(self._checksums)

    def nearest(self, line: str, at: int) -> int:
        return _nearest(self._texts, line, at)

    def position_of(self, hunk: Hunk) -> int:
        """Return the position below the nearest line that was above the hunk and is still there."""
        for checksum in filter(self._checksum_counts.get, hunk.above):
            at = _nearest(self._checksums, checksum, hunk.line - 1) + 1
            return at + (self._texts[at - 1].startswith("#") and self._texts[at : at + 1] == [""])
        return min(hunk.line, len(self._texts))

    def insert(self, at: int, lines: list[str]) -> None:
        self.lines.insert(at, lines)
        self._texts[at:at], self._checksums[at:at] = lines, map(_checksum, lines)
        self.counts.update(lines)
        self._checksum_counts.update(self._checksums[at : at + len(lines)])

    def delete(self, at: int) -> None:
        self.lines.delete(at, at + 1)
        self._unindex(slice(at, at + 1))

    def drop_empty_section(self, at: int, headings: Collection[str], *, with_gap: bool) -> None:
        self._unindex(drop_empty_section(self.lines, at, headings, with_gap=with_gap))

    def _unindex(self, gone: slice) -> None:
        self.counts.subtract(self._texts[gone])
        self._checksum_counts.subtract(self._checksums[gone])
        del self._texts[gone], self._checksums[gone]


def _nearest(items: Sequence[object], wanted: object, at: int) -> int:
    """Return the index of `wanted` that is closest to `at`. It must be in `items`."""
    radius = 1
    while wanted not in (window := items[(start := max(at - radius, 0)) : at + radius + 1]):
        radius *= 4
    return min((start + offset for offset, item in enumerate(window) if item == wanted), key=lambda n: abs(n - at))
