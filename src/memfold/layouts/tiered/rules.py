"""The lint rules of tiered memory: each fact is kept in one place, and each note in the right folder."""

import re
from collections.abc import Iterator
from datetime import date

from memfold.catalog.terms import analyse
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, each, once
from memfold.layouts.tiered import entry_files
from memfold.layouts.tiered.workspace import FOLDERS, Week, is_daily, is_memory, workspace_of
from memfold.markdown.dates import read_day
from memfold.markdown.entries import entries_of
from memfold.markdown.kept_versions import original_name
from memfold.markdown.names import folder_of, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import line_at, shorten
from memfold.search.query import is_stop_word

# Shorter lines, such as "None." or "See above", are often repeated without being duplicates.
_MIN_WORDS = 4


@once("two-homes", "warning", "Keep it in one place, and link to it from the other.")
def two_homes(survey: StoreSurvey) -> Iterator[Finding]:
    """Find facts that are kept in two places. Daily, weekly and archived notes are history, so they do not count."""
    from memfold.search.repeats.comparison import is_stated_in

    view = survey.view
    paths = [
        row.path
        for row in survey.notes
        if view.reading.tier_of(row.path)[1] not in ("daily", "weekly", "archive")
        and not row.retired
        and not row.valid_until
        and not original_name(stem_of(row.path))  # `review` lists it as a sync conflict
    ]
    first: dict[frozenset[str], tuple[str, str | None, str]] = {}
    for path in dict.fromkeys([*sorted(paths, key=is_memory), "STATUS.md"]):
        for entry in entries_of(Note(path, view.scope.read(path) or b"")):
            text = re.sub(r"^\*\*[^*]+:\*\*", "", entry.text)
            words = frozenset(term for term in analyse(text).split() if not is_stop_word(term) or term in ("no", "not"))
            place = f"{path}:{entry.line + 1}"
            is_pointer = "[[" in text and len(re.sub(r"\[\[.*?\]\]", "", text).split()) < _MIN_WORDS
            first_place, title, first_text = first.setdefault(words, (place, entry.bold_title, text))
            has_other_title = title and entry.bold_title and title != entry.bold_title
            is_comparable = len(words) >= _MIN_WORDS and not is_pointer and not has_other_title
            if is_comparable and first_place != place and (text == first_text or is_stated_in(text, first_text)):
                yield Finding(path, entry.line + 1, f"“{shorten(text, 300)}” is also at {first_place}")


@each("note", "memory-too-long", "warning", "Move details to a note, or archive it with `memfold weekly`.")
def too_long(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    limit = entry_files.load_limit(survey.view.options)
    if is_memory(note.path) and len(note.text) > limit:
        lost = ", ".join(entry_files.unloaded_sections(note.text, limit)[:8])
        problem = f"it has {len(note.text):,} characters but only {limit:,} are loaded, which cuts off {lost}"
        yield Finding(note.path, line_at(note.text, limit), problem)


@each("note", "misplaced-note", "warning", "Move it with `memfold move`.")
def misplaced(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    workspace, tier = workspace_of(survey.view), survey.view.reading.tier_of(note.path)[1]
    kind = (note.field("type") or "").lower()
    if re.fullmatch(r"\d{4}-\d\d-\d\d", note.stem):
        kind = "daily"
    elif re.fullmatch(r"\d{4}-W\d\d", note.stem) or (Week.parse(note.stem) and not workspace.is_flat):
        kind = "weekly"
    if not note.path.startswith("memory/") or tier == "archive":
        return
    if (
        kind in FOLDERS
        and (not workspace.is_flat or kind == "weekly")
        and not note.path.startswith(f"{workspace.folder(kind)}/")
    ):
        yield Finding(note.path, 1, f"a {kind} note belongs in {workspace.folder(kind)}/")
    elif folder_of(note.path) == "memory" and not workspace.is_flat:
        yield Finding(note.path, 1, "it is not in any of the numbered folders")


@each("note", "misnamed-note", "warning", "Rename it with `memfold move`.")
def misnamed(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    workspace = workspace_of(survey.view)
    is_named_for_a_day = is_daily(note.path) and read_day(note.stem[:10])
    if note.stem.lower() in ("index", "readme"):
        return
    if (
        folder_of(note.path) == workspace.folder("daily")
        and not is_named_for_a_day
        and (note.stem[0].isdigit() or not workspace.is_flat)
    ):
        yield Finding(note.path, 1, "a daily note's name should start with YYYY-MM-DD")
    elif folder_of(note.path) == workspace.folder("weekly") and not Week.parse(note.stem):
        yield Finding(note.path, 1, "a weekly note's name should be its ISO week, as YYYY-WW")


@once("week-without-synthesis", "warning", "Run `memfold weekly --week` with that week.")
def unsynthesised(survey: StoreSurvey) -> Iterator[Finding]:
    view = survey.view
    days: list[tuple[date, str]] = [
        (day, row.path) for row in survey.notes if is_daily(row.path) and (day := read_day(stem_of(row.path)[:10]))
    ]
    archived = {Week.parse(stem_of(row.path)) for row in survey.notes if row.retired}
    for week, path in sorted({Week.of(day): path for day, path in reversed(days)}.items()):
        if week < Week.of(view.today) and week not in workspace_of(view).weekly_notes and week not in archived:
            yield Finding(path, 1, f"week {week} has daily notes but no weekly note")


RULES = (two_homes, too_long, misplaced, misnamed, unsynthesised)
