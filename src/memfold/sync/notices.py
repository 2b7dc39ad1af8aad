"""Describing a purged note or entry in a notice of salted hashes, and recognising it by that notice.

The notice has the format of those that replicas leave each other. Here `last_paths` are the files, and `entry_ids` the
entries, that the purging machine takes out of the remote whatever they hold by then. A line with a secret was never
sent, so it is left out, and no guess at it can be tested.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from memfold.markdown.dates import utc_stamp
from memfold.markdown.entries import Entry, entries_of
from memfold.markdown.kept_versions import originals_of
from memfold.markdown.names import is_markdown, note_id, note_path
from memfold.markdown.note import Note
from memfold.markdown.text import as_utf8
from memfold.secrets import secrets_in
from memfold.storage.change import hash_of
from memfold.storage.history import header_of
from memfold.storage.lineage import Lineage, lines_of
from memfold.storage.purge.copies import Target
from memfold.storage.purge.erasure import EntryVersions
from memfold.storage.purge.notices import PurgeNotice, salted, salted_all
from memfold.storage.purge.remote import body_version, entry_line
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView
from memfold.sync.git import Repository
from memfold.sync.lines import is_about, statements_of, text_of, without_entries, without_items
from memfold.sync.trees import Tree, differing, with_changes


class PurgeDescription(NamedTuple):
    """What is purged, in clear. The fields are those of a notice."""

    paths: set[str]
    last_paths: set[str]
    versions: set[str]
    lines: set[str]
    entry_ids: set[str]

    def notice(self) -> PurgeNotice:
        salt = os.urandom(8).hex()
        hashed = {name: salted_all(salt, texts) for name, texts in self._asdict().items()}
        return PurgeNotice(utc_stamp(datetime.now(UTC)), salt)._replace(**hashed)  # type: ignore[arg-type]

    def beyond(self, notice: PurgeNotice) -> "PurgeDescription | None":
        """Return what a received notice lacks, for the machines that know the note only in those versions."""
        versions = {each for each in self.versions if salted(notice.salt, each) not in notice.versions}
        lines = {each for each in self.lines if salted(notice.salt, each) not in notice.lines}
        is_news = lines if self.entry_ids else versions
        # Without `last_paths` it matches by text alone, and never a note that has taken the name since.
        return self._replace(last_paths=set(), versions=versions, lines=lines) if is_news else None


def describe(
    tx: Transaction, lineage: Lineage, target: Target, synced: Callable[[str], list[bytes]]
) -> PurgeDescription:
    """Describe the purge that `tx` has planned. `synced` returns the versions of a file that the remote may have."""
    found = (_describe_entry if target.key else _describe_note)(tx, lineage, target, synced)
    return found._replace(lines={line for line in found.lines if line and not secrets_in(line)})


def _describe_note(
    tx: Transaction, lineage: Lineage, target: Target, synced: Callable[[str], list[bytes]]
) -> PurgeDescription:
    change = tx.change
    deleted = {
        edit.path: change.original(edit.path, limited=False) or b"" for edit in change.edits if edit.content is None
    }
    notes = target.notes_in(lineage, deleted.get(target.path, b""))
    paths = {target.path, *deleted}.union(*(note.paths for note in notes))
    hashes = {hash for note in notes for hash in note.hashes}
    of_others = {hash for note in lineage.notes if note not in notes and note.paths & paths for hash in note.hashes}

    def is_the_note(path: str, content: bytes) -> bool:
        return hash_of(content) in hashes or not (change.exists(path) or hash_of(content) in of_others)

    remote = [(path, content) for path in paths for content in synced(path) if is_the_note(path, content)]
    contents = [*deleted.values(), *(lineage.last_text_of(note) for note in notes if not note.hash)]
    contents += [content for _, content in remote]
    text = "\n\n".join([lineage.text_of(notes), *(text_of(content) for content in contents if b"\0" not in content)])
    if secrets_in(text):
        hashes, contents = set(), [content for content in contents if not secrets_in(text_of(content))]
    versions = hashes | {
        each for content in contents if content for each in (hash_of(content), body_version(content)) if each
    }
    lists = (edit.path for edit in change.edits if tx.reading.is_reserved(edit.path))
    lines = lines_of(text).union(*(_removed_lines(tx, path, str.strip) for path in lists))
    return PurgeDescription(paths, {path for path, _ in remote}, versions, lines, set())


def _describe_entry(
    tx: Transaction, lineage: Lineage, target: Target, synced: Callable[[str], list[bytes]]
) -> PurgeDescription:
    versions = EntryVersions(target.path, str(target.key))
    versions.follow(lineage, target.change)
    paths = {target.path, *(edit.path for edit in tx.change.edits)}
    lines = {entry_line(line) for text in versions.texts for line in text.splitlines()}
    lines.update(*(_removed_lines(tx, path, entry_line) for path in paths))
    remote = [entry for content in synced(target.path) for entry in entries_of(Note(target.path, as_utf8(content)))]
    own = [
        entry for entry in remote if first_line_of(entry) in lines or (entry.key == target.key and not target.change)
    ]
    lines.update(entry_line(line) for entry in own for line in entry.source.splitlines())
    # Another entry may say the same, and stays.
    lines -= {entry_line(line) for path in paths for line in text_of(tx.change.read(path) or b"").splitlines()}
    ids = {f"{note_id(target.path)}#^{entry.key}" for entry in own if entry.has_block_id}
    return PurgeDescription(paths, ids, set(), lines, ids or {target.path})


def _removed_lines(tx: Transaction, path: str, form: Callable[[str], str]) -> set[str]:
    old, new = (text_of(read(path) or b"").splitlines() for read in (tx.change.original, tx.change.read))
    return {*map(form, old)} - {*map(form, new)}


def first_line_of(entry: Entry) -> str:
    return entry_line(entry.source.splitlines()[0])


class Purged:
    """Recognises what a notice describes."""

    def __init__(self, notice: PurgeNotice) -> None:
        self.notice = notice

    def _is_among(self, text: str | None, hashes: frozenset[str]) -> bool:
        return bool(text) and salted(self.notice.salt, str(text)) in hashes

    def had_path(self, path: str) -> bool:
        return self._is_among(path, self.notice.paths)

    def was_taken_from(self, place: str) -> bool:
        """Whether the purging machine takes this file or entry out of the remote, whatever it holds."""
        return self._is_among(place, self.notice.last_paths)

    def had_version(self, hash: str | None) -> bool:
        return self._is_among(hash, self.notice.versions)

    def had_line(self, line: str) -> bool:
        return self._is_among(line, self.notice.lines)

    def shares_text_with(self, content: bytes) -> bool:
        """Whether a file has a line of the note's body, or its title or description."""
        naming = (line for line in lines_of(text_of(header_of(content))) if line.startswith(("title:", "description:")))
        return self.had_version(hash_of(content)) or any(map(self.had_line, (*statements_of(content), *naming)))

    def is_text_of(self, content: bytes) -> bool:
        """Whether a file is a version of the note, or over two thirds of its text is the note's."""
        if self.had_version(hash_of(content)) or self.had_version(body_version(content)):
            return True
        lines = statements_of(content)
        return sum(len(line) for line in lines if self.had_line(line)) * 3 > sum(map(len, lines)) * 2

    def is_entry(self, path: str, entry: Entry) -> bool:
        id = f"{note_id(path)}#^{entry.key}"
        return self.had_line(first_line_of(entry)) or any(map(self.was_taken_from, [id, *originals_of(id)]))

    def is_conflict_copy(self, path: str) -> bool:
        """Whether a sync kept this file as the second version of a purged one."""
        originals = [*map(note_path, originals_of(note_id(path))), re.sub(r"\.sync-conflict-\w+", "", path)]
        return any(original != path and self.was_taken_from(original) for original in originals)

    def is_listing(self, line: str) -> bool:
        """Whether this is one of the note's lines in an index or a log. A line without a link may be anyone's."""
        return ("[" in line or ".md" in line) and self.had_line(line.strip())

    def also_taken_from(self, paths: Iterable[str]) -> PurgeNotice:
        return self.notice._replace(last_paths=self.notice.last_paths | salted_all(self.notice.salt, paths))


