"""What an agent reads at the start of a conversation: the store's index, or an overview in its place."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.tables import Filter, Row, Summary
from memfold.disclosure import redact_for_agent, without_cut_secrets
from memfold.layout.planner import Cap, loaded_text
from memfold.markdown.conflicts import drop_conflicts_and_warn
from memfold.markdown.header import Header
from memfold.markdown.index_file import IndexFile
from memfold.markdown.names import fold_case, note_id, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text, shorten
from memfold.notices import counted, some_of, warn
from memfold.secrets import secrets_in
from memfold.store.view import StoreView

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
    listing = IndexFile(path, index)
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
        for entry in IndexFile(path, text).entries()
        for row in by_stem.get(fold_case(stem_of(entry.path)), ())
        if entry.lists(row.path)
    )
    return Startup(text, list(dict.fromkeys(listed)), kept < len(lines))


def overview(name: str, census: Summary, tags: Sequence[tuple[str, int]], caps: Sequence[Cap]) -> Startup:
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


# What a harness loads of all its start-up files together.
_STARTUP_BYTES = 150_000
_RECENT = 10
_BYTES_PER_UTF16_UNIT = 3  # at most, in UTF-8
_OVER_BUDGET = "over the budget"


class Start(NamedTuple):
    text: str
    included: list[str]
    # The start-up files that were cut short or left out.
    omitted: list[str]
    max_bytes: int | None = None
    max_lines: int | None = None
    # Where the text is an index or an overview, why a note would not be in it.
    cause: str | None = None


def startup_context(view: StoreView, size: int | None, loaded: Collection[str] = ()) -> Start:
    """At most `size` bytes. `loaded` are the paths, in lower case, of the files that the agent is given in any case."""
    catalog, current = view.catalog, Filter(view.today.isoformat())
    if paths := view.planner.startup_files():
        remark = "" if catalog.unindexed else view.planner.startup_footer()  # it counts notes
        unloaded = [path for path in paths if path.lower() not in loaded]
        return _from_files(view, unloaded, remark, size or _STARTUP_BYTES)
    files = sorted({*view.tables.reserved_paths(), *catalog.unindexed})
    index = next((path for path in files if "/" not in path and view.reading.is_index(path)), "")
    if index.lower() in loaded:
        return Start("", [], [])
    caps = _caps(view.planner.index_rules.cap, size)
    text = _current_lines(view, index) if index else ""
    if text and (shown := from_index(index, text, view.tables.notes(current), caps)):
        cause = f"not listed in {index}"
    else:
        census = view.tables.summary(current, _RECENT)
        shown, cause = _overview(view.root.name, catalog, census, caps), "not among the latest"
        if text.strip() and census.total:
            warn("index-too-long", f"{index} is many times the budget, so this is an overview instead.")
    most_bytes = min(cap.bytes * (_BYTES_PER_UTF16_UNIT if cap.counts_utf16 else 1) for cap in caps)
    lines = caps[0].lines if caps[0].lines < most_bytes else None
    return Start(shown.text, shown.included, [], most_bytes, lines, _OVER_BUDGET if shown.was_cut else cause)


def report_omitted(view: StoreView, start: Start) -> list[str]:
    """The ids of what `start` lacks, with a warning. It reads every row, which a hook has no time for."""
    if not start.cause:
        return start.omitted
    notes, included = view.catalog.tables.notes(Filter(view.today.isoformat())), set(start.included)
    if omitted := [id for row in notes if (id := row.id) not in included]:
        warn(
            "left-out",
            f"left out {counted(len(omitted), 'note')} ({start.cause}): {some_of(omitted)}. Use `memfold recall`.",
        )
    elif start.cause == _OVER_BUDGET:
        warn("left-out", f"left out some text ({start.cause}). Use `memfold recall`.")
    return omitted


def _caps(own: Cap | None, size: int | None) -> list[Cap]:
    """The layout's cap and the caller's budget, which may count in different units."""
    budget = None if size is None else Cap(size, size)
    return [cap for cap in (own, budget) if cap] or [Cap()]


def _current_lines(view: StoreView, index: str) -> str:
    text, tables = drop_conflicts_and_warn(index, readable_text(view.scope.read(index) or b"")), view.tables
    ended = [row.path for row, _ in tables.with_terms(tables.ended_keys(view.today.isoformat()))]
    current = without(index, text, ended) if ended else text
    if current != text:
        warn(
            "retired-left-out",
            f"left out the lines of notes that are archived, superseded or expired, which {index} still lists.",
        )
    return _screened(current)


def _overview(name: str, catalog: Catalog, census: Summary, caps: list[Cap]) -> Startup:
    if catalog.unindexed and not census.total:  # not yet indexed, which is not to say empty
        return Startup("", [], False)
    latest = [row._replace(description=_description(catalog, row)) for row in census.latest]
    shown = overview(name, census._replace(latest=latest), catalog.tables.top_tags(12), caps)
    return shown._replace(text=_screened(shown.text))


def _description(catalog: Catalog, row: Row) -> str:
    """The note's own, unless it may quote one side of a conflict or end halfway through a secret."""
    text = catalog.text_of(row) or ""
    if drop_conflicts_and_warn(row.path, text) != text:
        return "(holds an unfinished merge)"
    return "(holds a secret)" if secrets_in(text) else row.description


def _screened(text: str) -> str:
    """An index may hold lines that another program, or an earlier version, cut within a secret."""
    return without_cut_secrets(redact_for_agent(text))


def _from_files(view: StoreView, paths: list[str], remark: str, size: int) -> Start:
    texts = {
        path: drop_conflicts_and_warn(path, readable_text(data)) for path in paths if (data := view.files.read(path))
    }
    files = [(path, _screened(view.planner.startup_text(Note(path, text.encode())))) for path, text in texts.items()]
    shown, omitted = from_files(files, remark, size, view.planner.startup_limit())
    if omitted:
        warn("left-out", f"left out all or part of {some_of(omitted)} (over the budget). Use `memfold show`.")
    return Start(shown.text, shown.included, omitted, size)
