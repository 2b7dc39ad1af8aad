"""Purge an entry, and repair the links between the versions of a fact when one of them is purged."""

from collections.abc import Collection, Iterable, Mapping

from memfold.layouts.tiered.entry_files import entries_in
from memfold.layouts.tiered.workspace import workspace_of
from memfold.markdown.entries import Entry, entries_of, relink_remarks
from memfold.markdown.names import note_id, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import newline_of, one_line, with_newline
from memfold.notes.successors import resolve_reference
from memfold.notices import warn
from memfold.store.transaction import Transaction

# Maps the id of each purged fact to the id of the fact that superseded it, or to None.
Successors = Mapping[str, str | None]


def erase(tx: Transaction, note: Note, key: str | None, earlier: Iterable[str], touched: Collection[str]) -> None:
    """Remove an entry, its retraction, and the copies that were made when it was closed or archived.

    `earlier` has its past texts, and `touched` the files that changed together with its own. `key` is None if the entry
    is already gone and another entry has its key.
    """
    versions = [entry for entry in entries_of(note) if entry.key == key]
    texts = {one_line(entry.text) for entry in (*versions, *(e for text in earlier for e in entries_in("", text)))}

    def is_copy(path: str, entry: Entry) -> bool:
        written = one_line(entry.text)
        if tx.reading.is_archived(path):
            return written.partition(" (until ")[0] in texts
        return "Closed (" in written and written.endswith(tuple(f"): {text}" for text in texts))

    successors: dict[str, str | None] = {f"{note.id}#^{key}": None} if key else {}
    others = (path for path in touched if tx.planner.may_change(path) and tx.change.exists(path))
    for path in sorted({note.path, *others}):
        text = tx.change.text(path) or ""
        for entry in reversed(entries_in(path, text)):
            if is_copy(path, entry) or (path == note.path and key and key in (entry.key, entry.retracts)):
                text = text[: entry.start] + text[entry.end :]
                id = f"{note_id(path)}#^{entry.retracts or entry.key}"
                successors[id] = successors.get(id) or entry.successor
        tx.change.write(path, text)
    _repair_chains(tx, successors)


def unlink_note(tx: Transaction, path: str) -> None:
    """Repair the entries that a note supersedes or is superseded by, before the note is purged."""
    successor = tx.change.note(path).field("superseded_by") if tx.change.exists(path) else None
    _repair_chains(tx, {note_id(path): successor and successor.strip("[]")})


def _repair_chains(tx: Transaction, successors: Successors) -> None:
    # A link to an archived entry still names MEMORY.md.
    stems = {stem_of(workspace_of(tx).memory), *(stem_of(id.partition("#^")[0]) for id in successors)}
    linking = {row.path for stem in stems for row in tx.tables.linking_to(stem)}
    chains = _ChainRepair(tx, successors)
    for path in sorted(linking):
        if tx.planner.may_change(path) and tx.change.exists(path) and note_id(path) not in successors:
            chains.repair_file(tx.change.note(path))


class _ChainRepair:
    """Rewrites the `supersedes` and `superseded by` links that point at purged facts."""

    def __init__(self, tx: Transaction, successors: Successors) -> None:
        self._tx, self._resolver = tx, tx.resolver()
        self._successors = {id.lstrip("./"): successor for id, successor in successors.items()}

    def repair_file(self, note: Note) -> None:
        tx, text = self._tx, note.text
        for entry in reversed(entries_of(note)):
            if (source := self._relinked(note, entry)) != entry.source:
                text = text[: entry.start] + source + text[entry.end :]
        if text != note.text:
            tx.change.text(note.path)  # refuses a file that is not UTF-8
            tx.change.write(note.path, text)
        self._repair_header(note)

    def _repair_header(self, note: Note) -> None:
        """Repair a header's links to entries. Its links to notes are repaired by `notes.forget`."""
        tx, path = self._tx, note.path
        earlier = note.header.texts("supersedes")
        kept = [each for each in earlier if "#^" not in each or not self._purged_id(path, each.strip("[]"))]
        if kept != earlier:
            self._set(path, "supersedes", kept)
        reference = (note.field("superseded_by") or "").strip("[]")
        if "#^" in reference and (successor := self._successor(path, note.id, reference)) != reference:
            self._set(path, "superseded_by", successor and f"[[{successor}]]")
            if not successor and not note.field("valid_until"):  # only that link marked it as retired
                tx.set_fields(path, {"valid_until": tx.today.isoformat()})

    def _set(self, path: str, key: str, links: str | list[str] | None) -> None:
        tx = self._tx
        if links:
            tx.set_fields(path, {key: links})
        else:
            tx.change.write(path, tx.without_fields(tx.change.note(path), [key]))

    def _relinked(self, note: Note, entry: Entry) -> str:
        id = f"{note.id}#^{entry.retracts or entry.key}"
        source = relink_remarks(
            entry.source,
            earlier=lambda reference: None if self._purged_id(note.path, reference) else reference,
            later=lambda reference: self._successor(note.path, id, reference),
        )
        has_stable_id = entry.has_block_id or entry.retracts or not self._tx.reading.has_entries(note.path)
        if source == entry.source or has_stable_id:
            return source
        # Its id is derived from the text that just changed. Pin the id, since the previous version will link to it.
        marked = entry.with_text(entry._replace(source=source).text, entry.key)
        return with_newline(f"{marked}\n", newline_of(note.text))

    def _successor(self, path: str, id: str, reference: str) -> str | None:
        """Return the link that replaces `reference`, or None if that fact is purged and has no successor.

        The link cannot stay, because an id is often made from the purged text.
        """
        purged = self._purged_id(path, reference)
        if purged and not self._successors[purged]:
            warn(
                "still-retired",
                f"`{id}`, which it had superseded, stays retired. If it is true, save it with `memfold remember`.",
            )
        return self._successors[purged] if purged else reference

    def _purged_id(self, path: str, reference: str) -> str | None:
        """Return the id that a link points at if that fact is being purged, and None otherwise."""
        row = resolve_reference(self._tx, self._resolver, path, f"[[{reference}]]")
        id = row.id.lstrip("./") if row else reference
        return id if id in self._successors else None
