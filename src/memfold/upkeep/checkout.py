"""A project's files as they are now. Each question costs one pass, however many notes ask it."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.markdown.folding import fold_case
from memfold.notices import warn
from memfold.storage.git import git_list
from memfold.storage.scope import read_bounded

# Folders that tools make, whether or not this checkout has them yet.
GENERATED = frozenset(
    {".git", ".hg", ".next", ".tox", ".venv", "__pycache__", "build", "coverage", "dist", "node_modules", "out"}
    | {"site-packages", "target", "tmp", "vendor", "venv"}
)
_MOST_WALKED = 100_000
_WORD = re.compile(rb"[\w-]{3,}")


class Paths:
    """Files and their folders, found by how they end, in any letter case."""

    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for path in files:
            while path and path not in (same_name := self._by_name[_name_of(path)]):
                same_name.add(path)
                path = path.rpartition("/")[0]

    def ending_in(self, tail: str) -> list[str]:
        """`src/app` finds `src/app.py` too, as an import would. `b/c.md` finds `a b/c.md`: prose is cut at spaces."""
        endings = f"/{fold_case(tail)}", f" {fold_case(tail)}"

        def fits(path: str) -> bool:
            return any(f"/{form}".endswith(endings) for form in (path, os.path.splitext(path)[0]))

        return sorted(path for path in self._by_name.get(_name_of(tail), ()) if fits(fold_case(path)))


def _name_of(path: str) -> str:
    return fold_case(path.rpartition("/")[2].rpartition(" ")[2]).lstrip(".").partition(".")[0]


def spellings_of(word: str) -> set[str]:
    """A word as a symbol, and as the flag that a parser may make of it: `dryRun` and `dry_run` give `--dry-run`."""
    return {*word.split("-"), flag_key(word)}


def flag_key(flag: str) -> str:
    return "--" + re.sub(r"^-*no-|[-_]", "", flag).lower()


def words_in(data: bytes) -> set[str]:
    return {word.decode() for word in set(_WORD.findall(data))}


class Checkout:
    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def _known_to_git(self) -> list[str]:
        return git_list(self.root, "ls-files", "--cached", "--others", "--exclude-standard")

    @cached_property
    def files(self) -> list[str]:
        files = self._known_to_git or list(islice(self._walk(), _MOST_WALKED))
        if not self.is_in_git and len(files) == _MOST_WALKED:
            warn(f"{self.root} is not in git, and only its first {_MOST_WALKED:,} files were looked at.")
        return [file.rstrip("/") for file in files]

    @property
    def is_in_git(self) -> bool:
        return bool(self._known_to_git)

    @cached_property
    def paths(self) -> Paths:
        """With those that git lists though they were just deleted."""
        return Paths(self.files)

    @cached_property
    def endings(self) -> set[str]:
        return {os.path.splitext(file)[1] for file in self.files}

    def has(self, path: str) -> bool:
        return os.path.lexists(f"{self.root}/{path}")

    def has_somewhere(self, tail: str) -> bool:
        return self.has(tail) or any(map(self.has, self.paths.ending_in(tail)))

    def has_folder(self, tail: str) -> bool:
        return any(os.path.isdir(f"{self.root}/{path}") for path in self.paths.ending_in(tail))

    def out_of_sight(self, paths: Collection[str]) -> set[str]:
        """Those that git ignores, or that lie in a submodule or beyond a link. A clone need not have them."""
        files = set(self.files)
        hidden = {path for path in paths if any(folder in files for folder in _folders_of(path))}
        asked = [path + ending for path in paths if path not in hidden for ending in ("", "/")]
        if not self.is_in_git:
            return hidden | {path.rstrip("/") for path in self._ignored_without_git(asked)}
        ignored = git_list(self.root, "check-ignore", "--stdin", given="".join(f"{path}\0" for path in asked))
        # A path may be written from a subfolder, which has its own rules.
        present = git_list(self.root, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
        names = {path.rstrip("/").rpartition("/")[2] for path in present}
        tops = {top for top in {path.partition("/")[0] for path in paths} & names if not self.paths.ending_in(top)}
        hidden |= {path for path in paths if path.partition("/")[0] in tops}
        return hidden | {path.rstrip("/") for path in ignored}

    def lacking(self, words: Collection[str], *, besides: Path) -> set[str]:
        """The symbols and `flag_key`s that no file has. A changelog and the notes themselves are no witnesses."""
        lacking, seen = set(words), set[str]()
        own_notes = f"{besides}/"
        for path in self.files:
            if not lacking:
                break
            file = f"{self.root}/{path}"
            is_note = file.startswith(own_notes) and path.lower().endswith(".md")
            if not is_note and not re.search(
                r"(?i)(?:^|/)(?:change(?:log|s)|history|news)(?:\.md|\.rst|\.txt)?$", path
            ):
                new = words_in(self._text_of(path)) - seen
                seen |= new
                lacking.difference_update(*map(spellings_of, new))
        return lacking

    def _text_of(self, path: str) -> bytes:
        file = self.root / path
        with suppress(MemfoldError):  # what is huge or unreadable is not source code
            data = read_bounded(file, path) if not file.is_symlink() and file.is_file() else None
            return data if data and b"\0" not in data[:8000] else b""
        return b""

    def _ignored_without_git(self, paths: list[str]) -> Iterable[str]:
        from pathspec import GitIgnoreSpec

        try:
            rules = GitIgnoreSpec.from_lines(self._text_of(".gitignore").decode("utf-8-sig", "replace").splitlines())
        except ValueError as error:
            warn(f"{self.root / '.gitignore'} was not used: {error}.")
            return ()
        return filter(rules.match_file, paths)

    def _walk(self) -> Iterator[str]:
        for parent, folders, files in os.walk(self.root):
            closed = [name for name in folders if name in GENERATED or os.path.islink(f"{parent}/{name}")]
            folders[:] = sorted(set(folders).difference(closed))
            prefix = Path(parent).relative_to(self.root)
            yield from ((prefix / name).as_posix() for name in (*files, *closed))


def _folders_of(path: str) -> Iterator[str]:
    return (path[: slash.start()] for slash in re.finditer("/", path))
