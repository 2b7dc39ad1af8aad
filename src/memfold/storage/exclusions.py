"""The notes of a store that other tools' settings leave out: `.gitignore` files, and Obsidian's excluded files.

They are not searched, but they stay in the store, so links to them resolve and commands can name them. Memory is often
kept out of git on purpose, so a rule that would leave out the whole store does not count.
"""

import fnmatch
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfold.markdown.names import folder_of, without_suffix
from memfold.storage import obsidian
from memfold.storage.disk import first_bytes
from memfold.storage.patterns import MAX_LENGTH, Pattern, Patterns
from memfold.storage.repository import project_checkout_at
from memfold.storage.scope import Scope

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

TO_INCLUDE = "To search such notes, add them to `include` in .memfold.toml."
_MAX_GITIGNORE_BYTES = 200_000
# A rule that matches this path in the store's root matches every note.
_ANY_NOTE = "\x01.md"


def is_exclusion_file(path: str) -> bool:
    return path.rpartition("/")[2] == ".gitignore" or path == obsidian.SETTINGS


class _GitIgnore:
    """One `.gitignore`. A path in the store is relative to it once `inner` is replaced with `outer`."""

    def __init__(self, text: str, inner: str, outer: str, limit: Patterns) -> None:
        lines = [line for line in text.splitlines() if line.strip() and line[0] != "#" and len(line) <= MAX_LENGTH]
        self._lines, self._inner, self._outer, self._limit = limit.within_limit(lines), inner, outer, limit
        # Most names match no pattern's last part. Checking that first is far cheaper than loading `pathspec`.
        patterns = [line.strip().lstrip("!") for line in self._lines]
        names = [re.sub(r"\\.|\[.*\]", "*", each.rstrip("/").rpartition("/")[2]) for each in patterns]
        self._folder_names = _any_of(names)
        self._note_names = _any_of([name for name in names if name.lower().endswith(("md", "markdown", "*", "?"))])

    @cached_property
    def _spec(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        patterns = []
        for line in self._lines:
            with suppress(ValueError, re.error):  # git skips an invalid pattern too
                pattern: Any = GitIgnoreSpecPattern(line)
                if pattern.regex and line.count("*") > 1:  # each `*` multiplies the time of a match that fails
                    pattern.regex = Pattern(pattern.regex.pattern, 0, self._limit)
                patterns.append(pattern)
        return GitIgnoreSpec(patterns, backend="simple")

    def verdict(self, path: str) -> bool | None:
        """Return whether the file ignores a path, or None if it says nothing of it. A folder's path ends in `/`."""
        names = self._folder_names if path.endswith("/") else self._note_names
        if not names.match(path.rstrip("/").rpartition("/")[2]):
            return None
        return self._spec.check_file(self._outer + path.removeprefix(self._inner)).include

    def may_match(self, note_names: Sequence[str]) -> bool:
        return any(map(self._note_names.match, note_names))

    def hides_the_store(self) -> bool:
        folders = self._outer.split("/")[:-1]
        may_match = self._note_names.match(_ANY_NOTE) or any(map(self._folder_names.match, folders))
        return bool(may_match) and self._spec.match_file(self._outer + _ANY_NOTE)


def _any_of(globs: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)")


class Exclusions:
    """It reads each settings file once, so it is made anew for each sweep."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        # Why each settings file, or a rule in it, could not be used.
        self.problems: dict[str, str] = {}
        self._patterns = self._patterns_of("the layout's settings").compile([*scope.reach.unsearched])
        self._vault_prefix, self._filters = "", list[Pattern]()
        self._git_patterns = self._patterns_of(".gitignore")
        # The `.gitignore` files that apply in each folder, nearest first, or None if the folder itself is ignored.
        self._ignore_files: dict[str, list[_GitIgnore] | None] = {}
        if scope.reach.follows_ignore_files:
            self._read_obsidian_filters()

    def may_hide(self, folder: str, names: Sequence[str]) -> bool:
        """Check a folder's listing, which is far cheaper than asking for each note's `cause`."""
        if folder and ".gitignore" not in names and self._ignore_files_in(folder_of(folder)) == []:
            self._ignore_files[folder] = []
        files = self._ignore_files_in(folder)
        return bool(self._patterns or self._filters) or files is None or any(file.may_match(names) for file in files)

    def cause(self, path: str) -> str | None:
        """Return what leaves a note out, or None if nothing does."""
        if any(pattern.fullmatch(without_suffix(path)) for pattern in self._patterns):
            cause = "the settings of the folder's own tool"
        elif any(pattern.search(self._vault_prefix + path) for pattern in self._filters):
            cause = "Obsidian's excluded files"
        elif self._is_ignored(path, folder_of(path)):
            cause = ".gitignore"
        else:
            return None
        return None if self._scope.is_included_by_settings(path) else cause

    def _is_ignored(self, path: str, folder: str) -> bool:
        files = self._ignore_files_in(folder)
        if files is None:
            return True
        return next((verdict for file in files if (verdict := file.verdict(path)) is not None), False)

    def _ignore_files_in(self, folder: str) -> list[_GitIgnore] | None:
        if not self._scope.reach.follows_ignore_files:
            return []
        if folder not in self._ignore_files:
            if not folder:
                self._ignore_files[folder] = self._ignore_files_above()
            elif self._is_ignored(f"{folder}/", folder_of(folder)):
                self._ignore_files[folder] = None
            else:
                own = self._read_gitignore(self._scope.root / folder, f"{folder}/", "")
                self._ignore_files[folder] = own + (self._ignore_files[folder_of(folder)] or [])
        return self._ignore_files[folder]

    def _ignore_files_above(self) -> list[_GitIgnore]:
        root = self._scope.root
        top = project_checkout_at(root) or root
        folders = [root, *root.parents[: len(root.parts) - len(top.parts)]]
        files = (file for folder in folders for file in self._read_gitignore(folder, "", _prefix(root, folder)))
        return [file for file in files if not file.hides_the_store()]

    def _read_obsidian_filters(self) -> None:
        root = self._scope.root
        if not (vault := obsidian.vault_at(root)):
            return
        try:
            filters = [each.strip() for each in obsidian.setting(vault, "userIgnoreFilters") or ()]
        except (ValueError, TypeError, AttributeError):
            self.problems[obsidian.SETTINGS] = "its list of excluded files cannot be read"
            return
        patterns = [each[1:-1] if re.fullmatch("/.+/", each) else f"^{re.escape(each)}" for each in filters if each]
        self._vault_prefix = _prefix(root, vault)
        compiled = self._patterns_of(obsidian.SETTINGS).compile(patterns, re.IGNORECASE)
        self._filters = [each for each in compiled if not each.search(self._vault_prefix + _ANY_NOTE)]

    def _patterns_of(self, source: str) -> Patterns:
        return Patterns(partial(self.problems.__setitem__, source))

    def _read_gitignore(self, folder: Path, inner: str, outer: str) -> list[_GitIgnore]:
        data = first_bytes(folder / ".gitignore", _MAX_GITIGNORE_BYTES + 1)
        if len(data) > _MAX_GITIGNORE_BYTES:
            data = data.rpartition(b"\n")[0]  # half of a pattern could match far more than the whole
            self.problems[".gitignore"] = f"only its first {_MAX_GITIGNORE_BYTES // 1000} kB are applied"
        text = data.decode("utf-8-sig", "replace")
        return [_GitIgnore(text, inner, outer, self._git_patterns)] if text else []


def _prefix(root: Path, above: Path) -> str:
    return "".join(f"{name}/" for name in root.parts[len(above.parts) :])
