"""A store's public notes as a bundle of their own, kept up to date in a folder.

Whoever may see only public notes is answered from that bundle. It holds nothing private, so neither can a hit, a link,
a count or a score that comes from it.
"""

from collections.abc import Iterator
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.exchange.bundling import bundle_of, is_concept
from memfold.exchange.leaks import Leak, Scanner
from memfold.exchange.privacy import Choice, Privacy
from memfold.layouts.okf.linking import WITHHELD
from memfold.layouts.okf.listings import indexes_for
from memfold.layouts.planner import Planner
from memfold.markdown.header_edit import render_header
from memfold.markdown.listing import Item
from memfold.markdown.note import Note

_MOST_LINES_OF_A_NAME = 20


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
    listed: list[tuple[Item, str | None]] = []
    for path, content, origin in bundle_of(planner, privacy):
        if origin and isinstance(content, bytes) and is_concept(path) and privacy.scanner.is_clean(path):
            note = _concept(Note(path, content), planner.change.note(origin), privacy.scanner)
            if privacy.scanner.is_clean(note.text):
                listed.append((Item(path, note.field("title") or note.stem, note.description), note.field("type")))
                yield path, note.data
    # The bundle's own indexes would quote the lines that were left out.
    for path, text in indexes_for(listed, {}).items():
        yield path, _without_leaks(text, privacy.scanner).encode()


def _concept(bundled: Note, origin: Note, scanner: Scanner) -> Note:
    body = _without_leaks(bundled.body, scanner)
    if body == bundled.body:
        return bundled
    # These may have been made from such a line, and cut short where the scanner no longer knows the name.
    derived = {key for key in ("title", "description") if bundled.field(key) != origin.field(key)}
    fields = {key: value for key, value in bundled.header.tree.items() if key not in derived}
    return Note(bundled.path, (render_header(fields) + body).encode())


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
