"""Tell the user when a workspace's other Markdown files have what a search did not find."""

import os
from collections.abc import Iterator
from itertools import islice

from memfold.markdown.names import is_markdown
from memfold.notices import some_of, warn
from memfold.search.unsearched import matching_files
from memfold.storage.scope import Scope, is_ignored_by_default

# A workspace may hold whole repositories, so only this much of it is looked at, the shallowest folders first.
_MAX_FOLDERS = 200
_HARNESS_FILES = ("skills", "DREAMS.md")


def _unsearched_files(scope: Scope) -> Iterator[str]:
    folders = [""]
    for prefix in islice(folders, _MAX_FOLDERS):
        _, inner, names = next(os.walk(scope.root / prefix), ("", [], []))
        for name in sorted([*inner, *names]):
            path = prefix + name
            if is_ignored_by_default(name) or path in (*_HARNESS_FILES, "memory") or os.path.islink(scope.root / path):
                continue
            if name in inner:
                folders.append(f"{path}/")
            elif is_markdown(name) and not scope.includes(path):
                yield path


def warn_of_matches(query: str, scope: Scope) -> None:
    if paths := matching_files(query, scope.root, _unsearched_files(scope)):
        problem = f"only MEMORY.md, memory/ and the shared folder are searched, but these match: {some_of(paths)}"
        warn("not-searched", f"{problem}. To search such files, add them to `include` in .memfold.toml.")
