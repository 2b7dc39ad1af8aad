"""The `install` and `uninstall` commands. The settings editors are imported only when one of them runs."""

import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

from memfold.conversations import settings as conversation_settings
from memfold.conversations.summary import LogsRead, index_all
from memfold.errors import MemfoldError, needing_extra
from memfold.notices import counted, warn
from memfold.storage import homes
from memfold.storage.settings import real_path, user_settings
from memfold.store.command import Argument, Arguments, DryRun, WriteResult, command
from memfold.store.discovery import layout_named
from memfold.store.session import Call, Session
from memfold.terminal import Output, Pen, render_diff, with_tilde

if TYPE_CHECKING:
    from memfold.harnesses.launch import Launch, Pins
    from memfold.harnesses.plan import Plan

HarnessName = Annotated[
    str | None,
    Argument(
        "claude-code, codex, gemini, cursor, opencode or openclaw. By default, all that you have."
        " Or git, for this repository's merge driver."
    ),
]
ScopeName = Annotated[str, Argument("All your sessions (the default), or only this project's.", "user|project")]


@dataclass(kw_only=True)
class HarnessOutcome:
    """What was done for one harness. If `action` is `failed`, `error` says why, and its files were not changed."""

    harness: str
    action: str
    changed: list[str] = field(default_factory=list)
    # What is left for the user to do.
    steps: list[str] = field(default_factory=list)
    # The store and layout that every session uses, if they are pinned.
    store: str | None = None
    layout: str | None = None
    # Whether a project's entries were kept out of git, because they name a store outside it.
    is_personal: bool = False
    error: str | None = None
    error_code: str | None = None


@dataclass(kw_only=True)
class Installed(WriteResult):
    """`harness` is the one that was named, if any. `store` and `layout` are set if all of `harnesses` agree on them."""

    harness: str | None
    scope: str
    action: str
    steps: list[str]
    store: str | None
    layout: str | None
    is_personal: bool
    harnesses: list[HarnessOutcome]
    # How many harnesses failed.
    errors: int
    # What the user must be told about their past conversations.
    notice: str | None = None
    # What was read of them, or None if they were not indexed.
    conversations: list[LogsRead] | None = None
    # What was done about the model for search by meaning, and whether it is now in use.
    model_notice: str | None = None
    has_model: bool = False
    # A command for the user to try first.
    try_next: str | None = None


class _Batch:
    """Runs one plan for each harness. Unless the user named the harness, its failure does not stop the others."""

    def __init__(self, call: Call, named: str | None, scope: str, *, dry_run: bool) -> None:
        from memfold.harnesses.known import project_for

        self._call, self._named, self._scope, self._dry_run = call, named, scope, dry_run
        self.project = project_for(scope)
        self.plans: list[Plan] = []

    def run_plan(self, harness: str, action: "Callable[[Plan], None]") -> "Plan":
        from memfold.harnesses.plan import run_plan

        self.plans.append(run_plan(harness, self.project, action, self.plans, dry_run=self._dry_run))
        return self.plans[-1]

    def for_each(self, harnesses: Iterable[str], work: Callable[[str], HarnessOutcome]) -> list[HarnessOutcome]:
        outcomes = []
        for harness in harnesses:
            try:
                with self._call.session.turn():  # which rewords an OSError
                    outcomes.append(work(harness))
            except MemfoldError as error:
                if self._named:
                    raise
                warn("harness-failed", f"{harness} was skipped: {error}")
                outcomes.append(
                    HarnessOutcome(harness=harness, action="failed", error=error.message, error_code=error.code)
                )
        return outcomes

    def result(self, action: str, outcomes: list[HarnessOutcome]) -> Installed:
        done = [each for each in outcomes if not each.error]
        pins = {(each.store, each.layout) for each in done}
        store, layout = pins.pop() if len(pins) == 1 else (None, None)
        changed = [path for each in done for path in each.changed]
        return Installed(
            harness=self._named,
            scope=self._scope,
            action=action if changed else "unchanged",
            changed=changed,
            dry_run=self._dry_run,
            diff="".join(plan.diff for plan in self.plans) if self._dry_run else None,
            steps=[step for each in done for step in each.steps],
            store=store,
            layout=layout,
            is_personal=any(each.is_personal for each in done),
            harnesses=outcomes,
            errors=len(outcomes) - len(done),
        )


