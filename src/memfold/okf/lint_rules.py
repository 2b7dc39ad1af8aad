"""The rules of `lint --okf`, and which of them apply to each OKF version."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from memfold.catalog.links import Resolver
from memfold.disclosure.visibility import is_public
from memfold.health import file_rules, log_rules, note_rules
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, Level, Rule, each, once
from memfold.markdown.index_file import IndexItem
from memfold.markdown.links import Link
from memfold.markdown.names import fold_case, folder_of, is_markdown, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import LineCounter, shorten
from memfold.okf import READING, field_rules
from memfold.okf.conformance import INDEX, PUBLIC_MARK, find_errors, version_of
from memfold.okf.logs import group_by_day
from memfold.okf.repair import (
    can_repair,
    capsule_day_lookup,
    indexes_by_folder,
    is_project_memory,
    write_indexes,
)
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView

_KNOWN_VERSIONS = ((0, 1), (0, 2))
# The levels that the draft of 0.3 changes. They also apply to any later version.
_LATER_LEVELS: dict[str, Level] = {
    "missing-header": "warning",
    "missing-type": "warning",
    "duplicate-key": "error",
    "log-has-header": "error",
}
_LATER_ONLY = ("malformed-field", "stale", "unprefixed-field")


def survey_as_bundle(view: StoreView) -> StoreSurvey:
    """Return a survey in which paths must be exact, as other readers need. Wikilinks follow the layout's rules."""
    notes = [row for row in view.tables.notes() if not row.path.startswith("../")]
    paths = [row.path for row in notes] + [path for path in view.tables.reserved_paths() if not path.startswith("../")]
    resolver = Resolver(view.paths(), view.reading._replace(exact_paths=True), view.link_names())
    return StoreSurvey(view, notes, view.sweep, resolver, {}, paths, READING)


def root_index(view: StoreView) -> Note | None:
    readable = (path for path in view.sweep.stamps if path.lower() == INDEX and view.tables.row_at(path))
    return next(map(view.files.note, readable), None)


def rules_for_bundle(view: StoreView) -> list[Rule]:
    index = root_index(view)
    is_later = version_of(index) > _KNOWN_VERSIONS[-1]
    marks = [index.header.text(key) or "" for key in (PUBLIC_MARK, "visibility")] if index else []
    applies = dict.fromkeys(_LATER_ONLY, is_later) | {
        "private-concept": "public" in map(str.lower, marks),
        "unknown-type": is_project_memory(view),
        "wiki-only-link": not view.planner.requires_wikilinks,
    }
    levels = _LATER_LEVELS if is_later else {}
    applicable = (rule for rule in BUNDLE_RULES if applies.get(rule.code, True))
    return [rule._replace(level=levels.get(rule.code, rule.level)) for rule in applicable]


def _conformance_rule(code: str, advice: str) -> Rule:
    def check(survey: StoreSurvey, file: Note) -> Iterator[Finding]:
        return (finding for found, finding in find_errors(file) if found == code)

    return each("file", code, "error", advice)(check)


def _save_logs(tx: Transaction, findings: list[Finding]) -> None:
    for finding in findings:
        tx.change.write(finding.path, finding.repair, shared=True)


def _with_log_repair(rule: Rule) -> Rule:
    """Return the rule with a fix that groups the log by day."""

    def check(survey: StoreSurvey, log: Note) -> Iterable[Finding]:
        findings = list(rule.check(survey, log))
        can_fix = findings and can_repair(log) and survey.view.planner.may_change(log.path)
        text = group_by_day(log.text, capsule_day_lookup(survey.view)) if can_fix else log.text
        return [finding._replace(repair=text if text != log.text else None) for finding in findings]

    return rule._replace(kind="log", check=check, repair=_save_logs)


@each("log", "log-undated-entry", "warning", log_rules.undated_entry.advice)
def undated_entry(survey: StoreSurvey, log: Note) -> Iterable[Finding]:
    is_flat = any(code == "log-flat" for code, _ in find_errors(log))
    return () if is_flat else log_rules.undated_entry.check(survey, log)


@each("log", "log-has-header", "warning", "Remove it; only concepts and the root index have one.")
def log_has_header(survey: StoreSurvey, log: Note) -> Iterator[Finding]:
    if log.header.present:
        yield Finding(log.path, 1, "the log has a header")


def _links_outside(survey: StoreSurvey, path: str) -> bool:
    root = survey.view.root
    real = Path(os.path.realpath(root / path))
    return (root / path).is_symlink() and not real.is_relative_to(root) and (is_markdown(path) or real.is_dir())


@once("path-escapes", "error", "Put a copy in its place, or remove the link.")
def path_escapes(survey: StoreSurvey) -> Iterator[Finding]:
    for path in (*survey.sweep.skipped, *survey.sweep.followed):
        if _links_outside(survey, path):
            yield Finding(path, 1, "this symbolic link points outside the bundle")