def without_purged(view: StoreView, repository: Repository, purged: Purged, tree: Tree, base: Tree) -> Tree:
    """Return a tree without what a notice describes. Files that differ from `base` may be where it was moved to."""
    reading = view.reading
    changed = {path for path in differing(tree, base) & tree.keys() if is_markdown(path)}
    known = set(filter(purged.had_path, tree))
    contents = repository.read({tree[path] for path in known | changed})

    def content_at(path: str) -> bytes:
        return contents.get(tree[path], b"")

    if purged.notice.entry_ids:
        files = {path: content_at(path) for path in known | set(filter(reading.has_entries, changed))}
        kept = {path: without_entries(path, data, partial(purged.is_entry, path)) for path, data in files.items()}
        return tree | {path: repository.add(data) for path, data in kept.items() if data != files[path]}
    gone = {path for path in known if purged.was_taken_from(path) or purged.is_text_of(content_at(path))}
    new = [path for path in changed - base.keys() if not (reading.is_reserved(path) or reading.has_entries(path))]
    has_moved = sum(map(purged.was_taken_from, known)) < len(purged.notice.last_paths)
    gone.update(
        path for path in new if purged.was_taken_from(path) or (has_moved and purged.shares_text_with(content_at(path)))
    )
    gone.update([path for path in new if purged.is_conflict_copy(path)])
    return without_files(view, repository, tree, gone, purged.is_listing)


def without_files(
    view: StoreView, repository: Repository, tree: Tree, paths: Collection[str], is_purged: Callable[[str], bool]
) -> Tree:
    """Return a tree without these files, their index and log lines, and any others for which `is_purged` is true."""
    lists = {path: blob for path, blob in tree.items() if view.reading.is_reserved(path)}
    contents, kept = repository.read(lists.values()), with_changes(tree, dict.fromkeys(paths))

    def cleaned(path: str, content: bytes) -> bytes:
        return without_items(view, path, content, lambda line: is_about(path, line, paths) or is_purged(line))

    for path, blob in lists.items():
        if blob in contents and (content := cleaned(path, contents[blob])) != contents[blob]:
            kept[path] = repository.add(content)
    return kept
