"""The `doctor` command."""

import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TypeVar

from memfold.errors import MemfoldError
from memfold.health import doctor as health
from memfold.health.diagnostics import Diagnostic
from memfold.health.doctor import Observation, Observations
from memfold.markdown.dates import utc_stamp
from memfold.notes.advice import flags_for
from memfold.notices import counted, some_of, warn
from memfold.secrets import redacted
from memfold.storage import homes, hook_log
from memfold.storage.settings import STORE_FILE, StoreSettings, real_path, user_settings
from memfold.storage.sweep import sweep_each
from memfold.store.command import Arguments, Result, command
from memfold.store.relocation import adopt_command, has_notes, stranded_stores
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.sync.addresses import without_password
from memfold.sync.setup import all_setups
from memfold.terminal import Output, Pen

# Problems are printed last, next to the prompt.
_MARKS = {"info": ("ok", "green"), "warning": ("warning", "yellow"), "error": ("error", "red")}

Answer = TypeVar("Answer")
_RECENT_DAYS = 7
_MAX_STRANDED = 5


@dataclass(kw_only=True)
class Examined(Result):
    """A check that passed has the level `info`. `store` and `layout` are None where no store was found."""

    store: str | None
    layout: str | None
    diagnostics: list[Diagnostic]
    errors: int


@command("admin-read", "memfold doctor", is_local=True)
def doctor(call: Call) -> Examined:
    """Check the store, its catalog, and memfold's place in each harness. Exits with 1 if there are errors."""
    examination = _Examination(real_path(call.session.named_path or os.environ.get("MEMFOLD_STORE") or "."))
    store = examination.attempt(lambda: call.store)
    settings = StoreSettings()
    examination.attempt(user_settings, homes.home("config") / "config.toml")
    if store:
        location = store.location
        examination.place = location.root
        settings = examination.attempt(lambda: store.settings, location.root / STORE_FILE) or settings
        examination.run(_store(store), _files(call, store), health.check_cloud_sync(location, settings))
        examination.run(health.check_private_notes_in_git(location), health.check_shared_memory_folder(location))
        if store.engine:
            examination.run(health.check_search_engine(location.root, store.engine))
    examination.run(_scopes(call, store), _conversations(call), _logs_with_purged_text(), _syncs())
    examination.run(
        health.check_cache_and_state(), health.check_extras(examination.place, settings), _harnesses(), _hook_failures()
    )
    found = list(examination.found.values())
    kept = [each for each in found if each.level != "warning" or each.code not in settings.dismiss]
    if len(kept) < len(found):
        warn("dismissed", f"{counted(len(found) - len(kept), 'finding')} dismissed by {STORE_FILE}.")
    return Examined(
        store=str(store.root) if store else None,
        layout=store.layout.name if store else None,
        diagnostics=list(map(_diagnostic, kept)),
        errors=sum(each.level == "error" for each in kept),
    )


class _Examination:
    """Runs checks. An error that would stop another command is reported, and the other checks go on."""

    def __init__(self, place: Path) -> None:
        self.place = place
        # By problem, since a broken setting stops several checks.
        self.found: dict[str, Observation] = {}

    def run(self, *checks: Observations) -> None:
        for check in checks:
            while seen := self.attempt(partial(next, check, None)):
                self.found.setdefault(seen.problem, seen)

    def attempt(self, step: Callable[[], Answer], place: Path | None = None) -> Answer | None:
        try:
            return step()
        except MemfoldError as error:
            seen = Observation("error", error.code, place or self.place, *_problem_and_advice(error.message))
        except OSError as error:
            file = Path(error.filename or self.place)
            seen = Observation("error", "io-error", file, f"{file}: {error.strerror}", "Check its permissions.")
        self.found.setdefault(seen.problem, seen)
        return None


def _problem_and_advice(message: str) -> tuple[str, str]:
    problem, _, advice = message.rpartition(". ")
    return (problem, advice) if problem else (message.rstrip("."), "")


def _store(store: Store) -> Observations:
    location = store.location
    chosen = f"{location.root} ({location.layout.name}), because {location.reason}"
    yield Observation("info", "store", location.root, chosen, "" if store.exists() else "The first write makes it.")


def _scopes(call: Call, main: Store | None) -> Observations:
    """Check the project, and the stores of its other scopes."""
    session = call.session
    if folder := session.project.disabled_at:
        yield Observation("warning", "disabled", folder, "memory is off for this project", "Run `memfold enable`.")
    if not session.scopes:
        return
    for error in session.scopes.failures.values():
        yield Observation("error", error.code, session.project.root, *_problem_and_advice(error.message))
    local = session.local_location
    for store in (store for store in session.stores.members if store.exists()):
        if store is not main:
            yield Observation(
                "info", "scope", store.root, f"{store.root} ({store.layout.name}) is in the {store.scope} scope", ""
            )
            try:
                yield from _files(call, store)
            except MemfoldError as error:
                yield Observation("error", error.code, store.root, *_problem_and_advice(error.message))
        if not store.is_trusted:
            problem = f"{store.root} came with the repository, so it is not given to your agents"
            yield Observation("warning", "untrusted-store", store.root, problem, "Read it, and run `memfold trust`.")
        if local and store.scope == local.scope and store.root != local.root and store.location.checkout:
            problem = f"{store.location.reason}, and Claude Code no longer loads {store.root}"
            yield Observation(
                "warning", "memory-left-behind", store.root, problem, f"Run `{adopt_command(store.root)}`."
            )
    members = [store.root for store in session.stores.members]
    for folder in stranded_stores(session.project, local)[:_MAX_STRANDED] if local else ():
        if local and folder not in members:
            problem = f"{folder} holds the memory of a project whose folder is gone"
            advice = f"If that was this project, run `{adopt_command(folder)}`."
            is_likely = not has_notes(local.root, local)
            yield Observation("warning" if is_likely else "info", "stranded-memory", folder, problem, advice)


