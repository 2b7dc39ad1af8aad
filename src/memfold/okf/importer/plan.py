"""Giving an imported note the fields that its new layout asks for. A value that gives way is kept beside it."""

import re
from dataclasses import dataclass, field

from memfold.catalog.index_files import IndexFiles
from memfold.catalog.parser import DATE_KEYS
from memfold.errors import MemfoldError
from memfold.layout.planner import Fields
from memfold.markdown import merge
from memfold.markdown.header import render_field, resolve_scalars
from memfold.markdown.index_file import IndexFile, IndexItem
from memfold.markdown.links import unescape
from memfold.markdown.names import note_id
from memfold.markdown.note import DESCRIPTION_LENGTH, Note
from memfold.markdown.text import BOM, newline_of, one_line, shorten
from memfold.notices import counted, some_of, with_progress
from memfold.okf.conformance import HOME_KEY, LOG, errors_in
from memfold.okf.importer.contents import Bundle
from memfold.okf.importer.links import Repointer
from memfold.okf.importer.placement import Placement
from memfold.okf.importer.rules import ImportedNote, import_rules_of
from memfold.okf.logs import regrouped
from memfold.storage.change import hash_of
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView


def amended(view: StoreView, note: Note, fields: Fields) -> Note:
    """The old value of `type` is kept as `original_type`, and so on."""
    fields = {key: value for key, value in fields.items() if value is not None and value != note.field(key)}
    if not fields:
        return note
    tree = note.header.tree
    olds = {key: tree[key] if isinstance(tree.get(key), dict) else note.field(key) for key in fields}
    displaced = {key: old for key, old in olds.items() if old and not _is_kept(note, key)}
    if quickly := _in_one_splice(view, note, fields, list(displaced)):
        return quickly
    kept: Fields = {f"original_{key}": old for key, old in displaced.items()}
    return Note(note.path, view.with_fields(note, fields | kept).encode())


def _is_kept(note: Note, key: str) -> bool:
    return bool(note.field(f"original_{key}") or note.header.tree.get(f"original_{key}"))


def _in_one_splice(view: StoreView, note: Note, fields: Fields, displaced: list[str]) -> Note | None:
    """Setting keys one by one parses the header thrice for each. Most headers are flat, and need only more lines."""
    header, newline = note.header, newline_of(note.text)
    source, expected = header.source, dict(header.fields)
    for key in displaced:
        source = re.sub(rf"^{re.escape(key)}:", f"original_{key}:", source, flags=re.MULTILINE)
        expected[f"original_{key}"] = expected.pop(key, None)
    if not header.present or any(key in expected or view.planner.key_path(key, note) != key for key in fields):
        return None
    source += "".join(line + newline for key, value in fields.items() for line in render_field(key, value))
    text = note.text[: header.start] + source + note.text[header.start + len(header.source) :]
    result = Note(note.path, text.encode())
    return result if not result.header.problem and result.header.fields == expected | resolve_scalars(fields) else None


_LONGEST_LABEL = 1000


@dataclass
class Tally:
    notes: int = 0
    unchanged: int = 0
    # What had no place, whole or in part: its path in the bundle, and why.
    left_out: list[tuple[str, str]] = field(default_factory=list)


def plan_import(tx: Transaction, bundle: Bundle, *, into: str = "", force: bool = False) -> Tally:
    return _Import(tx, bundle, into, force).run()


