"""The `edit` command."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated, Any

from memfold.errors import MemfoldError, UsageError
from memfold.markdown import body_edit
from memfold.markdown.header import Value
from memfold.markdown.header_edit import parse_value, set_field, unset_field
from memfold.markdown.note import Note, editable_text
from memfold.notes import supersede
from memfold.notes.lookup import locate_note, name_beside
from memfold.notes.verbs import verbs_of
from memfold.notices import warn
from memfold.store.command import (
    AllowSecret,
    Argument,
    DryRun,
    IfHash,
    NoteName,
    NoteScope,
    Reason,
    Tool,
    command,
    listed,
)
from memfold.store.note_lookup import find_note
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.store.writes import Written, require_changeable, require_hash, write

Assignments = Mapping[str, Any] | Sequence[str] | str


@command(
    "write",
    "memfold edit staging-port --replace 8443 9443 --set status=checked",
    route="PATCH /notes/{id}",
    tool=Tool(
        "Correct or add to a note, and change nothing else in it. For a fact that was true and has changed, use "
        "remember with supersedes.",
        {
            "id": "",
            "replace": "[old, new]; old must occur once",
            "append": "",
            "section": "The heading to append under",
            "set": "Header fields",
            "supersedes": "The id of an older fact that this one replaces. Give no other change",
            "if_hash": "From show: refuse if it has changed since",
        },
    ),
)
def edit(
    call: Call,
    id: NoteName,
    *,
    set: Annotated[Assignments, Argument("Set a header key. A nested one takes a dotted path.", "KEY=VALUE")] = (),
    unset: Annotated[str | Sequence[str], Argument("Remove a header key.", "KEY")] = (),
    append: Annotated[str | None, Argument("Add text at the end, or - for standard input.", "TEXT", stdin=True)] = None,
    section: Annotated[str | None, Argument("Append under this heading.", "HEADING")] = None,
    replace: Annotated[Sequence[str] | None, Argument("Replace text that occurs once.", ("OLD", "NEW"))] = None,
    supersedes: Annotated[
        str | None, Argument("Mark this other note as replaced by the edited one. Give no other change with it.", "ID")
    ] = None,
    scope: NoteScope = None,
    if_hash: IfHash = None,
    reason: Reason = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Written:
    """Change part of a note, and leave the rest exactly as it is."""
    values, removed = _assignments(set), listed(unset)
    if bool(values or removed or append is not None or replace is not None) == (supersedes is not None):
        raise UsageError(
            "bad-usage", "say what to change: --set, --unset, --append or --replace; or else --supersedes."
        )
    if append is not None and not append.strip():
        raise UsageError("empty-text", "there is nothing to append: the text is empty.")
    if section is not None and append is None:
        raise UsageError("bad-usage", "--section says where to append. Give --append too.")
    if replace is not None and (isinstance(replace, str) or len(replace) != 2):
        raise UsageError("bad-usage", "replace takes two texts: the old and the new.")

    store, name = found = locate_note(call, id, "write", scope)
    older = None if supersedes is None else name_beside(call, found, supersedes)

    def reword(entry: str) -> str:
        entry = entry if replace is None else body_edit.replace_once(entry, *replace)
        return entry if append is None else entry + ("\n" if "\n" in append.strip() else " ") + append.strip()

    def plan(tx: Transaction) -> Outcome:
        row = find_note(tx, name)
        note = tx.change.note(row.path)
        require_changeable(tx, note.path)
        require_hash(tx, note, if_hash)
        text = editable_text(note.path, note.data)
        if older is not None:
            return supersede.by_saved_fact(tx, find_note(tx, older), row)
        if row.part:
            if section is not None:
                raise UsageError("bad-usage", "an entry has no sections. Leave out --section.")
            return verbs_of(tx).edit_entry(note, row.part, reword, values | dict.fromkeys(removed), reason)
        if replace is not None:
            text = require_valid_header(note, body_edit.replace_once(text, *replace))
        if append is not None:
            text = require_valid_header(note, body_edit.append(text, append, section, note.syntax))
        for key, value in values.items():
            text = set_field(text, _key_path(tx, note, key), value, note.syntax)
        for key in removed:
            before, text = text, unset_field(text, _key_path(tx, note, key), note.syntax)
            if text == before:
                warn("no-such-key", f"`{note.id}` has no key `{key}` to remove.")
        if text == note.text:
            return Outcome(note.path, "unchanged")
        changed = [*values, *removed, *(["text"] if append or replace else [])]
        verbs_of(tx).edit(note, text, reason or f"changed {', '.join(changed)}")
        return Outcome(note.path, "updated")

    done = write(store, "edit", plan, dry_run=dry_run, allow_secret=allow_secret)
    return Written(**done.fields_among(call.stores))


def _assignments(given: Assignments) -> dict[str, Value]:
    if isinstance(given, Mapping):
        return {key: value.isoformat() if isinstance(value, date) else value for key, value in given.items()}
    values = {}
    for key, equals, value in (assignment.partition("=") for assignment in listed(given)):
        if not equals or not key.strip():
            raise UsageError("bad-usage", f"--set takes KEY=VALUE, not `{key}{equals}{value}`.")
        is_text = key.strip().lower() in ("title", "description", "name")
        is_quoted = value[:1] in ("'", '"') and value[-1:] == value[:1]
        values[key.strip()] = value if is_text and not is_quoted else parse_value(value)
    return values


def _key_path(view: StoreView, note: Note, key: str) -> str:
    """Return the path of a header key, which the layout may have nested, as `metadata.type`. A new key is as typed."""
    placed = view.planner.key_path(key, note)
    return placed if note.header.text(placed) else key


def require_valid_header(note: Note, text: str, advice: str = "Use --set for a key.") -> str:
    header = note.with_text(text).header
    if not note.header.problem and (header.problem or (note.header.present and not header.present)):
        cause = header.problem.message if header.problem else "it would no longer be a header"
        raise MemfoldError("unsafe-edit", f"that edit would break the header: {cause}. {advice}")
    return text
