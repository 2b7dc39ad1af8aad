"""Where memfold is installed, and whether it would still start there."""

import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from memfold.errors import MemfoldError
from memfold.harnesses.commands import Command
from memfold.harnesses.draft import Draft
from memfold.harnesses.known import HARNESSES, SCOPES, project_for, scope_of, setup_of
from memfold.harnesses.parts import NAME, Found, OwnFile, Part, Skill

State = Literal["installed", "partial", "stale-path", "unreadable"]


class Installation(NamedTuple):
    """`path` is the file at fault or, if none is, the first that holds an entry. `detail` gives the next step."""

    harness: str
    scope: str
    path: Path
    state: State
    detail: str


def installations() -> list[Installation]:
    """The user's, and this project's. A harness with no trace of memfold is left out."""
    found: list[Installation | None] = []
    for scope in SCOPES:
        with suppress(MemfoldError):  # the home folder is no project
            project = project_for(scope)
            found += [installation_of(harness, project) for harness in HARNESSES]
    return list(filter(None, found))


def mentions_memfold(file: Path) -> bool:
    return file.is_file() and NAME.encode() in file.read_bytes()


def installation_of(harness: str, project: Path | None) -> Installation | None:
    scope = scope_of(project)
    found: list[tuple[Part, Found]] = []
    missing: list[Part] = []
    try:
        for part in setup_of(harness, project).parts:
            if isinstance(part, Skill):  # it may be there for another harness, and so is no trace of this one
                is_whole = part.path.exists()
            elif (isinstance(part, OwnFile) or mentions_memfold(part.path)) and (entry := part.find(Draft(part.path))):
                found.append((part, entry))
                is_whole = entry.is_whole
            else:
                is_whole = False
            if not (is_whole or part.is_spare):
                missing.append(part)
    except MemfoldError as error:
        detail = error.message.replace(", so nothing was changed", "")
        return Installation(harness, scope, part.path, "unreadable", detail)
    except OSError as error:
        detail = f"{error.filename}: {error.strerror}. Check its permissions."
        return Installation(harness, scope, Path(error.filename), "unreadable", detail)
    if not found:
        return None
    pinned = [store for _, entry in found for command in entry.commands if (store := command.option("--store"))]
    flags = ["--scope", "project"] if project else []
    flags += ["--store", pinned[0]] if pinned and os.path.isdir(pinned[0]) else []
    again = f"Run `{shlex.join(['memfold', 'install', harness, *flags])}`"
    for part, entry in found:
        for gone in (path for command in entry.commands for path in _vanished(command)):
            return Installation(harness, scope, part.path, "stale-path", f"{gone} no longer exists. {again}.")
    if missing:
        lacking = ", ".join(dict.fromkeys(part.label for part in missing))
        return Installation(harness, scope, missing[0].path, "partial", f"missing: {lacking}. {again}.")
    detail = f"uses the store {pinned[0]}" if pinned else "each session finds its own store"
    return Installation(harness, scope, found[0][0].path, "installed", detail)


def _vanished(command: Command) -> Iterator[str]:
    if command.launcher and not shutil.which(command.launcher[0]):
        yield command.launcher[0]
    if (store := command.option("--store")) and not os.path.isdir(store):
        yield store
