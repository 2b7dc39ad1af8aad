from memfold.operations.declaration import DryRun, operation
from memfold.operations.install import HarnessName, Installed, ScopeName, result_of
from memfold.operations.store import Store


@operation("admin", "memfold uninstall claude-code")
def uninstall(store: Store, harness: HarnessName, *, scope: ScopeName = "user", dry_run: DryRun = False) -> Installed:
    """Take out of an agent's settings what `install` put in. The notes stay."""
    from memfold.harnesses import known, planning, status

    plan = planning.carry_out(harness, known.project_for(scope), planning.Plan.uninstall, dry_run=dry_run)
    elsewhere = [each.scope for each in status.installations() if each.harness == harness and each.scope != scope]
    steps = [f"It is still installed at {other} scope. To remove that, pass --scope {other}." for other in elsewhere]
    return result_of(plan, "uninstalled", steps, dry_run=dry_run)
