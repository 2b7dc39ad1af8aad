"""Choosing the path in the store for each file of a bundle. The layout decides, and no two files get the same path."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.markdown import import_merge
from memfold.markdown.header import render_header
from memfold.markdown.names import fold_case, folder_of, note_id, with_parents
from memfold.markdown.note import Note
from memfold.notices import some_of, warn
from memfold.okf.conformance import INDEX
from memfold.okf.importer.contents import Bundle
from memfold.okf.importer.rules import ImportedNote, import_rules_of
from memfold.store.transaction import Transaction


class Placement:
    """`new_paths` maps bundle paths to store paths. `left_out` gives the reason for each file that has none."""

    def __init__(self, tx: Transaction, bundle: Bundle, into: str) -> None:
        self._tx, self._into = tx, into
        self._in_store = {fold_case(path): path for path in tx.paths()}
        self._taken: set[str] = set()
        self.new_paths: dict[str, str] = {}
        self.left_out: dict[str, str] = {}
        concepts = [*bundle.concepts, *self._assign_reserved(bundle.reserved)]
        stems = Counter(fold_case(note.stem) for note in concepts)
        self.imported_notes = [
            ImportedNote(note, _flat_name(note, is_shared=stems[fold_case(note.stem)] > 1), into) for note in concepts
        ]
        for imported in self.imported_notes:
            self._assign(imported.note.path, import_rules_of(tx).path_for_note(imported))
        for path in bundle.attachments:
            if new_path := import_rules_of(tx).path_for_attachment(path, into):
                self._assign(path, new_path)
            else:
                self.left_out[path] = "this layout does not keep attachments of this kind"
        self._refuse_file_folder_clash()
        if ignored := [path for path in self.new_paths.values() if not tx.scope.includes(path)]:
            warn("ignored", f"this store ignores {some_of(ignored)}, so `memfold recall` will not find them.")

    def with_store_case(self, path: str) -> str:
        """Return the path in the letter case of the store's existing file, if there is one."""
        return path if path in self._tx.sweep.stamps else self._in_store.get(fold_case(path), path)

    @cached_property
    def ids(self) -> set[str]:
        """The ids that an index line may link to, including the indexes that are not written yet."""
        return {*map(note_id, self.new_paths.values()), *self._folders, *(f"{each}/index" for each in self._folders)}

    @cached_property
    def _folders(self) -> set[str]:
        return with_parents(map(folder_of, self.new_paths.values()))

    def _assign_reserved(self, reserved: list[Note]) -> Iterator[Note]:
        """Assign paths to indexes and logs. If the layout generates an index itself, yield its prose as a concept."""
        for note in reserved:
            if new_path := import_rules_of(self._tx).path_for_index_or_log(note.path, self._into):
                self.new_paths[note.path] = new_path
            elif note.stem == "log":
                if not import_merge.is_blank(note.text):
                    self.left_out[note.path] = "this layout does not keep a log of this kind"
            elif prose := import_merge.prose_of(note.text):
                type = self._tx.planner.default_type or "note"
                header = render_header({"type": type, "title": f"About {folder_of(note.path) or 'these notes'}"})
                yield Note(note.path, f"{header}\n{prose}\n".encode())

    def _assign(self, path: str, wanted: str) -> None:
        """Assign a path that is not reserved, and is unique even on a disk that ignores letter case."""
        base, suffix = os.path.splitext(wanted)
        if self._tx.reading.is_reserved(wanted) or wanted.rpartition("/")[2] == INDEX:
            base += "-note"
        candidates = (stem + suffix for stem in naming.Pattern().numbered(base))
        new_path = next(each for each in candidates if fold_case(each) not in self._taken)
        if new_path != wanted:
            warn(
                "import-changed",
                f"{path} is imported as {new_path}, because its name is reserved or already used in the bundle.",
            )
        self._taken.add(fold_case(new_path))
        self.new_paths[path] = self.with_store_case(new_path)

    def _refuse_file_folder_clash(self) -> None:
        """Refuse to replace a folder with a file, or a file with a folder, even with --force."""
        root, new_paths = self._tx.root, set(self.new_paths.values())
        blocked = [folder for folder in self._folders if folder in new_paths or os.path.isfile(root / folder)]
        if blocked := sorted(blocked + [path for path in new_paths if os.path.isdir(f"{root}/{path}")]):
            raise MemfoldError("exists", f"{some_of(blocked)} would be both a file and a folder. Pass --into.")


def _flat_name(note: Note, *, is_shared: bool) -> str:
    """Return a name that stays unique if all the concepts go into one folder."""
    name = note.id.replace("/", "-") if is_shared else note.stem
    name = name.encode()[-200:].decode(errors="ignore")
    return f"{name}-note" if naming.is_reserved(name) else name
