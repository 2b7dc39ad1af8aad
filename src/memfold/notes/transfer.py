"""Move a fact from one store to another. It is saved there before it is removed here, so a crash loses nothing."""

import os
import re
from functools import partial
from typing import Any, NamedTuple

from memfold.catalog.tables import NameKind, Row
from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.layout.planner import Fact
from memfold.markdown.entries import entries_of
from memfold.markdown.header import TOML
from memfold.markdown.names import name_key, stem_of
from memfold.markdown.note import Note, editable_text
from memfold.notes.checks import adds_nothing
from memfold.notes.fields import flat_header, header_tags
from memfold.notes.verbs import verbs_of
from memfold.notices import collecting_warnings, some_of, warn
from memfold.storage.history import new_change_id
from memfold.store.discovery import PROJECT
from memfold.store.note_lookup import find_note, require_one_fact
from memfold.store.store import Store
from memfold.store.team_guard import require_note_fit_for_team
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.store.writes import Committed, joined, require_changeable, require_hash, write

# Each layout writes these in its own way, as one line of text.
_TEXT_FIELDS = ("title", "description", "type", "source", "visibility", "expires")
_KEY_AND_VALUE = re.compile(r"\s*[\w-]+:(?:\s.*)?|\s*")


class _Moved(NamedTuple):
    """The note or entry as it was read from the old store."""

    row: Row
    note: Note
    file: str
    fact: Fact
    # What its index line says after the link.
    summary: str | None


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
    view = source.view(source.catalog_for_writing())
    moved = _read(view, source, find_note(view, name), if_hash)
    remove = partial(_remove, moved=moved, reason=reason or f"moved to the {target.scope} scope")
    keeps_bytes = source.layout is target.layout and not moved.row.part and not new_name
    fact = moved.fact._replace(name=naming.checked_id(new_name)) if new_name else moved.fact
    add = partial(_add, moved=moved._replace(fact=fact), reason=reason, keeps_bytes=keeps_bytes)

    with collecting_warnings():  # so that a refusal comes before anything is written
        write(source, "move", remove, dry_run=True, allow_secret=True)
    if target.scope == PROJECT:
        require_note_fit_for_team(view, moved.row, fact)
    if not (keeps_bytes or moved.row.part):
        _require_convertible(moved.note)
    change_id = new_change_id(source.origin())
    added = write(target, "move", add, dry_run=dry_run, allow_secret=target.scope != PROJECT, change_id=change_id)
    try:
        removed = write(source, "move", remove, dry_run=dry_run, allow_secret=True, change_id=change_id)
    except MemfoldError as error:
        raise MemfoldError(error.code, f"the note was copied to {added.path}, but not removed here: {error}") from None
    return joined([added, removed])._replace(outcome=added.outcome._replace(action="moved"))


def _read(view: StoreView, store: Store, row: Row, if_hash: str | None) -> _Moved:
    note, file = view.files.note(row.path), store.path_of(row.path)
    require_changeable(view, row.path)
    require_one_fact(view, row)
    require_hash(view, note, if_hash)
    if row.key in view.ended():
        message = f"`{row.id}` is archived, superseded or expired. Only a current fact can move to another scope."
        raise MemfoldError("retired", message)
    if row.part:
        return _Moved(row, note, file, _fact_of_entry(view, row, note), None)
    summary = next((line.summary for line in view.indexes.entries_for(note.path)), None)
    return _Moved(row, note, file, _fact_of_note(view, row, note, summary), summary or None)


def _fact_of_entry(view: StoreView, row: Row, file: Note) -> Fact:
    editable_text(file.path, file.data)
    entry = next((each for each in entries_of(file) if each.key == row.part), None)
    if not entry:
        raise _changed_error(row)
    tags = view.tables.tags_of(row.key) or None
    return Fact(entry.text, title=entry.bold_title, type=row.type, tags=tags, expires=entry.expires)


def _fact_of_note(view: StoreView, row: Row, note: Note, summary: str | None) -> Fact:
    title = view.title_of(note)

    def is_copied_as_it_is(key: str, value: Any) -> bool:
        match key.lower():
            case "tags" | "tag" | "supersedes":  # the last names a note that stays behind
                return False
            case "metadata":  # its keys are among the others
                return not isinstance(value, dict)
            case "name":
                return value not in (note.stem, title)
            case key:
                return key not in _TEXT_FIELDS or isinstance(value, list | dict)

    extra = {key: value for key, value in flat_header(note).items() if is_copied_as_it_is(key, value)}
    return Fact(
        note.body,
        title=title,
        description=note.field("description") or summary or None,
        type=row.type,
        tags=header_tags(note) or None,
        name=note.stem,
        source=None if "source" in extra else note.field("source"),
        visibility=note.field("visibility"),
        expires=note.field("expires"),
        extra=extra,
    )


