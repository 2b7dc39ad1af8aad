"""Planning an import: write the notes with the fields that the layout needs, copy attachments, and update indexes."""

import re
from dataclasses import dataclass, field

from memfold.catalog.index_files import IndexFiles
from memfold.catalog.parser import DATE_KEYS
from memfold.errors import MemfoldError
from memfold.layout.planner import Fields
from memfold.markdown import import_merge
from memfold.markdown.header import render_field, resolve_scalars
from memfold.markdown.index_file import IndexFile, IndexItem
from memfold.markdown.links import unescape
from memfold.markdown.names import note_id
from memfold.markdown.note import DESCRIPTION_LENGTH, Note
from memfold.markdown.text import BOM, newline_of, one_line, shorten
from memfold.notices import counted, some_of, with_progress
from memfold.okf.conformance import LOG, ORIGIN_KEY, find_errors
from memfold.okf.importer.contents import Bundle
from memfold.okf.importer.links import LinkRewriter
from memfold.okf.importer.placement import Placement
from memfold.okf.importer.rules import ImportedNote, import_rules_of
from memfold.okf.logs import group_by_day
from memfold.storage.change import hash_of
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView

_MAX_LABEL_LENGTH = 1000


def _set_fields(view: StoreView, note: Note, fields: Fields) -> Note:
    """Return the note with these fields set. A replaced `type` is kept as `original_type`, and so on."""
    fields = {key: value for key, value in fields.items() if value is not None and value != note.field(key)}
    if not fields:
        return note
    tree = note.header.tree
    olds = {key: tree[key] if isinstance(tree.get(key), dict) else note.field(key) for key in fields}
    replaced = {key: old for key, old in olds.items() if old and not _has_original(note, key)}
    if appended := _append_fields(view, note, fields, list(replaced)):
        return appended
    kept: Fields = {f"original_{key}": old for key, old in replaced.items()}
    return Note(note.path, view.with_fields(note, fields | kept).encode())


def _has_original(note: Note, key: str) -> bool:
    return bool(note.field(f"original_{key}") or note.header.tree.get(f"original_{key}"))


def _append_fields(view: StoreView, note: Note, fields: Fields, replaced: list[str]) -> Note | None:
    """Set the fields by appending lines to a flat header, or return None if that does not work.

    This is a fast path: setting keys one by one parses the header three times for each.
    """
    header, newline = note.header, newline_of(note.text)
    source, expected = header.source, dict(header.fields)
    for key in replaced:
        source = re.sub(rf"^{re.escape(key)}:", f"original_{key}:", source, flags=re.MULTILINE)
        expected[f"original_{key}"] = expected.pop(key, None)
    if not header.present or any(key in expected or view.planner.key_path(key, note) != key for key in fields):
        return None
    source += "".join(line + newline for key, value in fields.items() for line in render_field(key, value))
    text = note.text[: header.start] + source + note.text[header.start + len(header.source) :]
    result = Note(note.path, text.encode())
    return result if not result.header.problem and result.header.fields == expected | resolve_scalars(fields) else None


@dataclass
class ImportSummary:
    notes: int = 0
    unchanged: int = 0
    # The bundle path of each file that was left out in whole or in part, and the reason.
    left_out: list[tuple[str, str]] = field(default_factory=list)


def plan_import(tx: Transaction, bundle: Bundle, *, into: str = "", force: bool = False) -> ImportSummary:
    return _ImportPlanner(tx, bundle, into, force).run()


