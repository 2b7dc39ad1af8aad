"""Keeping an up-to-date copy of a store's public notes in a separate folder.

The server answers callers with a public token from this copy. It has nothing private in it, so no search result, link,
count or score can reveal anything private.
"""

from collections.abc import Iterator
from pathlib import Path

from memfold.disclosure import redact_summary
from memfold.disclosure.public import PublicView, UnclearPrivacyError, build_note
from memfold.disclosure.visibility import is_public
from memfold.errors import MemfoldError
from memfold.markdown.index_file import IndexItem
from memfold.markdown.note import DESCRIPTION_LENGTH, Note
from memfold.markdown.text import one_line, shorten
from memfold.notices import warn
from memfold.okf.conformance import INDEX
from memfold.okf.exporter.bundle import build_bundle, is_concept
from memfold.okf.exporter.leaks import Leak, LeakScanner
from memfold.okf.exporter.privacy import Privacy, PublicOptions
from memfold.okf.indexes import index_line
from memfold.okf.links import PRIVATE_PLACEHOLDER
from memfold.store.view import StoreView

_MAX_LINES_IN_NAME = 20


def update_public_copy(view: StoreView, folder: Path) -> None:
    """Write only the files that changed, so that the copy's catalog has little to reindex."""
    wanted = dict(_public_files(view))
    for file in [file for file in folder.rglob("*") if file.is_file()]:
        if file.relative_to(folder).as_posix() not in wanted:
            file.unlink()
    for path, content in wanted.items():
        file = folder / path
        if not file.is_file() or file.read_bytes() != content:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)


class _LenientPrivacy(Privacy):
    """Treats a note that would make an export fail as private, so that the other notes are still served."""

    def _note(self, path: str) -> Note:
        note = super()._note(path)
        try:
            if is_public(note):
                PublicView(note)
        except UnclearPrivacyError as error:
            warn("private-left-out", f"left out a public note: {error.cause}")
            return Note(path, b"---\nvisibility: private\n---\n")
        return note


def _public_files(view: StoreView) -> Iterator[tuple[str, bytes]]:
    try:
        privacy = _LenientPrivacy(view, PublicOptions())
    except MemfoldError as error:
        if error.code != "nothing-public":
            raise
        return
    # The bundle's own indexes would quote the lines that were left out, and `context` reads only the top one.
    index, scanner = ["# Notes\n\n"], privacy.scanner
    for path, content, origin in build_bundle(view, privacy):
        if origin and isinstance(content, bytes) and is_concept(path):
            note = _clean_concept(Note(path, content), view.files.note(origin), scanner)
            if scanner.is_clean(path) and scanner.is_clean(note.text):
                index.append(_index_line(note))
                yield path, note.data
            else:
                warn(
                    "private-left-out",
                    f"left out a public note: {redact_summary(origin)} names something private. "
                    "Run `memfold export-okf` to see what it is.",
                )
    yield INDEX, _without_leaks("".join(index), scanner).encode()


def _index_line(note: Note) -> str:
    summary = shorten(one_line(note.description), DESCRIPTION_LENGTH)
    return index_line(INDEX, IndexItem(note.path, note.field("title") or note.stem, summary))


def _clean_concept(bundled: Note, origin: Note, scanner: LeakScanner) -> Note:
    body = _without_leaks(bundled.body, scanner)
    if body == bundled.body:
        return bundled
    # These may come from a removed line, and be cut so short that the scanner misses the private name.
    doubtful = ["description", *["title"] * (bundled.field("title") != origin.field("title"))]
    return build_note(
        bundled.path, {key: item for key, item in bundled.header.tree.items() if key not in doubtful}, body
    )


def _without_leaks(text: str, scanner: LeakScanner) -> str:
    """Replace each line that has a leak. An export would fail here, but a server cannot ask anyone to fix it."""
    leaks = [leak for leak in scanner.find_leaks(text) if not leak.is_doubtful]
    if not leaks:
        return text
    lines = text.split("\n")
    wrapped = {number for leak in leaks for number in _lines_of(leak, lines, scanner)}
    return "\n".join(
        PRIVATE_PLACEHOLDER if number in wrapped or not scanner.is_clean(line) else line
        for number, line in enumerate(lines)
    )


def _lines_of(leak: Leak, lines: list[str], scanner: LeakScanner) -> range:
    """Return the indexes of the lines that a leak covers. A name can wrap over several."""
    start = leak.line - 1
    for end in range(start + 1, start + _MAX_LINES_IN_NAME + 1):
        if any(each[:2] == (1, leak.text) for each in scanner.find_leaks("\n".join(lines[start:end]))):
            return range(start, end)
    return range(0)  # the leak remains, so the whole note is left out
