"""From a superseded fact to the one that holds now, through any number of later ones."""

from urllib.parse import unquote

from memfold.catalog.links import Resolver
from memfold.catalog.tables import Row
from memfold.markdown.entries import entries_of
from memfold.markdown.links import Link
from memfold.store.view import StoreView


def later_versions(view: StoreView, row: Row) -> list[Row]:
    """The later versions of a fact, oldest first."""
    chain, resolver = [row], None
    while (row.retired or row.valid_until) and (reference := successor_reference(view, row)):
        resolver = resolver or view.resolver()
        # An entry's remark holds a bare id, and a header a wikilink or a path.
        later = resolve_reference(view, resolver, row.path, f"[[{reference}]]" if row.part else reference)
        if not later or later in chain:
            break
        chain.append(row := later)
    return chain[1:]


def resolve_reference(view: StoreView, resolver: Resolver, source: str, reference: str) -> Row | None:
    target, _, key = reference.strip("[]").partition("|")[0].partition("#^")
    path = resolver.resolve(source, Link(unquote(target), "wiki" if reference.startswith("[[") else "field", 0, 0)).path
    if not path or not key:
        return view.tables.row_at(path) if path else None
    # An entry that was superseded in its turn has moved to the archive.
    return view.tables.entry(path, key) or next(iter(view.tables.entries_with_key(key)), None)


def current_id(view: StoreView, row: Row) -> str | None:
    return next((later.id for later in reversed(later_versions(view, row))), None)


def successor_reference(view: StoreView, row: Row) -> str | None:
    note = view.files.note(row.path)
    if not row.part:
        return note.field("superseded_by")
    own = (entry for entry in entries_of(note) if row.part in (entry.key, entry.retracts))
    return next((entry.successor for entry in own if entry.successor), None)