class _ImportPlanner:
    def __init__(self, tx: Transaction, bundle: Bundle, into: str, force: bool) -> None:
        self._tx, self._change = tx, tx.change
        self._bundle, self._into, self._force = bundle, into, force
        self._placement = Placement(tx, bundle, into)
        self._new_paths = self._placement.new_paths
        self._summary = ImportSummary(left_out=[*bundle.left_out.items(), *self._placement.left_out.items()])
        self._clashes: list[str] = []
        self._bundle_indexes = IndexFiles({note.path: note.text for note in bundle.reserved if note.stem == "index"})

    def run(self) -> ImportSummary:
        imported_notes = self._placement.imported_notes
        rewriter = LinkRewriter(self._tx, self._new_paths, (each.note for each in imported_notes), self._into)
        listed, written, reworded = [], [], {}
        for imported in with_progress("Importing", imported_notes, len(imported_notes)):
            path = self._new_paths[imported.note.path]
            old = self._change.note(path) if self._change.exists(path) else None
            note = self._convert(imported, rewriter, path, old)
            item = self._index_item(imported, path)
            if not self._tx.planner.index_rules.cap or not self._has_ended(imported):
                listed.append((item, note.field("type")))
            if old and _normalised_text(old) == _normalised_text(note):
                self._summary.unchanged += 1
                continue
            if old:
                self._clashes.append(path)
                reworded[path] = (_default_index_item(ImportedNote(old, "", ""), path), item)
            self._change.write(path, note.data)
            written.append(item)
        self._copy_attachments()
        self._require_no_clash()
        self._tx.indexes.reword_all(reworded)
        self._update_indexes_and_logs(listed, rewriter)
        if written:
            import_rules_of(self._tx).log_import(written)
        self._summary.notes = len(written)
        return self._summary

    def _leave_out(self, path: str, reason: str) -> None:
        self._summary.left_out.append((path, reason))

    def _convert(self, imported: ImportedNote, rewriter: LinkRewriter, path: str, old: Note | None) -> Note:
        fields = import_rules_of(self._tx).fields_for(imported, path)
        if old and not imported.date:  # keep the dates from its first import
            fields |= {key: date for key in DATE_KEYS if key in fields and (date := old.field(key))}
        if path != imported.note.path and (origin := self._bundle.origin_fields.get(imported.note.path)):
            fields[ORIGIN_KEY] = origin
        note = rewriter.rewrite_concept(imported.note)
        if not fields:
            return note
        try:
            note = _set_fields(self._tx, note, fields)
        except MemfoldError as error:
            self._leave_out(note.path, f"its header was not updated: {error}")
        # The generic type is not worth a warning.
        if (type := imported.note.field("type")) not in (note.field("type"), "note"):
            self._leave_out(note.path, f"this layout has no type `{type}`, which is kept as `original_type`")
        return note

    def _index_item(self, imported: ImportedNote, path: str) -> IndexItem:
        """Return the concept's index entry. The bundle's own index may say more than the concept's description."""
        note, item = imported.note, _default_index_item(imported, path)
        listed_summary = next((entry.summary for entry in self._bundle_indexes.entries_for(note.path)), "")
        if self._tx.planner.index_rules.cap:
            return item._replace(summary=shorten(listed_summary or item.summary, DESCRIPTION_LENGTH))
        opening = unescape(listed_summary).rstrip("…")
        says_more = opening not in item.summary and opening not in note.text
        if self._tx.reading.index_name:
            return item._replace(summary=unescape(listed_summary)) if says_more else item
        if says_more:
            self._leave_out(note.path, "this layout has no index, so the text of its index line is lost")
        return item

    def _has_ended(self, imported: ImportedNote) -> bool:
        row = imported.row
        return row.retired or bool(row.valid_until and row.valid_until[:10] <= self._tx.today.isoformat())

    def _copy_attachments(self) -> None:
        for source, content in self._bundle.attachments.items():
            if not (path := self._new_paths.get(source)):
                continue
            if self._change.exists(path):
                if hash_of(self._change.scope.locate(path)) == hash_of(content):
                    continue
                self._clashes.append(path)
            self._change.write(path, content)

    def _require_no_clash(self) -> None:
        if self._clashes and not self._force:
            message = (
                f"{counted(len(self._clashes), 'file')} in the store would be replaced: {some_of(self._clashes, 10)}."
                " Pass --into to keep both, or pass --force to replace."
            )
            raise MemfoldError("exists", message)

    def _update_indexes_and_logs(self, notes: list[tuple[IndexItem, str | None]], rewriter: LinkRewriter) -> None:
        tx, indexes = self._tx, {}
        for file in self._bundle.reserved:
            path = self._new_paths.get(file.path)
            if path and tx.reading.is_log(path):
                self._merge_log(self._placement.with_store_case(path), rewriter.rewrite_reserved(file, path))
            elif path and tx.reading.is_index(path):
                indexes[path] = self._without_broken_entries(file, path, rewriter.rewrite_reserved(file, path))
        sources = {place: path for path, place in self._new_paths.items()}
        for path in import_rules_of(tx).add_to_indexes(notes, indexes):
            self._leave_out(sources[path], f"it has no line in {tx.reading.index_name}, which is full")

    def _merge_log(self, path: str, text: str) -> None:
        own, rules, text = self._change.text(path) or "", self._tx.planner.log_rules, group_by_day(text)
        is_adopted = import_merge.is_blank(own) and not any(find_errors(Note(LOG, text.encode())))
        own = own or (rules.blank if rules else "")
        merged = import_merge.body_of(text) if is_adopted else import_merge.merge_logs(own, text)
        if not import_merge.is_blank(merged):
            self._change.write(path, merged, shared=True)

    def _without_broken_entries(self, index: Note, path: str, text: str) -> str:
        file = IndexFile(path, text)
        for entry in reversed(list(file.entries())):
            is_elsewhere = entry.is_wiki or entry.path.startswith("../")
            if not (is_elsewhere or note_id(entry.path) in self._placement.ids or self._change.exists(entry.path)):
                file.remove(entry.line, [entry.path])
                self._leave_out(index.path, f"its line for {entry.path} links to a missing file")
        return str(file)


def _default_index_item(imported: ImportedNote, path: str) -> IndexItem:
    """Return an index entry from the concept itself. Most headers have a title, which saves parsing the body."""
    title = one_line(imported.note.field("title") or imported.row.title)
    return IndexItem(path, title[:_MAX_LABEL_LENGTH], shorten(one_line(imported.note.description), _MAX_LABEL_LENGTH))


def _normalised_text(note: Note) -> str:
    return note.text.removeprefix(BOM).replace("\r\n", "\n")
