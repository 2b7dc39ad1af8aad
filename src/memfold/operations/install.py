from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from memfold.layouts.registry import layout_named
from memfold.notices import warn
from memfold.operations.declaration import Argument, DryRun, WriteResult, operation
from memfold.operations.store import Store
from memfold.storage.settings import real_path

if TYPE_CHECKING:
    from memfold.harnesses.planning import Plan

HarnessName = Annotated[str, Argument("claude-code, codex, gemini, cursor, opencode or openclaw.")]
ScopeName = Annotated[str, Argument("For all your sessions (the default), or this project's.", "user|project")]


@dataclass(kw_only=True)
class Installed(WriteResult):
    harness: str
    scope: str
    action: str
    # What is left for the user to do.
    steps: list[str]


@operation("admin", "memfold install claude-code")
def install(store: Store, harness: HarnessName, *, scope: ScopeName = "user", dry_run: DryRun = False) -> Installed:
    """Give an agent its memory: the MCP server, hooks and skills.

    With --store, every session uses that store. Without it, each session finds its own, as `where` does.
    """
    from memfold.harnesses import commands, known, planning

    project, launch = known.project_for(scope), commands.Launch(commands.this_launcher(), _pins(store))
    plan = planning.carry_out(harness, project, lambda plan: plan.install(launch), dry_run=dry_run)
    if any("$" in word for word in launch.command().words):
        warn("a path holds `$`, which some harnesses take for a variable. If memfold does not start, rename it.")
    if project:
        plan.steps.append("The entries hold this machine's paths. Keep them out of git, or have each person install.")
    return result_of(plan, "installed", plan.steps, dry_run=dry_run)


def result_of(plan: "Plan", action: str, steps: list[str], *, dry_run: bool) -> Installed:
    return Installed(
        harness=plan.harness,
        scope=plan.scope,
        action=action if plan.edits else "unchanged",
        changed=plan.changed,
        dry_run=dry_run,
        diff=plan.diff if dry_run else None,
        steps=steps,
    )


def _pins(store: Store) -> tuple[str, ...]:
    """The flags that name the store, as far as the user named it."""
    layout = ("--layout", layout_named(store.named_layout).name) if store.named_layout else ()
    if store.named_path is None:
        return layout
    store.exists()  # a missing store is refused now, not in every session
    return ("--store", str(real_path(store.named_path)), *layout)
