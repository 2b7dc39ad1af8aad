"""The `health` command: what `lint` and `review` find in every scope, each finding once and with its remedies."""

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memfold.commands.lint import lint
from memfold.health.commands import review
from memfold.health.diagnostics import Diagnostic
from memfold.markdown.names import is_markdown, note_id
from memfold.notes.advice import with_unique_ids
from memfold.notices import collecting_warnings, counted, warn
from memfold.server.local_paths import store_key
from memfold.server.viewer import remedies
from memfold.server.viewer.dismiss import may_dismiss_in
from memfold.server.viewer.remedies import Remedy
from memfold.store.command import Result, command, repeat_warnings
from memfold.store.session import Call
from memfold.store.store import Store

_LEVELS = ("error", "warning", "info")
# The two commands count dismissals apart, the page follows changes, and `health` has its own words about trust.
_LEFT_OUT_WARNINGS = ("dismissed", "store-changed", "untrusted-store")
_MOOT_FOR_A_COPY = ("contradiction", "duplicate", "index-missing-line")


@dataclass(kw_only=True)
class Side:
    """One of two notes that repeat or contradict each other. Its `remedies` settle the pair in its favour."""

    id: str
    scope: str | None
    line: int
    text: str
    is_editable: bool
    remedies: list[Remedy]


@dataclass(kw_only=True)
class HealthFinding:
    """`file` is relative to its store. `id` is None if that file is not a note.

    There is `advice`, which is worded for the command line, only if no remedy does what it says. `command` is a
    shell command that would, but that the page cannot run.
    """

    level: str
    code: str
    file: str
    line: int
    id: str | None
    is_editable: bool
    scope: str | None
    message: str
    advice: str
    command: str | None
    sides: list[Side]
    remedies: list[Remedy]


@dataclass(kw_only=True)
class Health(Result):
    """`repairs` has one remedy for each store in which `lint --fix` can repair several findings."""

    findings: list[HealthFinding]
    repairs: list[Remedy]


@command("read", "", is_slow=True)
def health(call: Call) -> Health:
    """List what needs attention, most urgent first."""
    stores = [store for store in call.stores.members if store.exists()]
    if not stores:
        return Health(findings=[], repairs=[])
    with collecting_warnings() as warnings:
        repeat_warnings(reviewed := review(call))
        linted = {store: lint(call.on(store)) for store in stores}
        for result in linted.values():
            repeat_warnings(result)
    for message, code in warnings.items():
        if code not in _LEFT_OUT_WARNINGS:
            warn(code, message)
    for store in stores:
        if not store.is_trusted:
            which = f"the {store.scope} memory" if store.scope else "this store"
            problem = f"{which} came with a repository, and you have not trusted it"
            warn("untrusted-store", f"{problem}. To act on its findings, read it and then run `memfold trust`.")
    reported = {(each.code, path) for each in reviewed.diagnostics for path in _paths_of(each)}
    found = [(_store_of(each, stores), each) for each in reviewed.diagnostics]
    for store, result in linted.items():
        found += [(store, each) for each in result.diagnostics if (each.code, each.path) not in reported]
    # Until a conflict is settled, its second version is no note to supersede, merge or list.
    copies = {each.path for _, each in found if _is_about_a_copy(each)}
    found = [pair for pair in found if pair[1].code not in _MOOT_FOR_A_COPY or copies.isdisjoint(_paths_of(pair[1]))]
    found.sort(key=lambda pair: _LEVELS.index(pair[1].level))
    repairs = [
        Remedy(label=_repair_label(store, count), command="lint", arguments={"fix": True}, within=store_key(store.root))
        for store, result in linted.items()
        if store.is_trusted and (count := sum(each.fixable for each in result.diagnostics)) > 1
    ]
    return Health(findings=[_finding(call, *each, stores) for each in found], repairs=repairs)


def _paths_of(diagnostic: Diagnostic) -> list[str]:
    return [diagnostic.path, *(each.path for each in diagnostic.claims)]


