"""From a superseded fact to the one that holds now, through any number of later ones."""

from typing import TYPE_CHECKING
from urllib.parse import unquote

from memfold.catalog.resolution import Resolver
from memfold.catalog.rows import Row
from memfold.markdown.entries import entries_of
from memfold.markdown.links import Link

if TYPE_CHECKING:
    from memfold.layout.planner import Planner


def chain_from(planner: "Planner", row: Row) -> list[Row]:
    """The later versions of a fact, oldest first."""
    chain, resolver = [row], None
    while (row.retired or row.valid_until) and (reference := named_successor(planner, row)):
        resolver = resolver or planner.resolver()
        # An entry's remark holds a bare id, and a header a wikilink or a path.
        later = row_at(planner, resolver, row.path, f"[[{reference}]]" if row.part else reference)
        if not later or later in chain:
            break
        chain.append(row := later)
    return chain[1:]


def row_at(planner: "Planner", resolver: Resolver, source: str, reference: str) -> Row | None:
    target, _, key = reference.strip("[]").partition("|")[0].partition("#^")
    path = resolver.resolve(source, Link(unquote(target), "wiki" if reference.startswith("[[") else "field", 0, 0)).path
    if not path or not key:
        return planner.tables.at(path) if path else None
    # An entry that was superseded in its turn has moved to the archive.
    return planner.tables.entry(path, key) or next(iter(planner.tables.entries_keyed(key)), None)


def current_for(planner: "Planner", row: Row) -> str | None:
    return next((later.id for later in reversed(chain_from(planner, row))), None)


def named_successor(planner: "Planner", row: Row) -> str | None:
    note = planner.change.note(row.path)
    if not row.part:
        return note.field("superseded_by")
    own = (entry for entry in entries_of(note) if row.part in (entry.key, entry.retracts))
    return next((entry.successor for entry in own if entry.successor), None)