@command("admin", "memfold install", is_local=True)
def install(
    call: Call,
    harness: HarnessName = None,
    *,
    scope: ScopeName = "user",
    unpin: Annotated[bool, Argument("Clear the --store and --layout of an earlier install.")] = False,
    semantic: Annotated[
        bool | None, Argument("Download the model for search by meaning. By default, if the extra is installed.")
    ] = None,
    dry_run: DryRun = False,
) -> Installed:
    """Add memfold's MCP server, hooks and skills to your agents' settings, and index their past conversations.

    The model for search by meaning is downloaded, if the `semantic` extra is installed.
    With --store, every session uses that store, even if you install again without it. Otherwise each
    session finds its own store, as `where` does. Exits with 1 if a harness cannot be set up.
    """
    if harness == "git":
        return _set_up_git(call, "installed", dry_run=dry_run)
    from memfold.commands.first_try import command_to_try
    from memfold.harnesses.entries import installed_commands
    from memfold.harnesses.launch import choose_pins, launch_for
    from memfold.harnesses.program import as_typed, lasting_launcher

    batch, named = _Batch(call, harness, scope, dry_run=dry_run), _named_pins(call.session)
    harnesses, launcher = [harness] if harness else _found_harnesses(), lasting_launcher()

    def install_one(name: str) -> HarnessOutcome:
        installed = installed_commands(name, batch.project)
        pins = named if unpin else choose_pins(named, installed, batch.project)
        launch = launch_for(launcher, pins, installed, batch.project, unpin=unpin)
        plan = batch.run_plan(name, lambda plan: plan.install(launch))
        _warn_if_it_may_not_start(launch, pins)
        return HarnessOutcome(
            harness=name,
            action="installed" if plan.edits else "unchanged",
            changed=plan.changed,
            steps=plan.steps,
            store=str(pins.store) if pins.store else None,
            layout=pins.layout,
            is_personal=launch.is_personal,
        )

    result = batch.result("installed", batch.for_each(harnesses, install_one))
    if not batch.plans:
        return result
    result.has_model, result.model_notice = _fetch_model(semantic, dry_run=dry_run)
    result.notice, reads = _conversations_notice(dry_run=dry_run)
    if dry_run:
        return result
    result.conversations = _index_conversations() if reads else None
    words = command_to_try(result.store, result.layout, has_conversations=bool(result.conversations))
    result.try_next = shlex.join([*as_typed(launcher), *words])
    if reads:
        _announce()  # last, so that an install that is interrupted before it prints the notice does not count
    return result


def _set_up_git(call: Call, action: str, *, dry_run: bool) -> Installed:
    """Add or remove the merge driver, which is always for one clone."""
    from memfold.sync.registration import register, unregister

    change = register if action == "installed" else unregister
    changed, diff = change(_named_pins(call.session).store, dry_run=dry_run)
    outcome = HarnessOutcome(harness="git", action=action if changed else "unchanged", changed=changed)
    result = _Batch(call, "git", "user", dry_run=dry_run).result(action, [outcome])
    result.scope, result.diff = "project", diff if dry_run else None
    return result


def _found_harnesses() -> list[str]:
    from memfold.harnesses.detection import find_harnesses
    from memfold.harnesses.known import HARNESSES

    if not (found := find_harnesses()):
        raise MemfoldError(
            "no-harness",
            f"found no harness, by its program on PATH or by its settings folder. Looked for {', '.join(HARNESSES)}."
            " Install one, or name it, as in `memfold install claude-code`.",
        )
    return found


def _named_pins(session: Session) -> "Pins":
    """Return the store's folder and layout, where the user named them."""
    from memfold.harnesses.launch import Pins

    layout = layout_named(session.named_layout).name if session.named_layout else None
    if session.named_path is None:
        return Pins(None, layout)
    session.stores.main.exists()  # raises if the store is missing, which would break every session
    return Pins(real_path(session.named_path), layout)


