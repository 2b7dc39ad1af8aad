"""The weekly review: gather a week's daily entries, and apply the caller's plan to summarise, promote and archive."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from typing import Literal, NamedTuple

from memfold.catalog.tables import Row
from memfold.catalog.terms import stem, words
from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.layout.planner import Fact
from memfold.layouts.tiered import TRIGGERS, entry_files
from memfold.layouts.tiered.workspace import Week, is_daily, is_memory, workspace_of
from memfold.markdown.entries import Entry, entries_of, render_entry
from memfold.markdown.names import note_id, stem_of
from memfold.notes import move
from memfold.notes.verbs import verbs_of
from memfold.search.query import is_stop_word
from memfold.store.plans import Line, Part, Text, basis_of, require_basis
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView

_MAX_TOPICS = 10
# With fewer daily notes than this, an unmentioned state item is not a sign that it is stale.
_MIN_DAYS_FOR_STALENESS = 3
# Words that suggest a lasting decision or rule.
_DURABLE = re.compile(
    r"\(directive\)|\b(?:decided|decision|agreed|approved|always|never|must|policy|rule|from now on|going forward)\b"
    r"|決定|决定|一律|規定|规定|以後|以后",
    re.IGNORECASE,
)
_CHECKPOINT_WORDS = {*re.split("[ -]", " ".join(TRIGGERS)), "checkpoint", "saved", "fact", "facts", "closed"}


class Promotion(Part):
    text: Text
    type: Literal["fact", "state", "decision", "domain", "research", "operation", "spec", "map"] = "fact"
    title: Line | None = None
    scope: Literal["local", "shared", "both"] = "local"
    section: Line | None = None


class Synthesis(Part):
    """`archive` takes the ids of notes, and of entries in MEMORY.md."""

    basis: str
    summary: Text
    patterns: list[Text] = []
    promote: list[Promotion] = []
    archive: list[Line] = []


class LocatedEntry(NamedTuple):
    path: str
    entry: Entry


class Inputs(NamedTuple):
    """What the caller reads to make a plan. `basis` is a hash of the files that it came from."""

    basis: str
    entries: list[LocatedEntry]
    # Each recurring word or pair of Chinese characters, with the days on which it appears.
    topics: list[tuple[str, list[str]]]
    promote: list[LocatedEntry]
    stale: list[LocatedEntry]


def _topics_of(text: str) -> dict[str, str]:
    """Map each stem in the text to its word. Chinese has no spaces, so it gives pairs of characters."""
    found = [
        word
        for word in words(text)
        if not is_stop_word(word) and word not in _CHECKPOINT_WORDS and not word[0].isdigit()
    ]
    pairs = [run[at : at + 2] for run in re.findall("[\u3400-\u9fff]{2,}", text) for at in range(len(run) - 1)]
    return {stem(word): word for word in found if len(word) > 2} | {
        pair: pair for pair in pairs if not any(map(is_stop_word, pair))
    }


def gather(view: StoreView, week: Week) -> Inputs:
    workspace = workspace_of(view)
    dailies = [view.files.note(path) for day in week.days for path in workspace.notes_of(day)]
    others = [view.files.note(path) for path in (workspace.memory, workspace.weekly(week)) if view.files.exists(path)]
    entries = [LocatedEntry(note.path, entry) for note in dailies for entry in entries_of(note)]
    retracted = {(path, entry.retracts) for path, entry in entries}
    entries = [each for each in entries if not each.entry.retracts and (each.path, each.entry.key) not in retracted]
    in_memory = [
        LocatedEntry(note.path, entry) for note in others if is_memory(note.path) for entry in entries_of(note)
    ]
    return Inputs(
        basis_of([*((note.path, view.planner.hash_of(note)) for note in [*dailies, *others]), ("week", str(week))]),
        entries,
        _recurring(entries),
        _worth_promoting(entries, in_memory),
        _stale(view, week, entries, in_memory),
    )


def _recurring(entries: list[LocatedEntry]) -> list[tuple[str, list[str]]]:
    days: dict[str, set[str]] = {}
    spelling, uses = {}, Counter[str]()
    for path, entry in entries:
        for term, word in _topics_of(entry.text).items():
            days.setdefault(term, set()).add(stem_of(path)[:10])
            spelling[term] = word
            uses[term] += 1
    terms = sorted(
        (term for term in days if len(days[term]) > 1), key=lambda term: (-len(days[term]), -uses[term], term)
    )
    return [(spelling[term], sorted(days[term])) for term in terms[:_MAX_TOPICS]]


def _worth_promoting(entries: list[LocatedEntry], in_memory: list[LocatedEntry]) -> list[LocatedEntry]:
    """Return the entries that sound like lasting facts, and that MEMORY.md does not have yet."""
    known = [_topics_of(each.entry.text).keys() for each in in_memory]

    def is_new(text: str) -> bool:
        topics = _topics_of(text).keys()
        return not any(len(topics & other) >= 0.8 * len(topics) for other in known)

    durable = (each for each in entries if _DURABLE.search(each.entry.text) and "Checkpoint:" not in each.entry.text)
    return [each for each in durable if is_new(each.entry.text)]


def _stale(
    view: StoreView, week: Week, entries: list[LocatedEntry], in_memory: list[LocatedEntry]
) -> list[LocatedEntry]:
    """Return the entries that have expired, and the state items that no day has mentioned since the week began."""
    sunday = week.days[-1]
    since = (sunday + timedelta(days=ahead) for ahead in range(1, min((view.today - sunday).days, 60) + 1))
    later = (view.files.note(path).body for day in since for path in workspace_of(view).notes_of(day))
    mentioned = {term for text in (*(each.entry.text for each in entries), *later) for term in _topics_of(text)}
    has_enough_days = len({each.path for each in entries}) >= _MIN_DAYS_FOR_STALENESS

    def is_unmentioned_state(path: str, entry: Entry) -> bool:
        topics = _topics_of(entry.text).keys()
        is_state = view.reading.type_of_entry(path, entry.heading or "") == "state"
        return has_enough_days and is_state and len(topics & mentioned) * 3 < len(topics)

    return [
        each
        for each in in_memory
        if is_unmentioned_state(*each) or (each.entry.expires or "9999") <= view.today.isoformat()
    ]


def apply_plan(tx: Transaction, week: Week, synthesis: Synthesis, find: Callable[[str], Row]) -> Outcome:
    """Apply a plan, unless the files have changed since it was made. `find` returns the row for an id."""
    inputs, path = gather(tx, week), workspace_of(tx).weekly(week)
    require_basis(synthesis.basis, inputs.basis)
    existed = tx.change.exists(path)
    # Work from the bottom up, because the key of a duplicate entry depends on the entries above it.
    rows = sorted(dict.fromkeys(map(find, synthesis.archive)), key=lambda row: -row.first_line)
    archived = [_archive(tx, week, row) for row in rows]
    promoted = []
    for each in synthesis.promote:
        fact = Fact(each.text, each.title, type=each.type, scope=each.scope, section=each.section)
        outcome = verbs_of(tx).remember(fact, overwrite=False, reason=None, supersedes=None)
        promoted.append(f"{tx.planner.reference_to(outcome.path)}: {fact.completed().title}")
    days = [] if existed else list(dict.fromkeys(each.path for each in inputs.entries))
    lists = {
        "Patterns": synthesis.patterns,
        "Promoted": promoted,
        "Archived": list(dict.fromkeys(map(tx.planner.reference_to, archived))),
        "Days": [f"[[{stem_of(day)}]]" for day in days],
    }
    level = "###" if existed else "##"
    parts = [f"## Added {tx.today}" if existed else "## Summary", synthesis.summary]
    parts += [f"{level} {title}\n\n" + "\n".join(map(render_entry, items)) for title, items in lists.items() if items]
    entry_files.append(tx, path, "\n\n".join(parts), f"Week {week} ({week.days[0]} to {week.days[-1]})")
    return Outcome(path, "updated" if existed else "created")


def _archive(tx: Transaction, week: Week, row: Row) -> str:
    """Archive an entry of MEMORY.md or a note, and return the file that it is now in."""
    folder, note = workspace_of(tx).folder("archive"), tx.change.note(row.path)
    if is_memory(row.path) and row.part:
        entry = entry_files.entry_in(note, row.part)
        entry_files.rewrite(tx, note, entry, None)
        return entry_files.archive(tx, render_entry(entry.text), entry.heading, week)
    is_past = is_daily(row.path) and row.path not in workspace_of(tx).notes_of(tx.today)
    if row.path in tx.planner.startup_files() and not row.part and not is_past:
        raise MemfoldError("bad-plan", f"`{row.id}` is a start-up file, so it cannot be archived. Leave it out.")
    if is_memory(row.path) or row.part or row.retired or not row.path.startswith("memory/"):
        what = "part of an append-only daily note" if is_daily(row.path) else "not one of this agent's notes"
        raise MemfoldError("bad-plan", f"`{row.id}` is {what}. Archive a note in memory/, or an entry of MEMORY.md.")
    paths = (f"{folder}/{name}.md" for name in naming.Pattern().numbered(stem_of(row.path)))
    path = next(path for path in paths if not tx.change.exists(path))
    move.relocate(tx, {row.path: path})
    return note_id(path)
