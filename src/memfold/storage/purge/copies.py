"""Erase a purged note or entry from memfold's own files: every history and every catalog that may hold it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.markdown.names import note_id
from memfold.markdown.text import as_utf8
from memfold.notices import some_of, warn
from memfold.secrets import secrets_in
from memfold.storage import patch
from memfold.storage.change import hash_of
from memfold.storage.history import FALLBACK_FOLDER, History, all_histories
from memfold.storage.lineage import Lineage, TrackedNote
from memfold.storage.purge import derived_files
from memfold.storage.purge.erasure import EntryVersions, Erasure
from memfold.storage.purge.mentions import Mentions
from memfold.storage.purge.notices import PurgeNotice, ReplicaFolder, salted_all
from memfold.storage.purge.remote import body_version, entry_line, handling, note_lines
from memfold.storage.scope import absolute


class Target(NamedTuple):
    """A note, or with `key` an entry. One that is no longer in the store is named by a `change` that touched it."""

    path: str
    key: str | None = None
    change: int | None = None

    @property
    def id(self) -> str:
        return note_id(self.path) + (f"#^{self.key}" if self.key else "")

    def notes_in(self, lineage: Lineage, content: bytes) -> list[TrackedNote]:
        """Return the note's whole past. `content` is the file at its path."""
        if self.change is None:
            return lineage.present_at(self.path, content)
        return lineage.with_predecessors(filter(None, [lineage.in_change(self.change, self.path)]))


def require_erasable(history: History) -> None:
    """Refuse a purge that would delete the note and leave its copies, as in a sandbox."""
    for place in [history.file] * (not history.is_writable) or derived_files.read_only_catalogs(history.root):
        message = f"nothing was purged: {place} may hold a copy, and is read-only here. Purge from outside the sandbox."
        raise MemfoldError("read-only", message)


def require_writable_notices(folder: ReplicaFolder) -> None:
    """Refuse a purge of which the other replicas would not learn."""
    if os.path.lexists(folder.path) and not (folder.exists and os.access(folder.path, os.W_OK)):
        cause = f"other replicas learn of a purge through {folder.path}, which is not a folder that you can write"
        raise MemfoldError("read-only", f"nothing was purged: {cause}. Make it one, or delete it.")


