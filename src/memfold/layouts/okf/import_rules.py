"""Import a bundle into another. It keeps its folders, and its indexes are merged with the store's."""

from collections.abc import Mapping, Sequence

from memfold.markdown import import_merge, index_file
from memfold.markdown.header import Header
from memfold.markdown.header_edit import unset_field
from memfold.markdown.text import newline_of, with_newline
from memfold.okf.conformance import PUBLIC_MARK
from memfold.okf.importer.rules import ImportRules, join_path
from memfold.okf.indexes import build_indexes


class OkfImportRules(ImportRules):
    def path_for_index_or_log(self, path: str, into: str) -> str:
        return join_path(into, path)

    def add_to_indexes(
        self, notes: Sequence[tuple[index_file.IndexItem, str | None]], indexes: Mapping[str, str]
    ) -> list[str]:
        tx = self.tx
        existing = tx.indexes.texts()
        actual_paths = {path.lower(): path for path in existing}
        # Key each index by its standard name, whatever the case of the actual file.
        texts = {path[: -len("index.md")] + "index.md": text for path, text in existing.items()}
        texts["index.md"] = texts.get("index.md") or tx.planner.index_rules.blank
        texts |= {path: self._merged_index(path, texts.get(path, ""), text) for path, text in indexes.items()}
        for path, text in build_indexes(tx.indexes.without_secrets(notes), texts).items():
            if text != existing.get(file := actual_paths.get(path.lower(), path)):
                tx.change.write(file, with_newline(text, newline_of(existing.get(file) or text)), shared=True)
        return []

    def _merged_index(self, path: str, ours: str, theirs: str) -> str:
        """Merge an imported index into the store's index at the same path."""
        if not import_merge.is_blank(ours):
            return import_merge.add_prose(ours, import_merge.prose_of(theirs))
        our_header, their_header = Header(ours), Header(theirs)
        has_notes = self.tx.sweep.stamps.keys() - set(self.tx.tables.reserved_paths())
        is_new_store = not has_notes and set(our_header.fields) <= {"okf_version"}
        # Only a new store adopts the bundle's version. The public mark applied to the bundle, not to the store.
        if path == "index.md" and is_new_store and their_header.text("okf_version") and not their_header.problem:
            return unset_field(theirs, PUBLIC_MARK)
        return ours[: our_header.body_start] + "\n" * our_header.present + import_merge.body_of(theirs)
