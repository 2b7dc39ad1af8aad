"""Build the text that an agent reads at the start of a conversation.

That is the layout's start-up files if it has any. Otherwise it is the store's index or, if that is empty or far too
long, an overview of the store.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.tables import Filter, Row, Summary
from memfold.disclosure import without_cut_secrets
from memfold.layout.planner import Cap, loaded_text
from memfold.markdown.conflicts import drop_conflicts_and_warn
from memfold.markdown.header import Header
from memfold.markdown.index_file import IndexFile
from memfold.markdown.names import fold_case, note_id, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text, shorten
from memfold.notices import counted, some_of, warn
from memfold.secrets import redacted, secrets_in
from memfold.store.discovery import Location
from memfold.store.view import StoreView

# What a harness loads of all its start-up files together.
_MAX_STARTUP_BYTES = 150_000
# If an index is more than this many times over the budget, an overview says more than its first lines would.
_MAX_INDEX_EXCESS = 4
_RECENT_NOTES = 10
_BYTES_PER_UTF16_UNIT = 3  # at most, in UTF-8
_NOT_SHOWN = "({:,} more lines are not shown; search with `memfold recall`.)"
_OVER_BUDGET, _UNLISTED = "over the budget", "not listed in"


class StartupContext(NamedTuple):
    text: str
    # The ids of the notes that the text lists or contains.
    included: list[str]
    # The ids of the start-up files that were truncated or left out.
    omitted: list[str]
    max_bytes: int | None = None
    max_lines: int | None = None
    # For an index or an overview, the reason why other notes are not in it.
    cause: str | None = None


class _Listing(NamedTuple):
    """An index or an overview, cut to fit the budget."""

    text: str
    included: list[str]
    was_cut: bool


def startup_context(view: StoreView, size: int | None, loaded: Collection[str] = ()) -> StartupContext:
    """Return at most `size` bytes of start-up text.

    `loaded` has the lower-case paths of the files that the harness loads itself. They are left out.
    """
    catalog, current = view.catalog, Filter(view.today.isoformat())
    if paths := view.planner.startup_files():
        footer = "" if catalog.unindexed else view.planner.startup_footer()  # its counts need a complete catalog
        unloaded = [path for path in paths if path.lower() not in loaded]
        return _from_files(view, unloaded, footer, size or _MAX_STARTUP_BYTES)
    files = sorted({*view.tables.reserved_paths(), *catalog.unindexed})
    index = next((path for path in files if "/" not in path and view.reading.is_index(path)), "")
    if index.lower() in loaded:
        return StartupContext("", [], [])
    caps = _caps(view.planner.index_rules.cap, size)
    text = _current_index_text(view, index) if index else ""
    if text and (shown := _from_index(index, text, view.tables.notes(current), caps)):
        cause = f"{_UNLISTED} {index}"
    else:
        summary = view.tables.summary(current, _RECENT_NOTES)
        shown, cause = _overview(view.location, catalog, summary, caps), "not among the latest"
        if text.strip() and summary.total:
            warn("index-too-long", f"{index} is many times over the budget, so this is an overview instead.")
    max_bytes = min(cap.bytes * (_BYTES_PER_UTF16_UNIT if cap.counts_utf16 else 1) for cap in caps)
    max_lines = caps[0].lines if caps[0].lines < max_bytes else None
    cause = _OVER_BUDGET if shown.was_cut else cause
    return StartupContext(shown.text, shown.included, [], max_bytes, max_lines, cause)


def report_omitted(view: StoreView, context: StartupContext) -> list[str]:
    """Warn about the notes that the text leaves out, and return their ids.

    This reads every row of the catalog, which is too slow for a hook.
    """
    if not context.cause:
        return context.omitted
    notes, included = view.tables.notes(Filter(view.today.isoformat())), set(context.included)
    rows = [row for row in notes if row.id not in included]
    if context.cause.startswith(_UNLISTED):  # the agent is led to the notes that a hub lists
        unlisted = set(view.indexes.unlisted(row.path for row in rows))
        rows = [row for row in rows if row.path in unlisted]
    if omitted := [row.id for row in rows]:
        what = f"{counted(len(omitted), 'note')} ({context.cause}): {some_of(omitted)}"
        warn("left-out", f"left out {what}. Use `memfold recall`.")
    elif context.cause == _OVER_BUDGET:
        warn("left-out", f"left out some text ({context.cause}). Use `memfold recall`.")
    return omitted


def _from_files(view: StoreView, paths: list[str], footer: str, size: int) -> StartupContext:
    """Join the start-up files in order, each under a comment with its path, until `size` bytes are used."""
    footer = f"{footer}\n" if footer and len(footer.encode()) < size else ""
    limit, room = view.planner.startup_limit(), size - len(footer.encode())
    parts, included, omitted = [], [], []
    for path, body in _file_bodies(view, paths):
        loaded = body if limit is None or len(body) <= limit else body[:limit].rpartition("\n")[0]
        notice = ["(cut; `memfold show` has the rest.)"] if loaded != body else []
        lines = [f"<!-- {path} -->", *loaded.split("\n"), *notice, ""]
        part, kept = _truncate(lines, [Cap(len(lines), room)])
        if kept > 1:
            parts.append(part)
            included.append(note_id(path))
        if kept < len(lines) or loaded != body:
            omitted.append(note_id(path))
        # Once a file does not fit, leave out all later ones, even if they are smaller.
        room = room - len(part.encode()) if kept == len(lines) else 0
    if omitted:
        warn("left-out", f"left out all or part of {some_of(omitted)} (over the budget). Use `memfold show`.")
    return StartupContext("".join(parts) + footer, included, omitted, size)


def _file_bodies(view: StoreView, paths: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the path and body of each file that exists, without merge conflicts or secrets."""
    for path in dict.fromkeys(paths):
        if data := view.files.read(path):
            note = Note(path, drop_conflicts_and_warn(path, readable_text(data)).encode())
            text = _redact(view.planner.startup_text(note))
            yield path, text[Header(text).body_start :].replace("\r\n", "\n").strip("\n")


