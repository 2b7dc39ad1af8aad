"""Checking a bundle's files and writing them. They go to a temporary folder, which is then renamed to the target."""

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
from memfold.okf.conformance import find_errors
from memfold.okf.exporter.bundle import BundleFile
from memfold.okf.exporter.leaks import Leak, LeakScanner, read_chunks
from memfold.store.view import StoreView

_MAX_EXPLAINED, _MAX_NAMED, _MAX_NAME_LENGTH = 5, 30, 60


def require_free(target: Path, store: Path) -> None:
    if target.is_relative_to(store) and not any(name[0] == "." for name in target.relative_to(store).parts):
        message = f"{target} is inside the store, so its notes would be indexed twice. Pass another --output."
        raise MemfoldError("bad-output", message)
    if os.path.lexists(target) and (_is_archive(target) or not target.is_dir() or any(target.iterdir())):
        raise MemfoldError("exists", f"{target} already exists. Remove it, or pass a new or empty folder as --output.")


def check_files(files: Iterable[BundleFile], view: StoreView, scanner: LeakScanner | None) -> Iterator[BundleFile]:
    """Yield the files. Raise an error if one does not conform or, given a `scanner`, contains something private."""
    leaks, doubtful = dict[str, tuple[str, Leak]](), dict[str, str]()
    for file in files:
        if isinstance(file.content, bytes):
            for _, finding in find_errors(Note(file.path, file.content)):
                message = (
                    f"{file.origin or file.path} cannot be exported: {finding.problem}. Correct it;"
                    " `memfold lint` lists such errors."
                )
                raise MemfoldError("not-conforming", message)
        for place, leak in _find_leaks(file, view, scanner) if scanner else ():
            if leak.is_doubtful:
                doubtful.setdefault(leak.text, f"`{leak.text}` ({place})")
            else:
                leaks.setdefault(leak.text, (place, leak))
        yield file
    if leaks:
        raise _leak_error(list(leaks.values()))
    if doubtful:
        warn(
            "possible-leak",
            f"these names of private notes were exported as ordinary words: {some_of(list(doubtful.values()))}.",
        )


def _leak_error(leaks: list[tuple[str, Leak]]) -> MemfoldError:
    """Return the error for these leaks, each of which comes with its file and line."""
    first, rest = leaks[:_MAX_EXPLAINED], leaks[_MAX_EXPLAINED:]
    found = [f"{place} contains `{shorten(leak.text, _MAX_NAME_LENGTH)}`, {leak.what}" for place, leak in first]
    if others := [f"`{shorten(leak.text, _MAX_NAME_LENGTH)}` ({place})" for place, leak in rest]:
        found.append(f"{some_of(others, _MAX_NAMED)} also appear")
    named = (leak for _, leak in leaks[: _MAX_EXPLAINED + _MAX_NAMED] if leak.may_be_allowed)
    flags = " ".join(shlex.quote(f"--allow={leak.text}") for leak in named if len(leak.text) <= _MAX_NAME_LENGTH)
    otherwise = f" If anyone may read those words, export again with: {flags}" if flags else ""
    places = redact_summary("; ".join(found))  # a file name can contain a secret
    return MemfoldError("private-leak", f"nothing was exported: {places}. Reword each place.{otherwise}")


def _find_leaks(file: BundleFile, view: StoreView, scanner: LeakScanner) -> Iterator[tuple[str, Leak]]:
    yield from ((f"the name of {file.path}", leak) for leak in scanner.find_leaks(file.path))
    if isinstance(file.content, Path):
        yield from ((f"{file.origin}:{leak.line}", leak) for leak in _find_attachment_leaks(file.content, scanner))
    elif leaks := list(scanner.find_leaks(file.content.decode())):
        # Give line numbers of the original note, which is what the user will edit.
        source = Note(file.origin, view.scope.read(file.origin) or b"").text if file.origin else ""
        # Use the last match, since any in the header was already removed.
        lines = {leak[1:]: leak.line for leak in scanner.find_leaks(source)}
        yield from ((f"{file.origin or file.path}:{lines.get(leak[1:], leak.line)}", leak) for leak in leaks)


def _find_attachment_leaks(file: Path, scanner: LeakScanner) -> Iterator[Leak]:
    for lines_before, text in read_chunks(file):
        for leak in scanner.find_leaks(text):
            if "\0" not in text or len(leak.text) > 6:  # binary data contains short words by chance
                yield leak._replace(line=lines_before + leak.line)


def write_bundle(files: Iterable[BundleFile], target: Path) -> list[str]:
    """Write the files and return their paths. If `files` raises an error, nothing is left behind."""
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
            entry = zipfile.ZipInfo(path)  # always dated 1980, so that exports are reproducible
            entry.compress_type, entry.create_system, entry.external_attr = zipfile.ZIP_DEFLATED, 3, 0o100644 << 16
            if isinstance(content, Path):
                entry.file_size = content.stat().st_size
                with content.open("rb") as source, archive.open(entry, "w") as member:
                    shutil.copyfileobj(source, member)
            else:
                archive.writestr(entry, content)
            yield path
