"""Keep both versions of a note, an entry or another file whose changes conflict.

Their version keeps the name, since other machines already have it there. Ours becomes a copy beside it.
"""

import posixpath
from collections.abc import Callable
from itertools import count

from memfold.disclosure.visibility import is_withheld
from memfold.errors import MemfoldError
from memfold.layout.planner import Fields
from memfold.markdown.entries import Entry, entries_of, find_block_id, key_for_text
from memfold.markdown.kept_versions import MARK, copy_name, original_name, tag_for
from memfold.markdown.list_merge import ListMerger
from memfold.markdown.names import folder_of, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import encode_like
from memfold.notes.fields import field_values
from memfold.store.view import StoreView
from memfold.sync.merge.changes import File
from memfold.sync.merge.paths import is_bundle

# This leaves room for a suffix, within the 255 bytes that a file name may have.
_MAX_STEM_BYTES = 200
_KEPT_BY_ONE_EACH = {(True, False), (False, True)}


class EntryKeeper(ListMerger):
    """Merges a file of entries, and keeps both versions of an entry. `keys` has the two keys of each such pair."""

    def __init__(self) -> None:
        self.keys: list[tuple[str, str]] = []

    def merge(self, base: str, ours: str, theirs: str) -> str:
        """Keep both versions of an earlier conflict too, if each side removed the one that the other kept."""
        if "-conflict-" in base:
            old, mine, other = (
                {each.key for each in entries_of(Note("", text.encode()))} for text in (base, ours, theirs)
            )
            for copy in sorted(old):
                key = original_name(copy)
                if key and key in old and {(each in mine, each in other) for each in (key, copy)} == _KEPT_BY_ONE_EACH:
                    self.keys.append((key, copy))
        return super().merge(base, ours, theirs)

    def restores(self, text: str) -> bool:
        return any(self.name_of(text) in pair for pair in self.keys)

    def settle(self, base: str | None, ours: str, theirs: str) -> str:
        mine, other = (Entry("", None, 0, 0, 0, source) for source in (ours, theirs))
        named = find_block_id(theirs)
        key = named[1] if named else key_for_text(other.text)
        copy = copy_name(key, tag_for(ours.encode()))
        self.keys.append((key, copy))
        # An entry without a block id gets one, since its key would change with its text.
        first = theirs if named else _with_key(other, key)
        return first + "\n" * (not other.bullet) + _with_key(mine, copy)


def _with_key(entry: Entry, key: str) -> str:
    return entry.with_text(entry.text, key) + "\n"


def keep_both(view: StoreView, path: str, ours: bytes, theirs: bytes) -> tuple[File, File]:
    """Return the file to write at `path`, and the copy."""
    tag, mine, other = tag_for(ours), File(path, ours).as_note(), File(path, theirs).as_note()
    if mine and other:
        copy = _free_path(view, path, ours, copy_name)
        shared: Fields = {MARK: list(dict.fromkeys(field_values(other, MARK) + field_values(mine, MARK))) or [tag]}
        # Each version may hold lines from the other.
        private: Fields = {"visibility": "private"} if is_withheld(mine) or is_withheld(other) else {}

        def marked(note: Note, data: bytes, fields: Fields) -> bytes:
            fields = fields | shared | ({} if is_withheld(note) else private)
            return encode_like(data, view.with_fields(note, fields).encode())

        try:
            return File(path, marked(other, theirs, {})), File(copy, marked(mine, ours, _own_names(view, mine, copy)))
        except MemfoldError:
            pass  # a header cannot be edited
    # This file cannot hold a mark, so it gets the name that other sync tools give their copies.
    return File(path, theirs), File(_free_path(view, path, ours, "{}.sync-conflict-{}".format), ours)


def copy_title(title: str, copy: str) -> str:
    return f"{title} (conflict {stem_of(copy)[-6:]})"


def _own_names(view: StoreView, note: Note, copy: str) -> Fields:
    """Return the fields that give a copy its own name and title, so that neither becomes ambiguous."""
    fields: Fields = {"name": stem_of(copy)} if view.planner.one_fact and note.field("name") else {}
    return fields | ({"title": copy_title(title, copy)} if (title := note.field("title")) else {})


def _free_path(view: StoreView, path: str, content: bytes, name_for: Callable[[str, str], str]) -> str:
    # In a bundle's folder, the copy would count as an attachment.
    folder = folder_of(folder_of(path)) if is_bundle(view, path) else folder_of(path)
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    stem = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore")
    paths = (posixpath.join(folder, name_for(stem, tag_for(content + bytes(attempt))) + suffix) for attempt in count())
    return next(each for each in paths if not view.files.exists(each))
