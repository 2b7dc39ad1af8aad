"""The `orb triage` command."""

from collections.abc import Sequence
from typing import Annotated

from memfold.errors import MemfoldError, UsageError
from memfold.layouts.memorb import places, triage
from memfold.layouts.memorb.pages import orbs_in
from memfold.layouts.memorb.places import script_key
from memfold.markdown.names import note_id
from memfold.notices import counted
from memfold.records import NEW_LIST, record
from memfold.store.command import Argument, Arguments, DryRun, Tool, command, listed
from memfold.store.filters import Offset, check_page
from memfold.store.note_lookup import find_note
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.store.writes import MaybeWritten, render_written, require_layout, write
from memfold.terminal import Output, Pen


@record
class Waiting:
    """`entities` are ids, and `islands` are names. Any of them can be passed as `--to`."""

    id: str
    title: str
    description: str
    entities: list[str]
    islands: list[str]


@record
class Triaged(MaybeWritten):
    """`total` is the number of orbs that are still waiting."""

    orbs: list[Waiting] = NEW_LIST
    total: int


@command(
    "write",
    "memfold orb triage 2031-03-04-0915-Kiln-quote --to Pottery --entity 'Acme Kilns'",
    tool=Tool(
        "list the inbox, or file one orb given id and to (an island, a project or Dump)",
        {"id": "", "to": "", "entity": "", "emotion": ""},
        paged=("orbs",),
    ),
)
def orb_triage(
    call: Call,
    id: Annotated[str | None, Argument("The orb to file. If omitted, list the waiting orbs.", "ID")] = None,
    *,
    to: Annotated[str | None, Argument("An island, an entity, Projects or Dump.", "DEST")] = None,
    entity: Annotated[str | Sequence[str], Argument("Link it from this entity too.", "NAME")] = (),
    emotion: Annotated[str | Sequence[str], Argument("joy, anxiety, fear, sadness, anger or disgust.")] = (),
    k: Annotated[int, Argument("How many orbs to list.", "N")] = 20,
    offset: Offset = 0,
    dry_run: DryRun = False,
) -> Triaged:
    """List the orbs waiting in OrbTrack with suggested destinations, or file one of them."""
    check_page(k, offset)
    store = require_layout(call.store, "memorb", "orb triage")
    if id is not None and to is not None:
        waiting: list[str] = []

        def plan(tx: Transaction) -> Outcome:
            waiting[:] = orbs_in(tx.tables, places.ORBTRACK)
            orb = tx.change.note(_find_orb(tx, id))
            return triage.file_orb(tx, orb, to, listed(entity), listed(emotion))

        return Triaged(**write(store, "orb triage", plan, dry_run=dry_run).fields, total=len(waiting) - 1)
    if to is not None or entity or emotion:
        raise UsageError("bad-usage", "to file an orb, give both its id and --to.")
    view = store.view()
    waiting = orbs_in(view.tables, places.ORBTRACK)
    shown = [_find_orb(view, id)] if id else waiting[offset:][:k]
    orbs = [
        Waiting(
            id=orb.id,
            title=view.title_of(orb),
            description=orb.description,
            entities=list(map(note_id, named)),
            islands=islands,
        )
        for orb, named, islands in triage.suggest(view, shown)
    ]
    return Triaged(orbs=orbs, total=len(waiting))


def _find_orb(view: StoreView, name: str) -> str:
    """Return the path of a note. A waiting orb is also found by its title in the other Chinese script."""
    try:
        return find_note(view, name).path
    except MemfoldError as error:
        if error.code != "not-found":
            raise
        rows = filter(None, map(view.tables.row_at, orbs_in(view.tables, places.ORBTRACK)))
        found = [row.path for row in rows if script_key(row.title) == script_key(name)]
        if len(found) != 1:
            raise
        return found[0]


@orb_triage.renderer
def _render(result: Triaged, request: Arguments, pen: Pen) -> Output:
    yield from render_written(result, request, pen)
    for orb in result.orbs:
        yield f"{pen(orb.id.rpartition('/')[2], 'cyan')}  {pen(orb.description)}"
        for label, names in (("entities", [id.rpartition("/")[2] for id in orb.entities]), ("islands", orb.islands)):
            if names:
                yield pen(f"  {label}: {', '.join(names)}", "dim")
    yield pen(f"{counted(result.total, 'orb')} awaiting triage", "dim")
