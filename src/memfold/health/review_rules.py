"""The `review` rules for every store. Unlike a lint finding, each finding needs someone to make a decision."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import cache
from pathlib import Path

from memfold.catalog.tables import Row
from memfold.catalog.terms import analyse
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, Rule, each, once
from memfold.markdown.dates import utc_stamp
from memfold.markdown.entries import entries_of
from memfold.markdown.names import name_key, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import line_at, shorten
from memfold.notes.advice import CommandLine, forget_command, inline_text, replace_command
from memfold.notes.relative_dates import relative_dates
from memfold.notices import counted, some_of
from memfold.search.query import is_stop_word
from memfold.search.repeats.comparison import is_stated_in
from memfold.search.repeats.same_text import fact_variants
from memfold.search.repeats.similar import similar_facts
from memfold.secrets import redacted
from memfold.store.view import StoreView

_NEARLY_FULL = 0.8
_MAX_QUOTE_LENGTH = 300
_MIN_LINKS_TO_WANTED_NOTE = 3
_STALE_AGE = timedelta(days=180)
_INSTRUCTION_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md")
# An instruction file already states a fact if one of its passages has this share of the fact's words.
_MIN_WORDS, _MIN_OVERLAP = 3, 0.8


def _line_of(row: Row) -> int:
    return row.first_line + row.body_line + 1


def _fact_text(view: StoreView, row: Row) -> str:
    """Return the fact as written. A row's description has its Markdown stripped, which drops the `__` of a path."""
    text = view.files.note(row.path).text
    own = "\n".join(text.split("\n")[row.first_line :][: row.line_count]) if row.part else text
    return "".join(fact_variants(row, own)[-1:])


def _quoted(view: StoreView, row: Row) -> str:
    """Quote a short fact in full, and a long note by its description."""
    text = _fact_text(view, row)
    quoted = text if 0 < len(text) <= _MAX_QUOTE_LENGTH else row.description or row.title
    return f"“{shorten(redacted(quoted), _MAX_QUOTE_LENGTH)}”"


def _current_notes(survey: StoreSurvey) -> list[Row]:
    ended = survey.view.ended()
    return [row for row in survey.notes if row.key not in ended]


def _is_current_fact(survey: StoreSurvey, note: Note) -> bool:
    row = survey.view.tables.row_at(note.path)
    is_ended = not row or row.retired or (row.valid_until or "9999") <= survey.view.today.isoformat()
    return bool(row and not is_ended and survey.view.planner.is_fact(row))


@once(
    "index-near-cap",
    "warning",
    "Lines past the cap are not loaded. Make room with `memfold merge` or `memfold forget`.",
)
def index_near_cap(survey: StoreSurvey) -> Iterator[Finding]:
    view = survey.view
    if not (cap := view.planner.index_rules.cap):
        return
    oldest = [row.id for row in view.tables.oldest(3)]
    command = ("show", oldest[0]) if oldest else ()  # age alone is no reason to forget a fact
    for path in view.indexes.above(""):
        lines, size = cap.size_of(view.files.note(path).text)
        if max(lines / cap.lines, size / cap.bytes) >= _NEARLY_FULL:
            problem = f"it has {lines:,} lines and {size:,} {cap.unit}, and the cap is {cap}"
            problem += f"; the oldest notes are {some_of(oldest)}"
            yield Finding(path, 1, problem, command=command)


@once("expired", "warning", "It is no longer recalled. Remove it with `memfold forget`, or give it a later `expires`.")
def expired(survey: StoreSurvey) -> Iterator[Finding]:
    view = survey.view
    for row in filter(None, map(view.tables.row, view.tables.ended_keys(view.today.isoformat()))):
        if not row.retired and view.planner.is_fact(row) and not view.reading.is_archived(row.path):
            note = view.files.note(row.path)
            if row.part or not note.field("superseded_by"):
                problem = f"it expired on {row.valid_until}: {_quoted(view, row)}"
                yield Finding(row.path, _line_of(row), problem, command=forget_command(view, row))


