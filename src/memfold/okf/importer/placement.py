"""Where each file of a bundle goes in a store. The layout chooses, and no two files share a place."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.markdown import merge
from memfold.markdown.header import render_header
from memfold.markdown.names import fold_case, folder_of, note_id, with_parents
from memfold.markdown.note import Note
from memfold.notices import some_of, warn
from memfold.okf.conformance import INDEX
from memfold.okf.importer.contents import Bundle
from memfold.okf.importer.rules import ImportedNote, import_rules_of
from memfold.store.transaction import Transaction


class Placement:
    """`places` gives the store's path for each of the bundle's. What is `left_out` has none, and a reason."""

    def __init__(self, tx: Transaction, bundle: Bundle, into: str) -> None:
        self._tx, self._into = tx, into
        self._in_store = {fold_case(path): path for path in tx.paths()}
        self._taken: set[str] = set()
        self.places: dict[str, str] = {}
        self.left_out: dict[str, str] = {}
        concepts = [*bundle.concepts, *self._place_listings(bundle.listings)]
        stems = Counter(fold_case(note.stem) for note in concepts)
        self.imported_notes = [
            ImportedNote(note, _flat_name(note, is_shared=stems[fold_case(note.stem)] > 1), into) for note in concepts
        ]
        for imported in self.imported_notes:
            self._place(imported.note.path, import_rules_of(tx).path_for_note(imported))
        for path in bundle.attachments:
            if place := import_rules_of(tx).path_for_attachment(path, into):
                self._place(path, place)
            else:
                self.left_out[path] = "this layout keeps no such attachment"
        self._require_room()
        if ignored := [path for path in self.places.values() if not tx.scope.includes(path)]:
            warn("ignored", f"this store ignores {some_of(ignored)}, so `memfold recall` will not find them.")

    def as_spelled(self, path: str) -> str:
        """In the letter case of the store's own file, if it has one there."""
        return path if path in self._tx.sweep.stamps else self._in_store.get(fold_case(path), path)

    @cached_property
    def ids(self) -> set[str]:
        """All that a line of an index may lead to, the indexes that are yet to be made included."""
        return {*map(note_id, self.places.values()), *self._folders, *(f"{each}/index" for each in self._folders)}

    @cached_property
    def _folders(self) -> set[str]:
        return with_parents(map(folder_of, self.places.values()))

    def _place_listings(self, listings: list[Note]) -> Iterator[Note]:
        """An index with no place is made anew by the layout. What else it says is given back as a concept."""
        for note in listings:
            if place := import_rules_of(self._tx).path_for_index_or_log(note.path, self._into):
                self.places[note.path] = place
            elif note.stem == "log":
                if not merge.is_blank(note.text):
                    self.left_out[note.path] = "this layout keeps no log of that kind"
            elif prose := merge.prose_of(note.text):
                type = self._tx.planner.default_type or "note"
                header = render_header({"type": type, "title": f"About {folder_of(note.path) or 'these notes'}"})
                yield Note(note.path, f"{header}\n{prose}\n".encode())

    def _place(self, path: str, wanted: str) -> None:
        """Its own, even on a disk that ignores letter case."""
        base, suffix = os.path.splitext(wanted)
        if self._tx.reading.is_reserved(wanted) or wanted.rpartition("/")[2] == INDEX:
            base += "-note"
        candidates = (stem + suffix for stem in naming.Pattern().numbered(base))
        place = next(each for each in candidates if fold_case(each) not in self._taken)
        if place != wanted:
            warn(
                "import-changed",
                f"{path} is imported as {place}, since the name is reserved or another file of the bundle has it.",
            )
        self._taken.add(fold_case(place))
        self.places[path] = self.as_spelled(place)

    def _require_room(self) -> None:
        """Not even --force puts a file where a folder is, or a folder where a file is."""
        root, places = self._tx.root, set(self.places.values())
        blocked = [folder for folder in self._folders if folder in places or os.path.isfile(root / folder)]
        if blocked := sorted(blocked + [path for path in places if os.path.isdir(f"{root}/{path}")]):
            raise MemfoldError("exists", f"{some_of(blocked)} would be both a file and a folder. Use --into FOLDER.")


def _flat_name(note: Note, *, is_shared: bool) -> str:
    """A name that tells a concept from the others where all lie in one folder."""
    name = note.id.replace("/", "-") if is_shared else note.stem
    name = name.encode()[-200:].decode(errors="ignore")
    return f"{name}-note" if naming.is_reserved(name) else name
