"""Retiring a fact in favour of a new text, for `remember`, or of a fact that is there already, for `edit`."""

from memfold.catalog.rows import Row
from memfold.errors import MemfoldError
from memfold.layouts import remembering
from memfold.layouts.fact import Fact
from memfold.layouts.outcome import Outcome
from memfold.layouts.planner import Planner
from memfold.markdown import body_edit
from memfold.markdown.entries import superseding, with_remark
from memfold.operations.finding import require_one_fact


def by_new_fact(planner: Planner, old: Row, fact: Fact, reason: str | None) -> Outcome:
    require_one_fact(planner, old)
    note = planner.change.note(old.path)
    if not old.part:
        return planner.remember(fact, overwrite=False, reason=reason, supersedes=note)
    section = fact.section or (old.heading if fact.type in (None, old.type) else None)
    fact = fact._replace(type=fact.type or old.type, section=section)

    def succeed(remark: str) -> Outcome:
        dated = fact._replace(text=with_remark(fact.text, remark))
        outcome = planner.remember(dated, overwrite=False, reason=reason, supersedes=None)
        if outcome.action != "created":
            raise MemfoldError("exists", f"`{outcome.id}` already has that name or title. Choose another.")
        return outcome

    return planner.supersede_entry(note, old.part, succeed)


def by_saved_fact(planner: Planner, old: Row, new: Row) -> Outcome:
    if old == new or new.key in planner.ended():
        raise MemfoldError("superseded", f"only a current fact can supersede another, and `{new.id}` cannot. Name one.")
    for row in (old, new):
        require_one_fact(planner, row)
    change = planner.change

    def succeed(remark: str) -> Outcome:
        note = change.note(new.path)
        if new.part:
            return planner.edit_entry(note, new.part, lambda text: with_remark(text, remark), {}, None)
        start = {} if note.field("valid_from") else {"valid_from": planner.today.isoformat()}
        planner.edit(note, body_edit.append(planner.with_fields(note, start), remark), f"supersedes {old.id}")
        return Outcome(new.path, "updated")

    if old.part:
        return planner.supersede_entry(change.note(old.path), old.part, succeed)
    if new.part:
        outcome = succeed(superseding(old.id.lstrip("./"), planner.today))
        remembering.retire(planner, change.note(old.path), outcome.id)
        return outcome
    remembering.supersede(planner, change.note(old.path), change.note(new.path))
    return Outcome(new.path, "updated")
