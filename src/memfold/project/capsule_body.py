"""Writing a capsule's body, in which each statement cites its source, and the snapshot of those sources."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from memfold.catalog.parser import is_abandoned, is_finished
from memfold.disclosure.marks import PRIVATE_LINE
from memfold.notices import counted, some_of
from memfold.project import sections
from memfold.project.capsule_header import title_of
from memfold.project.excerpts import escape_markup, excerpt, link, plain_words, safe_url
from memfold.project.sources.records import Comment, Commit, Evidence, IssueLink, PullRequest, without_trailers

_MAX_LINES = 20
_TRANSCRIPT = re.compile(
    r"^(?:user|assistant|human|tool|system)\s*:|\btranscript\b.{0,20}:$", re.IGNORECASE | re.MULTILINE
)
_BOILERPLATE = re.compile(
    r"automated review|auto-generated|^(?:### 💡 )?codex review|^pull request overview", re.IGNORECASE
)
_RISK = re.compile(
    r"\b(?:follow[- ]?ups?|risk[sy]?|todo|known (?:issue|limit)\w*|caveats?)\b|後續|后续|風險|风险", re.IGNORECASE
)


class CapsuleBody:
    """`capsule_link` returns the link target of another issue's capsule, or None if it has none."""

    def __init__(self, evidence: Evidence, snapshot: str, capsule_link: Callable[[str], str | None]) -> None:
        self._evidence, self._issue, self._capsule_link = evidence, evidence.issue, capsule_link
        self._cited: dict[str, int] = {}
        self._snapshot = link(snapshot_title(self._issue), snapshot)

    def text(self, nodes: Sequence[tuple[str, str]], documents: Sequence[str]) -> str:
        parts = {
            sections.INTENT: self._intent(),
            sections.RELATIONSHIPS: _bullets([*self._relatives(), *(f"{kind.title()}: {to}" for kind, to in nodes)]),
            sections.OUTCOME: _bullets(list(self._outcome())),
            sections.DECISIONS: _bullets(list(self._decisions())),
            sections.VALIDATION: _bullets(list(self._validation())),
            sections.REVIEW: _bullets([line for pr in self._evidence.prs for line in self._reviews(pr)]),
            sections.RISKS: _bullets(list(dict.fromkeys(self._risks()))),
            sections.DOCUMENTATION: _bullets(list(map(escape_markup, documents))),
        }
        if self._evidence.warnings:
            parts[sections.WARNINGS] = _bullets(list(map(escape_markup, self._evidence.warnings)))
        self._cite(self._snapshot)
        parts[sections.CITATIONS] = "\n\n".join(f"[{number}] {source}" for source, number in self._cited.items())
        body = "".join(f"\n\n## {heading}\n\n{text or sections.NOTHING}" for heading, text in parts.items())
        return f"# {escape_markup(title_of(self._issue))}{body}"

    def _cite(self, source: str) -> str:
        return f"[{self._cited.setdefault(source, len(self._cited) + 1)}]"

    def _cite_pr(self, pr: PullRequest) -> str:
        return self._cite(link(f"Pull request {_pr_label(pr, self._evidence.prs).lstrip('#')}", safe_url(pr.url)))

    def _intent(self) -> str:
        url = safe_url(self._issue.url)
        origin = "the git history" if self._evidence.kind == "git_history" else "the tracker"
        mark = self._cite(
            link(self._issue.identifier, url) if url else escape_markup(f"{self._issue.identifier}, in {origin}")
        )
        return f"{excerpt(self._issue.description or self._issue.title, 900) or sections.NOTHING} {mark}"

    def _relatives(self) -> Iterator[str]:
        issue = self._issue
        roles = {"Parent": [issue.parent] if issue.parent else [], "Blocked by": issue.blocked_by}
        for role, links in (roles | {"Child": issue.children}).items():
            for other in links:
                yield f"{role}: {link(title_of(other), self._capsule_link(other.identifier) or safe_url(other.url))}"

    def _outcome(self) -> Iterator[str]:
        issue = self._issue
        if is_abandoned(issue.state) or (issue.state and not issue.completed_at and not is_finished(issue.state)):
            yield escape_markup(f"Not finished when captured: {issue.state}")
        for pr in self._evidence.prs:
            marks, state = self._cite_pr(pr), "merged" if pr.merged_at else "not merged"
            if pr.merge_sha:
                url, found = re.subn(r"/pull/\d+/?$", "/commit/", pr.url or "")
                merge = link(f"Merge commit {pr.merge_sha[:7]}", safe_url(url + pr.merge_sha) if found else None)
                marks, state = f"{marks} {self._cite(merge)}", f"merged as {escape_markup(pr.merge_sha[:7])}"
            title = f"PR {_pr_label(pr, self._evidence.prs)}: {pr.title or 'untitled'}"
            yield f"{escape_markup(title)} ({state}) {marks}"
        for commit in self._evidence.commits:
            yield f"{escape_markup(commit.summary or 'A commit')} ({escape_markup(commit.sha[:7])})"
        merged = [pr for pr in self._evidence.prs if pr.merged_at or pr.merge_sha]
        changes: list[PullRequest | Commit] = [*(merged or self._evidence.prs), *self._evidence.commits]
        if paths := Counter(file.path for change in changes for file in change.changed_files):
            yield escape_markup(
                f"{counted(len(paths), 'file')} changed: {some_of([path for path, _ in paths.most_common()])}"
            )

    def _comments(self) -> Iterator[Comment]:
        """Yield the comments that may be decisions. A transcript or a very long comment is only a work log."""
        comments = self._issue.comments
        return (each for each in comments if len(each.body.split()) < 400 and not _TRANSCRIPT.search(each.body))

    def _from_comment(self, comment: Comment, text: str) -> str:
        author = f"{escape_markup(comment.author)}: " if comment.author else ""
        return f"{author}{text} {self._cite(self._snapshot)} {PRIVATE_LINE}"

    def _decisions(self) -> Iterator[str]:
        for pr in self._evidence.prs:
            if text := excerpt(pr.body, 260):
                yield f"{text} {self._cite_pr(pr)}"
        for comment in self._comments():
            if text := excerpt(comment.body, 260):
                yield self._from_comment(comment, text)
        for commit in _informative_commits(self._evidence):
            if text := excerpt(without_trailers(commit.body or ""), 260):
                yield f"{text} ({escape_markup(commit.sha[:7])})"

    def _validation(self) -> Iterator[str]:
        for pr in self._evidence.prs:
            for check in pr.checks:
                conclusion = escape_markup(check.conclusion or "no result")
                yield f"{escape_markup(check.name)}: {conclusion} {self._cite_pr(pr)}"

    def _reviews(self, pr: PullRequest) -> list[str]:
        lines = {}
        for review in pr.reviews:
            text = "" if _BOILERPLATE.search(review.disposition or "") else excerpt(review.disposition, 180)
            state = (review.state or "reviewed").lower().replace("_", " ")
            if text or state != "commented":
                reviewer = escape_markup(review.reviewer or "A reviewer")
                line = f"{reviewer} ({escape_markup(state)}){': ' * bool(text)}{text}"
                lines[f"{line} {self._cite_pr(pr)}"] = bool(text)
        return sorted(lines, key=lambda line: not lines[line])[:4]

    def _risks(self) -> Iterator[str]:
        for comment in self._issue.comments:
            yield from (self._from_comment(comment, text) for text in _risk_excerpts(comment.body))
        for pr in self._evidence.prs:
            yield from (f"{text} {self._cite_pr(pr)}" for text in _risk_excerpts(pr.body))
        for commit in _informative_commits(self._evidence):
            yield from (f"{text} ({escape_markup(commit.sha[:7])})" for text in _risk_excerpts(commit.body))


