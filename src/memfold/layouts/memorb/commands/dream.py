"""The `orb dream` command."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from memfold.layouts.memorb import wording
from memfold.markdown import body_edit
from memfold.markdown.note import Note
from memfold.notes.rendering import render_group
from memfold.store.command import AllowSecret, Arguments, DryRun, PlanArgument, Tool, command
from memfold.store.session import Call
from memfold.store.writes import MaybeWritten, render_written, require_layout, write
from memfold.terminal import Output, Pen

_MAX_PAGE_LENGTH = 2000


@dataclass(kw_only=True)
class JournalEvent:
    date: str | None
    type: str
    title: str
    text: str


@dataclass(kw_only=True)
class Page:
    """`kind` is identity, waiting, core, belief, island or entity. For an island, `text` is its current state."""

    id: str
    kind: str
    title: str
    text: str


@dataclass(kw_only=True)
class Dreamed(MaybeWritten):
    """Without a plan, this has what to review, the `basis` to put in the plan, and the plan's JSON `schema`."""

    basis: str | None = None
    since: str | None = None
    events: list[JournalEvent] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    schema: dict[str, Any] | None = None


@command(
    "write",
    "memfold orb dream --plan - < dream.json",
    tool=Tool(
        "monthly review; call without a plan, then with one that the user has confirmed",
        {"plan": ""},
        paged=("pages", "events"),
    ),
)
def orb_dream(
    call: Call, *, plan: PlanArgument = None, allow_secret: AllowSecret = False, dry_run: DryRun = False
) -> Dreamed:
    """Gather the month's notes for review or, with a plan, write Core and Belief orbs and rotate the journal."""
    # These import pydantic, which is slow to load.
    from memfold.layouts.memorb import dream
    from memfold.store import plans

    store = require_layout(call.store, "memorb", "orb dream")
    if plan is not None:
        apply_plan = partial(dream.apply_plan, dream=plans.read_plan(dream.Dream, plan))
        return Dreamed(**write(store, "orb dream", apply_plan, dry_run=dry_run, allow_secret=allow_secret).fields)
    view = store.view()
    inputs = dream.gather(view)
    return Dreamed(
        basis=inputs.basis,
        since=inputs.since,
        events=[
            JournalEvent(date=each.day, type=each.kind, title=each.title, text=each.text) for each in inputs.events
        ],
        pages=[
            Page(id=note.id, kind=kind, title=view.title_of(note), text=_excerpt(note, kind))
            for kind, notes in inputs.pages.items()
            for note in notes
        ],
        schema=dream.Dream.model_json_schema(),
    )


def _excerpt(note: Note, kind: str) -> str:
    text = body_edit.text_under(note.text, wording.STATE.pattern) if kind == "island" else note.body.strip()
    return text if len(text) <= _MAX_PAGE_LENGTH else f"{text[:_MAX_PAGE_LENGTH]}… (cut; `show` has the rest)"


@orb_dream.renderer
def _render(result: Dreamed, request: Arguments, pen: Pen) -> Output:
    yield from render_written(result, request, pen)
    if not result.action:
        yield from render_group(
            f"events since {result.since}", [(f"{e.date} {e.type}", e.title) for e in result.events], pen
        )
        for kind in dict.fromkeys(page.kind for page in result.pages):
            yield from render_group(kind, [(page.id, page.text) for page in result.pages if page.kind == kind], pen)
        yield pen(f'Pass --plan with {{"basis": "{result.basis}", "core": []}}; use --json for the full schema.', "dim")
