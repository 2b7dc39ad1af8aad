"""The `context` command."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

from memfold.catalog.tables import key_for
from memfold.errors import UsageError
from memfold.notices import collecting_warnings, counted, some_of, warn
from memfold.project import work as project
from memfold.store.command import Argument, Arguments, Result, Tool, command, listed
from memfold.store.filters import BYTES_PER_TOKEN, InScope, check_budget
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.store_set import heading_of, share_budget
from memfold.terminal import Output, Pen

if TYPE_CHECKING:
    from memfold.notes.startup import StartupContext
    from memfold.store.view import StoreView

_BRIEF_TOKENS = 4000


@dataclass(kw_only=True)
class Context(Result):
    """`included` are the notes in the text. `omitted` are the other current ones, or start-up files cut short."""

    text: str
    included: list[str]
    omitted: list[str]
    # The limits that were applied to the text.
    max_bytes: int | None = None
    max_lines: int | None = None
    # For a brief: why each note is included, by its id.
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
    scope: InScope = None,
    issue: Annotated[str | None, Argument("Give the brief for this issue, from project memory.", "KEY")] = None,
    path: project.Paths = (),
    include: Annotated[str | Sequence[str], Argument("Put this captured issue first in the brief.", "KEY")] = (),
    source_file: project.SourceFile = None,
    tracker: project.Tracker = None,
) -> Context:
    """Print what an agent should read at the start of a conversation.

    That is the store's index, within the layout's cap. Where there is no index, or it is many times too
    long, an overview takes its place. A layout that has start-up files gives those, in their order.
    Each scope gets a fair share of the budget, and a store that is not trusted gets none.
    With --issue or --path it is a brief: what the capsules of related work say, and why each is there.
    """
    check_budget(budget)
    if issue is not None or path:
        return _brief(call, issue, listed(path), listed(include), source_file, tracker, budget or _BRIEF_TOKENS)
    if include:
        raise UsageError("bad-usage", "--include adds to a brief. Give --issue or --path too.")
    if source_file or tracker:
        raise UsageError("bad-usage", "--tracker and --source-file say where to read an issue. Give --issue too.")
    size = budget and budget * BYTES_PER_TOKEN
    stores = call.stores.within(scope)
    trusted = [store for store in stores if store.is_trusted]
    if trusted != stores:  # even the name of such a folder is someone else's text
        problem = "this repository comes with memory that you have not trusted, so that was left out"
        warn("untrusted-store", f"{problem}. Read it, and then run `memfold trust`.")
    readable = call.stores.catalog(trusted).sources
    views = {each: each.view(call.stores.catalog_of(each)) for each in trusted if key_for(each.root) in readable}
    has_headings = len(call.stores.existing()) > 1

    def part_of(store: Store, room: int | None) -> "tuple[str, StartupContext]":
        from memfold.notes.startup import startup_context

        heading = heading_of(store) if has_headings else ""
        start = startup_context(views[store], room if room is None else max(room - len(heading.encode()), 1))
        return heading + start.text if start.text else "", start

    rooms: Mapping[Store, int | None] = dict.fromkeys(views, size)
    if size and has_headings:
        with collecting_warnings():  # these parts are only measured
            rooms = share_budget(list(views), size, lambda store, room: len(part_of(store, room)[0].encode()))
    parts = {store: part_of(store, room) for store, room in rooms.items()}
    return _joined(call, views, parts, size)


def _joined(
    call: Call,
    views: "Mapping[Store, StoreView]",
    parts: "Mapping[Store, tuple[str, StartupContext]]",
    size: int | None,
) -> Context:
    from memfold.notes.startup import report_omitted

    result = Context(text="", included=[], omitted=[], max_bytes=size)
    for store, (text, start) in parts.items():
        result.text += text
        result.included += call.stores.ids_in(store, start.included).values()
        result.omitted += call.stores.ids_in(store, report_omitted(views[store], start)).values()
        if len(call.stores.existing()) == 1:
            result.max_bytes, result.max_lines = start.max_bytes, start.max_lines
    return result


def _brief(
    call: Call,
    issue: str | None,
    paths: list[str],
    include: list[str],
    file: project.SourceFile,
    tracker: project.Tracker,
    budget: int,
) -> Context:
    from memfold.project.brief import build_brief
    from memfold.project.related import find_related
    from memfold.store.trust import untrusted_error

    store = call.store
    if not store.is_trusted:
        raise untrusted_error(store.root, "name the store with --store")
    catalog = store.catalog()
    work = project.find_work(call, catalog.tables, issue, paths, file, tracker)
    work = work._replace(included=[key.strip().upper() for key in include])
    expected = dict.fromkeys([*work.included, *work.blockers, *work.finished_children])
    if uncaptured := [key for key in expected if not catalog.tables.with_facet("capsule", key)]:
        warn(
            "missing-capsule",
            f"no capsule for {some_of(uncaptured)}, which the brief should have."
            " Run `memfold capture` on those that are done.",
        )
    neighbours = find_related(catalog, work, store.today.isoformat())
    text, included, others = build_brief(catalog, work, neighbours, uncaptured, size := budget * BYTES_PER_TOKEN)
    if omitted := list(call.stores.ids_in(store, [each.row.id for each in others]).values()):
        warn(
            "left-out",
            f"left out {counted(len(omitted), 'related note')}: {some_of(omitted)}. `memfold related` lists them.",
        )
    reasons = {call.stores.id_in(store, each.row.id): each.reason for each in included}
    return Context(text=text, included=list(reasons), omitted=omitted, max_bytes=size, reasons=reasons)


@context.renderer
def _render(result: Context, request: Arguments, pen: Pen) -> Output:
    yield pen(result.text.removesuffix("\n"))
