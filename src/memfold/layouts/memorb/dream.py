"""The dream, memOrb's monthly review: gather the month's notes, apply the caller's plan, and rotate the journal."""

import datetime
from typing import NamedTuple

from pydantic import Field

from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.layout.planner import Fields
from memfold.layouts.memorb import islands, journal, places, wording
from memfold.layouts.memorb.moves import archive
from memfold.layouts.memorb.pages import (
    add_to_journal,
    create_page,
    free_path,
    is_taken,
    localise,
    orbs_in,
    render_sections,
)
from memfold.layouts.memorb.wording import Phrase
from memfold.markdown import body_edit
from memfold.markdown.links import Link, possible_targets
from memfold.markdown.names import name_key
from memfold.markdown.note import Note
from memfold.markdown.text import shorten
from memfold.notices import warn
from memfold.store.note_lookup import find_note
from memfold.store.plans import Line, Part, Text, basis_of, require_basis
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView


class Core(Part):
    """One dated, emotional event that changed behaviour."""

    title: Line
    date: datetime.date
    island: Line
    context: Text
    impact: Text
    emotions: list[str] = Field(min_length=1)


class Belief(Part):
    """One sentence in the first person. Each source is an orb's id, or the title of a Core orb in this plan."""

    title: Line
    statement: Text
    derived_from: list[Line] = Field(min_length=2)
    evidence: Text | None = None


class Revision(Part):
    id: Line
    note: Text
    statement: Text | None = None
    derived_from: list[Line] = []


class Retirement(Part):
    """`replaced_by` is a Belief's id, or the title of one in this plan."""

    id: Line
    replaced_by: Line


class IslandState(Part):
    island: Line
    state: Text


class Dream(Part):
    """Any list may be empty. The journal is rotated in any case."""

    basis: str
    summary: Line | None = None
    core: list[Core] = []
    beliefs: list[Belief] = []
    revise: list[Revision] = []
    retire: list[Retirement] = []
    islands: list[IslandState] = []


class Inputs(NamedTuple):
    """What the caller reads to make a plan. `basis` is a hash of all of it."""

    basis: str
    since: str | None
    events: list[journal.Event]
    # The pages to read, by kind.
    pages: dict[str, list[Note]]


def gather(view: StoreView) -> Inputs:
    text = view.files.text(journal.PATH) or ""
    resolver = view.resolver()
    named = (resolver.resolve(journal.PATH, Link(target, "wiki", 0, 0)).path for target in possible_targets(text))
    paths = {
        "identity": list(filter(view.files.exists, [places.IDENTITY])),
        "waiting": orbs_in(view.tables, places.ORBTRACK),
        "core": orbs_in(view.tables, places.CORE),
        "belief": orbs_in(view.tables, places.BELIEF),
        "island": list(islands.mocs(view).values()),
        "entity": sorted({path for path in named if path and places.kind_of(path)}),
    }
    pages = {kind: [view.files.note(path) for path in each] for kind, each in paths.items()}
    versions = [(note.path, view.planner.hash_of(note)) for notes in pages.values() for note in notes]
    return Inputs(basis_of([*versions, (journal.PATH, text)]), journal.start_date(text), journal.events_in(text), pages)


