"""The weekly review: gather a week's daily entries, and apply the caller's plan to summarise, promote and archive."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Literal, NamedTuple

from memfold.catalog.tables import Row
from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.layout.planner import Fact
from memfold.layouts.tiered import entry_files, openclaw
from memfold.layouts.tiered.topics import Topic, distinctive_topics, terms_of
from memfold.layouts.tiered.workspace import Week, is_daily, is_memory, workspace_of
from memfold.markdown.dates import read_day
from memfold.markdown.entries import Entry, entries_of, render_entry
from memfold.markdown.names import note_id, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text
from memfold.notes import move
from memfold.notes.verbs import verbs_of
from memfold.store.note_lookup import find_note
from memfold.store.plans import Line, Part, Text, basis_of, require_basis
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView

# A week is compared with this many of the nearest other days, to tell what is routine.
_OTHER_DAYS = 56
# An entry that this many of them have is routine.
_MIN_DAYS_FOR_ROUTINE = 5
# With fewer daily notes than this, an unmentioned state item is not a sign that it is stale.
_MIN_DAYS_FOR_STALENESS = 3
# Words that suggest a lasting decision or rule. Those that narration uses too count only where a clause starts.
_DURABLE = re.compile(
    r"\(directive\)|\b(?:decided|agreed|approved|from now on|going forward|(?:new|standing) (?:rule|policy))\b"
    r"|\b(?:decision|rule|policy|lesson)s?\b[*\s]*:|\b(?:must|should) (?:always|never|not)\b|\bmust be \w+ed\b"
    r"|(?:^|[.:)*\d] )[\"“]?(?:always|never)\b"
    r"|[決决][定策]|一律|[規规]定|禁止|[務务]必|[從从]今|今[後后]|(?<![\u3400-\u9fff])以[後后]",
    re.IGNORECASE | re.MULTILINE,
)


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
    topics: list[Topic]
    promote: list[LocatedEntry]
    stale: list[LocatedEntry]


def _dailies_of(view: StoreView, week: Week) -> list[Note]:
    return [view.files.note(path) for day in week.days for path in workspace_of(view).notes_of(day)]


def basis_for(view: StoreView, week: Week) -> str:
    """Return a hash of the files that a plan for the week is made from."""
    workspace = workspace_of(view)
    others = map(view.files.note, filter(view.files.exists, (workspace.memory, workspace.weekly(week))))
    versions = [(note.path, view.planner.hash_of(note)) for note in [*_dailies_of(view, week), *others]]
    return basis_of([*versions, ("week", str(week))])


def _current_entries(note: Note) -> list[Entry]:
    """Return a daily note's entries, without those that are retracted or that the harness generated."""
    entries, generated = entries_of(note), openclaw.generated_spans(note.text)
    retracted = {entry.retracts for entry in entries}
    own = (entry for entry in entries if not any(entry.start in span for span in generated))
    return [entry for entry in own if not entry.retracts and entry.key not in retracted]


def gather(view: StoreView, week: Week) -> Inputs:
    entries = [LocatedEntry(note.path, entry) for note in _dailies_of(view, week) for entry in _current_entries(note)]
    memory = workspace_of(view).memory
    in_memory = [LocatedEntry(memory, entry) for entry in entries_of(Note(memory, view.files.read(memory) or b""))]
    texts, other_days = _texts_by_day(entries), _other_days(view, week)
    later = [text for day, text in other_days.items() if day > str(week.days[-1])]
    return Inputs(
        basis_for(view, week),
        entries,
        distinctive_topics(texts, list(other_days.values())),
        _worth_promoting(view, entries, in_memory, other_days.values()),
        _stale(view, in_memory, [*texts.values(), *later] if len(texts) >= _MIN_DAYS_FOR_STALENESS else None),
    )


def _texts_by_day(entries: list[LocatedEntry]) -> dict[str, str]:
    texts: dict[str, list[str]] = defaultdict(list)
    for path, entry in entries:
        texts[stem_of(path)[:10]] += [f"## {entry.heading or ''}", entry.text]
    return {day: openclaw.without_generated("\n".join(parts)) for day, parts in texts.items()}


def _other_days(view: StoreView, week: Week) -> dict[str, str]:
    """Return the text of the days nearest to a week, including archived ones."""
    archive, paths = workspace_of(view).folder("archive"), defaultdict(list)
    for path in view.tables.paths_in("memory"):
        name = stem_of(path)
        is_a_day = is_daily(f"memory/{name}" if path.startswith(f"{archive}/") else path)
        if is_a_day and (day := read_day(name[:10])) and Week.of(day) != week:
            paths[day].append(path)
    nearest = sorted(paths, key=lambda day: abs(day - week.days[3]))[:_OTHER_DAYS]
    texts = {day: "\n".join(readable_text(view.files.read(path) or b"") for path in paths[day]) for day in nearest}
    return {str(day): openclaw.without_generated(text) for day, text in texts.items()}


def _worth_promoting(
    view: StoreView, entries: list[LocatedEntry], in_memory: list[LocatedEntry], other_days: Collection[str]
) -> list[LocatedEntry]:
    """Return the entries that sound like lasting facts, once each, unless they are routine or already kept."""
    notes = (row for row in view.tables.notes() if view.planner.is_fact(row) and not row.retired)
    kept = [*(each.entry.text for each in in_memory), *(f"{row.title} {row.description}" for row in notes)]
    known, found = list(map(terms_of, kept)), []
    for each in entries:
        text = each.entry.text
        if _DURABLE.search(text) and sum(text in other for other in other_days) < _MIN_DAYS_FOR_ROUTINE:
            terms = terms_of(text)
            if terms and not any(len(terms & other) >= 0.8 * len(terms) for other in known):
                found.append(each)
                known.append(terms)
    return found


def _stale(view: StoreView, in_memory: list[LocatedEntry], days: list[str] | None) -> list[LocatedEntry]:
    """Return the entries that have expired, and the state items that are ticked or that none of the `days` mentions."""
    mentioned = {term for text in days or () for term in terms_of(text)}

    def is_stale_state(path: str, entry: Entry) -> bool:
        terms = terms_of(entry.text)
        is_unmentioned = days is not None and len(terms & mentioned) * 3 < len(terms)
        is_state = view.reading.type_of_entry(path, entry.heading or "") == "state"
        return is_state and (is_unmentioned or entry.text[:3].lower() == "[x]")

    today = view.today.isoformat()
    return [each for each in in_memory if is_stale_state(*each) or (each.entry.expires or "9999") <= today]


def apply_plan(tx: Transaction, week: Week, synthesis: Synthesis) -> Outcome:
    """Apply a plan, unless the files have changed since it was made."""
    require_basis(synthesis.basis, basis_for(tx, week))
    path = workspace_of(tx).weekly(week)
    existed = tx.change.exists(path)
    days = [] if existed else [note.path for note in _dailies_of(tx, week) if _current_entries(note)]
    # Work from the bottom up, because the key of a duplicate entry depends on the entries above it.
    rows = sorted(dict.fromkeys(find_note(tx, id) for id in synthesis.archive), key=lambda row: -row.first_line)
    archived = [_archive(tx, week, row) for row in rows]
    promoted = []
    for each in synthesis.promote:
        fact = Fact(each.text, each.title, type=each.type, scope=each.scope, section=each.section)
        outcome = verbs_of(tx).remember(fact, overwrite=False, reason=None, supersedes=None)
        promoted.append(f"{tx.planner.reference_to(outcome.path)}: {fact.completed().title}")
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
