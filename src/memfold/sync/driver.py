"""Git's merge driver, which git runs as `memfold merge-driver BASE OURS THEIRS PATH` at the top of a work tree.

It opens no store, so it registers, trusts and records nothing.

Status 0 means that OURS holds the merged file. After any other, the command line that `registration.py` writes runs
git's own text merge on the same files. That marks a true conflict, and loses nothing if this program fails or is gone.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.layout.base import Layout
from memfold.markdown.index_merge import within_cap
from memfold.markdown.text import encode_like, find_encoding_problem, readable_text
from memfold.notices import some_of
from memfold.storage.scope import Scope
from memfold.storage.settings import STORE_FILE, store_settings
from memfold.store.discovery import layouts, marked_at
from memfold.sync.merge.contents import merge_contents


def stores_above(file: Path, checkout: Path) -> Iterator[tuple[Path, Layout]]:
    """Yield the root and layout of each store in the checkout that holds a file, nearest first."""
    for folder in (each for each in file.parents if each.is_relative_to(checkout)):
        marked = [each for each in marked_at(folder) if file.is_relative_to(each.root)]
        usual = [each for each in layouts().values() if any(map(folder.match, each.project_folders))]
        if usual and (not marked or marked[0].layout.is_fallback):
            yield folder, usual[0]
        elif marked:
            root, layout = marked[0].root, marked[0].layout
            yield root if (root / STORE_FILE).is_file() else layout.outermost_root(root), layout


def _merge_files(base: Path, ours: Path, theirs: Path, name: str) -> bool:
    """Merge git's three temporary files for the file `name`, and return whether `ours` is now the result.

    After a conflict, `ours` and `theirs` differ only in the lines that conflict, so that git marks no others.
    """
    checkout = Path.cwd().resolve()
    fallback = next(layout for layout in layouts().values() if layout.is_fallback)
    root, layout = next(stores_above(checkout / name, checkout), (checkout, fallback))
    path, settings = (checkout / name).relative_to(root).as_posix(), store_settings(root)
    if not Scope(root, settings.ignore, reach=layout.reach(root, settings.options, ())).includes(path):
        return False
    sides = ours.read_bytes(), theirs.read_bytes()
    mine, other = merge_contents(layout, path, base.read_bytes() or None, *sides)  # git gives an empty file for no base
    if mine == other:
        _replace(ours, _capped(layout, path, mine, sides) if layout.reading.is_index(path) else mine)
        return True
    _replace(ours, mine)
    _replace(theirs, other)
    return False


def _capped(layout: Layout, path: str, index: bytes, sides: tuple[bytes, bytes]) -> bytes:
    cap = layout.planner().index_rules.cap
    if not cap or find_encoding_problem(index):
        return index
    text, left_out = within_cap(path, readable_text(index), cap.fits, [*map(readable_text, sides)])
    if left_out:
        advice = "Make room, and then run `memfold lint --fix`."
        print(f"memfold: {path} is at its cap, so it has no line for {some_of(left_out)}. {advice}", file=sys.stderr)
    return encode_like(index, text.encode())


def _replace(file: Path, data: bytes) -> None:
    """Write by renaming, so that git's text merge never gets half a file."""
    staged = file.with_name(f"{file.name}.new")
    try:
        staged.write_bytes(data)
        os.replace(staged, file)
    finally:
        staged.unlink(missing_ok=True)


def main(words: Sequence[str]) -> int:
    if len(words) != 4:
        print("memfold: only git runs `memfold merge-driver`. Set that up with `memfold install git`.", file=sys.stderr)
        return 2
    base, ours, theirs, name = words
    try:
        return 0 if _merge_files(Path(base), Path(ours), Path(theirs), name) else 1
    except (MemfoldError, OSError) as error:
        print(f"memfold: git merges {name} as plain text, because of this: {error}", file=sys.stderr)
        return 1
