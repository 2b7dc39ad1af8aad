"""Tell the user when a workspace's other Markdown files have what a search did not find."""

import os
from collections.abc import Iterator
from itertools import islice

from memfold.catalog.terms import analyse
from memfold.layout.base import read_start
from memfold.markdown.names import is_markdown
from memfold.notices import some_of, warn
from memfold.search.query import is_stop_word
from memfold.storage.scope import Scope, is_ignored_by_default

# A workspace may hold whole repositories, so only this much of it is looked at, the shallowest folders first.
_MAX_FOLDERS, _MAX_FILES, _MAX_BYTES = 200, 200, 20_000
# The share of a query's terms that a file must have.
_MIN_SHARE = 0.75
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
    wanted = {term for term in analyse(query).split() if not is_stop_word(term)}

    def matches(path: str) -> bool:
        found = wanted.intersection(analyse(read_start(scope.root / path, _MAX_BYTES) or "").split())
        return bool(found) and len(found) >= _MIN_SHARE * len(wanted)

    if paths := list(filter(matches, islice(_unsearched_files(scope), _MAX_FILES))):
        problem = f"only MEMORY.md, memory/ and the shared folder are searched, but these match: {some_of(paths)}"
        warn("not-searched", f"{problem}. To search such files, add them to `include` in .memfold.toml.")
