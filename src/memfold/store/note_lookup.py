"""Find the one note of a store that an id, path, title, name or alias refers to."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from memfold.catalog.tables import NameKind, Row, Tables
from memfold.catalog.terms import fold
from memfold.errors import MemfoldError, UsageError
from memfold.markdown.links import pattern_links
from memfold.markdown.names import name_key, note_id, note_path, stem_of
from memfold.notices import some_of, warn
from memfold.storage.scope import Scope
from memfold.store.view import StoreView

if TYPE_CHECKING:
    from memfold.storage.lineage import TrackedNote


def find_note(view: StoreView, name: str | os.PathLike[str], *, reading: bool = False) -> Row:
    """Return the note or entry with this name. For `reading`, accept an index or a log too, and follow a move."""
    name = os.fspath(name)
    if not name.strip():
        raise UsageError("empty-text", "the id is empty. Run `memfold list` to see the notes.")
    name = name.strip().removeprefix("[[").removesuffix("]]")
    for link in pattern_links(name, view.reading.syntax.links):  # a link in the layout's own form
        if link.end == len(name) and (path := view.resolver().resolve("", link).path):
            name = path
    if "#^" in name:
        return _entry(view, *name.rsplit("#^", 1), reading=reading)
    id = note_id(name)
    exact = view.tables.row_at(note_path(id)) or view.tables.row_at(name) or view.tables.row_at(f"{name}.md")
    if exact and not exact.reserved and exact.id == id:
        return exact
    unsearched = {note_id(path): path for path in view.sweep.unsearched}
    if id in unsearched:
        return view.unsearched_row(unsearched[id])
    found = _named(view, id) or _named(view, name)
    found = found or [view.unsearched_row(path) for path in unsearched.values() if stem_of(path) == id]
    if found[1:]:
        ids = some_of([row.id for row in found], 10)
        raise MemfoldError("ambiguous", f"`{name}` names several notes: {ids}. Give one of those ids.")
    if found and not (exact and name == exact.path):
        return _unless_formerly_another(view, id, found[0], reading=reading)
    if not exact and (path := _path_in(view.scope, name)):
        exact = view.tables.row_at(path) or view.tables.row_at(f"{path}.md")
        if note_id(path) in unsearched:
            return view.unsearched_row(unsearched[note_id(path)])
    if exact and (reading or not exact.reserved):
        return exact
    if exact:
        raise MemfoldError("reserved", f"{exact.path} is the store's index or log, not a note. Name a note.")
    for _, path, problem in view.tables.problems():
        if note_id(path) == id:
            raise MemfoldError("unreadable", problem)
    return _moved(view.tables, id, _formerly_called(view, id), follow=reading)


def require_one_fact(view: StoreView, row: Row) -> None:
    if not row.part and view.reading.has_entries(row.path):
        raise MemfoldError("many-facts", f"{row.path} holds many facts. Name one entry, as `memfold recall` gives it.")


def _entry(view: StoreView, note: str, key: str, *, reading: bool) -> Row:
    whole = find_note(view, note)
    if row := view.tables.entry(whole.path, key):
        return row
    if reading and (moved := [row for row in view.tables.entries_with_key(key) if row.valid_until]):
        return moved[0]  # it was superseded, and is in the archive
    raise MemfoldError(
        "not-found", f"`{whole.id}` has no entry `{key}`; its text may have changed. Find it with `memfold recall`."
    )


def _named(view: StoreView, name: str) -> list[Row]:
    # A fact often has the title of the one that it superseded, so current notes come before retired ones.
    kinds = (NameKind.STEM, NameKind.NAME, NameKind.TITLE, NameKind.ALIAS)
    ended = view.ended()
    shared = view.tables.named(f"../{name}", [NameKind.PATH])  # as a link to it is written
    return (
        view.tables.named(name, [NameKind.PATH])
        or shared
        or view.tables.named(name, kinds, ended)
        or view.tables.named(name, kinds)
    )


def _path_in(scope: Scope, name: str) -> str | None:
    """Return `name` as a path from the store's root, if it is a path from there or from the working directory."""
    root = scope.root
    file = Path(os.path.abspath(os.path.expanduser(name)))
    if not os.path.lexists(file) and not os.path.isabs(name):
        file = Path(os.path.normpath(root / name))
    file = Path(os.path.realpath(file.parent), file.name)
    path = Path(os.path.relpath(file, root)).as_posix() if file.drive == root.drive else name
    if file.is_relative_to(root) or (scope.outside and path.startswith(scope.outside)):
        return path
    if os.path.isabs(name) or ".." in Path(name).parts:
        advice = "Name a note in it, or name that note's own store with --store."
        raise MemfoldError("outside-store", f"`{name}` is outside the store {root}. {advice}")
    return None


def _formerly_called(view: StoreView, name: str) -> list["TrackedNote"]:
    """Return the notes that had this id or file name and were moved or removed, newest first."""
    from memfold.storage.lineage import Lineage, names_of

    history = view.history()
    if not any(name_key(name) in names_of(path) for path in {state.path for state in history.states()}):
        return []
    return Lineage(history).formerly_called(name)


def _unless_formerly_another(view: StoreView, name: str, found: Row, *, reading: bool) -> Row:
    """Return `found`, which matched a name that is not its id, unless the caller may mean a note that had that name."""
    try:
        others = [note for note in _formerly_called(view, name) if found.path not in (note.merged_into or note).paths]
    except MemfoldError:
        if reading:
            return found
        raise
    if not others:
        return found
    moved = view.tables.row_at(others[0].path) if others[0].hash else None
    if reading and moved and note_path(name) in others[0].paths:
        return _moved(view.tables, name, others, follow=True)
    from memfold.storage.lineage import Lineage

    reference = Lineage(view.history()).reference_to(others[0])
    what_happened = f"was moved to `{moved.id}`" if moved else f"was removed (`{reference}` in history)"
    if not reading:
        message = (
            f"`{name}` could mean `{found.id}`, or the note that had that name and {what_happened}. Give one of those."
        )
        raise MemfoldError("ambiguous", message)
    warn("earlier-namesake", f"this is `{found.id}`. Another note had the name `{name}`, and {what_happened}.")
    return found


def _moved(tables: Tables, id: str, former: list["TrackedNote"], *, follow: bool) -> Row:
    """Follow an id to where its note was moved. If several notes have had the id, only the latest counts."""
    if former and former[0].hash and (row := tables.row_at(former[0].path)):
        if not follow:
            raise MemfoldError("moved", f"`{id}` was moved to `{row.id}`. Use that id.")
        warn("moved", f"`{id}` was moved to `{row.id}`.")
        return row
    raise not_found(tables, id)


def not_found(tables: Tables, id: str) -> MemfoldError:
    return MemfoldError("not-found", f"no note is called `{id[:200]}`. {_suggestion(tables, id[:200])}")


def _suggestion(tables: Tables, id: str) -> str:
    from difflib import get_close_matches

    spellings = {fold(name): row.id for row in tables.notes() for name in (row.title, stem_of(row.path), row.id)}
    close = dict.fromkeys(spellings[name] for name in get_close_matches(fold(id), spellings, 5, 0.7))
    return (
        f"Did you mean `{'` or `'.join(list(close)[:3])}`?"
        if close
        else "Find it with `memfold recall` or `memfold list`."
    )
