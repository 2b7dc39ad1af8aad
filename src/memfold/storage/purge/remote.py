"""Apply the purges that were made through other replicas to this home's history and catalogs.

Every write does this first, under the store's lock. So all that a history holds is older than a notice that is new
to it, and a later note at the same path is never taken for the purged one.
"""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.markdown.links import path_from, possible_targets
from memfold.markdown.names import note_id, note_path
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text
from memfold.notices import warn
from memfold.storage import patch
from memfold.storage.change import hash_of
from memfold.storage.history import PURGE, FileRecord, History, header_of
from memfold.storage.homes import key_of
from memfold.storage.lineage import Lineage, TrackedNote
from memfold.storage.purge import derived_files
from memfold.storage.purge.erasure import EntryVersions, Erasure, own_words
from memfold.storage.purge.mentions import Mentions
from memfold.storage.purge.notices import HandledNotices, PurgeNotice, ReplicaFolder, salted, salted_all

# The history is hashed once for each salt. A store has one, unless its id was replaced.
_MOST_SALTS = 4


@contextmanager
def handling(folder: ReplicaFolder, history: History) -> Iterator[set[str]]:
    """Yield the names of the handled notices, to add to. No other process handles any meanwhile."""
    # The history's name survives a rename of the store. The path's is quicker to find, for the check at each operation.
    lists = [HandledNotices(key) for key in dict.fromkeys([history.file.stem, key_of(history.root)])]
    with lists[0].lock():
        handled = lists[0].names()
        yield handled
        handled &= folder.notice_names()
        for each in lists:
            if each.names() != handled:
                each.save(handled)


def apply_new_notices(folder: ReplicaFolder, history: History) -> None:
    """A notice that cannot be applied yet is tried again by the next operation."""
    with handling(folder, history) as handled:
        if not (new := folder.notice_names() - handled):
            return
        # A list of their own, so that a history which cannot be changed does not cost a new catalog each time.
        if new - (out_of_catalogs := HandledNotices(f"{history.file.stem}.catalogs")).names():
            derived_files.erase_catalogs_holding([folder.path], marks_engine=False)
            derived_files.erase(derived_files.Source(history.file.stem, folder.path.parents))
            out_of_catalogs.save(new)
        try:
            handled |= _erase_from_history(folder, new, history)
        except MemfoldError as error:
            warn(
                "not-erased",
                f"a note that was purged through another replica was NOT yet erased from this history: {error}",
            )


def _erase_from_history(folder: ReplicaFolder, names: Collection[str], history: History) -> set[str]:
    """Return the names that need no second attempt."""
    erasure, done, salts = NoticeErasure(history), set(), {folder.store_id}
    can_undo = any(record.operation != PURGE for record in history.records()[:1])
    for name in sorted(names, key=folder.written_at):
        try:
            notice = folder.notice(name)
        except OSError as error:
            warn(
                "not-erased",
                f"the purge notice {folder.path / name} cannot be read ({error.strerror}). Check its permissions.",
            )
            continue
        except ValueError as error:
            warn("not-erased", f"skipped the purge notice {folder.path / name}: {error}. Repeat that purge here.")
        else:
            if notice.salt in salts or len(salts) < _MOST_SALTS:
                salts.add(notice.salt)
                erasure.apply(notice, folder.written_at(name))
        done.add(name)
    if done and can_undo:
        about = {"id": os.urandom(8).hex(), "time": utc_stamp(datetime.now(UTC)), "operation": PURGE}
        history.record(about | {"note": "", "undoes": None})  # a bare `undo` stops here
    return done


# How far the clocks of two replicas may differ. It matters only for a notice that is applied a second time.
_CLOCK_ERROR = timedelta(hours=1)


def note_lines(text: str) -> set[str]:
    """Return a note's lines in the form that a notice hashes."""
    return {line.strip() for line in text.splitlines()} - {"", "---"}


def entry_line(line: str) -> str:
    """Return an entry's line in the form that a notice hashes. It is empty for a heading or a blank line."""
    words = "" if line.startswith("#") else own_words(line)
    return f" {words}" if words and line[0].isspace() else words


def body_version(content: bytes) -> str | None:
    """Return what a note keeps when it is forgotten and then saved again."""
    return hash_of(Note("", content).body.strip().encode(errors="surrogateescape") or None)


class NoticeErasure:
    def __init__(self, history: History) -> None:
        self._history = history
        self._hashed: dict[str, _HashedHistory] = {}

    def apply(self, notice: PurgeNotice, written_at: float) -> None:
        if notice.salt not in self._hashed:
            self._hashed[notice.salt] = _HashedHistory(self._history, notice.salt)
        if _Match(self._hashed[notice.salt], notice, written_at).erase():
            self._hashed.clear()


