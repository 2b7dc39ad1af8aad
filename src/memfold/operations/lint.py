from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

from memfold.errors import MemfoldError, UsageError
from memfold.layouts.checks import engine, files, indexes, logs, notes
from memfold.layouts.checks.engine import Finding, Rule, Survey
from memfold.layouts.outcome import Outcome
from memfold.layouts.planner import Planner
from memfold.notices import counted, warn
from memfold.operations.declaration import Argument, DryRun, Result, listed, operation
from memfold.operations.store import Store
from memfold.operations.writing import planner_for, write
from memfold.storage.scope import absolute

_LEVELS = ("error", "warning", "info")


@dataclass(kw_only=True)
class Diagnostic:
    """`message` is the problem, then the `advice`. `--fix` attempts those that are `fixable`."""

    level: str
    code: str
    path: str
    line: int
    message: str
    advice: str
    fixable: bool


@dataclass(kw_only=True)
class Linted(Result):
    """After `--fix`, `diagnostics` are what remains."""

    store: str
    diagnostics: list[Diagnostic]
    errors: int
    fixed: int = 0
    changed: list[str] = field(default_factory=list)
    dry_run: bool = False
    diff: str | None = None


@operation("write", "memfold lint --code broken-link --path projects/")
def lint(
    store: Store,
    *,
    code: Annotated[str | Sequence[str], Argument("Only findings with this code.")] = (),
    path: Annotated[str | Sequence[str], Argument("Only findings in this file, folder or glob.", "WHERE")] = (),
    fix: Annotated[bool, Argument("Make the repairs that need no judgment, as one change.")] = False,
    dry_run: DryRun = False,
) -> Linted:
    """Check headers, links, the index and the log. Exits with 1 if there are errors."""
    rules = _chosen(store, listed(code))
    places = [_relative(store.root, place) for place in listed(path)]
    before: list[tuple[Rule, Finding]] = []

    def plan(planner: Planner) -> Outcome:
        before[:] = _findings(store, planner, rules, places)
        for rule in rules:
            repairable = [finding for found_by, finding in before if found_by is rule and finding.repair is not None]
            if rule.repair and repairable:
                rule.repair(planner, repairable)
        return Outcome("", "fixed")

    report = write(store, "lint", plan, dry_run=dry_run).report if fix and store.exists() else {}
    unchanged = report and (dry_run or not report["changed"])
    found = before if unchanged else _findings(store, planner_for(store, reading=True), rules, places)
    if found and not report and store.own_catalog().state != store.catalog().state:
        warn("the store changed while it was being checked, so a finding may be out of date. Run `lint` again.")
    found.sort(key=lambda pair: (_LEVELS.index(pair[0].level), pair[0].code, pair[1].path, pair[1].line))
    return Linted(
        store=str(store.root),
        diagnostics=[_diagnostic(store.root, *pair) for pair in found],
        errors=sum(rule.level == "error" for rule, _ in found),
        fixed=max(len(before) - len(found), 0),
        **{key: report[key] for key in ("changed", "dry_run", "diff") if report},
    )


def rules_of(planner: type[Planner]) -> list[Rule]:
    """A layout's rule takes the place of a common one with the same code."""
    rules = (*files.RULES, *notes.RULES, *indexes.RULES, *logs.RULES, *planner.rules)
    return list({rule.code: rule for rule in rules if rule.code not in planner.muted}.values())


def _chosen(store: Store, codes: list[str]) -> list[Rule]:
    rules = rules_of(store.location.layout.planner())
    known = sorted(rule.code for rule in rules)
    for code in codes:
        if code not in known:
            raise UsageError("bad-usage", f"there is no rule `{code}`. The codes here are: {', '.join(known)}.")
    return [rule for rule in rules if not codes or rule.code in codes]


def _relative(root: Path, place: str) -> str:
    file = Path(place).resolve()
    return file.relative_to(root).as_posix() if file.is_relative_to(root) and file.exists() else place


def _is_at(place: str) -> Callable[[str], bool]:
    folder = place.strip("/")
    return lambda path: (
        place == "." or f"{path}/".startswith((f"{folder}/", f"{folder}.md/")) or fnmatchcase(path, place)
    )


def _findings(store: Store, planner: Planner, rules: list[Rule], places: list[str]) -> list[tuple[Rule, Finding]]:
    sweep, resolver = planner.sweep, planner.resolver()
    found = engine.run(Survey(planner, planner.tables.notes(), sweep, resolver, {}), rules)
    for place in places:
        if not any(map(_is_at(place), [*sweep.files, *sweep.skipped])) and place != ".":
            raise MemfoldError("not-found", f"--path `{place}` matches no file in the store. Check its spelling.")
    wanted = [_is_at(place) for place in places or ["."]]
    # A dismissal is a code, alone or followed by where it applies.
    dismissals = [entry.strip().partition(" ") for entry in store.settings.dismiss]
    dismissed = [(code, _is_at(place.strip() or ".")) for code, _, place in dismissals]
    kept, hidden = [], 0
    for rule, finding in found:
        if any(is_at(finding.path) for is_at in wanted):
            if any(code == rule.code and is_at(finding.path) for code, is_at in dismissed):
                hidden += 1
            else:
                kept.append((rule, finding))
    if hidden:
        warn(f"{counted(hidden, 'finding')} dismissed by .memfold.toml.")
    return kept


def _diagnostic(root: Path, rule: Rule, finding: Finding) -> Diagnostic:
    return Diagnostic(
        level=rule.level,
        code=rule.code,
        path=absolute(root, finding.path),
        line=finding.line,
        message=f"{finding.problem}. {rule.advice}",
        advice=rule.advice,
        fixable=finding.repair is not None,
    )
