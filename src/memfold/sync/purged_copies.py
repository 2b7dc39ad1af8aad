"""Finding, in this machine's store and history, the note or entry that another machine has purged.

A file that says something else by now is purged only if this machine made that edit. Another machine's later version
may be a new note under the old name, which only that machine can tell. It then sends a notice of its own.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from memfold.markdown.entries import Entry, entries_of
from memfold.markdown.kept_versions import originals_of
from memfold.markdown.names import is_markdown, note_id
from memfold.markdown.note import Note
from memfold.markdown.text import as_utf8
from memfold.storage import patch
from memfold.storage.change import hash_of
from memfold.storage.history import SYNC, FileState, header_of
from memfold.storage.lineage import Lineage, SimilarLines, TrackedNote, lines_of
from memfold.storage.purge import derived_files
from memfold.storage.purge.copies import Target
from memfold.storage.purge.erasure import EntryVersions, Erasure
from memfold.storage.purge.mentions import Mentions
from memfold.storage.purge.remote import entry_line
from memfold.store.view import StoreView
from memfold.sync.files import LocalFiles
from memfold.sync.git import Repository
from memfold.sync.lines import statements_of, text_of
from memfold.sync.notices import Purged, first_line_of
from memfold.sync.trees import Tree, differing


class PurgedCopies:
    """Compares one notice with a store as it is now. After each purge, the caller makes a new one."""

    def __init__(
        self, view: StoreView, local: LocalFiles, purged: Purged, base: dict[str, bytes] | None, remote: Tree
    ) -> None:
        """`base` has the base's files at the notice's paths. It is None in a store's first sync."""
        self._view, self._local, self._purged = view, local, purged
        self._base, self._is_first_sync = base or {}, base is None
        self._lineage = Lineage(view.history())
        self._notes = [note for note in self._lineage.notes if not note.states[-1].shared]
        self._present = {note.path: note for note in self._notes if note.hash and self._lineage.is_present(note)}
        self._base_versions = {hash_of(content) for content in self._base.values() if purged.is_text_of(content)}
        self._only_here = differing(local.blobs, remote) & local.blobs.keys()

    def targets(self) -> Iterator[Target]:
        if self._purged.notice.entry_ids:
            yield from self._entries()
            return
        # An attachment is purged with its note.
        notes_first = sorted(self._local.blobs, key=lambda path: (not is_markdown(path), path))
        yield from (Target(path) for path in notes_first if self._is_purged_file(path))
        for note in self._notes:
            if not self._lineage.is_present(note) and not note.merged_into and self._is_purged_past(note):
                yield Target(note.path, None, note.states[-1].change)

    def _content(self, path: str) -> bytes:
        return self._view.files.original(path, limited=False) or b""

    def _is_purged_file(self, path: str) -> bool:
        purged, note = self._purged, self._present.get(path)
        is_known = any(map(purged.had_path, note.paths if note else [path]))
        # In a first sync, a file that both sides have was saved again after the purge.
        is_candidate = path in self._only_here or (is_known and not self._is_first_sync)
        if not is_candidate or self._view.reading.is_reserved(path):
            return False
        content = self._content(path)
        if (is_known and purged.is_text_of(content)) or purged.is_conflict_copy(path):
            return True
        if note and any(map(self._is_purged_version, note.states)):
            return self._descends_from_purged(note) or self._reads_like_purged(note, content)
        if self.was_made_here(path):
            return False
        if path in self._base:  # another program has edited it
            return hash_of(self._base[path]) in self._base_versions or (not note and purged.was_taken_from(path))
        is_note = is_markdown(path) and not self._view.reading.has_entries(path)
        return is_note and self._has_left_its_path and purged.is_text_of(content)

    def _reads_like_purged(self, note: TrackedNote, content: bytes) -> bool:
        """Whether a file has a line of the purged note, or a rewording of one. The history has those in clear."""
        headers = lines_of(text_of(header_of(content)))
        purged_lines = filter(self._purged.had_line, lines_of(self._lineage.text_of([note])) - headers)
        statements = statements_of(content)
        return any(map(self._purged.had_line, statements)) or any(
            map(SimilarLines(statements).contains, filter(_is_sentence, purged_lines))
        )

    @cached_property
    def _has_left_its_path(self) -> bool:
        """Whether the note is gone from where it was, so that another program or a sync may have moved it."""
        versions = ((path, hash_of(content)) for path, content in self._base.items())
        if any(hash in self._base_versions and path not in self._local.blobs for path, hash in versions):
            return True
        missing = (note for note in self._notes if self._purged.had_path(note.path) and note.path not in self._present)
        return any(map(self._is_purged_past, missing))

    def was_made_here(self, path: str) -> bool:
        """Whether the note at this path was created on this machine, as far as that can be told."""
        if note := self._present.get(path):
            return not note.states[0].before and not self._is_sync(note.states[0])
        return path in self._local.blobs and self._purged.was_taken_from(path) and not self._purged.had_path(path)

    def _is_sync(self, state: FileState) -> bool:
        return self._lineage.records[state.change].operation == SYNC

    def _is_purged_version(self, state: FileState) -> bool:
        return any(self._is_purged_hash(state.path, hash) for hash in (state.before, state.after))

    def _is_purged_hash(self, path: str, hash: str | None) -> bool:
        return self._purged.had_path(path) and (hash in self._base_versions or self._purged.had_version(hash))

    def _descends_from_purged(self, note: TrackedNote) -> bool:
        """Whether the note was once a purged version, and only this machine has changed it since."""
        descends = False
        for state in note.states:
            descends |= self._is_purged_hash(state.path, state.before)
            if state.after:
                descends = self._is_purged_hash(state.path, state.after) or (descends and not self._is_sync(state))
        return descends

    def _is_purged_past(self, note: TrackedNote) -> bool:
        """Whether a note that only the history still has is the purged one. A sync may have brought it elsewhere."""
        is_known = any(map(self._purged.had_path, note.paths))
        if not (is_known or self._is_sync(note.states[-1])):
            return False
        last = self._lineage.last_text_of(note)
        if is_known:
            return self._descends_from_purged(note) or self._purged.is_text_of(last)
        return self._purged.had_version(hash_of(last))

    def _entries(self) -> Iterator[Target]:
        reading = self._view.reading
        for path in filter(reading.has_entries, sorted(self._local.blobs)):
            if self._purged.had_path(path) or path in self._only_here:
                entries = entries_of(Note(path, as_utf8(self._content(path))))
                yield from (Target(path, each.key) for each in entries if self._is_purged_entry(path, each))

    def _is_purged_entry(self, path: str, entry: Entry) -> bool:
        purged = self._purged
        if purged.had_line(first_line_of(entry)):
            return True
        if not purged.had_path(path) or self.is_new_namesake(path, entry):
            return False
        if any(map(purged.was_taken_from, originals_of(f"{note_id(path)}#^{entry.key}"))):
            return True
        base = entries_of(Note(path, as_utf8(self._base.get(path, b""))))
        earlier = [each for each in base if each.key == entry.key]
        if earlier and first_line_of(earlier[0]) == first_line_of(entry) and not self._was_taken(path, entry):
            return False
        if any(purged.had_line(first_line_of(each)) for each in earlier):
            return True
        versions = EntryVersions(path, entry.key)
        versions.add(path, entry.source.splitlines(keepends=True))
        versions.follow(self._lineage, None)
        return any(purged.had_line(entry_line(line)) for text in versions.texts for line in text.splitlines()[:1])

    def _was_taken(self, path: str, entry: Entry) -> bool:
        return self._purged.was_taken_from(f"{note_id(path)}#^{entry.key}")

    def is_new_namesake(self, path: str, entry: Entry) -> bool:
        """Whether this machine forgot the entry that had this one's id, and then saved this one."""
        if not self._was_taken(path, entry):
            return False
        id = f"{note_id(path)}#^{entry.key}"
        own = [record for record in self._lineage.records.values() if record.note == id and record.is_active_write]
        return any(record.operation == "forget" for record in own[1:])

    def erase_from_history(self) -> None:
        """Erase what no purge reaches: a forgotten entry, or the versions of a note that a sync has replaced."""
        history = self._lineage.history

        def contents(path: str) -> tuple[bytes | None, bytes | None]:
            now = self._view.files.original(path, limited=False)
            return now, now

        erasure = Erasure(self._lineage, contents)
        if self._purged.notice.entry_ids:
            for path, lines in self._purged_lines(erasure).items():
                versions = EntryVersions(path, self._purged.notice.salt)
                versions.add(path, lines)
                erasure.erase_entry(versions)
        for note in self._notes:
            replaced = [state for state in note.states if self._is_purged_hash(state.path, state.before)]
            if replaced and not self._is_purged_hash(note.path, note.hash):
                earlier = [self._lineage.split_after(note, replaced[-1]) if replaced[-1] != note.states[-1] else note]
                erasure.erase_note(Mentions(self._lineage, earlier, earlier[0].path), earlier, ())
        if not self._purged.notice.entry_ids:
            erasure.erase_items(self._purged.is_listing)
        if erasure.save():
            derived_files.erase_catalogs_holding([history.root / "any.md"])

    def _purged_lines(self, erasure: Erasure) -> dict[str, list[str]]:
        """Return the purged lines that the history has, by the path of their file."""
        found: dict[str, list[str]] = {}
        for file in (file for files in erasure.files.values() for file in files):
            if self._view.reading.has_entries(file.path):
                lines = patch.text_in(file.hunks).splitlines(keepends=True)
                found.setdefault(file.path, []).extend(
                    each for each in lines if self._purged.had_line(entry_line(each))
                )
        return {path: lines for path, lines in found.items() if lines}


def _is_sentence(line: str) -> bool:
    """Whether a line says enough for a similar one to be a rewording. A heading or a header's field does not."""
    return not re.match(r"#|\w+:\s", line) and len(line.split()) > 3


def base_files(repository: Repository, purged: Purged, base: Tree) -> dict[str, bytes]:
    """Return the content of the base's files at the paths that a notice names."""
    blobs = {path: blob for path, blob in base.items() if purged.had_path(path)}
    contents = repository.read(blobs.values())
    return {path: contents[blob] for path, blob in blobs.items() if blob in contents}
