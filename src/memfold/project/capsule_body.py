"""Writing a capsule's body, in which each statement cites its source, and the snapshot of those sources."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from memfold.disclosure.marks import PRIVATE_LINE
from memfold.markdown.text import shorten
from memfold.notices import counted, some_of
from memfold.okf.project_memory import is_unfinished
from memfold.project import sections
from memfold.project.capsule_header import title_of
from memfold.project.code_areas import is_incidental, is_supporting
from memfold.project.excerpts import escape_markup, excerpt, link, safe_url
from memfold.project.sources.descriptions import RISK, Description, plain_words, read_description
from memfold.project.sources.records import REVERTED, Comment, Commit, Evidence, IssueLink, PullRequest

_MAX_LINES, _MAX_STATEMENT = 20, 360
_TRANSCRIPT = re.compile(
    r"^(?:user|assistant|human|tool|system)\s*:|\btranscript\b.{0,20}:$", re.IGNORECASE | re.MULTILINE
)
_BOILERPLATE = re.compile(
    r"automated review|auto-generated|^(?:### 💡 )?codex review|^pull request overview", re.IGNORECASE
)


class CapsuleBody:
    """`capsule_link` returns the link target of another issue's capsule, or None if it has none."""

    def __init__(self, evidence: Evidence, snapshot: str | None, capsule_link: Callable[[str], str | None]) -> None:
        self._evidence, self._issue, self._capsule_link = evidence, evidence.issue, capsule_link
        self._cited: dict[str, int] = {}
        self._snapshot = link(snapshot_title(self._issue), snapshot) if snapshot else None
        self._descriptions = list(_descriptions(evidence))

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
        if self._snapshot:
            self._cite(self._snapshot)
        parts[sections.CITATIONS] = "\n\n".join(f"[{number}] {source}" for source, number in self._cited.items())
        body = "".join(f"\n\n## {heading}\n\n{text or sections.NOTHING}" for heading, text in parts.items())
        return f"# {escape_markup(title_of(self._issue))}{body}"

    def _cite(self, source: str) -> str:
        return f"[{self._cited.setdefault(source, len(self._cited) + 1)}]"

    def _cite_pr(self, pr: PullRequest) -> str:
        return self._cite(link(_long_label(pr, self._evidence.prs), safe_url(pr.url)))

    def _cite_commit(self, commit: Commit) -> str:
        url = safe_url(commit.url)
        mark = f" {self._cite(link(f'Commit {commit.sha[:7]}', url))}" if url else ""
        return f"({escape_markup(commit.sha[:7])}){mark}"

    def _cite_issue(self) -> str:
        key, url = self._issue.identifier, safe_url(self._issue.url)
        origin = "the git history" if self._evidence.is_from_git else "the tracker"
        return self._cite(link(key, url) if url else escape_markup(f"{key}, in {origin}"))

    def _quote(self, part: Callable[[Description], list[str]]) -> Iterator[str]:
        """Yield this part of each description, with its source. A text that several of them have is given once."""
        seen = set()
        for change, description in self._descriptions:
            for text in part(description):
                if text not in seen:
                    seen.add(text)
                    source = self._cite_pr(change) if isinstance(change, PullRequest) else self._cite_commit(change)
                    yield f"{escape_markup(shorten(text, _MAX_STATEMENT))} {source}"

    def _intent(self) -> str:
        if self._evidence.is_from_git:  # the rest of the message is sorted into the other sections
            statements = read_description(self._issue.description, self._issue.title).statements
            text = escape_markup(shorten("".join(statements[:1]), 900))
        else:
            text = excerpt(self._issue.description, 900)
        return f"{text or sections.NOTHING} {self._cite_issue()}"

    def _relatives(self) -> Iterator[str]:
        issue = self._issue
        roles = {"Parent": [issue.parent] if issue.parent else [], "Blocked by": issue.blocked_by}
        for role, links in (roles | {"Child": issue.children}).items():
            for other in links:
                yield f"{role}: {link(title_of(other), self._capsule_link(other.identifier) or safe_url(other.url))}"
        if self._evidence.mentions:
            yield escape_markup(f"Mentioned in: {some_of(self._evidence.mentions)}")

    def _outcome(self) -> Iterator[str]:
        issue = self._issue
        if issue.state == REVERTED:
            yield f"{sections.REVERTED}: this work is no longer in the code."
        elif is_unfinished(issue.state, issue.completed_at):
            yield escape_markup(f"{sections.UNFINISHED}: {issue.state}")
        for pr in self._evidence.prs:
            marks, state = self._cite_pr(pr), "merged" if pr.merged_at else "not merged"
            if pr.merge_sha:
                url, found = re.subn(r"/(?:pulls?|merge_requests)/\d+/?$", "/commit/", pr.url or "")
                merge = link(f"Merge commit {pr.merge_sha[:7]}", safe_url(url + pr.merge_sha) if found else None)
                marks, state = f"{marks} {self._cite(merge)}", f"merged as {escape_markup(pr.merge_sha[:7])}"
            title = f"{_pr_label(pr, self._evidence.prs)}: {pr.title or 'untitled'}"
            yield f"{escape_markup(title)} ({state}) {marks}"
        for commit in self._evidence.commits:
            yield f"{escape_markup(commit.summary or 'A commit')} {self._cite_commit(commit)}"
        merged = [pr for pr in self._evidence.prs if pr.merged_at or pr.merge_sha]
        changes: list[PullRequest | Commit] = [*(merged or self._evidence.prs), *self._evidence.commits]
        if paths := Counter(file.path for change in changes for file in change.changed_files):
            named = [path for path, _ in paths.most_common() if not is_incidental(path)] or list(paths)
            named = sorted(named, key=is_supporting)[:5]
            others = [path for path in paths if path not in named]
            yield escape_markup(f"{counted(len(paths), 'file')} changed: {some_of(named + others, len(named))}")

    def _comments(self) -> Iterator[Comment]:
        """Yield the comments that may be decisions. A transcript or a very long comment is only a work log."""
        comments = self._issue.comments
        return (each for each in comments if len(each.body.split()) < 400 and not _TRANSCRIPT.search(each.body))

    def _from_comment(self, comment: Comment, text: str) -> str:
        author = f"{escape_markup(comment.author)}: " if comment.author else ""
        return f"{author}{text} {self._cite(self._snapshot) if self._snapshot else self._cite_issue()} {PRIVATE_LINE}"

    def _decisions(self) -> Iterator[str]:
        yield from self._quote(lambda description: description.statements)
        for comment in self._comments():
            if text := excerpt(comment.body, 260):
                yield self._from_comment(comment, text)

    def _validation(self) -> Iterator[str]:
        yield from self._quote(lambda description: description.validation)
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
        for revert in self._evidence.reverts:
            reasons = read_description(revert.body, revert.summary).statements or ["No reason was given."]
            reason = escape_markup(shorten(" ".join(reasons), _MAX_STATEMENT))
            reason += " It was put back later." * revert.is_put_back
            yield f"{sections.REVERTED} “{escape_markup(revert.summary or '')}”: {reason} {self._cite_commit(revert)}"
        for comment in self._issue.comments:
            yield from (self._from_comment(comment, text) for text in _risk_excerpts(comment.body))
        yield from self._quote(lambda description: description.risks)


