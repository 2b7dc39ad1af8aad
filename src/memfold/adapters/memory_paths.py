"""The folder that the memory tool calls /memories: which of a store's files it holds, and under what paths."""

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
_DISGUISED = re.compile(r"[\\\x00-\x1f]|%(?:00|25|2e|2f|5c)", re.IGNORECASE)


def shown(path: str) -> str:
    return f"{ROOT}/{path}".rstrip("/")


def resolve(scope: Scope, given: str) -> str:
    """The path in the store, which is empty for the root."""
    names = [name for name in given.removeprefix(ROOT).split("/") if name]
    path = "/".join(names)
    if not f"{given}/".startswith(f"{ROOT}/") or ".." in names or any(PureWindowsPath(name).drive for name in names):
        cause = f"is not under {ROOT}"
    elif _DISGUISED.search(given):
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


def existing(scope: Scope, given: str) -> str:
    path = resolve(scope, given)
    if path and not (os.path.isfile(scope.root / path) or os.path.isdir(scope.root / path)):
        raise MemfoldError("not-found", f"The path {shorten(given, 200)} does not exist. Please provide a valid path.")
    return path


def vacant(view: StoreView, given: str, *, leaving: str | None = None) -> str:
    """A path that is free in any letter case, and that every disk can hold. The file at `leaving` is not in the way."""
    root = view.root
    path = resolve(view.scope, given)
    if path:
        naming.checked_id(f"{path}/name")  # as a folder, so that its end is checked as it stands
    if path and not view.planner.may_change(path):
        folders = (each for each in below(view.scope, "", depth=1) if each.endswith("/"))
        own = ", ".join(shown(each) for each in folders if view.planner.may_change(f"{each}note.md"))
        raise MemfoldError("outside-store", f"{shown(path)} is in the user's part of this store. Write under {own}.")
    for parent in (root / path).parents:
        if parent.is_file():
            raise MemfoldError("exists", f"{shown(parent.relative_to(root).as_posix())} is a file, not a folder.")
    folder, name = os.path.split(path)
    siblings = os.listdir(root / folder) if (root / folder).is_dir() else []
    twins = [f"{folder}/{other}".lstrip("/") for other in siblings if fold_case(other) == fold_case(name)]
    for taken in twins if path else [""]:
        if taken != leaving or taken == path:
            raise MemfoldError("exists", f"{shown(taken)} already exists. Edit it, or choose another path.")
    return path


def below(scope: Scope, folder: str, depth: int | None = None) -> Iterator[str]:
    """What the tool may see in a folder, in order. Folders end in `/`."""
    if depth == 0 or not (scope.root / folder).is_dir():
        return
    for entry in sorted(os.scandir(scope.root / folder), key=lambda entry: entry.name):
        is_folder = entry.is_dir(follow_symlinks=False)
        path = f"{folder}/{entry.name}".lstrip("/")
        is_plain = (is_folder or entry.is_file(follow_symlinks=False)) and not re.search("[\0-\x1f\ud800-\udfff]", path)
        if is_plain and not is_ignored_by_default(entry.name) and scope.includes(path + "/" * is_folder):
            yield path + "/" * is_folder
            if is_folder:
                yield from below(scope, path, depth and depth - 1)
