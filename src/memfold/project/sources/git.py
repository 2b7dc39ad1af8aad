"""The local history as a source: an issue is the commits that name its key."""

import re
from collections import defaultdict
from datetime import date
from functools import cached_property
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.project.sources import checkout
from memfold.project.sources.checkout import Logged
from memfold.project.sources.keys import checked_key
from memfold.project.sources.mentions import Mentions, names
from memfold.project.sources.records import (
    ChangedFile,
    Commit,
    Evidence,
    Finished,
    Issue,
    PullRequest,
    Tracker,
    without_trailers,
)

_MERGE = re.compile(r"Merge pull request #([0-9]{1,9}) from [^/\s]+/(\S+)")
_SQUASH = re.compile(r"\(#([0-9]{1,9})\)$")
_TRACKER_KEY = re.compile(r"(?<![A-Za-z0-9])([A-Za-z][A-Za-z0-9]{1,9})-[0-9]{1,9}(?![A-Za-z0-9]|\.[0-9])")
_NUMBER_KEY = re.compile(r"(?<![\w&/])#[1-9][0-9]{0,5}(?!\w)", re.ASCII)
# Shaped like a key, but a standard, an algorithm, a licence or a model.
_STANDARDS = re.compile(
    "UTF|UCS|SHA[0-9]?|MD|CRC|AES|RSA|DES|HMAC|FIPS|ISO|IEC|IEEE|RFC|PEP|JSR|ECMA|ANSI|CVE|CWE|GHSA|TLS|SSL|HTTP|IPV|"
    "UTC|GMT|[AL]?GPL|BSD|MPL|CC|BY|APACHE|GPT|BASE|LATIN|WINDOWS|X86|COVID"
)


