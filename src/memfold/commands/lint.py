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
from memfold.health.survey import Finding, Rule
from memfold.layout.planner import Planner
from memfold.notes.advice import store_flags
from memfold.notices import some_of, warn
from memfold.okf.rules import BUNDLE_RULES, rules_for_bundle
from memfold.okf.survey import survey_as_bundle
from memfold.store.command import Argument, DryRun, WriteResult, listed, operation
from memfold.store.planning import planner_for
from memfold.store.store import Store
from memfold.store.transaction import Outcome
from memfold.store.writing import write

_LEVELS = ("error", "warning", "info")


@dataclass(kw_only=True)
class Linted(WriteResult):
    """After `--fix`, `diagnostics` are what remains. With `--all` there is no one `store`."""

    store: str | None
    diagnostics: list[Diagnostic]
    errors: int
    fixed: int = 0


@operation("read", "memfold lint --code broken-link --path projects/", writes_with=("fix",))
def lint(
    store: Store,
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
        each = in_every_store(lambda other: lint(other, code=code, path=path, okf=okf, fix=fix, dry_run=dry_run))
        if not dry_run and (mended := [str(result.store) for result in each if result.changed]):
            warn(f"each store has its own history. To take a fix back, run `undo --store` with: {some_of(mended)}.")
        return _together(each, dry_run)
    codes = listed(code)
    require_known(codes, BUNDLE_RULES if okf else rules_of(store.location.layout.planner()))
    places = listed(path)
    before: list[tuple[Rule, Finding]] = []

    def rules_for(planner: Planner) -> list[Rule]:
        rules = rules_for_bundle(planner) if okf else rules_of(type(planner))
        return [rule for rule in rules if not codes or rule.code in codes]

    def findings(planner: Planner, rules: list[Rule]) -> list[tuple[Rule, Finding]]:
        survey = survey_as_bundle(planner) if okf else engine.survey_of(planner)
        return wanted(store, planner.sweep, engine.run(survey, rules), places)

    def plan(planner: Planner) -> Outcome:
        rules = rules_for(planner)
        before[:] = findings(planner, rules)
        for rule in rules:
            repairable = [finding for found_by, finding in before if found_by is rule and finding.repair is not None]
            if rule.repair and repairable:
                rule.repair(planner, repairable)
        return Outcome("", "fixed")

    report = write(store, "lint", plan, dry_run=dry_run, allow_secret=True).report if fix and store.exists() else {}
    unchanged = report and (dry_run or not report["changed"])
    found = before
    if not unchanged:
        planner = planner_for(store, reading=True)
        found = findings(planner, rules_for(planner))
    if found and not report and store.own_catalog().state != store.catalog().state:
        warn("the store changed while it was being checked, so a finding may be out of date. Run `lint` again.")
    found.sort(key=lambda pair: (_LEVELS.index(pair[0].level), pair[0].code, pair[1].path, pair[1].line))
    flags = store_flags(store.location, hide_path=store.is_confined)
    return Linted(
        store=str(store.root),
        diagnostics=[diagnostic_of(store.root, *pair, flags) for pair in found],
        errors=sum(rule.level == "error" for rule, _ in found),
        fixed=max(len(before) - len(found), 0),
        **{key: report[key] for key in ("changed", "dry_run", "diff") if report},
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
