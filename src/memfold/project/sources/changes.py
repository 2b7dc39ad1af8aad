"""Grouping a git log into changes. A change is a pull request with its commits, or a commit that is in none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from memfold.project.sources.git_log import LogEntry
from memfold.project.sources.records import without_trailers
from memfold.project.sources.titles import is_release, split_prefix

_NUMBER = r"(?P<number>[0-9]{1,9})"
# The subjects of GitHub's and Gitea's merges and squashes. These hosts number issues and pull requests together.
_SQUASH = re.compile(rf"(?P<title>.*)\(#{_NUMBER}\)")
_SHARED_NUMBERS = (
    re.compile(rf"Merge pull request #{_NUMBER} from (?:[^/\s]+/)?(?P<branch>\S+).*"),
    re.compile(rf"Merge pull request '(?P<title>.*)' \(#{_NUMBER}\) from (?P<branch>\S+) into \S+"),
    _SQUASH,
)
# Those of Bitbucket, Azure DevOps, GitLab, and git itself, to which GitLab adds a line.
_OTHER_MERGES = (
    re.compile(rf"Merged in (?P<branch>\S+) \(pull request #{_NUMBER}\)"),
    re.compile(rf"Merged PR {_NUMBER}: (?P<title>.*)"),
    re.compile(rf"Merge pull request {_NUMBER} from (?P<branch>\S+) into \S+"),
    re.compile(rf"(?P<title>.*)\(!{_NUMBER}\)"),
    re.compile(r"Merge (?:remote-tracking )?branch '(?P<branch>[^']+)'.*"),
)
_MERGE_REQUEST = re.compile(rf"^See merge request \S*!{_NUMBER}$", re.MULTILINE)
# Merging one of these moves work that was finished earlier.
_LONG_LIVED_BRANCH = re.compile(r"dev|develop(?:ment)?|staging|next|release(?:[/-]v?\d.*)?")
# Coding agents commit as bots too, so only those that do upkeep are named.
_UPKEEP_BOT = re.compile(
    r"(?:dependabot|renovate|greenkeeper|snyk|pre-commit-ci|release-please|semantic-release|changeset-release"
    r"|allcontributors|imgbot|weblate|crowdin)\b",
    re.IGNORECASE,
)
_REVERT = re.compile(r'(?:Revert|Reapply) "(.*)"|revert(?:\(.*\))?: "?(.*?)"?', re.IGNORECASE)
_REVERTED_COMMIT = re.compile(r"This reverts commit ([0-9a-f]{7})")
_REVERTED_PULL_REQUEST = re.compile(r"^Reverts \S*#(\d+)|^revert-(\d+)-", re.MULTILINE)
_FORM = re.compile(r"^(?:#+ |[-*] \[[ xX]\] )", re.MULTILINE)
_MIN_TEMPLATE_USES, _MIN_TEMPLATE_WORDS = 5, 5


@dataclass(eq=False)
class Change:
    """`head` is the commit itself, or the pull request's merge or squash commit."""

    head: LogEntry
    title: str
    body: str
    branch: str = ""
    # The pull request's number, or 0.
    number: int = 0
    # Whether `#NUMBER` means this pull request, and never an issue.
    owns_number: bool = False
    # The commits that a pull request brought, oldest first.
    commits: list[LogEntry] = field(default_factory=list)
    # The merge that brought a commit, if that was no pull request.
    merged_by: "Change | None" = None
    # The change that this one reverts, and the one that reverts this one.
    reverts: "Change | None" = None
    reverted_by: "Change | None" = None

    @property
    def landed_at(self) -> str:
        return (self.merged_by or self).head.timestamp

    @property
    def messages(self) -> list[tuple[str, str]]:
        """Its title and body, and then those of its commits."""
        return [(self.title, self.body), *((commit.subject, commit.body) for commit in self.commits)]

    @property
    def text(self) -> str:
        return "\n".join(f"{commit.subject}\n{commit.body}" for commit in (self.head, *self.commits))

    @property
    def is_plain_merge(self) -> bool:
        return not self.number and bool(self.branch or self.head.parents[1:])

    @property
    def is_automatic(self) -> bool:
        """Whether it is a bot's upkeep or a release. Their messages quote the issues of other changes."""
        names = (self.head.author, self.branch, self.merged_by.branch if self.merged_by else "")
        is_promotion = self.number and _LONG_LIVED_BRANCH.fullmatch(self.branch)
        return bool(is_promotion) or any(map(_UPKEEP_BOT.match, names)) or is_release(self.title)

    @property
    def is_undone(self) -> bool:
        """Whether it was reverted, and not put back."""
        is_undone, change = False, self
        while change.reverted_by:
            is_undone, change = not is_undone, change.reverted_by
        return is_undone


