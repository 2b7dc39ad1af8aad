"""Find the facts that repeat or contradict one in another scope, for `review`."""

from collections.abc import Iterator
from dataclasses import replace

from memfold.catalog.tables import key_for
from memfold.health.diagnostics import Diagnostic, diagnostic_of, is_dismissed
from memfold.health.review_rules import quoted_claim
from memfold.layout.lint_rules import Finding, Rule
from memfold.notes.advice import flags_for, forget_command, with_unique_ids
from memfold.notes.checks import evidence_for
from memfold.search.repeats.similar import has_words_beyond, similar_pairs
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.store_set import reaches_readers_of


def _rule(code: str, advice: str) -> Rule:
    """Make a rule that only describes findings. It checks nothing, since a rule sees one store."""
    return Rule(code, "warning", advice, None, lambda survey: (), None)


_CONTRADICTION = _rule("contradiction", "Forget the one that no longer holds, unless this project is meant to differ.")
_DUPLICATE = _rule("duplicate", "Keep it in one scope, and forget the other.")
_FULLER_DUPLICATE = _rule("duplicate", "It has text that the other lacks: add that to the other before you forget it.")


def compare_stores(call: Call, stores: list[Store]) -> Iterator[Diagnostic]:
    """Yield a finding for each such pair in the trusted stores. It is about the fact that is advised to go."""
    trusted = {key_for(store.root): store for store in stores if store.is_trusted}
    if len(trusted) < 2:
        return
    views = {key: store.view(call.stores.catalog_of(store)) for key, store in trusted.items()}
    catalog, day = call.stores.catalog(list(trusted.values())), call.stores.today.isoformat()
    for newer, similar in similar_pairs(catalog, day, lambda row: views[row.store].planner.is_fact(row)):
        older, is_update = similar.row, similar.kind == "update"
        is_one_file = trusted[older.store].path_of(older.path) == trusted[newer.store].path_of(newer.path)
        if older.store == newer.store or is_one_file or views[newer.store].planner.is_event(newer.path, newer.type):
            continue
        # A contradiction is settled by the newer fact, and a duplicate by the one that more projects or people read.
        keeps_newer = is_update or reaches_readers_of(trusted[newer.store], trusted[older.store])
        goes, stays = (older, newer) if keeps_newer else (newer, older)
        store, rule = trusted[goes.store], _CONTRADICTION if is_update else _DUPLICATE
        if is_dismissed(store, rule.code, goes.path):
            continue
        other = f"`{call.stores.id_in(trusted[stays.store], stays.id)}` in the {trusted[stays.store].scope} scope"
        evidence = evidence_for(catalog, similar, catalog.text_of(newer) or "")
        problem = f"it {'may contradict' if is_update else 'repeats'} {other} ({evidence})"
        command = with_unique_ids(call, store, forget_command(views[goes.store], goes))
        if not is_update and has_words_beyond(goes, catalog.text_of(goes) or "", catalog.text_of(stays) or ""):
            rule, command = _FULLER_DUPLICATE, with_unique_ids(call, store, ("show", goes.id))
        claims = [quoted_claim(views[row.store], row) for row in (goes, stays)]
        finding = Finding(goes.path, claims[0].line, problem, command=command, claims=claims)
        yield replace(diagnostic_of(store.root, rule, finding, flags_for(call, store)), scope=store.scope)
