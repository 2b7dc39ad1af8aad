"""A store's public notes as a bundle of their own, kept up to date in a folder.

Whoever may see only public notes is answered from that bundle. It holds nothing private, so neither can a hit, a link,
a count or a score that comes from it.
"""

from collections.abc import Iterator
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.exchange.bundling import bundle_of
from memfold.exchange.leaks import Scanner
from memfold.exchange.privacy import Choice, Privacy
from memfold.layouts.okf.linking import WITHHELD
from memfold.layouts.planner import Planner
from memfold.markdown.note import Note


def mirror(planner: Planner, folder: Path) -> None:
    """Only the files that differ are written, so that the copy's catalog has little to do."""
    wanted = dict(_public_files(planner))
    for file in [file for file in folder.rglob("*") if file.is_file()]:
        if file.relative_to(folder).as_posix() not in wanted:
            file.unlink()
    for path, content in wanted.items():
        file = folder / path
        if not file.is_file() or file.read_bytes() != content:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)


def _public_files(planner: Planner) -> Iterator[tuple[str, bytes]]:
    try:
        privacy = Privacy(planner, Choice())
    except MemfoldError as error:
        if error.code != "nothing-public":
            raise
        return
    for path, content, _ in bundle_of(planner, privacy):
        if isinstance(content, bytes) and privacy.scanner.is_clean(path):
            text = _without_leaks(Note(path, content), privacy.scanner)
            if privacy.scanner.is_clean(text):
                yield path, text.encode()


def _without_leaks(note: Note, scanner: Scanner) -> str:
    """An export would fail on these lines. A server has no one to ask, and leaves them out."""
    lines = note.body.split("\n")
    for leak in scanner.leaks_in(note.body):
        if not leak.is_doubtful and leak.line <= len(lines):
            lines[leak.line - 1] = WITHHELD
    return note.text[: note.header.body_start] + "\n".join(lines)
