"""Deciding which areas of a project an issue belongs to, each with a confidence from 0 to 100."""

import re
from collections import Counter
from itertools import dropwhile
from typing import NamedTuple

from memfold.catalog.terms import STOP_WORDS
from memfold.layout.naming import Pattern, slug_words
from memfold.markdown.names import name_key
from memfold.okf.config import Config
from memfold.okf.project_memory import GENERAL
from memfold.project.sources.claims import is_key, without_keys
from memfold.project.sources.records import Evidence
from memfold.project.sources.titles import COMMIT_TYPES, split_prefix

_GENERIC_LABEL = re.compile(
    r"bugs?|fix|docs?|documentation|feature|enhancement|improvement|task|chore|question|duplicate|wontfix|invalid"
    r"|urgent|high|medium|low|blocked|triage|backlog|done|p\d|good first issue|help wanted|needs .*"
    r"|dependencies|deps dev|misc"
    r"|(?:priority|size|status|type|kind|effort|severity)\b.*"
)
_NUMBER_ONLY = re.compile(r"(?:m|v|milestone|sprint|cycle|phase|release|version|q|week|[\d\W])*", re.IGNORECASE)
# The prefix in a title such as `billing: round up` or `[billing] Round up`.
_MODULE_PREFIX = re.compile(r"\[?([\w/.-]{2,40})(?:\]|:) ")
_MAX_CONFIDENCE = 95


class Confidence(NamedTuple):
    """`step` is what each further issue in the area adds."""

    first: int
    step: int = 0

    def after(self, issues: int) -> int:
        return min(self.first + self.step * (issues - 1), _MAX_CONFIDENCE)


def slug_of(name: str) -> str:
    return Pattern().stem(name)


def areas_of(evidence: Evidence, config: Config) -> dict[str, Confidence]:
    """Return the confidence in each area, by slug."""
    issue = evidence.issue
    labels = [re.sub(r"^area\s*[:/]", "", label.strip(), flags=re.IGNORECASE) for label in issue.labels]
    chosen = [new for new, old in zip(labels, issue.labels, strict=True) if new != old or not _is_generic(old)]
    scores = dict.fromkeys(evidence.areas, Confidence(90)) or (
        dict.fromkeys(_mentioned_areas(evidence, config), Confidence(60))
        | dict.fromkeys(filter(str.strip, chosen), Confidence(90))
    )
    scores = scores or _implied_areas(evidence)
    # An area named after the title gets no milestone bonus. With it, a private title could name a public doc.
    bonus = 10 * bool(evidence.prs or evidence.commits) + 5 * bool(issue.milestone and scores)
    if not scores:
        # A commit's title says what was done, and its first words make no topic.
        words = [] if evidence.is_from_git else slug_words(without_keys(issue.title or ""))
        words = list(dropwhile(COMMIT_TYPES.__contains__, (word for word in words if word not in STOP_WORDS)))
        scores = {" ".join(words[:3]): Confidence(60)} if words else {GENERAL: Confidence(40)}
    known = {name_key(name): area.slug for area in config.areas.values() for name in (*area.aliases, area.slug)}
    return {
        slug_of(known.get(name_key(name), name)): score._replace(first=score.first + bonus)
        for name, score in scores.items()
    }


def _implied_areas(evidence: Evidence) -> dict[str, Confidence]:
    """Return the areas of an issue that has no label for one."""
    issue = evidence.issue
    if evidence.is_from_git and issue.identifier.isalpha():
        return {issue.identifier: Confidence(65)}  # commits that were selected by a word are about that word
    if scopes := _scopes(evidence):
        return dict.fromkeys(scopes, Confidence(60, 5))
    if issue.milestone and not _NUMBER_ONLY.fullmatch(issue.milestone):
        return {re.sub(r"^\w{0,9}\s?[\d.]+\s*[:–-]\s*", "", issue.milestone): Confidence(65)}
    return {name: Confidence(55, 5) for name in evidence.code_areas if name.lower() not in COMMIT_TYPES}


def _scopes(evidence: Evidence) -> list[str]:
    """Return the two commonest scopes in the titles, such as `billing` in `fix(billing): round up`."""
    titles = [evidence.issue.title, *(pr.title for pr in evidence.prs), *(each.summary for each in evidence.commits)]
    files = [file for each in evidence.prs for file in each.changed_files]
    files += [file for each in evidence.commits for file in each.changed_files]
    names = {name for file in files for name in re.findall(r"[^\W_]+", file.path.lower())}
    scopes = Counter[str]()
    for title in filter(None, titles):
        scopes.update(map(str.lower, split_prefix(title)[0]))
        if (prefix := _MODULE_PREFIX.match(title.lower())) and re.split(r"[/._-]", prefix[1])[-1] in names:
            scopes[prefix[1].split("/")[-1]] += 1
    telling = (scope for scope, _ in scopes.most_common() if any(map(str.isalpha, scope)) and not is_key(scope))
    return [scope for scope in telling if not _is_generic(scope)][:2]


def _is_generic(label: str) -> bool:
    return name_key(label) in COMMIT_TYPES or bool(_GENERIC_LABEL.fullmatch(name_key(label)))


def _mentioned_areas(evidence: Evidence, config: Config) -> list[str]:
    issue = evidence.issue
    texts = [issue.title, issue.description, issue.milestone, *(pr.title for pr in evidence.prs)]
    texts += [pr.body for pr in evidence.prs]
    words = _spaced_words(" . ".join(filter(None, texts))) if config.areas else ""
    return [
        area.slug
        for area in config.areas.values()
        if any(len(name) >= 4 and _spaced_words(name) in words for name in (area.slug, area.title, *area.aliases))
    ]


def _spaced_words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])
