"""A store's public notes as a bundle of their own, kept up to date in a folder.

Whoever may see only public notes is answered from that bundle. It holds nothing private, so neither can a hit, a link,
a count or a score that comes from it.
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
from memfold.okf.exporter.bundle import bundle_of, is_concept
from memfold.okf.exporter.leaks import Leak, Scanner
from memfold.okf.exporter.privacy import Choice, Privacy
from memfold.okf.indexes import line_for
from memfold.okf.links import WITHHELD
from memfold.store.view import StoreView

_MOST_LINES_OF_A_NAME = 20


def update_public_copy(view: StoreView, folder: Path) -> None:
    """Only the files that differ are written, so that the copy's catalog has little to do."""
    wanted = dict(_public_files(view))
    for file in [file for file in folder.rglob("*") if file.is_file()]:
        if file.relative_to(folder).as_posix() not in wanted:
            file.unlink()
    for path, content in wanted.items():
        file = folder / path
        if not file.is_file() or file.read_bytes() != content:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)


class _Lenient(Privacy):
    """A public note that would stop an export counts as private, so that the others are still served."""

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
        privacy = _Lenient(view, Choice())
    except MemfoldError as error:
        if error.code != "nothing-public":
            raise
        return
    # The bundle's own indexes would quote the lines that were left out, and `context` reads only the top one.
    index, scanner = ["# Notes\n\n"], privacy.scanner
    for path, content, origin in bundle_of(view, privacy):
        if origin and isinstance(content, bytes) and is_concept(path):
            note = _concept(Note(path, content), view.files.note(origin), scanner)
            if scanner.is_clean(path) and scanner.is_clean(note.text):
                index.append(_index_line(note))
                yield path, note.data
            else:
                warn(
                    "private-left-out",
                    f"left out a public note: {redact_summary(origin)} names something private. "
                    "`memfold export-okf` says what.",
                )
    yield INDEX, _without_leaks("".join(index), scanner).encode()


def _index_line(note: Note) -> str:
    hook = shorten(one_line(note.description), DESCRIPTION_LENGTH)
    return line_for(INDEX, IndexItem(note.path, note.field("title") or note.stem, hook))


def _concept(bundled: Note, origin: Note, scanner: Scanner) -> Note:
    body = _without_leaks(bundled.body, scanner)
    if body == bundled.body:
        return bundled
    # These may have been made from such a line, and cut short where the scanner no longer knows the name.
    doubtful = ["description", *["title"] * (bundled.field("title") != origin.field("title"))]
    return build_note(
        bundled.path, {key: item for key, item in bundled.header.tree.items() if key not in doubtful}, body
    )


def _without_leaks(text: str, scanner: Scanner) -> str:
    """An export would fail on these lines. A server has no one to ask, and leaves them out."""
    leaks = [leak for leak in scanner.leaks_in(text) if not leak.is_doubtful]
    if not leaks:
        return text
    lines = text.split("\n")
    wrapped = {number for leak in leaks for number in _lines_of(leak, lines, scanner)}
    return "\n".join(
        WITHHELD if number in wrapped or not scanner.is_clean(line) else line for number, line in enumerate(lines)
    )


def _lines_of(leak: Leak, lines: list[str], scanner: Scanner) -> range:
    """A name can run over several."""
    start = leak.line - 1
    for end in range(start + 1, start + _MOST_LINES_OF_A_NAME + 1):
        if any(each[:2] == (1, leak.text) for each in scanner.leaks_in("\n".join(lines[start:end]))):
            return range(start, end)
    return range(0)  # the text stays unclean, so its note is left out whole
