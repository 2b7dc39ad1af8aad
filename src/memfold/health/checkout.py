"""Check the paths, symbols and flags that notes mention against a project's checkout and its git history.

Each check takes one pass over the checkout, however many notes there are.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.health.mentions import FILE_SUFFIXES, SOURCE_SUFFIXES, Mention
from memfold.markdown.names import fold_case, folder_of
from memfold.notices import warn
from memfold.storage.git import git, git_list
from memfold.storage.homes import USERS_FOLDER
from memfold.storage.scope import read_bounded

# Folders that tools generate. A checkout may not have them yet.
_GENERATED_FOLDERS = frozenset(
    {".git", ".hg", ".next", ".tox", ".venv", "__pycache__", "build", "coverage", "dist", "node_modules", "out"}
    | {"site-packages", "target", "tmp", "vendor", "venv", USERS_FOLDER}
)
_CODE_FOLDERS = ("src", "lib", "app", "scripts", "tests", "docs", "config", "packages", "cmd", "internal", "tools")
# Names in capitals or with `my_` are placeholders, and files of local settings are not in any clone.
_PLACEHOLDER_OR_LOCAL = re.compile(
    r"(?:^|/)(?:[A-Z_]+(?:[./]|$)|my[-_A-Z]|some[-_A-Z]|example|\.env|[a-z]\.\w+$)|\.local\."
)
_CHANGELOG = re.compile(r"(?:^|/)(?:change(?:log|s)|history|news)(?:\.md|\.rst|\.txt)?$", re.IGNORECASE)
_WORD = re.compile(rb"[\w-]{3,}")
_RUNNERS = ("python", "python3", "node", "bash", "sh", "uv", "run", "-m")

_MAX_FILES_WITHOUT_GIT = 100_000
# How many commits to search for `review`, and for `recall` or `show`, which have to be fast.
_FULL_DEPTH, _QUICK_DEPTH = 20_000, 200
# Reading a commit's diff is far slower than reading its file names.
_MAX_COMMITS_DIFFED = 1000
_RENAME_OPTIONS = ("--relative", "-r", "-M", "--diff-filter=DR", "--name-status")
_DIFF_OPTIONS = ("--relative", "-p", "-U0", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules")


class Missing(NamedTuple):
    """What git knows about a missing name: whether it ever existed, and the new path of a renamed file."""

    existed: bool
    renamed_to: str | None = None


class CheckoutChecker:
    """Finds the mentions that a checkout lacks. It reports only names that seem to belong to this project."""

    def __init__(self, root: Path, store: Path, *, quick: bool = False) -> None:
        self._store, self._checkout = store, _Checkout(root)
        self._history = _GitHistory(self._checkout, _QUICK_DEPTH if quick else _FULL_DEPTH)

    def may_be_missing(self, note: str, mention: Mention) -> bool:
        """Tell, without running git, whether a mention is a path that is in neither the project nor the store."""
        path = self._path_of(mention) if mention.kind == "path" else ""
        places = (self._checkout.root, self._store, f"{self._store}/{folder_of(note)}")
        return bool(path) and not any(os.path.lexists(f"{place}/{path}") for place in places)

    def missing_paths(self, mentions: Collection[Mention]) -> dict[Mention, Missing]:
        paths = {mention: self._path_of(mention) for mention in mentions}
        absent = {path for path in set(paths.values()) if not self._checkout.has_somewhere(path)}
        absent -= self._checkout.ignored_or_external(absent) if absent else set()
        absences = {path: self._look_up_in_history(path) for path in absent}
        return {
            mention: absences[path]
            for mention, path in paths.items()
            if path in absences and (absences[path].existed or self._looks_like_project_path(mention, path))
        }

    def missing_symbols(self, mentions: Collection[Mention]) -> dict[Mention, Missing]:
        words = {
            mention: _flag_key(mention.name) if mention.kind == "flag" else mention.name
            for mention in mentions
            if mention.kind == "symbol" or mention.code.startswith("--") or self._is_project_command(mention.code)
        }
        missing = self._checkout.missing_words(set(words.values()), store=self._store) if words else set()
        removed = self._history.removed_words(missing)
        return {
            mention: Missing(word in removed)
            for mention, word in words.items()
            if word in removed or (word in missing and self._is_described_as_project_code(mention))
        }

    def _path_of(self, mention: Mention) -> str:
        """Return a path relative to the project, or "" for a route, an outside path or a phrase such as and/or."""
        path = mention.name.removeprefix(f"{self._checkout.root.as_posix()}/")
        is_marked = mention.code or path.endswith("/") or "." in path or path.count("/") > 1
        return path.rstrip("/") if is_marked and not path.startswith("/") else ""

    def _look_up_in_history(self, path: str) -> Missing:
        former = self._history.former_paths(path)
        return Missing(bool(former), self._history.current_path_of(former[0]) if len(former) == 1 else None)

    def _looks_like_project_path(self, mention: Mention, path: str) -> bool:
        if (
            mention.may_be_external
            or _PLACEHOLDER_OR_LOCAL.search(path)
            or not _GENERATED_FOLDERS.isdisjoint(path.split("/"))
        ):
            return False
        folder, top = path.rpartition("/")[0], path.partition("/")[0]
        if not folder:  # a bare name unknown to git is probably generic, such as `setup.py`
            suffix = os.path.splitext(path)[1]
            is_source = mention.code.startswith(path) and suffix in SOURCE_SUFFIXES
            return is_source and not self._checkout.is_in_git and suffix in self._checkout.suffixes
        if path.endswith(FILE_SUFFIXES):
            return folder in _CODE_FOLDERS or self._checkout.has(top) or self._checkout.has_folder(folder)
        # Without a suffix, it could also be a branch, a package, a route or a media type.
        return (mention.name.endswith("/") or (top == "src" and mention.code == path)) and self._checkout.has(top)

    def _is_described_as_project_code(self, mention: Mention) -> bool:
        if mention.may_be_external:
            return False
        if mention.kind == "flag" and not mention.code.startswith("--"):
            return True
        owner = re.match(r"(\w+)[.:#]", mention.code)
        if (
            owner
            and not (owner[1][0].isupper() and mention.nearby_files)
            and not self._checkout.paths.ending_in(owner[1])
        ):
            return False
        return mention.is_called_code or any(map(self._checkout.has_somewhere, mention.nearby_files))

    def _is_project_command(self, command: str) -> bool:
        program = next((word for word in command.split() if word not in _RUNNERS), "").removeprefix("./")
        is_script = ("/" in program or program.endswith(SOURCE_SUFFIXES)) and bool(
            self._checkout.paths.ending_in(program)
        )
        packages = (f"src/{program}", f"cmd/{program}", f"bin/{program}", f"{program}/__init__.py")
        return is_script or program == self._checkout.root.name or any(map(self._checkout.has, packages))


class _PathIndex:
    """An index of files and their folders, searched by the end of the path and ignoring case."""

    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for path in files:
            while path and path not in (same_name := self._by_name[_base_name(path)]):
                same_name.add(path)
                path = path.rpartition("/")[0]

    def ending_in(self, tail: str) -> list[str]:
        """Return the paths that end in `tail`.

        `src/app` also matches `src/app.py`, as an import would. `b/c.md` also matches `a b/c.md`, because a path in
        prose is split at spaces.
        """
        endings = f"/{fold_case(tail)}", f" {fold_case(tail)}"

        def fits(path: str) -> bool:
            return any(f"/{form}".endswith(endings) for form in (path, os.path.splitext(path)[0]))

        return sorted(path for path in self._by_name.get(_base_name(tail), ()) if fits(fold_case(path)))


class _Checkout:
    """A project's files as they are now."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def _known_to_git(self) -> list[str]:
        return git_list(self.root, "ls-files", "--cached", "--others", "--exclude-standard")

    @cached_property
    def files(self) -> list[str]:
        files = self._known_to_git or list(islice(self._walk(), _MAX_FILES_WITHOUT_GIT))
        if not self.is_in_git and len(files) == _MAX_FILES_WITHOUT_GIT:
            warn(
                "partly-checked",
                f"{self.root} is not in git, so only its first {_MAX_FILES_WITHOUT_GIT:,} files were checked.",
            )
        return [file.rstrip("/") for file in files]

    @property
    def is_in_git(self) -> bool:
        return bool(self._known_to_git)

    @cached_property
    def paths(self) -> _PathIndex:
        """The index of all files, including those that were just deleted and that git still lists."""
        return _PathIndex(self.files)

    @cached_property
    def suffixes(self) -> set[str]:
        return {os.path.splitext(file)[1] for file in self.files}

    def has(self, path: str) -> bool:
        return os.path.lexists(f"{self.root}/{path}")

    def has_somewhere(self, tail: str) -> bool:
        return self.has(tail) or any(map(self.has, self.paths.ending_in(tail)))

    def has_folder(self, tail: str) -> bool:
        return any(os.path.isdir(f"{self.root}/{path}") for path in self.paths.ending_in(tail))

    def ignored_or_external(self, paths: Collection[str]) -> set[str]:
        """Return the paths that a clone need not have: ignored by git, or inside a submodule or a symlink."""
        files = set(self.files)
        hidden = {path for path in paths if any(folder in files for folder in _folders_of(path))}
        asked = [path + suffix for path in paths if path not in hidden for suffix in ("", "/")]
        if not self.is_in_git:
            return hidden | {path.rstrip("/") for path in self._ignored_without_git(asked)}
        ignored = git_list(self.root, "check-ignore", "--stdin", stdin="".join(f"{path}\0" for path in asked))
        # A path may be relative to a subfolder, which can have its own ignore rules.
        present = git_list(self.root, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
        names = {path.rstrip("/").rpartition("/")[2] for path in present}
        tops = {top for top in {path.partition("/")[0] for path in paths} & names if not self.paths.ending_in(top)}
        hidden |= {path for path in paths if path.partition("/")[0] in tops}
        return hidden | {path.rstrip("/") for path in ignored}

    def missing_words(self, words: Collection[str], *, store: Path) -> set[str]:
        """Return the symbols and flag keys that no file contains. Changelogs and the store's notes do not count."""
        missing, seen = set(words), set[str]()
        own_notes = f"{store}/"
        for path in self.files:
            if not missing:
                break
            file = f"{self.root}/{path}"
            is_note = file.startswith(own_notes) and path.lower().endswith(".md")
            if not is_note and not _CHANGELOG.search(path):
                new = _words_in(self._text_of(path)) - seen
                seen |= new
                missing.difference_update(*map(_spellings_of, new))
        return missing

    def _text_of(self, path: str) -> bytes:
        file = self.root / path
        with suppress(MemfoldError):  # a huge or unreadable file is not source code
            data = read_bounded(file, path) if not file.is_symlink() and file.is_file() else None
            return data if data and b"\0" not in data[:8000] else b""
        return b""

    def _ignored_without_git(self, paths: list[str]) -> Iterable[str]:
        from pathspec import GitIgnoreSpec

        try:
            rules = GitIgnoreSpec.from_lines(self._text_of(".gitignore").decode("utf-8-sig", "replace").splitlines())
        except ValueError as error:
            warn("partly-checked", f"{self.root / '.gitignore'} was not used: {error}.")
            return ()
        return filter(rules.match_file, paths)

    def _walk(self) -> Iterator[str]:
        for parent, folders, files in os.walk(self.root):
            skipped = [name for name in folders if name in _GENERATED_FOLDERS or os.path.islink(f"{parent}/{name}")]
            folders[:] = sorted(set(folders).difference(skipped))
            prefix = Path(parent).relative_to(self.root)
            yield from ((prefix / name).as_posix() for name in (*files, *skipped))


class _GitHistory:
    """The renames and deletions in the last `depth` commits."""

    def __init__(self, checkout: _Checkout, depth: int) -> None:
        self._checkout, self._depth = checkout, depth

    def former_paths(self, tail: str) -> list[str]:
        """Return the files and folders whose paths ended in `tail`. An exact match is returned alone."""
        found = self._paths.ending_in(tail) or self._checkout.paths.ending_in(tail)
        return [tail] if tail in found else found

    def current_path_of(self, path: str) -> str | None:
        """Return where a file is after all its renames or, for a folder, where most of its files are."""
        if path in self._final_paths:
            place = self._final_paths[path]
        else:
            inside = (
                (old.removeprefix(path), new) for old, new in self._final_paths.items() if old.startswith(f"{path}/")
            )
            votes = Counter(new.removesuffix(rest) if new and new.endswith(rest) else None for rest, new in inside)
            place = next((folder for folder, count in votes.items() if 2 * count > votes.total()), None)
        return place if place and self._checkout.has(place) else None

    def removed_words(self, words: Collection[str]) -> set[str]:
        """Return the symbols and flag keys that some commit removed from a file other than documentation."""
        if not words or not self._commits:
            return set()
        taken: set[str] = set()
        with TemporaryFile() as patch:
            commits = "".join(self._commits[:_MAX_COMMITS_DIFFED])
            git(self._checkout.root, "diff-tree", "--stdin", *_DIFF_OPTIONS, stdin=commits, stdout=patch)
            patch.seek(0)
            is_code = False
            for line in patch:
                if line.startswith(b"diff --git "):
                    is_code = not re.search(rb'\.(?:mdx?|rst|txt|lock|jsonl)"?$', line)
                elif is_code and line.startswith(b"-"):
                    taken |= _words_in(line[1:])
        return {spelling for word in taken for spelling in _spellings_of(word) if spelling in words}

    @cached_property
    def _commits(self) -> list[str]:
        """The commit ids, newest first, each with its newline."""
        options = ("--topo-order", "--no-merges", f"--max-count={self._depth}", "HEAD", "--")
        return git(self._checkout.root, "rev-list", *options).splitlines(True) if self._checkout.is_in_git else []

    @cached_property
    def _paths(self) -> _PathIndex:
        return _PathIndex(self._final_paths)

    @cached_property
    def _final_paths(self) -> dict[str, str | None]:
        """A map from each former path of a file to its last path, or to None if the file was deleted."""
        latest: dict[str, str | None] = {}
        # A path can be reused, so follow the rename that came next, which may not be the latest one from that path.
        following: dict[str, str | None] = {}
        for old, new in self._renames_and_deletions():
            following[old] = following.get(new, new) if new else None
            latest.setdefault(old, following[old])
        return latest

    def _renames_and_deletions(self) -> Iterator[tuple[str, str | None]]:
        if not self._commits:
            return
        root, commits = self._checkout.root, "".join(self._commits)
        staged = git_list(root, "diff-index", "--cached", *_RENAME_OPTIONS, "HEAD", "--")
        words = iter(staged + git_list(root, "diff-tree", "--stdin", "--no-commit-id", *_RENAME_OPTIONS, stdin=commits))
        for status in words:
            yield next(words, ""), next(words, None) if status.startswith("R") else None


def _base_name(path: str) -> str:
    return fold_case(path.rpartition("/")[2].rpartition(" ")[2]).lstrip(".").partition(".")[0]


def _folders_of(path: str) -> Iterator[str]:
    return (path[: slash.start()] for slash in re.finditer("/", path))


def _words_in(data: bytes) -> set[str]:
    return {word.decode() for word in set(_WORD.findall(data))}


def _spellings_of(word: str) -> set[str]:
    """Return a word as a symbol, and as a flag made from it. `dryRun` and `dry_run` both match `--dry-run`."""
    return {*word.split("-"), _flag_key(word)}


def _flag_key(flag: str) -> str:
    """Normalise a flag, so that `--dry-run`, `--no-dry-run` and `dry_run` compare equal."""
    return "--" + re.sub(r"^-*no-|[-_]", "", flag).lower()