class Purge:
    """The files are already changed. `replaced` has what they held before, by their paths in the store."""

    def __init__(self, history: History, target: Target, replaced: Mapping[str, bytes]) -> None:
        self._history, self._target, self._root = history, target, history.root
        self._replaced = {absolute(self._root, path): content for path, content in replaced.items()}
        self._removed = {path: self._lines_removed_from(path) for path in replaced}
        # The attachments that went with the note come after it.
        self._deleted = [Target(path) for path in replaced if not os.path.lexists(self._root / path)]
        self._paths, self._hashes, self._text = {target.path, *replaced}, set[str | None](), ""

    def erase_everywhere(self, main_area: Path, change_id: str) -> None:
        """Tell the store's replicas, if it has any, and then erase this home's copies."""
        folder = ReplicaFolder(main_area)
        with ExitStack() as held:
            try:
                if folder.exists:
                    handled = held.enter_context(handling(folder, self._history))
                    handled.add(folder.add(change_id, self._notice(folder.store_id or "none")))
            except (OSError, MemfoldError) as error:
                warn(
                    "replicas-not-told",
                    f"other replicas were NOT told of the purge ({error}). Repeat it once that is fixed.",
                )
            self._erase_copies()

    def _notice(self, salt: str) -> PurgeNotice:
        """Describe the note or entry by all that this history knows of it, before that is erased."""
        describe = self._describe_entry if self._target.key else self._describe_note
        return describe(Lineage(self._history), PurgeNotice(utc_stamp(datetime.now(UTC)), salt))

    def _describe_note(self, lineage: Lineage, notice: PurgeNotice) -> PurgeNotice:
        target, content, hashed = self._target, self._content_of(self._target), partial(salted_all, notice.salt)
        parts, gone = target.notes_in(lineage, content), {target.path, *(each.path for each in self._deleted)}
        paths = gone.union(*(note.paths for note in parts))
        contents = [content, *map(self._content_of, self._deleted)]
        contents += [lineage.last_text_of(note) for note in parts if not note.hash]
        versions = {version(each) for each in filter(None, contents) for version in (hash_of, body_version)}
        versions.update(*(note.hashes for note in parts))
        others = {hash for note in lineage.notes if note not in parts and note.paths & paths for hash in note.hashes}
        removed = (line for lines in self._removed.values() for line in lines)
        texts = [as_utf8(content).decode(errors="surrogateescape"), lineage.text_of(parts), *removed]
        return notice._replace(
            was_forgotten=bool(target.change) or absolute(self._root, target.path) not in self._replaced,
            has_creation=any(_is_whole(note, content) for note in parts if note.path == target.path),
            last_paths=hashed(gone),
            paths=hashed(paths),
            versions=hashed(filter(None, versions)),
            other_versions=hashed(others - versions),
            lines=hashed(note_lines("\n".join(texts))),
        )

    def _describe_entry(self, lineage: Lineage, notice: PurgeNotice) -> PurgeNotice:
        target, entry, hashed = self._target, self._entry(self._target.path), partial(salted_all, notice.salt)
        entry.follow(lineage, target.change)
        lines = {entry_line(line) for text in entry.texts for line in text.splitlines()} - {""}
        forgets = (each.number for each in lineage.records.values() if each.note == target.id and each.is_active_forget)
        hunks = (hunk for number in forgets for file in self._history.files(number, target.path) for hunk in file.hunks)
        return notice._replace(
            was_forgotten=bool(target.change) or not self._removed.get(target.path),
            last_paths=hashed([target.path]),
            versions=hashed(entry_line(line) for lines in self._removed.values() for line in lines),
            other_versions=hashed({entry_line(line) for hunk in hunks for line in hunk.removed} - lines - {""}),
            entry_ids=hashed(entry.ids),
            lines=hashed(lines),
        )

    def _erase_copies(self) -> None:
        try:
            self._erase_from_own_history()
        except MemfoldError as error:
            warn("not-erased", f"the note's history was NOT erased: {error}")
        for other, is_in_place in self._other_histories():
            try:
                self._erase_from(other, is_in_place=is_in_place)
            except MemfoldError as error:
                warn("not-erased", f"another store's history may hold the note, and was NOT erased: {error}")
        files = {Path(each(self._root / path)) for path in self._paths for each in (os.path.normpath, os.path.realpath)}
        derived_files.erase_catalogs_holding(files)
        derived_files.erase(
            derived_files.Source(self._history.file.stem, {folder for file in files for folder in file.parents})
        )

    def _erase_from_own_history(self) -> None:
        if self._target.key:
            self._erase_entry(Lineage(self._history), self._target.path, self._target.change)
            return
        self._paths = set()
        for target in [self._target, *(each for each in self._deleted if each.path != self._target.path)]:
            lineage, content = Lineage(self._history), self._content_of(target)
            parts = target.notes_in(lineage, content)
            self._paths.update([target.path], *(note.paths for note in parts))
            self._hashes.update([hash_of(content)] * bool(content), *(note.hashes for note in parts))
            self._text += f"\n{as_utf8(content).decode(errors='surrogateescape')}\n{lineage.text_of(parts)}"
            erasure = self._erase_note(lineage, parts, target.path)
        self._warn_of_the_same_secret(lineage, erasure)

    def _erase_from(self, history: History, *, is_in_place: bool) -> None:
        """A store above this one, or one that shares a folder with it, may have written the note too."""
        names = {path: _path_from(history.root, absolute(self._root, path)) for path in self._paths}
        if is_in_place and not history.records([*names.values()]):
            return
        lineage, path = Lineage(history), names[self._target.path] if is_in_place else self._target.path
        if self._target.key:
            self._erase_entry(lineage, path, None)
            return
        lines = {line.strip() for line in self._text.splitlines()}
        is_free = not os.path.lexists(self._root / self._target.path)

        def is_the_note(note: TrackedNote) -> bool:
            if note.states[-1].shared or (is_in_place and note.paths.isdisjoint(names.values())):
                return False
            if is_in_place and note.hash and note.path == path and is_free:
                return True
            is_namesake = not is_in_place and note.path in self._paths
            return bool(note.hashes & self._hashes) or (is_namesake and lineage.is_mostly_among(note, lines))

        if parts := list(filter(is_the_note, lineage.notes)):
            self._erase_note(lineage, lineage.with_predecessors(parts) if is_in_place else parts, path)

    def _erase_note(self, lineage: Lineage, parts: list[TrackedNote], path: str) -> Erasure:
        erasure = self._erasure(lineage)
        removed = {line.strip() for path, lines in self._removed.items() for line in lines if path not in self._paths}
        erasure.erase_note(Mentions(lineage, parts, path), parts, removed)
        erasure.save()
        return erasure

    def _erase_entry(self, lineage: Lineage, path: str, last_change: int | None) -> None:
        entry, erasure = self._entry(path), self._erasure(lineage)
        if lineage.history is self._history:
            entry.follow(lineage, last_change)
            self._text = "".join(entry.texts)
        else:
            entry.add(path, patch.split(self._text.encode(errors="surrogateescape")))
        erasure.erase_entry(entry)
        erasure.save()

    def _entry(self, path: str) -> EntryVersions:
        entry = EntryVersions(path, str(self._target.key))
        for each, lines in self._removed.items():
            entry.add(each, lines)
        return entry

    def _erasure(self, lineage: Lineage) -> Erasure:
        def contents(path: str) -> tuple[bytes | None, bytes | None]:
            file = absolute(lineage.history.root, path)
            now = Path(file).read_bytes() if os.path.isfile(file) else None
            return self._replaced.get(file, now), now

        return Erasure(lineage, contents)

    def _content_of(self, target: Target) -> bytes:
        return b"" if target.change else self._replaced.get(absolute(self._root, target.path), b"")

    def _lines_removed_from(self, path: str) -> list[str]:
        """Return the lines that the purge took out whole, and not those in which it only changed a link."""
        file = self._root / path
        before, after = self._replaced[absolute(self._root, path)], file.read_bytes() if file.is_file() else None
        left = EntryVersions(path, "")
        left.add(path, [line for hunk in patch.hunks_between(before, after) for line in hunk.added])
        return left.without_its_lines([line for hunk in patch.hunks_between(before, after) for line in hunk.removed])

    def _other_histories(self) -> Iterator[tuple[History, bool]]:
        own, settings = (self._history.file, self._history.fallback), self._history.settings
        yield from ((each, is_in_place) for each, is_in_place in all_histories(settings) if each.file not in own)
        for folder in Path(absolute(self._root, self._target.path)).parents:
            with suppress(OSError):
                files = [] if (folder / FALLBACK_FOLDER).is_symlink() else [*(folder / FALLBACK_FOLDER).iterdir()]
                fallbacks = (file for file in files if file.suffix == ".sqlite" and not file.is_symlink())
                yield from ((History(folder, file, settings), False) for file in fallbacks if file not in own)

    def _warn_of_the_same_secret(self, lineage: Lineage, erasure: Erasure) -> None:
        secrets = {self._text[found.start : found.end] for found in secrets_in(self._text)}
        texts = {(n, f.path): patch.text_in(f.hunks) for n, files in erasure.files.items() for f in files if secrets}
        holders = [
            lineage.id_of(note)
            for note in lineage.notes
            if any(secret in texts.get((state.change, state.path), "") for state in note.states for secret in secrets)
        ]
        if holders:
            warn(
                "secret-remains",
                f"the same secret is also in {some_of([f'`{id}`' for id in holders])}. Purge that too.",
            )


def _is_whole(note: TrackedNote, content: bytes) -> bool:
    """Whether this history created the note and made every change to it, so that no other note can have replaced it."""
    made = {None, *(state.after for state in note.states)}
    is_unbroken = not note.states[0].before and all(state.before in made for state in note.states)
    return is_unbroken and note.hash == hash_of(content or None)


def _path_from(root: Path, file: str) -> str:
    return Path(os.path.relpath(file, root)).as_posix() if Path(file).drive == root.drive else ""
