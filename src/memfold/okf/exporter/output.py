"""Writing a bundle out: staged beside its target, checked, and then renamed into place."""

import os
import shlex
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from memfold.disclosure import redact_summary
from memfold.errors import MemfoldError
from memfold.markdown.note import Note
from memfold.markdown.text import shorten
from memfold.notices import some_of, warn
from memfold.okf.conformance import errors_in
from memfold.okf.exporter.bundle import BundleFile
from memfold.okf.exporter.leaks import Leak, Scanner, pieces_of
from memfold.store.view import StoreView

_MOST_EXPLAINED, _MOST_NAMED, _LONGEST_NAME = 5, 30, 60


def require_free(target: Path, store: Path) -> None:
    if target.is_relative_to(store) and not any(name[0] == "." for name in target.relative_to(store).parts):
        message = f"{target} is inside the store, where its notes would count twice. Give an --output elsewhere."
        raise MemfoldError("bad-output", message)
    if os.path.lexists(target) and (_is_archive(target) or not target.is_dir() or any(target.iterdir())):
        raise MemfoldError("exists", f"{target} already exists. Remove it, or give a new or empty --output.")


def checked(files: Iterable[BundleFile], view: StoreView, scanner: Scanner | None) -> Iterator[BundleFile]:
    """The files, and then an error if one does not conform or, given a `scanner`, shows something private."""
    leaks, doubts = dict[str, tuple[str, Leak]](), dict[str, str]()
    for file in files:
        if isinstance(file.content, bytes):
            for _, finding in errors_in(Note(file.path, file.content)):
                message = (
                    f"{file.origin or file.path} cannot be exported: {finding.problem}. Run `memfold lint`,"
                    " and correct it."
                )
                raise MemfoldError("not-conforming", message)
        for place, leak in _leaks(file, view, scanner) if scanner else ():
            if leak.is_doubtful:
                doubts.setdefault(leak.text, f"`{leak.text}` ({place})")
            else:
                leaks.setdefault(leak.text, (place, leak))
        yield file
    if leaks:
        raise _refusal(list(leaks.values()))
    if doubts:
        warn(
            "possible-leak",
            f"taken for ordinary words, though private notes have these names: {some_of(list(doubts.values()))}.",
        )


def _refusal(leaks: list[tuple[str, Leak]]) -> MemfoldError:
    """`leaks` are each with their place."""
    first, rest = leaks[:_MOST_EXPLAINED], leaks[_MOST_EXPLAINED:]
    found = [f"{place} holds `{shorten(leak.text, _LONGEST_NAME)}`, {leak.what}" for place, leak in first]
    if others := [f"`{shorten(leak.text, _LONGEST_NAME)}` ({place})" for place, leak in rest]:
        found.append(f"{some_of(others, _MOST_NAMED)} show too")
    named = (leak for _, leak in leaks[: _MOST_EXPLAINED + _MOST_NAMED] if leak.may_be_allowed)
    flags = " ".join(shlex.quote(f"--allow={leak.text}") for leak in named if len(leak.text) <= _LONGEST_NAME)
    otherwise = f" Or, for the words that anyone may read, export again with: {flags}" if flags else ""
    places = redact_summary("; ".join(found))  # a file's name can hold a secret
    return MemfoldError("private-leak", f"nothing was exported: {places}. Reword each place.{otherwise}")


def _leaks(file: BundleFile, view: StoreView, scanner: Scanner) -> Iterator[tuple[str, Leak]]:
    yield from ((f"the name of {file.path}", leak) for leak in scanner.leaks_in(file.path))
    if isinstance(file.content, Path):
        yield from ((f"{file.origin}:{leak.line}", leak) for leak in _in_attachment(file.content, scanner))
    elif leaks := list(scanner.leaks_in(file.content.decode())):
        # The user will mend the note, whose lines are not quite those of its concept.
        source = Note(file.origin, view.scope.read(file.origin) or b"").text if file.origin else ""
        # What the header says was removed, so the last place counts.
        lines = {leak[1:]: leak.line for leak in scanner.leaks_in(source)}
        yield from ((f"{file.origin or file.path}:{lines.get(leak[1:], leak.line)}", leak) for leak in leaks)


def _in_attachment(file: Path, scanner: Scanner) -> Iterator[Leak]:
    for lines_before, text in pieces_of(file):
        for leak in scanner.leaks_in(text):
            if "\0" not in text or len(leak.text) > 6:  # compressed bytes spell any short word by chance
                yield leak._replace(line=lines_before + leak.line)


def publish(files: Iterable[BundleFile], target: Path) -> list[str]:
    """The paths written. If `files` raises, nothing is left behind."""
    with _staged(target) as stage:
        return list((_write_archive if _is_archive(target) else _write_folder)(files, stage))


def _is_archive(target: Path) -> bool:
    return target.suffix.lower() == ".zip"


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    nearest = next(folder for folder in target.parents if folder.exists())
    with tempfile.TemporaryDirectory(prefix=".memfold-export-", dir=nearest) as folder:
        yield Path(folder, "bundle")
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.is_dir():
            target.rmdir()
        Path(folder, "bundle").rename(target)


def _write_folder(files: Iterable[BundleFile], folder: Path) -> Iterator[str]:
    for path, content, _ in files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copyfile(content, folder / path)
        else:
            (folder / path).write_bytes(content)
        yield path


def _write_archive(files: Iterable[BundleFile], file: Path) -> Iterator[str]:
    with zipfile.ZipFile(file, "x") as archive:
        for path, content, _ in files:
            entry = zipfile.ZipInfo(path)  # dated 1980, whenever it is written
            entry.compress_type, entry.create_system, entry.external_attr = zipfile.ZIP_DEFLATED, 3, 0o100644 << 16
            if isinstance(content, Path):
                entry.file_size = content.stat().st_size
                with content.open("rb") as source, archive.open(entry, "w") as member:
                    shutil.copyfileobj(source, member)
            else:
                archive.writestr(entry, content)
            yield path