class _HashedHistory:
    """A history's paths, versions, ids and lines by their salted hashes. Each table is made when first needed."""

    def __init__(self, history: History, salt: str) -> None:
        self.lineage, self.salt = Lineage(history), salt

    def _by_hash(self, texts: Iterable[str]) -> dict[str, str]:
        return {salted(self.salt, text): text for text in set(texts)}

    @cached_property
    def _files(self) -> list[FileRecord]:
        return [file for files in self.lineage.history.all_files().values() for file in files]

    @cached_property
    def paths(self) -> dict[str, str]:
        """Includes the notes of which this history has only a line in an index or a log."""
        links = ((f.path, each) for f in self._files if f.shared for each in possible_targets(patch.text_in(f.hunks)))
        linked = (note_path(note_id(path_from(source, target))) for source, target in links)
        return self._by_hash([*linked, *(file.path for file in self._files)])

    @cached_property
    def versions(self) -> dict[str, str]:
        return self._by_hash(version for note in self.lineage.notes for version in note.hashes)

    @cached_property
    def ids(self) -> dict[str, str]:
        return self._by_hash(record.note for record in self.lineage.records.values())

    @cached_property
    def shared_lines(self) -> dict[str, str]:
        return self._by_hash(note_lines("\n".join(patch.text_in(f.hunks) for f in self._files if f.shared)))

    @cached_property
    def entry_lines(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for line in {line for file in self._files for hunk in file.hunks for line in hunk.removed + hunk.added}:
            found.setdefault(salted(self.salt, entry_line(line)), set()).add(line)
        return found

    @cached_property
    def vanished(self) -> dict[TrackedNote, dict[str, str]]:
        """The body's lines of each note that left its path through another replica or program."""
        found = {}
        for note in (note for note in self.lineage.notes if note.hash and not note.states[-1].shared):
            content = _content(self.lineage.history.root / note.path)
            if content is None or not self.is_version_of(note, content):
                found[note] = self._by_hash(self.body_lines(note))
        return found

    def is_version_of(self, note: TrackedNote, content: bytes) -> bool:
        return hash_of(content) in note.hashes or _is_mostly_among(
            self.body_lines(note), note_lines(readable_text(content))
        )

    def body_lines(self, note: TrackedNote) -> set[str]:
        """Short notes of one name have much the same header, so it tells nothing."""
        files = [file for state in note.states for file in self.lineage.history.files(state.change, state.path)]
        headers = (file.header if file.after else header_of(patch.revert(None, file.hunks)) for file in files)
        text = "\n".join(patch.text_in(file.hunks) for file in files)
        return note_lines(text) - note_lines(readable_text(b"".join(headers)))


class _Match:
    def __init__(self, hashed: _HashedHistory, notice: PurgeNotice, written_at: float) -> None:
        self._hashed, self._lineage, self._notice, self._written_at = hashed, hashed.lineage, notice, written_at
        self._root = hashed.lineage.history.root
        self._paths, self._last_paths = _found(hashed.paths, notice.paths), _found(hashed.paths, notice.last_paths)
        self._versions = _found(hashed.versions, notice.versions)

    def erase(self) -> bool:
        """Return whether the history may have changed."""
        return self._erase_entry() if self._notice.entry_ids else self._erase_note()

    def _erase_note(self) -> bool:
        last_at = {note.path: note for note in sorted(self._lineage.notes, key=lambda note: note.states[-1].change)}
        found = [note for note in last_at.values() if self._is_it_by_path(note)]
        found += [note for note in self._lineage.notes if note not in found and self._is_it_by_text(note)]
        found = [note for note in found if self._may_be_purged(note)]
        listed = [path for path in self._last_paths if path not in last_at and self._unchanged(path) is None]
        if not (found or listed):
            return False
        parts, erasure = self._with_predecessors(found), self._erasure()
        mentions = Mentions(self._lineage, parts, min(listed) if listed else found[0].path)
        erasure.erase_note(mentions, parts, _found(self._hashed.shared_lines, self._notice.lines))
        erasure.save()
        return True

    def _with_predecessors(self, parts: list[TrackedNote]) -> list[TrackedNote]:
        """Add the notes that were merged into these, and what they were before another replica moved them."""
        for part in parts:  # it grows
            lines = self._hashed.body_lines(part)
            moved = (
                note
                for note, own in self._hashed.vanished.items()
                if note.hashes & part.hashes or _is_mostly_among({*own.values()}, lines)
            )
            merged = (note for note in self._lineage.notes if note.merged_into is part)
            parts += [note for note in {*moved, *merged} if note not in parts and self._may_be_purged(note)]
        return parts

    def _is_it_by_path(self, note: TrackedNote) -> bool:
        if note.hash:
            is_there = note.path in self._last_paths or (note.path in self._paths and note in self._hashed.vanished)
        else:
            is_there = note.path in self._last_paths and self._notice.was_forgotten and not note.merged_into
        was_created_twice = self._notice.has_creation and not note.states[0].before
        if not is_there or was_created_twice:
            return False
        return note.hashes.isdisjoint(_found(self._hashed.versions, self._notice.other_versions))

    def _is_it_by_text(self, note: TrackedNote) -> bool:
        lines = self._hashed.vanished.get(note)
        if lines is None and note.paths.isdisjoint(self._paths):
            return False
        # The purging replica may not know that this one forgot the note, and take it for a version of its successor.
        if note.hashes & self._versions and (note.hash or self._notice.was_forgotten):
            return True
        if not note.hash:
            body = body_version(self._lineage.last_text_of(note))
            return bool(body and salted(self._notice.salt, body) in self._notice.versions)
        return _is_mostly_among({*(lines or {}).values()}, _found(lines or {}, self._notice.lines))

    def _may_be_purged(self, note: TrackedNote) -> bool:
        if note.states[-1].shared or not self._is_before_notice(note.states[0].change):
            return False
        content = self._unchanged(note.path) if note.hash else None
        return content is None or not self._hashed.is_version_of(note, content)

    def _erase_entry(self) -> bool:
        ids = _found(self._hashed.ids, self._notice.entry_ids)
        lines = {line for hash in self._notice.lines for line in self._hashed.entry_lines.get(hash, ())}
        if not (ids or lines):
            return False
        path = min(self._last_paths, default="")
        kept = {*map(entry_line, readable_text(self._unchanged(path) or b"").splitlines())}
        kept = {line for line in kept if line[:1].strip()}  # the first lines of the entries that are still there
        kept |= set() if self._notice.was_forgotten else self._forgotten_here(ids)
        entry = EntryVersions(path, min(ids).partition("#^")[2] if ids else self._notice.salt)
        for text in self._wordings(path, ids):
            own = {*map(entry_line, text.splitlines())}
            if kept.isdisjoint(own) and self._notice.other_versions.isdisjoint(salted_all(self._notice.salt, own)):
                entry.add(path, text.splitlines(keepends=True))
        entry.add(path, [line for line in lines if entry_line(line) not in kept])
        if not "".join(entry.texts).strip():
            return False
        erasure = self._erasure()
        erasure.erase_entry(entry)
        erasure.save()
        return True

    def _forgotten_here(self, ids: Collection[str]) -> set[str]:
        """Return the lines of the entries that had these ids before the purged one, unless it repeated them."""
        forgets = (each for each in self._lineage.records.values() if each.note in ids and each.is_active_forget)
        files = (file for record in forgets for file in self._lineage.history.files(record.number))
        lines = {entry_line(line) for file in files for hunk in file.hunks for line in hunk.removed}
        return {
            line for line in lines if line[:1].strip() and salted(self._notice.salt, line) not in self._notice.versions
        }

    def _wordings(self, path: str, ids: Collection[str]) -> Iterator[str]:
        """Yield all that this history has of the entry that last had each id."""
        for id in ids:
            records = [r for r in self._lineage.records.values() if r.note == id and self._is_before_notice(r.number)]
            forgets = [record for record in records if record.is_active_forget]
            last = forgets[0] if forgets and self._notice.was_forgotten else next(iter(records), None)
            if last and (self._notice.was_forgotten or not last.is_active_forget):
                versions = EntryVersions(path, id.partition("#^")[2])
                versions.follow(self._lineage, last.number)
                yield "\n".join(versions.texts)

    def _is_before_notice(self, change: int) -> bool:
        written = datetime.fromisoformat(self._lineage.records[change].time)
        return utc_stamp(written - _CLOCK_ERROR) <= self._notice.time

    def _unchanged(self, path: str) -> bytes | None:
        """Return the file at this path, unless it is missing or was written after the notice."""
        file = self._root / path
        return file.read_bytes() if os.path.isfile(file) and file.stat().st_mtime <= self._written_at else None

    def _erasure(self) -> Erasure:
        def contents(path: str) -> tuple[bytes | None, bytes | None]:
            now = _content(self._root / path)
            return now, now

        return Erasure(self._lineage, contents)


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if os.path.isfile(file) else None


def _is_mostly_among(own: set[str], lines: set[str]) -> bool:
    return sum(map(len, own & lines)) * 3 > sum(map(len, own)) * 2


def _found(table: dict[str, str], hashes: frozenset[str]) -> set[str]:
    return {table[hash] for hash in table.keys() & hashes}
