"""Which mentions a checkout lacks. A name is reported only where there is reason to think it this project's."""

import os
import re
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memfold.catalog.tables import Row
from memfold.health.checkout import GENERATED, Checkout, Past, flag_key
from memfold.health.mentions import FILE_ENDINGS, SOURCE_ENDINGS, Mention, mentions_in
from memfold.markdown.names import folder_of, name_key
from memfold.markdown.note import Note
from memfold.notices import some_of, warn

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


def flag_missing_paths(texts: Mapping[Row, str], project: Path, store: Path) -> dict[Row, list[str]]:
    """The paths that each note or entry names and the project lacks, with a warning for each that has any."""
    checked = Project(project, store, quick=True)
    named = {
        row: mentions_in(Note(row.path, text.encode()), partial(checked.may_lack, row.path))
        for row, text in texts.items()
    }
    lost = checked.lost_paths([mention for mentions in named.values() for mention in mentions])

    def is_gone(row: Row, mention: Mention) -> bool:
        """A capsule also names the topic docs that are yet to be written."""
        return mention in lost and (lost[mention].was_there or name_key(row.type or "") != "issue capsule")

    gone = {row: [mention for mention in mentions if is_gone(row, mention)] for row, mentions in named.items()}
    for row, mentions in gone.items():
        if told := [each.name + (f" (now {lost[each].now})" if lost[each].now else "") for each in mentions]:
            warn("missing-path", f"`{row.id}` may be out of date. It names what is not in {project}: {some_of(told)}.")
    return {row: [mention.name for mention in mentions] for row, mentions in gone.items()}
