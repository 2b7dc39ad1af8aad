"""A capsule's header. It holds all that queries ask about, so the catalog can be rebuilt from the files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from memfold.markdown.note import DESCRIPTION_LENGTH
from memfold.markdown.text import first_sentence, one_line, shorten
from memfold.okf.project_memory import CAPSULE, utc_moment
from memfold.project.areas import slug_of
from memfold.project.excerpts import web_address, words_of
from memfold.project.managed import namespaced, present
from memfold.project.sources.records import ChangedFile, Evidence, Issue, IssueLink, PullRequest

# A header holds 256 KB. These keep the largest capsule within that.
_MOST_PATH_BYTES = 80_000
_MOST_ITEMS = 100
_MOST_PRS = 30


def title_of(issue: IssueLink) -> str:
    title = shorten(one_line(issue.title or ""), 200)
    return f"{issue.identifier}: {title}" if title else issue.identifier


def within_limits(evidence: Evidence) -> Evidence:
    """A copy that a header can hold, with a warning for what it leaves out."""
    evidence = evidence.model_copy(deep=True)
    cut = defaultdict[str, int](int)

    def trim(items: list[Any], most: int, what: str) -> None:
        cut[what] += len(items[most:])
        del items[most:]

    trim(evidence.prs, _MOST_PRS, "pull requests")
    trim(evidence.commits, _MOST_ITEMS, "commits")
    trim(evidence.issue.children, 2 * _MOST_ITEMS, "children")
    for pr in evidence.prs:
        trim(pr.checks, 3 * _MOST_ITEMS // len(evidence.prs), "checks")
        trim(pr.reviews, _MOST_ITEMS // len(evidence.prs), "reviews")
    room = _MOST_PATH_BYTES
    for files in [pr.changed_files for pr in evidence.prs] + [commit.changed_files for commit in evidence.commits]:
        sizes = [len(file.path.encode()) + 4 for file in files]
        trim(files, sum(total <= room for total in accumulate(sizes)), "changed files")
        room -= sum(sizes)
    evidence.warnings += [f"{count:,} more {what} are not listed." for what, count in cut.items() if count]
    return evidence


def header_of(evidence: Evidence, areas: Sequence[str], digest: str, now: str) -> dict[str, Any]:
    """A key whose value is None is removed from an earlier capture."""
    issue, url = evidence.issue, web_address(evidence.issue.url)
    gist = first_sentence(words_of(issue.description, 1000)) or f"What was done for {title_of(issue)}"
    fields = {
        "type": CAPSULE,
        "title": title_of(issue),
        "description": shorten(gist, DESCRIPTION_LENGTH),
        "resource": url,
        "tags": list(areas),
        "timestamp": utc_moment(issue.completed_at) or utc_moment(issue.updated_at) or now,
        "issue": issue.identifier,
        "state": _line(issue.state),
        "project": _line(issue.project),
        "milestone": _line(issue.milestone),
        "milestone_id": _line(issue.milestone_id),
        "repository": _line(evidence.repository),
        "linear_url": url if evidence.kind == "linear_issue" else None,
        "labels": [_line(label) for label in issue.labels[:_MOST_ITEMS]],
        "areas": list(areas),
        "parent": issue.parent and _link(issue.parent),
        "children": list(map(_link, issue.children)),
        "blocked_by": list(map(_link, issue.blocked_by)),
        "prs": list(map(_pull_request, evidence.prs)),
        "commits": [present(sha=commit.sha, files=_files(commit.changed_files)) for commit in evidence.commits],
        "completed_at": utc_moment(issue.completed_at),
        "captured_at": now,
    }
    return {key: value or None for key, value in fields.items()} | namespaced(
        "issue_capsule",
        scope_refs=list(_scope_refs(evidence, areas)),
        source_refs=list(_source_refs(evidence)),
        source_hash=digest,
        source_updated_at=issue.updated_at,
        warnings=[_line(warning) for warning in evidence.warnings] or None,
        docs_sync={"status": "pending"},
    )


def scopes_of(issue: Issue, repository: str | None) -> dict[str, str]:
    """The name of the project, milestone and repository, for those that it has."""
    return present(project=_line(issue.project), milestone=_line(issue.milestone), repository=_line(repository))


def _line(text: str | None) -> str:
    return shorten(one_line(text or ""), 200)


def _link(link: IssueLink) -> dict[str, Any]:
    return present(issue=link.identifier, title=_line(link.title), url=web_address(link.url), state=_line(link.state))


def _files(files: Sequence[ChangedFile]) -> dict[str, list[str]]:
    by_kind = defaultdict(list)
    for file in files:
        by_kind[_line(file.change_kind).lower() or "changed"].append(file.path)
    return dict(by_kind)


def _pull_request(pr: PullRequest) -> dict[str, Any]:
    return present(
        number=pr.number,
        title=_line(pr.title),
        url=web_address(pr.url),
        branch=_line(pr.branch),
        merge_sha=_line(pr.merge_sha),
        merged_at=utc_moment(pr.merged_at),
        files=_files(pr.changed_files),
        checks=[present(name=_line(check.name), conclusion=_line(check.conclusion)) for check in pr.checks],
        reviews=[
            present(reviewer=_line(each.reviewer), state=_line(each.state), disposition=words_of(each.disposition, 180))
            or {"state": "unknown"}
            for each in pr.reviews
        ],
    )


def _scope_refs(evidence: Evidence, areas: Sequence[str]) -> Iterator[dict[str, Any]]:
    issue = evidence.issue
    yield present(kind="work_item", id=issue.identifier, label=_line(issue.title))
    for kind, name in scopes_of(issue, evidence.repository).items():
        yield {"kind": kind, "id": (kind == "milestone" and _line(issue.milestone_id)) or slug_of(name), "label": name}
    yield from ({"kind": "area", "id": area} for area in areas)


def _source_refs(evidence: Evidence) -> Iterator[dict[str, Any]]:
    yield present(kind=evidence.kind, id=evidence.issue.identifier, url=web_address(evidence.issue.url))
    for pr in evidence.prs:
        yield present(kind="github_pr", id=str(pr.number), url=web_address(pr.url))
        if pr.merge_sha:
            yield {"kind": "git_commit", "id": _line(pr.merge_sha)}
