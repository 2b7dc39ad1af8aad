"""An imported bundle keeps its folders, and its indexes are merged with the store's."""

from collections.abc import Mapping, Sequence

from memfold.markdown import index_file, merge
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
        own = self.tx.indexes.texts()
        spelled = {path.lower(): path for path in own}
        # By the name that OKF gives an index, whatever its letter case here.
        texts = {path[: -len("index.md")] + "index.md": text for path, text in own.items()}
        texts["index.md"] = texts.get("index.md") or self.tx.planner.index_rules.blank
        texts |= {path: self._merged_index(path, texts.get(path, ""), text) for path, text in indexes.items()}
        for path, text in build_indexes(self.tx.indexes.without_secrets(notes), texts).items():
            if text != own.get(file := spelled.get(path.lower(), path)):
                self.tx.change.write(file, with_newline(text, newline_of(own.get(file) or text)), shared=True)
        return []

    def _merged_index(self, path: str, own: str, other: str) -> str:
        if not merge.is_blank(own):
            return merge.add_prose(own, merge.prose_of(other))
        header, theirs = Header(own), Header(other)
        # A store with notes, or a header of its own, keeps its version. The public mark spoke only for the bundle.
        is_new = not self.tx.sweep.stamps.keys() - set(self.tx.tables.reserved_paths()) and set(header.fields) <= {
            "okf_version"
        }
        if path == "index.md" and is_new and theirs.text("okf_version") and not theirs.problem:
            return unset_field(other, PUBLIC_MARK)
        return own[: header.body_start] + "\n" * header.present + merge.body_of(other)
