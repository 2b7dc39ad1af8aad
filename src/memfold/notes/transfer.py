"""Moving a fact from one store to another. It is saved there before it is removed here, so a crash loses nothing."""

from pathlib import Path
from typing import NamedTuple

from memfold.catalog.tables import NameKind, Row
from memfold.disclosure.marks import marks_in, yaml_marks_in
from memfold.disclosure.passages import PrivatePassages
from memfold.disclosure.visibility import is_marked_private
from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.layout.planner import Fact
from memfold.markdown.entries import entries_of
from memfold.markdown.names import is_markdown, name_key, note_path, stem_of
from memfold.markdown.note import Note
from memfold.notes.fields import flat_header, header_tags
from memfold.notes.lookup import Named
from memfold.notes.past import find_for_purge
from memfold.notes.verbs import verbs_of
from memfold.notices import collecting_warnings, some_of, warn
from memfold.secrets import secrets_in
from memfold.storage.history import new_change_id
from memfold.storage.history_lookup import all_histories
from memfold.storage.lineage import Lineage
from memfold.store import discovery
from memfold.store.note_lookup import find_note, require_one_fact
from memfold.store.scopes import PROJECT
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.store.writes import Committed, joined, require_hash, require_own, write

# The new store writes these in its own way.
_OWN_FIELDS = ("title", "name", "description", "type", "tags", "tag", "metadata", "source", "visibility", "expires")
# `supersedes` names a note that stays behind.
_NOT_COPIED = (*_OWN_FIELDS, "supersedes")


class _Leaving(NamedTuple):
    row: Row
    note: Note
    fact: Fact


def move_to_store(
    source: Store,
    name: str,
    target: Store,
    new_name: str | None,
    if_hash: str | None,
    reason: str | None,
    *,
    dry_run: bool,
) -> Committed:
    """Make both writes under one change id, so that `history` and `undo` take them as one."""
    read: list[_Leaving] = []

    def remove(tx: Transaction) -> Outcome:
        row = find_note(tx, name)
        note = tx.change.note(row.path)
        if read and (row.id, note.data) != (read[0].row.id, read[0].note.data):
            message = f"`{row.id}` changed while it was being moved, so it is now in both stores. Compare the two."
            raise MemfoldError("conflict", message)
        _require_movable(tx, row, note, if_hash)
        read[:] = [_Leaving(row, note, _fact_of(tx, row, note))]
        _warn_of_links(tx, row, note)
        why = reason or f"moved to the {target.scope} scope"
        return verbs_of(tx).forget_entry(note, row.part, why) if row.part else verbs_of(tx).forget(note, why)

    def add(tx: Transaction) -> Outcome:
        return _add(tx, read[0], new_name, reason, keeps_bytes=source.layout is target.layout)

    with collecting_warnings():  # only to be refused, if at all, before anything is written
        write(source, "move", remove, dry_run=True, allow_secret=True)
    if target.scope == PROJECT:
        _refuse_what_is_not_for_a_team(read[0])
    change_id = new_change_id(source.origin())
    added = write(target, "move", add, dry_run=dry_run, allow_secret=target.scope != PROJECT, change_id=change_id)
    try:
        removed = write(source, "move", remove, dry_run=dry_run, allow_secret=True, change_id=change_id)
    except MemfoldError as error:
        if error.code == "conflict":
            raise
        raise MemfoldError(error.code, f"the note was copied to {added.path}, but not removed here: {error}") from None
    return joined([added, removed])._replace(outcome=added.outcome._replace(action="moved"))


