"""Find a note that is in the store or only in its history, for `history` and `forget --purge`.

A deleted note is referred to as `ID@CHANGE`, where CHANGE is the number of any change that touched it. The id alone is
enough if no other note has had that name.
"""

import os
import re
from collections.abc import Collection
from itertools import starmap

from memfold.errors import MemfoldError
from memfold.markdown.links import path_from, possible_targets
from memfold.markdown.names import is_markdown, name_key, note_id, note_path, stem_of
from memfold.markdown.text import readable_text
from memfold.notices import some_of, warn
from memfold.secrets import secrets_in
from memfold.storage import patch
from memfold.storage.lineage import Lineage, TrackedNote, names_of
from memfold.storage.purge.copies import Target
from memfold.store.command import NoteName
from memfold.store.note_lookup import find_note
from memfold.store.store import Store


def find_past_or_present(store: Store, lineage: Lineage, name: str) -> Target:
    """Find a note to read about. An existing note takes priority over a deleted one of the same name."""
    try:
        row = find_note(store.view(store.own_catalog()), name, reading=True)
        return Target(row.path, row.part)
    except MemfoldError as error:
        if error.code != "not-found":
            raise
        return _find_past(store, lineage, name, error)


def is_in_past(store: Store, name: str) -> bool:
    """Whether the store's history or log knows a note or entry that had this name and has it no longer."""
    try:
        _find_past(store, Lineage(store.history()), name, MemfoldError("not-found", ""))
    except MemfoldError as error:
        return error.code in ("moved", "ambiguous")
    return True


def find_for_purge(store: Store, lineage: Lineage, given: NoteName) -> Target:
    """Find the note to purge. A purge cannot be undone, so refuse a name that could mean another note."""
    name = os.fspath(given).strip()
    try:
        row = find_note(store.view(store.own_catalog()), name)
    except MemfoldError as error:
        if error.code != "not-found":
            raise
        return _find_past(store, lineage, name, error)
    target, text = Target(row.path, row.part), store.own_catalog().text_of(row) or ""
    is_exact_id = note_id(name) == row.id or os.path.isabs(name)
    if row.part:
        others = {} if row.retired else _forgotten_entries(lineage, row.id)
    else:
        versions = target.notes_in(lineage, store.source.scope.read(row.path) or b"")
        named = (
            namesakes_of(lineage, row.path, versions) if is_exact_id else lineage.formerly_called(name, by_title=True)
        )
        # After a merge the old name is an alias. Purging by that name would also erase the other note's facts.
        named = [note for note in named if note not in versions or note.merged_into]
        others = {lineage.id_of(note): lineage.text_of([note]) for note in named}
    ids, file = some_of([f"`{id}`" for id in others]), row.path + (f"#^{row.part}" if row.part else "")
    # An exact id means the note that has it now, unless the secret is in an earlier note with that id.
    secret_is_in_other = any(map(secrets_in, others.values())) and not secrets_in(text)
    if others and (not is_exact_id or secret_is_in_other) and name != file:
        cause = f"`{name}` could mean `{row.id}`, or another note that had that name: {ids}"
        raise MemfoldError("ambiguous", f"{cause}. Give `{file}` for the first, or the id of one of the others.")
    if others:
        warn("earlier-namesake", f"another note had this id before, and was not purged: {ids}.")
    return target


def target_on_other_replica(store: Store, given: NoteName) -> Target | None:
    """Treat a name as the exact id of a note that another replica forgot. Return None if it cannot be one."""
    name, _, key = os.fspath(given).strip().partition("#^")
    path = note_path(note_id(name))
    # Change numbers differ between replicas, so `ID@CHANGE` is not accepted.
    is_id = not re.search(r"@\d+$", key or name) and not os.path.isabs(name) and ".." not in path.split("/")
    is_writable = any(map((store.root / path).is_relative_to, store.areas)) and store.source.scope.includes(path)
    if not (is_id and is_writable and store.replica_folder.exists):
        return None
    is_possible = store.source.rules.has_entries(path) if key else not os.path.lexists(store.root / path)
    return Target(path, key or None) if is_possible else None