def _descriptions(evidence: Evidence) -> Iterator[tuple[PullRequest | Commit, Description]]:
    """Yield what each change says about itself. A pull request that says nothing speaks through its commits."""
    for pr in evidence.prs:
        yield pr, (description := read_description(pr.body, pr.title))
        for commit in () if description.statements else pr.commits:
            yield commit, read_description(commit.body, commit.summary)
    for commit in evidence.commits:
        yield commit, read_description(commit.body, commit.summary)


def _pr_label(pr: PullRequest, among: Sequence[PullRequest]) -> str:
    """Return a label such as `PR #7`, with the repository if two pull requests have that number."""
    is_shared = sum(other.number == pr.number for other in among) > 1
    found = re.search(r"([\w.-]+/[\w.-]+)/pull/\d", pr.url or "") if is_shared else None
    return f"PR {found[1]}#{pr.number}" if found else pr.label


def _long_label(pr: PullRequest, among: Sequence[PullRequest]) -> str:
    return f"{'Merge' if pr.is_on_gitlab else 'Pull'} request {_pr_label(pr, among).split()[1].lstrip('#!')}"


def _risk_excerpts(text: str | None) -> list[str]:
    """Return an excerpt from the first sentence that mentions a risk, if there is one."""
    words = plain_words(text, 4000) if RISK.search(text or "") and not _TRANSCRIPT.search(text or "") else ""
    found = RISK.search(words)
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
    # In git, an issue's description is the message of one of its changes.
    texts = [("Description", None if evidence.is_from_git else issue.description)]
    texts += [(f"Comment by {each.author or 'an unknown author'}", each.body) for each in issue.comments]
    for pr in evidence.prs:
        label = _pr_label(pr, evidence.prs)
        texts.append((_long_label(pr, evidence.prs), pr.body))
        texts += [(f"Review of {label} by {each.reviewer or 'a reviewer'}", each.disposition) for each in pr.reviews]
    commits = [each for each, _ in _descriptions(evidence) if isinstance(each, Commit)] + evidence.reverts
    texts += [(f"Commit {each.sha[:7]}", f"{each.summary or ''}\n\n{each.body or ''}") for each in commits]
    parts, room = [f"# {escape_markup(snapshot_title(issue))}"], 1_000_000
    for heading, text in texts:
        if text and text.strip() and room > 0:
            kept, room = "\n".join(text[:room].strip().splitlines()), room - len(text)
            parts += [f"## {escape_markup(heading)}", textwrap.indent(kept, "    ")]
    if room < 0:
        parts.append("The rest is past the limit of a million characters.")
    return "\n\n".join(parts)
