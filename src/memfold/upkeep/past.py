"""What a checkout once had, by its git history. It is the best evidence that a name was this project's."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from tempfile import TemporaryFile

from memfold.storage.git import git, git_list
from memfold.upkeep.checkout import Checkout, Paths, spellings_of, words_in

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
            git(self._checkout.root, "diff-tree", "--stdin", *_LINES, given=commits, into=patch)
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
        words = iter(staged + git_list(root, "diff-tree", "--stdin", "--no-commit-id", *_RENAMES, given=commits))
        for status in words:
            yield next(words, ""), next(words, None) if status.startswith("R") else None
