"""The `install` and `uninstall` commands. The settings editors are imported only when one of them runs."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from memfold.notices import warn
from memfold.storage.settings import real_path
from memfold.store.command import Argument, Arguments, DryRun, WriteResult, command
from memfold.store.discovery import layout_named
from memfold.store.session import Call, Session
from memfold.store.writes import render_changes
from memfold.terminal import Output, Pen

if TYPE_CHECKING:
    from memfold.harnesses.plan import Plan

HarnessName = Annotated[str, Argument("claude-code, codex, gemini, cursor, opencode or openclaw.")]
ScopeName = Annotated[str, Argument("All your sessions (the default), or only this project's.", "user|project")]


@dataclass(kw_only=True)
class Installed(WriteResult):
    harness: str
    scope: str
    action: str
    # What is left for the user to do.
    steps: list[str]
    # The store and layout that every session uses, if they are pinned.
    store: str | None = None
    layout: str | None = None
    # Whether a project's entries were kept out of git, because they name a store outside it.
    is_personal: bool = False


@command("admin", "memfold install claude-code", is_local=True)
def install(
    call: Call,
    harness: HarnessName,
    *,
    scope: ScopeName = "user",
    unpin: Annotated[bool, Argument("Clear the --store and --layout of an earlier install.")] = False,
    dry_run: DryRun = False,
) -> Installed:
    """Add memfold's MCP server, hooks and skills to an agent's settings.

    With --store, every session uses that store, even if you install again without it. Otherwise each
    session finds its own store, as `where` does.
    """
    import shutil

    from memfold.harnesses import known, status
    from memfold.harnesses.launch import ON_PATH, Pins, choose_pins, launch_for
    from memfold.harnesses.plan import run_plan

    project, named = known.project_for(scope), Pins(*_named_pins(call.session))
    installed = status.installed_commands(harness, project)
    chosen = named if unpin else choose_pins(named, installed, project)
    launch = launch_for(chosen, installed, project, unpin=unpin)
    plan = run_plan(harness, project, lambda plan: plan.install(launch), dry_run=dry_run)
    if any("$" in word for word in launch.command().words):
        warn(
            "unsafe-path",
            "a path contains `$`, which some harnesses read as a variable. If memfold does not start, rename it.",
        )
    if chosen.store and chosen.store.is_absolute() and not chosen.store.is_dir():
        warn(
            "missing-store",
            f"the store {chosen.store} no longer exists. Restore it, or install again with --store or --unpin.",
        )
    if launch.launcher == ON_PATH and not shutil.which("memfold"):
        warn(
            "not-on-path",
            "memfold is not on PATH, but a project's shared files start it by name. Add its folder to PATH before"
            " you start the agent, or use --scope user.",
        )
    result = _result(plan, "installed", plan.steps, dry_run=dry_run)
    return replace(
        result, store=str(chosen.store) if chosen.store else None, layout=chosen.layout, is_personal=launch.is_personal
    )


def _result(plan: "Plan", action: str, steps: list[str], *, dry_run: bool) -> Installed:
    return Installed(
        harness=plan.harness,
        scope=plan.scope,
        action=action if plan.edits else "unchanged",
        changed=plan.changed,
        dry_run=dry_run,
        diff=plan.diff if dry_run else None,
        steps=steps,
    )


def _named_pins(session: Session) -> tuple[Path | None, str | None]:
    """Return the store's folder and layout, where the user named them."""
    layout = layout_named(session.named_layout).name if session.named_layout else None
    if session.named_path is None:
        return None, layout
    session.stores.main.exists()  # raises if the store is missing, which would break every session
    return real_path(session.named_path), layout


@command("admin", "memfold uninstall claude-code", is_local=True)
def uninstall(call: Call, harness: HarnessName, *, scope: ScopeName = "user", dry_run: DryRun = False) -> Installed:
    """Remove what `install` added to an agent's settings. Your notes are not changed."""
    from memfold.harnesses import known, status
    from memfold.harnesses.plan import Plan, run_plan

    plan = run_plan(harness, known.project_for(scope), Plan.uninstall, dry_run=dry_run)
    elsewhere = [each.scope for each in status.find_installations() if each.harness == harness and each.scope != scope]
    steps = [f"It is still installed at {other} scope. To remove that, pass --scope {other}." for other in elsewhere]
    return _result(plan, "uninstalled", steps, dry_run=dry_run)


@install.renderer
def _render_install(result: Installed, request: Arguments, pen: Pen) -> Output:
    yield from _render(result, "already installed", pen)


@uninstall.renderer
def _render_uninstall(result: Installed, request: Arguments, pen: Pen) -> Output:
    yield from _render(result, "nothing to remove", pen)


def _render(result: Installed, if_unchanged: str, pen: Pen) -> Output:
    action = pen(result.action, "green") if result.changed else if_unchanged
    yield from render_changes(f"{action} for {pen(result.harness, 'bold')}, at {result.scope} scope", result, pen)
    pinned = [f"the {kind} {name}" for kind, name in (("store", result.store), ("layout", result.layout)) if name]
    if pinned:
        yield pen(f"every session uses {' and '.join(pinned)}; --unpin undoes that")
    if result.is_personal:
        yield "that store is outside the project, so the entries are kept out of git"
    if result.steps:
        yield "next:"
        yield from (pen(f"  - {step}") for step in result.steps)