def _is_about_a_copy(diagnostic: Diagnostic) -> bool:
    return diagnostic.code in remedies.TWO_VERSIONS and any("#^" not in each.id for each in diagnostic.claims[:1])


def _store_of(diagnostic: Diagnostic, stores: list[Store]) -> Store:
    return _innermost(diagnostic.path, [store for store in stores if store.scope == diagnostic.scope])


def _innermost(path: str, stores: list[Store]) -> Store:
    """Return the store that holds a file. A shared file can lie outside them all, and then it is the first one's."""
    holding = (store for store in stores if Path(path).is_relative_to(store.root))
    return max(holding, key=lambda store: len(store.root.parts), default=stores[0])


def _repair_label(store: Store, count: int) -> str:
    return f"Fix {counted(count, 'finding')}" + (f" in the {store.scope} scope" if store.scope else "")


def _finding(call: Call, store: Store, diagnostic: Diagnostic, stores: list[Store]) -> HealthFinding:
    code, file = diagnostic.code, Path(os.path.relpath(diagnostic.path, store.root)).as_posix()
    id = call.stores.id_in(store, note_id(file)) if is_markdown(file) and os.path.isfile(diagnostic.path) else None
    words = with_unique_ids(call, store, diagnostic.remedy) if diagnostic.remedy else ()
    within, reading = store_key(store.root), store.layout.reading
    own = list(remedies.suggested(code, words, diagnostic.renamed, within))
    can_run = bool(diagnostic.fixable or own)
    sides = list(_sides(call, diagnostic, store, stores, own))
    if code in remedies.TWO_VERSIONS and sides:
        own = remedies.for_versions(sides[0].id, sides[1].id, own)
    elif any(each.remedies for each in sides):  # each side has its own way to do this
        own = [each for each in own if each.command == "remember"]
    if id and not sides and not (reading.has_entries(file) or reading.is_reserved(file)):
        own += remedies.for_note(code, id, own)
    if diagnostic.fixable:
        only_this = {"fix": True, "code": [code], "path": [glob.escape(file)] if id else []}
        own.insert(0, Remedy(label="Fix", command="lint", arguments=only_this, within=within))
    is_covered = store.is_trusted and (can_run or any(each.remedies for each in sides))
    if may_dismiss_in(store, call.stores.catalog_of(store)):
        own.append(Remedy(label="Dismiss", command="dismiss", arguments={"code": code, "file": file}, within=within))
    return HealthFinding(
        level=diagnostic.level,
        code=code,
        file=file,
        line=diagnostic.line,
        id=id,
        is_editable=bool(id) and store.is_trusted,
        scope=store.scope,
        message=diagnostic.message.removesuffix(diagnostic.advice).strip(),
        advice="" if is_covered else diagnostic.advice,
        command=diagnostic.command if words and store.is_trusted and not can_run else None,
        sides=sides,
        remedies=own if store.is_trusted else [],
    )


def _sides(
    call: Call, diagnostic: Diagnostic, own: Store, stores: list[Store], suggested: list[Remedy]
) -> Iterator[Side]:
    holders = [_innermost(claim.path, [own, *stores]) for claim in diagnostic.claims]
    ids = [call.stores.id_in(store, claim.id) for store, claim in zip(holders, diagnostic.claims, strict=True)]
    notes = list(zip(holders, ids, strict=True))
    for claim, (store, id), (other_store, other) in zip(diagnostic.claims, notes, reversed(notes), strict=True):
        is_first, is_one_store = claim is diagnostic.claims[0], len(set(holders)) == 1
        choices = remedies.for_keeping(
            diagnostic.code, id, other, suggested, is_first=is_first, is_one_store=is_one_store
        )
        # Each choice retires the other note.
        allowed = list(choices) if other_store.is_trusted else []
        yield Side(
            id=id, scope=store.scope, line=claim.line, text=claim.text, is_editable=store.is_trusted, remedies=allowed
        )