@once("stale", "warning", "Check that it is still true. Then renew or correct it, or remove it with `memfold forget`.")
def stale(survey: StoreSurvey) -> Iterator[Finding]:
    view = survey.view
    due, cutoff = view.tables.stale_notes(utc_stamp(view.now)), (view.today - _STALE_AGE).isoformat()

    def is_old_state(row: Row) -> bool:
        return view.planner.one_fact and name_key(row.type or "") == "project" and row.day < cutoff

    for row in sorted(_current_notes(survey), key=lambda row: row.date):
        if row.key in due:
            state = f"was {due[row.key]}" if due[row.key] else "is not a date"
            problem = f"its `stale_after` {state}: {_quoted(view, row)}"
            yield Finding(
                row.path, 1, problem, command=("edit", row.id, "--set", f"stale_after={view.today + _STALE_AGE}")
            )
        # Facts about the user and how they work stay true. The state of a project goes out of date.
        elif is_old_state(row) and view.planner.is_fact(row):
            problem = f"this project state has not changed since {row.day}: {_quoted(view, row)}"
            yield Finding(row.path, 1, problem, command=forget_command(view, row))


@each("note", "relative-date", "warning", "Write the date in full. The command adds the date of the last change.")
def relative_date(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    view, start = survey.view, note.header.body_start
    is_read_as_fact = view.planner.one_fact or view.reading.has_entries(note.path)
    row = view.tables.row_at(note.path) if is_read_as_fact and _is_current_fact(survey, note) else None
    if not row:
        return
    for found in relative_dates(note.body):
        dated = f"{found[0]} (as of {row.day})"
        command = (
            replace_command(note.id, note.text, start + found.start(), start + found.end(), dated) if row.date else None
        )
        line = line_at(note.text, start + found.start())
        yield Finding(note.path, line, f"“{found[0]}” does not say which date is meant", command=command or ())


@each(
    "note",
    "several-facts",
    "warning",
    "Save each topic separately with `memfold remember`, and then remove this note with `memfold forget`.",
)
def several_facts(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    if survey.view.planner.one_fact and note.body.count("#") > 2 and _is_current_fact(survey, note):
        standard = ("why", "how to apply", "citations", "related", "see also", "sources", "example", "examples")
        headings = [each for each in note.outline.headings if each != note.opening_heading]
        top = min((each.level for each in headings), default=0)
        topics = [
            f"“{each.text}”"
            for each in headings
            if each.level == top and name_key(each.text.strip(":")) not in standard
        ]
        if topics[2:]:
            yield Finding(note.path, 1, f"it has {len(topics)} topics: {some_of(topics, 4)}", command=("show", note.id))


@each("index", "fact-in-index", "warning", "An index should only point to notes. Save it as one, and delete this line.")
def fact_in_index(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    view = survey.view
    link_starts = [link.start for link in note.links if survey.resolver.resolve(note.path, link).state != "external"]
    for entry in entries_of(note) if view.planner.one_fact else ():
        has_link = ".md" in entry.source or any(entry.start <= start < entry.end for start in link_starts)
        if entry.bullet and not has_link and len(_words(entry.text)) >= _MIN_WORDS:
            problem = f"it states a fact and links to no note: “{shorten(redacted(entry.text), _MAX_QUOTE_LENGTH)}”"
            similar = similar_facts(view.catalog, entry.text, None, view.today.isoformat(), view.planner.is_fact)
            if saved := next((each.row.id for each in similar if each.kind == "same"), None):
                yield Finding(note.path, entry.line + 1, f"{problem}, which `{saved}` has too", command=("show", saved))
            else:
                yield Finding(note.path, entry.line + 1, problem, command=("remember", inline_text(entry.text)))


@once("many-facts", "info", "Combine facts on the same subject with `memfold merge`.")
def many_facts(survey: StoreSurvey) -> Iterator[Finding]:
    limit, rows = survey.view.planner.max_facts, _current_notes(survey)
    if limit and len(rows) > limit:
        [(type, count)] = Counter(row.type for row in rows).most_common(1)
        problem = f"the project has {len(rows):,} facts, and about {limit} are recommended; {count:,} have one type"
        command = ("list", "--type", type) if type else ("list",)
        yield Finding(survey.view.reading.index_name or "", 1, problem, command=command)


def instruction_rule(project: Path) -> Rule:
    """Return the rule that finds facts that the project's instruction files already state."""

    @cache
    def passages() -> list[tuple[str, str, set[str]]]:
        files = [project / name for name in _INSTRUCTION_FILES if (project / name).is_file()]
        return [
            (f"{file.name}:{line_at(note.text, start)}", note.text[start:end], _words(note.text[start:end]))
            for file in files
            for note in [Note(file.name, file.read_bytes()[:200_000])]
            for start, end in note.outline.blocks()
        ]

    @once("in-instructions", "warning", "The agent reads that file anyway. Remove the note with `memfold forget`.")
    def in_instructions(survey: StoreSurvey) -> Iterator[Finding]:
        view = survey.view
        rows = view.tables.current_facts(view.today.isoformat()) if passages() else []
        for row in filter(view.planner.is_fact, rows):
            body = row.description if row.part else view.files.note(row.path).body.partition("**Why")[0]
            if len(body) >= 2000 or row.path.rpartition("/")[2] in _INSTRUCTION_FILES:
                continue
            words = _words(body)
            for place, passage, passage_words in passages() if len(words) >= _MIN_WORDS else ():
                missing = words - passage_words
                is_covered = len(missing) <= (1 - _MIN_OVERLAP) * len(words) + 1e-9 and all(map(str.isalpha, missing))
                if is_covered and is_stated_in(_fact_text(view, row), passage):
                    problem = f"{place} already says this: {_quoted(view, row)}"
                    yield Finding(row.path, _line_of(row), problem, command=forget_command(view, row))
                    break

    return in_instructions


def _words(text: str) -> set[str]:
    return {term for term in analyse(text).split() if not is_stop_word(term) or term in ("no", "not", "never")}


def wanted_note_rules() -> list[Rule]:
    """Return two rules: one collects the links to missing notes, and the other reports the most linked."""
    linking: dict[str, tuple[str, dict[str, int]]] = {}

    @each("note", "wanted-note", "info", "")
    def collect(survey: StoreSurvey, note: Note) -> Iterable[Finding]:
        # A link in the header, such as a status or a place, is a value to group by, and needs no note.
        # Nor does a link in the record of an event, which nobody goes back to complete.
        is_event = survey.view.planner.is_event(note.path, note.field("type"))
        links = () if is_event or survey.reading.is_minor(note.path) else survey.unresolved_links(note)
        for link, found in links:
            is_note = (link.style == "wiki" and "." not in link.target[-6:]) or link.target.lower().endswith(".md")
            if is_note and found.state == "missing" and link.start >= note.header.body_start:
                _, sources = linking.setdefault(name_key(stem_of(link.target)), (stem_of(link.target), {}))
                sources.setdefault(note.path, link.start)
        return ()

    @once("wanted-note", "info", "Write it, if there is anything to say. `memfold remember -` reads standard input.")
    def report(survey: StoreSurvey) -> Iterator[Finding]:
        minimum = _MIN_LINKS_TO_WANTED_NOTE - survey.view.planner.one_fact
        for name, sources in sorted(linking.values(), key=lambda each: (-len(each[1]), each[0])):
            if len(sources) >= minimum:
                path, offset = next(iter(sources.items()))
                problem = f"`{name}` does not exist, but {counted(len(sources), 'note')} link to it"
                line = line_at(survey.view.files.note(path).text, offset)
                yield Finding(path, line, problem, command=_write_command(survey.view, name))

    return [collect, report]


def _write_command(view: StoreView, name: str) -> CommandLine:
    """Return the command that creates a note with this name, or none if the layout chooses its own names.

    In tiered memory the default type makes an entry, so the command gives a type that makes a note.
    """
    type = ("--type", "domain") if view.planner.has_scopes else ()
    return ("remember", "-", "--name", name, *type) if view.planner.matches_names else ()