class GitHistory(Tracker):
    kind = "git_history"

    def __init__(self, folder: Path, repository: str | None) -> None:
        self._folder = folder
        self._repository = repository

    @cached_property
    def _log(self) -> list[Logged]:
        return checkout.log(self._folder)

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(f"{commit.subject}\n{commit.body}" for commit in self._log)

    @cached_property
    def _shallow(self) -> bool:
        return checkout.is_shallow(self._folder)

    @cached_property
    def _landed_by(self) -> dict[str, Logged]:
        """For each commit of a pull request, the merge or squash that landed it."""
        unvisited = {commit.sha: commit for commit in self._log}
        landed_by = {}
        pending: list[tuple[str, Logged | None]] = [(commit.sha, None) for commit in self._log[-1:]]
        while pending:
            sha, outer = pending.pop()
            if commit := unvisited.pop(sha, None):
                landing = commit if _pr_number(commit) else outer
                if landing:
                    landed_by[sha] = landing
                # First parents are walked first, so what remains behind a second parent is what its merge brought.
                pending += [(parent, landing) for parent in commit.parents[1:]]
                pending += [(parent, outer) for parent in commit.parents[:1]]
        return landed_by

    @cached_property
    def _brought_by(self) -> dict[str, list[Logged]]:
        brought = defaultdict(list)
        for commit in self._log:
            if (landing := self._landed_by.get(commit.sha)) and len(commit.parents) < 2:
                brought[landing.sha].append(commit)
        return brought

    def _naming(self, key: str) -> list[Logged]:
        spellings = [key, key.removeprefix(self._repository or "")] if "#" in key else [key]
        found = {position for spelling in spellings if spelling for position in self._mentions.of(spelling)}
        return [self._log[position] for position in sorted(found)]

    def _completed_at(self, commits: list[Logged]) -> str:
        return max(self._landed_by.get(commit.sha, commit).timestamp for commit in commits)

    def issue(self, key: str) -> Issue:
        if not (commits := self._naming(key)):
            step = "Run `git fetch --unshallow`" if self._shallow else "Check the key, or use --source-file"
            raise MemfoldError("unknown-issue", f"No commit in {self._folder} names {key}. {step}.")
        telling = [commit for commit in commits if len(commit.parents) < 2 or _pr_number(commit)] or commits
        first = next((commit for commit in telling if names(commit.subject, key)), telling[0])
        title, body = _title_and_body(first)
        completed_at = self._completed_at(commits)
        # A plain word may begin the sentence itself.
        mark = r"(?:\]:?|:| -)" + "?" * key[-1].isdigit()
        return Issue(
            identifier=key,
            title=re.sub(rf"^\[?{re.escape(key)}{mark}\s+", "", title, flags=re.IGNORECASE),
            description=body or "\n".join(dict.fromkeys(_title_and_body(commit)[0] for commit in telling)),
            state="Done",
            updated_at=completed_at,
            completed_at=completed_at,
        )

    def add_to(self, evidence: Evidence) -> None:
        evidence.repository = evidence.repository or self._repository or self._folder.name
        if self._shallow:
            evidence.warnings.append("The clone is shallow, so older commits are missing. Run `git fetch --unshallow`.")
        landings, loose = {}, []
        for commit in self._naming(evidence.issue.identifier):
            if landing := self._landed_by.get(commit.sha):
                landings[landing.sha] = landing
            else:
                loose.append(commit)
        if landings or loose:
            # The oldest commit of a shallow clone would seem to add every file.
            diffable = [commit for commit in [*landings.values(), *loose] if commit.parents or not self._shallow]
            files = checkout.changed_files(self._folder, diffable)
            evidence.prs += [self._pull_request(landing, files.get(sha, [])) for sha, landing in landings.items()]
            evidence.commits += [_commit(commit, files.get(commit.sha, [])) for commit in loose]

    def _pull_request(self, landing: Logged, files: list[ChangedFile]) -> PullRequest:
        title, body = _title_and_body(landing)
        merge = _MERGE.match(landing.subject)
        return PullRequest(
            number=_pr_number(landing),
            title=title,
            branch=merge[2] if merge else None,
            body=body or None,
            merge_sha=landing.sha,
            merged_at=landing.timestamp,
            commits=[_commit(commit, []) for commit in self._brought_by.get(landing.sha, [])],
            changed_files=files,
        )

    def finished_since(self, day: date) -> list[Finished]:
        texts = [f"{commit.subject}\n{commit.body}" for commit in self._log]
        # `coe-12` counts once COE has been seen in capitals; `top-10` never does.
        prefixes = {prefix for text in texts for prefix in _TRACKER_KEY.findall(text) if prefix.isupper()}
        teams = {prefix for prefix in prefixes if not _STANDARDS.fullmatch(prefix)}
        keys_of: defaultdict[str, set[str]] = defaultdict(set)
        for commit, text in zip(self._log, texts, strict=True):
            keys = keys_of[self._landed_by.get(commit.sha, commit).sha]
            keys.update(checked_key(found[0]) for found in _TRACKER_KEY.finditer(text) if found[1].upper() in teams)
            keys.update(_NUMBER_KEY.findall(text))
        # A pull request's own number is a key only where it names no issue.
        numbers = {commit.sha: f"#{number}" for commit in self._log if (number := _pr_number(commit))}
        pull_requests = set(numbers.values())
        wanted = {key for sha, keys in keys_of.items() for key in keys - pull_requests or keys & {numbers.get(sha)}}
        dated = [(self._completed_at(commits), len(key), key) for key in wanted if (commits := self._naming(key))]
        return [(key, None) for moment, _, key in sorted(dated) if moment >= day.isoformat()]


def _pr_number(commit: Logged) -> int:
    found = _MERGE.match(commit.subject) or _SQUASH.search(commit.subject)
    return int(found[1]) if found else 0


def _title_and_body(commit: Logged) -> tuple[str, str]:
    """GitHub puts a pull request's title in the body of its merge commit, and its number after that of a squash."""
    body = without_trailers(commit.body)
    if _MERGE.match(commit.subject) and body:
        title, _, rest = body.partition("\n")
        return title, rest.strip()
    return _SQUASH.sub("", commit.subject).rstrip(), body


def _commit(commit: Logged, files: list[ChangedFile]) -> Commit:
    return Commit(
        sha=commit.sha,
        author=commit.author,
        timestamp=commit.timestamp,
        summary=commit.subject,
        body=without_trailers(commit.body) or None,
        changed_files=files,
    )
