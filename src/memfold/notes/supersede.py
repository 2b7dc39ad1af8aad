"""Supersede a fact, either with new text (`remember`) or with another existing fact (`edit`)."""

from memfold.catalog.tables import Row
from memfold.errors import MemfoldError, UsageError
from memfold.layout.planner import Fact
from memfold.markdown import body_edit
from memfold.markdown.entries import entries_of, key_for_text, supersedes_remark, with_remark
from memfold.markdown.names import name_key
from memfold.markdown.note import Note
from memfold.notes import remember
from memfold.notes.sharing import would_unshare
from memfold.notes.verbs import verbs_of
from memfold.store.note_lookup import require_one_fact
from memfold.store.transaction import Outcome, Transaction


def by_new_fact(tx: Transaction, old: Row, fact: Fact, reason: str | None) -> Outcome:
    """Save `fact` as the successor of `old`."""
    require_one_fact(tx, old)
    note = tx.change.note(old.path)
    if not old.part:
        return verbs_of(tx).remember(fact, overwrite=False, reason=reason, supersedes=note)
    scope = (fact.scope or "local").lower()
    if fact.type in (None, old.type) and scope != "shared":
        fact = fact._replace(section=fact.section or old.heading)
        fact = _with_title_of(note, old.part, fact) if scope == "local" else fact
    fact = fact._replace(type=fact.type or old.type)

    def save_successor(remark: str) -> Outcome:
        dated = fact._replace(text=with_remark(fact.text, remark))
        outcome = verbs_of(tx).remember(dated, overwrite=False, reason=reason, supersedes=None)
        if outcome.action != "created":
            raise MemfoldError("exists", f"`{outcome.id}` already has that name or title. Choose another.")
        return outcome

    return verbs_of(tx).supersede_entry(note, old.part, save_successor)


def _with_title_of(note: Note, key: str, fact: Fact) -> Fact:
    """Give the new fact the old entry's title, if its text still mentions it. Each version gets its own key."""
    title = next((entry.bold_title for entry in entries_of(note) if entry.key == key), None)
    if fact.title or not title or name_key(title) not in name_key(fact.text):
        return fact
    return fact._replace(title=title, name=fact.name or key_for_text(f"{key} {fact.text}"))


def by_saved_fact(tx: Transaction, old: Row, new: Row) -> Outcome:
    """Mark the existing fact `new` as the successor of `old`."""
    if old == new or new.key in tx.ended():
        message = f"only a current fact can supersede another, so `{new.id}` cannot. Name a different, current fact."
        raise MemfoldError("superseded", message)
    for row in (old, new):
        require_one_fact(tx, row)
    if would_unshare(tx.scope, old.path, new.path):
        message = (
            f"other agents share `{old.id}`, but cannot read `{new.id}`."
            f" Save the new text with `memfold remember --scope shared --supersedes {old.id}`."
        )
        raise UsageError("bad-usage", message)
    change = tx.change

    def save_successor(remark: str) -> Outcome:
        note = change.note(new.path)
        if new.part:
            return verbs_of(tx).edit_entry(note, new.part, lambda text: with_remark(text, remark), {}, None)
        start = {} if note.field("valid_from") else {"valid_from": tx.today.isoformat()}
        verbs_of(tx).edit(note, body_edit.append(tx.with_fields(note, start), remark), f"supersedes {old.id}")
        return Outcome(new.path, "updated")

    if old.part:
        return verbs_of(tx).supersede_entry(change.note(old.path), old.part, save_successor)
    if new.part:
        outcome = save_successor(supersedes_remark(old.id.lstrip("./"), tx.today))
        remember.retire(tx, change.note(old.path), outcome.id)
        return outcome
    remember.supersede(tx, change.note(old.path), change.note(new.path))
    verbs_of(tx).after_superseding(old.path, new.path)
    return Outcome(new.path, "updated")
