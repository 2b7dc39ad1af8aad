"""Finding where memfold is installed, and whether each installation still works."""

import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from memfold.errors import MemfoldError
from memfold.harnesses.draft import Draft
from memfold.harnesses.known import HARNESSES, SCOPES, project_for, scope_of, setup_of
from memfold.harnesses.launch import ON_PATH, Command, Pins, pins_of
from memfold.harnesses.parts import NAME, Found, Part, Skill, WholeFile

State = Literal["installed", "partial", "stale-path", "outdated", "unreadable"]


class Installation(NamedTuple):
    """`path` is the file with the problem, or else the first with an entry. `detail` says what to do next."""

    harness: str
    scope: str
    path: Path
    state: State
    detail: str


def find_installations() -> list[Installation]:
    """Return the installations for the user and for this project."""
    found: list[Installation | None] = []
    for scope in SCOPES:
        with suppress(MemfoldError):  # the home folder is not a project
            project = project_for(scope)
            found += [installation_of(harness, project) for harness in HARNESSES]
    return list(filter(None, found))


def mentions_memfold(file: Path) -> bool:
    return file.is_file() and NAME.encode() in file.read_bytes()


def _find_part(part: Part) -> Found | None:
    # A skill may have been installed for another harness, so it proves nothing about this one.
    may_be_present = not isinstance(part, Skill) and (isinstance(part, WholeFile) or mentions_memfold(part.path))
    return part.find(Draft(part.path)) if may_be_present else None


def installed_commands(harness: str, project: Path | None) -> list[Command]:
    """Return the commands in the harness's settings or, if it has none there, the one in its plugin."""
    parts = setup_of(harness, project).parts
    found = [(part, command) for part in parts if (entry := _find_part(part)) for command in entry.commands]
    return [command for part, command in found if not isinstance(part, WholeFile)] or [command for _, command in found]


def installation_of(harness: str, project: Path | None) -> Installation | None:
    scope = scope_of(project)
    entries: list[tuple[Part, Found | None]] = []
    try:
        for part in setup_of(harness, project).parts:
            entries.append((part, _find_part(part)))
    except MemfoldError as error:
        detail = error.message.replace(", so nothing was changed", "")
        return Installation(harness, scope, part.path, "unreadable", detail)
    except OSError as error:
        detail = f"{error.filename}: {error.strerror}. Check its permissions."
        return Installation(harness, scope, Path(error.filename), "unreadable", detail)
    if not (found := [(part, entry) for part, entry in entries if entry]):
        return None
    commands = [(part, command) for part, entry in found for command in entry.commands]
    pins = next((pins for _, command in commands if (pins := pins_of(command, project)).store), Pins())
    is_personal, store = pins.is_personal(project), None if pins.is_per_project else pins.store
    is_gone = store and not os.path.isdir(store)
    flags = ["--scope", "project"] if project else []
    flags += ["--store", str(store)] if store and not is_gone else []
    reinstall = f"Run `{shlex.join(['memfold', 'install', harness, *flags])}`"
    reinstall += " with --store for its new location, or with --unpin" if is_gone else ""

    def problems() -> Iterator[tuple[Path, State, str]]:
        for part, command in commands:
            if command.launcher not in ((), ON_PATH) and not shutil.which(command.launcher[0]):
                yield part.path, "stale-path", f"{command.launcher[0]} no longer exists. {reinstall}."
            elif is_gone and pins_of(command, project).store:
                yield part.path, "stale-path", f"{pins.store} no longer exists. {reinstall}."
        for part, command in commands:
            if project and command.launcher != ON_PATH and not (is_personal and part.is_wanted(True)):
                yield part.path, "outdated", f"it contains this machine's paths, and git may commit it. {reinstall}."
        if missing := [part for part, entry in entries if part.is_wanted(is_personal) and _is_missing(part, entry)]:
            labels = ", ".join(dict.fromkeys(part.label for part in missing))
            yield missing[0].path, "partial", f"missing: {labels}. {reinstall}."
        yield from ((part.path, "outdated", f"{entry.problem}. {reinstall}.") for part, entry in found if entry.problem)

    detail = f"uses the store {pins.store}" if pins.store else "each session finds its own store"
    if any(command.launcher == ON_PATH for _, command in commands) and not shutil.which(NAME):
        detail += "; it starts memfold from PATH, where this shell does not find it"
    return Installation(harness, scope, *next(problems(), (found[0][0].path, "installed", detail)))


def _is_missing(part: Part, entry: Found | None) -> bool:
    is_complete = part.path.exists() if isinstance(part, Skill) else entry and entry.is_complete
    return not (is_complete or part.is_fallback)