def _current_index_text(view: StoreView, index: str) -> str:
    """Return an index without merge conflicts, secrets, or the lines of notes that are no longer current."""
    text, tables = drop_conflicts_and_warn(index, readable_text(view.scope.read(index) or b"")), view.tables
    ended = [row.path for row, _ in tables.with_terms(tables.ended_keys(view.today.isoformat()))]
    current = _without_lines_for(index, text, ended) if ended else text
    if current != text:
        warn(
            "retired-left-out",
            f"left out the lines of notes that are archived, superseded or expired, which {index} still lists.",
        )
    return _redact(current)


def _without_lines_for(index: str, text: str, notes: Iterable[str]) -> str:
    listing = IndexFile(index, text)
    paths = set(notes)
    stems = {fold_case(stem_of(path)): path for path in paths}
    for entry in reversed(list(listing.entries())):
        if entry.path in paths or entry.lists(stems.get(fold_case(stem_of(entry.path)), "")):
            listing.remove(entry.line, [entry.path])
    return str(listing)


def _from_index(path: str, index: str, notes: Sequence[Row], caps: Sequence[Cap]) -> _Listing | None:
    """Return as much of an index as fits, or None if it is empty or many times too long."""
    lines = loaded_text(index).replace("\r\n", "\n").strip("\n").split("\n")
    ratios = (max(len(lines) / cap.lines, cap.length_of("\n".join(lines)) / cap.bytes) for cap in caps)
    if not any(lines) or max(ratios) > _MAX_INDEX_EXCESS:
        return None
    text, kept = _truncate(lines, caps)
    by_stem: dict[str, list[Row]] = {}
    for row in notes:
        by_stem.setdefault(fold_case(stem_of(row.path)), []).append(row)
    listed = (
        row.id
        for entry in IndexFile(path, text).entries()
        for row in by_stem.get(fold_case(stem_of(entry.path)), ())
        if entry.lists(row.path)
    )
    return _Listing(text, list(dict.fromkeys(listed)), kept < len(lines))


