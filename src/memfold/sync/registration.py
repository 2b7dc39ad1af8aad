"""Register the merge driver with one clone, for `install git`, and remove it again.

Everything goes in the clone's own `config` and `info/attributes`. Nothing is committed, so a teammate who has not
installed it gets git's usual merge.
"""

import os
import re
import shlex
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.harnesses.program import lasting_launcher
from memfold.storage import disk, patch
from memfold.storage.git import git_list, run_git
from memfold.storage.repository import checkout_at, git_folder_of
from memfold.storage.settings import STORE_FILE, real_path
from memfold.store.discovery import layouts
from memfold.sync.driver import stores_above

_SECTION = "merge.memfold"
_FIRST_LINE, _LAST_LINE = "# Added by `memfold install git`.\n", "# End of memfold's lines.\n"
_OWN_LINES = re.compile(f"{re.escape(_FIRST_LINE)}(.*?){re.escape(_LAST_LINE)}", re.DOTALL)
# Git's own text merge, which runs unless the driver succeeds. A status over 128 would abort the whole merge.
_TEXT_MERGE = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1"


class Registered(NamedTuple):
    """The files that were changed or, in a dry run, would be."""

    changed: list[str]
    diff: str


def register(named_store: Path | None, *, dry_run: bool) -> Registered:
    """Make git use the driver for the stores of the repository that holds `named_store` or the working directory."""
    checkout, git_folder = _repository(named_store or real_path("."))
    launcher = shlex.join(word.replace("\\", "/") for word in lasting_launcher()).replace("%", "%%")
    command = f"{launcher} merge-driver %O %A %B %P || {_TEXT_MERGE}"
    attributes = _read(git_folder / "info/attributes")
    earlier = [line for block in _OWN_LINES.findall(attributes) for line in block.splitlines(keepends=True)]
    lines = dict.fromkeys([*earlier, *(f"{pattern} merge=memfold\n" for pattern in _patterns(checkout, named_store))])
    # They go first, so that the user's own lines override them.
    attributes = "".join([_FIRST_LINE, *lines, _LAST_LINE, _OWN_LINES.sub("", attributes)])
    return _apply(git_folder, ("--replace-all", f"{_SECTION}.driver", command), attributes, dry_run=dry_run)


def unregister(named_store: Path | None, *, dry_run: bool) -> Registered:
    _, git_folder = _repository(named_store or real_path("."))
    attributes = _OWN_LINES.sub("", _read(git_folder / "info/attributes"))
    return _apply(git_folder, ("--remove-section", _SECTION), attributes, dry_run=dry_run)


def _repository(folder: Path) -> tuple[Path, Path]:
    checkout = checkout_at(folder)
    if not checkout or not (git_folder := git_folder_of(checkout)):
        raise MemfoldError("no-project", f"{folder} is not in a git repository. Run this in the project's folder.")
    return checkout, git_folder


def _patterns(checkout: Path, named_store: Path | None) -> Iterator[str]:
    """Yield a pattern for each usual folder, whether or not it exists yet, and for every other store."""
    usual = [folder for layout in layouts().values() for folder in layout.project_folders]
    yield from (f"**/{folder}/**/*.md" for folder in usual)
    for root in sorted({*_stores_in(checkout), *filter(None, [named_store])}):
        if root.is_relative_to(checkout) and not any(map(root.match, usual)):
            names = [re.sub(r"[\\*?\[]", r"\\\g<0>", name) for name in root.relative_to(checkout).parts]
            yield _quoted("/".join(["", *names, "**", "*.md"]))


def _quoted(pattern: str) -> str:
    """Quote a pattern as git does a path, if it has to be."""
    escaped = re.sub(r'[\\"\x00-\x1f]', lambda found: f"\\{ord(found[0]):03o}", pattern)
    return pattern if escaped == pattern and " " not in pattern else f'"{escaped}"'


def _stores_in(checkout: Path) -> Iterable[Path]:
    """Return the roots of the stores that have a marker among git's files, or that hold the working directory."""
    markers = {STORE_FILE, *(name for layout in layouts().values() for name in layout.marker_names)}
    files = git_list(checkout, "ls-files", "--cached", "--others", "--exclude-standard")
    marked = {
        checkout.joinpath(*parts[: depth + 1])
        for parts in (file.split("/") for file in files)
        for depth, name in enumerate(parts)
        if name in markers
    }
    roots: set[Path] = set()
    for marker in {*marked, real_path(".") / STORE_FILE}:
        with suppress(MemfoldError):  # its settings cannot be read
            roots.update(root for root, _ in stores_above(marker, checkout))
    return roots


def _read(file: Path) -> str:
    return os.fsdecode(disk.read_if_possible(file) or b"")


def _apply(git_folder: Path, config_edit: tuple[str, ...], attributes: str, *, dry_run: bool) -> Registered:
    config, attributes_file = git_folder / "config", git_folder / "info/attributes"
    before = {config: _read(config), attributes_file: _read(attributes_file)}
    try:
        with tempfile.TemporaryDirectory() as folder:  # to learn what git would change
            (trial := Path(folder, "config")).write_bytes(os.fsencode(before[config]))
            run_git(git_folder, "config", "--file", str(trial), *config_edit)
            after = {config: _read(trial), attributes_file: attributes}
        changed = [file for file in before if before[file] != after[file]]
        if not dry_run and config in changed:
            done = run_git(git_folder, "config", "--file", str(config), *config_edit)
            if done.returncode:
                raise OSError(os.fsdecode(done.stderr).strip())
        if not dry_run and attributes_file in changed:
            _save(attributes_file, attributes)
    except OSError as error:
        message = f"git's settings in {git_folder} could not be changed ({error}). Check git and their permissions."
        raise MemfoldError("write-failed", message) from None
    return Registered([*map(str, changed)], patch.render([_diff(file, before[file], after[file]) for file in changed]))


def _save(file: Path, text: str) -> None:
    if text:
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(os.fsencode(text))
    else:
        file.unlink()
        disk.remove_if_empty(file.parent)


def _diff(file: Path, before: str, after: str) -> patch.FileDiff:
    hunks = patch.hunks_between(os.fsencode(before), os.fsencode(after))
    return patch.FileDiff(file.as_posix().lstrip("/"), bool(before), bool(after), None, hunks)
