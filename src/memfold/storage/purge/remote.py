"""Apply the purges that were made through other replicas to this replica's history and catalogs.

Every write does this first, under the store's lock. So everything in a history is older than a notice that is new to
it, and a later note at the same path is never mistaken for the purged one.

Each replica has seen only some of a note's changes. The note is recognised by a version that both replicas have seen,
by its lines, or by being the last note at its path. A note that is still in the store keeps its history.

A replica that knows of an earlier version than the notice does writes a follow-up notice, for the replica that wrote
that version. A follow-up has no `last_paths`, so it matches only by text, and never a later note at the same path.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cached_property

from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.markdown.links import path_from, possible_targets
from memfold.markdown.names import note_id, note_path
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text
from memfold.notices import warn
from memfold.storage import patch
from memfold.storage.change import hash_of
from memfold.storage.disk import read_if_possible
from memfold.storage.history import PURGE, ChangeRecord, FileRecord, History, header_of, random_part
from memfold.storage.homes import key_of
from memfold.storage.lineage import Lineage, TrackedNote, lines_of
from memfold.storage.purge import derived_files
from memfold.storage.purge.erasure import EntryVersions, Erasure, bare_text
from memfold.storage.purge.mentions import Mentions, references_in
from memfold.storage.purge.notices import HandledNotices, PurgeNotice, ReplicaFolder, notice_name, salted, salted_all

# The history is hashed once for each salt. A store has one, unless its id was replaced.
_MAX_SALTS = 4
# How far the clocks of two replicas may differ. A note that is newer than a notice by more than this is kept, in case
# the list of handled notices was lost.
_MAX_CLOCK_SKEW = timedelta(hours=1)


@contextmanager
def handled_notices(folder: ReplicaFolder, history: History) -> Iterator[set[str]]:
    """Lock the list of handled notices, yield their names, and save those that the caller adds."""
    # The history's list survives a rename. A copy under the store's path is quicker to find at each command.
    lists = [HandledNotices(f"{history.file.stem}.history"), HandledNotices(key_of(history.root))]
    with lists[0].lock():
        handled = lists[0].names()
        yield handled
        handled &= folder.notice_names()
        for each in lists:
            if each.names() != handled:
                each.save(handled)


def apply_new_notices(folder: ReplicaFolder, history: History) -> None:
    """Erase what the new notices describe. A notice that cannot be applied yet is tried again by the next command."""
    with handled_notices(folder, history) as handled:
        if not (new := folder.notice_names() - handled):
            return
        # Catalogs have their own list, so that a read-only history does not cause a rebuild at every command.
        handled_in_catalogs = HandledNotices(f"{history.file.stem}.catalogs")
        if new - handled_in_catalogs.names():
            derived_files.erase_catalogs_holding([folder.path], marks_engine=False)
            roots = derived_files.possible_roots([folder.path])
            derived_files.erase_exports(derived_files.Source(history.file.stem, roots))
            handled_in_catalogs.save(new)
        try:
            _erase_from_history(folder, new, history, handled)
        except MemfoldError as error:
            what = "a note that was purged through another replica"
            warn("not-erased", f"{what} was NOT yet erased from this history: {error}")


def _erase_from_history(folder: ReplicaFolder, names: Collection[str], history: History, handled: set[str]) -> None:
    """Apply these notices, oldest first, and add to `handled` those that need no second attempt.

    A notice that erases something is recorded as a purge under its own name. Applied again, it would erase the
    previous note at the same path.
    """
    applied = {name for id in history.purge_ids() for name in (id, notice_name(random_part(id)))}
    handled.update(applied.intersection(names))
    names = sorted(set(names) - applied, key=folder.written_at)
    hashed_by_salt: dict[str, _HashedHistory] = {}
    salts = {folder.store_id}

    def publish(follow_up: PurgeNotice) -> None:
        try:
            handled.add(folder.add(follow_up.encode().decode(), follow_up))  # named by content, so a retry adds none
        except OSError as error:
            warn_replicas_not_told(error)

    for name in names:
        notice = _read_notice(folder, name, handled)
        if notice and (notice.salt in salts or len(salts) < _MAX_SALTS):
            salts.add(notice.salt)
            if notice.salt not in hashed_by_salt:
                hashed_by_salt[notice.salt] = _HashedHistory(history, notice.salt)
            kind = _EntryMatch if notice.entry_ids else _NoteMatch
            if kind(hashed_by_salt[notice.salt], notice, folder.written_at(name)).erase(publish):
                history.record_purge(name)
                hashed_by_salt.clear()
        if notice:
            handled.add(name)
    done = [name for name in names if name in handled]
    if done and any(record.operation != PURGE for record in history.records()[:1]):
        history.record_purge(done[-1])  # an `undo` without a number stops here


def _read_notice(folder: ReplicaFolder, name: str, handled: set[str]) -> PurgeNotice | None:
    """Return a notice, or warn. An invalid one counts as handled, and an unreadable one is tried again."""
    file = folder.path / name
    try:
        return folder.notice(name)
    except OSError as error:
        warn("not-erased", f"the purge notice {file} cannot be read ({error.strerror}). Check its permissions.")
    except ValueError as error:
        warn("not-erased", f"skipped the purge notice {file}: {error}. Repeat that purge here.")
        handled.add(name)
    return None


def warn_replicas_not_told(error: Exception) -> None:
    warn("replicas-not-told", f"other replicas were NOT told of the purge ({error}). Repeat it once that is fixed.")


def entry_line(line: str) -> str:
    """Return an entry's line in the form that a notice hashes. It is empty for a heading or a blank line."""
    text = "" if line.startswith("#") else bare_text(line)
    return f" {text}" if text and line[0].isspace() else text


