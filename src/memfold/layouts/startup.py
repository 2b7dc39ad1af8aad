"""What an agent reads at the start of a conversation: the store's index, or an overview in its place."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from memfold.catalog.rows import Row
from memfold.catalog.tables import Census
from memfold.layouts.indexes import Cap, loaded_text
from memfold.markdown.folding import fold_case, note_id, stem_of
from memfold.markdown.header import Header
from memfold.markdown.lines import shorten
from memfold.markdown.listing import Listing
from memfold.notices import counted

# Past this many times its budget, the top of an index says less about a store than an overview does.
_TOO_LONG = 4
_NOT_SHOWN = "({:,} more lines are not shown; search with `memfold recall`.)"


class Startup(NamedTuple):
    text: str
    included: list[str]
    was_cut: bool


def _fitting(lines: Sequence[str], caps: Iterable[Cap]) -> int:
    """How many of these lines fit every cap."""
    return min(
        bisect_right(list(accumulate(cap.length_of(line) + 1 for line in lines[: cap.lines])), cap.bytes)
        for cap in caps
    )


def _within(lines: Sequence[str], caps: Sequence[Cap]) -> tuple[str, int]:
    """The text of the lines that fit, closed by a notice if some do not, and how many do."""
    kept = _fitting(lines, caps)
    notice = []
    if kept < len(lines):
        longest = _NOT_SHOWN.format(len(lines))
        kept = _fitting(lines, (cap._replace(lines=cap.lines - 1, bytes=cap.bytes - len(longest) - 1) for cap in caps))
        notice = [_NOT_SHOWN.format(len(lines) - kept)] if _fitting([longest], caps) else []
    return "".join(f"{line}\n" for line in [*lines[:kept], *notice]), kept


def without(path: str, index: str, notes: Iterable[str]) -> str:
    """The text of an index without the lines for these notes."""
    listing = Listing(path, index)
    paths = set(notes)
    stems = {fold_case(stem_of(path)): path for path in paths}
    for entry in reversed(list(listing.entries())):
        if entry.path in paths or entry.lists(stems.get(fold_case(stem_of(entry.path)), "")):
            listing.remove(entry.line, [entry.path])
    return str(listing)


def from_index(path: str, index: str, notes: Sequence[Row], caps: Sequence[Cap]) -> Startup | None:
    """None if the index is no use: empty, or many times too long."""
    lines = loaded_text(index).replace("\r\n", "\n").strip("\n").split("\n")
    shares = (max(len(lines) / cap.lines, cap.length_of("\n".join(lines)) / cap.bytes) for cap in caps)
    if not any(lines) or max(shares) > _TOO_LONG:
        return None
    text, kept = _within(lines, caps)
    by_stem: dict[str, list[Row]] = {}
    for row in notes:
        by_stem.setdefault(fold_case(stem_of(row.path)), []).append(row)
    listed = (
        row.id
        for entry in Listing(path, text).entries()
        for row in by_stem.get(fold_case(stem_of(entry.path)), ())
        if entry.lists(row.path)
    )
    return Startup(text, list(dict.fromkeys(listed)), kept < len(lines))


def overview(name: str, census: Census, tags: Sequence[tuple[str, int]], caps: Sequence[Cap]) -> Startup:
    total, folders, types, recent = census
    if not total:
        return Startup(
            _within([f"# {name}", "", "No notes yet. Save one with `memfold remember`."], caps)[0], [], False
        )
    lines = [
        f"# {name}: {counted(total, 'note')}",
        'Search with `memfold recall "QUESTION"`; read with `memfold show ID`.',
    ]
    for label, counts in (("Folders", folders), ("Types", types)):
        lines += _tally(label, counts.most_common(12), len(counts))
    lines += [*_tally("Top tags", tags, 0), "", "## Recently changed"]
    first = len(lines)
    lines += [f"- {row.id} ({row.day}): {shorten(row.description or row.title, 100)}" for row in recent]
    text, kept = _within(lines, caps)
    return Startup(text, [row.id for row in recent[: max(kept - first, 0)]], kept < len(lines))


def _tally(label: str, counts: Iterable[tuple[str, int]], total: int) -> list[str]:
    shown = [f"{shorten(name, 40)} ({count:,})" for name, count in counts]
    more = f" and {total - len(shown):,} more" if total > len(shown) else ""
    return [f"{label}: {', '.join(shown)}{more}"] if shown else []


def from_files(
    files: Sequence[tuple[str, str]], remark: str, budget: int, limit: int | None
) -> tuple[Startup, list[str]]:
    """These files in order, each named and cut at `limit` characters, and the ids of those cut or left out."""
    closing = f"{remark}\n" if remark and len(remark.encode()) < budget else ""
    room, parts, included, omitted = budget - len(closing.encode()), [], [], []
    for path, text in files:
        body = text[Header(text).body_start :].replace("\r\n", "\n").strip("\n")
        loaded = body if limit is None or len(body) <= limit else body[:limit].rpartition("\n")[0]
        lines = [
            f"<!-- {path} -->",
            *loaded.split("\n"),
            *(["(cut; `memfold show` has the rest.)"] if loaded != body else []),
            "",
        ]
        part, kept = _within(lines, [Cap(len(lines), room)])
        if kept > 1:
            parts.append(part)
            included.append(note_id(path))
        if kept < len(lines) or loaded != body:
            omitted.append(note_id(path))
        room = room - len(part.encode()) if kept == len(lines) else 0  # a later file never jumps the order
    return Startup("".join(parts) + closing, included, bool(omitted)), omitted
