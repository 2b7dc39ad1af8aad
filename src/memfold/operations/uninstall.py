from memfold.operations.declaration import DryRun, operation
from memfold.operations.install import HarnessName, Installed, ScopeName
from memfold.operations.store import Store


@operation("admin", "memfold uninstall claude-code")
def uninstall(store: Store, harness: HarnessName, *, scope: ScopeName = "user", dry_run: DryRun = False) -> Installed:
    """Take out of an agent's settings what `install` put in. The notes stay."""
    from memfold.harnesses import known, planning, status

    plan = planning.carry_out(harness, known.project_for(scope), planning.Plan.uninstall, dry_run=dry_run)
    elsewhere = [each.scope for each in status.installations() if each.harness == harness and each.scope != scope]
    return Installed(
        harness=harness,
        scope=scope,
        action="uninstalled" if plan.edits else "unchanged",
        changed=plan.changed,
        dry_run=dry_run,
        diff=plan.diff if dry_run else None,
        steps=[f"It is still installed at {other} scope. To remove that, pass --scope {other}." for other in elsewhere],
    )
