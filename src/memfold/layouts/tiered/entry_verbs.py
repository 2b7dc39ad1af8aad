"""Edit, forget or supersede one entry.

An entry of `MEMORY.md` is changed in place. A daily note is append-only, so it gets a retraction instead.
"""

from collections.abc import Callable, Mapping

from memfold.errors import MemfoldError, UsageError
from memfold.layout import naming
from memfold.layouts.tiered import entry_files
from memfold.layouts.tiered.workspace import Week, is_daily, is_memory
from memfold.markdown.entries import (
    Entry,
    entries_of,
    find_block_id,
    find_supersedes_remarks,
    render_entry,
    render_retraction,
    superseded_by_remark,
    supersedes_remark,
    with_remark,
)
from memfold.markdown.header import Value
from memfold.markdown.names import note_id
from memfold.markdown.note import Note
from memfold.markdown.text import one_line
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView

_CLOSED_STATUSES = ("closed", "done", "resolved")


def edit(
    tx: Transaction,
    note: Note,
    key: str,
    reword: Callable[[str], str],
    fields: Mapping[str, Value],
    reason: str | None,
) -> Outcome:
    entry = entry_files.entry_in(note, key)
    if fields and (list(fields) != ["status"] or str(fields["status"]).lower() not in _CLOSED_STATUSES):
        raise UsageError("bad-usage", "an entry has no fields. Use --replace or --append, or --set status=closed.")
    text = _reworded(entry, reword)
    if fields:
        return forget(tx, note, key, reason or str(fields["status"]))
    if text.split() == entry.source.split():
        return Outcome(note.path, "unchanged", entry=key)
    if is_memory(note.path):
        return entry_files.rewrite(tx, note, entry, text)
    _require_not_archived(tx, note)
    forget(tx, note, key, reason or "corrected below")
    corrected = render_entry(entry._replace(source=text).text)
    return entry_files.append(tx, note.path, corrected, "")._replace(action="updated")


def _reworded(entry: Entry, reword: Callable[[str], str]) -> str:
    """Apply `reword` to an entry's lines. Keep its block id at the end of its line, and indent any new lines."""
    source = entry.source.replace("\r\n", "\n").rstrip()
    marker = find_block_id(source)
    tail = marker[0] if marker and marker.end() == len(source) else ""
    old = source.removesuffix(tail)
    known = set(old.split("\n"))
    first, *rest = reword(old).split("\n")
    indent = " " * len(entry.bullet)
    lines = [first, *(line if line in known or line[:1] in " \t" else indent + line for line in rest)]
    lines[-1 if "\n" in old else 0] += tail
    new = entry._replace(source="\n".join(lines))
    needs_block_id = entry.has_block_id or find_supersedes_remarks(new.source)
    return entry.with_text(new.text, entry.key) if needs_block_id and not new.has_block_id else new.source


def forget(tx: Transaction, note: Note, key: str, reason: str) -> Outcome:
    entry = entry_files.entry_in(note, key)
    if is_daily(note.path):
        if _is_retired(tx, note, key):
            message = f"`{note.id}#^{key}` is already retired. Find the current one with `memfold recall`."
            raise MemfoldError("archived", message)
        dated = reason if str(tx.today) in note.stem else f"{reason} ({tx.today})"
        entry_files.append(tx, note.path, render_retraction(entry, dated), "")
        return Outcome(note.path, "retired", entry=key)
    _require_not_archived(tx, note)
    if tx.reading.type_of_entry(note.path, entry.heading or "") != "state":
        return entry_files.rewrite(tx, note, entry, None)
    # Record a closed state item in today's note, so that it is not lost.
    entry_files.append_today(tx, f"Closed ({one_line(reason)}): {entry.text}")
    return entry_files.rewrite(tx, note, entry, None)._replace(action="closed")


def supersede(tx: Transaction, note: Note, key: str, save_successor: Callable[[str], Outcome]) -> Outcome:
    entry, week = entry_files.entry_in(note, key), Week.of(tx.today)
    row = tx.tables.entry(note.path, key)
    if _is_retired(tx, note, key) or (row and row.valid_until and tx.reading.is_archived(note.path)):
        message = f"`{note.id}#^{key}` is already retired. Supersede the current one; `memfold show` names it."
        raise MemfoldError("superseded", message)

    def link_successor(old_path: str, key: str) -> tuple[Outcome, str]:
        new = save_successor(supersedes_remark(f"{note_id(old_path)}#^{key}", tx.today))
        return new, superseded_by_remark(new.id.lstrip("./"), tx.today)

    if is_daily(note.path):
        new, remark = link_successor(note.path, key)
        entry_files.append(tx, note.path, render_retraction(entry, remark), "")
        return new
    archive = entry_files.archive_of(tx, week)
    entry_files.rewrite(tx, note, entry, None)
    key = _free_key(tx, archive, key)
    new, remark = link_successor(archive, key)
    entry_files.archive(tx, render_entry(with_remark(entry.text, remark), key), entry.heading, week)
    return new


def _free_key(view: StoreView, path: str, key: str) -> str:
    taken = {entry.key for entry in entries_of(Note(path, view.files.read(path) or b""))}
    return next(each for each in naming.Pattern().numbered(key) if each not in taken)


def _is_retired(view: StoreView, note: Note, key: str) -> bool:
    """Tell whether an entry is retired. Check the text too, as the catalog lacks this transaction's retractions."""
    row = view.tables.entry(note.path, key)
    return bool(row and row.retired) or any(entry.retracts == key for entry in entries_of(note))


def _require_not_archived(view: StoreView, note: Note) -> None:
    if view.reading.is_archived(note.path):
        raise MemfoldError(
            "archived", f"`{note.id}` is archived and read-only. To erase an entry, run `memfold forget --purge`."
        )
