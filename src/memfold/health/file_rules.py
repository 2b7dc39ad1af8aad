"""Lint rules for files: secrets, unreadable files, and conflicts left by git or a sync tool."""

import re
from collections import defaultdict
from collections.abc import Iterator

from memfold.health.diagnostics import QuotedClaim
from memfold.health.marker_repair import merge_sides, sides_to_merge
from memfold.health.secret_rule import secret
from memfold.health.survey import StoreSurvey
from memfold.health.version_quotes import quoted_versions
from memfold.layout.lint_rules import Finding, each, once
from memfold.markdown.conflicts import conflict_blocks
from memfold.markdown.note import Note
from memfold.markdown.text import find_encoding_problem, line_at
from memfold.notices import counted
from memfold.storage.exclusions import Exclusions

_CONFLICT_COPY = re.compile(r"\.sync-conflict-[\w-]*| ?\([^()]*conflicted copy[^()]*\)", re.IGNORECASE)
# These can also be ordinary names, such as `Chapter 2`, so they count only if the original file exists too.
_POSSIBLE_COPY = re.compile(
    r"(.+?)(?: \(\d+\)|-(?:DESKTOP|LAPTOP)-\w+|-[\w’']*MacBook[\w -]*| (?P<count>[2-9]))(?P<suffix>\.md|\.markdown)"
)
_OTHER_MARKDOWN = (".mdown", ".mkd", ".mkdn", ".mdwn", ".mdx", ".md.txt")


def is_conflict_copy(path: str) -> bool:
    return bool(_CONFLICT_COPY.search(path))


def original_of(path: str) -> str | None:
    """Return the path that a file may be a sync tool's copy of, judging only by its name."""
    if is_conflict_copy(path):
        return _CONFLICT_COPY.sub("", path)
    return copy[1] + copy["suffix"] if (copy := _POSSIBLE_COPY.fullmatch(path)) else None


def may_be_copy(survey: StoreSurvey, note: Note) -> bool:
    if is_conflict_copy(note.path):
        return True
    copy = _POSSIBLE_COPY.fullmatch(note.path)
    return bool(copy and original_of(note.path) in survey.sweep.stamps and not (copy["count"] and note.field("title")))


def quoted_copy(survey: StoreSurvey, path: str) -> list[QuotedClaim]:
    """Quote a sync tool's copy and its original, if both are notes."""
    original, copy = (survey.view.tables.row_at(each) for each in (original_of(path) or "", path))
    return quoted_versions(survey.view, original, copy) if original and copy and not original.reserved else []


def can_rewrite(file: Note) -> bool:
    """Tell whether a repair may rewrite a file: it is valid UTF-8 and has no merge conflict."""
    return file.text.encode() == file.data and not conflict_blocks(file.text)


@once("unreadable", "error", "It is not searched until that is fixed.")
def unreadable(survey: StoreSurvey) -> Iterator[Finding]:
    for _, path, problem in survey.view.tables.problems():
        yield Finding(path, 1, problem.removeprefix(path).lstrip(": ").rstrip("."))


@once("skipped", "info", "Rename or remove it, or add it to `ignore` in .memfold.toml.")
def skipped(survey: StoreSurvey) -> Iterator[Finding]:
    yield from (Finding(path, 1, f"skipped: {why}") for path, why in survey.sweep.skipped.items())
    for path in survey.sweep.attachments:
        if path.lower().endswith(_OTHER_MARKDOWN):
            yield Finding(path, 1, "skipped: a note's name must end in .md or .markdown")


@once("not-searched", "info", "If they are memory, add them to `include` in .memfold.toml.")
def not_searched(survey: StoreSurvey) -> Iterator[Finding]:
    exclusions, by_cause = Exclusions(survey.view.scope), defaultdict(list)
    for path in survey.sweep.unsearched:
        by_cause[exclusions.cause(path)].append(path)
    for cause, (first, *others) in by_cause.items():
        yield Finding(first, 1, f"left out by {cause}" + f", with {counted(len(others), 'other note')}" * bool(others))


@each("file", "not-utf8", "error", "Save it as UTF-8. Until then, memfold will not edit it.")
def not_utf8(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    if flaw := find_encoding_problem(note.data):
        yield Finding(note.path, flaw[0], f"the file {flaw[1]}")


@each("file", "merge-conflict", "error", "Keep the correct version, and delete the conflict markers.", merge_sides)
def merge_conflict(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    if blocks := conflict_blocks(note.text):
        line = line_at(note.text, blocks[0][0])
        yield Finding(note.path, line, "the file has merge conflict markers", sides_to_merge(survey, note))


@each(
    "note",
    "sync-conflict",
    "warning",
    "Put the correct text in one of the two, and remove the other with `memfold forget`.",
)
def sync_conflict(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    row = survey.view.tables.row_at(note.path) if may_be_copy(survey, note) else None
    if row and not row.retired:
        problem = f"this may be a sync tool's copy of {original_of(note.path)}"
        problem = "a sync tool left this conflicted copy" if is_conflict_copy(note.path) else problem
        yield Finding(note.path, 1, problem, claims=quoted_copy(survey, note.path))


RULES = (secret, unreadable, skipped, not_searched, not_utf8, merge_conflict, sync_conflict)