def _warn_if_it_may_not_start(launch: "Launch", pins: "Pins") -> None:
    from memfold.harnesses.program import ON_PATH, lasting_on_path

    if any("$" in word for word in launch.command().words):
        warn(
            "unsafe-path",
            "a path contains `$`, which some harnesses read as a variable. If memfold does not start, rename it.",
        )
    if pins.store and pins.store.is_absolute() and not pins.store.is_dir():
        warn(
            "missing-store",
            f"the store {pins.store} no longer exists. Restore it, or install again with --store or --unpin.",
        )
    if launch.launcher == ON_PATH and not lasting_on_path():
        warn(
            "not-on-path",
            "memfold is not on PATH, but a project's shared files start it by name. Add its folder to PATH before"
            " you start the agent, or use --scope user.",
        )


def _fetch_model(asked: bool | None, *, dry_run: bool) -> tuple[bool, str | None]:
    """Return whether the model will be used, and what to tell the user. Without it, the install is still good."""
    from memfold.search.meaning import presence

    try:
        if asked is False or not (asked or user_settings().semantic):
            return bool(presence.present_embedder()), None
        name = presence.embedder_name()
        if not presence.has_extra():
            return (
                False,
                'Search is by words. To add meaning, run `pip install ".[semantic]"` in a clone, and install again.',
            )
        if presence.folder_of(name):
            return True, f"Search uses meaning too, with the model {name}, which is already on this machine."
        if dry_run:
            return False, f"The model {name} would be downloaded from Hugging Face, for search by meaning."
        with needing_extra("semantic"):
            from memfold.search.meaning.model import load
        load(name)
    except MemfoldError as error:
        return False, f"Search is by words for now, because {error}"
    return True, f"Downloaded the model {name} from Hugging Face. Search now uses meaning too, on this machine."


def _conversations_notice(*, dry_run: bool) -> tuple[str | None, bool]:
    """Return what to tell the user about their conversations, and whether those are read."""
    file = with_tilde(str(homes.home("config") / "config.toml"))
    try:
        # `is_turned_off` also deletes the index.
        is_off = not user_settings().conversations if dry_run else conversation_settings.is_turned_off()
    except MemfoldError as error:
        warn("conversations-skipped", f"past conversations were not indexed: {error}")
        return None, False
    if is_off:
        return f"Past conversations are turned off in {file}, so memfold reads none.", False
    reads = "would read" if dry_run else "reads"
    return (
        f"memfold {reads} your agents' past conversations, so that recall and the hooks can use them.\n"
        f"To turn that off, put `conversations = false` in {file}."
    ), True


def _index_conversations() -> list[LogsRead] | None:
    try:
        return index_all()
    except (MemfoldError, OSError) as error:
        cause = str(error).rstrip(".")
        warn("conversations-skipped", f"past conversations were not indexed: {cause}. The next search tries again.")
        return None


def _announce() -> None:
    try:
        conversation_settings.announce()
    except OSError as error:
        warn(
            "conversations-skipped",
            f"{error.filename} cannot be written, so past conversations are read only on request."
            " Allow writing and install again.",
        )


@command("admin", "memfold uninstall", is_local=True)
def uninstall(
    call: Call, harness: HarnessName = None, *, scope: ScopeName = "user", dry_run: DryRun = False
) -> Installed:
    """Remove what `install` added to your agents' settings. Your notes are not changed.

    With the last harness, the index of past conversations is deleted too.
    """
    if harness == "git":
        return _set_up_git(call, "uninstalled", dry_run=dry_run)
    from memfold.harnesses.entries import find_entries
    from memfold.harnesses.known import HARNESSES
    from memfold.harnesses.plan import Plan

    batch, installed = _Batch(call, harness, scope, dry_run=dry_run), find_entries()

    def uninstall_one(name: str) -> HarnessOutcome:
        plan = batch.run_plan(name, Plan.uninstall)
        if harness and plan.edits and plan.skills_kept_for:
            warn("file-kept", f"kept the skills, which are still used by {', '.join(sorted(plan.skills_kept_for))}.")
        steps = [
            f"It is still installed at {other} scope. To remove that, pass --scope {other}."
            for each, other in installed
            if each == name and other != scope
        ]
        action = "uninstalled" if plan.edits else "unchanged"
        return HarnessOutcome(harness=name, action=action, changed=plan.changed, steps=steps)

    outcomes = batch.for_each([harness] if harness else HARNESSES, uninstall_one)
    result = batch.result(
        "uninstalled", [each for each in outcomes if harness or each.action != "unchanged" or each.steps]
    )
    remaining = set(installed) - {(plan.harness, scope) for plan in batch.plans}
    if not remaining or (not harness and scope == "user"):
        result.notice = _withdraw(dry_run=dry_run)
    return result


