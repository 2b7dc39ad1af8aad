"""Report the sentences that repeat or contradict one in another note or another scope, for `review`."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from functools import cache

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Row, key_for
from memfold.health.diagnostics import Diagnostic, QuotedClaim, diagnostic_of, is_dismissed, side_by_side
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, Rule, once
from memfold.markdown.entries import entries_of
from memfold.markdown.text import shorten
from memfold.notes.advice import CommandLine, flags_for, forget_command, resolve_command, with_unique_ids
from memfold.notes.sharing import is_shared
from memfold.notices import counted, warn
from memfold.search.repeats.model_choice import model_loader
from memfold.search.repeats.pages import Match, Statement
from memfold.search.repeats.pairs import similar_pairs
from memfold.search.repeats.replacement import has_words_beyond
from memfold.secrets import redacted, secrets_in
from memfold.storage.scope import absolute
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.store_set import reaches_readers_of
from memfold.store.team_guard import is_private_row
from memfold.store.view import StoreView

_ISSUE_KEY = re.compile(r"^[A-Z][A-Z0-9]+-\d+\b")
_MAX_QUOTE_LENGTH = 400
# Without --semantic, one comparison embeds at most this many new sentences, which takes a few seconds.
_MAX_EMBEDDED = 1500


def _matches(
    catalog: Searchable, day: str, is_fact: Callable[[Row], bool], stores: Iterable[Store], semantic: bool | None
) -> list[Match]:
    load_model = model_loader(semantic, *(store.settings.semantic for store in stores))
    if not (model := load_model and load_model()):
        return similar_pairs(catalog, day, is_fact, None)
    from memfold.search.meaning.sentence_vectors import SentenceVectors

    vectors = SentenceVectors(model, None if semantic else _MAX_EMBEDDED)
    matches = similar_pairs(catalog, day, is_fact, vectors)
    if vectors.left:
        cause = f"{counted(vectors.left, 'sentence')} had no vector yet, so only their words were compared"
        warn("partly-checked", f"{cause}. Each review embeds more; pass --semantic to embed them all.")
    return matches


def similarity_rules(store: Store, reported: Container[frozenset[str]], semantic: bool | None) -> list[Rule]:
    """Return the `contradiction` and `duplicate` rules, which share one search for similar sentences.

    They skip the pairs of ids that an earlier rule has `reported`.
    """

    @cache
    def matches(view: StoreView) -> list[Match]:
        return _matches(store.own_catalog(), view.today.isoformat(), view.planner.is_fact, [store], semantic)

    def findings(view: StoreView, *, updates: bool) -> Iterator[Finding]:
        for match in matches(view):
            rows = _row_of(match.newer), _row_of(match.older)
            keys = [_ISSUE_KEY.findall(row.title) for row in rows]
            is_on_two_issues = all(keys) and keys[0] != keys[1]
            is_reported = frozenset(row.id for row in rows) in reported
            if (match.kind == "update") == updates and not (is_on_two_issues or is_reported):
                yield _within_store(view, match)

    @once("contradiction", "warning", "If only one can be true, supersede the other note, or correct its sentence.")
    def contradiction(survey: StoreSurvey) -> Iterator[Finding]:
        return findings(survey.view, updates=True)

    @once("duplicate", "warning", "Keep it in one place: `memfold merge` two notes, or replace a sentence with a link.")
    def duplicate(survey: StoreSurvey) -> Iterator[Finding]:
        return findings(survey.view, updates=False)

    return [contradiction, duplicate]


def _within_store(view: StoreView, match: Match) -> Finding:
    first, second = match.newer, match.older
    newer, older = _row_of(first), _row_of(second)
    command: CommandLine
    local = [row for row in (newer, older) if not is_shared(view.scope, row.path)]
    # Merging the two, or saving the newer for every agent, would put private text in the shared folder.
    if match.is_about_whole_notes and len(local) == 1 and is_private_row(view, local[0]):
        command = "show", older.id
    elif match.is_about_whole_notes:
        note = view.files.note(newer.path)
        entries = entries_of(note) if newer.part and is_shared(view.scope, older.path) else []
        text = next((entry.text for entry in entries if entry.key == newer.part), note.body)
        command = resolve_command(view.scope, match.kind, older, newer.id, text)
    elif match.kind == "update":
        command = "show", older.id
    else:
        # If a page has all that a short note says, the finding is about the short note.
        first, second = (second, first) if match.covers_older and not match.covers_newer else (first, second)
        can_go = (match.covers_newer or match.covers_older) and not _says_more(first, second)
        can_go = can_go and not is_shared(view.scope, _row_of(first).path)
        command = forget_command(view, _row_of(first)) if can_go else ("show", _row_of(first).id)
    claims = [_quoted(view, first), _quoted(view, second)]
    return _finding(match, first, f"`{claims[1].id}`, line {second.line}", claims, command)


def _rule(code: str, advice: str) -> Rule:
    """Make a rule that only describes findings. It checks nothing, since a rule sees one store."""
    return Rule(code, "warning", advice, None, lambda survey: (), None)


_CONTRADICTION = _rule("contradiction", "Remove the one that no longer holds, unless this project is meant to differ.")
_DUPLICATE = _rule("duplicate", "Keep it in one scope, and forget the other.")
_FULLER_DUPLICATE = _rule("duplicate", "It has text that the other lacks: add that to the other before you forget it.")


def compare_stores(call: Call, stores: list[Store], semantic: bool | None) -> Iterator[Diagnostic]:
    """Yield a finding for each match between two trusted stores. It is about the fact that is advised to go."""
    trusted = {key_for(store.root): store for store in stores if store.is_trusted}
    if len(trusted) < 2:
        return
    views = {key: store.view(call.stores.catalog_of(store)) for key, store in trusted.items()}
    catalog, day = call.stores.catalog(list(trusted.values())), call.stores.today.isoformat()
    for match in _matches(catalog, day, lambda row: views[row.store].planner.is_fact(row), trusted.values(), semantic):
        newer, older, is_update = _row_of(match.newer), _row_of(match.older), match.kind == "update"
        is_one_file = trusted[older.store].path_of(older.path) == trusted[newer.store].path_of(newer.path)
        if older.store == newer.store or is_one_file or views[newer.store].planner.is_event(newer.path, newer.type):
            continue
        # A contradiction is settled by the newer fact, and a duplicate by the one that more projects or people read.
        is_wider = reaches_readers_of(trusted[newer.store], trusted[older.store])
        keeps_newer = is_update or is_wider
        sides = (match.older, match.newer) if keeps_newer else (match.newer, match.older)
        goes, stays = map(_row_of, sides)
        store, rule = trusted[goes.store], _CONTRADICTION if is_update else _DUPLICATE
        if is_dismissed(store, rule.code, goes.path):
            continue
        # One project may be meant to differ, so its fact never retires one that other projects or people read.
        can_go = (is_wider and match.is_about_whole_notes) if is_update else not _says_more(*sides)
        rule = rule if can_go or is_update else _FULLER_DUPLICATE
        command = forget_command(views[goes.store], goes) if can_go else ("show", goes.id)
        claims = [
            replace(_quoted(views[row.store], side), id=call.stores.id_in(trusted[row.store], row.id))
            for side, row in zip(sides, (goes, stays), strict=True)
        ]
        other = f"`{claims[1].id}` in the {trusted[stays.store].scope} scope"
        finding = _finding(match, sides[0], other, claims, with_unique_ids(call, store, command))
        yield replace(diagnostic_of(store.root, rule, finding, flags_for(call, store)), scope=store.scope)


def _finding(match: Match, about: Statement, other: str, claims: list[QuotedClaim], command: CommandLine) -> Finding:
    problem = f"it may contradict {other}" if match.kind == "update" else f"it repeats {other}"
    if match.covers_newer and match.covers_older and about.page.is_document:
        problem += ", and is otherwise a copy of it" if match.kind == "update" else ", as does the rest of the note"
    return Finding(_row_of(about).path, about.line, problem + side_by_side(claims), command=command, claims=claims)


def _row_of(statement: Statement) -> Row:
    assert statement.page.row  # only a text that is being saved has none
    return statement.page.row


def _says_more(one: Statement, other: Statement) -> bool:
    return has_words_beyond(one.page.body, f"{other.page.title}\n{other.page.body}")


def _quoted(view: StoreView, statement: Statement) -> QuotedClaim:
    row, text, body = _row_of(statement), statement.sentence.written, statement.page.header + statement.page.body
    # Only the text around it may show that a word is a secret, as a table's header does.
    for secret in secrets_in(body):
        for word in body[secret.start : secret.end].split():
            text = text.replace(word, f"[redacted {secret.kind}]")
    text = shorten(redacted(text), _MAX_QUOTE_LENGTH)
    return QuotedClaim(id=row.id, path=absolute(view.root, row.path), line=statement.line, text=text)
