from dataclasses import dataclass, field
from typing import Annotated

from memfold.errors import MemfoldError, UsageError
from memfold.notices import counted, some_of, warn
from memfold.project import work as project
from memfold.store.command import Argument, Arguments, Result, Tool, command, listed
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.terminal import Output, Pen

BYTES_PER_TOKEN = 4
_BRIEF_TOKENS = 4000


@dataclass(kw_only=True)
class Context(Result):
    """`included` are the notes in the text. `omitted` are the other current ones, or start-up files cut short."""

    text: str
    included: list[str]
    omitted: list[str]
    # The limits that the text was held to.
    max_bytes: int | None = None
    max_lines: int | None = None
    # In a brief: by id, why each note is there.
    reasons: dict[str, str] = field(default_factory=dict)


@command(
    "read",
    "memfold context --budget 2000",
    is_public=True,
    tool=Tool(
        "The overview of what is remembered. Call it once at the start, unless it is already in your context.",
        {"budget": "Tokens", "issue": "Give the brief for this issue key instead", "path": "Files you will change"},
        paged=("text",),
    ),
)
def context(
    call: Call,
    *,
    budget: Annotated[int | None, Argument("At most this many tokens, at four bytes each.", "TOKENS")] = None,
    issue: Annotated[str | None, Argument("Give the brief for this issue, from project memory.", "KEY")] = None,
    path: project.Paths = (),
    source_file: project.SourceFile = None,
    tracker: project.Tracker = None,
) -> Context:
    """Give what an agent should read at the start of a conversation.

    That is the store's index, within the layout's cap. Where there is no index, or it is many times too
    long, an overview takes its place. A layout that has start-up files gives those, in their order.
    With --issue or --path it is a brief: what the capsules of related work say, and why each is there.
    """
    if budget is not None and budget < 1:
        raise UsageError("bad-number", "--budget must be 1 or more.")
    if issue is not None or path:
        return _brief(call, issue, listed(path), source_file, tracker, budget or _BRIEF_TOKENS)
    if source_file or tracker:
        raise UsageError("bad-usage", "--tracker and --source-file say where to read an issue. Give --issue too.")
    *others, last = reversed(call.stores.existing())
    size = budget and budget * BYTES_PER_TOKEN
    parts = [part for other in others if (part := _if_readable(other, size and max(size // (len(others) + 1), 1)))]
    parts.append(_at_start(last, size and size - sum(len(part.text.encode()) for part in parts)))
    if not others:
        return parts[0]
    return Context(
        text="".join(part.text for part in parts),
        included=[id for part in parts for id in part.included],
        omitted=[id for part in parts for id in part.omitted],
        max_bytes=size,
    )


def _if_readable(store: Store, max_bytes: int | None) -> Context | None:
    try:
        return _at_start(store, max_bytes)
    except MemfoldError as error:
        warn("skipped-store", f"skipped the store {store.root}: {error}")
        return None


def _at_start(store: Store, max_bytes: int | None) -> Context:
    from memfold.notes.startup import report_omitted, startup_context

    view = store.view()
    start = startup_context(view, max_bytes)
    omitted = report_omitted(view, start)
    return Context(
        text=start.text, included=start.included, omitted=omitted, max_bytes=start.max_bytes, max_lines=start.max_lines
    )


def _brief(
    call: Call, issue: str | None, paths: list[str], file: project.SourceFile, tracker: project.Tracker, budget: int
) -> Context:
    from memfold.project.brief import build_brief
    from memfold.project.related import find_related

    store = call.store
    catalog = store.catalog()
    work = project.find_work(call, catalog.tables, issue, paths, file, tracker)
    expected = dict.fromkeys([*work.blockers, *work.finished_children])
    if uncaptured := [key for key in expected if not catalog.tables.with_facet("capsule", key)]:
        warn(
            "missing-capsule",
            f"no capsule for {some_of(uncaptured)}, which this issue waited on."
            " Run `memfold capture` on those that are done.",
        )
    neighbours = find_related(catalog, work, store.today.isoformat())
    text, included, others = build_brief(catalog, work, neighbours, uncaptured, size := budget * BYTES_PER_TOKEN)
    if omitted := [each.row.id for each in others]:
        warn(
            "left-out",
            f"left out {counted(len(omitted), 'related note')}: {some_of(omitted)}. `memfold related` lists them.",
        )
    reasons = {each.row.id: each.reason for each in included}
    return Context(text=text, included=list(reasons), omitted=omitted, max_bytes=size, reasons=reasons)


@context.renderer
def _render(result: Context, request: Arguments, pen: Pen) -> Output:
    yield pen(result.text.removesuffix("\n"))
