"""Describing an issue that has no capsule yet. A brief for any other task does without these slower imports."""

from memfold.catalog.facets import is_finished
from memfold.okf.config import Config
from memfold.okf.project_memory import GENERAL
from memfold.project.areas import areas_of
from memfold.project.capsule_header import title_of
from memfold.project.excerpts import redact_evidence
from memfold.project.related import Work
from memfold.project.sources.descriptions import plain_words
from memfold.project.sources.records import Evidence, Issue
from memfold.storage.scope import Scope


def planned_work(issue: Issue, scope: Scope) -> Work:
    """Return the task for an issue that was read from a tracker."""
    config = Config(scope)
    evidence = redact_evidence(Evidence(issue=issue), config.denied)
    issue = evidence.issue
    return Work(
        key=issue.identifier.upper(),
        title=title_of(issue),
        text=f"{issue.title or ''} {plain_words(issue.description, 1000)}",
        parent=issue.parent.identifier.upper() if issue.parent else None,
        blockers=[link.identifier.upper() for link in issue.blocked_by],
        children=[link.identifier.upper() for link in issue.children],
        finished_children=[link.identifier.upper() for link in issue.children if is_finished(link.state)],
        areas=[area for area in areas_of(evidence, config) if area != GENERAL],
    )