def _conversations(call: Call) -> Observations:
    from memfold.conversations import settings
    from memfold.conversations.summary import index_project

    project = call.session.project
    if project.disabled_at or settings.is_turned_off():
        return
    if not (settings.is_announced() or settings.existing_index_folders()):
        advice = "`memfold install` lets `recall` and the hooks use them."
        yield Observation("info", "conversations", project.root, "past conversations are read only on request", advice)
        return
    for read in index_project(project):
        found = (
            f"{counted(read.conversation_count, 'conversation')} of this project,"
            f" with {counted(read.turn_count, 'turn')}"
        )
        yield Observation("info", "conversations", project.root, f"{read.harness}: {found}", "")
        if read.skipped:
            problem = f"{read.harness}: skipped {counted(read.skipped, 'record')} as half written, damaged or unknown"
            advice = "If there are many, the harness's format may have changed: upgrade memfold."
            yield Observation("info", "conversation-records-skipped", project.root, problem, advice)
        if read.unreadable:
            problem = (
                f"{read.harness}: skipped {counted(len(read.unreadable), 'unreadable log')}: {some_of(read.unreadable)}"
            )
            advice = "A busy log is tried again at the next search. Delete one that is corrupt."
            yield Observation("warning", "conversation-log-skipped", Path(read.unreadable[0]), problem, advice)


def _logs_with_purged_text() -> Observations:
    from memfold.conversations.logs_with_purged_text import DAYS_REPORTED, remaining

    if logs := remaining():
        problem = f"text that was purged was left in {counted(len(logs), 'conversation log')}: {some_of(logs, 20)}"
        advice = f"Delete each in its harness. It is listed until it is gone, for up to {DAYS_REPORTED} days."
        yield Observation("warning", "still-in-logs", Path(logs[0]), problem, advice)


def _syncs() -> Observations:
    for setup in all_setups():
        last, remote, file = setup.last_sync(), without_password(setup.remote), homes.sync_setup_file(setup.name)
        what = f"{'your scopes' if setup.has_scopes else setup.store} with {remote}"
        advice = f"Run `{shlex.join(['memfold', 'sync', *(() if setup.has_scopes else ('--store', setup.store))])}`."
        yield Observation("info", "sync", file, f"last synced {what}: {last.time or 'never'}")
        if last.failure:
            problem = f"syncing {what} failed at {last.failed_at}: {last.failure.rstrip('.')}"
            yield Observation("warning", "sync-failed", file, problem, advice)
        if last.held_count:
            problem = f"syncing {what} held back {counted(last.held_count, 'file')} with a secret"
            problem += f": {some_of([*map(str, held)])}" if (held := setup.held_files()) else ""
            yield Observation("warning", "held-back", file, problem, advice)


def _files(call: Call, store: Store) -> Observations:
    yield from health.check_permissions(list(dict.fromkeys([store.root, *store.layout.write_areas(store.root)])))
    flags = flags_for(call, store)
    yield from health.check_interrupted_writes(store.areas, flags)
    (sweep,) = sweep_each([store.source.scope])
    yield from health.check_skipped_files(store.root, sweep, flags)
    yield from health.check_catalog(store.location, sweep, flags, has_engine=store.engine is not None)


def _harnesses() -> Observations:
    from memfold.harnesses.status import find_installations  # it loads an editor for each kind of settings file

    found = find_installations()
    for harness, scope, path, state, detail in found:
        if state == "installed":
            yield Observation("info", "harness", path, f"{harness} ({scope}) is installed: {detail}")
        else:
            problem, advice = _problem_and_advice(detail)
            yield Observation("warning", f"harness-{state}", path, f"{harness} ({scope}): {problem}", advice)
    if not found:
        yield Observation("info", "harness", Path.home(), "installed in none", "`memfold install` adds it.")


def _hook_failures() -> Observations:
    since = utc_stamp(datetime.now(UTC) - timedelta(days=_RECENT_DAYS))
    by_hook: dict[str, list[hook_log.Failure]] = {}
    for failure in hook_log.recent():
        if failure.time >= since:
            by_hook.setdefault(f"{failure.harness} {failure.event}".strip(), []).append(failure)
    for hook, failures in by_hook.items():
        times, last = counted(len(failures), "time"), failures[-1]
        cause = " ".join(last.message.split()).rstrip(".")
        problem = f"the {hook} hook failed {times} in {_RECENT_DAYS} days, last at {last.time}: {cause}"
        yield Observation("warning", "hook-failed", homes.home("state"), problem, "The session went on without it.")


def _diagnostic(seen: Observation) -> Diagnostic:
    return Diagnostic(
        level=seen.level,
        code=seen.code,
        path=str(seen.path),
        line=1,
        message=f"{redacted(seen.problem)}. {seen.advice}".strip(),
        advice=seen.advice,
        fixable=False,
    )


@doctor.renderer
def _render(result: Examined, request: Arguments, pen: Pen) -> Output:
    for level, (mark, colour) in _MARKS.items():
        for each in (each for each in result.diagnostics if each.level == level):
            problem = each.message.removesuffix(each.advice).rstrip(". ")
            yield f"{pen(mark.ljust(7), colour)} {pen(each.code, 'bold')}: {pen(problem)}"
            if each.advice:
                yield pen(f"        {each.advice}", "dim")
    warnings = sum(each.level == "warning" for each in result.diagnostics)
    total = f"{counted(result.errors, 'error')}, {counted(warnings, 'warning')}"
    yield total if result.errors or warnings else "no problems"
