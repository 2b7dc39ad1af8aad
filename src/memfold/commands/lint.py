"""The `lint` command."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from memfold.errors import UsageError
from memfold.health import file_rules, index_rules, log_rules, note_rules
from memfold.health import survey as engine
from memfold.health.diagnostics import (
    All,
    Codes,
    Diagnostic,
    Paths,
    diagnostic_of,
    in_every_store,
    render_diagnostics,
    require_known_codes,
    select_findings,
)
from memfold.layout.lint_rules import Finding, Rule
from memfold.layout.planner import Planner
from memfold.notes.advice import flags_for
from memfold.notes.scope_links import in_other_scopes
from memfold.notices import counted, some_of, warn
from memfold.okf.lint_rules import BUNDLE_RULES, rules_for_bundle, survey_as_bundle
from memfold.store.command import Argument, Arguments, DryRun, Tool, WriteResult, command, listed
from memfold.store.discovery import PROJECT
from memfold.store.filters import InScope
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.store.writes import render_changes, write
from memfold.terminal import Output, Pen

_LEVELS = ("error", "warning", "info")


@dataclass(kw_only=True)
class Linted(WriteResult):
    """After `--fix`, `diagnostics` are what remains. For several stores, `store` is None."""

    store: str | None
    diagnostics: list[Diagnostic]
    errors: int
    fixed: int = 0


@command(
    "read",
    "memfold lint --code broken-link --path projects/",
    writes_with=("fix",),
    is_slow=True,
    tool=Tool(paged=("diagnostics",), is_idempotent=True),
)
def lint(
    call: Call,
    *,
    code: Codes = (),
    path: Paths = (),
    all: All = False,
    scope: InScope = None,
    okf: Annotated[bool, Argument("Check the folder as an OKF bundle, whatever its layout.")] = False,
    fix: Annotated[bool, Argument("Make the repairs that need no judgment, as one change.")] = False,
    dry_run: DryRun = False,
) -> Linted:
    """Check headers, links, the index and the log. Exits with 1 if there are errors.

    Outside any store, it checks the project's stores as well as your default one.
    """
    if all and scope is not None:
        raise UsageError("bad-usage", "--all checks every store. Leave out --scope.")
    if all:
        each = in_every_store(call, lambda other: lint(other, code=code, path=path, okf=okf, fix=fix, dry_run=dry_run))
        if not dry_run and (repaired := [str(result.store) for result in each if result.changed]):
            warn(
                "separate-histories",
                f"each store has its own history. To undo a fix, run `memfold undo --store` with: {some_of(repaired)}.",
            )
        return _combine(each, dry_run)
    stores, codes = _stores_to_check(call, scope, is_narrowed=okf or bool(path)), listed(code)
    known = [rule for store in stores for rule in (BUNDLE_RULES if okf else rules_of(store.layout.planner()))]
    if stores:
        require_known_codes(codes, known)
    each = []
    for store in stores:
        store.is_write_requested = scope is not None and store.scope == PROJECT
        if is_held_back := fix and len(stores) > 1 and not (store.is_write_requested or store.is_trusted):
            warn("untrusted-store", f"{store.root} is not trusted, so it was only checked. Pass --scope project.")
        each.append(_check(call, store, codes, listed(path), okf=okf, fix=fix and not is_held_back, dry_run=dry_run))
    return each[0] if len(each) == 1 else _combine(each, dry_run)


def _stores_to_check(call: Call, scope: str | None, *, is_narrowed: bool) -> list[Store]:
    if scope is not None:
        return call.stores.within(scope)
    scopes = call.session.scopes
    if is_narrowed or not scopes or scopes.enclosing or not (teams := call.stores.within(PROJECT)):
        return [call.store]
    return list(dict.fromkeys([*[call.store] * call.store.exists(), *teams]))


def _check(
    call: Call, store: Store, codes: list[str], patterns: list[str], *, okf: bool, fix: bool, dry_run: bool
) -> Linted:
    before: list[tuple[Rule, Finding]] = []

    def rules_for(view: StoreView) -> list[Rule]:
        rules = rules_for_bundle(view) if okf else rules_of(type(view.planner))
        return [rule for rule in rules if not codes or rule.code in codes]

    def findings(view: StoreView, rules: list[Rule]) -> list[tuple[Rule, Finding]]:
        survey = survey_as_bundle(view) if okf else engine.survey_of(view)
        if not okf:  # a bundle has to be whole on its own
            survey.leads_to_other_scope = lambda link: bool(in_other_scopes(call.stores, store, link, "missing"))
        return select_findings(store, view.sweep, engine.run(survey, rules), patterns)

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
            "the store changed while it was being checked, so a finding may be out of date. Run `memfold lint` again.",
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


def _combine(results: list[Linted], dry_run: bool) -> Linted:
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
    """Return a layout's rules. One of its own replaces a common rule that has the same code."""
    rules = (*file_rules.RULES, *note_rules.RULES, *index_rules.RULES, *log_rules.RULES, *planner.rules)
    return list({rule.code: rule for rule in rules if rule.code not in planner.disabled_rules}.values())


@lint.renderer
def _render(result: Linted, request: Arguments, pen: Pen) -> Output:
    if result.changed:
        done = "repaired" if result.dry_run else f"fixed {counted(result.fixed, 'finding')}"
        yield from render_changes(pen(done, "green"), result, pen)
    yield from render_diagnostics(result.diagnostics, result.store, request, pen)
    fixable = 0 if request.get("fix") else sum(each.fixable for each in result.diagnostics)
    hint = f"; `{pen(_repair_command(result, request))}` can repair {fixable:,}" if fixable else ""
    total = f"{counted(len(result.diagnostics), 'finding')}, {counted(result.errors, 'error')}{hint}"
    yield total if result.diagnostics else "no findings"


def _repair_command(result: Linted, request: Arguments) -> str:
    """Return the command that repairs these findings and no others. It names the store, if there is only one."""
    words = ["memfold", "lint", *["--okf"] * bool(request.get("okf")), "--fix"]
    words += [word for code in request.get("code", ()) for word in ("--code", code)]
    for place in request.get("path", ()):
        file = Path(place).resolve()
        is_from_here = result.store and file.exists() and file.is_relative_to(result.store)
        words += ["--path", str(file) if is_from_here else place]
    words += ["--layout", request["layout"]] if request.get("layout") else []
    if result.store:
        return shlex.join([*words, "--store", result.store])
    words += ["--scope", request["scope"]] if request.get("scope") else []
    return shlex.join([*words, *["--all"] * bool(request.get("all"))])
