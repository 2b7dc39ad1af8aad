"""An issue that has no capsule yet, as a brief sees it."""

from memfold.catalog.facets import is_finished
from memfold.layouts.okf.config import Config
from memfold.project.areas import GENERAL, areas_of
from memfold.project.capsule_header import title_of
from memfold.project.excerpts import without_secrets, words_of
from memfold.project.neighbours import Work
from memfold.sources.records import Evidence, Issue
from memfold.storage.scope import Scope


def planned_work(issue: Issue, scope: Scope) -> Work:
    config = Config(scope)
    evidence = without_secrets(Evidence(issue=issue), config.denied)
    issue = evidence.issue
    return Work(
        key=issue.identifier.upper(),
        title=title_of(issue),
        text=f"{issue.title or ''} {words_of(issue.description, 1000)}",
        parent=issue.parent.identifier.upper() if issue.parent else None,
        blockers=[link.identifier.upper() for link in issue.blocked_by],
        children=[link.identifier.upper() for link in issue.children],
        finished_children=[link.identifier.upper() for link in issue.children if is_finished(link.state)],
        areas=[area for area in areas_of(evidence, config) if area != GENERAL],
    )
