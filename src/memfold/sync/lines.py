"""Finding the lines and entries that belong to a held or a purged note, and leaving them out of a file."""

from collections.abc import Callable, Collection

from memfold.markdown import log_file
from memfold.markdown.entries import Entry, entries_of
from memfold.markdown.index_file import IndexFile
from memfold.markdown.links import possible_targets
from memfold.markdown.note import Note
from memfold.markdown.text import as_utf8, encode_like
from memfold.storage.lineage import lines_of
from memfold.storage.purge.mentions import links_to_any
from memfold.store.view import StoreView


def text_of(content: bytes) -> str:
    """Decode a file so that `content_of` gives every byte back, even an invalid one."""
    return as_utf8(content).decode(errors="surrogateescape")


def content_of(text: str, original: bytes) -> bytes:
    return original if text == text_of(original) else encode_like(original, text.encode(errors="surrogateescape"))


def statements_of(content: bytes) -> set[str]:
    """Return the lines that tell a note from others. Its header, headings and rules may be those of a template."""
    lines = lines_of(Note("", content).body)
    return {line for line in lines if not line.startswith("#") and any(map(str.isalnum, line))}


def is_about(source: str, line: str, paths: Collection[str]) -> bool:
    """Whether a line of the index or log `source` links to one of these files."""
    if not paths or not (".md" in line or "[" in line):
        return False
    listed = () if "](" in line or "[[" in line else IndexFile(source, f"\n{line}").entries()
    return links_to_any(source, [*possible_targets(line), *(entry.path for entry in listed)], paths)


def without_items(view: StoreView, path: str, content: bytes, is_left_out: Callable[[str], bool]) -> bytes:
    """Return an index or a log without each item that has a line for which `is_left_out` is true."""
    remove = view.planner.without_events if view.reading.is_log(path) else log_file.without_events
    return content_of(remove(text_of(content), is_left_out), content)


def without_entries(path: str, content: bytes, is_left_out: Callable[[Entry], bool]) -> bytes:
    note = Note(path, as_utf8(content))
    text = note.text
    for entry in filter(is_left_out, reversed(entries_of(note))):
        text = text[: entry.start] + text[entry.end :]
    return content if text == note.text else content_of(text, content)
