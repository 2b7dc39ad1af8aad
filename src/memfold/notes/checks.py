"""Check a new fact for duplicates and contradictions, and report what is found."""

from collections.abc import Iterator, Sequence

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Row
from memfold.layout.planner import Fact
from memfold.markdown.names import fold_case, name_key
from memfold.markdown.outliners import as_blocks
from memfold.markdown.text import readable_text, shorten
from memfold.notes.advice import advised_line, forget_command, resolve_command
from memfold.notes.fields import field_values, header_tags
from memfold.notes.sharing import is_shared
from memfold.notes.verbs import verbs_of
from memfold.notices import warn
from memfold.records import record
from memfold.search.repeats.model_choice import ModelLoader
from memfold.search.repeats.pages import Page
from memfold.search.repeats.replacement import has_words_beyond
from memfold.search.repeats.same_text import is_same_text
from memfold.search.repeats.similar import SimilarFact, similar_facts
from memfold.secrets import redacted, secrets_in
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.store_set import reaches_readers_of
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.terminal import Output, Pen

_MAX_QUOTE_LENGTH = 200


@record
class Similar:
    """An existing fact that resembles the new one. `kind` is repeat or update.

    `command` merges the two, or lets the new fact supersede the old one. If the match is only one sentence of a
    longer note, it shows that note.
    """

    id: str
    title: str
    kind: str
    evidence: str
    command: str
    scope: str | None


def remember_once(
    tx: Transaction,
    fact: Fact,
    reason: str | None = None,
    *,
    overwrite: bool = False,
    load_model: ModelLoader | None = None,
) -> tuple[Outcome, list[SimilarFact]]:
    """Save a fact unless the store already has it. Return the outcome, and the other facts that resemble it."""
    found = _similar_in(tx, fact, load_model)
    for same in (each.row for each in found if each.kind == "same" and not overwrite):
        if adds_nothing(tx, same, fact):
            return Outcome(same.path, "unchanged", entry=same.part), []
        if tx.planner.one_fact and not (fact.name or fact.title):  # same text, but new fields
            outcome = _add_fields(tx, same, fact, reason)
            break
    else:
        _warn_if_in_index(tx, fact)
        outcome = verbs_of(tx).remember(fact, overwrite=overwrite, reason=reason, supersedes=None)
    return outcome, [each for each in found if each.row.id != outcome.id]


def _similar_in(view: StoreView, fact: Fact, load_model: ModelLoader | None) -> list[SimilarFact]:
    """List the facts that resemble a new one. An event can contradict a fact, but never repeats one."""
    is_event = view.planner.is_event(None, fact.type)
    text = as_blocks(fact.text) if view.reading.syntax.outlines else fact.text
    day, is_fact = view.today.isoformat(), view.planner.is_fact
    found = similar_facts(view.catalog, text, fact.title, day, is_fact, load_model, expires=bool(fact.expires))
    return [each for each in found if each.kind == "update" or not is_event]


def _warn_if_in_index(view: StoreView, fact: Fact) -> None:
    """Warn if a line of the root index has the same text. `similar_facts` does not search indexes."""
    words = fact.text.strip().rstrip(".。")
    for index in view.indexes.above(""):
        text = readable_text(view.files.read(index) or b"")
        lines = text.split("\n") if words in text else []
        for number, line in enumerate(lines, 1):
            if words in line and is_same_text(line.lstrip("-*+ \t"), fact.text):
                warn(
                    "repeated-in-index",
                    f"{index}:{number} already has this text. Delete that line, or run `memfold undo`.",
                )


def adds_nothing(view: StoreView, row: Row, fact: Fact) -> bool:
    """Tell whether the saved fact already has every field that was given with the text."""
    note = view.files.note(row.path)
    written = "\n".join(note.text.split("\n")[row.first_line :][: row.line_count]) if row.part else note.text
    given_and_saved = [
        (fact.title, row.title),
        (fact.type, row.type),
        (fact.description, row.description),
        (fact.visibility, note.field("visibility")),
        (fact.expires, row.valid_until),
        (fact.section, row.heading),
    ]
    names = map(name_key, (row.id, row.part or note.stem, note.field("name") or ""))
    scope = (fact.scope or "local").lower()
    return (
        all(given is None or name_key(given) == name_key(kept or "") for given, kept in given_and_saved)
        and (not fact.name or name_key(fact.name) in names)
        and all(text.strip() in written for text in (fact.source, fact.why, fact.how) if text)
        and {fold_case(tag) for tag in fact.tags or ()} <= set(view.tables.tags_of(row.key))
        and all(note.header.tree.get(key) == value for key, value in fact.extra.items())
        and (scope == "local" or (scope == "shared" and is_shared(view.scope, row.path)))
    )


