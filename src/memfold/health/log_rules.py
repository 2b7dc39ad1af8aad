"""Lint rules for a log, which should have one `## YYYY-MM-DD` heading per day, newest first."""

import re
from collections.abc import Iterator
from itertools import pairwise

from memfold.health.file_rules import can_rewrite
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, each
from memfold.markdown.index_file import visible_lines
from memfold.markdown.log_file import day_of
from memfold.markdown.note import Note
from memfold.markdown.text import Lines, shorten
from memfold.store.transaction import Transaction

# A heading that has only digits, a month's name and punctuation. Rewriting it as an ISO date loses nothing.
DATE_ALONE = re.compile(r"##[\W\d年月日]*(?:(?:st|nd|rd|th)\W+)?(?:[A-Za-z]{3,9}\W+\d+(?:st|nd|rd|th)?[\W\d]*)?")


def _headings(log: Note) -> list[tuple[int, str]]:
    return [
        (number, line.rstrip()) for number, line in enumerate(visible_lines(Lines(log.text)), 1) if line[:3] == "## "
    ]


def _rewrite_headings(tx: Transaction, findings: list[Finding]) -> None:
    for path in {finding.path for finding in findings}:
        lines = Lines(tx.change.text(path) or "")
        for finding in findings:
            if finding.path == path:
                lines.replace(finding.line - 1, finding.repair)
        tx.change.write(path, str(lines), shared=True)


@each("log", "log-bad-heading", "error", "Write the date as `## YYYY-MM-DD`.", _rewrite_headings)
def bad_heading(survey: StoreSurvey, log: Note) -> Iterator[Finding]:
    can_repair = can_rewrite(log)
    for number, heading in _headings(log):
        day = day_of(heading)
        if heading.split() != ["##", str(day)]:
            corrected = f"## {day}" if day and can_repair and DATE_ALONE.fullmatch(heading) else None
            yield Finding(log.path, number, f"`{shorten(heading, 60)}` is not an ISO date", corrected)


@each("log", "log-out-of-order", "warning", "Give each day one heading, newest first.")
def out_of_order(survey: StoreSurvey, log: Note) -> Iterator[Finding]:
    days = [(number, day) for number, heading in _headings(log) if (day := day_of(heading))]
    for (_, above), (number, day) in pairwise(days):
        if day >= above:
            yield Finding(log.path, number, f"{day} is listed below {above}")
            return


@each("log", "log-undated-entry", "warning", "Put it under a `## YYYY-MM-DD` heading.")
def undated_entry(survey: StoreSurvey, log: Note) -> Iterator[Finding]:
    for number, line in enumerate(visible_lines(Lines(log.text)), 1):
        if line.startswith("## "):
            return
        if line.startswith(("- ", "* ")):
            yield Finding(log.path, number, "this entry has no date heading above it")
            return


RULES = (bad_heading, out_of_order, undated_entry)