def group_changes(log: list[LogEntry], *, on_gitlab: bool) -> list[Change]:
    """Return the changes of a log, both oldest first."""
    changes = {commit.sha: _read_change(commit, on_gitlab=on_gitlab) for commit in log}
    uses = Counter(change.number for change in changes.values() if change.owns_number)
    for change in changes.values():
        if change.owns_number and uses[change.number] > 1 and not change.branch:
            # Several commits end in the same `(#7)`, so that is their issue.
            change.title, change.number, change.owns_number = change.head.subject, 0, False
    merges = dict(_merges_by_commit(log, changes))
    for commit in log:
        if (merge := merges.get(commit.sha)) and merge.number:
            del changes[commit.sha]
            merge.commits += [commit] * (len(commit.parents) < 2)
        elif merge:
            changes[commit.sha].merged_by = merge
    found = list(changes.values())
    for change in found:
        change.title = change.title or (change.commits[0] if change.commits else change.head).subject
    _link_reverts(found)
    _remove_template(found)
    return found


def _read_change(commit: LogEntry, *, on_gitlab: bool) -> Change:
    body, request = without_trailers(commit.body), _MERGE_REQUEST.search(commit.body)
    request_number = int(request["number"]) if request else 0
    for pattern in (*_OTHER_MERGES, *_SHARED_NUMBERS):
        if pattern is _SQUASH and (on_gitlab or request):
            break  # on GitLab, `(#7)` is an issue
        if found := pattern.fullmatch(commit.subject):
            parts = found.groupdict("")
            number, title = int(parts.get("number") or request_number), parts.get("title", "")
            if number and not title:  # the host put the title in the body
                title, _, body = body.partition("\n")
            owns_number = pattern in _SHARED_NUMBERS
            return Change(commit, title.strip(), body.strip(), parts.get("branch", ""), number, owns_number)
    return Change(commit, commit.subject, body, number=request_number)


def _merges_by_commit(log: list[LogEntry], changes: dict[str, Change]) -> Iterator[tuple[str, Change]]:
    """Yield each commit's SHA with the pull request that brought it or, if there is none, the merge of its branch."""
    unvisited = {commit.sha: commit for commit in log}
    pending: list[tuple[str, Change | None]] = [(commit.sha, None) for commit in log[-1:]]
    while pending:
        sha, outer = pending.pop()
        if commit := unvisited.pop(sha, None):
            change = changes[sha]
            if outer and not change.number:
                yield sha, outer
            is_nearer = change.number or not (outer and outer.number)
            is_topic = (change.number or change.branch) and not _LONG_LIVED_BRANCH.fullmatch(change.branch)
            # First parents are walked first, so what is left behind a second parent came in with that merge.
            pending += [(parent, change if is_nearer and is_topic else outer) for parent in commit.parents[1:]]
            pending += [(parent, outer) for parent in commit.parents[:1]]


def _link_reverts(changes: list[Change]) -> None:
    """Link each revert to the change that it undoes, which it names by SHA, number or title."""
    earlier: dict[str, Change] = {}
    for change in changes:
        if quoted := _REVERT.fullmatch(change.title):
            names = _REVERTED_COMMIT.findall(change.text)
            names += ["#" + "".join(each) for each in _REVERTED_PULL_REQUEST.findall(f"{change.branch}\n{change.body}")]
            names.append((quoted[1] or quoted[2] or "").lower())
            if target := next((earlier[name] for name in names if name in earlier), None):
                change.reverts, target.reverted_by = target, change
        own_names = [change.head.sha[:7], change.head.subject, change.title, split_prefix(change.title)[1]]
        own_names += [f"#{change.number}", *(commit.sha[:7] for commit in change.commits if not change.commits[1:])]
        earlier |= dict.fromkeys(map(str.lower, filter(None, own_names)), change)


def _remove_template(changes: list[Change]) -> None:
    """Remove the instructions of a pull request template: the sentences that many filled-in forms share."""
    forms = [change for change in changes if change.number and _FORM.search(change.body)]
    titles = defaultdict(set)
    for change in forms:
        for line in change.body.split("\n"):
            if len(line.split()) >= _MIN_TEMPLATE_WORDS and not re.search(r"^#|<!--|-->", line):
                titles[line].add(change.title)
    for change in forms:
        lines = change.body.split("\n")
        change.body = "\n".join(line for line in lines if len(titles.get(line, ())) < _MIN_TEMPLATE_USES)
