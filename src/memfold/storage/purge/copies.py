"""Erase a purged note or entry from this machine's histories and catalogs, and write the notice for other replicas."""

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
from memfold.notices import some_of, warn
from memfold.secrets import secrets_in
from memfold.storage import patch
from memfold.storage.change import hash_of
from memfold.storage.disk import read_if_possible
from memfold.storage.history import History
from memfold.storage.history_lookup import all_histories
from memfold.storage.homes import belongs_to_a_user
from memfold.storage.lineage import Lineage, TrackedNote, lines_of
from memfold.storage.purge import derived_files
from memfold.storage.purge.erasure import EntryVersions, Erasure
from memfold.storage.purge.mentions import Mentions
from memfold.storage.purge.notices import PurgeNotice, ReplicaFolder, salted_all
from memfold.storage.purge.remote import body_version, entry_line, handled_notices, warn_replicas_not_told
from memfold.storage.scope import FALLBACK_FOLDER, absolute


class Target(NamedTuple):
    """A note or, with `key`, an entry. If it is no longer in the store, `change` is one that touched it."""

    path: str
    key: str | None = None
    change: int | None = None

    @property
    def id(self) -> str:
        return note_id(self.path) + (f"#^{self.key}" if self.key else "")

    def notes_in(self, lineage: Lineage, content: bytes) -> list[TrackedNote]:
        """Return the note and then its predecessors. `content` is the file at its path."""
        if self.change is None:
            return lineage.present_at(self.path, content)
        return lineage.with_predecessors(filter(None, [lineage.in_change(self.change, self.path)]))


def require_erasable(history: History) -> None:
    """Refuse a purge that would delete the note and leave its copies, as in a sandbox."""
    read_only = derived_files.read_only_catalogs(history.root) if history.is_writable else [history.file]
    if read_only:
        cause = f"{read_only[0]} may hold a copy, and is read-only here"
        raise MemfoldError("read-only", f"nothing was purged: {cause}. Purge from outside the sandbox.")


def require_writable_notices(folder: ReplicaFolder) -> None:
    """Refuse a purge that the other replicas could not be told about."""
    if os.path.lexists(folder.path) and not (folder.exists and os.access(folder.path, os.W_OK)):
        cause = f"other replicas learn of a purge through {folder.path}, which is not a writable folder"
        raise MemfoldError("read-only", f"nothing was purged: {cause}. Make it writable, or delete it.")