def _withdraw(*, dry_run: bool) -> str | None:
    """Stop reading conversations unasked, and return what to tell the user."""
    if not (conversation_settings.is_announced() or conversation_settings.existing_index_folders()):
        return None
    if dry_run:
        return "The index of past conversations would be deleted."
    try:
        conversation_settings.withdraw()
    except OSError as error:
        conversation_settings.delete_index()
        if conversation_settings.is_announced():
            warn("file-kept", f"{error.filename} cannot be deleted, so past conversations are still read. Delete it.")
            return None
    return "The index of past conversations is deleted. From now on they are read only on request."


@install.renderer
def _render_install(result: Installed, request: Arguments, pen: Pen) -> Output:
    yield from _render_harnesses(result, "already installed", pen)
    if result.model_notice:
        yield from ("", pen(result.model_notice))
    if result.notice:
        first, *rest = map(pen, result.notice.splitlines())
        yield from ("", first, *_render_conversations(result.conversations, pen), *rest)
    if result.try_next:
        yield ""
        yield f"try: {pen(result.try_next, 'cyan')}"


def _render_conversations(logs: list[LogsRead] | None, pen: Pen) -> Output:
    if logs:
        width = max(len(each.harness) for each in logs)
        yield from (f"  {pen(each.harness.ljust(width), 'bold')}  {_counts(each)}" for each in logs)
    elif logs is not None:
        yield "  none found yet"


def _counts(read: LogsRead) -> str:
    found = (
        f"{counted(read.conversation_count, 'conversation')} with {counted(read.turn_count, 'turn')},"
        f" in {counted(read.project_count, 'project')}"
    )
    skipped = ((read.skipped, "damaged or unknown record"), (len(read.unreadable), "unreadable log"))
    left_out = " and ".join(counted(number, noun) for number, noun in skipped if number)
    return f"{found}; skipped {left_out}" if left_out else found


@uninstall.renderer
def _render_uninstall(result: Installed, request: Arguments, pen: Pen) -> Output:
    yield from _render_harnesses(result, "nothing to remove", pen)
    if not result.harnesses:
        yield f"nothing to remove for any harness, at {result.scope} scope"
    if result.notice:
        yield result.notice


def _render_harnesses(result: Installed, if_unchanged: str, pen: Pen) -> Output:
    yield from render_diff(result.diff or "", pen)
    for each in result.harnesses:
        action = pen(each.action, "red" if each.error else "green") if each.action != "unchanged" else if_unchanged
        headline = f"{action} for {pen(each.harness, 'bold')}, at {result.scope} scope"
        yield f"dry run, nothing written: {headline}" if result.dry_run else headline
        if each.changed:
            yield pen(f"  {', '.join(dict.fromkeys(map(_short_path, each.changed)))}", "dim")
        pinned = [f"the {kind} {name}" for kind, name in (("store", each.store), ("layout", each.layout)) if name]
        if pinned:
            yield pen(f"  every session uses {' and '.join(pinned)}; --unpin undoes that")
        if each.is_personal:
            yield "  that store is outside the project, so the entries are kept out of git"
        yield from (pen(f"  next: {step}") for step in each.steps)


def _short_path(path: str) -> str:
    """Name the files of the skills, or of a plugin, by their folder."""
    return with_tilde(re.sub(r"([/\\](?:skills|extensions)[/\\]memfold)[^/\\]*[/\\][^/\\]+$", r"\1*", path))
