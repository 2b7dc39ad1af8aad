"""Finding where memfold is installed, and whether each installation still works and is up to date."""

import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from memfold.errors import MemfoldError
from memfold.harnesses.entries import find_entries, find_part, installed_commands
from memfold.harnesses.known import project_for, scope_of, setup_of
from memfold.harnesses.launch import Pins, choose_pins, launch_for, pins_of
from memfold.harnesses.parts import NAME, Found, Part, Skill
from memfold.harnesses.plan import Plan
from memfold.harnesses.program import ON_PATH, Launcher, is_same_copy, is_temporary, lasting_launcher
from memfold.notices import collecting_warnings, some_of
from memfold.terminal import with_tilde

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
    return [_installation_of(harness, project_for(scope)) for harness, scope in find_entries()]


def _installation_of(harness: str, project: Path | None) -> Installation:
    scope = scope_of(project)
    entries: list[tuple[Part, Found | None]] = []
    try:
        for part in setup_of(harness, project).parts:
            entries.append((part, find_part(part)))
    except MemfoldError as error:
        detail = error.message.replace(", so nothing was changed", "")
        return Installation(harness, scope, part.path, "unreadable", detail)
    except OSError as error:
        detail = f"{error.filename}: {error.strerror}. Check its permissions."
        return Installation(harness, scope, Path(error.filename), "unreadable", detail)
    found = [(part, entry) for part, entry in entries if entry]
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
        for part, command in commands:
            if problem := _problem_with_program(command.launcher):
                yield part.path, "outdated", f"{problem}. {reinstall}."
        if old := _files_out_of_date(harness, project):
            yield Path(old[0]), "outdated", f"out of date: {some_of(list(map(with_tilde, old)))}. {reinstall}."

    detail = f"uses the store {pins.store}" if pins.store else "each session finds its own store"
    if any(command.launcher == ON_PATH for _, command in commands) and not shutil.which(NAME):
        detail += "; it starts memfold from PATH, where this shell does not find it"
    return Installation(harness, scope, *next(problems(), (found[0][0].path, "installed", detail)))


def _problem_with_program(launcher: Launcher) -> str | None:
    if not (launcher and os.path.isabs(launcher[0])):
        return None
    if is_temporary(launcher):
        return f"it starts {launcher[0]}, which is in a cache or a temporary folder"
    with suppress(MemfoldError), collecting_warnings():  # this copy is temporary, and there is no other
        if not is_same_copy(launcher, lasting_launcher()):
            return f"it starts another copy of memfold, {launcher[0]}, which may be out of date"
    return None


def _files_out_of_date(harness: str, project: Path | None) -> list[str]:
    """List the files that installing again would change, if it kept the program that they start."""
    with suppress(MemfoldError, OSError), collecting_warnings():
        installed, plan = installed_commands(harness, project), Plan(harness, project)
        launcher = installed[0].launcher if installed else ON_PATH
        plan.install(launch_for(launcher, choose_pins(Pins(), installed, project), installed, project))
        return plan.changed
    return []


def _is_missing(part: Part, entry: Found | None) -> bool:
    is_complete = part.path.exists() if isinstance(part, Skill) else entry and entry.is_complete
    return not (is_complete or part.is_fallback)
