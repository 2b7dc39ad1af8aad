"""From a superseded fact to the one that holds now, through any number of later ones."""

from typing import TYPE_CHECKING
from urllib.parse import unquote

from memfold.catalog.rows import Row
from memfold.markdown.entries import entries_of
from memfold.markdown.links import Link

if TYPE_CHECKING:
    from memfold.layouts.planner import Planner


def chain_from(planner: "Planner", row: Row) -> list[Row]:
    """The later versions of a fact, oldest first."""
    chain, resolver = [row], None
    while (row.retired or row.valid_until) and (reference := named_successor(planner, row)):
        target, _, key = reference.strip("[]").partition("|")[0].partition("#^")
        is_path = not row.part and not reference.startswith("[[")
        resolver = resolver or planner.resolver()
        path = resolver.resolve(row.path, Link(unquote(target), "field" if is_path else "wiki", 0, 0)).path
        found = [_entry(planner, path, key) if key else planner.tables.at(path)] if path else []
        if not found or not found[0] or found[0] in chain:
            break
        chain.append(row := found[0])
    return chain[1:]


def current_for(planner: "Planner", row: Row) -> str | None:
    return next((later.id for later in reversed(chain_from(planner, row))), None)


def named_successor(planner: "Planner", row: Row) -> str | None:
    note = planner.change.note(row.path)
    if not row.part:
        return note.field("superseded_by")
    own = (entry for entry in entries_of(note) if row.part in (entry.key, entry.retracts))
    return next((entry.successor for entry in own if entry.successor), None)


def _entry(planner: "Planner", path: str, key: str) -> Row | None:
    """One that was superseded in its turn has moved to the archive."""
    return planner.tables.entry(path, key) or next(iter(planner.tables.entries_keyed(key)), None)