@once("skipped", "info", file_rules.skipped.advice)
def skipped(survey: StoreSurvey) -> Iterator[Finding]:
    return (finding for finding in file_rules.skipped.check(survey) if not _links_outside(survey, finding.path))


@each("note", "private-concept", "error", "Remove it, or mark it `visibility: public` if anyone may read it.")
def private_concept(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    if not is_public(note):
        yield Finding(
            note.path, note_rules.line_of(note, "visibility"), "the bundle is public, but this concept is not"
        )


@each("index", "unknown-version", "warning", "Check `okf_version`: memfold knows 0.1 and 0.2.")
def unknown_version(survey: StoreSurvey, index: Note) -> Iterator[Finding]:
    declared = "/" not in index.path and index.field("okf_version")
    if declared and (version_of(index) not in _KNOWN_VERSIONS or not any(map(str.isdigit, declared))):
        read_as = "the draft of 0.3" if version_of(index) > _KNOWN_VERSIONS[-1] else "0.2"
        problem = f"version `{shorten(declared, 40)}` is unknown, so it is read as {read_as}"
        yield Finding(index.path, note_rules.line_of(index, "okf_version"), problem)


@each("file", "broken-link", "warning", "Correct the link, including its letter case, or create that concept.")
def broken_link(survey: StoreSurvey, file: Note) -> Iterator[Finding]:
    lines = LineCounter(file.text)
    for link in () if READING.is_log(file.path) else file.links:  # a log may link to deleted notes
        if link.style != "wiki" and survey.resolver.resolve(file.path, link).state == "missing":
            yield Finding(file.path, lines.at(link.start), f"nothing is at `{shorten(link.target, 80)}`")


@each(
    "file",
    "wiki-only-link",
    "warning",
    "Other tools ignore wikilinks. Write it as `[label](/path.md)`, or run `memfold export-okf` to convert a copy.",
)
def wiki_only_link(survey: StoreSurvey, file: Note) -> Iterator[Finding]:
    def destination(link: Link) -> str:
        return survey.resolver.resolve(file.path, link).path or fold_case(stem_of(link.target))

    if "[[" in file.text:
        lines = LineCounter(file.text)
        linked = {destination(link) for link in file.links if link.style not in ("wiki", "url")}
        for link in file.links:
            if link.style == "wiki" and destination(link) not in linked:
                yield Finding(
                    file.path, lines.at(link.start), f"only a wikilink points to `{shorten(link.target, 80)}`"
                )


def _add_indexes(tx: Transaction, findings: list[Finding]) -> None:
    """Write the missing indexes, and list each new one in its parent index unless that has a size limit."""
    folders = {folder_of(finding.path) for finding in findings}
    above = set() if tx.planner.index_rules.cap else set(map(folder_of, folders))
    rows = (row for row in tx.tables.notes() if not READING.is_reserved(row.path) and not row.path.startswith("../"))
    concepts = [(IndexItem(row.path, row.title, row.description), row.type) for row in rows]
    write_indexes(tx, concepts, folders | (above & indexes_by_folder(tx.tables.reserved_paths()).keys()))


@once("missing-index", "warning", "Run `memfold lint --okf --fix` to create it.", _add_indexes)
def missing_index(survey: StoreSurvey) -> Iterator[Finding]:
    view = survey.view
    folders = {folder_of(path) for path in survey.paths if not READING.is_reserved(path)}
    levels = {folder[:at] for folder in folders for at, mark in enumerate(f"{folder}/") if mark == "/" or not at}
    for folder in sorted(levels - indexes_by_folder(survey.sweep.stamps).keys()):
        path = f"{folder}/{INDEX}".lstrip("/")
        is_free = view.planner.may_change(path) and view.scope.includes(path) and not view.files.exists(path)
        yield Finding(path, 1, f"{f'`{folder}`' if folder else 'the root'} has no index", is_free or None)


_LOG_RULES = (
    _conformance_rule("log-bad-heading", log_rules.bad_heading.advice),
    _conformance_rule("log-flat", "Put them under `## YYYY-MM-DD` headings, newest first."),
    log_rules.out_of_order,
    undated_entry,
)
BUNDLE_RULES: tuple[Rule, ...] = (
    *(file_rules.unreadable, file_rules.not_utf8, file_rules.merge_conflict, path_escapes, skipped),
    _conformance_rule("bad-header", note_rules.bad_header.advice),
    _conformance_rule("missing-header", "Add one with `memfold edit --set type=note`."),
    _conformance_rule("missing-type", "Add it with `memfold edit --set type=note`."),
    _conformance_rule("index-bad-structure", "Remove the header."),
    *map(_with_log_repair, _LOG_RULES),
    *(log_has_header, note_rules.duplicate_key, private_concept, unknown_version),
    *(broken_link, wiki_only_link, missing_index, *field_rules.RULES),
)