def _overview(location: Location, catalog: Catalog, summary: Summary, caps: list[Cap]) -> _Listing:
    """Describe a store by its folders, types, tags and most recent notes."""
    total, folders, types, recent = summary
    # The name of a user's folder has their id in it, and a command that names no user would reach another store.
    name, names_commands = ("Memory", False) if location.belongs_to_a_user else (location.root.name, True)
    if not total and catalog.unindexed:  # the store may have notes that are not indexed yet
        return _Listing("", [], False)
    if not total:
        advice = " Save one with `memfold remember`." * names_commands
        text, _ = _truncate([f"# {name}", "", f"No notes yet.{advice}"], caps)
        return _Listing(_redact(text), [], False)
    intro = [
        f"# {name}: {counted(total, 'note')}",
        *['Search with `memfold recall "QUESTION"`; read with `memfold show ID`.'] * names_commands,
        *_counts_line("Folders", folders.most_common(12), len(folders)),
        *_counts_line("Types", types.most_common(12), len(types)),
        *_counts_line("Top tags", catalog.tables.top_tags(12), 0),
        "",
        "## Recently changed" if any(row.date for row in recent) else "## Some notes",
    ]
    items = [f"- {row.id} ({row.day}): {shorten(_safe_description(catalog, row) or row.title, 100)}" for row in recent]
    text, kept = _truncate(intro + items, caps)
    shown = recent[: max(kept - len(intro), 0)]
    return _Listing(_redact(text), [row.id for row in shown], kept < len(intro + items))


def _counts_line(label: str, counts: Iterable[tuple[str, int]], total: int) -> list[str]:
    """Return a line such as "Types: user (3), project (2)", or no line if there are no counts."""
    shown = [f"{shorten(name, 40)} ({count:,})" for name, count in counts]
    more = f" and {total - len(shown):,} more" if total > len(shown) else ""
    return [f"{label}: {', '.join(shown)}{more}"] if shown else []


def _safe_description(catalog: Catalog, row: Row) -> str:
    """Return a note's description, unless it could quote one side of a merge conflict or part of a secret."""
    text = catalog.text_of(row) or ""
    if drop_conflicts_and_warn(row.path, text) != text:
        return "(holds an unfinished merge)"
    return "(holds a secret)" if secrets_in(text) else row.description


def _redact(text: str) -> str:
    """Remove secrets, including any that another program or an earlier version truncated in an index line."""
    return without_cut_secrets(redacted(text))


def _caps(layout_cap: Cap | None, size: int | None) -> list[Cap]:
    """Return the layout's cap and the caller's budget. Both are needed, since their units may differ."""
    budget = None if size is None else Cap(size, size)
    return [cap for cap in (layout_cap, budget) if cap] or [Cap()]


def _truncate(lines: Sequence[str], caps: Sequence[Cap]) -> tuple[str, int]:
    """Return the text of the lines that fit, and their number. If some do not fit, the text ends with a notice."""
    kept = _count_fitting(lines, caps)
    notice = []
    if kept < len(lines):
        longest = _NOT_SHOWN.format(len(lines))
        reduced = (cap._replace(lines=cap.lines - 1, bytes=cap.bytes - len(longest) - 1) for cap in caps)
        kept = _count_fitting(lines, reduced)
        notice = [_NOT_SHOWN.format(len(lines) - kept)] if _count_fitting([longest], caps) else []
    return "".join(f"{line}\n" for line in [*lines[:kept], *notice]), kept


def _count_fitting(lines: Sequence[str], caps: Iterable[Cap]) -> int:
    """Return how many of the first lines fit within every cap."""
    return min(
        bisect_right(list(accumulate(cap.length_of(line) + 1 for line in lines[: cap.lines])), cap.bytes)
        for cap in caps
    )
