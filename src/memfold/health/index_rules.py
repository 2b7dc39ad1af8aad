"""Lint rules that check an index against the notes, and their repairs."""

import os
from collections import defaultdict
from collections.abc import Iterator

from memfold.catalog.index_files import IndexFiles
from memfold.health.file_rules import conflict_line, is_conflict_copy
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, each, once
from memfold.markdown.index_file import IndexEntry, IndexFile, IndexItem
from memfold.markdown.links import Link, path_from, relative_path, retarget
from memfold.markdown.names import fold_case, is_markdown, note_id
from memfold.markdown.note import Note
from memfold.markdown.text import LineCounter
from memfold.store.transaction import Transaction


def _can_repair(index: Note) -> bool:
    """Tell whether an index is safe to rewrite: it is valid UTF-8 and has no merge conflict."""
    return index.text.encode() == index.data and not conflict_line(index)


def _remove_lines(tx: Transaction, findings: list[Finding]) -> None:
    by_index = defaultdict(list)
    for finding in findings:
        by_index[finding.path].append(finding.repair)
    for index, entries in by_index.items():
        tx.indexes.remove_entries(index, entries)


def _target_exists(survey: StoreSurvey, entry: IndexEntry, index: str) -> bool:
    if entry.is_wiki:
        return survey.resolver.resolve(index, Link(entry.path, "wiki", 0, 0)).state != "missing"
    if entry.path in survey.sweep.stamps or entry.path.startswith("../"):
        return True
    # The file may be ignored, or its name may differ in case. Neither is a reason to delete the line.
    is_there = os.path.lexists(survey.view.root / entry.path)
    return is_there or bool(survey.view.namesakes(f"{note_id(entry.path)}.md"))


@each("index", "index-dead-line", "error", "Remove the line, or restore the note.", _remove_lines)
def dead_line(survey: StoreSurvey, index: Note) -> Iterator[Finding]:
    can_repair = _can_repair(index)
    for entry in IndexFile(index.path, index.text).entries():
        if not _target_exists(survey, entry, index.path):
            problem = f"this line lists {entry.path}, which does not exist"
            yield Finding(index.path, entry.line + 1, problem, entry if can_repair else None)


def _correct_links(tx: Transaction, findings: list[Finding]) -> None:
    for index in {finding.path for finding in findings}:
        targets = [finding.repair for finding in findings if finding.path == index]
        tx.change.write(index, retarget(tx.change.text(index) or "", targets), shared=True)


@each(
    "index",
    "index-misspelled-line",
    "warning",
    "Use the file's exact name, or other programs cannot follow the link.",
    _correct_links,
)
def misspelled_line(survey: StoreSurvey, index: Note) -> Iterator[Finding]:
    lines = LineCounter(index.text)
    for link in (link for link in index.links if link.style in ("markdown", "bracketed") and is_markdown(link.target)):
        path = path_from(index.path, link.target)
        if not os.path.lexists(survey.view.root / path) and len(real := survey.view.namesakes(path)) == 1:
            repair = (link, relative_path(index.path, real[0])) if _can_repair(index) else None
            yield Finding(
                index.path, lines.at(link.start), f"this line lists {path}, but the file is {real[0]}", repair
            )


@each(
    "index", "index-duplicate-line", "warning", "Keep one. A line with another label counts as an alias.", _remove_lines
)
def duplicate_line(survey: StoreSurvey, index: Note) -> Iterator[Finding]:
    can_repair = _can_repair(index)
    seen: dict[tuple[str, str], IndexEntry] = {}
    for entry in IndexFile(index.path, index.text).entries():
        first = seen.setdefault((fold_case(entry.path), fold_case(entry.label)), entry)
        if first is not entry:
            is_same = can_repair and first.summary == entry.summary
            problem = f"{entry.path} is already listed under this label on line {first.line + 1}"
            yield Finding(index.path, entry.line + 1, problem, entry if is_same else None)


@each(
    "index",
    "index-over-cap",
    "error",
    "Its end is not loaded. Shorten its lines, or remove stale notes with `memfold forget`.",
)
def over_cap(survey: StoreSurvey, index: Note) -> Iterator[Finding]:
    if (cap := survey.view.planner.index_rules.cap) and not cap.fits(index.text):
        lines, size = cap.size_of(index.text)
        problem = f"the index has {lines:,} lines and {size:,} {cap.unit}; the cap is {cap}"
        yield Finding(index.path, min(lines, cap.lines + 1), problem)


def _add_lines(tx: Transaction, findings: list[Finding]) -> None:
    groups, index_files = defaultdict(list), IndexFiles(tx.indexes.texts())
    # Skip a note whose misspelled line an earlier repair has just corrected.
    for row in (finding.repair for finding in findings if not index_files.entries_for(finding.path)):
        groups[tuple(tx.indexes.above(row.path)), row.type].append(IndexItem(row.path, row.title, row.description))
    for (_, type), items in groups.items():
        tx.indexes.add(items, type)


@once("index-missing-line", "warning", "Add a line for it, once the index has room.", _add_lines)
def missing_line(survey: StoreSurvey) -> Iterator[Finding]:
    view = survey.view
    paths = filter(view.reading.is_index, view.tables.reserved_paths())
    indexes = [view.files.note(path) for path in paths]
    index_files = IndexFiles({index.path: index.text for index in indexes})
    ended = view.ended()
    can_repair = all(map(_can_repair, indexes))
    for row in survey.notes if indexes or view.planner.index_rules.required else ():
        if row.key in ended or is_conflict_copy(row.path) or index_files.entries_for(row.path):
            continue
        if view.planner.index_rules.required or index_files.covers(row.path):
            yield Finding(row.path, 1, f"no line in {view.reading.index_name} lists it", row if can_repair else None)


@each("index", "index-broken-link", "warning", "Correct the link, or remove it.")
def broken_link(survey: StoreSurvey, index: Note) -> Iterator[Finding]:
    listing, lines = IndexFile(index.path, index.text), LineCounter(index.text)
    for link in index.links:
        if link.style != "wiki" and survey.resolver.resolve(index.path, link).state == "missing":
            line = lines.at(link.start)
            if all(entry.path != path_from(index.path, link.target) for entry in listing.entries([line - 1])):
                yield Finding(index.path, line, f"the link target `{link.target}` does not exist")


# Correcting a link uses offsets into the text, so it must come before the repairs that remove lines.
RULES = (misspelled_line, dead_line, broken_link, duplicate_line, over_cap, missing_line)