def apply_plan(tx: Transaction, dream: Dream) -> Outcome:
    """Apply a plan, unless the files have changed since it was made."""
    require_basis(dream.basis, gather(tx).basis)
    created: dict[str, str] = {}

    def find_in(name: str, *folders: str) -> str:
        path = created.get(name_key(name)) or find_note(tx, name).path
        if not places.is_in(path, *folders):
            raise MemfoldError(
                "bad-plan", f"`{name}` is {path}, which is not in {' or '.join(folders)}. Name an orb from there."
            )
        return path

    def sources(names: list[str]) -> list[str]:
        folders = (places.CORE, places.BELIEF, places.ORBTRACK, places.LONG_TERM, places.ISLANDS, places.DUMP)
        return [places.link(find_in(name, *folders)) for name in names]

    for core in dream.core:
        created[name_key(core.title)] = _write_core(tx, core)
    for belief in dream.beliefs:
        created[name_key(belief.title)] = _write_belief(tx, belief, list(dict.fromkeys(sources(belief.derived_from))))
    for revision in dream.revise:
        _revise(tx, tx.change.note(find_in(revision.id, places.BELIEF)), revision, sources(revision.derived_from))
    for island in dream.islands:
        moc = islands.find_one(tx, island.island)
        text = tx.change.text(moc) or ""
        if "\n" in (former := body_edit.text_under(text, wording.STATE.pattern)):
            warn("text-replaced", f"this replaced the whole current state of {island.island}: “{shorten(former, 300)}”")
        tx.change.write(
            moc, body_edit.replace_under(text, island.state, wording.STATE.pattern, localise(tx, wording.STATE))
        )
    retired = [(find_in(each.id, places.BELIEF), find_in(each.replaced_by, places.BELIEF)) for each in dream.retire]
    for old, new in retired:
        if old == new:
            raise MemfoldError("bad-plan", f"{old} cannot replace itself. Name the Belief that replaces it.")
        tx.change.write(old, body_edit.append(tx.change.text(old) or "", f"狀態：已被 {places.link(new)} 取代"))
    for old in dict(retired):
        archive(tx, tx.change.note(old))
    changed = [edit.path for edit in tx.change.edits if edit.content is not None and not edit.shared]
    old_journal = _rotate_journal(tx)
    counts = f"Core +{len(dream.core)}, Belief +{len(dream.beliefs)}, ~{len(dream.revise)}, -{len(dream.retire)}"
    add_to_journal(
        tx,
        "dream",
        dream.summary or localise(tx, Phrase("每月回顧", "Monthly review")),
        [*changed, old_journal],
        counts,
    )
    return Outcome(old_journal, "dreamed")


def _write_core(tx: Transaction, core: Core) -> str:
    moc, emotions = islands.find_one(tx, core.island), places.checked_emotions(core.emotions)
    path = free_path(tx, places.CORE, f"{core.date}-{naming.Pattern().stem(core.title)}")
    fields: Fields = {
        "title": core.title,
        "formed_at": core.date.isoformat(),
        "orb_type": "core",
        "orb_emotions": emotions,
    }
    create_page(tx, path, fields, render_sections(tx, "core", [core.context, core.impact]))
    islands.add_link(tx, moc, path, core.title, wording.CORES)
    return path


def _write_belief(tx: Transaction, belief: Belief, sources: list[str]) -> str:
    path = f"{places.BELIEF}/{naming.Pattern().stem(belief.title)}.md"
    if len(sources) < 2:
        raise MemfoldError("bad-plan", f"`{belief.title}` has one source twice. A Belief needs two different sources.")
    if is_taken(tx, path):
        raise MemfoldError("exists", f"{path} already exists. Put it under `revise`, or choose another title.")
    fields: Fields = {
        "title": belief.title,
        "formed_at": tx.today.isoformat(),
        "orb_type": "belief",
        "derived_from": sources,
    }
    return create_page(tx, path, fields, render_sections(tx, "belief", [belief.statement, belief.evidence]))


def _revise(tx: Transaction, belief: Note, revision: Revision, sources: list[str]) -> None:
    statement, evolution = wording.SECTIONS["belief"]
    known = belief.header.texts("derived_from")
    text = tx.with_fields(belief, {"derived_from": list(dict.fromkeys([*known, *sources]))} if sources else {})
    if revision.statement:
        former, gap, rest = body_edit.text_under(text, statement.pattern).replace("\r\n", "\n").partition("\n\n")
        text = body_edit.replace_under(
            text, revision.statement + gap + rest, statement.pattern, localise(tx, statement)
        )
        revision.note += f" ({localise(tx, Phrase('原為', 'it was'))}: {former})" if former else ""
    note = f"- {tx.today}: {' '.join(revision.note.split())}"
    tx.change.write(belief.path, body_edit.append_under(text, note, evolution.pattern, title=localise(tx, evolution)))


def _rotate_journal(tx: Transaction) -> str:
    """Archive the journal and start a new one. Return the path of the archive file.

    That file is named for the month in which the journal began. If it exists, the newer events go at its top.
    """
    text = tx.change.text(journal.PATH) or journal.blank(tx.today)
    path = f"{places.ROOT}/log/{(journal.start_date(text) or tx.today.isoformat())[:7]}.md"
    if earlier := tx.change.text(path):
        newer = (
            text.removeprefix("\ufeff").partition("\n")[2].strip() if text.lstrip("\ufeff").startswith("# ") else text
        )
        text = journal.prepend_events(earlier, newer) if newer else earlier
    # Not marked as shared, so that `undo` refuses once anything has been added to the new journal.
    tx.change.write(path, text)
    tx.change.write(journal.PATH, journal.blank(tx.today), shared=True)
    return path
