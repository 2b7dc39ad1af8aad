"""Issues and pull requests from a file, for any tracker that can export them."""

from collections import defaultdict
from datetime import date
from functools import cached_property
from pathlib import Path

from memfold.catalog.parser import is_abandoned, is_finished
from memfold.errors import MemfoldError
from memfold.markdown.dates import read_moment
from memfold.notices import some_of, warn
from memfold.project.sources.mentions import Mentions
from memfold.project.sources.offline_reading import Override, read_export
from memfold.project.sources.records import Evidence, Finished, Issue, IssueLink, Tracker


class OfflineFile(Tracker):
    kind = "linear_issue"

    def __init__(self, file: Path) -> None:
        self._file = file
        self._export = read_export(file)
        self._issues = {issue.identifier: issue for issue in self._export.issues}
        self._prs = {pr.number: pr for pr in self._export.prs}
        # A file may state a parent and its child from either end.
        self._parents = {child.identifier: issue for issue in self._export.issues for child in issue.children}
        self._children: defaultdict[str, list[Issue]] = defaultdict(list)
        for issue in self._export.issues:
            if issue.parent:
                self._children[issue.parent.identifier].append(issue)

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(f"{pr.title or ''}\n{pr.branch or ''}\n{pr.body or ''}" for pr in self._export.prs)

    def issue(self, key: str) -> Issue:
        if not (issue := self._issues.get(key)):
            held = some_of(list(self._issues)) or "none"
            message = f"{self._file} has no issue {key}; it has {held}. Check the key, or add it under `issues`."
            raise MemfoldError("unknown-issue", message)
        parent = issue.parent or self._parents.get(key)
        children = {child.identifier: child for child in [*issue.children, *self._children.get(key, [])]}
        links = {
            "parent": parent and self._link(parent),
            "children": [self._link(child) for child in children.values()],
            "blocked_by": [self._link(blocker) for blocker in issue.blocked_by],
        }
        return issue.model_copy(update=links)

    def _link(self, link: IssueLink) -> IssueLink:
        """With what it leaves out filled in from the issue's own entry."""
        entry = self._issues.get(link.identifier, link)
        return IssueLink(**{field: getattr(link, field) or getattr(entry, field) for field in IssueLink.model_fields})

    def add_to(self, evidence: Evidence) -> None:
        key = evidence.issue.identifier
        override = self._export.overrides.get(key) or Override()
        naming = (self._export.prs[position].number for position in self._mentions.of(key))
        for number in sorted({*evidence.issue.linked_prs, *override.prs, *naming}):
            if number in self._prs:
                evidence.prs.append(self._prs[number])
            else:
                evidence.warnings.append(f"Pull request #{number} is linked, but is not in the source file.")
        if (typed := evidence.issue.completed_at) and not _moment(typed):
            evidence.warnings.append(f"`completed_at: {typed[:40]}` is not a clear date. Write it like 2026-03-31.")
        evidence.areas = list(override.areas)
        evidence.repository = self._export.repository
        if "/" in key:
            evidence.kind = "github_issue"

    def finished_since(self, day: date) -> list[Finished]:
        dated, undated = [], []
        for key, issue in self._issues.items():
            if (issue.completed_at or is_finished(issue.state)) and not is_abandoned(issue.state):
                if moment := _moment(issue.completed_at or issue.updated_at or ""):
                    dated.append((moment, key))
                else:
                    undated.append(key)
        if undated:
            warn(
                "bad-source-file",
                f"{self._file}: {some_of(undated)} left out, for want of a `completed_at` written like 2026-03-31.",
            )
        dated.sort(key=lambda entry: entry[0])
        return [(key, None) for moment, key in dated if moment >= day.isoformat()]


def _moment(typed: str) -> str | None:
    try:
        return read_moment(typed)
    except ValueError:
        return None