class _Import:
    def __init__(self, tx: Transaction, bundle: Bundle, into: str, force: bool) -> None:
        self._tx, self._change = tx, tx.change
        self._bundle, self._into, self._force = bundle, into, force
        self._placement = Placement(tx, bundle, into)
        self._places = self._placement.places
        self._tally = Tally(left_out=[*bundle.left_out.items(), *self._placement.left_out.items()])
        self._clashes: list[str] = []
        self._menus = IndexFiles({note.path: note.text for note in bundle.listings if note.stem == "index"})

    def run(self) -> Tally:
        imported_notes = self._placement.imported_notes
        repointer = Repointer(self._tx, self._places, (each.note for each in imported_notes), self._into)
        listed, written, reworded = [], [], {}
        for imported in with_progress("Importing", imported_notes, len(imported_notes)):
            path = self._places[imported.note.path]
            old = self._change.note(path) if self._change.exists(path) else None
            note = self._as_note(imported, repointer, path, old)
            item = self._item(imported, path)
            if not self._tx.planner.index_rules.cap or not self._has_ended(imported):
                listed.append((item, note.field("type")))
            if old and _as_read(old) == _as_read(note):
                self._tally.unchanged += 1
                continue
            if old:
                self._clashes.append(path)
                reworded[path] = (_item_of(ImportedNote(old, "", ""), path), item)
            self._change.write(path, note.data)
            written.append(item)
        self._copy_attachments()
        self._require_no_clash()
        self._tx.indexes.reword_all(reworded)
        self._list(listed, repointer)
        if written:
            import_rules_of(self._tx).log_import(written)
        self._tally.notes = len(written)
        return self._tally

    def _leave_out(self, path: str, reason: str) -> None:
        self._tally.left_out.append((path, reason))

    def _as_note(self, imported: ImportedNote, repointer: Repointer, path: str, old: Note | None) -> Note:
        fields = import_rules_of(self._tx).fields_for(imported, path)
        if old and not imported.date:  # its dates are those of its first import
            fields |= {key: date for key in DATE_KEYS if key in fields and (date := old.field(key))}
        if path != imported.note.path and (home := self._bundle.homes.get(imported.note.path)):
            fields[HOME_KEY] = home
        note = repointer.concept(imported.note)
        if not fields:
            return note
        try:
            note = amended(self._tx, note, fields)
        except MemfoldError as error:
            self._leave_out(note.path, f"its header stays as it was: {error}")
        if (type := imported.note.field("type")) not in (note.field("type"), "note"):  # any note is a `note`
            self._leave_out(note.path, f"this layout has no type `{type}`, which is kept as `original_type`")
        return note

    def _item(self, imported: ImportedNote, path: str) -> IndexItem:
        """The bundle's own line for a concept may say more than the concept's description."""
        note, item = imported.note, _item_of(imported, path)
        hook = next((entry.summary for entry in self._menus.entries_for(note.path)), "")
        if self._tx.planner.index_rules.cap:
            return item._replace(summary=shorten(hook or item.summary, DESCRIPTION_LENGTH))
        opening = unescape(hook).rstrip("…")
        says_more = opening not in item.summary and opening not in note.text
        if self._tx.reading.index_name:
            return item._replace(summary=unescape(hook)) if says_more else item
        if says_more:
            self._leave_out(note.path, "this layout has no index, so what its line there said is not kept")
        return item

    def _has_ended(self, imported: ImportedNote) -> bool:
        row = imported.row
        return row.retired or bool(row.valid_until and row.valid_until[:10] <= self._tx.today.isoformat())

    def _copy_attachments(self) -> None:
        for source, content in self._bundle.attachments.items():
            if not (path := self._places.get(source)):
                continue
            if self._change.exists(path):
                if hash_of(self._change.scope.locate(path)) == hash_of(content):
                    continue
                self._clashes.append(path)
            self._change.write(path, content)

    def _require_no_clash(self) -> None:
        if self._clashes and not self._force:
            message = (
                f"{counted(len(self._clashes), 'file')} of the store would be replaced: {some_of(self._clashes, 10)}."
                " Keep both with --into FOLDER, or replace with --force."
            )
            raise MemfoldError("exists", message)

    def _list(self, notes: list[tuple[IndexItem, str | None]], repointer: Repointer) -> None:
        tx, indexes = self._tx, {}
        for listing in self._bundle.listings:
            path = self._places.get(listing.path)
            if path and tx.reading.is_log(path):
                self._merge_log(self._placement.as_spelled(path), repointer.listing(listing, path))
            elif path and tx.reading.is_index(path):
                indexes[path] = self._without_dead_lines(listing, path, repointer.listing(listing, path))
        sources = {place: path for path, place in self._places.items()}
        for path in import_rules_of(tx).add_to_indexes(notes, indexes):
            self._leave_out(sources[path], f"it has no line in {tx.reading.index_name}, which is at its cap")

    def _merge_log(self, path: str, text: str) -> None:
        own, rules, text = self._change.text(path) or "", self._tx.planner.log_rules, regrouped(text)
        is_adopted = merge.is_blank(own) and not any(errors_in(Note(LOG, text.encode())))
        own = own or (rules.blank if rules else "")
        merged = merge.body_of(text) if is_adopted else merge.merge_logs(own, text)
        if not merge.is_blank(merged):
            self._change.write(path, merged, shared=True)

    def _without_dead_lines(self, index: Note, path: str, text: str) -> str:
        listing = IndexFile(path, text)
        for entry in reversed(list(listing.entries())):
            is_elsewhere = entry.is_wiki or entry.path.startswith("../")
            if not (is_elsewhere or note_id(entry.path) in self._placement.ids or self._change.exists(entry.path)):
                listing.remove(entry.line, [entry.path])
                self._leave_out(index.path, f"its line for {entry.path} leads nowhere")
        return str(listing)


def _item_of(imported: ImportedNote, path: str) -> IndexItem:
    """Most concepts state their title, which spares reading the rest of their row."""
    title = one_line(imported.note.field("title") or imported.row.title)
    return IndexItem(path, title[:_LONGEST_LABEL], shorten(one_line(imported.note.description), _LONGEST_LABEL))


def _as_read(note: Note) -> str:
    return note.text.removeprefix(BOM).replace("\r\n", "\n")