def _informative_commits(evidence: Evidence) -> list[Commit]:
    """Return the commits outside any pull request, and those of pull requests that have no description."""
    return [*(commit for pr in evidence.prs if not pr.body for commit in pr.commits), *evidence.commits]


def _pr_label(pr: PullRequest, among: Sequence[PullRequest]) -> str:
    """Return `#NUMBER`, with the repository if two pull requests have that number."""
    is_shared = sum(other.number == pr.number for other in among) > 1
    found = re.search(r"([\w.-]+/[\w.-]+)/pull/\d", pr.url or "") if is_shared else None
    return f"{found[1] if found else ''}#{pr.number}"


def _risk_excerpts(text: str | None) -> list[str]:
    """Return an excerpt from the first sentence that mentions a risk, if there is one."""
    words = plain_words(text, 4000) if _RISK.search(text or "") and not _TRANSCRIPT.search(text or "") else ""
    found = _RISK.search(words)
    return [excerpt(escape_markup(words[words.rfind(". ", 0, found.start()) + 1 :]), 240)] if found else []


def _bullets(lines: list[str]) -> str:
    """Return a list of limited length. The last line is always kept, since it may be a summary."""
    if lines[_MAX_LINES:]:
        lines = [*lines[: _MAX_LINES - 2], f"{len(lines) - _MAX_LINES + 1:,} more are in the source.", lines[-1]]
    return "\n".join(f"- {line}" for line in lines)


def snapshot_title(issue: IssueLink) -> str:
    return f"Source snapshot of {issue.identifier}"


def snapshot_text(evidence: Evidence) -> str:
    """Return the full text of the sources. It is indented as code, so that its markup has no effect."""
    issue = evidence.issue
    texts = [("Description", issue.description)]
    texts += [(f"Comment by {each.author or 'an unknown author'}", each.body) for each in issue.comments]
    for pr in evidence.prs:
        number = _pr_label(pr, evidence.prs)
        texts.append((f"Pull request {number}", pr.body))
        texts += [(f"Review of {number} by {each.reviewer or 'a reviewer'}", each.disposition) for each in pr.reviews]
    commits = _informative_commits(evidence)
    texts += [(f"Commit {each.sha[:7]}", f"{each.summary or ''}\n\n{each.body or ''}") for each in commits]
    parts, room = [f"# {escape_markup(snapshot_title(issue))}"], 1_000_000
    for heading, text in texts:
        if text and text.strip() and room > 0:
            kept, room = "\n".join(text[:room].strip().splitlines()), room - len(text)
            parts += [f"## {escape_markup(heading)}", textwrap.indent(kept, "    ")]
    if room < 0:
        parts.append("The rest is past the limit of a million characters.")
    return "\n\n".join(parts)
