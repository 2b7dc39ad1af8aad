from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from memfold.errors import UsageError
from memfold.layouts.memorb import islands, wording
from memfold.markdown import body_edit
from memfold.markdown.names import note_id
from memfold.notes.rendering import render_group
from memfold.store.command import AllowSecret, Argument, Arguments, DryRun, Tool, command, listed
from memfold.store.finding import find_note
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writing import MaybeWritten, render_written, require_layout, write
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
    tool=Tool("list lasting interests, or make one", {"name": "", "section": "", "scope": ""}, paged=("islands",)),
)
def orb_island(
    call: Call,
    name: Annotated[str | None, Argument("A lasting interest or responsibility. With none, list the islands.")] = None,
    *,
    section: Annotated[str | Sequence[str], Argument("A section note to start.", "NAME")] = (),
    description: Annotated[str | None, Argument("What belongs on it.", "TEXT")] = None,
    why: Annotated[str | None, Argument("The reason for its name and shape.", "TEXT")] = None,
    linked_from: Annotated[str | None, Argument("The page that links to it. By default, the identity.", "ID")] = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Islands:
    """Make an island with its map and sections, add to one, or list them."""
    store = require_layout(call.store, "memorb", "orb island")
    if name is None:
        if section or description or why or linked_from:
            raise UsageError("bad-usage", "give the island's name first.")
        reader = store.view()
        return Islands(
            islands=[
                Island(
                    id=note_id(moc),
                    name=each,
                    state=body_edit.text_under(reader.files.note(moc).text, wording.STATE.pattern),
                )
                for each, moc in islands.mocs(reader).items()
            ]
        )

    def plan(tx: Transaction) -> Outcome:
        page = tx.change.note(find_note(tx, linked_from).path) if linked_from else None
        return islands.make(tx, name.strip(), [part.strip() for part in listed(section)], description, why, page)

    return Islands(**write(store, "orb island", plan, dry_run=dry_run, allow_secret=allow_secret).fields)


@orb_island.renderer
def _render(result: Islands, request: Arguments, pen: Pen) -> Output:
    yield from render_written(result, request, pen)
    if not result.action:
        yield from render_group("islands", [(island.name, island.state) for island in result.islands], pen)
