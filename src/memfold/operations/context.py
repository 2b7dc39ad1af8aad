from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Annotated

from memfold.catalog.catalog import Catalog
from memfold.catalog.rows import Row
from memfold.catalog.tables import Filter
from memfold.errors import UsageError
from memfold.layouts import startup
from memfold.layouts.indexes import Cap
from memfold.layouts.planner import Planner
from memfold.markdown.note import Note
from memfold.notices import counted, some_of, warn
from memfold.operations import project
from memfold.operations.declaration import Argument, Result, listed, operation
from memfold.operations.store import Store
from memfold.operations.writing import planner_for
from memfold.project.briefing import brief
from memfold.project.neighbours import neighbours_of
from memfold.secrets import secrets_in

# What a harness loads of all its start-up files together.
_STARTUP_BYTES = 150_000
_BRIEF_TOKENS = 4000


@dataclass(kw_only=True)
class Context(Result):
    """`included` are the notes in the text. `omitted` are the other current ones, or start-up files cut short."""

    text: str
    included: list[str]
    omitted: list[str]
    # In a brief: by id, why each note is there.
    reasons: dict[str, str] = field(default_factory=dict)


@operation("read", "memfold context --budget 2000")
def context(
    store: Store,
    *,
    budget: Annotated[int | None, Argument("At most this many tokens, at four bytes each.", "TOKENS")] = None,
    issue: Annotated[str | None, Argument("Give the brief for this issue, from project memory.", "KEY")] = None,
    path: project.Paths = (),
    source_file: project.SourceFile = None,
    source: project.SourceName = None,
) -> Context:
    """Give what an agent should read at the start of a conversation.

    That is the store's index, within the layout's cap. Where there is no index, or it is many times too
    long, an overview takes its place. A layout that has start-up files gives those, in their order.
    With --issue or --path it is a brief: what the capsules of related work say, and why each is there.
    """
    if budget is not None and budget < 1:
        raise UsageError("bad-number", "--budget must be 1 or more.")
    if issue is not None or path:
        return _brief(store, issue, listed(path), source_file, source, budget or _BRIEF_TOKENS)
    if source_file or source:
        raise UsageError("bad-usage", "--source and --source-file say where to read an issue. Give --issue too.")
    return at_start(store, planner_for(store, reading=True), budget)


def _brief(
    store: Store, issue: str | None, paths: list[str], file: project.SourceFile, source: project.SourceName, budget: int
) -> Context:
    catalog = store.catalog()
    work = project.work_for(store, catalog.tables, issue, paths, file, source)
    expected = dict.fromkeys([*work.blockers, *work.finished_children])
    if uncaptured := [key for key in expected if not catalog.tables.with_facet("capsule", key)]:
        warn(f"no capsule for {some_of(uncaptured)}, which this issue waited on. Run `capture` on those that are done.")
    neighbours = neighbours_of(catalog, work, store.today.isoformat())
    text, included, others = brief(catalog, work, neighbours, uncaptured, budget * startup.BYTES_PER_TOKEN)
    if omitted := [each.row.id for each in others]:
        warn(f"left out {counted(len(omitted), 'related note')}: {some_of(omitted)}. `related` lists them.")
    reasons = {each.row.id: each.reason for each in included}
    return Context(text=text, included=list(reasons), omitted=omitted, reasons=reasons)


def at_start(store: Store, planner: Planner, budget: int | None, loaded: Collection[str] = ()) -> Context:
    """`loaded` are the paths, in lower case, of the files that the agent is given in any case."""
    catalog = store.own_catalog()
    if paths := planner.startup_files():
        remark = "" if catalog.behind else planner.startup_remark()  # it counts notes
        return _from_files(planner, [path for path in paths if path.lower() not in loaded], remark, budget)
    layout, tables, cap = store.location.layout, planner.tables, planner.index_rules.cap
    if budget is not None:
        size = budget * startup.BYTES_PER_TOKEN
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
    return Context(text=shown.text, included=shown.included, omitted=omitted)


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
    size = budget * startup.BYTES_PER_TOKEN if budget else _STARTUP_BYTES
    shown, omitted = startup.from_files(files, remark, size, planner.startup_limit())
    if omitted:
        warn(f"left out all or part of {some_of(omitted)} (over the budget). Use `show`.")
    return Context(text=shown.text, included=shown.included, omitted=omitted)
