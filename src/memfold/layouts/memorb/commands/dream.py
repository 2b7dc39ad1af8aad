from dataclasses import dataclass, field
from typing import Any

from memfold.layouts.memorb import wording
from memfold.markdown import body_edit
from memfold.markdown.note import Note
from memfold.notes.rendering import render_group
from memfold.store.command import AllowSecret, Arguments, DryRun, PlanArgument, Tool, command
from memfold.store.finding import find_note
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writing import MaybeWritten, render_written, require_layout, write
from memfold.terminal import Output, Pen

_PAGE_LENGTH = 2000


@dataclass(kw_only=True)
class JournalEvent:
    date: str | None
    type: str
    title: str
    text: str


@dataclass(kw_only=True)
class Page:
    """`kind` is identity, waiting, core, belief, island or entity. Of an island, `text` is its current state."""

    id: str
    kind: str
    title: str
    text: str


@dataclass(kw_only=True)
class Dreamed(MaybeWritten):
    """Without a plan: the material, the `basis` that a plan must repeat, and a plan's JSON `schema`."""

    basis: str | None = None
    since: str | None = None
    events: list[JournalEvent] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    schema: dict[str, Any] | None = None


@command(
    "write",
    "memfold orb dream --plan - < dream.json",
    tool=Tool(
        "monthly; bare, gather; then send a plan that the user has confirmed", {"plan": ""}, paged=("pages", "events")
    ),
)
def orb_dream(
    call: Call, *, plan: PlanArgument = None, allow_secret: AllowSecret = False, dry_run: DryRun = False
) -> Dreamed:
    """Gather the month or, with a plan, write its Core and Belief orbs and rotate the journal."""
    from memfold.layouts.memorb import dream
    from memfold.store import plans

    store = require_layout(call.store, "memorb", "orb dream")
    if plan is not None:
        decided = plans.read_plan(dream.Dream, plan)

        def carry_out(tx: Transaction) -> Outcome:
            return dream.carry_out(tx, decided, lambda name: find_note(tx, name).path)

        return Dreamed(**write(store, "orb dream", carry_out, dry_run=dry_run, allow_secret=allow_secret).fields)
    view = store.view()
    material = dream.gather(view)
    return Dreamed(
        basis=material.basis,
        since=material.since,
        events=[
            JournalEvent(date=each.day, type=each.kind, title=each.title, text=each.text) for each in material.events
        ],
        pages=[
            Page(id=note.id, kind=kind, title=view.title_of(note), text=_text(note, kind))
            for kind, notes in material.pages.items()
            for note in notes
        ],
        schema=dream.Dream.model_json_schema(),
    )


def _text(note: Note, kind: str) -> str:
    text = body_edit.text_under(note.text, wording.STATE.pattern) if kind == "island" else note.body.strip()
    return text if len(text) <= _PAGE_LENGTH else f"{text[:_PAGE_LENGTH]}… (cut; `show` has the rest)"


@orb_dream.renderer
def _render(result: Dreamed, request: Arguments, pen: Pen) -> Output:
    yield from render_written(result, request, pen)
    if not result.action:
        yield from render_group(
            f"events since {result.since}", [(f"{e.date} {e.type}", e.title) for e in result.events], pen
        )
        for kind in dict.fromkeys(page.kind for page in result.pages):
            yield from render_group(kind, [(page.id, page.text) for page in result.pages if page.kind == kind], pen)
        yield pen(f'Pass --plan with {{"basis": "{result.basis}", "core": []}}; --json has more.', "dim")
