"""Building a capsule's header. It has every field that queries use, so the catalog can be rebuilt from the files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from memfold.markdown.note import DESCRIPTION_LENGTH
from memfold.markdown.text import first_sentence, one_line, shorten
from memfold.okf.project_memory import CAPSULE, utc_timestamp
from memfold.project.areas import slug_of
from memfold.project.excerpts import safe_url
from memfold.project.managed import namespaced, non_empty
from memfold.project.sources.descriptions import plain_words, read_description
from memfold.project.sources.records import ChangedFile, Evidence, IssueLink, PullRequest

# These limits keep the largest capsule's header under the 256 KB limit.
_MAX_PATH_BYTES = 80_000
_MAX_ITEMS = 100
_MAX_PRS = 30


def title_of(issue: IssueLink) -> str:
    title = shorten(one_line(issue.title or ""), 200)
    return f"{issue.identifier}: {title}" if title else issue.identifier


def trim_to_fit(evidence: Evidence) -> Evidence:
    """Return a copy that fits in a header, with a warning for each list that was cut."""
    evidence = evidence.model_copy(deep=True)
    cut = defaultdict[str, int](int)

    def trim(items: list[Any], limit: int, what: str) -> None:
        cut[what] += len(items[limit:])
        del items[limit:]

    trim(evidence.prs, _MAX_PRS, "pull requests")
    trim(evidence.commits, _MAX_ITEMS, "commits")
    trim(evidence.issue.children, 2 * _MAX_ITEMS, "children")
    for pr in evidence.prs:
        trim(pr.checks, 3 * _MAX_ITEMS // len(evidence.prs), "checks")
        trim(pr.reviews, _MAX_ITEMS // len(evidence.prs), "reviews")
    room = _MAX_PATH_BYTES
    for files in [pr.changed_files for pr in evidence.prs] + [commit.changed_files for commit in evidence.commits]:
        sizes = [len(file.path.encode()) + 4 for file in files]
        trim(files, sum(total <= room for total in accumulate(sizes)), "changed files")
        room -= sum(sizes)
    evidence.warnings += [f"{count:,} more {what} are not listed." for what, count in cut.items() if count]
    return evidence


def build_header(evidence: Evidence, areas: Sequence[str], digest: str, now: str) -> dict[str, Any]:
    """Return the header's fields. A value of None removes that key from an existing capsule."""
    issue, url = evidence.issue, safe_url(evidence.issue.url)
    statements = read_description(issue.description, issue.title).statements
    summary = first_sentence(statements[0]) if statements else one_line(issue.title or "") or issue.identifier
    fields = {
        "type": CAPSULE,
        "title": title_of(issue),
        "description": shorten(summary, DESCRIPTION_LENGTH),
        "resource": url,
        "tags": list(areas),
        "timestamp": utc_timestamp(issue.completed_at) or utc_timestamp(issue.updated_at) or now,
        "issue": issue.identifier,
        "state": _short_line(issue.state),
        "project": _short_line(issue.project),
        "milestone": _short_line(issue.milestone),
        "milestone_id": _short_line(issue.milestone_id),
        "repository": _short_line(evidence.repository),
        "linear_url": url if evidence.kind == "linear_issue" else None,
        "labels": [_short_line(label) for label in issue.labels[:_MAX_ITEMS]],
        "areas": list(areas),
        "parent": issue.parent and _link(issue.parent),
        "children": list(map(_link, issue.children)),
        "blocked_by": list(map(_link, issue.blocked_by)),
        "prs": list(map(_pull_request, evidence.prs)),
        "commits": [non_empty(sha=commit.sha, files=_files(commit.changed_files)) for commit in evidence.commits],
        "completed_at": utc_timestamp(issue.completed_at),
        "captured_at": now,
    }
    return {key: value or None for key, value in fields.items()} | namespaced(
        "issue_capsule",
        scope_refs=list(_scope_refs(evidence, areas)),
        source_refs=list(_source_refs(evidence)),
        source_hash=digest,
        source_updated_at=issue.updated_at,
        warnings=[_short_line(warning) for warning in evidence.warnings] or None,
        docs_sync={"status": "pending"},
    )


def scopes_of(evidence: Evidence) -> dict[str, str]:
    """Return the names of the issue's project, milestone and repository, where it has them."""
    names = {
        "project": evidence.issue.project,
        "milestone": evidence.issue.milestone,
        "repository": evidence.repository,
    }
    return non_empty(**{kind: _short_line(name) for kind, name in names.items()})


def _short_line(text: str | None) -> str:
    return shorten(one_line(text or ""), 200)


def _link(link: IssueLink) -> dict[str, Any]:
    return non_empty(
        issue=link.identifier, title=_short_line(link.title), url=safe_url(link.url), state=_short_line(link.state)
    )


def _files(files: Sequence[ChangedFile]) -> dict[str, list[str]]:
    by_kind = defaultdict(list)
    for file in files:
        by_kind[_short_line(file.change_kind).lower() or "changed"].append(file.path)
    return dict(by_kind)


def _pull_request(pr: PullRequest) -> dict[str, Any]:
    return non_empty(
        number=pr.number,
        title=_short_line(pr.title),
        url=safe_url(pr.url),
        branch=_short_line(pr.branch),
        merge_sha=_short_line(pr.merge_sha),
        merged_at=utc_timestamp(pr.merged_at),
        files=_files(pr.changed_files),
        checks=[
            non_empty(name=_short_line(check.name), conclusion=_short_line(check.conclusion)) for check in pr.checks
        ],
        reviews=[
            non_empty(
                reviewer=_short_line(each.reviewer),
                state=_short_line(each.state),
                disposition=plain_words(each.disposition, 180),
            )
            or {"state": "unknown"}
            for each in pr.reviews
        ],
    )


def _scope_refs(evidence: Evidence, areas: Sequence[str]) -> Iterator[dict[str, Any]]:
    issue = evidence.issue
    yield non_empty(kind="work_item", id=issue.identifier, label=_short_line(issue.title))
    for kind, name in scopes_of(evidence).items():
        yield {
            "kind": kind,
            "id": (kind == "milestone" and _short_line(issue.milestone_id)) or slug_of(name),
            "label": name,
        }
    yield from ({"kind": "area", "id": area} for area in areas)


def _source_refs(evidence: Evidence) -> Iterator[dict[str, Any]]:
    yield non_empty(kind=evidence.kind, id=evidence.issue.identifier, url=safe_url(evidence.issue.url))
    for pr in evidence.prs:
        yield non_empty(kind="github_pr", id=str(pr.number), url=safe_url(pr.url))
        if pr.merge_sha:
            yield {"kind": "git_commit", "id": _short_line(pr.merge_sha)}