def _add_fields(tx: Transaction, row: Row, fact: Fact, reason: str | None) -> Outcome:
    """Add the fact's fields to the note that has the same text.

    The caller did not name this note and may not know that it exists, so it keeps all its tags, sources and text.
    """
    note = tx.change.note(row.path)
    sources = field_values(note, "source")
    if sources and fact.source and fact.source not in sources:
        tx.set_fields(note.path, {"source": [*sources, fact.source]})
    known = set(map(fold_case, note.tags))
    new_tags = [tag for tag in fact.tags or () if fold_case(tag) not in known]
    fact = fact._replace(
        text=fact.text if fact.why or fact.how else note.body,
        name=row.id,
        tags=header_tags(note) + new_tags if new_tags else None,
        source=None if sources else fact.source,
    )
    return verbs_of(tx).remember(fact, overwrite=False, reason=reason, supersedes=None)


def evidence_for(catalog: Searchable, similar: SimilarFact, other_text: str) -> str:
    """Return why two texts are similar, unless one has a secret.

    The evidence quotes single words, and a secret cannot be detected in those.
    """
    texts = (catalog.text_of(similar.row) or "", other_text)
    if any(map(secrets_in, texts)):
        return "not quoted, because one contains a secret"
    if part := similar.part:
        return f"{similar.evidence}; its line {part.line} says “{shorten(part.sentence.written, _MAX_QUOTE_LENGTH)}”"
    return similar.evidence


def similar_to(call: Call, store: Store, new: Outcome, fact: Fact, text: str, similar: SimilarFact) -> Similar:
    """Describe a fact that resembles the one just saved, with the command that resolves the two."""
    resolution = resolve_command(store.source.scope, similar.kind, similar.row, new.id, text)
    is_manual = similar.part or _would_share_private_text(store, new, fact, text, similar.row)
    return Similar(
        id=call.stores.id_in(store, similar.row.id),
        scope=store.scope,
        title=redacted(similar.row.title),
        kind="update" if similar.kind == "update" else "repeat",
        evidence=evidence_for(store.own_catalog(), similar, text),
        command=advised_line(call, store, ("show", similar.row.id) if is_manual else resolution),
    )


def _would_share_private_text(store: Store, new: Outcome, fact: Fact, text: str, other: Row) -> bool:
    """Tell whether one of two facts is in the folder that several agents share, and the other is marked private."""
    scope = store.source.scope
    if is_shared(scope, new.id) == is_shared(scope, other.path):
        return False
    from memfold.store.team_guard import is_private_fact, is_private_row  # slow to load

    if is_shared(scope, other.path):
        return is_private_fact(fact, text)
    return is_private_row(store.view(store.own_catalog()), other)


class OtherScopes:
    """The facts in the other trusted stores that a new one in `own` may repeat or contradict."""

    def __init__(self, call: Call, own: Store, fact: Fact, load_model: ModelLoader | None) -> None:
        self._call, self._own, self._fact = call, own, fact
        self._found = [
            (store, each)
            for store, catalog in call.stores.readable_besides(own, trusted_only=True).items()
            for each in _similar_in(store.view(catalog), fact, load_model)
        ]

    def same_fact(self) -> tuple[Store, Row] | None:
        """Return the same fact, if it is already in a scope that applies wherever the new one would."""
        for store, each in self._found:
            is_known = each.kind == "same" and reaches_readers_of(store, self._own)
            if is_known and adds_nothing(self._view(store), each.row, self._fact):
                return store, each.row
        return None

    def similar_to(self, new: Outcome) -> Iterator[Similar]:
        """Describe each of them. Facts of two stores cannot be merged, so the advice is to forget one.

        The advice is only to show the earlier one if the duplicate that would go says more than the other, or if a
        contradicted fact has readers who would not get the new one, such as other projects.
        """
        for store, other in self._found:
            view, is_update = self._view(store), other.kind == "update"
            saved = Page.saved(other.row, view.catalog.text_of(other.row) or "").body
            said = self._fact.body()
            is_wider = reaches_readers_of(self._own, store)
            keeps_new = is_update or is_wider
            if keeps_new:
                says_more = not is_update and has_words_beyond(saved, f"{self._fact.title or ''}\n{said}")
            else:
                says_more = has_words_beyond(said, f"{other.row.title}\n{saved}")
            if other.part or says_more or (is_update and not is_wider):
                command = advised_line(self._call, store, ("show", other.row.id))
            elif keeps_new:
                command = advised_line(self._call, store, forget_command(view, other.row))
            else:
                command = advised_line(self._call, self._own, ("forget", new.id))
            yield Similar(
                id=self._call.stores.id_in(store, other.row.id),
                scope=store.scope,
                title=redacted(other.row.title),
                kind="update" if is_update else "repeat",
                evidence=evidence_for(view.catalog, other, self._fact.text),
                command=command,
            )

    def _view(self, store: Store) -> StoreView:
        return store.view(self._call.stores.catalog_of(store))


def render_similar(facts: Sequence[Similar], pen: Pen) -> Output:
    for other in facts:
        verb = "contradict" if other.kind == "update" else "repeat"
        yield pen(f"it may {verb} {other.id} ({other.evidence}). If so:", "yellow")
        yield pen(f"  {other.command}")