def body_version(content: bytes) -> str | None:
    """Return the hash of a note's body, which stays the same if the note is forgotten and then saved again."""
    return hash_of(Note("", content).body.strip().encode(errors="surrogateescape") or None)


class _HashedHistory:
    """A history's paths, versions, ids and lines by their salted hashes. Each table is built when first needed."""

    def __init__(self, history: History, salt: str) -> None:
        self.lineage, self._salt = Lineage(history), salt
        self._missing: dict[TrackedNote, bool] = {}
        self._body_lines: dict[TrackedNote, dict[str, str]] = {}

    def _by_hash(self, texts: Iterable[str]) -> dict[str, str]:
        return {salted(self._salt, text): text for text in set(texts)}

    @cached_property
    def files(self) -> list[FileRecord]:
        return [file for files in self.lineage.history.all_files().values() for file in files]

    @cached_property
    def paths(self) -> dict[str, str]:
        """Includes the notes that this history only mentions, in an index, a log or a header."""
        paths = {file.path for file in self.files}
        for file in self.files:
            text = f"{readable_text(file.header)}\n{patch.text_in(file.hunks)}"
            for target in possible_targets(text) if file.shared else references_in(text.splitlines()):
                paths.update(note_path(note_id(each)) for each in (target, path_from(file.path, target)))
        return self._by_hash(paths)

    @cached_property
    def versions(self) -> dict[str, str]:
        return self._by_hash(version for note in self.lineage.notes for version in note.hashes)

    @cached_property
    def ids(self) -> dict[str, str]:
        return self._by_hash(record.note for record in self.lineage.records.values())

    @cached_property
    def shared_lines(self) -> dict[str, str]:
        return self._by_hash(lines_of("\n".join(patch.text_in(file.hunks) for file in self.files if file.shared)))

    @cached_property
    def entry_lines(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for line in {line for file in self.files for hunk in file.hunks for line in hunk.removed + hunk.added}:
            found.setdefault(salted(self._salt, entry_line(line)), set()).add(line)
        return found

    def body_lines(self, note: TrackedNote) -> dict[str, str]:
        """Return a note's lines by hash. The header is left out, since short notes of one name share most of it."""
        if note not in self._body_lines:
            files = self.lineage.files_of(note)
            headers = (file.header if file.after else header_of(patch.revert(None, file.hunks)) for file in files)
            lines = lines_of("\n".join(patch.text_in(file.hunks) for file in files))
            self._body_lines[note] = self._by_hash(lines - lines_of(readable_text(b"".join(headers))))
        return self._body_lines[note]

    def is_missing(self, note: TrackedNote) -> bool:
        """Return whether another replica or program has moved, deleted or replaced the note."""
        if not note.hash or note.states[-1].shared:
            return False
        if note not in self._missing:
            content = read_if_possible(self.lineage.history.root / note.path)
            self._missing[note] = content is None or not self.is_version_of(note, content)
        return self._missing[note]

    def is_version_of(self, note: TrackedNote, content: bytes) -> bool:
        if hash_of(content) in note.hashes:
            return True
        return _is_mostly_among(self.body_lines(note).values(), lines_of(readable_text(content)))

    def split_after(self, note: TrackedNote, segment: TrackedNote) -> TrackedNote:
        self._missing.pop(note, None)
        self._body_lines.pop(note, None)
        return self.lineage.split_after(note, segment.states[-1])


class _Match:
    """Compares one notice with one history."""

    def __init__(self, hashed: _HashedHistory, notice: PurgeNotice, written_at: float) -> None:
        self._hashed, self._lineage, self._notice, self._written_at = hashed, hashed.lineage, notice, written_at
        self._root = hashed.lineage.history.root
        self._last_paths = _look_up(hashed.paths, notice.last_paths)

    def _is_before_notice(self, change: int) -> bool:
        written = datetime.fromisoformat(self._lineage.records[change].time)
        return utc_stamp(written - _MAX_CLOCK_SKEW) <= self._notice.time

    def _content_before_notice(self, path: str) -> bytes | None:
        """Return the file at this path, unless it is missing or was written after the notice."""
        file = self._root / path
        return read_if_possible(file) if os.path.isfile(file) and file.stat().st_mtime <= self._written_at else None

    def _erasure(self) -> Erasure:
        def contents(path: str) -> tuple[bytes | None, bytes | None]:
            now = read_if_possible(self._root / path)
            return now, now

        return Erasure(self._lineage, contents)


class _NoteMatch(_Match):
    def __init__(self, hashed: _HashedHistory, notice: PurgeNotice, written_at: float) -> None:
        super().__init__(hashed, notice, written_at)
        self._paths, self._versions = _look_up(hashed.paths, notice.paths), _look_up(hashed.versions, notice.versions)

    def erase(self, publish: Callable[[PurgeNotice], None]) -> bool:
        """Erase the note, and return whether the history changed. `publish` sends a notice to the other replicas."""
        found = [earlier for note in [*self._lineage.notes] if (earlier := self._split_off_purged(note))]
        last_at = {note.path: note for note in sorted(self._lineage.notes, key=lambda note: note.states[-1].change)}
        found += [note for note in last_at.values() if note not in found and self._matches_by_path(note)]
        found += [note for note in self._lineage.notes if note not in found and self._matches_by_text(note)]
        mentioned = [path for path in self._last_paths - last_at.keys() if self._content_before_notice(path) is None]
        if not (found or mentioned):
            return False
        notes, erasure = self._with_predecessors(found), self._erasure()
        if follow_up := self._follow_up(notes):
            publish(follow_up)
        mentions = Mentions(self._lineage, notes, min(mentioned) if mentioned else found[0].path)
        erasure.erase_note(mentions, notes, _look_up(self._hashed.shared_lines, self._notice.lines))
        return erasure.save()

    def _split_off_purged(self, note: TrackedNote) -> TrackedNote | None:
        """Return a note's first changes as a note of their own, if only they are of the purged note.

        A history that missed one note's removal and the next one's creation tracks the two as one.
        """
        if note.hashes.isdisjoint(self._versions) and note.paths.isdisjoint(self._paths):
            return None
        *earlier, last = note.segments()
        last_may_be_purged = self._hashed.is_missing(last) if last.hash else self._notice.was_forgotten
        if last_may_be_purged or last.hashes & self._versions:
            return None
        purged = next(filter(self._matches_by_text, reversed(earlier)), None)
        return purged and self._hashed.split_after(note, purged)

    def _matches_by_path(self, note: TrackedNote) -> bool:
        if note.hash:
            is_there = note.path in self._last_paths or (note.path in self._paths and self._hashed.is_missing(note))
        else:
            is_there = note.path in self._last_paths and self._notice.was_forgotten and not note.merged_into
        was_created_twice = self._notice.has_creation and not note.states[0].before
        if not is_there or was_created_twice or not self._may_be_purged(note):
            return False
        return note.hashes.isdisjoint(_look_up(self._hashed.versions, self._notice.other_versions))

    def _matches_by_text(self, note: TrackedNote) -> bool:
        is_missing, has_version = self._hashed.is_missing(note), bool(note.hashes & self._versions)
        if not is_missing and note.paths.isdisjoint(self._paths):
            return False
        if not note.hash:
            # The purging replica may have missed this removal, and taken the note for a version of its successor.
            body = body_version(self._lineage.last_text_of(note))
            has_body = bool(body and salted(self._notice.salt, body) in self._notice.versions)
            return ((has_version and self._notice.was_forgotten) or has_body) and self._may_be_purged(note)
        lines = self._hashed.body_lines(note)
        purged_lines = _look_up(lines, self._notice.lines)
        if not has_version and not _is_mostly_among(lines.values(), purged_lines):
            return False
        if note.path in self._paths - self._last_paths and self._is_older_note(note):
            # The note that is at its path now may be a copy that lacks only the secret.
            present = lines_of(readable_text(read_if_possible(self._root / note.path) or b""))
            return is_missing or not purged_lines <= present
        return (has_version or is_missing) and self._may_be_purged(note)

    def _is_older_note(self, note: TrackedNote) -> bool:
        return not note.states[-1].shared and self._is_before_notice(note.states[0].change)

    def _may_be_purged(self, note: TrackedNote) -> bool:
        """Return whether the note is older than the notice, and is not still in the store."""
        content = self._content_before_notice(note.path) if note.hash else None
        return self._is_older_note(note) and (content is None or not self._hashed.is_version_of(note, content))

    def _with_predecessors(self, notes: list[TrackedNote]) -> list[TrackedNote]:
        """Add the notes that were merged into these, and what these were before another replica moved them."""
        missing = list(filter(self._hashed.is_missing, self._lineage.notes))
        for purged in notes:  # the list grows
            lines = {*self._hashed.body_lines(purged).values()}
            moved = (
                note
                for note in missing
                if note.hashes & purged.hashes or _is_mostly_among(self._hashed.body_lines(note).values(), lines)
            )
            merged = (note for note in self._lineage.notes if note.merged_into is purged)
            notes += [note for note in {*moved, *merged} if note not in notes and self._may_be_purged(note)]
        return notes

    def _follow_up(self, notes: list[TrackedNote]) -> PurgeNotice | None:
        """Return a notice for the versions that were written elsewhere, and that this notice lacks."""
        versions = {hash for note in notes for hash in note.hashes}
        if not versions - self._versions - {state.after for note in notes for state in note.states}:
            return None
        time, salt = self._notice.time, self._notice.salt
        lines = (line for note in notes for line in self._hashed.body_lines(note).values())
        return PurgeNotice(time, salt, versions=salted_all(salt, versions), lines=salted_all(salt, lines))


class _EntryMatch(_Match):
    def erase(self, publish: Callable[[PurgeNotice], None]) -> bool:
        """Erase the entry, and return whether the history changed. `publish` sends a notice to the other replicas."""
        ids = _look_up(self._hashed.ids, self._notice.entry_ids)
        lines = {line for hash in self._notice.lines for line in self._hashed.entry_lines.get(hash, ())}
        if not (ids or lines):
            return False
        path = min(self._last_paths or _look_up(self._hashed.paths, self._notice.paths), default="")
        present = readable_text(self._content_before_notice(path) or b"").splitlines()
        # The first lines of other entries: those that are still there, and those that this replica forgot.
        kept = _first_lines(present) | (set() if self._notice.was_forgotten else self._forgotten_here(ids))
        entry = EntryVersions(path, min(ids).partition("#^")[2] if ids else self._notice.salt)
        for text in self._texts(path, ids):
            own = {*map(entry_line, text.splitlines())}
            if kept.isdisjoint(own) and self._notice.other_versions.isdisjoint(salted_all(self._notice.salt, own)):
                entry.add(path, text.splitlines(keepends=True))
        entry.add(path, [line for line in lines if entry_line(line) not in kept])
        if not "".join(entry.texts).strip():
            return False
        if follow_up := self._follow_up(entry):
            publish(follow_up)
        erasure = self._erasure()
        erasure.erase_entry(entry)
        return erasure.save()

    def _follow_up(self, entry: EntryVersions) -> PurgeNotice | None:
        """Return a notice for the lines that were written elsewhere, and that this notice lacks."""
        notice, lines = self._notice, {entry_line(line) for text in entry.texts for line in text.splitlines()} - {""}
        written_here = {entry_line(line) for file in self._hashed.files for hunk in file.hunks for line in hunk.added}
        if salted_all(notice.salt, lines - written_here) <= notice.lines:
            return None
        paths, hashed_lines = notice.last_paths or notice.paths, salted_all(notice.salt, lines)
        return PurgeNotice(notice.time, notice.salt, paths=paths, entry_ids=notice.entry_ids, lines=hashed_lines)

    def _forgotten_here(self, ids: Collection[str]) -> set[str]:
        """Return the first lines of the entries that this replica forgot under these ids, unless they were purged."""
        forgets = (each for each in self._lineage.records.values() if each.note in ids and each.is_active_forget)
        files = (file for record in forgets for file in self._lineage.history.files(record.number))
        lines = _first_lines(line for file in files for hunk in file.hunks for line in hunk.removed)
        return {line for line in lines if salted(self._notice.salt, line) not in self._notice.versions}

    def _texts(self, path: str, ids: Collection[str]) -> Iterator[str]:
        """Yield all that this history has of the last entry with each id, and of the last with a purged line."""
        for id in ids:
            records = [r for r in self._lineage.records.values() if r.note == id and self._is_before_notice(r.number)]
            if self._notice.was_forgotten:
                last = [record for record in records if record.is_active_forget][:1] or records[:1]
            else:
                last = [record for record in records[:1] if self._notice.last_paths and not record.is_active_forget]
            for record in last + [*filter(self._wrote_a_purged_line, records)][:1]:
                versions = EntryVersions(path, id.partition("#^")[2])
                versions.follow(self._lineage, record.number)
                yield "\n".join(versions.texts)

    def _wrote_a_purged_line(self, record: ChangeRecord) -> bool:
        hunks = (hunk for file in self._lineage.history.files(record.number) for hunk in file.hunks)
        added = _first_lines(line for hunk in hunks for line in hunk.added)
        return not self._notice.lines.isdisjoint(salted_all(self._notice.salt, added))


def _first_lines(lines: Iterable[str]) -> set[str]:
    """Return the lines that start an entry, in the form that a notice hashes."""
    return {line for line in map(entry_line, lines) if line[:1].strip()}


def _is_mostly_among(own: Collection[str], lines: Collection[str]) -> bool:
    """Return whether over two thirds of the characters of `own` are in lines that `lines` has too."""
    return sum(len(line) for line in own if line in lines) * 3 > sum(map(len, own)) * 2


def _look_up(table: dict[str, str], hashes: frozenset[str]) -> set[str]:
    return {table[hash] for hash in table.keys() & hashes}
