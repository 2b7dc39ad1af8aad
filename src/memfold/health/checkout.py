"""A project's files as they are now. Each question costs one pass, however many notes ask it."""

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
from memfold.health.mentions import FILE_ENDINGS, SOURCE_ENDINGS, Mention
from memfold.markdown.names import fold_case, folder_of
from memfold.notices import warn
from memfold.storage.git import git, git_list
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
            warn(
                "partly-checked",
                f"{self.root} is not in git, and only its first {_MOST_WALKED:,} files were looked at.",
            )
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
        ignored = git_list(self.root, "check-ignore", "--stdin", stdin="".join(f"{path}\0" for path in asked))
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
            warn("partly-checked", f"{self.root / '.gitignore'} was not used: {error}.")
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


# Reading a commit's lines costs far more than reading its file names.
_COMMITS_READ = 1000
_RENAMES = ("--relative", "-r", "-M", "--diff-filter=DR", "--name-status")
_LINES = ("--relative", "-p", "-U0", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules")


class Past:
    """`depth` is how many commits to look back."""

    def __init__(self, checkout: Checkout, depth: int) -> None:
        self._checkout, self._depth = checkout, depth

    def had(self, tail: str) -> list[str]:
        """The files and folders that ended so. One that is just that path is the only one meant."""
        found = self._paths.ending_in(tail) or self._checkout.paths.ending_in(tail)
        return [tail] if tail in found else found

    def new_place_of(self, path: str) -> str | None:
        """Where a file is now, through any number of renames, or where most of a folder's files are."""
        if path in self._fates:
            place = self._fates[path]
        else:
            inside = ((old.removeprefix(path), new) for old, new in self._fates.items() if old.startswith(f"{path}/"))
            votes = Counter(new.removesuffix(rest) if new and new.endswith(rest) else None for rest, new in inside)
            place = next((folder for folder, count in votes.items() if 2 * count > votes.total()), None)
        return place if place and self._checkout.has(place) else None

    def removed(self, words: Collection[str]) -> set[str]:
        """Those of these symbols and `flag_key`s that a commit took out of some file other than a document."""
        if not words or not self._commits:
            return set()
        taken: set[str] = set()
        with TemporaryFile() as patch:
            commits = "".join(self._commits[:_COMMITS_READ])
            git(self._checkout.root, "diff-tree", "--stdin", *_LINES, stdin=commits, stdout=patch)
            patch.seek(0)
            is_code = False
            for line in patch:
                if line.startswith(b"diff --git "):
                    is_code = not re.search(rb'\.(?:mdx?|rst|txt|lock|jsonl)"?$', line)
                elif is_code and line.startswith(b"-"):
                    taken |= words_in(line[1:])
        return {spelling for word in taken for spelling in spellings_of(word) if spelling in words}

    @cached_property
    def _commits(self) -> list[str]:
        """Newest first, a line each."""
        options = ("--topo-order", "--no-merges", f"--max-count={self._depth}", "HEAD", "--")
        return git(self._checkout.root, "rev-list", *options).splitlines(True) if self._checkout.is_in_git else []

    @cached_property
    def _paths(self) -> Paths:
        return Paths(self._fates)

    @cached_property
    def _fates(self) -> dict[str, str | None]:
        """Each path that a file left, with that file's last name, or None if it was deleted."""
        latest: dict[str, str | None] = {}
        # A name may be used again, so a chain goes on with the next departure from it, and not the latest.
        following: dict[str, str | None] = {}
        for old, new in self._departures():
            following[old] = following.get(new, new) if new else None
            latest.setdefault(old, following[old])
        return latest

    def _departures(self) -> Iterator[tuple[str, str | None]]:
        if not self._commits:
            return
        root, commits = self._checkout.root, "".join(self._commits)
        staged = git_list(root, "diff-index", "--cached", *_RENAMES, "HEAD", "--")
        words = iter(staged + git_list(root, "diff-tree", "--stdin", "--no-commit-id", *_RENAMES, stdin=commits))
        for status in words:
            yield next(words, ""), next(words, None) if status.startswith("R") else None


# How many commits to look back: for a review, and while someone waits for a hit.
_THOROUGH, _QUICK = 20_000, 200
_CODE_FOLDERS = ("src", "lib", "app", "scripts", "tests", "docs", "config", "packages", "cmd", "internal", "tools")
# Capitals and `my_` stand for any name, and local settings are in no clone.
_MAY_BE_ANY = re.compile(r"(?:^|/)(?:[A-Z_]+(?:[./]|$)|my[-_A-Z]|some[-_A-Z]|example|\.env|[a-z]\.\w+$)|\.local\.")
_RUNNERS = ("python", "python3", "node", "bash", "sh", "uv", "run", "-m")


class Lost(NamedTuple):
    """`was_there` is git's word. `now` is the new path of what was renamed."""

    was_there: bool
    now: str | None = None


class Project:
    def __init__(self, root: Path, store: Path, *, quick: bool = False) -> None:
        self._store, self._checkout = store, Checkout(root)
        self._past = Past(self._checkout, _QUICK if quick else _THOROUGH)

    def may_lack(self, note: str, mention: Mention) -> bool:
        """Whether this may be a path in the project, and is not plainly there or in the store. No git is run."""
        path = self._path_of(mention) if mention.kind == "path" else ""
        places = (self._checkout.root, self._store, f"{self._store}/{folder_of(note)}")
        return bool(path) and not any(os.path.lexists(f"{place}/{path}") for place in places)

    def lost_paths(self, mentions: Collection[Mention]) -> dict[Mention, Lost]:
        paths = {mention: self._path_of(mention) for mention in mentions}
        absent = {path for path in set(paths.values()) if not self._checkout.has_somewhere(path)}
        absent -= self._checkout.out_of_sight(absent) if absent else set()
        fates = {path: self._fate_of(path) for path in absent}
        return {
            mention: fates[path]
            for mention, path in paths.items()
            if path in fates and (fates[path].was_there or self._looks_like_ours(mention, path))
        }

    def lost_symbols(self, mentions: Collection[Mention]) -> dict[Mention, Lost]:
        words = {
            mention: flag_key(mention.name) if mention.kind == "flag" else mention.name
            for mention in mentions
            if mention.kind == "symbol" or mention.code.startswith("--") or self._is_our_command(mention.code)
        }
        lacking = self._checkout.lacking(set(words.values()), besides=self._store) if words else set()
        removed = self._past.removed(lacking)
        return {
            mention: Lost(word in removed)
            for mention, word in words.items()
            if word in removed or (word in lacking and self._is_said_to_be_ours(mention))
        }

    def _path_of(self, mention: Mention) -> str:
        """From the project's root. Empty for a route, a place outside it, or words such as and/or."""
        path = mention.name.removeprefix(f"{self._checkout.root.as_posix()}/")
        is_marked = mention.code or path.endswith("/") or "." in path or path.count("/") > 1
        return path.rstrip("/") if is_marked and not path.startswith("/") else ""

    def _fate_of(self, path: str) -> Lost:
        former = self._past.had(path)
        return Lost(bool(former), self._past.new_place_of(former[0]) if len(former) == 1 else None)

    def _looks_like_ours(self, mention: Mention, path: str) -> bool:
        if mention.is_doubtful or _MAY_BE_ANY.search(path) or not GENERATED.isdisjoint(path.split("/")):
            return False
        folder, top = path.rpartition("/")[0], path.partition("/")[0]
        if not folder:  # a bare name that git never saw is more likely a name in general, such as `setup.py`
            ending = os.path.splitext(path)[1]
            is_source = mention.code.startswith(path) and ending in SOURCE_ENDINGS
            return is_source and not self._checkout.is_in_git and ending in self._checkout.endings
        if path.endswith(FILE_ENDINGS):
            return folder in _CODE_FOLDERS or self._checkout.has(top) or self._checkout.has_folder(folder)
        # Without an ending, it may as well be a branch, a package, a route or a media type.
        return (mention.name.endswith("/") or (top == "src" and mention.code == path)) and self._checkout.has(top)

    def _is_said_to_be_ours(self, mention: Mention) -> bool:
        if mention.is_doubtful:
            return False
        if mention.kind == "flag" and not mention.code.startswith("--"):
            return True
        owner = re.match(r"(\w+)[.:#]", mention.code)
        if owner and not (owner[1][0].isupper() and mention.beside) and not self._checkout.paths.ending_in(owner[1]):
            return False
        return mention.is_called_code or any(map(self._checkout.has_somewhere, mention.beside))

    def _is_our_command(self, command: str) -> bool:
        program = next((word for word in command.split() if word not in _RUNNERS), "").removeprefix("./")
        is_script = ("/" in program or program.endswith(SOURCE_ENDINGS)) and bool(
            self._checkout.paths.ending_in(program)
        )
        packages = (f"src/{program}", f"cmd/{program}", f"bin/{program}", f"{program}/__init__.py")
        return is_script or program == self._checkout.root.name or any(map(self._checkout.has, packages))
