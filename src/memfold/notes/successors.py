"""Read the references between versions of a fact, and follow them to the current version."""

from collections.abc import Iterator
from urllib.parse import unquote

from memfold.catalog.links import Resolver
from memfold.catalog.source import ReadingRules
from memfold.catalog.tables import Row
from memfold.markdown.entries import entries_of, find_supersedes_remarks
from memfold.markdown.links import Link
from memfold.markdown.note import Note
from memfold.notes.fields import field_values
from memfold.store.view import StoreView


def later_versions(view: StoreView, row: Row) -> list[Row]:
    """Return the later versions of a fact, oldest first."""
    chain, resolver = [row], None
    while (row.retired or row.valid_until) and (reference := successor_reference(view, row)):
        resolver = resolver or view.resolver()
        # An entry names its successor by a bare id. A header has a wikilink or a path.
        later = resolve_reference(view, resolver, row.path, f"[[{reference}]]" if row.part else reference)
        if not later or later in chain:
            break
        chain.append(row := later)
    return chain[1:]


def resolve_reference(view: StoreView, resolver: Resolver, source: str, reference: str) -> Row | None:
    """Return the note or entry that a reference in the file `source` points at."""
    path, key = locate_reference(resolver, source, reference)
    if not path or not key:
        return view.tables.row_at(path) if path else None
    # If the entry was itself superseded, it has moved to the archive.
    return view.tables.entry(path, key) or next(iter(view.tables.entries_with_key(key)), None)


def locate_reference(resolver: Resolver, source: str, reference: str) -> tuple[str | None, str]:
    """Return the file that a wikilink or a path points at, and the key of the entry if it names one."""
    target, _, key = reference.strip("[]").partition("|")[0].partition("#^")
    link = Link(unquote(target), "wiki" if reference.startswith("[[") else "field", 0, 0)
    return resolver.resolve(source, link).path, key


def current_id(view: StoreView, row: Row) -> str | None:
    """Return the id of a fact's latest version, or None if it has no later one."""
    return next((later.id for later in reversed(later_versions(view, row))), None)


def successor_reference(view: StoreView, row: Row) -> str | None:
    """Return the reference to a fact's successor as it is written, without resolving it."""
    note = view.files.note(row.path)
    if not row.part:
        return note.field("superseded_by")
    own = (entry for entry in entries_of(note) if row.part in (entry.key, entry.retracts))
    return next((entry.successor for entry in own if entry.successor), None)


def superseded_in(note: Note, reading: ReadingRules) -> Iterator[tuple[str, str | None]]:
    """Yield each reference to a superseded fact as it is written, with the key of the entry that has it, if any."""
    if "supersedes" not in note.text:
        return
    yield from ((reference, None) for reference in field_values(note, "supersedes"))
    has_entries = reading.has_entries(note.path)
    for text, key in [(each.source, each.key) for each in entries_of(note)] if has_entries else [(note.body, None)]:
        yield from ((remark[remark.index("[[") : -1], key) for remark in find_supersedes_remarks(text))
