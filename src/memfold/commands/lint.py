from dataclasses import dataclass
from typing import Annotated

from memfold.health import file_rules, index_rules, log_rules, note_rules
from memfold.health import survey as engine
from memfold.health.diagnostics import (
    All,
    Codes,
    Diagnostic,
    Places,
    diagnostic_of,
    in_every_store,
    require_known,
    wanted,
)
from memfold.layout.lint_rules import Finding, Rule
from memfold.layout.planner import Planner
from memfold.notes.advice import flags_for
from memfold.notices import some_of, warn
from memfold.okf.rules import BUNDLE_RULES, rules_for_bundle
from memfold.okf.survey import survey_as_bundle
from memfold.store.call import Call
from memfold.store.command import Argument, DryRun, WriteResult, command, listed
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.store.writing import write

_LEVELS = ("error", "warning", "info")


@dataclass(kw_only=True)
class Linted(WriteResult):
    """After `--fix`, `diagnostics` are what remains. With `--all` there is no one `store`."""

    store: str | None
    diagnostics: list[Diagnostic]
    errors: int
    fixed: int = 0


@command("read", "memfold lint --code broken-link --path projects/", writes_with=("fix",))
def lint(
    call: Call,
    *,
    code: Codes = (),
    path: Places = (),
    all: All = False,
    okf: Annotated[bool, Argument("Check the folder as an OKF bundle, whatever its layout.")] = False,
    fix: Annotated[bool, Argument("Make the repairs that need no judgment, as one change.")] = False,
    dry_run: DryRun = False,
) -> Linted:
    """Check headers, links, the index and the log. Exits with 1 if there are errors."""
    if all:
        each = in_every_store(call, lambda other: lint(other, code=code, path=path, okf=okf, fix=fix, dry_run=dry_run))
        if not dry_run and (mended := [str(result.store) for result in each if result.changed]):
            warn(
                "separate-histories",
                f"each store has its own history. To take a fix back, run `undo --store` with: {some_of(mended)}.",
            )
        return _together(each, dry_run)
    store, codes = call.store, listed(code)
    require_known(codes, BUNDLE_RULES if okf else rules_of(store.layout.planner()))
    places = listed(path)
    before: list[tuple[Rule, Finding]] = []

    def rules_for(view: StoreView) -> list[Rule]:
        rules = rules_for_bundle(view) if okf else rules_of(type(view.planner))
        return [rule for rule in rules if not codes or rule.code in codes]

    def findings(view: StoreView, rules: list[Rule]) -> list[tuple[Rule, Finding]]:
        survey = survey_as_bundle(view) if okf else engine.survey_of(view)
        return wanted(store, view.sweep, engine.run(survey, rules), places)

    def plan(tx: Transaction) -> Outcome:
        rules = rules_for(tx)
        before[:] = findings(tx, rules)
        for rule in rules:
            repairable = [finding for found_by, finding in before if found_by is rule and finding.repair is not None]
            if rule.repair and repairable:
                rule.repair(tx, repairable)
        return Outcome("", "fixed")

    fixes = write(store, "lint", plan, dry_run=dry_run, allow_secret=True) if fix and store.exists() else None
    unchanged = fixes and (dry_run or not fixes.changed)
    found = before
    if not unchanged:
        view = store.view()
        found = findings(view, rules_for(view))
    if found and not fixes and store.own_catalog().state != store.catalog().state:
        warn(
            "store-changed",
            "the store changed while it was being checked, so a finding may be out of date. Run `lint` again.",
        )
    found.sort(key=lambda pair: (_LEVELS.index(pair[0].level), pair[0].code, pair[1].path, pair[1].line))
    flags = flags_for(call, store)
    return Linted(
        store=str(store.root),
        diagnostics=[diagnostic_of(store.root, *pair, flags) for pair in found],
        errors=sum(rule.level == "error" for rule, _ in found),
        fixed=max(len(before) - len(found), 0),
        changed=fixes.changed if fixes else [],
        dry_run=bool(fixes) and dry_run,
        diff=fixes.diff if fixes else None,
    )


def _together(results: list[Linted], dry_run: bool) -> Linted:
    diagnostics = [diagnostic for each in results for diagnostic in each.diagnostics]
    return Linted(
        store=None,
        diagnostics=sorted(diagnostics, key=lambda each: (_LEVELS.index(each.level), each.code)),
        errors=sum(each.errors for each in results),
        fixed=sum(each.fixed for each in results),
        changed=[path for each in results for path in each.changed],
        dry_run=dry_run,
        diff="".join(each.diff or "" for each in results) if dry_run else None,
    )


def rules_of(planner: type[Planner]) -> list[Rule]:
    """A layout's rule takes the place of a common one with the same code."""
    rules = (*file_rules.RULES, *note_rules.RULES, *index_rules.RULES, *log_rules.RULES, *planner.rules)
    return list({rule.code: rule for rule in rules if rule.code not in planner.muted}.values())
