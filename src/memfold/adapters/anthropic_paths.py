"""Map the memory tool's paths, which start with /memories, to the files of a store."""

import os
import re
from collections.abc import Iterator
from pathlib import PureWindowsPath

from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.markdown.names import fold_case
from memfold.markdown.text import shorten
from memfold.storage.scope import Scope, is_ignored_by_default
from memfold.store.view import StoreView

ROOT = "/memories"

# A backslash, a control character, or the URL encoding of NUL, `%`, `.`, `/` or a backslash.
_UNSAFE_CHARACTERS = re.compile(r"[\\\x00-\x1f]|%(?:00|25|2e|2f|5c)", re.IGNORECASE)


def tool_path(path: str) -> str:
    """Return a store path as the model sees it."""
    return f"{ROOT}/{path}".rstrip("/")


def resolve(scope: Scope, given: str) -> str:
    """Return the store path for a path that the model gave, or "" for the root. Refuse one that it may not use."""
    names = [name for name in given.removeprefix(ROOT).split("/") if name]
    path = "/".join(names)
    if not f"{given}/".startswith(f"{ROOT}/") or ".." in names or any(PureWindowsPath(name).drive for name in names):
        cause = f"is not under {ROOT}"
    elif _UNSAFE_CHARACTERS.search(given):
        cause = "holds a backslash, a control character or URL encoding"
    elif any(map(is_ignored_by_default, names)):
        cause = "is hidden"
    elif any(os.path.islink(scope.root.joinpath(*names[: depth + 1])) for depth in range(len(names))):
        cause = "goes through a symbolic link"
    elif path and not scope.includes(path + "/" * os.path.isdir(scope.root / path)):
        cause = "is outside what this store reads"
    else:
        return path
    raise MemfoldError("bad-path", f"The path {shorten(given, 200)} {cause}. View {ROOT} to see what is there.")


def resolve_existing(scope: Scope, given: str) -> str:
    path = resolve(scope, given)
    if path and not (os.path.isfile(scope.root / path) or os.path.isdir(scope.root / path)):
        raise MemfoldError("not-found", f"The path {shorten(given, 200)} does not exist. Please provide a valid path.")
    return path


def resolve_new(view: StoreView, given: str, *, moved_from: str | None = None) -> str:
    """Resolve a path that is valid on every file system, and unused in any letter case except by `moved_from`."""
    root = view.root
    path = resolve(view.scope, given)
    if path:
        naming.checked_id(f"{path}/name")  # as a folder, so that its last part is checked exactly as given
    if path and not view.planner.may_change(path):
        folders = (each for each in walk(view.scope, "", depth=1) if each.endswith("/"))
        writable = ", ".join(tool_path(each) for each in folders if view.planner.may_change(f"{each}note.md"))
        raise MemfoldError("outside-store", f"{tool_path(path)} is read-only in this layout. Write under {writable}.")
    for parent in (root / path).parents:
        if parent.is_file():
            file = tool_path(parent.relative_to(root).as_posix())
            raise MemfoldError("exists", f"{file} is a file, not a folder. Choose another path.")
    folder, name = os.path.split(path)
    siblings = os.listdir(root / folder) if (root / folder).is_dir() else []
    same_names = [f"{folder}/{other}".lstrip("/") for other in siblings if fold_case(other) == fold_case(name)]
    for taken in same_names if path else [""]:
        if taken != moved_from or taken == path:
            raise MemfoldError("exists", f"{tool_path(taken)} already exists. Edit it, or choose another path.")
    return path


def walk(scope: Scope, folder: str, depth: int | None = None) -> Iterator[str]:
    """Yield the paths under a folder that the model may see, in order. A folder ends in `/`."""
    if depth == 0 or not (scope.root / folder).is_dir():
        return
    for entry in sorted(os.scandir(scope.root / folder), key=lambda entry: entry.name):
        is_folder = entry.is_dir(follow_symlinks=False)
        path = f"{folder}/{entry.name}".lstrip("/")
        is_regular = is_folder or entry.is_file(follow_symlinks=False)
        is_listable = is_regular and not re.search("[\0-\x1f\ud800-\udfff]", path)
        if is_listable and not is_ignored_by_default(entry.name) and scope.includes(path + "/" * is_folder):
            yield path + "/" * is_folder
            if is_folder:
                yield from walk(scope, path, depth and depth - 1)