def _forgotten_entries(lineage: Lineage, id: str) -> dict[str, str]:
    """Return the text of each forgotten entry that had this id, keyed by `ID@CHANGE`."""
    forgets = (each for each in lineage.records.values() if each.note == id and each.is_active_forget)
    past = lineage.history
    return {
        f"{id}@{past.shown_number(each.number)}": patch.text_in(past.files(each.number)[-1].hunks) for each in forgets
    }


def namesakes_of(lineage: Lineage, path: str, versions: Collection[TrackedNote]) -> list[TrackedNote]:
    """Return the other notes that have had this path, newest first."""
    return [note for note in reversed(lineage.notes) if path in note.paths and note not in versions]


def _find_past(store: Store, lineage: Lineage, name: str, missing: MemfoldError) -> Target:
    past, found = lineage.history, re.fullmatch(r"(.+)@(\d{1,12})", name)
    id, change = (found[1], past.own_number(int(found[2]))) if found else (name, None)
    targets = (
        _past_entries(lineage, id, change) or _past_notes(lineage, id, change) or _notes_only_in_logs(store, id, change)
    )
    if not targets:
        raise MemfoldError(
            missing.code, f"{missing} If it was forgotten, find its id with `memfold history`."
        ) from None
    if targets[1:]:
        references = (f"{each.id}@{past.shown_number(each.change)}" if each.change else each.id for each in targets)
        ids = some_of([f"`{each}`" for each in references], 10)
        raise MemfoldError("ambiguous", f"several forgotten notes had the name `{name}`: {ids}. Give one of those ids.")
    return targets[0]


def _past_notes(lineage: Lineage, id: str, change: int | None) -> list[Target]:
    found = lineage.formerly_called(id, by_title=True)
    if change is not None:
        found = [note for note in found if any(state.change == change for state in note.states)]
    found = [note for note in found if id in map(note_id, note.paths)] or found
    notes: list[TrackedNote] = []
    for note in found:
        survivor = note.merged_into or note
        while survivor.merged_into:
            survivor = survivor.merged_into
        if lineage.is_present(survivor) and len(found) == 1:
            what_happened = "moved to" if survivor is note else "merged into"
            raise MemfoldError("moved", f"`{id}` was {what_happened} `{note_id(survivor.path)}`. Use that id.")
        if survivor not in lineage.with_predecessors(notes):
            notes.append(survivor)
    return [Target(each.path, None, None if lineage.is_present(each) else each.states[-1].change) for each in notes]


def _past_entries(lineage: Lineage, id: str, change: int | None) -> list[Target]:
    """Find forgotten entries by id or key. An entry that was forgotten and then added again counts as two."""
    asked, targets, seen = name_key(id), [], set[str]()
    for record in lineage.records.values():
        note, _, key = record.note.partition("#^")
        if key and asked in (name_key(record.note), name_key(key)) and change in (None, record.number):
            if record.note not in seen or record.is_active_forget:
                targets.append(Target(note_path(note), key, record.number))
            seen.add(record.note)
    return targets


def _notes_only_in_logs(store: Store, id: str, change: int | None) -> list[Target]:
    """Find deleted notes that only a log still mentions.

    A log keeps a note's title after its history has expired, or when it was forgotten on another machine.
    """
    scope, logs = store.source.scope, filter(store.source.rules.is_log, store.own_catalog().tables.reserved_paths())
    texts = {log: readable_text(scope.read(log) or b"") for log in logs if change is None}
    links = {(log, target) for log, text in texts.items() for target in possible_targets(text)}
    stems = {name_key(stem_of(path)) for path in store.own_catalog().sweep_of(scope.root).stamps}
    # A wikilink without a folder resolves to an existing note of that name in any folder, so skip those.
    links = {(log, each) for log, each in links if "/" in each or is_markdown(each) or name_key(each) not in stems}
    named = {path for path in starmap(_linked_path, links) if name_key(note_id(id)) in names_of(path)}
    return [Target(path) for path in sorted(named) if not os.path.lexists(scope.root / path)]


def _linked_path(log: str, target: str) -> str:
    """Return the path that a log's link points at. A wikilink that starts with the log's folder is from the root."""
    is_from_root = "/" in log and not is_markdown(target) and target.startswith(f"{log.partition('/')[0]}/")
    return note_path(note_id(target if is_from_root else path_from(log, target)))
