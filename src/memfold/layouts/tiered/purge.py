"""Erasing an entry, which is the one way in which a daily note shrinks, and closing the gap that a purge leaves."""

from collections.abc import Collection, Iterable, Mapping

from memfold.layouts.tiered.entry_files import entries_in
from memfold.layouts.tiered.workspace import workspace_of
from memfold.markdown.entries import Entry, entries_of, relink_remarks
from memfold.markdown.names import note_id, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import newline_of, one_line, with_newline
from memfold.notes import successors
from memfold.notices import warn
from memfold.store.transaction import Transaction

# The id of each fact that is purged, and of the one that had superseded it, if any had.
Heirs = Mapping[str, str | None]


def erase(tx: Transaction, note: Note, key: str | None, earlier: Iterable[str], touched: Collection[str]) -> None:
    """Take out an entry and its retraction, and the copies made when it was closed or archived.

    `earlier` are its wordings in history. It has no `key` if it is gone and another entry has taken that.
    """
    versions = [entry for entry in entries_of(note) if entry.key == key]
    texts = {one_line(entry.text) for entry in (*versions, *(e for text in earlier for e in entries_in("", text)))}

    def is_copy(path: str, entry: Entry) -> bool:
        said = one_line(entry.text)
        if tx.reading.is_archived(path):
            return said.partition(" (until ")[0] in texts
        return "Closed (" in said and said.endswith(tuple(f"): {text}" for text in texts))

    heirs: dict[str, str | None] = {f"{note.id}#^{key}": None} if key else {}
    others = (path for path in touched if tx.planner.may_change(path) and tx.change.exists(path))
    for path in sorted({note.path, *others}):
        text = tx.change.text(path) or ""
        for entry in reversed(entries_in(path, text)):
            if is_copy(path, entry) or (path == note.path and key and key in (entry.key, entry.retracts)):
                text = text[: entry.start] + text[entry.end :]
                id = f"{note_id(path)}#^{entry.retracts or entry.key}"
                heirs[id] = heirs.get(id) or entry.successor
        tx.change.write(path, text)
    _close_gaps(tx, heirs)


def unlink_note(tx: Transaction, path: str) -> None:
    """Before a note is purged: entries may come before and after it in a line of facts."""
    heir = tx.change.note(path).field("superseded_by") if tx.change.exists(path) else None
    _close_gaps(tx, {note_id(path): heir and heir.strip("[]")})


def _close_gaps(tx: Transaction, heirs: Heirs) -> None:
    # A link to an archived entry still names MEMORY.md.
    stems = {stem_of(workspace_of(tx).memory), *(stem_of(id.partition("#^")[0]) for id in heirs)}
    linking = {row.path for stem in stems for row in tx.tables.linking_to(stem)}
    gaps = _Gaps(tx, heirs)
    for path in sorted(linking):
        if tx.planner.may_change(path) and tx.change.exists(path) and note_id(path) not in heirs:
            gaps.close_in(tx.change.note(path))


class _Gaps:
    def __init__(self, tx: Transaction, heirs: Heirs) -> None:
        self._tx, self._resolver = tx, tx.resolver()
        self._heirs = {id.lstrip("./"): heir for id, heir in heirs.items()}

    def close_in(self, note: Note) -> None:
        tx, text = self._tx, note.text
        for entry in reversed(entries_of(note)):
            if (source := self._relinked(note, entry)) != entry.source:
                text = text[: entry.start] + source + text[entry.end :]
        if text != note.text:
            tx.change.text(note.path)  # refuses a file that is not UTF-8
            tx.change.write(note.path, text)
        self._close_header(note)

    def _close_header(self, note: Note) -> None:
        """Its links to entries. Between two notes, the purge of a note mends the headers."""
        tx, path = self._tx, note.path
        earlier = note.header.texts("supersedes")
        kept = [each for each in earlier if "#^" not in each or not self._purged(path, each.strip("[]"))]
        if kept != earlier:
            self._set(path, "supersedes", kept)
        reference = (note.field("superseded_by") or "").strip("[]")
        if "#^" in reference and (heir := self._successor(path, note.id, reference)) != reference:
            self._set(path, "superseded_by", heir and f"[[{heir}]]")
            if not heir and not note.field("valid_until"):  # the link alone had retired it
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
            earlier=lambda reference: None if self._purged(note.path, reference) else reference,
            later=lambda reference: self._successor(note.path, id, reference),
        )
        keeps_its_id = entry.has_block_id or entry.retracts or not self._tx.reading.has_entries(note.path)
        if source == entry.source or keeps_its_id:
            return source
        # Its id came from its text, and the fact before it is about to link there.
        marked = entry.with_text(entry._replace(source=source).text, entry.key)
        return with_newline(f"{marked}\n", newline_of(note.text))

    def _successor(self, path: str, id: str, reference: str) -> str | None:
        """None if it is purged and has no heir: an id is often made from the title, so the link goes too."""
        purged = self._purged(path, reference)
        if purged and not self._heirs[purged]:
            warn(
                "still-retired",
                f"`{id}`, which it had superseded, stays retired. If it holds again, `memfold remember` it.",
            )
        return self._heirs[purged] if purged else reference

    def _purged(self, path: str, reference: str) -> str | None:
        """The id of the purged fact that this link leads to, if it does."""
        row = successors.resolve_reference(self._tx, self._resolver, path, f"[[{reference}]]")
        id = row.id.lstrip("./") if row else reference
        return id if id in self._heirs else None