def move_all(source: Store, target: Store, *, dry_run: bool) -> tuple[Committed, int]:
    """Move every file to another store of the same layout, and count the notes. A name that is taken stays behind."""
    view = source.view()
    paths = [path for path in sorted(view.sweep.files) if not view.reading.is_reserved(path)]
    moved: dict[str, bytes] = {}

    def add(tx: Transaction) -> Outcome:
        moved.clear()
        for path in paths:
            data = view.files.read(path) or b""
            if not tx.change.exists(path):
                tx.change.write(path, data)
                if (row := view.tables.row_at(path)) and (lines := view.indexes.entries_for(path)):
                    tx.list_note(path, row.title, lines[0].summary or row.description, row.type)
            if tx.change.read(path) == data:
                moved[path] = data
        return Outcome("", "moved")

    def remove(tx: Transaction) -> Outcome:
        for path in (path for path, data in moved.items() if tx.change.read(path) == data):
            tx.change.delete(path)
            tx.indexes.remove(path)
        if left := [path for path in paths if tx.change.exists(path)]:
            advice = "Rename them there with `memfold move`, and run `memfold adopt` again."
            warn("name-taken", f"these stay in {source.root}, since their names are taken: {some_of(left)}. {advice}")
        index = tx.reading.index_name
        if (
            index
            and not left
            and any(line[:1] != "#" for line in (tx.change.text(index) or "").split("\n") if line.strip())
        ):
            warn("text-remains", f"{source.path_of(index)} has text that is about no note. Copy what you still need.")
        return Outcome("", "moved")

    change_id = new_change_id(source.origin())
    added = write(target, "move", add, dry_run=dry_run, allow_secret=True, change_id=change_id)
    removed = write(source, "move", remove, dry_run=dry_run, allow_secret=True, change_id=change_id)
    return joined([added, removed]), sum(map(is_markdown, moved))


def copies_moved_between_stores(call: Call, found: Named) -> list[Named]:
    """List the same note in every other store that it was moved from or to, for a purge."""
    copies, seen = [found], {found.store.root}
    for store, name in copies:  # the list grows, so that a chain of moves is followed
        for change_id in _moves_of(store, name):
            for history, is_in_place in all_histories(store.user):
                if is_in_place and history.root not in seen and (number := history.number_of(change_id)):
                    seen.add(history.root)
                    copies.append(_copy_in(call, history.root, number))
    return copies[1:]


def _moves_of(store: Store, name: str) -> list[str]:
    """Return the ids of the `move` changes that touched a note or entry."""
    lineage = Lineage(store.history())
    moves = [record for record in lineage.records.values() if record.operation == "move"]
    if not moves:
        return []
    try:
        with collecting_warnings():
            store.catalog()
            target = find_for_purge(store, lineage, name)
    except MemfoldError:  # the purge itself will report it
        return []
    if target.key:
        return [record.id for record in moves if record.note == target.id]
    notes = target.notes_in(lineage, store.source.scope.read(target.path) or b"")
    changes = {state.change for note in notes for state in note.states}
    return [record.id for record in moves if record.number in changes]


def _copy_in(call: Call, root: Path, number: int) -> Named:
    known = (each.location for each in call.session.all_stores().members if each.root == root)
    store = call.session.open(next(known, None) or discovery.at(root, None, ""))
    store.is_write_requested = True  # the user's own move put it there
    lineage = Lineage(store.history())
    id = lineage.records[number].note
    note = None if "#^" in id else lineage.in_change(number, note_path(id))
    return Named(store, lineage.id_of(note) if note else f"{id}@{lineage.history.shown_number(number)}")


def refuse_private_text(note: Note, visibility: str | None = None) -> None:
    """Refuse a note that is marked private, in whole or in part, as one for the team."""
    header = note.text[: note.header.body_start]
    has_marks = PrivatePassages(note.body.replace("\r\n", "\n")).spans or marks_in(header) or yaml_marks_in(header)
    is_tagged = any(tag.lower().partition("/")[0] in ("private", "confidential") for tag in note.tags)
    if has_marks or is_tagged or is_marked_private(note) or visibility == "private":
        problem = "this is marked private, and the project scope is for everyone who has the repository"
        raise MemfoldError("private-text", f"{problem}. Take out what is private, or keep it in the local scope.")


