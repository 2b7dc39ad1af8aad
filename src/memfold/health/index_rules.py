"""Lint rules that check an index against the notes, and their repairs."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memfold.catalog.index_files import IndexFiles
from memfold.catalog.tables import Row
from memfold.disclosure import redact_summary
from memfold.health.file_rules import can_rewrite, is_conflict_copy
from memfold.health.note_rules import is_about_the_store, leads_out_of_store
from memfold.health.summaries import description_for, has_summary, with_summaries_moved
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, each, once
from memfold.markdown.index_file import IndexEntry, IndexFile, IndexItem
from memfold.markdown.links import Link, path_from, relative_path, retarget
from memfold.markdown.names import fold_case, is_markdown, note_id
from memfold.markdown.note import Note
from memfold.markdown.text import LineCounter
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView


def _repairs_by_index(findings: list[Finding]) -> dict[str, list[IndexEntry]]:
    by_index = defaultdict(list)
    for finding in findings:
        by_index[finding.path].append(finding.repair)
    return by_index


def _remove_dead_lines(tx: Transaction, findings: list[Finding]) -> None:
    for index, entries in _repairs_by_index(findings).items():
        tx.change.write(index, with_summaries_moved(tx, index, tx.change.text(index) or "", entries), shared=True)
        tx.indexes.remove_entries(index, entries)


def _target_exists(survey: StoreSurvey, entry: IndexEntry, index: str) -> bool:
    if entry.is_wiki:
        return survey.resolver.resolve(index, Link(entry.path, "wiki", 0, 0)).state != "missing"
    if entry.path in survey.sweep.stamps or entry.path.startswith("../"):
        return True
    # The file may be ignored, or its name may differ in case. Neither is a reason to delete the line.
    is_there = os.path.lexists(survey.view.root / entry.path) or leads_out_of_store(survey, entry.path)
    return is_there or bool(survey.view.namesakes(f"{note_id(entry.path)}.md"))


@each("index", "index-dead-line", "error", "Remove the line, or restore the note.", _remove_dead_lines)
def dead_line(survey: StoreSurvey, index: Note) -> Iterator[Finding]:
    can_repair = can_rewrite(index)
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
        is_there = path in survey.sweep.stamps or os.path.lexists(survey.view.root / path)
        if not is_there and len(real := survey.view.namesakes(path)) == 1:
            repair = (link, relative_path(index.path, real[0])) if can_rewrite(index) else None
            yield Finding(
                index.path, lines.at(link.start), f"this line lists {path}, but the file is {real[0]}", repair
            )


def _keep_one_line(tx: Transaction, findings: list[Finding]) -> None:
    """Remove each repeated line. If its summary differs from the first line's, the note's description replaces that."""
    for index, repeats in _repairs_by_index(findings).items():
        tx.indexes.remove_entries(index, repeats)
        listing = IndexFile(index, tx.change.text(index) or "")
        for repeat in repeats:
            twins = (each for each in listing.entries_for(repeat.path) if _identity_of(each) == _identity_of(repeat))
            first, description = next(twins, None), description_for(tx, repeat)
            if first and first.summary != repeat.summary and description and not has_summary(first, description):
                summary = repeat.summary if has_summary(repeat, description) else redact_summary(description)
                listing.reword(first, summary=summary, style=tx.planner.index_rules.style)
        tx.change.write(index, str(listing), shared=True)


def _identity_of(entry: IndexEntry) -> tuple[str, str]:
    return fold_case(entry.path), fold_case(entry.label)


def _can_keep_one(view: StoreView, first: IndexEntry, repeat: IndexEntry) -> bool:
    """Tell whether two lines say the same, or the note shows what is true. A merge leaves one from each branch."""
    if first.summary == repeat.summary:
        return True
    description, both = description_for(view, first), (first, repeat)
    if any(entry.is_row or entry.shares_line for entry in both):  # these cannot be reworded
        return False
    return any(has_summary(entry, description) for entry in both) or all(entry.restates(description) for entry in both)


@each(
    "index",
    "index-duplicate-line",
    "warning",
    "Keep one. A line with another label counts as an alias.",
    _keep_one_line,
)
def duplicate_line(survey: StoreSurvey, index: Note) -> Iterator[Finding]:
    can_repair = can_rewrite(index)
    seen: dict[tuple[str, str], IndexEntry] = {}
    for entry in IndexFile(index.path, index.text).entries():
        first = seen.setdefault(_identity_of(entry), entry)
        if first is not entry:
            is_fixable = can_repair and _can_keep_one(survey.view, first, entry)
            problem = f"{entry.path} is already listed under this label on line {first.line + 1}"
            yield Finding(index.path, entry.line + 1, problem, entry if is_fixable else None)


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
    rows: list[Row] = [finding.repair for finding in findings]
    # A hub's line lists its notes too, so those that are in no hub go first.
    for group in ([row for row in rows if not tx.indexes.hubs_of(row.path)], rows):
        tx.indexes.add_unlisted([(IndexItem(row.path, row.title, row.description), row.type) for row in group])


class _Unlisted(NamedTuple):
    rows: list[Row]
    # The paths of those that an index refers to in a sentence.
    mentioned: set[str]
    can_repair: bool


def _unlisted(survey: StoreSurvey) -> _Unlisted:
    """Find the current notes that should have a line and have none."""
    view, is_required = survey.view, survey.view.planner.index_rules.required
    indexes = [view.files.note(path) for path in filter(view.reading.is_index, view.tables.reserved_paths())]
    index_files, ended = IndexFiles({index.path: index.text for index in indexes}), view.ended()
    rows = [
        row
        for row in (survey.notes if indexes or is_required else ())
        if row.key not in ended
        and (is_required or index_files.covers(row.path))
        and not (is_conflict_copy(row.path) or is_about_the_store(row.path))
    ]
    paths = set(view.indexes.unlisted(row.path for row in rows))
    links = ((index.path, link) for index in (indexes if paths else ()) for link in _references_in(index))
    mentioned = paths.intersection(survey.resolver.resolve(*each).path for each in links)
    return _Unlisted([row for row in rows if row.path in paths], mentioned, all(map(can_rewrite, indexes)))


def _references_in(index: Note) -> list[Link]:
    """Return an index's links, and the file names that it gives in code."""
    names = re.findall(r"`([^`\s]+\.md)`", index.text)
    return [*index.links, *(Link(f"./{name}", "markdown", 0, 0) for name in names)]