def _require_convertible(note: Note) -> None:
    """Refuse a note that can be read only in part. An invalid header can be read whole if it has one key a line."""
    editable_text(note.path, note.data)
    problem = note.header.problem
    if not problem or problem.code == TOML:
        return
    if not (note.header.present and all(map(_KEY_AND_VALUE.fullmatch, note.header.source.splitlines()))):
        cause = f"{note.path}:{problem.line}: {problem.message}"
        raise MemfoldError("unsafe-edit", f"{cause}, so the move could lose part of the header. Correct it first.")


def _add(tx: Transaction, moved: _Moved, reason: str | None, *, keeps_bytes: bool) -> Outcome:
    fact = _with_known_type(tx, moved.fact)
    name = fact.name or fact.title
    namesakes = [row for row in tx.tables.named(name or str(fact.completed().title), list(NameKind)) if not row.part]
    for other in namesakes:
        if os.path.samefile(tx.root / other.path, moved.file):
            raise MemfoldError("exists", f"`{moved.row.id}` is already in that scope, since both stores hold its file.")
        if _is_copy(tx, other, moved.note, fact):  # an interrupted move has left it in both stores
            return Outcome(other.path, "unchanged")
    taken = MemfoldError("exists", f"the new scope already has a note called `{name}`. Give a new name too.")
    if (name and namesakes) or (keeps_bytes and tx.change.exists(moved.note.path)):
        raise taken
    if keeps_bytes:
        return _add_file(tx, moved, reason)
    if fact.type != moved.fact.type:
        warn("type-changed", f"the new scope has no type `{moved.fact.type}`, so that was kept as a tag.")
    outcome = verbs_of(tx).remember(fact, overwrite=False, reason=reason, supersedes=None)
    if outcome.action != "created":
        raise taken
    tx.reword(outcome.path, None, moved.summary)
    return outcome


def _with_known_type(view: StoreView, fact: Fact) -> Fact:
    """Turn a type that the layout does not allow into a tag."""
    allowed = view.planner.types
    if not (fact.type and allowed) or name_key(fact.type) in map(name_key, allowed):
        return fact
    return fact._replace(type=None, tags=[*(fact.tags or ()), "-".join(fact.type.split())])


def _is_copy(view: StoreView, other: Row, note: Note, fact: Fact) -> bool:
    """Tell whether another note is current and has all of this fact, apart from the fields that a vault fills in."""
    there = view.files.note(other.path)
    extra = {key: value for key, value in fact.extra.items() if key not in ("created", "updated")}
    stated = fact._replace(extra=extra, source=None if fact.source == "memfold" else fact.source)
    has_everything = there.body.strip() == fact.text.strip() and adds_nothing(view, other, stated)
    return other.key not in view.ended() and (there.data == note.data or has_everything)


def _add_file(tx: Transaction, moved: _Moved, reason: str | None) -> Outcome:
    note, fact = moved.note, moved.fact
    if not tx.scope.includes(note.path):
        raise MemfoldError("ignored", f"the new scope ignores {note.path}, so it would not be found. Give a new name.")
    tx.change.write(note.path, note.data)
    title, summary = str(fact.title), moved.summary or fact.description or moved.row.description
    if not tx.list_note(note.path, title, summary, fact.type) and not note.field("title"):
        tx.set_fields(note.path, {"title": title})
    tx.log("Create", note.path, title, reason or summary)
    return Outcome(note.path, "created")


def _remove(tx: Transaction, moved: _Moved, reason: str) -> Outcome:
    row, note = moved.row, moved.note
    if tx.change.read(note.path) != note.data:
        raise _changed_error(row)
    if row.part:
        outcome = verbs_of(tx).forget_entry(note, row.part, reason)
    else:
        _warn_of_links(tx, row, note)
        outcome = verbs_of(tx).forget(note, reason)
    if attached := [edit.path for edit in tx.change.edits if edit.content is None and edit.path != note.path]:
        problem = f"`{row.id}` has files that belong to it, and cannot move to another scope without them"
        raise MemfoldError("attachment", f"{problem}: {some_of(attached)}. Save its text with `memfold remember`.")
    if outcome.action != "deleted":
        warn("text-remains", f"the old store keeps a record of the text, since its layout does not delete `{row.id}`.")
    return outcome


def _changed_error(row: Row) -> MemfoldError:
    return MemfoldError("conflict", f"`{row.id}` changed while it was being moved. Check it with `memfold show`.")


def _warn_of_links(view: StoreView, row: Row, note: Note) -> None:
    resolver = view.resolver()
    targets = {found for link in note.links if (found := resolver.resolve(note.path, link).path)} - {note.path}
    if targets:
        warn("links-remain", f"it links to {some_of(sorted(targets))}, which stayed in the old store.")
    if sources := [each.id for each in view.tables.linking_to(stem_of(note.path)) if not each.reserved and each != row]:
        warn("links-remain", f"links to `{note.stem}` remain in the old store, in {some_of(sources)}.")
