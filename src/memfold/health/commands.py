"""The `review` command."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from memfold.catalog.tables import key_for
from memfold.errors import MemfoldError, UsageError
from memfold.health import review_rules, survey
from memfold.health.comparison import compare_stores, similarity_rules
from memfold.health.conflict_rules import KeptVersions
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
from memfold.health.reference_rules import reference_rules
from memfold.markdown.names import note_id
from memfold.notes.advice import advised_line, flags_for, with_unique_ids
from memfold.notices import collecting_warnings, counted, warn
from memfold.storage.settings import real_path
from memfold.store.command import Argument, Arguments, Permission, Result, Tool, command, listed
from memfold.store.discovery import USER
from memfold.store.filters import InScope
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.terminal import Output, Pen

# A layout's rules with these codes are left to `lint` if their level is `info`, since they need no decision.
_LEFT_TO_LINT = ("missing-field", "unknown-type", "unquoted-value", "orphan", "weak-belief")
# Where `duplicate` finds the same pair as this lint rule, only `duplicate` is listed, since it has the remedy.
_TWO_HOMES = "two-homes"
# The rules that run only with a flag.
_FLAG_NEEDED = {"missing-path": "--against", "missing-symbol": "--against", "dead-url": "--check-urls"}


@dataclass(kw_only=True)
class Reviewed(Result):
    """The most urgent findings come first. `project` is the checkout that the notes were checked against."""

    store: str | None
    project: str | None
    diagnostics: list[Diagnostic]


@command(
    "read",
    "memfold review --code duplicate --code contradiction",
    is_slow=True,
    tool=Tool(
        "List notes that may be duplicates, contradictory or out of date. Use it to tidy up or if the index is full.",
        {"code": "Only this kind"},
        paged=("diagnostics",),
    ),
)
def review(
    call: Call,
    *,
    against: Annotated[
        str | os.PathLike[str] | None,
        Argument("The checkout to check against. By default, the store's project.", "PATH"),
    ] = None,
    check_urls: Annotated[bool, Argument("Also check that each URL still works.", needs=Permission.NETWORK)] = False,
    semantic: Annotated[
        bool | None,
        Argument(
            "Compare all sentences by meaning, even if that takes a download and a wait. By default, the model is"
            " used if it is present.",
            needs=Permission.MODELS,
        ),
    ] = None,
    all: All = False,
    scope: InScope = None,
    code: Codes = (),
    path: Paths = (),
) -> Reviewed:
    """List notes that may be duplicates, contradictory or out of date, each with a suggested command."""
    check = partial(_review_store, against=against, check_urls=check_urls, semantic=semantic, code=code, path=path)
    if all and scope is not None:
        raise UsageError("bad-usage", "--all checks every store. Leave out --scope.")
    if all:
        in_one = partial(review, against=against, check_urls=check_urls, semantic=semantic, code=code, path=path)
        return _combine(in_every_store(call, in_one))
    stores = call.stores.within(scope)
    readable = call.stores.catalog(stores).sources
    stores = [store for store in stores if key_for(store.root) in readable]
    if len(stores) == 1:
        return check(call, stores[0])
    return _review_together(call, stores, check, listed(code), listed(path), semantic)


def _review_together(
    call: Call,
    stores: list[Store],
    check: Callable[[Call, Store], Reviewed],
    codes: list[str],
    paths: list[str],
    semantic: bool | None,
) -> Reviewed:
    """Review each store, and then compare them. A filter need only make sense in one."""
    results, refusals = [], []
    for store in stores:
        try:
            with collecting_warnings() as warnings:
                results.append(check(call, store))
        except MemfoldError as error:
            refusals.append(error)
            if not (codes or paths):
                warn("skipped-store", f"skipped the store {store.root}: {error}")
            continue
        for message, code in warnings.items():
            # The user's own notes are about no project, so paths are never checked there.
            if code != "partly-checked" or store.scope != USER:
                warn(code, message)
    if refusals and not results:
        raise refusals[0]
    is_wanted = not paths and (not codes or not {"contradiction", "duplicate"}.isdisjoint(codes))
    compared = compare_stores(call, stores, semantic) if is_wanted else ()
    across = [each for each in compared if not codes or each.code in codes]
    projects = (each.project for each in results if each.project)
    combined = _combine([Reviewed(store=None, project=None, diagnostics=across), *results])
    return replace(combined, project=next(projects, None))


def _review_store(
    call: Call,
    store: Store,
    *,
    against: str | os.PathLike[str] | None,
    check_urls: bool,
    semantic: bool | None,
    code: Codes,
    path: Paths,
) -> Reviewed:
    project = store.location.project() if against is None else real_path(against)
    if against is not None and not os.path.isdir(real_path(against)):
        raise MemfoldError(
            "not-found", f"--against `{against}` is not a folder. Give the path of the project's checkout."
        )
    view = store.view(call.stores.catalog_of(store))
    conflicts = KeptVersions(partial(advised_line, call, store))
    # Most harmful first: notes that mislead, then notes that are not loaded, then mere clutter.
    contradiction, duplicate = similarity_rules(store, conflicts.reported, semantic)
    rules = [
        *conflicts.rules(),
        contradiction,
        *reference_rules(project, store.root, check_urls=check_urls),
        *(review_rules.index_near_cap, review_rules.stale, review_rules.relative_date),
        *(duplicate, review_rules.expired, review_rules.instruction_rule(project or store.root)),
        *(review_rules.fact_in_index, review_rules.several_facts, review_rules.many_facts),
        *(rule for rule in view.planner.rules if rule.level != "info" or rule.code not in _LEFT_TO_LINT),
        *review_rules.wanted_note_rules(),
    ]
    codes = listed(code)
    require_known_codes([each for each in codes if each not in _FLAG_NEEDED], rules)
    for skipped in (each for each in codes if not any(rule.code == each for rule in rules)):
        warn("partly-checked", f"`{skipped}` was not checked, because it needs {_FLAG_NEEDED[skipped]} here.")
    rules = [rule for rule in rules if not codes or rule.code in codes]
    found = select_findings(store, view.sweep, survey.run(survey.survey_of(view), rules), listed(path))
    found.sort(key=lambda pair: rules.index(pair[0]))
    quoted = {(claim.path, claim.line) for rule, finding in found if rule is duplicate for claim in finding.claims}
    diagnostics, flags = [], flags_for(call, store)
    for rule, finding in found:
        if rule.code == _TWO_HOMES and (store.path_of(finding.path), finding.line) in quoted:
            continue
        default = ("lint", "--fix") if finding.repair is not None else ("show", note_id(finding.path))
        advised = finding._replace(command=with_unique_ids(call, store, finding.command or default))
        diagnostics.append(replace(diagnostic_of(store.root, rule, advised, flags), scope=store.scope))
    return Reviewed(store=str(store.root), project=str(project) if project else None, diagnostics=diagnostics)


def _combine(results: list[Reviewed]) -> Reviewed:
    """Combine several stores' results. Group them by code in order of first appearance, with `info` last."""
    items = [item for each in results for item in each.diagnostics]
    codes = list(dict.fromkeys(item.code for item in sorted(items, key=lambda item: item.level == "info")))
    return Reviewed(store=None, project=None, diagnostics=sorted(items, key=lambda item: codes.index(item.code)))


@review.renderer
def _render(result: Reviewed, request: Arguments, pen: Pen) -> Output:
    yield from render_diagnostics(result.diagnostics, result.store, request, pen)
    against = f", with paths and symbols checked against {pen(result.project)}" if result.project else ""
    yield f"{counted(len(result.diagnostics), 'item') if result.diagnostics else 'nothing'} to review{against}"
