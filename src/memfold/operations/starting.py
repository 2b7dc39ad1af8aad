"""What an agent reads at the start of a conversation. A brief needs none of the parsers that this loads."""

from collections.abc import Collection

from memfold.catalog.catalog import Catalog
from memfold.catalog.rows import Row
from memfold.catalog.tables import Filter
from memfold.layouts import startup
from memfold.layouts.indexes import Cap
from memfold.layouts.planner import Planner
from memfold.markdown.note import Note
from memfold.notices import counted, some_of, warn
from memfold.operations.context import BYTES_PER_TOKEN, Context
from memfold.operations.store import Store
from memfold.secrets import secrets_in

# What a harness loads of all its start-up files together.
_STARTUP_BYTES = 150_000


def at_start(store: Store, planner: Planner, budget: int | None, loaded: Collection[str] = ()) -> Context:
    """`loaded` are the paths, in lower case, of the files that the agent is given in any case."""
    catalog = store.own_catalog()
    if paths := planner.startup_files():
        remark = "" if catalog.behind else planner.startup_remark()  # it counts notes
        return _from_files(planner, [path for path in paths if path.lower() not in loaded], remark, budget)
    layout, tables, cap = store.location.layout, planner.tables, planner.index_rules.cap
    if budget is not None:
        size = budget * BYTES_PER_TOKEN
        cap = Cap(cap.lines, min(size, cap.bytes)) if cap else Cap(size, size)
    cap = cap or Cap()
    notes = tables.notes(Filter(store.today.isoformat()))
    files = sorted({*tables.reserved(), *catalog.behind})
    index = next((path for path in files if "/" not in path and layout.reading.is_index(path)), "")
    if index.lower() in loaded:
        return Context(text="", included=[], omitted=[row.id for row in notes])
    text = (store.source.scope.read(index) or b"").decode(errors="replace") if index else ""
    if ended := [row.path for row, _ in tables.with_terms(tables.ended(store.today.isoformat()))]:
        current = startup.without(index, text, ended)
        if current != text:
            warn(f"left out the lines of notes that are archived, superseded or expired, which {index} still lists.")
        text = current
    index_text = startup.from_index(index, text, notes, cap)
    shown = index_text or _overview(store.root.name, catalog, notes, cap)
    included = set(shown.included)
    omitted = [row.id for row in notes if row.id not in included]
    if not index_text and text.strip() and notes:
        warn(f"{index} is many times the budget, so this is an overview instead.")
    if omitted or shown.was_cut:
        cause = (
            "over the budget" if shown.was_cut else f"not listed in {index}" if index_text else "not among the latest"
        )
        named = f": {some_of(omitted)}" if omitted else ""
        warn(f"left out {counted(len(omitted), 'note') if omitted else 'some text'} ({cause}){named}. Use `recall`.")
    lines = cap.lines if cap.lines < cap.bytes else None
    return Context(text=shown.text, included=shown.included, omitted=omitted, max_bytes=cap.bytes, max_lines=lines)


def _overview(name: str, catalog: Catalog, notes: list[Row], cap: Cap) -> startup.Startup:
    if catalog.behind and not notes:  # not yet indexed, which is not to say empty
        return startup.Startup("", [], False)
    tags = catalog.tables.top_tags(12)
    shown = startup.overview(name, notes, tags, cap)
    # A line may end halfway through a credential, and half of one can no longer be recognised.
    if guarded := {row.key for row in notes if row.id in shown.included and secrets_in(catalog.text_of(row) or "")}:
        blank = "(holds a secret)"
        notes = [row._replace(description=blank) if row.key in guarded else row for row in notes]
        return startup.overview(name, notes, tags, cap)
    return shown


def _from_files(planner: Planner, paths: list[str], remark: str, budget: int | None) -> Context:
    files = [(path, planner.startup_text(Note(path, data))) for path in paths if (data := planner.change.read(path))]
    size = budget * BYTES_PER_TOKEN if budget else _STARTUP_BYTES
    shown, omitted = startup.from_files(files, remark, size, planner.startup_limit())
    if omitted:
        warn(f"left out all or part of {some_of(omitted)} (over the budget). Use `show`.")
    return Context(text=shown.text, included=shown.included, omitted=omitted, max_bytes=size)