class Purge:
    """The part of a purge that follows the commit, when the store's files have already changed."""

    def __init__(self, history: History, target: Target, replaced: Mapping[str, bytes]) -> None:
        """`replaced` has the old content of each changed file, by its path in the store."""
        self._history, self._target, self._root = history, target, history.root
        self._replaced = {absolute(self._root, path): content for path, content in replaced.items()}
        self._removed_lines = {path: self._lines_removed_from(path) for path in replaced}
        deleted = (path for path in replaced if path != target.path and not os.path.lexists(self._root / path))
        self._note_and_attachments = [target, *map(Target, deleted)]
        # What identifies the note in other histories. `_read_own_history` completes these.
        self._paths, self._hashes, self._text = {target.path, *replaced}, set[str | None](), ""

    def erase_everywhere(self, main_area: Path, change_id: str) -> None:
        """Write a notice for the store's replicas, if it has any, and then erase this machine's copies."""
        folder = ReplicaFolder(main_area)
        with ExitStack() as lock:
            try:
                if folder.exists:
                    handled = lock.enter_context(handled_notices(folder, self._history))
                    handled.add(folder.add(change_id, self._notice(folder.store_id or "none")))
            except (OSError, MemfoldError) as error:
                warn_replicas_not_told(error)
            self._erase_copies()

    def _notice(self, salt: str) -> PurgeNotice:
        """Describe the note or entry with all that this history knows of it, before that is erased."""
        describe = self._describe_entry if self._target.key else self._describe_note
        return describe(Lineage(self._history), PurgeNotice(utc_stamp(datetime.now(UTC)), salt))

    def _describe_note(self, lineage: Lineage, notice: PurgeNotice) -> PurgeNotice:
        target, content, hashed = self._target, self._content_of(self._target), partial(salted_all, notice.salt)
        notes, last_paths = target.notes_in(lineage, content), {each.path for each in self._note_and_attachments}
        paths = last_paths.union(*(note.paths for note in notes))
        contents = [*map(self._content_of, self._note_and_attachments)]
        contents += [lineage.last_text_of(note) for note in notes if not note.hash]
        versions = {version(each) for each in filter(None, contents) for version in (hash_of, body_version)}
        versions.update(*(note.hashes for note in notes))
        others = {hash for note in lineage.notes if note not in notes and note.paths & paths for hash in note.hashes}
        removed = (line for lines in self._removed_lines.values() for line in lines)
        texts = [patch.decoded(content), lineage.text_of(notes), *removed]
        if target.change:
            was_removed_here = bool(notes) and not notes[0].hash
        else:
            was_removed_here = absolute(self._root, target.path) in self._replaced
        return notice._replace(
            was_forgotten=not was_removed_here,
            has_creation=any(_has_every_change(note, content) for note in notes if note.path == target.path),
            last_paths=hashed(path for path in last_paths if not os.path.lexists(self._root / path)),
            paths=hashed(paths),
            versions=hashed(filter(None, versions)),
            other_versions=hashed(others - versions),
            lines=hashed(lines_of("\n".join(texts))),
        )

    def _describe_entry(self, lineage: Lineage, notice: PurgeNotice) -> PurgeNotice:
        target, entry, hashed = self._target, self._entry(self._target.path), partial(salted_all, notice.salt)
        entry.follow(lineage, target.change)
        lines = {entry_line(line) for text in entry.texts for line in text.splitlines()} - {""}
        forgets = (each for each in lineage.records.values() if each.note == target.id and each.is_active_forget)
        forgotten = {each.number: self._entry_lines_removed_by(each.number) for each in forgets}
        last_lines = {entry_line(line) for removed in self._removed_lines.values() for line in removed}
        was_removed_here = target.change in forgotten if target.change else self._removed_lines.get(target.path)
        return notice._replace(
            was_forgotten=not was_removed_here,
            last_paths=hashed([target.path]),
            versions=hashed(last_lines.union(forgotten.get(target.change or 0, ()))),
            other_versions=hashed(set().union(*forgotten.values()) - lines),
            entry_ids=hashed(entry.ids),
            lines=hashed(lines),
        )

    def _entry_lines_removed_by(self, change: int) -> set[str]:
        hunks = (hunk for file in self._history.files(change, self._target.path) for hunk in file.hunks)
        return {entry_line(line) for hunk in hunks for line in hunk.removed} - {""}

    def _erase_copies(self) -> None:
        """Erase the store's own history last, since recovery after a crash needs it to find the other copies."""
        with suppress(MemfoldError):  # reported below
            self._read_own_history()
        for other, is_in_place in self._other_histories():
            try:
                self._erase_from_other_history(other, is_in_place=is_in_place)
            except MemfoldError as error:
                warn("not-erased", f"another store's history may hold the note, and was NOT erased: {error}")
        files = {Path(each(self._root / path)) for path in self._paths for each in (os.path.normpath, os.path.realpath)}
        derived_files.erase_catalogs_holding(files)
        derived_files.erase_exports(derived_files.Source(self._history.file.stem, derived_files.possible_roots(files)))
        try:
            self._erase_from_own_history()
        except MemfoldError as error:
            warn("not-erased", f"the note's history was NOT erased: {error}")

    def _read_own_history(self) -> None:
        lineage = Lineage(self._history)
        if self._target.key:
            entry = self._entry(self._target.path)
            entry.follow(lineage, self._target.change)
            self._text = "".join(entry.texts)
            return
        self._paths = {target.path for target in self._note_and_attachments}
        for target in self._note_and_attachments:
            content = self._content_of(target)
            notes = target.notes_in(lineage, content)
            self._paths.update(*(note.paths for note in notes))
            self._hashes.update([hash_of(content)] if content else [], *(note.hashes for note in notes))
            self._text += f"\n{patch.decoded(content)}\n{lineage.text_of(notes)}"

    def _erase_from_own_history(self) -> None:
        if self._target.key:
            lineage, entry = Lineage(self._history), self._entry(self._target.path)
            entry.follow(lineage, self._target.change)
            self._erase_entry(lineage, entry)
            return
        for target in self._note_and_attachments:
            lineage = Lineage(self._history)
            notes = target.notes_in(lineage, self._content_of(target))
            first_versions = [note.states[-1] for note in lineage.first_versions_of(notes)]
            erasure = self._erase_note(lineage, notes, target.path)
            for state in first_versions:
                lineage = Lineage(self._history)
                if first := lineage.in_change(state.change, state.path):
                    erasure = self._erase_note(lineage, [first], first.path)
        self._warn_of_the_same_secret(lineage, erasure)

    def _erase_from_other_history(self, history: History, *, is_in_place: bool) -> None:
        """Erase what another store wrote to the note: one that encloses this store, or shares a folder with it.

        If that store is not `is_in_place`, it has moved or gone, and may be this store at an earlier path.
        """
        their_paths = {path: _path_from(history.root, absolute(self._root, path)) for path in self._paths}
        if is_in_place and not history.records([*their_paths.values()]):
            return
        lineage, path = Lineage(history), their_paths[self._target.path] if is_in_place else self._target.path
        if self._target.key:
            entry = self._entry(path)
            entry.add(path, patch.split(self._text.encode(errors="surrogateescape")))
            self._erase_entry(lineage, entry)
            return
        lines = {line.strip() for line in self._text.splitlines()}
        is_path_free = not os.path.lexists(self._root / self._target.path)

        def is_the_note(note: TrackedNote) -> bool:
            if note.states[-1].shared or (is_in_place and note.paths.isdisjoint(their_paths.values())):
                return False
            if is_in_place and note.hash and note.path == path and is_path_free:
                return True
            has_its_path = not is_in_place and note.path in self._paths
            return bool(note.hashes & self._hashes) or (has_its_path and lineage.is_mostly_among(note, lines))

        if notes := list(filter(is_the_note, lineage.notes)):
            self._erase_note(lineage, lineage.with_predecessors(notes) if is_in_place else notes, path)

    def _erase_note(self, lineage: Lineage, notes: list[TrackedNote], path: str) -> Erasure:
        erasure = self._erasure(lineage)
        elsewhere = (lines for file, lines in self._removed_lines.items() if file not in self._paths)
        erasure.erase_note(Mentions(lineage, notes, path), notes, {line.strip() for each in elsewhere for line in each})
        erasure.save()
        return erasure

    def _erase_entry(self, lineage: Lineage, entry: EntryVersions) -> None:
        erasure = self._erasure(lineage)
        erasure.erase_entry(entry)
        erasure.save()

    def _entry(self, path: str) -> EntryVersions:
        """Return the entry with only the lines that this purge removed."""
        entry = EntryVersions(path, str(self._target.key))
        for file, lines in self._removed_lines.items():
            entry.add(file, lines)
        return entry

    def _erasure(self, lineage: Lineage) -> Erasure:
        def contents(path: str) -> tuple[bytes | None, bytes | None]:
            file = absolute(lineage.history.root, path)
            now = read_if_possible(file)
            return self._replaced.get(file, now), now

        return Erasure(lineage, contents)

    def _content_of(self, target: Target) -> bytes:
        return b"" if target.change else self._replaced.get(absolute(self._root, target.path), b"")

    def _lines_removed_from(self, path: str) -> list[str]:
        """Return the lines that the purge removed completely, and not those in which it only changed a link."""
        hunks = patch.hunks_between(self._replaced[absolute(self._root, path)], read_if_possible(self._root / path))
        rewritten = EntryVersions(path, "")
        rewritten.add(path, [line for hunk in hunks for line in hunk.added])
        return rewritten.without_its_lines([line for hunk in hunks for line in hunk.removed])

    def _other_histories(self) -> Iterator[tuple[History, bool]]:
        """Yield the histories in the state folder, and the fallback histories in the folders above the note."""
        if belongs_to_a_user(self._root):  # no other store writes there, so the same text is someone else's
            return
        own, settings = (self._history.file, self._history.fallback), self._history.settings
        yield from ((each, is_in_place) for each, is_in_place in all_histories(settings) if each.file not in own)
        for folder in Path(absolute(self._root, self._target.path)).parents:
            with suppress(OSError):
                files = [] if (folder / FALLBACK_FOLDER).is_symlink() else [*(folder / FALLBACK_FOLDER).iterdir()]
                fallbacks = (file for file in files if file.suffix == ".sqlite" and not file.is_symlink())
                yield from ((History(folder, file, settings), False) for file in fallbacks if file not in own)

    def _warn_of_the_same_secret(self, lineage: Lineage, erasure: Erasure) -> None:
        secrets = {self._text[found.start : found.end] for found in secrets_in(self._text)}
        if not secrets:
            return
        texts = {(n, file.path): patch.text_in(file.hunks) for n, files in erasure.files.items() for file in files}
        holders = [
            f"`{lineage.id_of(note)}`"
            for note in lineage.notes
            if any(secret in texts.get((state.change, state.path), "") for state in note.states for secret in secrets)
        ]
        if holders:
            warn("secret-remains", f"the same secret is also in {some_of(holders)}. Purge that too.")


def _has_every_change(note: TrackedNote, content: bytes) -> bool:
    """Return whether this history created the note and made every change to it, so that nothing has replaced it."""
    written = {None, *(state.after for state in note.states)}
    has_no_gap = not note.states[0].before and all(state.before in written for state in note.states)
    return has_no_gap and note.hash == hash_of(content or None)


def _path_from(root: Path, file: str) -> str:
    return Path(os.path.relpath(file, root)).as_posix() if Path(file).drive == root.drive else ""
