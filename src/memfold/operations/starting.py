"""What an agent reads at the start of a conversation. A brief needs none of the parsers that this loads."""

from collections.abc import Collection
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.rows import Row
from memfold.catalog.tables import Filter
from memfold.layouts import startup
from memfold.layouts.indexes import Cap
from memfold.layouts.planner import Planner
from memfold.markdown.note import Note
from memfold.notices import counted, some_of, warn
from memfold.operations.store import Store
from memfold.secrets import secrets_in

# What a harness loads of all its start-up files together.
_STARTUP_BYTES = 150_000


class Start(NamedTuple):
    """The fields of `context`'s result, which a hook has no time to import."""

    text: str
    included: list[str]
    omitted: list[str]
    max_bytes: int | None = None
    max_lines: int | None = None


def at_start(store: Store, planner: Planner, size: int | None, loaded: Collection[str] = ()) -> Start:
    """At most `size` bytes. `loaded` are the paths, in lower case, of the files that the agent is given in any case."""
    catalog = store.own_catalog()
    if paths := planner.startup_files():
        remark = "" if catalog.behind else planner.startup_remark()  # it counts notes
        unloaded = [path for path in paths if path.lower() not in loaded]
        return _from_files(planner, unloaded, remark, size or _STARTUP_BYTES)
    notes = planner.tables.notes(Filter(store.today.isoformat()))
    files = sorted({*planner.tables.reserved(), *catalog.behind})
    index = next((path for path in files if "/" not in path and planner.reading.is_index(path)), "")
    if index.lower() in loaded:
        return Start("", [], [row.id for row in notes])
    cap = _within(planner.index_rules.cap, size)
    text = _current_lines(store, planner, index) if index else ""
    if shown := startup.from_index(index, text, notes, cap):
        cause = f"not listed in {index}"
    else:
        shown, cause = _overview(store.root.name, catalog, notes, cap), "not among the latest"
        if text.strip() and notes:
            warn(f"{index} is many times the budget, so this is an overview instead.")
    included = set(shown.included)
    omitted = [id for row in notes if (id := row.id) not in included]
    if omitted:
        cause = "over the budget" if shown.was_cut else cause
        warn(f"left out {counted(len(omitted), 'note')} ({cause}): {some_of(omitted)}. Use `recall`.")
    elif shown.was_cut:
        warn("left out some text (over the budget). Use `recall`.")
    return Start(shown.text, shown.included, omitted, cap.bytes, cap.lines if cap.lines < cap.bytes else None)


def _within(cap: Cap | None, size: int | None) -> Cap:
    if size is None:
        return cap or Cap()
    return Cap(cap.lines, min(size, cap.bytes)) if cap else Cap(size, size)


def _current_lines(store: Store, planner: Planner, index: str) -> str:
    text, tables = (store.source.scope.read(index) or b"").decode(errors="replace"), planner.tables
    ended = [row.path for row, _ in tables.with_terms(tables.ended(store.today.isoformat()))]
    current = startup.without(index, text, ended) if ended else text
    if current != text:
        warn(f"left out the lines of notes that are archived, superseded or expired, which {index} still lists.")
    return current


def _overview(name: str, catalog: Catalog, notes: list[Row], cap: Cap) -> startup.Startup:
    if catalog.behind and not notes:  # not yet indexed, which is not to say empty
        return startup.Startup("", [], False)
    tags = catalog.tables.top_tags(12)
    shown = startup.overview(name, notes, tags, cap)
    ids = tuple(shown.included)
    recent = [row for row in notes if row.path.startswith(ids) and row.id in ids]  # the first test is the quick one
    # A line may end halfway through a credential, and half of one can no longer be recognised.
    if guarded := {row.key for row in recent if secrets_in(catalog.text_of(row) or "")}:
        blank = "(holds a secret)"
        notes = [row._replace(description=blank) if row.key in guarded else row for row in notes]
        return startup.overview(name, notes, tags, cap)
    return shown


def _from_files(planner: Planner, paths: list[str], remark: str, size: int) -> Start:
    files = [(path, planner.startup_text(Note(path, data))) for path in paths if (data := planner.change.read(path))]
    shown, omitted = startup.from_files(files, remark, size, planner.startup_limit())
    if omitted:
        warn(f"left out all or part of {some_of(omitted)} (over the budget). Use `show`.")
    return Start(shown.text, shown.included, omitted, size)
