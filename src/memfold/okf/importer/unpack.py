"""Reading the files of an untrusted bundle from a folder or a zip file. Every file is checked before any is used."""

import os
import re
import shutil
import stat
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.markdown.names import is_markdown
from memfold.notices import some_of, warn, with_progress
from memfold.storage.scope import MAX_NOTE_BYTES, is_ignored_by_default

MAX_FILES = 1_000_000
MAX_BYTES = 4 * 1024**3

# File contents by path from the bundle's root. Attachments and oversized notes stay on disk.
Files = dict[str, bytes | Path]

_SYSTEM_FILES = ("__MACOSX", "Thumbs.db", "desktop.ini", ".DS_Store", "Icon\r")
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@contextmanager
def open_bundle(bundle: Path) -> Iterator[Files]:
    if bundle.is_dir():
        yield _from_folder(bundle)
        return
    if not bundle.is_file():
        raise MemfoldError("not-found", f"{bundle} is neither a folder nor a zip file. Check the path.")
    with tempfile.TemporaryDirectory(prefix="memfold-import-") as temp_folder:
        try:
            with zipfile.ZipFile(bundle) as archive:
                files = _from_zip(archive, Path(temp_folder))
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
            message = f"{bundle} is not a readable zip file ({error}). Get a complete copy, or name a folder."
            raise MemfoldError("bad-archive", message) from None
        yield _strip_top_folder(files)


def _unsafe_error(name: str, cause: str) -> MemfoldError:
    return MemfoldError(
        "unsafe-bundle", f"`{repr(name[:200])[1:-1]}` in the bundle {cause}. Remove it, and import again."
    )


def _require_within_limits(files: int, size: int) -> None:
    if files > MAX_FILES or size > MAX_BYTES:
        raise MemfoldError("over-limit", "the bundle is over the limit of 1,000,000 files or 4 GB. Split it.")


def _hidden_part(path: str) -> str | None:
    return next((name for name in path.split("/") if is_ignored_by_default(name) or name in _SYSTEM_FILES), None)


def _warn_of_hidden(names: set[str]) -> None:
    if shown := sorted(name for name in names if name not in _SYSTEM_FILES and not name.startswith("._")):
        warn("skipped-file", f"hidden files and folders are never imported: {some_of(shown)}.")


def _require_plain_name(path: str) -> None:
    if re.search("[\x00-\x1f\ud800-\udfff]", path):
        raise _unsafe_error(path, "has a name that is not plain text")


def _from_folder(root: Path) -> Files:
    sizes, hidden, folders = dict[str, int](), set[str](), [""]
    while folders:
        prefix = folders.pop()
        for entry in list(os.scandir(root / prefix)):
            path = prefix + entry.name
            if _hidden_part(entry.name):
                hidden.add(entry.name)
            elif entry.is_dir(follow_symlinks=False):
                folders.append(f"{path}/")
            elif entry.is_file(follow_symlinks=False):
                _require_plain_name(path)
                sizes[path] = entry.stat().st_size
            else:
                raise _unsafe_error(path, "is a link or a special file")
    _require_within_limits(len(sizes), sum(sizes.values()))
    _warn_of_hidden(hidden)
    paths = with_progress("Reading", sorted(sizes), len(sizes))
    return {path: (root / path).read_bytes() if _is_note(path, sizes[path]) else root / path for path in paths}


def _is_note(path: str, size: int) -> bool:
    return is_markdown(path) and size <= MAX_NOTE_BYTES


def _from_zip(archive: zipfile.ZipFile, temp_folder: Path) -> Files:
    """Read the entries. `zipfile` stops at an entry's declared size, so checking those sizes enforces the limit."""
    entries = archive.infolist()
    _require_within_limits(len(entries), sum(entry.file_size for entry in entries))
    wanted, hidden = dict[str, zipfile.ZipInfo](), set[str]()
    for entry in entries:
        path = _path_of(entry)
        if not path or entry.filename.endswith(("/", "\\")):
            continue
        if name := _hidden_part(path):
            hidden.add(name)
            continue
        _require_readable(entry, path)
        if wanted.setdefault(path, entry) is not entry:
            raise _unsafe_error(path, "appears twice")
    _warn_of_hidden(hidden)
    if guessed := [path for path, entry in wanted.items() if not _utf8_name(entry)]:
        warn(
            "garbled-name",
            f"the zip file does not say how its names are encoded, so these may be garbled: {some_of(guessed)}.",
        )
    files: Files = {}
    for number, path in enumerate(with_progress("Unpacking", sorted(wanted), len(wanted))):
        with archive.open(entry := wanted[path]) as stream:
            if _is_note(path, entry.file_size):
                files[path] = stream.read(entry.file_size + 1)
            else:
                files[path] = file = temp_folder / str(number)
                with file.open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
    return files


def _utf8_name(entry: zipfile.ZipInfo) -> str | None:
    """Return the name if it is UTF-8. macOS writes UTF-8 without setting the flag, and Windows uses a code page."""
    with suppress(UnicodeError):
        return entry.orig_filename if entry.flag_bits & _UTF8_NAME else entry.orig_filename.encode("cp437").decode()
    return None


def _path_of(entry: zipfile.ZipInfo) -> str:
    name = unicodedata.normalize("NFC", _utf8_name(entry) or entry.orig_filename).replace("\\", "/")
    if ".." in name.split("/") or re.match(r"/|[A-Za-z]:", name):
        raise _unsafe_error(name, "points outside the bundle")
    return "/".join(part for part in name.split("/") if part not in ("", "."))


def _require_readable(entry: zipfile.ZipInfo, path: str) -> None:
    _require_plain_name(path)
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise _unsafe_error(path, "is a link")
    if entry.flag_bits & _ENCRYPTED:
        raise MemfoldError("bad-archive", "the zip file is encrypted. Unpack it, and import the folder.")
    # `zipfile` decompresses the other methods in one piece, with no limit on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise MemfoldError(
            "bad-archive", f"{path} is not compressed with deflate. Unpack the zip, and import the folder."
        )


def _strip_top_folder(files: Files) -> Files:
    """Remove the folder name that zipping puts before every path, unless the bundle's links include that name."""
    tops = {path.partition("/")[0] for path in files}
    if len(tops) != 1 or (top := tops.pop()) in files:
        return files
    inner = {path.removeprefix(f"{top}/"): content for path, content in files.items()}
    link = f"](/{top}/".encode()
    is_linked = any(isinstance(content, bytes) and link in content for content in files.values())
    is_doubled = all(path.startswith(f"{top}/") for path in inner)  # unpacked into a folder, and zipped again
    if is_doubled and f"{top}/index.md" in inner:
        return _strip_top_folder(inner)
    return files if is_linked and not any(path.startswith(f"{top}/") for path in inner) else inner
