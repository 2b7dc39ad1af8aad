"""The `orb island` command."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from memfold.errors import UsageError
from memfold.layouts.memorb import islands, wording
from memfold.markdown import body_edit
from memfold.markdown.names import note_id
from memfold.notes.rendering import render_group
from memfold.store.command import AllowSecret, Argument, Arguments, DryRun, Tool, command, listed
from memfold.store.note_lookup import find_note
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.store.writes import MaybeWritten, render_written, require_layout, write
from memfold.terminal import Output, Pen


@dataclass(kw_only=True)
class Island:
    id: str
    name: str
    state: str


@dataclass(kw_only=True)
class Islands(MaybeWritten):
    islands: list[Island] = field(default_factory=list)


@command(
    "write",
    "memfold orb island Pottery --section Glazes --description 'The craft, not the shop.'",
    tool=Tool(
        "list lasting interests, or create one", {"name": "", "section": "", "description": ""}, paged=("islands",)
    ),
)
def orb_island(
    call: Call,
    name: Annotated[str | None, Argument("A lasting interest or responsibility. If omitted, list islands.")] = None,
    *,
    section: Annotated[str | Sequence[str], Argument("A section note to create.", "NAME")] = (),
    description: Annotated[str | None, Argument("What the island covers.", "TEXT")] = None,
    why: Annotated[str | None, Argument("The reason for its name and structure.", "TEXT")] = None,
    linked_from: Annotated[str | None, Argument("The page to link it from. By default, `identity`.", "ID")] = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Islands:
    """Create an island with its map and sections, add to one, or list all islands."""
    store = require_layout(call.store, "memorb", "orb island")
    if name is None:
        if section or description or why or linked_from:
            raise UsageError("bad-usage", "give the island's name first.")
        return Islands(islands=list(_all_islands(store.view())))

    def plan(tx: Transaction) -> Outcome:
        page = tx.change.note(find_note(tx, linked_from).path) if linked_from else None
        sections = [each.strip() for each in listed(section)]
        return islands.create_or_extend(tx, name.strip(), sections, description, why, page)

    return Islands(**write(store, "orb island", plan, dry_run=dry_run, allow_secret=allow_secret).fields)


def _all_islands(view: StoreView) -> Iterator[Island]:
    for name, moc in islands.mocs(view).items():
        state = body_edit.text_under(view.files.note(moc).text, wording.STATE.pattern)
        yield Island(id=note_id(moc), name=name, state=state)


@orb_island.renderer
def _render(result: Islands, request: Arguments, pen: Pen) -> Output:
    yield from render_written(result, request, pen)
    if not result.action:
        yield from render_group("islands", [(island.name, island.state) for island in result.islands], pen)