def _refuse_what_is_not_for_a_team(leaving: _Leaving) -> None:
    row, note, fact = leaving
    text = fact.text if row.part else note.text
    if secrets := secrets_in(f"{text}\n{fact.title}\n{fact.description or ''}"):
        problem = f"`{row.id}` holds what looks like a secret ({secrets[0].kind}), so it cannot go to the project scope"
        raise MemfoldError("secret", f"{problem}. Take the secret out with `memfold edit`.")
    refuse_private_text(Note("", f"\n{fact.title}\n\n{fact.description or ''}\n".encode()))
    if not row.part:
        refuse_private_text(note)
        return
    # An entry is private if its file is, or if it lies in a private passage.
    refuse_private_text(Note("", f"{note.text[: note.header.body_start]}\n{text}".encode()))
    private_lines = set(PrivatePassages(note.body.replace("\r\n", "\n")).lines())
    if any(line.strip() and line.strip() in private for line in text.splitlines()[:1] for private in private_lines):
        refuse_private_text(Note("", b""), "private")


def _require_movable(view: StoreView, row: Row, note: Note, if_hash: str | None) -> None:
    require_own(view, row.path)
    require_one_fact(view, row)
    require_hash(view, note, if_hash)
    if row.key in view.ended():
        message = f"`{row.id}` is archived, superseded or expired. Only a current fact can move to another scope."
        raise MemfoldError("retired", message)


def _fact_of(view: StoreView, row: Row, note: Note) -> Fact:
    if row.part:
        entry = next(each for each in entries_of(note) if each.key == row.part)
        return Fact(entry.text, title=entry.bold_title, type=row.type, tags=view.tables.tags_of(row.key) or None)
    lines = view.indexes.entries_for(note.path)
    return Fact(
        note.body,
        title=view.title_of(note),
        description=note.field("description") or (lines[0].summary if lines else None) or None,
        type=row.type,
        tags=header_tags(note) or None,
        name=note.stem,
        source=note.field("source"),
        visibility=note.field("visibility"),
        expires=note.field("expires"),
        extra={key: value for key, value in flat_header(note).items() if key.lower() not in _NOT_COPIED},
    )


def _add(tx: Transaction, leaving: _Leaving, new_name: str | None, reason: str | None, *, keeps_bytes: bool) -> Outcome:
    row, note, fact = leaving
    fact = fact._replace(name=naming.checked_id(new_name) if new_name else fact.name)
    named = tx.tables.named(fact.name or fact.title or "", list(NameKind)) if fact.name or fact.title else []
    for other in named:
        if not other.part and tx.files.note(other.path).body.strip() == fact.text.strip():
            return Outcome(other.path, "unchanged")  # an interrupted move has left it in both
    taken = MemfoldError(
        "exists", f"the new scope already has a note called `{fact.name or fact.title}`. Give a new name too."
    )
    if named:
        raise taken
    if keeps_bytes and not row.part and not new_name:
        if tx.change.exists(note.path):
            raise taken
        tx.change.write(note.path, note.data)
        title, description = str(fact.title), fact.description or row.description
        if not tx.list_note(note.path, title, description, fact.type) and not note.field("title"):
            tx.set_fields(note.path, {"title": title})
        tx.log("Create", note.path, title, reason or description)
        return Outcome(note.path, "created")
    if fact.type and tx.planner.types and name_key(fact.type) not in map(name_key, tx.planner.types):
        warn("type-changed", f"the new scope has no type `{fact.type}`, so that was kept as a tag.")
        fact = fact._replace(type=None, tags=[*(fact.tags or ()), "-".join(fact.type.split())])
    outcome = verbs_of(tx).remember(fact, overwrite=False, reason=reason, supersedes=None)
    if outcome.action != "created":
        raise taken
    return outcome


def _warn_of_links(view: StoreView, row: Row, note: Note) -> None:
    if row.part:
        return
    resolver = view.resolver()
    targets = {found for link in note.links if (found := resolver.resolve(note.path, link).path)} - {note.path}
    if targets:
        warn("links-remain", f"it links to {some_of(sorted(targets))}, which stayed in the old store.")
    if sources := [each.id for each in view.tables.linking_to(stem_of(note.path)) if not each.reserved and each != row]:
        warn("links-remain", f"links to `{note.stem}` remain in the old store, in {some_of(sources)}.")