@once("index-missing-line", "warning", "Add a line for it. If the index is full, make room first.", _add_lines)
def missing_line(survey: StoreSurvey) -> Iterator[Finding]:
    rows, mentioned, can_repair = survey.cached(_unlisted)
    problem = f"no line in {survey.view.reading.index_name} lists it"
    return (Finding(row.path, 1, problem, row if can_repair else None) for row in rows if row.path not in mentioned)


@once("index-only-mentions", "info", "Give it a line of its own if the sentence does not say when to read it.")
def only_mentioned(survey: StoreSurvey) -> Iterator[Finding]:
    problem = f"{survey.view.reading.index_name} refers to it, but has no line for it"
    return (Finding(path, 1, problem) for path in survey.cached(_unlisted).mentioned)


@each("index", "index-broken-link", "warning", "Correct the link, or remove it.")
def broken_link(survey: StoreSurvey, index: Note) -> Iterator[Finding]:
    listing, lines = IndexFile(index.path, index.text), LineCounter(index.text)
    for link in index.links:
        is_missing = link.style != "wiki" and survey.resolver.resolve(index.path, link).state == "missing"
        if is_missing and not leads_out_of_store(survey, link.target):
            line = lines.at(link.start)
            if all(entry.path != path_from(index.path, link.target) for entry in listing.entries([line - 1])):
                yield Finding(index.path, line, f"the link target `{link.target}` does not exist")


# Correcting a link uses offsets into the text, so it must come before the repairs that remove lines.
RULES = (misspelled_line, dead_line, broken_link, duplicate_line, over_cap, missing_line, only_mentioned)
