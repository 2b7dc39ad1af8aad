"""Erasing a note from memfold's own files: from every history and every catalog that may hold it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.markdown.folding import fold_case, note_id, stem_of
from memfold.markdown.links import path_from, possible_targets
from memfold.markdown.listing import Listing
from memfold.notices import warn
from memfold.storage import known
from memfold.storage.caches import erase_catalogs_holding
from memfold.storage.history import FileRecord, History

_STILL = 2**63
# A line this long is in two files only if they are one note, or one was copied from the other.
_TELLING_LINE = 12


def names_of(history: History, path: str, content: bytes) -> dict[str, int]:
    """Every path that a note has had, each with the last change in which that path meant this note.

    A move that memfold made is on record. One made by hand, or an edit through a symlink, shows by the text.
    """
    lines = {line.strip() for line in content.decode(errors="surrogateescape").rpartition("\n---")[2].splitlines()}
    telling = {line for line in lines if len(line) >= _TELLING_LINE and not line.startswith("#")}
    real = os.path.realpath(history.root / path)
    names = {path: _STILL}
    for number, file in history.all_files():
        if file.moved_from and names.get(file.path, 0) >= number:
            names.setdefault(file.moved_from, number)
        elif file.path not in names and not file.shared and not file.moved_from:
            other = history.root / file.path
            is_this_text = not telling.isdisjoint(line.strip() for hunk in file.hunks for line in hunk.added)
            if os.path.realpath(other) == real or (is_this_text and file.after and not other.exists()):
                names[file.path] = _STILL
    return names


def origins_of_entry(history: History, path: str, key: str) -> set[str]:
    """The files that lost lines in a change which put this entry in `path`, as MEMORY.md does to the archive."""
    origins: set[str] = set()
    with suppress(MemfoldError):  # erasing that history fails too, and says so
        for record in history.records([path]):
            files = history.files(record.number)
            added = (line for file in files if file.path == path for hunk in file.hunks for line in hunk.added)
            if any(f"^{key}" in line for line in added):
                origins.update(file.path for file in files if any(hunk.removed for hunk in file.hunks))
    return origins


def erase_copies(history: History, path: str, content: bytes) -> None:
    """A store above the note, or one that shares its folder, may have written it, and keeps a history of its own."""
    file = Path(os.path.normpath(history.root / path))
    is_shared = not file.is_relative_to(history.root)
    for root in dict.fromkeys([history.root, *file.parents, *known.registered()]):
        other = history.of(root)
        try:
            name = Path(os.path.relpath(file, root)).as_posix() if file.drive == root.drive else ""
            if not file.is_relative_to(root) and root != history.root:
                if not other.records([name]):
                    continue
                is_shared = True
            names = names_of(other, name, content)
            other.erase({number for number, record in other.all_files() if _is_about(record, number, names)})
        except MemfoldError as error:
            warn(f"the note's history was NOT erased: {error}")
    try:
        erase_catalogs_holding(file, everywhere=is_shared)
    except OSError as error:
        warn(f"a catalog that holds the note was NOT erased ({error}). Delete it yourself.")


def _is_about(file: FileRecord, number: int, names: Mapping[str, int]) -> bool:
    paths = {path for path, last in names.items() if number <= last}
    if file.path in paths or not file.shared:
        return file.path in paths
    ids = {fold_case(note_id(path)) for path in paths}
    text = "".join(line for hunk in file.hunks for line in hunk.removed + hunk.added)
    targets = [entry.path for entry in Listing(file.path, f"\n{text}").entries()]
    targets += [each for target in possible_targets(text) for each in (target, path_from(file.path, target))]
    by_name = {fold_case(stem_of(path)) for path in paths}
    return any(fold_case(note_id(target)) in ids or fold_case(target) in by_name for target in targets)
